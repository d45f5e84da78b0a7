//! The regularised incomplete gamma and beta functions, on the log scale in both tails.

use libm::lgamma;

use super::Tails;

/// Far more terms than shapes of a million need: the count grows like their square root.
const TERMS: u32 = 20_000;

pub(crate) fn ln_beta(a: f64, b: f64) -> f64 {
    lgamma(a) + lgamma(b) - lgamma(a + b)
}

/// The tails of Gamma(a, 1) at x.
pub(crate) fn gamma(a: f64, x: f64) -> Tails {
    if x == f64::INFINITY {
        return Tails::from_probability(1.0);
    }
    let front = a * x.ln() - x - lgamma(a);
    if x > a + 1.0 {
        let fraction = continued_fraction(x + 1.0 - a, |n| (n * (a - n), x + 2.0 * n + 1.0 - a));
        return Tails::from_ln(front - fraction.ln()).flipped();
    }
    let (mut term, mut sum) = (1.0, 1.0);
    for n in 1..TERMS {
        term *= x / (a + f64::from(n));
        sum += term;
        if term < 1e-17 * sum {
            break;
        }
    }
    Tails::from_ln(front + (sum / a).ln())
}

/// The tails of Beta(a, b) at the point x, given as the tails of the uniform: log x and log(1 − x).
pub(crate) fn beta(a: f64, b: f64, point: Tails) -> Tails {
    // The continued fraction converges quickly only below about the mean.
    let flip = point.below.exp() > (a + 1.0) / (a + b + 2.0);
    let (a, b, point) = if flip { (b, a, point.flipped()) } else { (a, b, point) };
    let x = point.below.exp();
    let fraction = continued_fraction(1.0, |n| {
        let m = (n / 2.0).floor();
        let numerator = if n == 2.0 * m { m * (b - m) } else { -(a + m) * (a + b + m) };
        (numerator * x / ((a + n - 1.0) * (a + n)), 1.0)
    });
    Tails::from_ln(a * point.below + b * point.above - ln_beta(a, b) - (a * fraction).ln()).flipped_if(flip)
}

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where `term(n)` is (aₙ, bₙ).
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut c, mut d) = (first, first, f64::INFINITY);
    for n in 1..TERMS {
        let (a, b) = term(f64::from(n));
        (c, d) = (nonzero(b + a / c), nonzero(b + a / d));
        value *= c / d;
        if (c / d - 1.0).abs() <= f64::EPSILON {
            break;
        }
    }
    value
}
