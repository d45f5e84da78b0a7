//! How a fit is steered, watched and stopped.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::system::Size;
use crate::{Error, Result};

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
        crate::choose(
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

/// Unwinds from a step, on any thread, to [`interruptible`], so that no loop between them needs a way out.
struct Interrupt;

impl Options<'_> {
    pub(crate) fn report(&self, progress: Progress) {
        if self.interrupted.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            resume_unwind(Box::new(Interrupt));
        }
        self.progress.inspect(|report| report(progress));
    }
}

/// What a fit is doing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    /// A model of this size is about to be fitted. One that is learnt again is told again.
    Size(Size),
    /// A stage has begun, with this many steps if that is known.
    Stage(&'static str, Option<usize>),
    /// One more step is done.
    Step,
    /// The fast answer failed its self-check because of this, and MCMC follows.
    Doubt(&'static str),
    /// MCMC is likely to take about this much longer. It is revised several times in each run of the chains.
    Forecast(Duration),
}

/// Runs a fit, and turns its [interruption](Options::interrupted) into an error.
pub(crate) fn interruptible<T>(fit: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(fit)).unwrap_or_else(|cause| match cause.is::<Interrupt>() {
        true => Err(Error::failure("the fit was interrupted")),
        false => resume_unwind(cause),
    })
}
