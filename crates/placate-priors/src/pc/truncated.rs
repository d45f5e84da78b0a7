//! The law of the distance itself.

use crate::numeric::{Tails, ln_complement, ln_sum};

/// The exponential distribution cut off at `reach`, which may be infinite.
pub(super) struct TruncatedExponential {
    pub reach: f64,
    pub rate: f64,
    /// The log of the share of the mass that the cut keeps.
    ln_kept: f64,
}

impl TruncatedExponential {
    pub fn new(rate: f64, reach: f64) -> Self {
        Self { reach, rate, ln_kept: ln_complement(-rate * reach) }
    }

    pub fn ln_pdf(&self, d: f64) -> f64 {
        self.rate.ln() - self.ln_kept - self.rate * d
    }

    pub fn tails(&self, d: f64) -> Tails {
        if d >= self.reach {
            return Tails::from_probability(1.0);
        }
        let nearer = ln_complement(-self.rate * d);
        let beyond = ln_complement(-self.rate * (self.reach - d)) - self.rate * d;
        Tails::from_smaller(nearer - self.ln_kept, beyond - self.ln_kept)
    }

    pub fn quantile(&self, tails: Tails) -> f64 {
        // Measuring back from a finite reach keeps the precision of a small gap to it.
        let gap = ln_sum(0.0, tails.above + self.ln_kept + self.rate * self.reach) / self.rate;
        if gap < 0.5 * self.reach {
            return self.reach - gap;
        }
        // Two forms of exp(−λd), for when it is near one and near zero.
        let nearer = (tails.below + self.ln_kept).exp();
        let ln_survival = if nearer < 0.5 {
            (-nearer).ln_1p()
        } else {
            ln_sum(tails.above + self.ln_kept, -self.rate * self.reach)
        };
        -ln_survival / self.rate
    }
}
