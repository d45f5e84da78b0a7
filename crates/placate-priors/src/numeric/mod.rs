//! Numerical tools that know nothing of priors.

pub(crate) mod chebyshev;
pub(crate) mod dense;
pub(crate) mod incomplete;
pub(crate) mod monotone;
pub(crate) mod root;
mod tails;

pub(crate) use chebyshev::Chebyshev;
pub(crate) use tails::Tails;

/// Σ cⱼ xʲ.
#[inline]
pub(crate) fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rfold(0.0, |sum, c| sum * x + c)
}

/// log(1 − eˣ) for x ≤ 0. A positive x is taken for a rounded zero.
pub(crate) fn ln_complement(x: f64) -> f64 {
    if x >= 0.0 {
        f64::NEG_INFINITY
    } else if x > -std::f64::consts::LN_2 {
        (-x.exp_m1()).ln()
    } else {
        (-x.exp()).ln_1p()
    }
}

/// log(eˣ + eʸ).
pub(crate) fn ln_sum(x: f64, y: f64) -> f64 {
    let (small, large) = if x < y { (x, y) } else { (y, x) };
    if small == f64::NEG_INFINITY { large } else { large + (small - large).exp().ln_1p() }
}

/// log xᵃ, with 0⁰ = 1.
pub(crate) fn ln_power(x: f64, a: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a * x.ln() }
}

/// Σ cⱼ xʲ and its derivative.
pub(crate) fn polynomial_and_slope(coefficients: &[f64], x: f64) -> (f64, f64) {
    coefficients.iter().rfold((0.0, 0.0), |(sum, slope), c| (sum * x + c, slope * x + sum))
}

/// g(x)/x², where g(x) = x − log(1 + x) is twice the KLD of N(0, 1 + x) from N(0, 1).
pub(crate) fn g_over_square(x: f64) -> f64 {
    if x.abs() < 0.01 {
        (2..=10).rfold(0.0, |sum, power| f64::from(power).recip() - sum * x)
    } else {
        (x - x.ln_1p()) / (x * x)
    }
}
