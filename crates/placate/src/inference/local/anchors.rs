//! The solutions at a few values of z, and what they imply at any other.

use rayon::prelude::*;

use super::solution::Solution;
use super::surface::Surface;
use crate::inference::check::{Cause, SelfCheck};
use crate::inference::fast::Conditional;
use crate::inference::tolerances::check::BIAS_LEFT;
use crate::inference::tolerances::local::*;
use crate::integration::{Failure, Integral};
use crate::marginal::Component;
use crate::math::{add_scaled, largest, mean_and_sd, weighted_mean_and_sd};

/// What was found at each anchor of a surface.
pub(super) struct Anchors {
    pub surface: Surface,
    solutions: Vec<Solution>,
    /// To the evidence.
    corrections: Vec<f64>,
    unsettled: Vec<f64>,
}

impl Anchors {
    /// Spreads them over an integral. `solve` gives the solution at a z, and the sds by which it may be unsettled.
    pub fn new(
        integral: &Integral<Conditional>,
        solve: impl Fn(&[f64]) -> Result<(Solution, f64), Failure> + Sync,
    ) -> Result<Self, Failure> {
        let surface = Surface::over(&integral.cloud, &integral.points[0].1.z);
        let solved = surface.anchors.par_iter().with_max_len(1).map(|z| solve(z));
        let (solutions, unsettled): (Vec<Solution>, _) = solved.collect::<Result<_, _>>()?;
        let corrections = solutions.iter().map(|own| own.correction).collect();
        Ok(Self { surface, solutions, corrections, unsettled })
    }

    /// The correction to the evidence at z, and its gradient.
    pub fn correction(&self, z: &[f64]) -> (f64, Vec<f64>) {
        (self.surface.at(z, &self.corrections), self.surface.gradient(z, &self.corrections))
    }

    /// The mean and sd of that, less the fast method's own, over its integral.
    pub fn gap(&self, fast: &Integral<Conditional>) -> (f64, f64) {
        let gaps = fast.points.iter().map(|(weight, point)| {
            (self.surface.at(&point.z, &self.corrections) - point.correction, *weight)
        });
        weighted_mean_and_sd(gaps.collect::<Vec<_>>().into_iter())
    }

    /// Whether the fast method's integral can be kept.
    pub fn agrees_with(&self, fast: &Integral<Conditional>) -> bool {
        mean_and_sd(self.corrections.iter().copied()).1 < SLIGHT_SURFACE
            && self.gap(fast).1 < SLIGHT_GAP
            && SelfCheck::of_integral(fast).passes()
    }

    /// Propagation's marginals at z, corrected.
    pub fn apply(&self, z: &[f64], Component { means, sds, .. }: Component) -> Component {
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

    /// All but the error in the targets' shapes. `coupled` is that from the terms between clusters.
    pub fn check(&self, integral: &Integral<Conditional>, coupled: f64) -> SelfCheck {
        let over = |of: fn(&Solution) -> f64| mean_and_sd(self.solutions.iter().map(of));
        let far = (self.surface.distance(&integral.cloud) - NEAR_SHIFT).max(0.0);
        // The sd of a correction over the anchors is about the sds by which it moves the hyperparameters.
        let biased = over(|own| own.first_order).1 * (BIAS_LEFT.0 + coupled)
            + PER_MISFIT * (self.surface.misfit(&self.corrections) + far);
        SelfCheck::of_integral(integral)
            .or(mean_and_sd(self.unsettled.iter().copied()).0, Cause::Unsettled)
            .or(largest(self.solutions.iter().map(|own| own.error)).max(coupled), Cause::Skewed)
            .or(biased, Cause::Biased)
    }
}
