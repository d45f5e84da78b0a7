//! Forward-mode derivatives. Nest a dual for second derivatives.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::Real;

/// A number and its derivative in one direction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dual<R = f64> {
    /// The number.
    pub value: R,
    /// Its derivative.
    pub slope: R,
}

impl<R: Real> Dual<R> {
    /// The variable that derivatives are taken in.
    #[inline(always)]
    pub fn variable(value: R) -> Self {
        Self { value, slope: R::constant(1.0) }
    }

    /// f(self), given f and f′ at its value.
    #[inline(always)]
    pub fn chain(self, value: R, derivative: R) -> Self {
        Self { value, slope: derivative * self.slope }
    }
}

impl Dual {
    /// √x, for x > 0.
    pub fn sqrt(self) -> Self {
        self.chain(self.value.sqrt(), 0.5 / self.value.sqrt())
    }

    /// `values`, with the one at `index` as the variable and the rest constant.
    #[cfg(test)]
    pub fn along(values: &[f64], index: usize) -> Vec<Self> {
        values.iter().enumerate().map(|(k, &value)| Self { value, slope: f64::from(k == index) }).collect()
    }
}

macro_rules! operator {
    ($Trait:ident $method:ident $Rhs:ty: |$a:ident, $b:ident| $value:expr, $slope:expr) => {
        impl<R: Real> $Trait<$Rhs> for Dual<R> {
            type Output = Self;
            #[inline(always)]
            #[allow(clippy::suspicious_arithmetic_impl, reason = "the product and quotient rules")]
            fn $method(self, $b: $Rhs) -> Self {
                let $a = self;
                Self { value: $value, slope: $slope }
            }
        }
    };
}

operator!(Add add Self: |a, b| a.value + b.value, a.slope + b.slope);
operator!(Sub sub Self: |a, b| a.value - b.value, a.slope - b.slope);
operator!(Mul mul Self: |a, b| a.value * b.value, a.slope * b.value + a.value * b.slope);
operator!(Div div Self: |a, b| a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value);
operator!(Add add f64: |a, b| a.value + b, a.slope);
operator!(Sub sub f64: |a, b| a.value - b, a.slope);
operator!(Mul mul f64: |a, b| a.value * b, a.slope * b);
operator!(Div div f64: |a, b| a.value / b, a.slope / b);

impl<R: Real> Neg for Dual<R> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, slope: -self.slope }
    }
}

impl<R: Real> Real for Dual<R> {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self { value: R::constant(value), slope: R::constant(0.0) }
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self.value.value()
    }

    #[inline(always)]
    fn select(condition: bool, yes: Self, no: Self) -> Self {
        Self {
            value: R::select(condition, yes.value, no.value),
            slope: R::select(condition, yes.slope, no.slope),
        }
    }

    #[inline(always)]
    fn recip(self) -> Self {
        let recip = self.value.recip();
        Self { value: recip, slope: -(self.slope * recip) * recip }
    }

    #[inline(always)]
    fn exp(self) -> Self {
        let exp = self.value.exp();
        self.chain(exp, exp)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        self.chain(self.value.ln(), self.value.recip())
    }

    #[inline(always)]
    fn ln_1p(self) -> Self {
        self.chain(self.value.ln_1p(), (self.value + 1.0).recip())
    }

    #[inline(always)]
    fn ln_normal_cdf(self) -> Self {
        let ln_cdf = self.value.ln_normal_cdf();
        self.chain(ln_cdf, (self.value.ln_normal_pdf() - ln_cdf).exp())
    }
}
