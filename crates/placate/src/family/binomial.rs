//! Successes in a known number of trials.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use statrs::function::beta::beta_reg;

use super::link::Link;
use super::{Companion, Datum, Hypers, Likelihood, Unfit, count};
use crate::math::Real;

pub(super) struct Binomial<L>(pub L);

impl<L: Link> Likelihood for Binomial<L> {
    fn companion(&self) -> Option<Companion> {
        Some(Companion::Trials)
    }

    fn smoothness(&self, _: Hypers) -> f64 {
        L::SMOOTHNESS
    }

    fn datum(&self, y: f64, trials: f64) -> Result<Datum, Unfit> {
        const FORMS: &str = "write the response as `successes | trials(n)` or `cbind(successes, failures)`";
        let y = count(
            y,
            "the number of successes",
            "fit counts with `successes | trials(n)`, or proportions with the beta family",
        )?;
        let trials = count(trials, "the number of trials", FORMS)?;
        if y > trials {
            return Err(Unfit(format!("there are more successes ({y}) than trials ({trials})"), FORMS));
        }
        let is_extreme = y == 0.0 || y == trials;
        let ln_choose =
            || (trials + 1.0).log_gamma() - (y + 1.0).log_gamma() - (trials - y + 1.0).log_gamma();
        Ok(Datum { y, companion: trials, cached: [if is_extreme { 0.0 } else { ln_choose() }, 0.0] })
    }

    fn rough_eta(&self, datum: Datum, _: Hypers) -> f64 {
        L::eta((datum.y + 0.5) / (datum.companion + 1.0))
    }

    #[inline(always)]
    fn ln_kernel<R: Real>(&self, datum: Datum, eta: R, _: Hypers<R>) -> R {
        let (ln_p, ln_q) = L::ln_probabilities(eta);
        ln_p * datum.y + ln_q * (datum.companion - datum.y)
    }

    #[inline(always)]
    fn ln_constant<R: Real>(&self, datum: Datum, _: Hypers<R>) -> R {
        R::constant(datum.cached[0])
    }

    fn cdf(&self, Datum { y, companion: trials, .. }: Datum, eta: f64, _: Hypers) -> (f64, f64) {
        let q = L::probabilities(eta).1.min(1.0);
        let below = |y: f64| {
            if y > 0.0 && y <= trials { beta_reg(trials - y + 1.0, y, q) } else { f64::from(y > 0.0) }
        };
        (below(y + 1.0), below(y))
    }

    fn mean(&self, eta: f64, _: Hypers) -> f64 {
        L::probabilities(eta).0
    }

    fn sample(&self, trials: f64, eta: f64, _: Hypers, rng: &mut ChaCha8Rng) -> f64 {
        let law = rand_distr::Binomial::new(trials as u64, L::probabilities(eta).0.min(1.0));
        law.map_or(f64::NAN, |law| rng.sample(law) as f64)
    }
}
