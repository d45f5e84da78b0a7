//! The numbers that densities are written in: plain, or carrying derivatives.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::elementary;

/// ½ log 2π.
const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// Arithmetic with `Rhs` on the right.
pub trait Arithmetic<Rhs>:
    Add<Rhs, Output = Self> + Sub<Rhs, Output = Self> + Mul<Rhs, Output = Self> + Div<Rhs, Output = Self> + Sized
{
}

impl<T, Rhs> Arithmetic<Rhs> for T where
    T: Add<Rhs, Output = T> + Sub<Rhs, Output = T> + Mul<Rhs, Output = T> + Div<Rhs, Output = T>
{
}

/// `f64`, or a [`Dual`](super::Dual) of it. Every method is free of branches, so a formula written
/// once over `Real` gives vectorised values and exact derivatives.
pub trait Real: Copy + Arithmetic<Self> + Arithmetic<f64> + Neg<Output = Self> {
    /// A number whose derivatives are zero.
    fn constant(value: f64) -> Self;
    /// The number without its derivatives.
    fn value(self) -> f64;
    /// `yes` if `condition` holds, else `no`.
    fn select(condition: bool, yes: Self, no: Self) -> Self;
    /// 1/x.
    fn recip(self) -> Self;
    /// eˣ, saturating at e^±708.
    fn exp(self) -> Self;
    /// log x, for x > 0.
    fn ln(self) -> Self;
    /// log(1 + x), accurate near 0.
    fn ln_1p(self) -> Self;
    /// log Φ(x), accurate in both tails.
    fn ln_normal_cdf(self) -> Self;

    /// x².
    #[inline(always)]
    fn square(self) -> Self {
        self * self
    }

    /// xᵖ, for x > 0.
    #[inline(always)]
    fn power(self, p: f64) -> Self {
        (self.ln() * p).exp()
    }

    /// log φ(x).
    #[inline(always)]
    fn ln_normal_pdf(self) -> Self {
        self.square() * -0.5 - LN_SQRT_TAU
    }

    /// log(1 + eˣ).
    #[inline(always)]
    fn softplus(self) -> Self {
        let positive = self.value() > 0.0;
        Self::select(positive, self, Self::constant(0.0)) + Self::select(positive, -self, self).exp().ln_1p()
    }

    /// log(1 − e⁻ˣ), for x > 0.
    #[inline(always)]
    fn ln_one_minus_exp(self) -> Self {
        let series =
            self * ((((self * (1.0 / 120.0) - 1.0 / 24.0) * self + 1.0 / 6.0) * self - 0.5) * self + 1.0);
        Self::select(self.value() < 0.002, series, -(-self).exp() + 1.0).ln()
    }

    /// log Γ(x) for x > 0, to 1e-13: Stirling's series, after eight steps of the recurrence if x is small.
    #[inline(always)]
    fn log_gamma(self) -> Self {
        let small = self.value() < 8.0;
        // x(x + 1)…(x + 7), with the factors paired from both ends.
        let pair = self * (self + 7.0);
        let skipped =
            Self::select(small, pair * (pair + 6.0) * ((pair + 10.0) * (pair + 12.0)), Self::constant(1.0));
        let x = Self::select(small, self + 8.0, self);
        let (r, s) = (x.recip(), x.recip().square());
        let high = (s * (-691.0 / 360_360.0) + 1.0 / 1188.0) * s - 1.0 / 1680.0;
        let series = r * (((high * s + 1.0 / 1260.0) * s - 1.0 / 360.0) * s + 1.0 / 12.0);
        (x - 0.5) * x.ln() - x + LN_SQRT_TAU + series - skipped.ln()
    }

    /// log Γ(x + n) − log Γ(x) − n log x. The terms cancel as x grows, so Stirling's series is then
    /// subtracted by hand.
    #[inline(always)]
    fn ln_rising_excess(self, n: f64) -> Self {
        let direct = (self + n).log_gamma() - self.log_gamma() - self.ln() * n;
        let series = (self + (n - 0.5)) * (self.recip() * n).ln_1p() - n
            + ((self + n).recip() - self.recip()) * (1.0 / 12.0);
        Self::select(self.value() > 1e3, series, direct)
    }
}

impl Real for f64 {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self
    }

    #[inline(always)]
    fn select(condition: bool, yes: Self, no: Self) -> Self {
        std::hint::select_unpredictable(condition, yes, no)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        1.0 / self
    }

    #[inline(always)]
    fn exp(self) -> Self {
        elementary::exp(self)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        elementary::ln(self)
    }

    #[inline(always)]
    fn ln_1p(self) -> Self {
        // The second term restores what the sum rounded away.
        let sum = 1.0 + self;
        elementary::ln(sum) + (self - (sum - 1.0)) / sum
    }

    #[inline(always)]
    fn ln_normal_cdf(self) -> Self {
        let (t, f) = elementary::scaled_normal_tail(self.abs());
        let ln_tail = elementary::ln(t) + f - 0.5 * self * self;
        Self::select(self < 0.0, ln_tail, Real::ln_1p(-elementary::exp(ln_tail)))
    }
}

/// Φ(x) and φ(x).
#[inline(always)]
pub fn normal_cdf_and_pdf(x: f64) -> (f64, f64) {
    let (t, f) = elementary::scaled_normal_tail(x.abs());
    let tail = t * elementary::exp(f - 0.5 * x * x);
    (f64::select(x < 0.0, tail, 1.0 - tail), elementary::exp(x.ln_normal_pdf()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Dual;
    use crate::testing::{assert_close, slope};

    fn decades(from: i32, to: i32) -> impl Iterator<Item = f64> {
        (37 * from..37 * to).map(|step| 10f64.powf(f64::from(step) / 37.0))
    }

    #[test]
    fn values_match_libm() {
        let relative = |got: f64, want: f64, tolerance| assert_close(got / want, 1.0, tolerance);
        for x in decades(-300, 300) {
            assert_close(Real::ln(x), libm::log(x), 1e-15);
            relative(Real::ln_1p(x), libm::log1p(x), 2e-15);
            assert_close(x.log_gamma(), libm::lgamma(x), 1e-13);
            assert_close(x.ln_one_minus_exp(), libm::log(-libm::expm1(-x)), 1e-13);
        }
        for x in decades(-12, 3).flat_map(|x| [0.7 * x, -0.7 * x]) {
            relative(Real::exp(x), libm::exp(x), 1e-15);
            relative(x.softplus(), libm::log1p(libm::exp(x)), 2e-15);
            let cdf = 0.5 * libm::erfc(-x / 20.0 / std::f64::consts::SQRT_2);
            assert_close((x / 20.0).ln_normal_cdf(), libm::log(cdf), 1e-13);
            relative(normal_cdf_and_pdf(x / 20.0).0, cdf, 1e-12);
        }
    }

    #[test]
    fn derivatives_match_finite_differences() {
        fn sum<R: Real>(x: R) -> R {
            x.log_gamma()
                + (x - 1.0).softplus()
                + (-x + 2.0).ln_normal_cdf()
                + x.ln_one_minus_exp()
                + x.ln() / x.exp()
        }
        for x in decades(-3, 2).chain([1.0, 2.0, 8.0]) {
            let first = |x: f64| sum(Dual::variable(x)).slope;
            assert_close(x * first(x), slope(|t| sum(x * t), 1.0), 1e-7);
            assert_close(
                x * sum(Dual::variable(Dual::variable(x))).slope.slope,
                slope(|t| first(x * t), 1.0),
                1e-7,
            );
        }
    }
}
