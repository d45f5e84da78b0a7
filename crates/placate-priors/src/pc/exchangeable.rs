//! The common correlation of exchangeable variables.

use super::{Distance, factored};
use crate::numeric::g_over_square;

/// d² = g((q − 1)ρ) + (q − 1) g(−ρ), for q variables.
pub(crate) struct Exchangeable {
    /// q − 1.
    pub others: f64,
    /// Whether ρ may be negative.
    pub two_sided: bool,
}

impl Distance for Exchangeable {
    fn base_model(&self) -> &str {
        "independence (correlation = 0)"
    }

    fn base(&self) -> f64 {
        0.0
    }

    fn support(&self) -> (f64, f64) {
        (if self.two_sided { -self.others.recip() } else { 0.0 }, 1.0)
    }

    fn at(&self, rho: f64) -> (f64, f64) {
        let m = self.others;
        let ratio = m * (m * g_over_square(m * rho) + g_over_square(-rho));
        factored(rho, ratio, 0.5 * m * (m + 1.0) / ((1.0 + m * rho) * (1.0 - rho)))
    }
}
