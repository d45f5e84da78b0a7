//! Times with the constant hazard exp(η): a Weibull of shape 1.

use rand::rngs::ChaCha8Rng;

use super::weibull::Weibull;
use super::{Companion, Datum, Hypers, Likelihood, Unfit};
use crate::math::Real;

pub(super) struct Exponential;

impl Likelihood for Exponential {
    fn companion(&self) -> Option<Companion> {
        Some(Companion::Event)
    }

    fn datum(&self, y: f64, event: f64) -> Result<Datum, Unfit> {
        Weibull.datum(y, event)
    }

    fn rough_eta(&self, datum: Datum, _: Hypers) -> f64 {
        Weibull.rough_eta(datum, [1.0; 2])
    }

    #[inline(always)]
    fn ln_kernel<R: Real>(&self, datum: Datum, eta: R, _: Hypers<R>) -> R {
        Weibull.ln_kernel(datum, eta, [R::constant(1.0); 2])
    }

    #[inline(always)]
    fn ln_constant<R: Real>(&self, datum: Datum, _: Hypers<R>) -> R {
        Weibull.ln_constant(datum, [R::constant(1.0); 2])
    }

    fn cdf(&self, datum: Datum, eta: f64, _: Hypers) -> (f64, f64) {
        Weibull.cdf(datum, eta, [1.0; 2])
    }

    fn mean(&self, eta: f64, _: Hypers) -> f64 {
        (-eta).exp()
    }

    fn rate(&self, eta: f64, _: Hypers) -> f64 {
        eta.exp()
    }

    fn sample(&self, event: f64, eta: f64, _: Hypers, rng: &mut ChaCha8Rng) -> f64 {
        Weibull.sample(event, eta, [1.0; 2], rng)
    }
}
