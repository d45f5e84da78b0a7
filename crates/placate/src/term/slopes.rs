//! Coefficients that vary: by group, as in `(1 + x | g)`, or as any other term does, as in `x:rw1(t)`.

use placate_priors::Kind;

use super::compile::check_size;
use super::correlated::correlated;
use super::{Compiled, Inputs, Reader};
use crate::formula::{Encoding, Values};
use crate::hyper::{Derived, Hyper};
use crate::math::{Rows, Tail};
use crate::rules::Unit;
use crate::{Error, Result};

/// The most coefficients of a group that may be correlated.
const MOST_CORRELATED: usize = 20;
/// A covariate whose mean is more sds than this from zero earns a note.
const FAR_FROM_ZERO: f64 = 10.0;

/// The same for slopes that are not correlated with intercepts, where the origin changes the model.
const OFF_CENTRE: f64 = 1.0;

/// What a term's effects multiply.
#[derive(Debug, Clone)]
pub(crate) struct Slopes {
    pub encoding: Encoding,
    /// Whether 1 is the first of the covariates.
    pub intercept: bool,
    /// Whether a group's coefficients are correlated. If not, each is an independent copy of the term.
    pub is_correlated: bool,
}

/// A covariate's name, which is empty for the intercept, and its values that may not be zero, by row.
type Covariate = (String, Vec<(u32, f64)>);

impl Slopes {
    fn covariates(&self, reader: Reader<'_>) -> Result<Vec<Covariate>> {
        let ones = self.intercept.then(|| (String::new(), Values::Dense(vec![1.0; reader.table.rows()])));
        let columns =
            self.encoding.apply(reader.text, reader.table)?.into_iter().map(|own| (own.name, own.values));
        let entries = |(name, values)| match values {
            Values::Dense(values) => (name, (0..).zip(values).collect()),
            Values::Sparse(entries) => (name, entries),
        };
        Ok(ones.into_iter().chain(columns).map(entries).collect())
    }

    /// A copy of `term` for each covariate.
    pub(super) fn times(&self, term: Compiled, reader: Reader<'_>) -> Result<Compiled> {
        let covariates = self.covariates(reader)?;
        let (count, size) = (covariates.len(), term.field.size);
        let values =
            Rows::from_columns(reader.table.rows(), covariates.iter().map(|own| &own.1[..]).zip(0..));
        let field = match self.is_correlated {
            true => correlated(count, size),
            false => {
                check_size(count, size.max(term.effects.len())).and_then(|()| term.field.copies(count))?
            }
        };
        let effects = Rows::identity(count).crossed(&term.effects, size);
        Ok(Compiled { field, design: values.paired(&term.design, size), effects })
    }
}

/// A term's slopes, with what their default priors need of the fitted rows.
pub(super) struct Covariates {
    slopes: Slopes,
    /// The intercept's is empty.
    pub names: Vec<String>,
    /// The size of a typical change in each, and its mean in units of that.
    spreads: Vec<(f64, f64)>,
}

impl Covariates {
    /// Those of the formula's latent term at `index`.
    pub fn learn(inputs: &Inputs<'_>, index: usize) -> Result<Self> {
        let Inputs { formula, reader, .. } = *inputs;
        let encoding = Encoding::learn_terms(
            formula,
            Some(index),
            reader.table,
            &inputs.copies(),
            inputs.rules.reading,
        )?;
        let slopes = Slopes { encoding, intercept: formula.latent[index].intercept, is_correlated: false };
        let (mut names, mut spreads) = (Vec::new(), Vec::new());
        for (name, entries) in slopes.covariates(reader)? {
            let Tail { centre, sd, excess } =
                inputs.tail(entries.iter().map(|&(row, value)| (row as usize, value)));
            let (mean, sd) = (centre, sd / excess);
            let (spread, offset) = if sd > 1e-9 * mean.abs() { (sd, mean / sd) } else { (mean.abs(), 0.0) };
            if !(1e-50..1e50).contains(&spread) {
                return Err(Error::input(format!(
                    "`{name}` is zero throughout, or its sd is outside 1e-50 to 1e50"
                ))
                .help("remove it from this term, or change its units"));
            }
            names.push(name);
            spreads.push((spread, offset));
        }
        Ok(Self { slopes, names, spreads })
    }

    /// The sum of the covariates in each row.
    pub fn totals(&self, reader: Reader<'_>) -> Result<Vec<f64>> {
        let mut totals = vec![0.0; reader.table.rows()];
        self.slopes
            .covariates(reader)?
            .into_iter()
            .flat_map(|own| own.1)
            .for_each(|(row, value)| totals[row as usize] += value);
        Ok(totals)
    }

    /// A remark if slopes that are independent of any intercepts turn about a value that is off the data's centre.
    pub fn note_on_centring(&self) -> Option<String> {
        let (name, _) = self.names.iter().zip(&self.spreads).find(|(_, own)| own.1.abs() > OFF_CENTRE)?;
        Some(format!(
            "its slopes turn about {name} = 0, which is off the data's centre; centring `{name}` gives a different model, and usually the one that is meant"
        ))
    }

    pub fn into_slopes(self, is_correlated: bool) -> Slopes {
        Slopes { is_correlated, ..self.slopes }
    }

    /// The size of a typical change in any of them.
    pub fn spread(&self) -> f64 {
        self.spreads.iter().map(|own| own.0).sum::<f64>() / self.names.len() as f64
    }

    /// The hyperparameters of a group whose coefficients are correlated.
    pub fn correlated(&self, unit: Unit) -> Result<Vec<Hyper>> {
        let count = self.names.len();
        if count > MOST_CORRELATED {
            return Err(Error::input(format!(
                "the group has {count} correlated coefficients, and the limit is {MOST_CORRELATED}"
            ))
            .help("for a factor `f` with many levels, write `(1 | g) + (1 | g:f)`"));
        }
        let name = |covariates: &[usize], last: &str| {
            let words = covariates.iter().map(|&k| self.names[k].as_str()).filter(|name| !name.is_empty());
            words.chain([last]).collect::<Vec<_>>().join(".")
        };
        // An intercept is the effect where every covariate is 0, so it has room for the slopes to get there.
        let reach = self.spreads.iter().fold(1.0, |reach: f64, own| reach.hypot(own.1));
        let sd = |k: usize| {
            let size = if self.names[k].is_empty() { reach } else { self.spreads[k].0.recip() };
            Hyper::sd(unit.times(size)).named(&name(&[k], "sd"))
        };
        let mut hypers: Vec<Hyper> = (0..count).map(sd).collect();
        for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
            // Given no earlier coefficient, a partial correlation is an ordinary one.
            let own = match (count, j) {
                (2, _) => "cor".to_owned(),
                (_, 0) => name(&[j, i], "cor"),
                _ => name(&[j, i], "pcor"),
            };
            hypers.push(Hyper::new(&own, Kind::Correlation, 0.0));
            if j > 0 {
                let correlation = Derived::Correlation { first: i, second: j, size: count };
                hypers[count].derived.push((name(&[j, i], "cor"), correlation));
            }
        }
        Ok(hypers)
    }

    /// Remarks on covariates whose zero, at which a group's intercept lies, is far from the data.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let far = self.names.iter().zip(&self.spreads).filter(|(_, own)| own.1.abs() > FAR_FROM_ZERO);
        far.filter(|_| self.slopes.intercept).map(|(name, _)| {
            format!("its intercepts are at {name} = 0, far from the data; centre `{name}` to make their sd and correlation meaningful")
        })
    }
}
