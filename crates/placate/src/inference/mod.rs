//! From a model to its posterior.

mod approximate;
mod coupling;
mod gaussian;
mod newton;
mod propagation;
mod sites;
mod tilt;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::posterior::{Posterior, Verdict, summarise_mixture, summarise_weighted};
use crate::{Model, Result};

/// How to fit.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Called as the work goes on, from any thread.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// What a fit is doing.
#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    /// It has begun to look for the hyperparameters' mode.
    Searching,
    /// It has begun to integrate over them.
    Integrating,
    /// It has finished one more step.
    Step,
}

/// Counts steps, and passes them on.
struct Reporter<'a> {
    options: Options<'a>,
    steps: AtomicUsize,
}

impl Reporter<'_> {
    fn stage(&self, progress: Progress) {
        self.options.progress.inspect(|report| report(progress));
    }

    fn step(&self) {
        self.steps.fetch_add(1, Ordering::Relaxed);
        self.stage(Progress::Step);
    }
}

impl Model {
    /// Computes the posterior, on the threads of the current `rayon` pool. Their number changes no result.
    ///
    /// # Errors
    /// If the data or priors are so extreme that the posterior cannot be computed in floating point.
    pub fn fit(self, options: Options<'_>) -> Result<Posterior> {
        let reporter = Reporter { options, steps: AtomicUsize::new(0) };
        let approximation = approximate::approximate(&self, &reporter)?;
        let integral = &approximation.integral;
        let components: Vec<_> =
            integral.points.iter().map(|(weight, point)| (*weight, &point.found.component)).collect();
        let targets = summarise_mixture(&components);
        let cloud = &integral.cloud;
        let hypers = self
            .hypers
            .free()
            .zip(&cloud.z)
            .map(|(hyper, z)| summarise_weighted(z, &cloud.weights, |z| hyper.at(z).0))
            .collect();
        let verdict = Verdict {
            text: format!(
                "{} evaluations, {} points, movement {:.3}, lost {}, skew error {:.3}",
                reporter.steps.into_inner(),
                components.len(),
                integral.movement,
                integral.lost,
                approximation.lent.error
            ),
        };
        Ok(Posterior::new(Arc::new(self), targets, hypers, cloud.ln_mass, verdict))
    }
}
