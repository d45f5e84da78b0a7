//! How far the conclusions move when one prior at a time is made tighter or looser.

use placate_priors::Statement;

use crate::Result;
use crate::inference::Options;
use crate::marginal::Summary;
use crate::math::{dot, largest, normalise};
use crate::model::Model;
use crate::plan::{Normal, Plan};
use crate::posterior::Posterior;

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

/// Joint draws.
struct Sample {
    /// Each draw's free hyperparameters and fixed nodes.
    draws: Vec<(Vec<f64>, Vec<f64>)>,
    /// The draws of each parameter, and of each watched row.
    parameters: Vec<Vec<f64>>,
    rows: Vec<(usize, Vec<f64>)>,
}

/// A prior that can be changed.
#[derive(Clone, Copy)]
enum Subject {
    /// The defaults of all the fixed effects, together.
    Defaults,
    Coefficient(usize),
    Source(usize),
}

impl Subject {
    fn all(plan: &Plan) -> impl Iterator<Item = Self> {
        let (coefficients, sources) = (0..plan.fixed.coefficients.len(), 0..plan.hypers.sources.len());
        [Self::Defaults]
            .into_iter()
            .chain(coefficients.map(Self::Coefficient))
            .chain(sources.map(Self::Source))
    }

    fn name(self, plan: &Plan) -> &str {
        match self {
            Self::Defaults => "fixed effects",
            Self::Coefficient(index) => &plan.fixed.coefficients[index].description.parameter,
            Self::Source(index) => plan.hypers.sources[index].name(),
        }
    }

    /// The plan with this prior `strength` times as tight, and what was changed, if that can be done.
    fn changed(self, plan: &Plan, strength: f64) -> Option<(Plan, String)> {
        let restated = |statement: &Statement| Statement::parse(&statement.restated(strength)?).ok();
        match self {
            Self::Defaults => {
                let (coefficients, mut plan) = (&plan.fixed.coefficients, plan.clone());
                coefficients.iter().find(|own| !own.description.stated)?;
                let is_default =
                    |index: usize| coefficients.get(index).is_none_or(|own| !own.description.stated);
                let defaults =
                    plan.fixed.normals.iter_mut().enumerate().filter(|(index, _)| is_default(*index));
                defaults.for_each(|(_, normal)| normal.sd /= strength);
                Some((plan, format!("default sds times {}", strength.recip())))
            }
            Self::Coefficient(index) => {
                let own =
                    Statement::parse(plan.fixed.coefficients[index].description.statement.as_ref()?).ok()?;
                let (statement, mut plan) = (restated(&own)?, plan.clone());
                plan.fixed.restate(index, &statement).ok()?;
                Some((plan, statement.text().to_owned()))
            }
            Self::Source(index) => {
                let own = &plan.hypers.sources[index];
                let (statement, mut plan) = (restated(&own.definition.written)?, plan.clone());
                plan.hypers.sources[index] = own.restated(statement.clone()).ok()?;
                Some((plan, statement.text().to_owned()))
            }
        }
    }

    /// The log density of this prior at each draw, up to a constant.
    fn ln_densities(self, plan: &Plan, sample: &Sample) -> Vec<f64> {
        let of_normals = |normals: &[Normal]| {
            let energy = |Normal { entries, mean, sd }: &Normal, nodes: &[f64]| {
                0.5 * ((entries.iter().map(|&(node, weight)| weight * nodes[node]).sum::<f64>() - mean) / sd)
                    .powi(2)
            };
            sample
                .draws
                .iter()
                .map(|(_, nodes)| -normals.iter().map(|own| energy(own, nodes)).sum::<f64>())
                .collect()
        };
        match self {
            Self::Defaults => of_normals(&plan.fixed.normals),
            Self::Coefficient(index) => of_normals(&plan.fixed.normals[index..=index]),
            Self::Source(index) => {
                let (prior, position) = (&plan.hypers.sources[index].prior, plan.hypers.free_before(index));
                sample.draws.iter().map(|(natural, _)| prior.ln_pdf(natural[position])).collect()
            }
        }
    }
}

impl Posterior {
    /// Makes each prior twice as tight and then half as tight, except for fixed values and uniform priors. The fixed
    /// effects' defaults are changed together. A looser statement that no prior can meet is moved back until one can.
    ///
    /// # Errors
    /// If a refit fails.
    pub fn sensitivity(&self, options: Options<'_>) -> Result<Vec<Sensitivity>> {
        let (plan, sample, mut results) = (&self.model.plan, self.sample(options.seed)?, Vec::new());
        for subject in Subject::all(plan) {
            for strengths in [&[2.0][..], &[0.5, 0.7, 0.85]] {
                let Some((other, statement)) =
                    strengths.iter().find_map(|&strength| subject.changed(plan, strength))
                else {
                    continue;
                };
                let mut weights = subject.ln_densities(&other, &sample);
                crate::math::add_scaled(&mut weights, -1.0, &subject.ln_densities(plan, &sample));
                normalise(&mut weights);
                let refitted =
                    !(EFFECTIVE * weights.len() as f64..).contains(&dot(&weights, &weights).recip());
                let (quantiles, means) = match refitted {
                    true => {
                        summaries(&Model::planned(other, self.model.data().clone())?.fit(options)?, &sample)
                    }
                    false => self.reweighted(&sample, &weights),
                };
                let medians = self.parameters().zip(&quantiles);
                let shifts = medians.map(|((_, old), new)| in_sds(new[1] - old.q500, &old)).collect();
                let rows = sample.rows.iter().map(|(row, _)| &self.estimate.targets[*row]).zip(means);
                let row_shift = largest(rows.map(|(old, new)| in_sds(new - old.mean, old).abs()));
                let (parameter, tighter) = (subject.name(plan).to_owned(), strengths[0] > 1.0);
                results.push(Sensitivity {
                    parameter,
                    tighter,
                    statement,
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
        let (system, (_, prior_mean)) = (self.model.system()?, self.model.plan.fixed.prior());
        let rows =
            (0..system.rows.len()).step_by(system.rows.len().div_ceil(ROWS)).map(|row| (row, Vec::new()));
        let parameters = vec![Vec::new(); self.parameters().count()];
        let mut sample = Sample { draws: Vec::new(), parameters, rows: rows.collect() };
        self.draws_to_summarise((400_000_000 / system.targets()).clamp(1000, 8000), seed, |draw| {
            sample.parameters.iter_mut().zip(draw.parameters()).for_each(|(all, (_, value))| all.push(value));
            sample.rows.iter_mut().for_each(|(row, all)| all.push(draw.targets[*row]));
            sample
                .draws
                .push((draw.natural, prior_mean.iter().zip(&draw.x).map(|(mean, x)| mean + x).collect()));
        })?;
        Ok(sample)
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

/// An interval's width stands in for the sd, which a heavy tail may lack.
fn in_sds(shift: f64, old: &Summary) -> f64 {
    if old.q975 > old.q025 { 3.92 * shift / (old.q975 - old.q025) } else { 0.0 }
}
