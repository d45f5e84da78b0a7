//! A correlation, measured from independence.

use super::{Distance, Side};

/// Below this, d = |ρ| to rounding error; ρ² itself may underflow.
const LINEAR: f64 = 1e-9;

/// d² = −log(1 − ρ²), on both sides of ρ = 0, and |d′| = |ρ| exp(d²)/d.
pub(crate) struct Cor0;

impl Distance for Cor0 {
    fn base_model(&self) -> &str {
        "independence (correlation = 0)"
    }

    fn base(&self) -> f64 {
        0.0
    }

    fn support(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn at(&self, rho: f64) -> (f64, f64) {
        let r = rho.abs();
        if r < LINEAR {
            return (r, 0.0);
        }
        let squared = if r < 0.5 { -(-r * r).ln_1p() } else { -((1.0 - r) * (1.0 + r)).ln() };
        let d = squared.sqrt();
        (d, (r / d).ln() + squared)
    }

    fn invert(&self, d: f64, side: Side) -> (f64, f64) {
        let sign = self.edge(side);
        if d < LINEAR {
            return (sign * d, 0.0);
        }
        let r = (-(-d * d).exp_m1()).sqrt();
        (sign * r, (r / d).ln() + d * d)
    }
}
