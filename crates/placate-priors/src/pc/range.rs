//! The range of a Matérn field.

use super::{Distance, Side};

/// With the spectrum held fixed at high frequencies, the KLD per unit volume is proportional to
/// range^(−dimension), whatever the smoothness.
pub(crate) struct Range {
    pub dimension: usize,
}

impl Range {
    fn power(&self) -> f64 {
        0.5 * self.dimension as f64
    }
}

impl Distance for Range {
    fn base_model(&self) -> &str {
        "a constant field (infinite range)"
    }

    fn base(&self) -> f64 {
        f64::INFINITY
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn at(&self, range: f64) -> (f64, f64) {
        (range.powf(-self.power()), self.power().ln() - (self.power() + 1.0) * range.ln())
    }

    fn invert(&self, d: f64, _: Side) -> (f64, f64) {
        let range = d.powf(-self.power().recip());
        (range, self.at(range).1)
    }
}
