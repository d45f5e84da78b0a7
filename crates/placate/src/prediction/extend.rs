//! A posterior carried over to its model with other rows to predict.

use rayon::prelude::*;

use super::{Request, Scale};
use crate::data::{Column, Table};
use crate::formula::Formula;
use crate::inference::fast::{Gaussian, Sites};
use crate::inference::{Estimate, Joint, Latent};
use crate::integration::Failure;
use crate::math::{add_scaled, random_stream};
use crate::model::Model;
use crate::posterior::Posterior;
use crate::system::System;
use crate::{Error, Result};

/// The most values of x that are kept for an exact method's draws.
const MEMORY: usize = 40_000_000;

pub(super) struct Extended<'a> {
    original: &'a Posterior,
    /// Absent if the rows are the original's own. It has no summaries.
    rebuilt: Option<Posterior>,
    /// Each set of rows, and the target of each row.
    pub sets: Vec<(Table, Vec<usize>)>,
}

impl<'a> Extended<'a> {
    pub fn new(original: &'a Posterior, tables: &[&Table], request: &Request<'_>) -> Result<Self> {
        let model = &*original.model;
        if tables.iter().all(|table| model.has_predictors_of(table)) {
            let mut targets: Vec<usize> = (0..model.order.len()).collect();
            targets.sort_by_key(|&target| model.order[target]);
            let rows: Vec<usize> = targets.iter().map(|&target| model.order[target]).collect();
            let used =
                |table: &Table| if rows.len() == table.rows() { table.clone() } else { table.select(&rows) };
            return Ok(Self {
                original,
                rebuilt: None,
                sets: tables.iter().map(|table| (used(table), targets.clone())).collect(),
            });
        }
        // A group's rate is weighted by its rows' exposures.
        let offsets_matter =
            request.scale != Scale::Rate || (!request.by.is_empty() && request.weights.is_none());
        // A row that is left out of a list is seen to be, but not one that is left out of a total or a pair.
        let may_drop =
            model.specification().drop_missing && request.by.is_empty() && request.versus.is_none();
        let (mut sets, mut parts, mut next) = (Vec::new(), Vec::new(), model.size().fitted);
        for table in tables {
            let predictors = model.predictors_of(table, offsets_matter)?;
            let lacking = |row: usize| predictors.columns().iter().find(|column| column.is_missing(row));
            if let Some((row, column)) =
                (0..table.rows()).filter(|_| !may_drop).find_map(|row| Some((row, lacking(row)?)))
            {
                let (name, number) = (column.name(), table.row_numbers()[row]);
                return Err(Error::input(format!("column `{name}`, row {number}: the value is missing"))
                    .help("fill it in, or remove the row from those to be predicted"));
            }
            let rows: Vec<usize> = (0..table.rows()).filter(|&row| lacking(row).is_none()).collect();
            parts.push(predictors.select(&rows));
            sets.push((table.select(&rows), (next..next + rows.len()).collect()));
            next += rows.len();
        }
        let larger = model.with_rows(&parts)?;
        let joint = match original.estimate.joint.latent {
            Latent::Conditional => original.estimate.joint.clone(),
            _ => carry_draws(original, larger.system()?, request.seed)?,
        };
        let estimate =
            Estimate { targets: Vec::new(), hypers: Vec::new(), ln_marginal_likelihood: f64::NAN, joint };
        let (points, verdict) = (original.points.clone(), original.verdict.clone());
        let rebuilt = Posterior::new(larger, points, estimate, verdict);
        Ok(Self { original, rebuilt: Some(rebuilt), sets })
    }

    pub fn posterior(&self) -> &Posterior {
        self.rebuilt.as_ref().unwrap_or(self.original)
    }
}

fn predictors(formula: &Formula) -> Vec<String> {
    formula.predictor_columns().into_iter().map(|column| column.0).collect()
}

impl Model {
    /// Whether `table` has the very predictors that the model was built from.
    pub(super) fn has_predictors_of(&self, table: &Table) -> bool {
        let same = |name: &String| match (self.data().column(name), table.column(name)) {
            (Ok(own), Ok(other)) => {
                std::ptr::eq(own.cells(), other.cells())
                    || (0..table.rows()).all(|row| own.cell(row) == other.cell(row))
            }
            _ => false,
        };
        table.row_numbers() == self.data().row_numbers() && predictors(self.formula()).iter().all(same)
    }

    /// The columns that prediction needs of `table`. If offsets do not matter, it need not have their columns.
    fn predictors_of(&self, table: &Table, offsets_matter: bool) -> Result<Table> {
        let elsewhere = predictors(&Formula { offsets: Vec::new(), ..self.formula().clone() });
        let column = |name: &String| match table.column(name) {
            _ if !offsets_matter && !elsewhere.contains(name) && !self.has_predictors_of(table) => {
                let known = self.data().column(name)?.cell(self.order[0]).into_owned();
                Ok(Column::from_text(name, std::iter::repeat_n(&known, table.rows()).collect()))
            }
            found => found.cloned(),
        };
        Ok(table.with_columns(predictors(self.formula()).iter().map(column).collect::<Result<_>>()?))
    }

    /// The same model, with the rows of `parts` to predict in place of any that it had.
    fn with_rows(&self, parts: &[Table]) -> Result<Self> {
        let fitted = self.size().fitted;
        let table =
            parts.iter().fold(self.data().select(&self.order[..fitted]), |all, part| all.followed_by(part));
        Self::planned(self.plan.covering(&table, fitted)?, table)
    }
}

/// Draws of the larger model's nodes. The likelihood sees them only through the fitted rows, so given a
/// draw of those they follow the prior; very tight sites at that draw do the conditioning.
fn carry_draws(original: &Posterior, larger: &System, seed: u64) -> Result<Joint> {
    let (mut draws, fitted) = (Vec::new(), larger.fitted());
    let count = (MEMORY / larger.pattern.size().max(fitted)).clamp(200, 8000);
    original.draws_to_summarise(count, seed, |draw| {
        draws.push((draw.index, draw.natural, draw.targets[..fitted].to_vec()))
    })?;
    let precision: Vec<f64> = original.estimate.targets[..fitted]
        .iter()
        .map(|row| if row.sd > 0.0 { 1e3 / (row.sd * row.sd) } else { 0.0 })
        .collect();
    let condition = |gaussian: &mut Gaussian<'_>, (index, natural, eta): &(usize, Vec<f64>, Vec<f64>)| {
        let sites = Sites {
            shift: eta.iter().zip(&precision).map(|(eta, precision)| eta * precision).collect(),
            precision: precision.clone(),
        };
        gaussian.fit(&larger.prior.at(&larger.hypers.theta(natural)), &sites).map_err(Failure::from)?;
        let mut x = gaussian.deviation(&mut random_stream(!seed, *index as u64));
        add_scaled(&mut x, 1.0, &gaussian.mean);
        Ok(x)
    };
    let nodes: Vec<Vec<f64>> =
        draws.par_iter().map_init(|| Gaussian::new(larger), condition).collect::<Result<_>>()?;
    Ok(Joint {
        hypers: (0..draws[0].1.len()).map(|j| draws.iter().map(|draw| draw.1[j]).collect()).collect(),
        latent: Latent::Sampled(
            (0..larger.pattern.size()).map(|node| nodes.iter().map(|x| x[node]).collect()).collect(),
        ),
    })
}
