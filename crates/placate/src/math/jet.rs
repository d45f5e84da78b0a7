//! Forward-mode derivatives in several variables at once.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Dual, Real};

/// A number and its derivatives in a few directions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Jet {
    /// The number.
    pub value: f64,
    /// Its derivatives.
    pub slopes: [f64; Self::WIDTH],
}

impl Jet {
    /// The directions, with which a jet fills one line of the cache.
    pub const WIDTH: usize = 7;

    /// `values`, with those from `first` on as the variables, as far as they reach, and the rest constant.
    pub fn along(values: &[f64], first: usize) -> impl Iterator<Item = Self> {
        let slopes = move |k: usize| std::array::from_fn(|direction| f64::from(k == first + direction));
        values.iter().enumerate().map(move |(k, &value)| Self { value, slopes: slopes(k) })
    }

    /// √x, for x > 0.
    pub fn sqrt(self) -> Self {
        self.through(Dual::sqrt)
    }

    #[inline(always)]
    fn through(self, function: impl Fn(Dual) -> Dual) -> Self {
        let Dual { value, slope } = function(Dual::variable(self.value));
        self.linear(value, slope)
    }

    /// f(self), given f and f′ at its value.
    #[inline(always)]
    fn linear(mut self, value: f64, derivative: f64) -> Self {
        self.slopes.iter_mut().for_each(|slope| *slope *= derivative);
        Self { value, ..self }
    }

    /// With a multiple of another's derivatives added.
    #[inline(always)]
    fn plus(mut self, derivative: f64, other: Self) -> Self {
        super::add_scaled(&mut self.slopes, derivative, &other.slopes);
        self
    }
}

macro_rules! operator {
    ($Trait:ident $method:ident $Rhs:ty: |$a:ident, $b:ident| $result:expr) => {
        impl $Trait<$Rhs> for Jet {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: $Rhs) -> Self {
                let $a = self;
                $result
            }
        }
    };
}

operator!(Add add Self: |a, b| (a + b.value).plus(1.0, b));
operator!(Sub sub Self: |a, b| (a - b.value).plus(-1.0, b));
operator!(Mul mul Self: |a, b| (a * b.value).plus(a.value, b));
operator!(Div div Self: |a, b| (a / b.value).plus(-(a.value / b.value) * b.value.recip(), b));
operator!(Add add f64: |a, b| a.linear(a.value + b, 1.0));
operator!(Sub sub f64: |a, b| a.linear(a.value - b, 1.0));
operator!(Mul mul f64: |a, b| a.linear(a.value * b, b));
operator!(Div div f64: |a, b| a.linear(a.value / b, b.recip()));

impl Neg for Jet {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}

macro_rules! through_dual {
    ($($function:ident)*) => {$(
        #[inline]
        fn $function(self) -> Self {
            self.through(Real::$function)
        }
    )*};
}

impl Real for Jet {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self { value, slopes: [0.0; Self::WIDTH] }
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self.value
    }

    #[inline(always)]
    fn select(condition: bool, yes: Self, no: Self) -> Self {
        if condition { yes } else { no }
    }

    through_dual!(recip exp ln ln_1p ln_normal_cdf);
}
