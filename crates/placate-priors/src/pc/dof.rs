//! The degrees of freedom ν of Student's t, scaled to unit variance.

use std::f64::consts::TAU;

use special::Gamma;

use super::{Distance, closed_form, series};
use crate::numeric::incomplete::ln_beta;

/// ν²d² in powers of 1/ν.
#[rustfmt::skip]
pub(crate) const SERIES: [f64; 11] = [
    1.5, 3.0, 4.25, 5.8, 61.0 / 6.0, 145.0 / 7.0, 273.0 / 8.0, 119.0 / 3.0, 86.9, 4121.0 / 11.0, 6169.0 / 12.0,
];

/// Half of d² is the entropy of the standard normal less that of the t.
pub(crate) struct Dof;

impl Distance for Dof {
    fn base_model(&self) -> &str {
        "the Gaussian (infinite dof)"
    }

    fn base(&self) -> f64 {
        f64::INFINITY
    }

    fn support(&self) -> (f64, f64) {
        (2.0, f64::INFINITY)
    }

    fn at(&self, nu: f64) -> (f64, f64) {
        if nu >= 30.0 {
            let (d, ln_slope) = series(&SERIES, nu.recip());
            return (d, ln_slope - 2.0 * nu.ln());
        }
        let (a, b) = (0.5 * (nu + 1.0), 0.5 * nu);
        let entropy = 2.0 * a * (a.digamma() - b.digamma()) + (nu - 2.0).ln() + 2.0 * ln_beta(b, 0.5);
        closed_form(TAU.ln() + 1.0 - entropy, (nu - 2.0).recip() + a * (a.trigamma() - b.trigamma()))
    }
}
