//! Several numbers that go through the same arithmetic, as one vector instruction if there is one.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

/// How many go together.
pub const LANES: usize = 8;

/// One number from each of several computations. No lane affects another.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    /// Zero in every lane.
    pub const ZERO: Self = Self::all(0.0);

    /// The same number in every lane.
    #[inline(always)]
    pub const fn all(value: f64) -> Self {
        Self([value; LANES])
    }

    /// `value(lane)` in each lane.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f64) -> Self {
        let mut lanes = Self::ZERO;
        for lane in 0..LANES {
            lanes.0[lane] = value(lane);
        }
        lanes
    }

    /// A function of each lane.
    #[inline(always)]
    pub fn map(mut self, function: impl Fn(f64) -> f64) -> Self {
        for value in &mut self.0 {
            *value = function(*value);
        }
        self
    }

    /// self − ab, in one instruction if it is `FUSED`. Only a processor that has that instruction can afford it.
    #[inline(always)]
    pub(crate) fn less<const FUSED: bool>(self, a: Self, b: Self) -> Self {
        if FUSED { Self::from_fn(|lane| (-a.0[lane]).mul_add(b.0[lane], self.0[lane])) } else { self - a * b }
    }

    /// Σ aᵢbᵢ, in each lane.
    #[inline(always)]
    pub fn dot(a: &[Self], b: &[Self]) -> Self {
        let mut sum = Self::ZERO;
        for (&a, &b) in a.iter().zip(b) {
            sum += a * b;
        }
        sum
    }
}

macro_rules! operator {
    ($Trait:ident $method:ident $(, $Assign:ident $assign:ident)?) => {
        impl $Trait for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..LANES {
                    self.0[lane] = self.0[lane].$method(other.0[lane]);
                }
                self
            }
        }

        impl $Trait<f64> for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::all(other))
            }
        }

        $(impl $Assign for Lanes {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    };
}

operator!(Add add, AddAssign add_assign);
operator!(Sub sub, SubAssign sub_assign);
operator!(Mul mul);
operator!(Div div);

impl Neg for Lanes {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}
