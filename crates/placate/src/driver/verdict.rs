//! What was used and why, in plain words.

use crate::inference::check::SelfCheck;
use crate::inference::local::Correction;
use crate::inference::tolerances::mcmc::{ENOUGH, MEDIAN_ERROR};
use crate::inference::{Diagnostics, Options};
use crate::posterior::{Route, Verdict};

/// Why an answer that failed its check stands.
const KEPT: &str = "It was kept, since MCMC would leave a larger error in a model of this size.";
/// The R-hat at which the chains disagree.
const DISAGREEING: f64 = 1.02;
/// The share of the trajectories that may diverge.
const DIVERGING: f64 = 0.005;
/// The standard error of the log marginal likelihood that is worth a mention.
const UNCERTAIN_EVIDENCE: f64 = 0.1;

impl Verdict {
    pub(super) fn of_approximation(check: SelfCheck, modes: usize) -> Self {
        let mut text = if check.passes() {
            format!("Reliable. The fast approximation passed its self-check: {}.", bound(check))
        } else {
            format!(
                "NOT RELIABLE. {} Fit again with the method `auto` to get an exact answer.",
                failure(check)
            )
        };
        if modes > 1 {
            text += " The hyperparameters have two separate modes, and both are included; a prior that disagrees with the data is the usual cause.";
        }
        Self { route: Route::Approximation, reliable: check.passes(), fast_error: Some(check.error), text }
    }

    /// The fast answer of a model too large for MCMC to improve on it.
    pub(super) fn of_best_attainable(check: SelfCheck) -> Self {
        let text = format!("NOT RELIABLE. {} {KEPT}", failure(check));
        Self { route: Route::Approximation, reliable: false, fast_error: Some(check.error), text }
    }

    pub(super) fn of_correction(
        fast: SelfCheck,
        &Correction { check, clusters, rows, .. }: &Correction,
    ) -> Self {
        let rows = match (rows, clusters) {
            (1, _) => "1 row".to_owned(),
            (_, 1) => format!("{rows} rows"),
            _ => format!("{rows} rows in {clusters} clusters"),
        };
        let done = format!("{} It was therefore corrected by the exact likelihood of {rows}", failure(fast));
        let text = match check.passes() {
            true => format!("Reliable. {done}, and then passed its self-check: {}.", bound(check)),
            false => format!("NOT RELIABLE. {done}, but may still be off by {}. {KEPT}", size(check)),
        };
        Self { route: Route::Corrected, reliable: check.passes(), fast_error: Some(fast.error), text }
    }

    pub(super) fn of_quadrature(check: SelfCheck, term: &str) -> Self {
        let text = format!(
            "Reliable. {} Each level of {term} was therefore integrated out exactly, by adaptive quadrature.",
            failure(check)
        );
        Self { route: Route::Quadrature, reliable: true, fast_error: Some(check.error), text }
    }

    pub(super) fn of_sampling(
        check: Option<SelfCheck>,
        diagnostics: Diagnostics,
        evidence_error: f64,
        options: &Options<'_>,
    ) -> Self {
        let Diagnostics { draws, r_hat, effective_draws, divergences } = diagnostics;
        let (wanted, seed) = (options.effective_draws as f64, options.seed);
        let problems = [
            (r_hat >= DISAGREEING || r_hat.is_nan(), "the chains disagree"),
            (effective_draws < ENOUGH * wanted, "the Monte Carlo error is still large"),
            (divergences as f64 > DIVERGING * draws as f64, "many trajectories diverged"),
        ];
        let problems: Vec<&str> =
            problems.into_iter().filter_map(|(found, problem)| found.then_some(problem)).collect();
        let mut text = match &problems[..] {
            [] => "Reliable. ".to_owned(),
            _ => format!(
                "NOT RELIABLE: {}. Simplify the model, or tighten its priors. ",
                problems.join(", and ")
            ),
        };
        text += &check.map_or("MCMC (NUTS) was asked for".to_owned(), |check| {
            failure(check) + " MCMC (NUTS) was therefore used"
        });
        text += &format!(
            ": {draws} draws from seed {seed}, at least {effective_draws:.0} of them effective, R-hat at most {r_hat:.3}, {divergences} divergences. "
        );
        text += &format!(
            "The Monte Carlo error of a median is about {:.2} posterior sd",
            MEDIAN_ERROR / effective_draws.sqrt()
        );
        text += if effective_draws < wanted {
            ", and sampling stopped at its limit before that was as small as intended."
        } else {
            "."
        };
        if evidence_error > UNCERTAIN_EVIDENCE {
            text += &format!(" The log marginal likelihood is uncertain by {:.1} or more.", evidence_error);
        }
        Self {
            route: Route::Mcmc(diagnostics),
            reliable: problems.is_empty(),
            fast_error: check.map(|check| check.error),
            text,
        }
    }
}

/// Rounded up, as is [`size`], so that neither seems to be on the wrong side of the threshold.
fn bound(check: SelfCheck) -> String {
    format!("its error is estimated at under {:.2} posterior sd", hundredths(check))
}

fn size(check: SelfCheck) -> String {
    if check.error < 1.0 {
        format!("{:.2} posterior sd", hundredths(check))
    } else {
        "a posterior sd or more".to_owned()
    }
}

fn hundredths(check: SelfCheck) -> f64 {
    (100.0 * check.error).ceil().max(1.0) / 100.0
}

fn failure(check: SelfCheck) -> String {
    format!("The fast approximation may be off by {}, because {}.", size(check), check.cause.words())
}
