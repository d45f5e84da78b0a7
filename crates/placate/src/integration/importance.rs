//! Tests the surrogate by importance sampling from its own cloud.
//!
//! In many dimensions the mass lies in a shell that the points which shaped the surrogate have mostly missed. A sample
//! stands for that mass better in a mixture, and its importance weights show how far the marginals are out.

use super::explore::Integral;
use super::surrogate::Surrogate;
use super::tolerances::importance::*;
use super::tolerances::{BULK_TOLERANCE, MISMATCH};
use super::weights::mixture_weights;
use super::{Density, Evaluator, Point};
use crate::math::{dot, largest, mean_and_sd, normalise};

/// The time that the larger sample takes, as a share of a few seconds.
pub(super) fn test_cost(density: &impl Density) -> f64 {
    (LARGER_SAMPLE as f64 / density.affordable() as f64).min(1.0)
}

/// Estimates the integral's error afresh. The sample joins the mixture if that has a `mismatch`. An error that is not
/// slight counts as 1, if measuring it would take more time than the `limit`.
pub(super) fn test_by_sampling<D: Density>(
    evaluator: &Evaluator<'_, D>,
    surrogate: &Surrogate,
    integral: Integral<D::Found>,
    mut mismatch: f64,
    limit: f64,
) -> Integral<D::Found> {
    let Integral { mut points, cloud, failed_mass, modes, .. } = integral;
    let larger = LARGER_SAMPLE.min(evaluator.density.affordable());
    let (mut sample, batch) = (Sample::default(), (FEWEST_MEMBERS * cloud.z.len()).max(larger / BATCHES));
    let first = sample.extend(evaluator, surrogate, &cloud.resample(batch));
    if mean_and_sd(sample.ln_weights.iter().copied()).1 > SLIGHT_ERROR {
        if test_cost(evaluator.density) > limit {
            return Integral { points, cloud, error: 1.0, failed_mass, modes };
        }
        for members in cloud.resample(larger).chunks(batch) {
            sample.extend(evaluator, surrogate, members);
        }
    }
    let computed = first.len();
    if mismatch > MISMATCH {
        let all: Vec<_> = points.into_iter().map(|point| point.1).chain(first).collect();
        let (weights, left) = mixture_weights(&cloud, &all, computed);
        (points, mismatch) = (weights.into_iter().zip(all).collect(), left);
    }
    let failed_mass = failed_mass + 1.0 - computed as f64 / batch as f64;
    Integral { points, cloud, error: sample.shift().max(mismatch), failed_mass, modes }
}

/// Members of the cloud, each with the log of the density over the surrogate.
#[derive(Default)]
struct Sample {
    z: Vec<Vec<f64>>,
    ln_weights: Vec<f64>,
}

impl Sample {
    /// Adds the members that can be computed, and returns their points.
    fn extend<D: Density>(
        &mut self,
        evaluator: &Evaluator<'_, D>,
        surrogate: &Surrogate,
        members: &[Vec<f64>],
    ) -> Vec<Point<D::Found>> {
        let requests: Vec<_> = members.iter().map(|z| (z.clone(), BULK_TOLERANCE)).collect();
        let points: Vec<_> = evaluator.all(&requests).into_iter().flatten().collect();
        for point in &points {
            let u = surrogate.frame.to_u(&point.z);
            self.ln_weights.push(point.value - surrogate.at(&u.chunks(1).collect::<Vec<_>>()).ln_density[0]);
            self.z.push(point.z.clone());
        }
        points
    }

    /// The most that the weights move a coordinate's mean, or half the most that they move an end of its interval, in sds.
    fn shift(self) -> f64 {
        let Self { z, ln_weights: mut weights } = self;
        normalise(&mut weights);
        let along = |j: usize| {
            let (mean, sd) = mean_and_sd(z.iter().map(|z| z[j]));
            let [first, second] = [1, 2].map(|power| {
                dot(&z.iter().map(|z| ((z[j] - mean) / sd).powi(power)).collect::<Vec<_>>(), &weights)
            });
            let widening = (second - first.powi(2)).max(0.0).sqrt() - 1.0;
            first.abs().max(0.5 * first.abs() + widening.abs())
        };
        SKEW_ALLOWANCE * largest((0..z.first().map_or(0, Vec::len)).map(along))
    }
}
