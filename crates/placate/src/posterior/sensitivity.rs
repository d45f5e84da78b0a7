//! How far the conclusions move when one prior at a time is made tighter or looser.

use placate_priors::{Prior, Statement};

use super::{Posterior, Summary};
use crate::math::{dot, largest, normalise};
use crate::{Model, Options, Result, Specification};

/// The effective share of the draws below which reweighting gives way to a refit.
const EFFECTIVE: f64 = 0.5;
/// The most rows that are watched.
const ROWS: usize = 2000;

/// The posterior under one changed prior.
#[derive(Debug, Clone, PartialEq)]
pub struct Sensitivity {
    /// The parameter whose prior was changed.
    pub parameter: String,
    /// Whether the prior was made tighter, or looser.
    pub tighter: bool,
    /// The statement that took its place.
    pub statement: String,
    /// Whether the model was fitted again, because reweighting its draws would not have been reliable.
    pub refitted: bool,
    /// Each parameter's new 2.5%, 50% and 97.5% quantiles, in the order of [`Posterior::parameters`].
    pub quantiles: Vec<[f64; 3]>,
    /// The shift of each one's median, in its posterior sds.
    pub shifts: Vec<f64>,
    /// The largest shift of a row's mean linear predictor, likewise, among up to 2,000 evenly spaced rows.
    pub row_shift: f64,
}

/// Joint draws, by quantity.
struct Sample {
    z: Vec<Vec<f64>>,
    parameters: Vec<Vec<f64>>,
    rows: Vec<(usize, Vec<f64>)>,
}

impl Posterior {
    /// Makes each prior twice as tight and then half as tight, except for fixed values, uniform priors and the
    /// coefficients' weak defaults. A looser statement that no prior can meet is moved back until one can.
    ///
    /// # Errors
    /// If a refit fails.
    pub fn sensitivity(&self, options: Options<'_>) -> Result<Vec<Sensitivity>> {
        let (model, sample) = (&*self.model, self.sample(options.seed)?);
        let stated = model.coefficients.iter().enumerate().filter_map(|(index, prior)| {
            Some((index, prior, Statement::parse(prior.statement.as_ref()?).ok()?))
        });
        let sources = model.hypers.free().enumerate().map(|(index, source)| {
            (model.coefficients.len() + index, &source.description, source.written.clone())
        });
        let mut results = Vec::new();
        for (index, prior, statement) in stated.chain(sources) {
            for strengths in [&[2.0][..], &[0.5, 0.7, 0.85]] {
                let changed = |text: String| Some((self.rebuilt(&statement, &text).ok()?, text));
                let Some((other, text)) =
                    strengths.iter().filter_map(|&strength| statement.restated(strength)).find_map(changed)
                else {
                    continue;
                };
                let mut weights = ln_ratios(model, &other, index, &sample);
                normalise(&mut weights);
                let refitted =
                    !(EFFECTIVE * weights.len() as f64..).contains(&dot(&weights, &weights).recip());
                let (quantiles, means) = if refitted {
                    summaries(&other.fit(options)?, &sample)
                } else {
                    self.reweighted(&sample, &weights)
                };
                // An interval's width stands in for the sd, which a heavy tail may lack.
                let in_sds = |shift: f64, old: &Summary| {
                    if old.q975 > old.q025 { 3.92 * shift / (old.q975 - old.q025) } else { 0.0 }
                };
                let shifts = self
                    .parameters()
                    .zip(&quantiles)
                    .map(|((_, old), new)| in_sds(new[1] - old.q500, &old))
                    .collect();
                let rows = sample.rows.iter().map(|(row, _)| &self.estimate.targets[*row]).zip(means);
                let row_shift = largest(rows.map(|(old, new)| in_sds(new - old.mean, old).abs()));
                results.push(Sensitivity {
                    parameter: prior.parameter.clone(),
                    tighter: strengths[0] > 1.0,
                    statement: text,
                    refitted,
                    quantiles,
                    shifts,
                    row_shift,
                });
            }
        }
        Ok(results)
    }

    fn sample(&self, seed: u64) -> Result<Sample> {
        let rows = (0..self.model.rows.len())
            .step_by(self.model.rows.len().div_ceil(ROWS))
            .map(|row| (row, Vec::new()))
            .collect();
        let mut sample =
            Sample { z: Vec::new(), parameters: vec![Vec::new(); self.parameters().count()], rows };
        self.draws((400_000_000 / self.model.targets()).clamp(1000, 8000), seed, |draw| {
            sample.parameters.iter_mut().zip(draw.parameters()).for_each(|(all, (_, value))| all.push(value));
            sample.rows.iter_mut().for_each(|(row, all)| all.push(draw.targets[*row]));
            sample.z.push(draw.z);
        })?;
        Ok(sample)
    }

    fn rebuilt(&self, old: &Statement, new: &str) -> Result<Model> {
        let own = self.model.specification();
        let priors = own
            .priors
            .iter()
            .map(String::as_str)
            .filter(|text| *text != old.text())
            .chain([new])
            .map(str::to_owned)
            .collect();
        Specification { priors, ..own.clone() }.build(self.model.data(), self.model.graphs())
    }

    /// The tables' values, moved as the weights move the draws, so that most Monte Carlo error cancels.
    fn reweighted(&self, sample: &Sample, weights: &[f64]) -> (Vec<[f64; 3]>, Vec<f64>) {
        let equal = vec![1.0 / weights.len() as f64; weights.len()];
        let moved = |((_, old), draws): ((&str, Summary), &Vec<f64>)| {
            let mut order: Vec<usize> = (0..draws.len()).collect();
            order.sort_unstable_by(|&a, &b| draws[a].total_cmp(&draws[b]));
            let quantile = |weights: &[f64], mut level: f64| {
                let reached = order.iter().find(|&&draw| {
                    level -= weights[draw];
                    level <= 0.0
                });
                reached.map_or(f64::NAN, |&draw| draws[draw])
            };
            [(old.q025, 0.025), (old.q500, 0.5), (old.q975, 0.975)]
                .map(|(old, level)| old + quantile(weights, level) - quantile(&equal, level))
        };
        let mean = |(row, draws): &(usize, Vec<f64>)| {
            self.estimate.targets[*row].mean + dot(draws, weights) - dot(draws, &equal)
        };
        (
            self.parameters().zip(&sample.parameters).map(moved).collect(),
            sample.rows.iter().map(mean).collect(),
        )
    }
}

/// A refit's quantiles, in the sample's order, and its watched rows' means.
fn summaries(refit: &Posterior, sample: &Sample) -> (Vec<[f64; 3]>, Vec<f64>) {
    let quantiles = refit.parameters().map(|(_, new)| [new.q025, new.q500, new.q975]).collect();
    (quantiles, sample.rows.iter().map(|(row, _)| refit.estimate.targets[*row].mean).collect())
}

/// At each draw, the log of the new prior over the old. `index` counts the coefficients and then z.
fn ln_ratios(old: &Model, new: &Model, index: usize, sample: &Sample) -> Vec<f64> {
    if let Some(index) = index.checked_sub(old.coefficients.len()) {
        let source = |model: &'_ Model| -> Vec<Prior> {
            model.hypers.free().map(|source| source.prior.clone()).collect()
        };
        let (old, new) = (&source(old)[index], &source(new)[index]);
        return sample
            .z
            .iter()
            .map(|z| old.from_normal(z[index]).0)
            .map(|value| new.ln_pdf(value) - old.ln_pdf(value))
            .collect();
    }
    let energy = |model: &Model| {
        let normal = model.coefficients[index]
            .statement
            .as_ref()
            .and_then(|text| Statement::parse(text).ok()?.normal().ok());
        move |value: f64| {
            normal.as_ref().map_or(f64::NAN, |normal| 0.5 * ((value - normal.mean) / normal.sd).powi(2))
        }
    };
    let (old, new) = (energy(old), energy(new));
    sample.parameters[index].iter().map(|&value| old(value) - new(value)).collect()
}
