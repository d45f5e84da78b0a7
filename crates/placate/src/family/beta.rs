//! Proportions: y ~ Beta(μs, (1 − μ)s), with mean μ and precision s.

use placate_priors::Kind;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use statrs::function::beta::beta_reg;

use super::link::Link;
use super::{Datum, Hypers, Likelihood, Unfit};
use crate::hyper::{Hyper, Unit};
use crate::math::Real;

pub(super) struct Beta<L>(pub L);

/// The two shapes. The floor keeps their logarithms and derivatives finite at any η.
#[inline(always)]
fn shapes<L: Link, R: Real>(eta: R, precision: R) -> (R, R) {
    let (p, q) = L::probabilities(eta);
    (p * precision + 1e-100, q * precision + 1e-100)
}

impl<L: Link> Likelihood for Beta<L> {
    fn hypers(&self, _: Unit) -> Vec<Hyper> {
        vec![Hyper::new("precision", Kind::Precision, 10.0)]
    }

    fn smoothness(&self, _: Hypers) -> f64 {
        L::SMOOTHNESS / 1.5
    }

    fn datum(&self, y: f64, _: f64) -> Result<Datum, Unfit> {
        if y <= 0.0 || y >= 1.0 {
            let advice = "divide percentages by 100; for counts out of a total, use the binomial family";
            return Err(Unfit(
                format!("a beta response must lie strictly between 0 and 1, but is {y}"),
                advice,
            ));
        }
        Ok(Datum { y, companion: 0.0, cached: [y.ln(), (-y).ln_1p()] })
    }

    fn rough_eta(&self, datum: Datum) -> f64 {
        L::eta(datum.y.clamp(0.001, 0.999))
    }

    #[inline(always)]
    fn ln_kernel<R: Real>(&self, datum: Datum, eta: R, [precision, _]: Hypers<R>) -> R {
        let (a, b) = shapes::<L, R>(eta, precision);
        a * datum.cached[0] + b * datum.cached[1] - a.log_gamma() - b.log_gamma()
    }

    #[inline(always)]
    fn ln_constant<R: Real>(&self, datum: Datum, [precision, _]: Hypers<R>) -> R {
        precision.log_gamma() - datum.cached[0] - datum.cached[1]
    }

    fn cdf(&self, datum: Datum, eta: f64, [precision, _]: Hypers) -> (f64, f64) {
        let (a, b) = shapes::<L, f64>(eta, precision);
        let below = beta_reg(a, b, datum.y);
        (below, below)
    }

    fn sample(&self, _: f64, eta: f64, [precision, _]: Hypers, rng: &mut ChaCha8Rng) -> f64 {
        let (a, b) = shapes::<L, f64>(eta, precision);
        let y = rand_distr::Beta::new(a, b).map_or(f64::NAN, |law| rng.sample(law));
        y.clamp(f64::MIN_POSITIVE, 1f64.next_down())
    }
}
