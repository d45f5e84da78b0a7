//! Tests the surrogate on a sample of its own cloud.
//!
//! In many dimensions the mass lies in a shell that the points which shaped the surrogate have mostly missed. A sample
//! stands for that mass better in a mixture, and its importance weights show how far the marginals are out.

use super::explore::{Integral, SLACK};
use super::surrogate::Surrogate;
use super::weights::mixture_weights;
use super::{Density, Pool};
use crate::math::{dot, largest, mean_and_sd, normalise};

/// The mismatch between the weighted points and the cloud, in sds, that is small enough.
pub(super) const MISMATCH: f64 = 0.04;
/// The fewest members of a sample, for each dimension.
const FEWEST: usize = 8;
/// An sd of the surrogate's errors, in nats, that could move no marginal enough to repay a larger sample.
const SLIGHT: f64 = 0.08;
const LARGER_SAMPLE: usize = 1500;
/// How much more than z a skewed parameter moves, at the end of its interval.
const SKEW: f64 = 1.3;

/// Estimates the integral's `movement` afresh. The sample joins the mixture if that has a `mismatch`.
pub(super) fn audit<D: Density>(
    pool: &Pool<'_, D>,
    surrogate: &Surrogate,
    integral: Integral<D::Found>,
    mut mismatch: f64,
) -> Integral<D::Found> {
    let Integral { mut points, cloud, lost, modes, .. } = integral;
    let larger = LARGER_SAMPLE.min(pool.density.affordable());
    let (mut zs, mut errors, batch) = (Vec::new(), Vec::new(), (FEWEST * cloud.z.len()).max(larger / 6));
    let mut evaluate = |members: &[Vec<f64>], errors: &mut Vec<f64>| {
        let requests: Vec<_> = members.iter().map(|z| (z.clone(), SLACK)).collect();
        let found: Vec<_> = pool.all(&requests).into_iter().flatten().collect();
        for point in &found {
            let u = surrogate.frame.to_u(&point.z);
            errors.push(point.value - surrogate.at(&u.chunks(1).collect::<Vec<_>>()).ln_density[0]);
            zs.push(point.z.clone());
        }
        found
    };
    let sample = evaluate(&cloud.resample(batch), &mut errors);
    if mean_and_sd(errors.iter().copied()).1 > SLIGHT {
        for members in cloud.resample(larger).chunks(batch) {
            evaluate(members, &mut errors);
        }
    }
    let count = sample.len();
    if mismatch > MISMATCH {
        let all: Vec<_> = points.into_iter().map(|point| point.1).chain(sample).collect();
        let (weights, left) = mixture_weights(&cloud, &all, count);
        (points, mismatch) = (weights.into_iter().zip(all).collect(), left);
    }
    let (movement, lost) = (shift(&zs, errors).max(mismatch), lost + 1.0 - count as f64 / batch as f64);
    Integral { points, cloud, movement, lost, modes }
}

/// The most that importance weights move a coordinate's mean, or half the most that they move an end of its
/// interval, in sds.
fn shift(zs: &[Vec<f64>], mut weights: Vec<f64>) -> f64 {
    normalise(&mut weights);
    let along = |j: usize| {
        let (mean, sd) = mean_and_sd(zs.iter().map(|z| z[j]));
        let moment = |power: i32| {
            dot(&zs.iter().map(|z| ((z[j] - mean) / sd).powi(power)).collect::<Vec<_>>(), &weights)
        };
        let (moved, widened) = (moment(1).abs(), (moment(2) - moment(1).powi(2)).max(0.0).sqrt() - 1.0);
        moved.max(0.5 * moved + widened.abs())
    };
    SKEW * largest((0..zs.first().map_or(0, Vec::len)).map(along))
}
