//! From a model to its posterior: how finely its terms are computed, and by which method.

mod conflict;
mod notes;
mod refine;
#[cfg(test)]
mod tests;
mod verdict;

use crate::Result;
use crate::data::{Graphs, Table};
use crate::inference::check::SelfCheck;
use crate::inference::fast::Approximation;
use crate::inference::{Estimate, Method, Options, Progress, grouped, interruptible, mcmc};
use crate::model::Model;
use crate::plan::Specification;
use crate::posterior::{Posterior, Verdict};

impl Specification {
    /// Builds the model and fits it.
    ///
    /// # Errors
    /// As [`Specification::build`] and [`Model::fit`].
    pub fn fit(&self, table: &Table, graphs: &dyn Graphs, options: Options<'_>) -> Result<Posterior> {
        self.build(table, graphs)?.fit(options)
    }
}

impl Model {
    /// Computes the posterior, on the threads of the current `rayon` pool. Their number changes no result.
    ///
    /// A mesh or basis that the formula leaves open is refined if it is too coarse for what is found, and a default
    /// prior that the data contradict is widened, so the posterior's model may differ from this one.
    ///
    /// # Errors
    /// If the model matches the response exactly, so that its noise cannot be estimated; if the data or priors are
    /// so extreme that the posterior cannot be computed in floating point;
    /// or if the fit is [interrupted](Options::interrupted).
    pub fn fit(self, options: Options<'_>) -> Result<Posterior> {
        interruptible(|| {
            let (model, fast) = refine::approximate(self, &options, false)?;
            let system = model.system()?;
            let (estimate, verdict) = conclude(&model, &fast, mcmc::affordable_draws(system), &options)?;
            let points = fast.points(system);
            drop(fast);
            let posterior = Posterior::new(model, points, estimate, verdict).reviewed();
            let hidden = posterior.hidden_conflicts(&options);
            Ok(posterior.with_conflicts(hidden))
        })
    }
}

/// Keeps the fast answer, or hands over to an exact method. MCMC may make the `affordable` draws.
fn conclude(
    model: &Model,
    fast: &Approximation,
    affordable: f64,
    options: &Options<'_>,
) -> Result<(Estimate, Verdict)> {
    let (system, check) = (model.system()?, SelfCheck::of_approximation(fast));
    let sample = |check: Option<SelfCheck>| {
        let sampled = mcmc::sample(system, fast, affordable, options)?;
        let verdict = Verdict::of_sampling(check, sampled.diagnostics, sampled.evidence_error, options);
        Ok((sampled.estimate, verdict))
    };
    if options.method == Method::Mcmc {
        sample(None)
    } else if options.method == Method::Laplace || check.passes() {
        Ok((fast.estimate(system), Verdict::of_approximation(check, fast.integral.modes)))
    } else if let Ok(estimate) = grouped::integrate_groups(system, fast, options) {
        Ok((estimate, Verdict::of_quadrature(check, &model.plan.terms[0].name)))
    } else if check.error < mcmc::attainable_error(affordable) {
        Ok((fast.estimate(system), Verdict::of_best_attainable(check)))
    } else {
        options.report(Progress::Doubt(check.cause.words()));
        sample(Some(check))
    }
}
