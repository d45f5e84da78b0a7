//! Traditional laws on the positive numbers.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use crate::{
    law::{Law, search},
    normal,
    numeric::{Tails, incomplete, ln_power, ln_sum},
};

const POSITIVE: (f64, f64) = (0.0, f64::INFINITY);

pub(super) struct HalfNormal {
    pub scale: f64,
}

impl Law for HalfNormal {
    fn support(&self) -> (f64, f64) {
        POSITIVE
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        normal::ln_pdf(x / self.scale) + (2.0 / self.scale).ln()
    }

    fn tails(&self, x: f64) -> Tails {
        let z = x / self.scale;
        Tails::from_smaller(libm::erf(z * FRAC_1_SQRT_2).ln(), LN_2 + normal::ln_cdf(-z))
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        // The closed form loses its relative precision next to zero, and the search restores it.
        let z = -normal::quantile_of_ln(tails.above - LN_2);
        search(self, tails, self.scale * z.max(1e-8))
    }
}

pub(super) struct HalfT {
    pub df: f64,
    pub scale: f64,
}

impl HalfT {
    /// The logarithms of w = t²/(ν + t²) and 1 − w, where w is Beta(½, ν/2). t² itself may overflow.
    fn share(&self, x: f64) -> Tails {
        let ln_odds = 2.0 * (x.ln() - self.scale.ln()) - self.df.ln();
        Tails { below: -ln_sum(0.0, -ln_odds), above: -ln_sum(0.0, ln_odds) }
    }
}

impl Law for HalfT {
    fn support(&self) -> (f64, f64) {
        POSITIVE
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let constant = (2.0 / (self.scale * self.df.sqrt())).ln() - incomplete::ln_beta(0.5, 0.5 * self.df);
        constant + 0.5 * (self.df + 1.0) * self.share(x).above
    }

    fn tails(&self, x: f64) -> Tails {
        incomplete::beta(0.5, 0.5 * self.df, self.share(x))
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        search(self, tails, self.scale)
    }
}

pub(super) struct Gamma {
    pub shape: f64,
    pub rate: f64,
}

impl Law for Gamma {
    fn support(&self) -> (f64, f64) {
        POSITIVE
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        self.shape * self.rate.ln() - libm::lgamma(self.shape) + ln_power(x, self.shape - 1.0) - self.rate * x
    }

    fn tails(&self, x: f64) -> Tails {
        incomplete::gamma(self.shape, self.rate * x)
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        search(self, tails, self.shape / self.rate)
    }
}

pub(super) struct LogNormal {
    pub meanlog: f64,
    pub sdlog: f64,
}

impl LogNormal {
    fn standardise(&self, x: f64) -> f64 {
        (x.ln() - self.meanlog) / self.sdlog
    }
}

impl Law for LogNormal {
    fn support(&self) -> (f64, f64) {
        POSITIVE
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        normal::ln_pdf(self.standardise(x)) - self.sdlog.ln() - x.ln()
    }

    fn tails(&self, x: f64) -> Tails {
        Tails::from_normal(self.standardise(x))
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        let z = tails.z();
        let ln_x = self.meanlog + self.sdlog * z;
        (ln_x.exp(), normal::ln_pdf(z) - self.sdlog.ln() - ln_x)
    }
}
