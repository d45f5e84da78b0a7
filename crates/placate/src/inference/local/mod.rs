//! Puts the fast method right where it is wrong: in small sets of skewed rows that move together, such as a cell of
//! zeros or one patient's binary outcomes. This is "Local corrections" in `docs/method.md`.
//!
//! Each of the [`clusters`] has its exact likelihood [`sample`]d along its few [`directions`], with every other row
//! left to its site. A [`solution`] adds up what they change at one θ, and a [`surface`] carries that from a few such
//! [`anchors`] to every point of integration.

mod anchors;
mod clusters;
mod directions;
mod interplay;
mod members;
mod sample;
mod solution;
mod surface;

use rayon::prelude::*;

use anchors::Anchors;
use clusters::Clusters;
use solution::{Corrector, Shapes, Solution};
use surface::Surface;

use super::check::{Cause, SelfCheck, unsettled_error};
use super::estimate::{resampled, summarise_hypers};
use super::fast::{Approximation, Conditional, LANES, Propagator, State, approximate_corrected};
use super::tolerances::local::*;
use super::{Estimate, Joint, Latent, Options, Progress};
use crate::integration::{Failure, Integral, Point};
use crate::marginal::{Summary, summarise_mixture};
use crate::system::System;

/// The corrected posterior, with its own check.
pub(crate) struct Correction {
    pub estimate: Estimate,
    /// As [`Approximation::points`].
    pub points: Vec<(f64, Vec<f64>)>,
    pub check: SelfCheck,
    pub clusters: usize,
    pub rows: usize,
}

/// `None` if there is nothing to correct or too much, or the effects have other modes, or a point cannot be computed.
pub(crate) fn correct(system: &System, fast: &Approximation, options: &Options<'_>) -> Option<Correction> {
    let (mode, count) = (&fast.integral.points[0].1, Surface::anchors_in(fast.integral.cloud.z.len()));
    if system.family.is_quadratic()
        || !SelfCheck::of_outliers(fast).passes()
        || work(system, mode, count) > BUDGET
    {
        return None;
    }
    options.report(Progress::Stage("correcting skewed effects", None));
    let mut solver = Propagator::new(system, 1.0);
    let central = solver.settle_tightly(&system.hypers.theta_at(&mode.z), None).ok()?.state;
    let local = Local { system, options, corrector: Corrector::new(&solver, count), central };
    let clusters = &local.corrector.clusters;
    if clusters.0.is_empty() {
        return None;
    }
    let (anchors, fresh) = local.integrate(&fast.integral)?;
    let integral @ Integral { points, cloud, .. } = fresh.as_ref().unwrap_or(&fast.integral);
    let (gap, spread) = if fresh.is_some() { (0.0, 0.0) } else { anchors.gap(integral) };

    let component = |(_, point): &(f64, Point<Conditional>)| {
        Ok(anchors.apply(&point.z, local.settle(&point.z)?.0.component()))
    };
    let (components, shapes) = rayon::join(
        || points.par_iter().map(component).collect::<Result<Vec<_>, Failure>>(),
        || local.solve(&points[0].1.z, true),
    );
    let components = components.ok()?;
    let shapes = shapes.ok()?.0.shapes;
    let mut targets =
        summarise_mixture(&points.iter().map(|point| point.0).zip(&components).collect::<Vec<_>>());
    mend_quantiles(&mut targets, &components[0].sds, &shapes);
    let check = anchors
        .check(integral, local.corrector.error)
        .or(PER_GAP * shapes.gap, Cause::Skewed)
        .or(spread, Cause::Biased);
    let (hypers, joint) =
        (summarise_hypers(system, cloud), Joint::new(system, resampled(cloud), Latent::Corrected));
    Some(Correction {
        estimate: Estimate { targets, hypers, ln_marginal_likelihood: cloud.ln_mass + gap, joint },
        points: points.iter().map(|(weight, point)| (*weight, system.hypers.natural(&point.z))).collect(),
        check,
        clusters: clusters.0.len(),
        rows: clusters.rows(),
    })
}

/// Roughly, each skewed row takes a lane of a pass over the model at each anchor.
fn work(system: &System, mode: &Point<Conditional>, anchors: usize) -> f64 {
    let rows = mode.found.component.skewness[..system.fitted()].iter();
    let skewed = rows.filter(|&&skewness| f64::from(skewness).powi(2) > FINE.linked).count();
    (skewed.div_ceil(LANES) * (anchors + 2)) as f64
        * (2 * system.analysis.factor_count() + system.rows.count()) as f64
}

struct Local<'m> {
    system: &'m System,
    options: &'m Options<'m>,
    corrector: Corrector,
    central: State,
}

impl<'m> Local<'m> {
    /// Propagation at z, and the sds by which it may be unsettled.
    fn settle(&self, z: &[f64]) -> Result<(Propagator<'m>, f64), Failure> {
        self.options.report(Progress::Step);
        let mut solver = Propagator::new(self.system, 1.0);
        let residual = solver.settle_tightly(&self.system.hypers.theta_at(z), Some(&self.central))?.residual;
        Ok((solver, unsettled_error(residual)))
    }

    /// The same, corrected.
    fn solve(&self, z: &[f64], with_shapes: bool) -> Result<(Solution, f64), Failure> {
        let (solved, unsettled) = self.settle(z)?;
        Ok((self.corrector.correct(&solved, &self.system.hypers.theta_at(z), with_shapes), unsettled))
    }

    /// Unless the fast method's integral can be kept, integrates afresh, with new anchors for as long as that moves far.
    fn integrate(&self, fast: &Integral<Conditional>) -> Option<(Anchors, Option<Integral<Conditional>>)> {
        let anchor = |integral: &Integral<Conditional>| Anchors::new(integral, |z| self.solve(z, false)).ok();
        let (mut anchors, mut rounds) = (anchor(fast)?, 1);
        if anchors.agrees_with(fast) {
            return Some((anchors, None));
        }
        loop {
            let start = &anchors.surface.anchors[0];
            let fresh =
                approximate_corrected(self.system, self.options, start, &|z| anchors.correction(z)).ok()?;
            if anchors.surface.distance(&fresh.cloud) < NEAR_SHIFT || rounds == MOST_ROUNDS {
                return Some((anchors, Some(fresh)));
            }
            (anchors, rounds) = (anchor(&fresh)?, rounds + 1);
        }
    }
}

/// Gives the mixtures the shapes that were found at the mode, where the targets have these sds. Mixing over θ smooths a
/// shape as it widens the marginal.
fn mend_quantiles(targets: &mut [Summary], sds: &[f64], shapes: &Shapes) {
    for &(target, offsets) in &shapes.offsets {
        let Summary { sd, q025, q500, q975, .. } = &mut targets[target];
        let scale = *sd * (sds[target] / *sd).min(1.0).powi(2);
        [q025, q500, q975]
            .into_iter()
            .zip(offsets)
            .for_each(|(quantile, offset)| *quantile += scale * offset);
    }
}
