//! Factorises several matrices with one pattern at once, one in each of the [`Lanes`].
//!
//! A small factor's time goes on finding its entries, and that is then shared. Every operation fills a vector
//! register, however narrow the panels are.

mod layout;
mod strip;

pub use layout::Layout;
use layout::{Strip, WIDEST};
use pulp::{Arch, Simd, WithSimd};

use crate::{LANES, Lanes};

/// One pass over the strips.
#[derive(Clone, Copy)]
enum Pass {
    Eliminate,
    Forward,
    Backward,
    Invert,
}

/// The matrices, then their factors, and then their selected inverses, in one place.
pub struct Lockstep<'a> {
    layout: &'a Layout<'a>,
    /// Each entry of the pattern is at its [`Layout::slot`]. Before factorising, all else must be zero.
    pub values: Vec<Lanes>,
    /// D, and then the κ of each constraint.
    pivots: Vec<Lanes>,
    /// What each pivot must exceed, if it is not to be noise.
    least: Vec<Lanes>,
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
        Self { layout, values, pivots, least: vec![Lanes::ZERO; layout.steps.len()], scratch }
    }

    /// Replaces the matrices by their factors, and says which were definite. What follows is meaningless for the others.
    pub fn factorize(&mut self) -> [bool; LANES] {
        let Self { layout, values, pivots, least, .. } = self;
        for (&slot, &value) in layout.slots.iter().rev().zip(layout.analysis.border.iter().rev()) {
            values[slot as usize] = Lanes::all(value);
        }
        for (&(anchor, release), pin) in layout.analysis.anchors.iter().zip(&mut pivots[least.len()..]) {
            *pin = values[layout.slot(anchor)];
            values[layout.slot(anchor)] += *pin;
            values[layout.slot(release)] = pin.map(f64::recip);
        }
        for (least, &(slot, _)) in least.iter_mut().zip(&layout.diagonals) {
            *least = values[slot as usize] * (8.0 * f64::EPSILON);
        }
        self.run(Pass::Eliminate);
        let mut faults = Lanes::ZERO;
        for ((pivot, &least), &(_, is_multiplier)) in
            self.pivots.iter_mut().zip(&self.least).zip(&self.layout.diagonals)
        {
            *pivot = if is_multiplier { -*pivot } else { *pivot };
            faults +=
                (*pivot - least).map(|margin| if margin > 0.0 && margin < f64::INFINITY { 0.0 } else { 1.0 });
        }
        faults.0.map(|faults| faults == 0.0)
    }

    /// Positive numbers whose product is the determinant on the subspace where the constraints hold.
    pub fn pivots(&self) -> &[Lanes] {
        &self.pivots
    }

    /// Replaces b by Σb.
    pub fn solve(&mut self, b: &mut [Lanes]) {
        for (node, &step) in self.layout.steps.iter().enumerate() {
            self.scratch[step as usize] = b.get(node).copied().unwrap_or(Lanes::ZERO);
        }
        self.run(Pass::Forward);
        self.run(Pass::Backward);
        b.iter_mut().zip(&self.layout.steps).for_each(|(x, &step)| *x = self.scratch[step as usize]);
    }

    /// Replaces the factors by Σ on their pattern.
    pub fn invert(&mut self) {
        self.run(Pass::Invert);
    }

    fn run(&mut self, pass: Pass) {
        let (arch, count) = (Arch::new(), self.layout.strips.len());
        let is_down = matches!(pass, Pass::Backward | Pass::Invert);
        for index in (0..count).map(|index| if is_down { count - 1 - index } else { index }) {
            let strip = &self.layout.strips[index];
            match strip.width {
                1 => arch.dispatch(Work::<1>(pass, strip, self)),
                2 => arch.dispatch(Work::<2>(pass, strip, self)),
                3 => arch.dispatch(Work::<3>(pass, strip, self)),
                4 => arch.dispatch(Work::<4>(pass, strip, self)),
                5 => arch.dispatch(Work::<5>(pass, strip, self)),
                6 => arch.dispatch(Work::<6>(pass, strip, self)),
                7 => arch.dispatch(Work::<7>(pass, strip, self)),
                _ => arch.dispatch(Work::<WIDEST>(pass, strip, self)),
            }
        }
    }
}

/// One strip's part in a pass, with its width as a constant.
struct Work<'w, 'a, const W: usize>(Pass, &'w Strip, &'w mut Lockstep<'a>);

impl<const W: usize> WithSimd for Work<'_, '_, W> {
    type Output = ();

    /// Every set of vector instructions that is dispatched to can fuse.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        if const { size_of::<S::f64s>() > size_of::<f64>() } {
            self.run::<true>()
        } else {
            self.run::<false>()
        }
    }
}

impl<const W: usize> Work<'_, '_, W> {
    #[inline(always)]
    fn run<const FUSED: bool>(self) {
        let Self(pass, own, Lockstep { values, pivots, scratch, .. }) = self;
        match pass {
            Pass::Eliminate => {
                strip::eliminate::<W, FUSED>(own, values, scratch, &mut pivots[own.first..][..W])
            }
            Pass::Forward => strip::forward::<W, FUSED>(own, values, scratch),
            Pass::Backward => strip::backward::<W, FUSED>(own, values, scratch),
            Pass::Invert => strip::invert::<W, FUSED>(own, values, scratch),
        }
    }
}
