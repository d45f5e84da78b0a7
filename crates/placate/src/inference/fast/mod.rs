//! The fast method: expectation propagation for x given θ, inside numerical integration over θ.
//! This is "Expectation propagation" in `docs/method.md`.

mod coupling;
mod dispersion;
mod evidence;
mod exact_fit;
mod frozen;
mod gaussian;
mod newton;
mod propagation;
mod revisit;
mod rowless;
mod secondary;
mod sites;
mod state;
mod sufficient;
#[cfg(test)]
mod tests;
mod tilt;
mod valleys;

use coupling::CrossSkewness;
pub(crate) use coupling::{Coupling, LANES, Probes};
pub(crate) use evidence::Conditional;
use evidence::{Central, Evidence, KnownCorrection, affordable};
use exact_fit::refuse_exact_fit;
pub(crate) use gaussian::Gaussian;
pub(crate) use newton::ln_kernel;
pub(crate) use propagation::Propagator;
pub(crate) use revisit::Revisit;
pub(crate) use secondary::{RowsByNode, SecondaryMode, is_log_concave, peak, sharpness};
pub(crate) use sites::Sites;
pub(crate) use state::State;
pub(crate) use tilt::Marginals;
use valleys::valleys;

use super::estimate::{resampled, summarise_hypers};
use super::tolerances::evidence::SAME_MODE;
use super::tolerances::large;
use super::tolerances::propagation::FRACTION;
use super::{Estimate, Joint, Latent, Options, Progress};
use crate::Result;
use crate::integration::{
    Cloud, Density, Evaluator, Integral, Mode, Restarts, find_mode, highest_mode, integrate,
};
use crate::marginal::{Component, summarise_mixture};
use crate::system::System;

/// The fast method's result, with what the self-check needs.
pub(crate) struct Approximation {
    pub integral: Integral<Conditional>,
    /// The power of each likelihood that propagation matched.
    pub power: f64,
    /// At the mode of z, as are the next.
    pub cross_skewness: CrossSkewness,
    pub secondary_modes: Vec<SecondaryMode>,
    /// Every target's marginals, if the points are [`rowless`] and so have only a few targets'.
    mixture: Option<Vec<(f64, Component)>>,
}

impl Approximation {
    /// The weighted marginals of every target.
    pub fn components(&self) -> Vec<(f64, &Component)> {
        match &self.mixture {
            Some(mixture) => mixture.iter().map(|(weight, component)| (*weight, component)).collect(),
            None => {
                self.integral.points.iter().map(|(weight, own)| (*weight, &own.found.component)).collect()
            }
        }
    }

    /// The marginals of its points, mixed.
    pub fn estimate(&self, system: &System) -> Estimate {
        let (cloud, components) = (&self.integral.cloud, self.components());
        let (targets, (hypers, samples)) = rayon::join(
            || summarise_mixture(&components),
            || (summarise_hypers(system, cloud), resampled(cloud)),
        );
        let joint = Joint::new(system, samples, Latent::Conditional);
        Estimate { targets, hypers, ln_marginal_likelihood: cloud.ln_mass, joint }
    }

    /// The fitted rows' means and sds alone.
    pub fn row_moments(&self, system: &System) -> (Vec<f64>, Vec<f64>) {
        let components = self.components();
        let parts = || components.iter();
        let moments = |row: usize| {
            let mean: f64 = parts().map(|(weight, own)| weight * own.means[row]).sum();
            let variance: f64 = parts()
                .map(|(weight, own)| weight * (own.sds[row].powi(2) + (own.means[row] - mean).powi(2)))
                .sum();
            (mean, variance.sqrt())
        };
        (0..system.fitted()).map(moments).unzip()
    }

    /// The weight and natural hyperparameters of each point, the mode first.
    pub fn points(&self, system: &System) -> Vec<(f64, Vec<f64>)> {
        self.integral
            .points
            .iter()
            .map(|(weight, point)| (*weight, system.hypers.natural(&point.z)))
            .collect()
    }
}

/// What is cut in a large model. See "Large models" in `docs/method.md`.
#[derive(Clone, Copy)]
struct Shortcuts<'a> {
    /// The residual, in nats, at which sweeps stop.
    tolerance: f64,
    /// Whether a slight correction to the evidence is left out.
    drops_probes: bool,
    restarts: Restarts,
    /// Whether a valley is crossed only if the residuals suggest it.
    screens_valleys: bool,
    is_enough: IsEnough<'a>,
}

impl Shortcuts<'_> {
    fn of(system: &System) -> Self {
        let is_large = system.fitted() > large::ROWS;
        Self {
            tolerance: system.sweep_tolerance,
            drops_probes: is_large,
            is_enough: &|_| false,
            screens_valleys: affordable(system) < large::CHEAP_POINTS,
            restarts: if is_large { Restarts::PriorMedian } else { Restarts::PriorMedianOrTails },
        }
    }
}

pub(crate) fn approximate(system: &System, options: &Options<'_>) -> Result<Approximation> {
    approximate_with(system, options, Shortcuts::of(system))
}

/// See [`Density::is_enough`].
pub(crate) type IsEnough<'a> = &'a (dyn Fn(&Cloud) -> bool + Sync);

/// The answer may be left rough once a cloud of z `is_enough`.
pub(crate) fn approximate_until(
    system: &System,
    options: &Options<'_>,
    is_enough: IsEnough<'_>,
) -> Result<Approximation> {
    approximate_with(system, options, Shortcuts { is_enough, ..Shortcuts::of(system) })
}

fn approximate_with(
    system: &System,
    options: &Options<'_>,
    shortcuts: Shortcuts<'_>,
) -> Result<Approximation> {
    options.report(Progress::Size(system.size()));
    options.report(Progress::Stage("finding the mode", None));
    let start: Vec<f64> = system.hypers.free().map(|hyper| hyper.start()).collect();
    let is_concave = is_log_concave(system, system.family_values(&system.hypers.theta_at(&start)));
    let rows = (!is_concave).then(|| RowsByNode::new(system));
    let evidence =
        |power: f64| Evidence { power, rows: rows.as_ref(), ..Evidence::new(system, options, shortcuts) };
    if rowless::suits(system)
        && let Ok((sufficient, watched)) = rowless::reduce(system, &start)
    {
        let reduced = Evidence { sufficient: sufficient.into(), watched: Some(watched), ..evidence(1.0) };
        let evaluator = Evaluator::new(&reduced);
        let rounding = |z: &[f64]| reduced.sufficient.wait().rounding(system, &system.hypers.theta_at(z));
        if let Ok(mode) = first_mode(&evaluator, &start)
            && rounding(&mode.point.z) < large::MOST_ROUNDING
        {
            return integrate_about(&evaluator, mode);
        }
    }
    let whole = evidence(1.0);
    let evaluator = Evaluator::new(&whole);
    let search = || first_mode(&evaluator, &start);
    if let Some(mode) = if is_concave { Some(search()) } else { whole.trial.run(search) } {
        return integrate_about(&evaluator, mode?);
    }
    drop(evaluator);

    // Whole likelihoods may fail on the way to the mode, and yet serve there.
    let start = first_mode(&Evaluator::new(&evidence(FRACTION)), &start)?.point.z;
    let theta = system.hypers.theta_at(&start);
    let chosen = evidence(Propagator::new(system, 1.0).choose_power(&theta, shortcuts.tolerance));
    let evaluator = Evaluator::new(&chosen);
    integrate_about(&evaluator, first_mode(&evaluator, &start)?)
}

/// The integral from `start`, under a correction to the evidence that is known everywhere. Its targets have only the
/// rows' own skewness.
pub(crate) fn approximate_corrected(
    system: &System,
    options: &Options<'_>,
    start: &[f64],
    correction: KnownCorrection<'_>,
) -> Result<Integral<Conditional>> {
    options.report(Progress::Stage("integrating", None));
    let shortcuts = Shortcuts::of(system);
    let evidence =
        Evidence { known_correction: Some(correction), ..Evidence::new(system, options, shortcuts) };
    let evaluator = Evaluator::new(&evidence);
    Ok(integrate(&evaluator, find_mode(&evaluator, start)?, Vec::new(), shortcuts.restarts))
}

/// All that follows the first mode.
fn integrate_about(
    evaluator: &Evaluator<'_, Evidence<'_>>,
    mode: Mode<Conditional>,
) -> Result<Approximation> {
    let evidence @ &Evidence { system, options, shortcuts, power, .. } = evaluator.density;
    let (mut mode, others) = highest_mode(evaluator, mode, |mode| {
        evaluator.with_best_start(|best| {
            valleys(system, mode, best.filter(|_| shortcuts.screens_valleys).map(|best| &best.mean[..]))
        })
    });
    refuse_exact_fit(system, &mode.point.z, || match evidence.watched {
        Some(_) => Ok(rowless::component(evaluator, &mode.point.z)?.means),
        None => Ok(mode.point.found.component.means.clone()),
    })?;
    let (first, mut central) = (mode.point.z.clone(), evidence.correct(evaluator, &mut mode.point)?);

    options.report(Progress::Stage("integrating", None));
    let restarts = if evidence.is_rough() { Restarts::Nowhere } else { shortcuts.restarts };
    let mut integral = integrate(evaluator, mode, others, restarts);
    let leading = &integral.points[0].1;
    if evidence.step_length(&first, &leading.z) > SAME_MODE {
        central = evidence.correct(evaluator, &mut leading.clone())?;
    }
    let Central { cross_skewness, sds, secondary_modes } = central;
    for (_, point) in &mut integral.points {
        point.found.component.add_cross_skewness(&cross_skewness.values, &sds);
    }
    let mixture = evidence.watched.as_ref().map(|_| rowless::mixture(evaluator, &integral)).transpose()?;
    Ok(Approximation { integral, power, cross_skewness, secondary_modes, mixture })
}

/// Climbs from `start`, or else from the priors' medians.
fn first_mode(evaluator: &Evaluator<'_, Evidence<'_>>, start: &[f64]) -> Result<Mode<Conditional>> {
    Ok(find_mode(evaluator, start).or_else(|_| find_mode(evaluator, &vec![0.0; start.len()]))?)
}
