//! Numerical tools that know nothing of priors.

mod chebyshev;
pub(crate) mod incomplete;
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
