//! From a model to its posterior.
//!
//! The [`fast`] method always runs, and [`check`]s itself. If it fails, an exact method starts from its
//! answer: quadrature if the model is [`grouped`] by one factor, and otherwise [`mcmc`].

mod check;
pub(crate) mod fast;
pub(crate) mod grouped;
mod mcmc;
mod verdict;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use check::Doubt;
use fast::Approximation;
pub use mcmc::Diagnostics;
pub use verdict::{Route, Verdict};

use crate::posterior::{Estimate, Joint, Posterior, SAMPLES, summarise_mixture};
use crate::{Error, Model, Result};

/// Which method to use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// The fast approximation, and an exact method if that fails its self-check.
    #[default]
    Auto,
    /// The fast approximation whatever its self-check says. The [`Verdict`] still gives the warning.
    Laplace,
    /// Markov chain Monte Carlo.
    Mcmc,
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::error::choose(
            "method",
            name,
            &[("auto", Self::Auto), ("laplace", Self::Laplace), ("mcmc", Self::Mcmc)],
        )
    }
}

/// How to fit.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Which method to use.
    pub method: Method,
    /// Seeds MCMC. The other methods use no random numbers.
    pub seed: u64,
    /// MCMC runs until it has this many effective draws of everything that it watches.
    pub effective_draws: usize,
    /// Called as the work goes on, from any thread.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Once this is set, the fit stops at its next step, with an error.
    pub interrupted: Option<&'a AtomicBool>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { method: Method::Auto, seed: 1, effective_draws: 5000, progress: None, interrupted: None }
    }
}

/// Unwinds from a step, on any thread, to [`Model::fit`], so that no loop between them needs a way out.
struct Interrupt;

impl Options<'_> {
    fn report(&self, progress: Progress) {
        if self.interrupted.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            resume_unwind(Box::new(Interrupt));
        }
        self.progress.inspect(|report| report(progress));
    }
}

/// What a fit is doing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    /// A stage has begun, with this many steps if that is known.
    Stage(&'static str, Option<usize>),
    /// One more step is done.
    Step,
    /// The fast answer failed its self-check because of this, and MCMC follows.
    Doubt(&'static str),
    /// MCMC is likely to take about this long.
    Forecast(Duration),
}

impl Model {
    /// Computes the posterior, on the threads of the current `rayon` pool. Their number changes no result.
    ///
    /// # Errors
    /// If the data or priors are so extreme that the posterior cannot be computed in floating point,
    /// or if the fit is [interrupted](Options::interrupted).
    pub fn fit(self, options: Options<'_>) -> Result<Posterior> {
        catch_unwind(AssertUnwindSafe(|| self.infer(options))).unwrap_or_else(|cause| {
            if cause.is::<Interrupt>() {
                Err(Error::failure("the fit was interrupted"))
            } else {
                resume_unwind(cause)
            }
        })
    }

    fn infer(self, options: Options<'_>) -> Result<Posterior> {
        let fast = fast::approximate(&self, &options)?;
        let doubt = Doubt::of_approximation(&fast);
        let (estimate, verdict) = match options.method {
            Method::Mcmc => self.sample(&fast, None, &options)?,
            Method::Auto if !doubt.passes() => match grouped::integrate_groups(&self, &fast, &options) {
                Some((estimate, left)) if left.passes() => {
                    (estimate, Verdict::of_quadrature(doubt, &self.terms[0].0))
                }
                _ if doubt.error < mcmc::attainable_error(&self) => {
                    (self.mix(&fast), Verdict::of_best_attainable(doubt))
                }
                _ => self.sample(&fast, Some(doubt), &options)?,
            },
            Method::Auto | Method::Laplace => {
                (self.mix(&fast), Verdict::of_approximation(doubt, &fast.integral))
            }
        };
        let points = fast.integral.points.into_iter().map(|(weight, point)| (weight, point.z)).collect();
        Ok(Posterior::new(Arc::new(self), points, estimate, verdict).judging_meshes())
    }

    fn mix(&self, Approximation { integral, .. }: &Approximation) -> Estimate {
        let components: Vec<_> =
            integral.points.iter().map(|(weight, point)| (*weight, &point.found.component)).collect();
        let cloud = &integral.cloud;
        let ((targets, hypers), samples) = rayon::join(
            || (summarise_mixture(&components), self.hypers.summarise(cloud)),
            || cloud.resample(SAMPLES),
        );
        Estimate { targets, hypers, ln_marginal_likelihood: cloud.ln_mass, joint: Joint::Mixture { samples } }
    }

    fn sample(
        &self,
        fast: &Approximation,
        doubt: Option<Doubt>,
        options: &Options<'_>,
    ) -> Result<(Estimate, Verdict)> {
        doubt.inspect(|doubt| options.report(Progress::Doubt(doubt.cause)));
        let sampled = mcmc::sample(self, fast, options)?;
        let verdict = Verdict::of_sampling(doubt, &sampled, options.effective_draws);
        Ok((sampled.estimate, verdict))
    }
}
