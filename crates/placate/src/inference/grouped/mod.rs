//! The exact method where one grouping factor splits the likelihood.
//!
//! Given the fixed effects β and the hyperparameters, the groups are independent, and each one's effect
//! is integrated out by adaptive quadrature. What is left is a smooth density in few dimensions, with
//! an exact gradient, which is integrated as the hyperparameters alone are in the fast method.
//! This is "Quadrature" in `docs/method.md`.

mod grid;
mod groups;
mod quantiles;
mod shear;
mod span;

use rayon::prelude::*;

pub(crate) use groups::Groups;
use shear::Shear;

use super::check::SelfCheck;
use super::estimate::{resampled, summarise_hypers};
use super::fast::{Approximation, Propagator};
use super::tolerances::quadrature::*;
use super::{Estimate, Joint, Latent, Options, Progress};
use crate::integration::{
    Cloud, Density, Evaluation, Evaluator, Failure, Point, Restarts, find_mode, integrate,
};
use crate::marginal::{Component, Summary, summarise_mixture, summarise_weighted};
use crate::math::{Real, add_scaled};
use crate::system::System;

/// Why quadrature gives no answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Unsuited {
    /// The model has other terms, too many fixed effects and hyperparameters, or two modes.
    Model,
    /// Its density cannot be computed where the fast method's is highest.
    Start(Failure),
    /// Its integration fails the self-check.
    Integral,
    /// The group effects are so slight that the mixture's components are spikes.
    SlightEffects,
}

/// The posterior density of v = (β/scale, z), in which the noise's coordinate may be sheared.
struct Marginal<'m> {
    groups: Groups<'m>,
    options: &'m Options<'m>,
    /// A few posterior sds of each fixed node.
    scales: Vec<f64>,
    shear: Option<Shear>,
}

impl Marginal<'_> {
    /// (β, z), given v by coordinate.
    fn restore(&self, v: &mut [&mut [f64]]) {
        let (fixed, z) = v.split_at_mut(self.scales.len());
        for (values, scale) in fixed.iter_mut().zip(&self.scales) {
            values.iter_mut().for_each(|value| *value *= scale);
        }
        if let Some(shear) = &self.shear {
            (0..z[shear.sd].len())
                .for_each(|member| z[shear.sd][member] += shear.at(z[shear.shape][member]).0);
        }
    }
}

impl Density for Marginal<'_> {
    type Worker = ();
    type Found = ();
    type Start = ();

    fn worker(&self) {}

    fn evaluate(&self, _: &mut (), v: &[f64], _: &[(f64, &())], _: f64) -> Evaluation<Self> {
        self.options.report(Progress::Step);
        let mut at = v.to_vec();
        self.restore(&mut at.chunks_mut(1).collect::<Vec<_>>());
        let (mut value, mut gradient) = self.groups.ln_density(&at)?;
        value += self.scales.iter().map(|&scale| Real::ln(scale)).sum::<f64>();
        let (in_fixed, in_z) = gradient.split_at_mut(self.scales.len());
        in_fixed.iter_mut().zip(&self.scales).for_each(|(slope, scale)| *slope *= scale);
        if let Some(shear) = &self.shear {
            in_z[shear.shape] += in_z[shear.sd] * shear.at(v[self.scales.len() + shear.shape]).1;
        }
        Ok((Point { z: v.to_vec(), value, gradient, correction: 0.0, found: () }, ()))
    }

    fn affordable(&self) -> usize {
        AFFORDABLE_TARGETS / self.groups.system.targets()
    }

    fn unbounded(&self, index: usize, v: f64) -> f64 {
        match index.checked_sub(self.scales.len()) {
            None => v * self.scales[index],
            Some(index) => self.groups.system.hypers.free().nth(index).map_or(v, |hyper| hyper.unbounded(v)),
        }
    }
}

/// Whether there are few dimensions to integrate over.
pub(crate) fn is_quick(system: &System) -> bool {
    system.fixed_nodes + system.hypers.free().count() <= QUICK_DIMENSIONS
}

/// The posterior, starting from the fast method's mode.
pub(crate) fn integrate_groups(
    system: &System,
    fast: &Approximation,
    options: &Options<'_>,
) -> Result<Estimate, Unsuited> {
    let (mode, fixed) = (&fast.integral.points[0].1.z, system.fixed_nodes);
    if fixed + mode.len() > MOST_DIMENSIONS || fast.integral.modes > 1 || !Groups::splits(system) {
        return Err(Unsuited::Model);
    }
    let mut solver = Propagator::new(system, fast.power);
    let (state, _) = solver.revisit(&system.hypers.natural(mode), None).map_err(Unsuited::Start)?;
    let sd = |node: usize| solver.gaussian.matrix[system.pattern.position(node, node)].sqrt();
    let scales: Vec<f64> = (0..fixed).map(|node| UNIT * sd(node)).collect();
    let mut start: Vec<f64> = state.mean.iter().zip(&scales).map(|(mean, scale)| mean / scale).collect();
    start.extend(mode);
    drop(solver);

    options.report(Progress::Stage("integrating out each group", None));
    let groups = Groups::new(system, &state);
    let shear = groups.tried_rows.as_ref().and_then(|_| Shear::new(system, mode));
    let marginal = Marginal { groups, options, scales, shear };
    let evaluator = Evaluator::new(&marginal);
    let mode = find_mode(&evaluator, &start).map_err(Unsuited::Start)?;
    let integral = integrate(&evaluator, mode, Vec::new(), Restarts::Nowhere);
    if !SelfCheck::of_integral(&integral).passes() {
        return Err(Unsuited::Integral);
    }
    let mut cloud = integral.cloud;
    marginal.restore(&mut cloud.z.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>());
    let mut samples = resampled(&cloud);
    Ok(Estimate {
        targets: summarise_targets(&marginal.groups, &cloud)?,
        hypers: summarise_hypers(system, &cloud),
        ln_marginal_likelihood: cloud.ln_mass,
        joint: Joint::new(system, samples.split_off(fixed), Latent::Grouped(samples)),
    })
}

/// The coefficients' marginals are the cloud's own, and the rest are mixed over a sample of it.
fn summarise_targets(groups: &Groups<'_>, cloud: &Cloud) -> Result<Vec<Summary>, Unsuited> {
    let system = groups.system;
    // A small model can afford many components. A large one needs few, since it leaves them little to differ in.
    let count = (MIXED_TARGETS.0 / system.targets())
        .clamp(COMPONENTS.0, COMPONENTS.1)
        .min((MIXED_TARGETS.1 / system.targets()).max(FEWEST_COMPONENTS));
    let sample = cloud.matched_sample(count);
    let components: Vec<Component> = sample.par_iter().map(|at| groups.component(at)).collect();
    let weighted: Vec<_> = components.iter().map(|component| (1.0 / count as f64, component)).collect();
    let mut targets = summarise_mixture(&weighted);
    let typical_sd = |row: usize| weighted.iter().map(|(weight, own)| weight * own.sds[row]).sum::<f64>();
    if (0..system.rows.len()).any(|row| typical_sd(row) < SPIKE * targets[row].sd) {
        return Err(Unsuited::SlightEffects);
    }
    groups.mend_quantiles(&sample, &mut targets);
    for (target, summary) in targets.iter_mut().enumerate().skip(system.rows.len()).take(system.coefficients)
    {
        let mut values = vec![system.offsets[target]; cloud.weights.len()];
        system.target(target).for_each(|(node, weight)| add_scaled(&mut values, weight, &cloud.z[node]));
        *summary = summarise_weighted(&values, &cloud.weights, |value| value);
    }
    Ok(targets)
}
