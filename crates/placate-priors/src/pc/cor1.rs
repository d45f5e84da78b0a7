//! An autocorrelation, measured from a series that never changes.

use std::f64::consts::SQRT_2;

use super::{Distance, Side};

/// d = √(1 − ρ), the leading term as the base ρ = 1 is approached.
pub(crate) struct Cor1;

impl Distance for Cor1 {
    fn base_model(&self) -> &str {
        "no change (correlation = 1)"
    }

    fn base(&self) -> f64 {
        1.0
    }

    fn support(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn at(&self, rho: f64) -> (f64, f64) {
        let d = (1.0 - rho).sqrt();
        (d, -(2.0 * d).ln())
    }

    fn reach(&self, _: Side) -> f64 {
        SQRT_2
    }

    fn invert(&self, d: f64, _: Side) -> (f64, f64) {
        (1.0 - d * d, -(2.0 * d).ln())
    }
}
