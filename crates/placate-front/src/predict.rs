//! Predictions and joint draws.

use placate::data::Table;
use placate::{Contrast, Error, Key, Prediction, Progress, Request, Result, Scale, Summary};
use placate_io::{Frame, Record, Sheet};

use crate::Fit;
use crate::unsupported::Unsupported;
use crate::watch::report;

/// The most numbers that are drawn at once.
const MOST_VALUES: usize = 200_000_000;

/// A [`Request`] that owns its parts, which are described there.
#[derive(Debug, Clone, Default)]
#[expect(missing_docs)]
pub struct Predict {
    pub data: Option<Table>,
    pub scale: Scale,
    pub exceed: Option<f64>,
    pub by: Vec<String>,
    pub weights: Option<String>,
    pub average: bool,
    pub versus: Option<Table>,
    pub contrast: Option<Contrast>,
    pub seed: u64,
}

impl Predict {
    fn request(&self) -> Request<'_> {
        let Self { scale, exceed, average, contrast, seed, .. } = *self;
        let (data, versus, weights) = (self.data.as_ref(), self.versus.as_ref(), self.weights.as_deref());
        Request { data, scale, exceed, by: &self.by, weights, average, versus, contrast, seed }
    }

    fn header(&self) -> Vec<&str> {
        let keys = self.by.iter().map(String::as_str).chain(self.by.is_empty().then_some("row"));
        keys.chain(Summary::COLUMNS).chain(self.exceed.map(|_| "exceed")).collect()
    }
}

fn append(Prediction { key, summary, exceed, .. }: &Prediction, record: &mut Record) {
    let record = match key {
        Key::Row(number) => record.integer(*number),
        Key::Group(labels) => labels.iter().fold(record, |record, label| record.text(label)),
    };
    record.numbers(summary.values()).numbers(*exceed);
}

/// Joint draws from a posterior.
#[derive(Debug, Clone, PartialEq)]
pub struct Draws {
    /// The parameters, any effects as `term[level]`, and any linear predictors as `row[N]`.
    pub names: Vec<String>,
    /// Each draw's value for each name, one draw after another.
    pub values: Vec<f64>,
}

impl Fit {
    /// A row for each row or group that is predicted, and a warning if the data do not support some of them.
    ///
    /// # Errors
    /// As for [`placate::Posterior::predict`].
    pub fn predict(&self, asked: &Predict) -> Result<(Frame, Option<String>)> {
        self.announce("predicting");
        let (all, mut unsupported) = (self.predictions(&asked.request())?, Unsupported::default());
        unsupported.note(&all);
        let table = Frame::new(&asked.header(), all.len(), |row, record| append(&all[row], record));
        Ok((table, unsupported.warning()))
    }

    /// The same table in parts, of which the first has the header, so that it is never held whole. The
    /// warning comes at the end.
    ///
    /// # Errors
    /// As for [`Fit::predict`], or if `deliver` fails.
    pub fn predict_in_parts(
        &self,
        asked: &Predict,
        mut deliver: impl FnMut(&Sheet) -> Result<()>,
    ) -> Result<Option<String>> {
        self.announce("predicting");
        let (mut header, mut unsupported) = (asked.header(), Unsupported::default());
        self.0.predict(&asked.request(), |batch| {
            unsupported.note(&batch);
            let row = &|row: usize, record: &mut Record| append(&batch[row], record);
            deliver(&Sheet { file: "", header: &std::mem::take(&mut header), rows: batch.len(), row })
        })?;
        Ok(unsupported.warning())
    }

    /// Draws of the parameters and, if asked, of the effects and each row's linear predictor.
    ///
    /// # Errors
    /// If they would not fit in memory, or as for [`placate::Posterior::draws`].
    pub fn draws(&self, count: usize, effects: bool, predictor: bool, seed: u64) -> Result<Draws> {
        let mut names: Vec<String> = self.0.parameters().map(|parameter| parameter.0.to_owned()).collect();
        for term in self.0.effects().filter(|_| effects) {
            names.extend(term.levels.iter().map(|level| format!("{}[{level}]", term.term)));
        }
        names.extend(
            self.0.predictor().iter().filter(|_| predictor).map(|(number, _)| format!("row[{number}]")),
        );
        let (width, most) = (names.len(), MOST_VALUES / names.len().max(100));
        if count > most {
            return Err(Error::input(format!("{count} draws of {width} columns are too many"))
                .help(format!("ask for {most} or fewer with --count")));
        }

        self.announce("drawing");
        report(Progress::Stage("making joint draws", Some(count)));
        let mut values = vec![0.0; count * width];
        let mut keep = |index: usize, row: &mut dyn Iterator<Item = f64>| {
            values[index * width..][..width].iter_mut().zip(row).for_each(|(slot, value)| *slot = value);
            report(Progress::Step);
        };
        if predictor {
            self.0.draws(count, seed, |draw| {
                let levels = draw.effects().filter(|_| effects).flat_map(|term| term.2).copied();
                keep(
                    draw.index,
                    &mut draw.parameters().map(|own| own.1).chain(levels).chain(draw.predictor()),
                );
            })?;
        } else {
            self.effect_draws(count, seed, true, |draw| {
                let levels = draw.effects().flat_map(|term| term.2).copied();
                keep(draw.index(), &mut draw.parameters().map(|own| own.1).chain(levels));
            })?;
        }
        Ok(Draws { names, values })
    }
}
