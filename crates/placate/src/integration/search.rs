//! The mode, by BFGS in a trust region. It need not be exact, since integration corrects for the rest.

use faer::Mat;

use super::{Density, Point, Pool, moved};
use crate::math::dense::{map_eigenvalues, solve, times};
use crate::math::dot;

const MOST_STEPS: usize = 200;
/// The squared distance to the mode, in sds, that is near enough.
const NEAR: f64 = 0.1;
/// The error that a point may have, as a share of the gain that the slope promises there.
const SLACK: f64 = 3e-4;
/// Flatter than this is flatter than the prior, whose curvature is 1.
pub(super) const FLATTEST: f64 = 0.5;

/// A point near a mode, and an estimate of minus the Hessian there.
pub(crate) struct Peak<T> {
    pub point: Point<T>,
    pub curvature: Mat<f64>,
}

/// Climbs from the first of `starts` that can be computed.
pub(crate) fn find_mode<D: Density>(pool: &Pool<'_, D>, starts: &[Vec<f64>]) -> Option<Peak<D::Found>> {
    let point = starts.iter().find_map(|z| pool.one(z, 0.0))?;
    let size = point.z.len();
    let steps: Vec<f64> = scales(pool, &point.z).iter().map(|scale| 0.2 / scale).collect();
    let nudge = |j: usize| {
        let step = steps[j].copysign(point.gradient[j]);
        let z = (0..size).map(|i| point.z[i] + if i == j { step } else { 0.0 }).collect();
        (z, SLACK * step * point.gradient[j])
    };
    let nearby = pool.all(&(0..size).map(nudge).collect::<Vec<_>>());
    let difference = |i: usize, j: usize| match &nearby[j] {
        Some(near) => (point.gradient[i] - near.gradient[i]) / (near.z[j] - point.z[j]),
        None => f64::from(i == j),
    };
    let curvature = map_eigenvalues(&Mat::from_fn(size, size, difference), |value| value.abs().max(FLATTEST));
    Some(climb(pool, Peak { point, curvature }))
}

pub(super) fn climb<D: Density>(
    pool: &Pool<'_, D>,
    Peak { mut point, mut curvature }: Peak<D::Found>,
) -> Peak<D::Found> {
    let mut radius = 1.0;
    for _ in 0..MOST_STEPS {
        if dot(&point.gradient, &solve(&curvature, &point.gradient)) < NEAR || radius < 1e-6 {
            break;
        }
        let step = trusted_step(pool, &point, &curvature, radius);
        let z = moved(&point.z, 1.0, &step);
        let stride = pool.stride(&point.z, &z);
        let Some(trial) = pool.one(&z, SLACK * dot(&point.gradient, &step)) else {
            radius = 0.3 * stride;
            continue;
        };
        let (bend, expected) = (moved(&point.gradient, -1.0, &trial.gradient), times(&curvature, &step));
        let (gain, promised) =
            (trial.value - point.value, dot(&point.gradient, &step) - 0.5 * dot(&step, &expected));
        // The curvature at the far end of a cubic through both points suits the next step better than the mean.
        let (mean, assumed) = (dot(&step, &bend), dot(&step, &expected));
        let far = mean + 6.0 * gain - 3.0 * (dot(&point.gradient, &step) + dot(&trial.gradient, &step));
        let seen = if gain > 0.0 && mean > 0.0 { far.clamp(0.3 * mean, 3.0 * mean) } else { mean };
        // Powell's damping keeps the update definite.
        let bend = moved(&bend, (seen.max(0.2 * assumed) - mean) / assumed, &expected);
        let seen = dot(&step, &bend);
        curvature += Mat::from_fn(z.len(), z.len(), |i, j| {
            bend[i] * bend[j] / seen - expected[i] * expected[j] / assumed
        });
        curvature = map_eigenvalues(&curvature, |value| value.max(FLATTEST));
        radius = if gain < 0.1 * promised { 0.4 * stride } else { radius.max(2.0 * stride).min(3.0) };
        if gain > 0.0 {
            point = trial;
        }
    }
    Peak { point, curvature }
}

/// Newton's step, with Levenberg's damping until its stride is within `radius`.
fn trusted_step<D: Density>(
    pool: &Pool<'_, D>,
    point: &Point<D::Found>,
    curvature: &Mat<f64>,
    radius: f64,
) -> Vec<f64> {
    let (scales, size) = (scales(pool, &point.z), point.z.len());
    let mut damping = 0.0;
    loop {
        let damped = Mat::from_fn(size, size, |i, j| {
            curvature[(i, j)] + f64::from(i == j) * damping * scales[i] * scales[i]
        });
        let step = solve(&damped, &point.gradient);
        if pool.stride(&point.z, &moved(&point.z, 1.0, &step)) <= radius || damping > 1e200 {
            return step;
        }
        damping = f64::max(1.5 * damping, 0.01);
    }
}

/// How fast each coordinate moves on the unbounded scale.
fn scales<D: Density>(pool: &Pool<'_, D>, z: &[f64]) -> Vec<f64> {
    let slope = |(index, &z): (usize, &f64)| {
        (pool.density.unbounded(index, z + 1e-4) - pool.density.unbounded(index, z - 1e-4)).abs() / 2e-4
    };
    z.iter().enumerate().map(slope).map(|slope| slope.max(1e-2)).collect()
}
