//! Vectorised loops over rows, with derivatives, made from each family's one formula.

use std::convert::identity;

use super::{Block, Hypers, Likelihood};
use crate::math::{Dual, Real, vectorised};

/// The weighted log density of each row of a block, in its two parts.
pub(crate) trait Kernels {
    /// The kernel at each η.
    fn kernels(&self, rows: Block<'_>, eta: &[f64], hypers: Hypers, values: &mut [f64]);

    /// The kernel, and its first derivative in η.
    fn slopes(&self, rows: Block<'_>, eta: &[f64], hypers: Hypers, values: &mut [f64], slopes: &mut [f64]);

    /// The kernel's first derivative in η, and minus its second.
    fn curvatures(
        &self,
        rows: Block<'_>,
        eta: &[f64],
        hypers: Hypers,
        slopes: &mut [f64],
        curvatures: &mut [f64],
    );

    /// The kernel, and its derivative in the direction that `hypers` carry.
    fn hyper_slopes(
        &self,
        rows: Block<'_>,
        eta: &[f64],
        hypers: Hypers<Dual>,
        values: &mut [f64],
        slopes: &mut [f64],
    );

    /// The terms that are constant in η, and their derivative in the direction that `hypers` carry.
    fn constants(&self, rows: Block<'_>, hypers: Hypers<Dual>, values: &mut [f64], slopes: &mut [f64]);

    /// Those terms alone.
    fn ln_constants(&self, rows: Block<'_>, hypers: Hypers) -> Vec<f64> {
        let mut values = vec![0.0; rows.len()];
        self.constants(rows, hypers.map(Dual::constant), &mut values, &mut vec![0.0; rows.len()]);
        values
    }
}

/// Fills two outputs from an expression in each row's datum and η.
macro_rules! fill_pairs {
    ($rows:expr, $etas:expr => $first:expr, $second:expr; |$datum:ident, $eta:pat_param| $pair:expr) => {{
        let outputs = $first.iter_mut().zip($second.iter_mut());
        vectorised(
            #[inline(always)]
            move || {
                for ((($datum, weight), $eta), (first, second)) in $rows.iter().zip($etas).zip(outputs) {
                    let pair: Dual = $pair;
                    (*first, *second) = (weight * pair.value, weight * pair.slope);
                }
            },
        )
    }};
}

/// Fills two outputs from the kernel at `$at`, and then puts the exceptions right one at a time.
macro_rules! fill_from_kernel {
    ($family:ident, $rows:ident, $etas:ident => $first:ident, $second:ident; |$eta:ident| $at:expr, $hypers:expr, $read:path) => {
        fill_pairs!($rows, $etas => $first, $second; |datum, &$eta| $read($family.ln_kernel(datum, $at, $hypers)));
        for (row, (datum, weight)) in $rows.exceptions() {
            let $eta = $etas[row];
            let pair: Dual = $read($family.ln_exception(datum, $at, $hypers));
            ($first[row], $second[row]) = (weight * pair.value, weight * pair.slope);
        }
    };
}

#[inline(always)]
fn constant<R: Real>([a, b]: Hypers) -> Hypers<R> {
    [R::constant(a), R::constant(b)]
}

#[inline(always)]
fn slope_and_curvature(kernel: Dual<Dual>) -> Dual {
    Dual { value: kernel.slope.value, slope: -kernel.slope.slope }
}

impl<L: Likelihood> Kernels for L {
    fn kernels(&self, rows: Block<'_>, eta: &[f64], hypers: Hypers, values: &mut [f64]) {
        let outputs = values.iter_mut();
        vectorised(
            #[inline(always)]
            move || {
                for (((datum, weight), &eta), value) in rows.iter().zip(eta).zip(outputs) {
                    *value = weight * self.ln_kernel(datum, eta, hypers);
                }
            },
        );
        for (row, (datum, weight)) in rows.exceptions() {
            values[row] = weight * self.ln_exception(datum, eta[row], hypers);
        }
    }

    fn slopes(&self, rows: Block<'_>, eta: &[f64], hypers: Hypers, values: &mut [f64], slopes: &mut [f64]) {
        fill_from_kernel!(self, rows, eta => values, slopes; |at| Dual::variable(at), constant(hypers), identity);
    }

    fn curvatures(
        &self,
        rows: Block<'_>,
        eta: &[f64],
        hypers: Hypers,
        slopes: &mut [f64],
        curvatures: &mut [f64],
    ) {
        fill_from_kernel!(self, rows, eta => slopes, curvatures;
            |at| Dual::variable(Dual::variable(at)), constant(hypers), slope_and_curvature);
    }

    fn hyper_slopes(
        &self,
        rows: Block<'_>,
        eta: &[f64],
        hypers: Hypers<Dual>,
        values: &mut [f64],
        slopes: &mut [f64],
    ) {
        fill_from_kernel!(self, rows, eta => values, slopes; |at| Dual::constant(at), hypers, identity);
    }

    fn constants(&self, rows: Block<'_>, hypers: Hypers<Dual>, values: &mut [f64], slopes: &mut [f64]) {
        fill_pairs!(rows, 0..rows.len() => values, slopes; |datum, _| self.ln_constant(datum, hypers));
    }
}
