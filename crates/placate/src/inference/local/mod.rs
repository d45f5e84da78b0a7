//! Puts the fast method right where it is wrong: in small sets of skewed rows that move together, such as a cell of
//! zeros or one patient's binary outcomes. This is "Local corrections" in `docs/method.md`.
//!
//! Each of the [`clusters`] has its exact likelihood [`sample`]d along its few [`directions`], with every other row
//! left to its site. A [`solution`] adds up what they change at one θ, and a [`surface`] carries that from a few such
//! anchors to every point of integration. A joint [`draw`] is mended cluster by cluster.

mod clusters;
mod directions;
mod draw;
mod interplay;
mod members;
mod sample;
mod solution;
mod surface;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub(crate) use clusters::Clusters;
pub(crate) use draw::Mender;
use solution::{Corrector, Shapes, Solution};
use surface::Surface;

use super::check::{Cause, SelfCheck, unsettled_error};
use super::estimate::{resampled, summarise_hypers};
use super::fast::{Approximation, Conditional, Propagator, State, approximate_corrected};
use super::tolerances::check::BIAS_LEFT;
use super::tolerances::local::*;
use super::{Estimate, Joint, Latent, Options, Progress};
use crate::integration::{Failure, Integral, Point};
use crate::marginal::{Component, Summary, summarise_mixture};
use crate::math::{add_scaled, mean_and_sd, weighted_mean_and_sd};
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

/// `None` if there is nothing to correct, or the effects have other modes, or a point cannot be computed.
pub(crate) fn correct(system: &System, fast: &Approximation, options: &Options<'_>) -> Option<Correction> {
    if system.family.is_quadratic() || !SelfCheck::of_outliers(fast).passes() {
        return None;
    }
    let mut solver = Propagator::new(system, 1.0);
    let central = solver.settle_tightly(&system.hypers.theta_at(&fast.integral.points[0].1.z), None).ok()?.0;
    let local = Local {
        system,
        options,
        corrector: Corrector::new(&solver, Surface::anchors_in(fast.integral.cloud.z.len())),
        central,
    };
    let Clusters(clusters) = &local.corrector.clusters;
    if clusters.is_empty() {
        return None;
    }
    let mut anchors = local.anchor(&fast.integral).ok()?;
    let mut fresh = None;
    for round in 1..=MOST_ROUNDS {
        if round == 1
            && anchors.agrees_with(&fast.integral)
            && SelfCheck::of_integral(&fast.integral).passes()
        {
            break;
        }
        let start = &anchors.surface.anchors[0];
        let integral =
            fresh.insert(approximate_corrected(system, options, start, &|z| anchors.correction(z)).ok()?);
        if anchors.surface.distance(&integral.cloud) < NEAR_SHIFT || round == MOST_ROUNDS {
            break;
        }
        anchors = local.anchor(integral).ok()?;
    }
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
        clusters: clusters.len(),
        rows: clusters.iter().map(Vec::len).sum(),
    })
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
        let residual = solver.settle_tightly(&self.system.hypers.theta_at(z), Some(&self.central))?.1;
        Ok((solver, unsettled_error(residual)))
    }

    /// The same, corrected.
    fn solve(&self, z: &[f64], with_shapes: bool) -> Result<(Solution, f64), Failure> {
        let (solved, unsettled) = self.settle(z)?;
        Ok((self.corrector.correct(&solved, &self.system.hypers.theta_at(z), with_shapes), unsettled))
    }

    fn anchor(&self, integral: &Integral<Conditional>) -> Result<Anchors, Failure> {
        let surface = Surface::over(&integral.cloud, &integral.points[0].1.z);
        self.options.report(Progress::Stage("correcting skewed effects", Some(surface.anchors.len())));
        let solved = surface.anchors.par_iter().with_max_len(1).map(|z| self.solve(z, false));
        let (solutions, unsettled): (Vec<Solution>, _) = solved.collect::<Result<_, _>>()?;
        let corrections = solutions.iter().map(|own| own.correction).collect();
        Ok(Anchors { surface, solutions, corrections, unsettled })
    }
}

/// What was found at each anchor of a surface.
struct Anchors {
    surface: Surface,
    solutions: Vec<Solution>,
    /// To the evidence.
    corrections: Vec<f64>,
    unsettled: Vec<f64>,
}

impl Anchors {
    /// The correction to the evidence at z, and its gradient.
    fn correction(&self, z: &[f64]) -> (f64, Vec<f64>) {
        (self.surface.at(z, &self.corrections), self.surface.gradient(z, &self.corrections))
    }

    /// The mean and sd of that, less the fast method's own, over its integral.
    fn gap(&self, fast: &Integral<Conditional>) -> (f64, f64) {
        let gaps = fast.points.iter().map(|(weight, point)| {
            (self.surface.at(&point.z, &self.corrections) - point.correction, *weight)
        });
        weighted_mean_and_sd(gaps.collect::<Vec<_>>().into_iter())
    }

    fn agrees_with(&self, fast: &Integral<Conditional>) -> bool {
        mean_and_sd(self.corrections.iter().copied()).1 < SLIGHT_SURFACE && self.gap(fast).1 < SLIGHT_GAP
    }

    /// Propagation's marginals at z, corrected.
    fn apply(&self, z: &[f64], Component { means, sds, .. }: Component) -> Component {
        let mut changes = vec![[0.0; 3]; means.len()];
        for (share, own) in self.surface.shares(z).into_iter().zip(&self.solutions) {
            add_scaled(changes.as_flattened_mut(), share, own.targets.as_flattened());
        }
        Component {
            means: means
                .iter()
                .zip(&sds)
                .zip(&changes)
                .map(|((mean, sd), change)| mean + sd * change[0])
                .collect(),
            sds: sds.iter().zip(&changes).map(|(sd, change)| sd * change[1].exp()).collect(),
            skewness: changes.iter().map(|change| change[2] as f32).collect(),
        }
    }

    /// All but the error in the targets' shapes.
    fn check(&self, integral: &Integral<Conditional>, coupled: f64) -> SelfCheck {
        let over = |of: fn(&Solution) -> f64| mean_and_sd(self.solutions.iter().map(of));

        let far = (self.surface.distance(&integral.cloud) - NEAR_SHIFT).max(0.0);
        // The sd of a correction over the anchors is about the sds by which it moves the hyperparameters.
        let biased = over(|own| own.first_order).1 * (BIAS_LEFT.0 + coupled)
            + PER_MISFIT * (self.surface.misfit(&self.corrections) + far);
        SelfCheck::of_integral(integral)
            .or(mean_and_sd(self.unsettled.iter().copied()).0, Cause::Unsettled)
            .or(coupled.max(over(|own| own.error).0), Cause::Skewed)
            .or(biased, Cause::Biased)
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

impl Propagator<'_> {
    /// Settles so tightly that the mean, the rows and the sites all describe one Gaussian. Returns the residual too.
    pub(crate) fn settle_tightly(
        &mut self,
        theta: &[f64],
        from: Option<&State>,
    ) -> Result<(State, f64), Failure> {
        let settled = self.settle(theta, from, TIGHTER * self.gaussian.system.sweep_tolerance)?;
        Ok((settled.state, settled.residual))
    }
}
