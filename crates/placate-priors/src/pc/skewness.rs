//! The skewness γ of a skew-normal with zero mean and unit variance.

use std::f64::consts::{FRAC_PI_2, LN_2, PI, TAU};

use super::{Distance, Side, closed_form, factored, invert_along};
use crate::{
    normal,
    numeric::{polynomial_and_slope, root},
};

/// The skewness of the half-normal, which no skew-normal reaches.
const LARGEST: f64 = 0.995_271_746_431_156;
/// t = (`STRETCH` |γ|)^(2/3).
pub(crate) const STRETCH: f64 = 2.0 / (4.0 - PI);
/// d²/t³ in powers of t.
#[rustfmt::skip]
const SERIES: [f64; 8] = [
    0.03070263218213, 0.003341413258433, -0.0130402320954, 0.0097158151031,
    0.01538032018289, -0.03509126344024, -0.004108731640957, 0.1440602294228,
];

/// Half of d² is the entropy of the standard normal less that of the skew-normal.
pub(crate) struct Skewness;

impl Distance for Skewness {
    fn base_model(&self) -> &str {
        "the Gaussian (skewness = 0)"
    }

    fn base(&self) -> f64 {
        0.0
    }

    fn support(&self) -> (f64, f64) {
        (-LARGEST, LARGEST)
    }

    fn at(&self, skewness: f64) -> (f64, f64) {
        let size = STRETCH * skewness.abs();
        let t = size.cbrt().powi(2);
        if t < 0.04 {
            let (ratio, slope) = polynomial_and_slope(&SERIES, t);
            let (d, ln_slope) = factored(size, ratio, ratio + t * slope / 3.0);
            return (d, ln_slope + STRETCH.ln());
        }
        by_integrals(t, (1.0 - FRAC_PI_2 * t / (1.0 + t)).max(0.0).sqrt())
    }

    fn reach(&self, _: Side) -> f64 {
        (4.0 - 8.0 / PI).ln().sqrt()
    }

    /// The distance has a square-root cusp at the edge, so far from the base the search is in κ.
    fn invert(&self, d: f64, side: Side) -> (f64, f64) {
        let edge = self.edge(side);
        if d < 0.4 {
            return invert_along(self, d, 1.0, |share| (edge * share, LARGEST));
        }
        let excess = |kappa: f64| {
            let t = t_of(kappa);
            let (here, ln_slope) = by_integrals(t, kappa);
            (d - here, ln_slope.exp() * 6.0 * skewness_of(t) * (kappa * (1.0 + t)).powi(2) / (PI * t))
        };
        let kappa = root::solve(excess, self.reach(side) - d, 0.9);
        (skewness_of(t_of(kappa)).copysign(edge), by_integrals(t_of(kappa), kappa).1)
    }
}

/// t at κ = √(1 − δ²).
pub(crate) fn t_of(kappa: f64) -> f64 {
    (1.0 - kappa * kappa) / (FRAC_PI_2 - (1.0 - kappa * kappa))
}

/// |γ| at t.
pub(crate) fn skewness_of(t: f64) -> f64 {
    t * t.sqrt() / STRETCH
}

fn by_integrals(t: f64, kappa: f64) -> (f64, f64) {
    let delta = (FRAC_PI_2 * t / (1.0 + t)).sqrt();
    let (entropy, tilt) = integrals(delta, kappa);
    let by_t = (delta * tilt / (t * kappa * TAU.sqrt()) - 1.0) / (1.0 + t);
    closed_form(2.0 * LN_2 - t.ln_1p() - 2.0 * kappa * entropy, by_t * 2.0 * t / (3.0 * skewness_of(t)))
}

/// ∫ φ(κx) h(Φ(δx)) dx, with h the binary entropy, and ∫ x φ(x) logit Φ(δx) dx.
///
/// Both integrands are even, entire and Gaussian in their tails, so the trapezoid rule is exact to rounding.
fn integrals(delta: f64, kappa: f64) -> (f64, f64) {
    const STEP: f64 = 0.25;
    let (mut entropy, mut tilt) = (0.5 * LN_2, 0.0);
    for x in (1..=38).map(|node| STEP * f64::from(node)) {
        let p = normal::cdf(-delta * x);
        let (ln_p, ln_q) = (p.ln(), (-p).ln_1p());
        entropy -= (-0.5 * (kappa * x).powi(2)).exp() * (p * ln_p + (1.0 - p) * ln_q);
        tilt += x * (-0.5 * x * x).exp() * (ln_q - ln_p);
    }
    let weight = 2.0 * STEP / TAU.sqrt();
    (weight * entropy, weight * tilt)
}
