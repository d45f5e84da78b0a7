//! What every continuous prior provides.

use std::sync::Arc;

use crate::numeric::{Tails, root};

/// A continuous distribution on an interval.
pub(crate) trait Law: Send + Sync {
    /// The lower and upper edges.
    fn support(&self) -> (f64, f64);

    /// The log density at a point of the support.
    fn ln_pdf(&self, x: f64) -> f64;

    /// The mass on either side of a point inside the support.
    fn tails(&self, x: f64) -> Tails;

    /// The point with these tails, and the log density there.
    ///
    /// The two come together because the density is often known more precisely than the rounded point
    /// would tell. Where the point has rounded to an edge, the density means nothing.
    fn locate(&self, tails: Tails) -> (f64, f64);

    /// The mass on either side of any point.
    fn tails_anywhere(&self, x: f64) -> Tails {
        let (low, high) = self.support();
        if low < x && x < high { self.tails(x) } else { Tails::from_probability(f64::from(x >= high)) }
    }
}

/// [`Law::locate`] by root finding from `start`, for a law whose lower edge is zero.
pub(crate) fn search(law: &impl Law, tails: Tails, start: f64) -> (f64, f64) {
    // The log cumulative hazard is close to linear in log x at both ends of most such laws.
    let target = tails.ln_cumulative_hazard();
    let excess = |x: f64| {
        let tails = law.tails(x);
        let value = tails.ln_cumulative_hazard();
        (value - target, (law.ln_pdf(x) - tails.above + x.ln() - value).exp())
    };
    let x = root::solve(excess, start, law.support().1);
    (x, law.ln_pdf(x))
}

/// A law given that its value exceeds `low`.
pub(crate) struct Above {
    law: Arc<dyn Law>,
    low: f64,
    ln_kept: f64,
}

impl Above {
    pub fn new(law: Arc<dyn Law>, low: f64) -> Self {
        Self { ln_kept: law.tails(low).above, law, low }
    }
}

impl Law for Above {
    fn support(&self) -> (f64, f64) {
        (self.low, self.law.support().1)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        self.law.ln_pdf(x) - self.ln_kept
    }

    fn tails(&self, x: f64) -> Tails {
        Tails::from_ln(self.law.tails(x).above - self.ln_kept).flipped()
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        let (x, ln_pdf) = self.law.locate(Tails::from_ln(tails.above + self.ln_kept).flipped());
        (x, ln_pdf - self.ln_kept)
    }
}
