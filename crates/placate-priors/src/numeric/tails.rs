//! A probability that keeps its precision next to both 0 and 1.

use super::ln_complement;
use crate::normal;

/// The logarithms of the probabilities below and above a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tails {
    pub below: f64,
    pub above: f64,
}

impl Tails {
    pub fn from_probability(below: f64) -> Self {
        Self { below: below.ln(), above: (-below).ln_1p() }
    }

    pub fn from_ln(below: f64) -> Self {
        Self { below: below.min(0.0), above: ln_complement(below) }
    }

    /// From separate estimates of the two logarithms, of which the smaller is the more precise.
    pub fn from_smaller(below: f64, above: f64) -> Self {
        if below < above { Self::from_ln(below) } else { Self::from_ln(above).flipped() }
    }

    /// The tails of the standard normal at `z`.
    pub fn from_normal(z: f64) -> Self {
        Self::from_ln(normal::ln_cdf(-z.abs())).flipped_if(z > 0.0)
    }

    /// The point at which the standard normal has these tails.
    pub fn z(self) -> f64 {
        normal::quantile_of_ln(self.below.min(self.above)).copysign(self.ln_odds())
    }

    pub fn flipped(self) -> Self {
        Self { below: self.above, above: self.below }
    }

    pub fn flipped_if(self, flip: bool) -> Self {
        if flip { self.flipped() } else { self }
    }

    pub fn ln_odds(self) -> f64 {
        self.below - self.above
    }

    /// The log of the cumulative hazard −log P(above), which is P(below) when that is tiny.
    pub fn ln_cumulative_hazard(self) -> f64 {
        if self.below < -40.0 { self.below } else { (-self.above).ln() }
    }
}
