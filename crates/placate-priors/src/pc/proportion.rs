//! Proportions whose base model is degenerate, so that the distance is the leading term of a limit.

use super::{Distance, Side};

/// d = √|x − base|, for a base of 0 or 1.
///
/// This is the distance of a share of variance that the base model lacks in some direction. It is also
/// that of a probability p: as p₀ → 0, the KLD of Bernoulli(p) from Bernoulli(p₀) is p log(1/p₀).
pub(crate) struct Root {
    pub base: f64,
    pub base_model: String,
}

impl Distance for Root {
    fn base_model(&self) -> &str {
        &self.base_model
    }

    fn base(&self) -> f64 {
        self.base
    }

    fn support(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn at(&self, x: f64) -> (f64, f64) {
        let d = (x - self.base).abs().sqrt();
        (d, -(2.0 * d).ln())
    }

    fn reach(&self, _: Side) -> f64 {
        1.0
    }

    fn invert(&self, d: f64, _: Side) -> (f64, f64) {
        ((self.base - d * d).abs(), -(2.0 * d).ln())
    }
}

/// The correlation ρ = 1/(s + 1) of trials that share a Beta probability with precision s.
///
/// The distance is that of the precision, d = s^(−1/2) = √(ρ/(1 − ρ)).
pub(crate) struct Intraclass;

impl Distance for Intraclass {
    fn base_model(&self) -> &str {
        "the binomial (correlation = 0)"
    }

    fn base(&self) -> f64 {
        0.0
    }

    fn support(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn at(&self, rho: f64) -> (f64, f64) {
        let d = (rho / (1.0 - rho)).sqrt();
        (d, -(2.0 * d).ln() - 2.0 * (-rho).ln_1p())
    }

    fn invert(&self, d: f64, _: Side) -> (f64, f64) {
        ((1.0 + d.powi(-2)).recip(), 2.0 * (d * d).ln_1p() - (2.0 * d).ln())
    }
}
