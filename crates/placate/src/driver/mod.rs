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
use crate::inference::{Estimate, Method, Options, Progress, grouped, interruptible, local, mcmc};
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
            let Conclusion { estimate, points, verdict } =
                conclude(&model, &fast, mcmc::affordable_draws(system), &options)?;
            drop(fast);
            let posterior = Posterior::new(model, points, estimate, verdict).reviewed();
            let hidden = posterior.hidden_conflicts(&options);
            Ok(posterior.with_conflicts(hidden))
        })
    }
}

struct Conclusion {
    estimate: Estimate,
    /// As [`Posterior::points`].
    points: Vec<(f64, Vec<f64>)>,
    verdict: Verdict,
}

/// Keeps the fast answer, corrects it, or hands over to an exact method. MCMC may make the `affordable` draws.
fn conclude(
    model: &Model,
    fast: &Approximation,
    affordable: f64,
    options: &Options<'_>,
) -> Result<Conclusion> {
    let (system, check) = (model.system()?, SelfCheck::of_approximation(fast));
    let conclusion = |estimate, verdict| Ok(Conclusion { estimate, points: fast.points(system), verdict });
    let sample = |check: Option<SelfCheck>| {
        let sampled = mcmc::sample(system, fast, affordable, options)?;
        conclusion(
            sampled.estimate,
            Verdict::of_sampling(check, sampled.diagnostics, sampled.evidence_error, options),
        )
    };
    if options.method == Method::Mcmc {
        return sample(None);
    } else if options.method == Method::Laplace || check.passes() {
        return conclusion(fast.estimate(system), Verdict::of_approximation(check, fast.integral.modes));
    }
    let quadrature = || {
        let estimate = grouped::integrate_groups(system, fast, options).ok()?;
        Some(conclusion(estimate, Verdict::of_quadrature(check, &model.plan.terms[0].name)))
    };
    let is_quick = grouped::is_quick(system);
    if is_quick && let Some(exact) = quadrature() {
        return exact;
    }
    let corrected =
        local::correct(system, fast, options).filter(|corrected| corrected.check.error < check.error);
    let best = corrected.as_ref().map_or(check, |corrected| corrected.check);
    if !best.passes() {
        if !is_quick && let Some(exact) = quadrature() {
            return exact;
        } else if best.error.is_nan() || best.error >= mcmc::attainable_error(affordable) {
            options.report(Progress::Doubt(check.cause.words()));
            return sample(Some(check));
        }
    }
    match corrected {
        Some(corrected) => {
            let verdict = Verdict::of_correction(check, &corrected);
            Ok(Conclusion { estimate: corrected.estimate, points: corrected.points, verdict })
        }
        None => conclusion(fast.estimate(system), Verdict::of_best_attainable(check)),
    }
}
