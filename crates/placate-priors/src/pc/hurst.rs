//! The Hurst exponent H of fractional Gaussian noise.

use super::{Distance, factored};
use crate::numeric::{chebyshev, g_over_square};

/// With e = 2H − 1, d² = g(−e) + e² Σ cⱼ Tⱼ(2e − 1).
#[rustfmt::skip]
pub(crate) const CHEBYSHEV: [f64; 16] = [
    0.14203514711097, -0.00437426055879, 0.00270809707912, -0.00019980671511, 0.00003701609873,
    -0.00000405582835, 6.4187744e-7, -8.368243e-8, 1.271097e-8, -1.80025e-9, 2.7221e-10, -4.025e-11,
    6.13e-12, -9.3e-13, 1.4e-13, -2e-14,
];

/// d² is minus the log of the innovation variance of a long series with unit variance.
pub(crate) struct Hurst;

impl Distance for Hurst {
    fn base_model(&self) -> &str {
        "white noise (hurst = 0.5)"
    }

    fn base(&self) -> f64 {
        0.5
    }

    fn support(&self) -> (f64, f64) {
        (0.5, 1.0)
    }

    fn at(&self, hurst: f64) -> (f64, f64) {
        let e = 2.0 * hurst - 1.0;
        let (smooth, slope) = chebyshev::sum(&CHEBYSHEV, 2.0 * e - 1.0);
        let (d, ln_slope) = factored(e, g_over_square(-e) + smooth, 0.5 / (1.0 - e) + smooth + e * slope);
        (d, ln_slope + std::f64::consts::LN_2)
    }
}
