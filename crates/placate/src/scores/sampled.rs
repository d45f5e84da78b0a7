//! Scores from an exact method's draws.

use rayon::prelude::*;

use super::copies::Copies;
use super::pareto::smooth;
use super::{HeldOut, Moments};
use crate::Result;
use crate::math::{dot, normalise};
use crate::posterior::Posterior;

/// The shape of the importance ratios' tail above which their mean cannot be trusted.
const HEAVIEST: f64 = 0.5;

/// Each row's moments. Replaces its held-out score by importance sampling where that is sound. Where
/// it is not, as for a row with an effect of its own, the approximation's cavity is the better estimate.
pub(super) fn refine(
    posterior: &Posterior,
    copies: &Copies<'_>,
    held_out: &mut [HeldOut],
) -> Result<Vec<Moments>> {
    let system = copies.single();
    let rows = system.observations.all();
    let count = (100_000_000 / rows.len()).clamp(200, 4000);
    let mut draws = Vec::new();
    posterior.draws_to_summarise(count, 0, |mut draw| {
        let hypers = draw.family_values();
        let mut ln_likelihood = vec![0.0; rows.len()];
        system.family.kernels(rows, &draw.targets, hypers, &mut ln_likelihood);
        crate::math::add_scaled(&mut ln_likelihood, 1.0, &system.family.ln_constants(rows, hypers));
        draws.push((hypers, std::mem::take(&mut draw.targets), ln_likelihood));
    })?;
    let data: Vec<_> = rows.iter().collect();
    let refine = |(row, held_out): (usize, &mut HeldOut)| {
        let values: Vec<f64> = draws.iter().map(|draw| draw.2[row]).collect();
        let mut weights: Vec<f64> = values.iter().map(|value| -copies.left_out(row) * value).collect();
        if smooth(&mut weights) < HEAVIEST {
            let ln_density = normalise(
                &mut weights.iter().zip(&values).map(|(weight, value)| weight + value).collect::<Vec<_>>(),
            );
            held_out.ln_density = ln_density - normalise(&mut weights);
            let cdfs = draws.iter().map(|(hypers, eta, _)| system.family.cdf(data[row].0, eta[row], *hypers));
            held_out.pit = cdfs.zip(&weights).map(|(cdf, weight)| copies.pit(row, cdf) * weight).sum();
        }
        let count = count as f64;
        [
            normalise(&mut values.clone()) - count.ln(),
            values.iter().sum::<f64>() / count,
            dot(&values, &values) / count,
        ]
    };
    Ok(held_out.par_iter_mut().enumerate().map(refine).collect())
}
