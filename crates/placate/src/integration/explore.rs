//! Integrates about one mode, by the surrogate or by sampling, whichever is the quicker.

use super::design::Design;
use super::sampling::Sampler;
use super::search::Mode;
use super::star::star;
use super::tolerances::explore::*;
use super::tolerances::{FEW_DIMENSIONS, sampling};
use super::{Cloud, Density, Evaluator, Point};
use crate::math::dense::times;
use crate::math::dot;

/// The outcome of integration.
pub(crate) struct Integral<T> {
    /// The points that were computed, the one at the mode first, each with its weight.
    pub points: Vec<(f64, Point<T>)>,
    pub cloud: Cloud,
    /// How far more points might move any coordinate's mean or sd, in sds.
    pub error: f64,
    /// Roughly, the share of the mass that lay near points that could not be computed.
    pub failed_mass: f64,
    /// The number of separate modes that hold mass.
    pub modes: usize,
}

/// Integrates a density about one of its modes.
pub(super) fn explore<D: Density>(evaluator: &Evaluator<'_, D>, mode: Mode<D::Found>) -> Integral<D::Found> {
    let size = mode.point.z.len();
    if size == 0 {
        let cloud = Cloud { z: Vec::new(), weights: vec![1.0], ln_mass: mode.point.value };
        return Integral { points: vec![(1.0, mode.point)], cloud, error: 0.0, failed_mass: 0.0, modes: 1 };
    }
    let star = star(evaluator, mode);
    let (centre, frame) = (star.points[0].z.clone(), star.frame.clone());
    let shift = times(&frame.root, &star.correction_slope);
    let is_hopeless = dot(&shift, &shift) > HOPELESS_SHIFT.powi(2) || evaluator.density.is_rough();
    let mut design = Design::new(evaluator, star, if is_hopeless { HOPELESS_ROUNDS } else { MOST_ROUNDS });
    let Some(sampler) = Sampler::new(evaluator, &centre, &frame).filter(|_| !is_hopeless) else {
        return design.interpolate();
    };
    // The surrogate goes first if it promises to be the quicker, and gives way once it has proved not to be.
    let limit = if size <= FEW_DIMENSIONS { sampler.cost().max(INSTANT) } else { sampler.cost() };
    let interpolated = if design.forecast() < limit { design.interpolate_within(limit) } else { None };
    let is_good = |integral: &Integral<D::Found>| {
        integral.error <= sampling::ERROR || evaluator.density.is_enough(&integral.cloud)
    };
    let sampled = if interpolated.as_ref().is_some_and(is_good) { None } else { sampler.integrate() };
    let goes_on = size <= FEW_DIMENSIONS && sampled.as_ref().is_some_and(|sampled| !is_good(sampled));
    let interpolated = interpolated.or_else(|| goes_on.then(|| design.interpolate()));
    let best = [interpolated, sampled].into_iter().flatten().min_by(|a, b| a.error.total_cmp(&b.error));
    best.unwrap_or_else(|| design.interpolate())
}
