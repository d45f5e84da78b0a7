//! What the report needs of the joint draws, gathered in one pass.

use placate::{Posterior, Result, Summary};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

/// The most fixed effects that are shown.
pub(super) const MOST_COEFFICIENTS: usize = 60;
const MOST_ROWS: usize = 2000;
const SEED: u64 = 1;

pub(super) struct Sample {
    /// The number of joint draws.
    pub count: usize,
    /// The draws of each parameter, by its position; none for the fixed effects that are not shown.
    pub parameters: Vec<Vec<f64>>,
    /// Likewise from the prior; none if the model is too large.
    pub priors: Vec<Vec<f64>>,
    /// Some of the fitted rows, or all of them.
    pub rows: Vec<usize>,
    /// The posterior mean of those rows' expected responses.
    pub fitted: Vec<f64>,
    /// Sets of new responses for those rows.
    pub replicates: Vec<Vec<f64>>,
    pub parts: Vec<Part>,
}

/// The fixed effects together, or one latent term, over the rows.
pub(super) struct Part {
    pub name: String,
    pub sd: Summary,
    pub share: Summary,
}

impl Sample {
    pub fn new(posterior: &Posterior) -> Result<Self> {
        let (model, size) = (posterior.model(), posterior.model().size());
        let cost = size.fitted + size.predicted + size.latent + size.factor / 10;
        let (count, replicates) = ((20_000_000 / cost).clamp(100, 2000), (4_000_000 / cost).clamp(20, 200));
        // Even steps could keep pace with a pattern in the rows, and see one year only.
        let rng = &mut ChaCha8Rng::seed_from_u64(SEED);
        let mut rows = rand::seq::index::sample(rng, size.fitted, size.fitted.min(MOST_ROWS)).into_vec();
        rows.sort_unstable();
        let names: Vec<&str> = ["fixed effects"].into_iter().chain(model.term_names()).collect();
        let none = vec![Vec::new(); posterior.parameters().count()];
        let mut sample = Self {
            count,
            parameters: none.clone(),
            priors: none,
            fitted: vec![0.0; rows.len()],
            rows,
            replicates: Vec::new(),
            parts: Vec::new(),
        };
        let keep = |all: &mut [Vec<f64>], draw: &placate::Draw<'_>| {
            for (position, (_, value)) in draw.parameters().enumerate() {
                if !(MOST_COEFFICIENTS..size.coefficients).contains(&position) {
                    all[position].push(value);
                }
            }
        };

        let mut variances = Vec::new();
        posterior.draws(count, SEED, |draw| {
            keep(&mut sample.parameters, &draw);
            for (mean, own) in sample.fitted.iter_mut().zip(draw.expected(&sample.rows)) {
                *mean += own / count as f64;
            }
            if draw.index < replicates {
                let responses = draw.responses(SEED);
                sample.replicates.push(sample.rows.iter().map(|&row| responses[row]).collect());
            }
            if draw.index < 400 {
                variances
                    .push(draw.parts(&sample.rows).iter().map(|part| variance(part)).collect::<Vec<_>>());
            }
        })?;
        // Each draw from the prior takes a factorisation of its own.
        if cost < 40_000 {
            model.prior_draws((2_000_000 / cost).min(1000), SEED, |draw| keep(&mut sample.priors, &draw));
        }

        let over_draws = |of: &dyn Fn(&Vec<f64>) -> f64| {
            Summary::of_draws(&mut variances.iter().map(of).collect::<Vec<_>>())
        };
        let part = |(k, name): (usize, &str)| Part {
            name: name.to_owned(),
            sd: over_draws(&|all| all[k].sqrt()),
            share: over_draws(&|all| all[k] / all.iter().sum::<f64>()),
        };
        sample.parts = names.into_iter().enumerate().map(part).collect();
        Ok(sample)
    }
}

/// The variance, which is zero if the values differ only by rounding.
fn variance(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
    if variance > 1e-20 * mean * mean { variance } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use placate::data::{Column, Table};
    use placate::{Options, Specification};

    use super::Sample;

    #[test]
    fn nearly_exact_data_give_back_each_parts_share_and_the_fitted_values() {
        // Balanced, with variances of 1 from x, 2² from a and 3² from b; the offset's must not count.
        let sign = |row: usize, bit: usize| if row >> bit & 1 == 1 { 1.0 } else { -1.0 };
        let values = |of: &dyn Fn(usize) -> f64| (0..128).map(of).collect::<Vec<_>>();
        let mean = |row| 50.0 + sign(row, 0) + 2.0 * sign(row, 1) + 3.0 * sign(row, 2) + row as f64;
        let table = Table::new(vec![
            Column::from_numbers("y", values(&|row| mean(row) + 0.05 * sign(row, 3))),
            Column::from_numbers("x", values(&|row| sign(row, 0))),
            Column::from_numbers("a", values(&|row| sign(row, 1))),
            Column::from_numbers("b", values(&|row| sign(row, 2))),
            Column::from_numbers("known", values(&|row| row as f64)),
        ]);
        let specification = Specification::new("y ~ x + offset(known) + (1 | a) + (1 | b)", "gaussian");
        let model = specification.build(&table.unwrap(), &HashMap::new()).unwrap();
        let sample = Sample::new(&model.fit(Options::default()).unwrap()).unwrap();
        assert_eq!(sample.parts.len(), 3);
        for (part, (name, variance)) in
            sample.parts.iter().zip([("fixed effects", 1.0), ("a", 4.0), ("b", 9.0)])
        {
            assert_eq!(part.name, name);
            assert!((part.share.q500 - variance / 14.0).abs() < 0.002, "{name}: {:?}", part.share);
        }
        assert!((0..128).all(|row| (sample.fitted[row] - mean(row)).abs() < 0.01));
    }
}
