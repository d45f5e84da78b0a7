//! The overdispersion x of counts with variance μ + xμ².

use special::Gamma;

use super::{Distance, closed_form};
use crate::numeric::polynomial_and_slope;

/// (d² − x)/x² in powers of x².
pub(crate) const SERIES: [f64; 5] = [1.0 / 6.0, -1.0 / 60.0, 1.0 / 126.0, -1.0 / 120.0, 1.0 / 66.0];

/// The distance of the Gamma(k, k) mixing law, k = 1/x, from its limit x → 0: d² = 2(log k − ψ(k)).
pub(crate) struct Overdispersion;

impl Distance for Overdispersion {
    fn base_model(&self) -> &str {
        "the Poisson (overdispersion = 0)"
    }

    fn base(&self) -> f64 {
        0.0
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn at(&self, x: f64) -> (f64, f64) {
        let (squared, derivative) = if x < 0.05 {
            // The closed form cancels here, where the asymptotic series of ψ has converged.
            let (even, slope) = polynomial_and_slope(&SERIES, x * x);
            (x + x * x * even, 1.0 + 2.0 * x * (even + x * x * slope))
        } else {
            // Shifting the argument of ψ by one takes out its pole, which would overflow for large x.
            let k = x.recip();
            (2.0 * (k.ln() + x - (k + 1.0).digamma()), 2.0 * (1.0 - k + k * k * (k + 1.0).trigamma()))
        };
        closed_form(squared, derivative)
    }
}
