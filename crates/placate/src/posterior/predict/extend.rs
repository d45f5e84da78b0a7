//! A posterior carried over to its model with other rows to predict.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Request, Scale};
use crate::data::Table;
use crate::inference::fast::{Gaussian, Sites, beyond_reach};
use crate::math::{add_scaled, random_stream};
use crate::posterior::{Estimate, Joint, Posterior};
use crate::{Error, Model, Result};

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
            let targets: Vec<usize> = (0..model.rows.len()).collect();
            let (rows, targets): (Vec<usize>, Vec<usize>) =
                model.predictor(&targets).into_iter().map(|(number, &target)| (number - 1, target)).unzip();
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
        let may_drop = model.specification.drop_missing && request.by.is_empty() && request.versus.is_none();
        let (mut sets, mut parts, mut next) = (Vec::new(), Vec::new(), model.fitted());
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
        let joint = match &original.estimate.joint {
            mixture @ Joint::Mixture { .. } => mixture.clone(),
            _ => carry_draws(original, &larger, request.seed)?,
        };
        let estimate =
            Estimate { targets: Vec::new(), hypers: Vec::new(), ln_marginal_likelihood: f64::NAN, joint };
        let rebuilt =
            Posterior::new(Arc::new(larger), original.points.clone(), estimate, original.verdict.clone());
        Ok(Self { original, rebuilt: Some(rebuilt), sets })
    }

    pub fn posterior(&self) -> &Posterior {
        self.rebuilt.as_ref().unwrap_or(self.original)
    }
}

/// Draws of the larger model's nodes. The likelihood sees them only through the fitted rows, so given a
/// draw of those they follow the prior; very tight sites at that draw do the conditioning.
fn carry_draws(original: &Posterior, larger: &Model, seed: u64) -> Result<Joint> {
    let (mut draws, fitted) = (Vec::new(), larger.fitted());
    let count = (MEMORY / larger.pattern.size().max(fitted)).clamp(200, 8000);
    original.draws(count, seed, |draw| draws.push((draw.index, draw.z, draw.targets[..fitted].to_vec())))?;
    let precision: Vec<f64> = original.estimate.targets[..fitted]
        .iter()
        .map(|row| if row.sd > 0.0 { 1e3 / (row.sd * row.sd) } else { 0.0 })
        .collect();
    let condition = |gaussian: &mut Gaussian<'_>, (index, z, eta): &(usize, Vec<f64>, Vec<f64>)| {
        let sites = Sites {
            shift: eta.iter().zip(&precision).map(|(eta, precision)| eta * precision).collect(),
            precision: precision.clone(),
        };
        gaussian.fit(&larger.prior.at(&larger.hypers.values(z)), &sites).map_err(|_| beyond_reach())?;
        let mut x = gaussian.deviation(&mut random_stream(!seed, *index as u64));
        add_scaled(&mut x, 1.0, &gaussian.mean);
        Ok(x)
    };
    let nodes: Vec<Vec<f64>> =
        draws.par_iter().map_init(|| Gaussian::new(larger), condition).collect::<Result<_>>()?;
    Ok(Joint::Chains {
        z: (0..draws[0].1.len()).map(|j| draws.iter().map(|draw| draw.1[j]).collect()).collect(),
        x: (0..larger.pattern.size()).map(|node| nodes.iter().map(|x| x[node]).collect()).collect(),
    })
}
