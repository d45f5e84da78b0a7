//! The precision of a Gaussian effect, or of Beta responses.

use std::f64::consts::LN_2;

use super::{Distance, Side};

/// d = τ^(−1/2), from the base τ = ∞.
///
/// For Beta responses the exact distance depends on the mean, and this is its limit at the base.
pub(crate) struct Precision;

impl Distance for Precision {
    fn base_model(&self) -> &str {
        "no noise (infinite precision)"
    }

    fn base(&self) -> f64 {
        f64::INFINITY
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn at(&self, precision: f64) -> (f64, f64) {
        (precision.sqrt().recip(), -1.5 * precision.ln() - LN_2)
    }

    fn invert(&self, d: f64, _: Side) -> (f64, f64) {
        (d.recip().powi(2), 3.0 * d.ln() - LN_2)
    }
}
