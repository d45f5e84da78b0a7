//! The standard normal distribution, accurate in the far tails.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use crate::numeric::polynomial;

const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;
/// Below this, Φ is close to underflow and its asymptotic series has converged.
const FAR: f64 = -30.0;

/// The log density.
#[inline]
pub fn ln_pdf(z: f64) -> f64 {
    -0.5 * z * z - LN_SQRT_TAU
}

/// The distribution function Φ.
#[inline]
pub fn cdf(z: f64) -> f64 {
    let t = -z * FRAC_1_SQRT_2;
    let p = 0.5 * libm::erfc(t);
    if t < 3.0 || p == 0.0 {
        return p;
    }
    // erfc magnifies the rounding error in t by 2t², so put back what the product and 1/√2 lost.
    let lost = (-z).mul_add(FRAC_1_SQRT_2, -t) + z * 4.833_646_656_726_457e-17;
    p * (1.0 - 2.0 * t * lost)
}

/// log Φ, which stays finite long after Φ underflows.
#[inline]
pub fn ln_cdf(z: f64) -> f64 {
    if z > 0.0 {
        (-cdf(-z)).ln_1p()
    } else if z > FAR {
        cdf(z).ln()
    } else {
        ln_pdf(z) + mills_ratio(z).ln()
    }
}

/// The inverse of [`cdf`]: infinite at 0 and 1, and NaN beyond them.
pub fn quantile(p: f64) -> f64 {
    let q = p - 0.5;
    if q.abs() <= 0.425 {
        return q * rational(&CENTRE, 0.180_625 - q * q);
    }
    tail_quantile(p.min(1.0 - p).ln()).copysign(q)
}

/// The inverse of [`ln_cdf`].
pub fn quantile_of_ln(ln_p: f64) -> f64 {
    if ln_p < -2.6 {
        tail_quantile(ln_p)
    } else if ln_p < -0.5 {
        quantile(ln_p.exp())
    } else {
        -quantile(-ln_p.exp_m1())
    }
}

/// The quantile for a probability below 0.075, given by its logarithm.
fn tail_quantile(ln_p: f64) -> f64 {
    let r = (-ln_p).sqrt();
    if r <= 5.0 {
        return -rational(&SHOULDER, r - 1.6);
    }
    if r > 1e10 {
        return -r / FRAC_1_SQRT_2;
    }
    // The leading terms of the asymptotic series give four digits, which each Newton step doubles.
    let mut z = -(-2.0 * ln_p - (-2.0 * TAU * ln_p).ln()).sqrt();
    for _ in 0..3 {
        z -= (ln_cdf(z) - ln_p) * mills_ratio(z);
    }
    z
}

/// Φ(z)/φ(z) for negative z.
fn mills_ratio(z: f64) -> f64 {
    if z > FAR {
        return cdf(z) / ln_pdf(z).exp();
    }
    polynomial(&[1.0, -1.0, 3.0, -15.0, 105.0, -945.0, 10395.0, -135135.0], (z * z).recip()) / -z
}

fn rational([numerator, denominator]: &[[f64; 8]; 2], x: f64) -> f64 {
    polynomial(numerator, x) / polynomial(denominator, x)
}

// The coefficients of Wichura's algorithm AS 241.
#[rustfmt::skip]
#[allow(clippy::excessive_precision)]
const CENTRE: [[f64; 8]; 2] = [
    [3.3871328727963666080, 1.3314166789178437745e2, 1.9715909503065514427e3, 1.3731693765509461125e4,
     4.5921953931549871457e4, 6.7265770927008700853e4, 3.3430575583588128105e4, 2.5090809287301226727e3],
    [1.0, 4.2313330701600911252e1, 6.8718700749205790830e2, 5.3941960214247511077e3,
     2.1213794301586595867e4, 3.9307895800092710610e4, 2.8729085735721942674e4, 5.2264952788528545610e3],
];
#[rustfmt::skip]
#[allow(clippy::excessive_precision)]
const SHOULDER: [[f64; 8]; 2] = [
    [1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550, 3.64784832476320460504,
     1.27045825245236838258, 2.41780725177450611770e-1, 2.27238449892691845833e-2, 7.7454501427834140764e-4],
    [1.0, 2.05319162663775882187, 1.67638483018380384940, 6.89767334985100004550e-1,
     1.4810397642748007459e-1, 1.51986665636164571966e-2, 5.475938084995344946e-4, 1.05075007164441684324e-9],
];
