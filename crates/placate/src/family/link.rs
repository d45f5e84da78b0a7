//! Maps from η to a probability.

use placate_priors::normal;

use crate::math::Real;

pub(super) trait Link: Sync {
    /// The distance in η over which the map bends.
    const SMOOTHNESS: f64;

    /// log p and log(1 − p).
    fn ln_probabilities<R: Real>(eta: R) -> (R, R);

    /// p and 1 − p.
    #[inline(always)]
    fn probabilities<R: Real>(eta: R) -> (R, R) {
        let (ln_p, ln_q) = Self::ln_probabilities(eta);
        (ln_p.exp(), ln_q.exp())
    }

    /// The η that gives p.
    fn eta(p: f64) -> f64;
}

/// p = 1/(1 + exp(−η)).
pub(super) struct Logit;

impl Link for Logit {
    const SMOOTHNESS: f64 = 1.5;

    #[inline(always)]
    fn ln_probabilities<R: Real>(eta: R) -> (R, R) {
        let softplus = eta.softplus();
        (eta - softplus, -softplus)
    }

    #[inline(always)]
    fn probabilities<R: Real>(eta: R) -> (R, R) {
        let odds = eta.exp();
        let q = (odds + 1.0).recip();
        (odds * q, q)
    }

    fn eta(p: f64) -> f64 {
        (p / (1.0 - p)).ln()
    }
}

/// p = Φ(η).
pub(super) struct Probit;

impl Link for Probit {
    const SMOOTHNESS: f64 = 1.0;

    #[inline(always)]
    fn ln_probabilities<R: Real>(eta: R) -> (R, R) {
        (eta.ln_normal_cdf(), (-eta).ln_normal_cdf())
    }

    fn eta(p: f64) -> f64 {
        normal::quantile(p)
    }
}

/// p = 1 − exp(−exp(η)).
pub(super) struct Cloglog;

impl Link for Cloglog {
    const SMOOTHNESS: f64 = 1.0;

    #[inline(always)]
    fn ln_probabilities<R: Real>(eta: R) -> (R, R) {
        let hazard = eta.exp();
        (R::select(eta.value() < -40.0, eta, hazard.ln_one_minus_exp()), -hazard)
    }

    fn eta(p: f64) -> f64 {
        (-(-p).ln_1p()).ln()
    }
}
