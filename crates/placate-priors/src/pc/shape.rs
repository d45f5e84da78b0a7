//! The shape k of Weibull and Gamma responses.

use special::Gamma;

use super::{Distance, Overdispersion, Side, closed_form, invert_along, series};

pub(crate) const EULER: f64 = 0.577_215_664_901_532_9;
/// The Weibull's d²/e² in powers of e = 1/k − 1.
#[rustfmt::skip]
pub(crate) const WEIBULL_SERIES: [f64; 7] = [
    1.823680660853, -0.5035128281725, 0.648498021507, -0.4005339641375, 0.3556414247696, -0.2914195773566,
    0.2542078666814,
];
/// The Gamma's d²/e² in powers of e = k − 1.
pub(crate) const GAMMA_SERIES: [f64; 4] =
    [0.6449340668482, -0.9360758708795, 1.123484850567, -1.259084408229];

/// A shape measured from the exponential distribution, on both sides of k = 1.
pub(crate) enum Shape {
    /// Both distributions have scale 1.
    Weibull,
    /// Both distributions have the same mean.
    Gamma,
}

impl Distance for Shape {
    fn base_model(&self) -> &str {
        "the exponential (shape = 1)"
    }

    fn base(&self) -> f64 {
        1.0
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn at(&self, k: f64) -> (f64, f64) {
        match self {
            Shape::Weibull => weibull(k),
            Shape::Gamma => gamma(k),
        }
    }

    /// The search is in |log k|, since 1 − k cannot resolve small shapes.
    fn invert(&self, d: f64, side: Side) -> (f64, f64) {
        let shape = |offset: f64| if side == Side::Below { -offset } else { offset }.exp();
        let (k, ln_slope) = invert_along(self, d, f64::INFINITY, |offset| (shape(offset), shape(offset)));
        // The distance grows so slowly that the search can end at the largest double.
        (if k > 1e308 { f64::INFINITY } else { k }, ln_slope)
    }
}

fn weibull(k: f64) -> (f64, f64) {
    let e = (1.0 - k) / k;
    let moment = libm::tgamma(2.0 + e);
    if k == f64::INFINITY || moment > 1e300 {
        return (f64::INFINITY, 0.0);
    }
    let (d, ln_slope) = if e.abs() < 0.01 {
        series(&WEIBULL_SERIES, e)
    } else {
        let half = moment - 1.0 + k.ln() + EULER * e;
        let (d, ln_slope) = closed_form(2.0 * half, moment * (2.0 + e).digamma() - k + EULER);
        (d, ln_slope + std::f64::consts::LN_2)
    };
    (d, ln_slope - 2.0 * k.ln())
}

fn gamma(k: f64) -> (f64, f64) {
    let e = k - 1.0;
    if e.abs() < 0.001 {
        series(&GAMMA_SERIES, e)
    } else if k > 1e3 {
        // The closed form cancels here, and Stirling's series takes over.
        let w = k.recip();
        let squared =
            k.ln() - std::f64::consts::TAU.ln() + 1.0 + w * (2.0 / 3.0 + w * (1.0 / 6.0 + w / 45.0));
        closed_form(squared, w * (1.0 - w * (2.0 / 3.0 + w * (1.0 / 3.0 + w / 15.0))))
    } else if k < 1e-100 {
        ((2.0 / k).sqrt(), -0.5 * std::f64::consts::LN_2 - 1.5 * k.ln())
    } else {
        let half = k.ln() - libm::lgamma(k) + e * (k.digamma() - 1.0);
        closed_form(2.0 * half, 2.0 * e * (k.trigamma() - k.recip()))
    }
}

/// A Gamma shape measured from responses without noise: 1/k is the squared coefficient of variation,
/// and has the distance of an overdispersion.
pub(crate) struct Noise;

impl Distance for Noise {
    fn base_model(&self) -> &str {
        "no noise (infinite shape)"
    }

    fn base(&self) -> f64 {
        f64::INFINITY
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn at(&self, k: f64) -> (f64, f64) {
        let (d, ln_slope) = Overdispersion.at(k.recip());
        (d, ln_slope - 2.0 * k.ln())
    }
}
