//! The exact method for any model: NUTS for the latent nodes, preconditioned by the fast fit at the
//! current hyperparameters, alternating with slice sampling of those. This is "MCMC" in `docs/method.md`.

mod atlas;
mod chain;
mod continuation;
mod diagnostics;
mod ellipse;
mod forecast;
mod jumps;
mod nuts;
mod sampler;
mod target;
mod walkers;
mod warp;

use std::time::Instant;

pub(crate) use continuation::Continuation;
pub use diagnostics::Diagnostics;
use forecast::{Outlook, Schedule};
use sampler::Sampler;
pub(crate) use walkers::Walkers;

use super::fast::Approximation;
use super::tolerances::mcmc::*;
use super::{Estimate, Options, Progress};
use crate::Result;
use crate::system::System;

/// What sampling found besides the posterior.
pub(crate) struct Sampled {
    pub estimate: Estimate,
    pub diagnostics: Diagnostics,
    /// The standard error of the log marginal likelihood.
    pub evidence_error: f64,
}

/// The draws that the budget of work pays for.
pub(crate) fn affordable_draws(system: &System) -> f64 {
    let entries = system.analysis.factor_count() + system.rows.count() + ENTRIES_PER_ROW * system.fitted();
    (BUDGET / (PER_FLOP * system.analysis.factor_flops() + PER_ENTRY * entries as f64)).max(FEWEST_DRAWS)
}

/// The largest Monte Carlo error, in posterior sds, that so many draws would leave in any median.
pub(crate) fn attainable_error(draws: f64) -> f64 {
    WORST_OF_MANY * MEDIAN_ERROR / (USUAL_EFFICIENCY * draws).sqrt()
}

/// Samples until the effective number of draws is reached, or the `affordable` draws are spent, or it is plain that
/// they would not be enough.
pub(crate) fn sample(
    system: &System,
    fast: &Approximation,
    affordable: f64,
    options: &Options<'_>,
) -> Result<Sampled> {
    let wanted = options.effective_draws as f64;
    options.report(Progress::Stage("warming up MCMC", None));
    let mut sampler = Sampler::new(system, fast, options)?;
    let schedule = |passes: f64| Schedule::new(wanted, affordable, passes, system.pattern.size());
    let mut outlook = Outlook::new(schedule(sampler.advance(TRIAL_STEPS, None)));
    for later in (0..WARM_UPS).rev() {
        let steps = outlook.schedule.warm_up();
        sampler.forget();
        outlook.schedule = schedule(sampler.advance(steps, outlook.sequel(later * steps, 0)));
        // One sticky spell spoils the rate of so short a run, so the best is believed.
        let per_step = diagnose(&sampler, &mut outlook).effective_draws / steps as f64;
        outlook.per_step = Some(per_step.max(outlook.per_step.unwrap_or(0.0)));
        sampler.refit_ellipse();
    }
    sampler.forget();

    let (schedule, mut done, mut next) = (outlook.schedule, 0, outlook.schedule.first);
    loop {
        done += next;
        sampler.thin(done, schedule.most_kept);
        options.report(Progress::Stage("sampling", Some(next * CHAINS)));
        sampler.advance(next, outlook.sequel(0, done));
        let diagnostics = diagnose(&sampler, &mut outlook);
        let per_step = diagnostics.effective_draws / done as f64;
        let has_mixed = diagnostics.effective_draws >= wanted && diagnostics.r_hat < MIXED;
        if has_mixed || done >= schedule.most || schedule.is_hopeless(per_step) {
            options.report(Progress::Stage("summarising", None));
            return sampler.finish(diagnostics);
        }
        (outlook.per_step, next) = (Some(per_step), schedule.next(done, per_step));
    }
}

/// Also times the work that closes sampling, of which this is a part.
fn diagnose(sampler: &Sampler<'_>, outlook: &mut Outlook) -> Diagnostics {
    let (start, diagnostics) = (Instant::now(), sampler.diagnose());
    outlook.per_kept = start.elapsed() / (diagnostics.draws / CHAINS) as u32 + sampler.rehearse();
    diagnostics
}
