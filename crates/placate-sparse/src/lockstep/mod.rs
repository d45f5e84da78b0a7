//! Factorises several matrices with one pattern at once, one in each of the [`Lanes`].
//!
//! A small factor's time goes on finding its entries, and that is then shared. Every operation fills a vector
//! register, however narrow the panels are.

mod layout;
mod strip;

pub use layout::Layout;
use layout::WIDEST;

use crate::{LANES, Lanes, vectorised};

/// Calls a kernel with a strip's width as a constant.
macro_rules! with_width {
    ($kernel:ident($strip:expr, $($argument:expr),*)) => {
        with_width!($strip.width, $kernel, ($strip, $($argument),*), 1 2 3 4 5 6 7)
    };
    ($width:expr, $kernel:ident, $arguments:tt, $($narrower:literal)*) => {
        match $width {
            $($narrower => strip::$kernel::<$narrower> $arguments,)*
            _ => strip::$kernel::<WIDEST> $arguments,
        }
    };
}

/// The matrices, then their factors, and then their selected inverses, in one place.
pub struct Lockstep<'a> {
    layout: &'a Layout<'a>,
    /// Each entry of the pattern is at its [`Layout::slot`]. Before factorising, all else must be zero.
    pub values: Vec<Lanes>,
    /// D, and then the κ of each constraint.
    pivots: Vec<Lanes>,
    scratch: Vec<Lanes>,
}

impl<'a> Lockstep<'a> {
    /// Allocates matrices of zeros.
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let scratch =
            layout.strips.iter().map(|strip| strip.values().len()).fold(layout.steps.len(), usize::max);
        let [values, pivots, scratch] =
            [layout.count(), layout.steps.len() + layout.analysis.anchors.len(), scratch]
                .map(|count| vec![Lanes::ZERO; count]);
        Self { layout, values, pivots, scratch }
    }

    /// Replaces the matrices by their factors, and says which were definite. What follows is meaningless for the others.
    pub fn factorize(&mut self) -> [bool; LANES] {
        let Self { layout, values, pivots, scratch } = self;
        let (analysis, (pivots, pins)) = (layout.analysis, pivots.split_at_mut(layout.steps.len()));
        for (&slot, &value) in layout.slots.iter().rev().zip(analysis.border.iter().rev()) {
            values[slot as usize] = Lanes::all(value);
        }
        for (&(anchor, release), pin) in analysis.anchors.iter().zip(pins) {
            *pin = values[layout.slot(anchor)];
            values[layout.slot(anchor)] += *pin;
            values[layout.slot(release)] = pin.map(f64::recip);
        }
        vectorised(
            #[inline(always)]
            || {
                for (least, &(slot, is_multiplier)) in pivots.iter_mut().zip(&layout.diagonals) {
                    *least = values[slot as usize] * if is_multiplier { 0.0 } else { 8.0 * f64::EPSILON };
                }
                let mut faults = Lanes::ZERO;
                for strip in &layout.strips {
                    let mut own = [Lanes::ZERO; WIDEST];
                    with_width!(eliminate(strip, values, scratch, &mut own));
                    for (step, &pivot) in (strip.first..).zip(&own[..strip.width]) {
                        let size = if layout.diagonals[step].1 { -pivot } else { pivot };
                        let margin = size - std::mem::replace(&mut pivots[step], size);
                        faults += margin.map(|margin| if margin > 0.0 { 0.0 } else { 1.0 }) + size * 0.0;
                    }
                }
                faults.0.map(|faults| faults == 0.0)
            },
        )
    }

    /// Positive numbers whose product is the determinant on the subspace where the constraints hold.
    pub fn pivots(&self) -> &[Lanes] {
        &self.pivots
    }

    /// Replaces b by Σb.
    pub fn solve(&mut self, b: &mut [Lanes]) {
        let Self { layout, values, scratch: work, .. } = self;
        vectorised(
            #[inline(always)]
            || {
                for (node, &step) in layout.steps.iter().enumerate() {
                    work[step as usize] = b.get(node).copied().unwrap_or(Lanes::ZERO);
                }
                for strip in &layout.strips {
                    with_width!(forward(strip, values, work));
                }
                for strip in layout.strips.iter().rev() {
                    with_width!(backward(strip, values, work));
                }
                for (x, &step) in b.iter_mut().zip(&layout.steps) {
                    *x = work[step as usize];
                }
            },
        );
    }

    /// Replaces the factors by Σ on their pattern.
    pub fn invert(&mut self) {
        let Self { layout, values, scratch, .. } = self;
        vectorised(
            #[inline(always)]
            || {
                for strip in layout.strips.iter().rev() {
                    with_width!(invert(strip, values, scratch));
                }
            },
        );
    }
}
