//! Traditional laws on a bounded interval.

use crate::{
    law::{Law, search},
    numeric::{Tails, incomplete, ln_power},
};

pub(super) struct Uniform {
    pub low: f64,
    pub high: f64,
}

impl Law for Uniform {
    fn support(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    fn ln_pdf(&self, _: f64) -> f64 {
        -(self.high - self.low).ln()
    }

    fn tails(&self, x: f64) -> Tails {
        let width = self.high - self.low;
        Tails::from_smaller(((x - self.low) / width).ln(), ((self.high - x) / width).ln())
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        let width = self.high - self.low;
        let x = if tails.below < tails.above {
            self.low + width * tails.below.exp()
        } else {
            self.high - width * tails.above.exp()
        };
        (x, self.ln_pdf(x))
    }
}

/// Beta(a, b), stretched from (0, 1) to (`low`, `high`).
pub(super) struct Beta {
    pub a: f64,
    pub b: f64,
    pub low: f64,
    pub high: f64,
}

impl Law for Beta {
    fn support(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let Self { a, b, low, high } = *self;
        let width = high - low;
        let kernel = ln_power((x - low) / width, a - 1.0) + ln_power((high - x) / width, b - 1.0);
        kernel - incomplete::ln_beta(a, b) - width.ln()
    }

    fn tails(&self, x: f64) -> Tails {
        incomplete::beta(self.a, self.b, Uniform { low: self.low, high: self.high }.tails(x))
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        // Search by the gap to the nearer edge, which keeps its relative precision.
        let Self { a, b, low, high } = *self;
        let upper = tails.ln_odds() > self.tails(low.midpoint(high)).ln_odds();
        let (a, b) = if upper { (b, a) } else { (a, b) };
        let from_edge = Self { a, b, low: 0.0, high: high - low };
        let (gap, ln_pdf) =
            search(&from_edge, tails.flipped_if(upper), from_edge.high * (a / (a + b)).min(0.5));
        (if upper { high - gap } else { low + gap }, ln_pdf)
    }
}
