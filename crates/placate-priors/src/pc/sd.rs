//! The standard deviation of a Gaussian effect.

use super::{Distance, Side};

/// Against a base whose sd vanishes, the distance is proportional to σ whatever the effect's structure.
pub(crate) struct Sd;

impl Distance for Sd {
    fn base_model(&self) -> &str {
        "no effect (sd = 0)"
    }

    fn base(&self) -> f64 {
        0.0
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn at(&self, sd: f64) -> (f64, f64) {
        (sd, 0.0)
    }

    fn invert(&self, d: f64, _: Side) -> (f64, f64) {
        (d, 0.0)
    }
}
