//! Vectorised loops over rows, with derivatives, made from each family's one formula.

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
    ($rows:expr, $etas:expr => $first:ident, $second:ident; |$datum:ident, $eta:pat_param| $pair:expr) => {
        vectorised(
            #[inline(always)]
            move || {
                for ((($datum, weight), $eta), (first, second)) in
                    $rows.iter().zip($etas).zip($first.iter_mut().zip($second))
                {
                    let pair: Dual = $pair;
                    (*first, *second) = (weight * pair.value, weight * pair.slope);
                }
            },
        )
    };
}

impl<L: Likelihood> Kernels for L {
    fn kernels(&self, rows: Block<'_>, eta: &[f64], hypers: Hypers, values: &mut [f64]) {
        vectorised(
            #[inline(always)]
            move || {
                for (((datum, weight), &eta), value) in rows.iter().zip(eta).zip(values) {
                    *value = weight * self.ln_kernel(datum, eta, hypers);
                }
            },
        );
    }

    fn slopes(&self, rows: Block<'_>, eta: &[f64], hypers: Hypers, values: &mut [f64], slopes: &mut [f64]) {
        let [a, b] = hypers;
        fill_pairs!(rows, eta => values, slopes; |datum, &eta| {
            self.ln_kernel(datum, Dual::variable(eta), [Real::constant(a), Real::constant(b)])
        });
    }

    fn curvatures(
        &self,
        rows: Block<'_>,
        eta: &[f64],
        hypers: Hypers,
        slopes: &mut [f64],
        curvatures: &mut [f64],
    ) {
        let [a, b] = hypers;
        fill_pairs!(rows, eta => slopes, curvatures; |datum, &eta| {
            let eta = Dual::variable(Dual::variable(eta));
            let slope = self.ln_kernel(datum, eta, [Real::constant(a), Real::constant(b)]).slope;
            Dual { value: slope.value, slope: -slope.slope }
        });
    }

    fn hyper_slopes(
        &self,
        rows: Block<'_>,
        eta: &[f64],
        hypers: Hypers<Dual>,
        values: &mut [f64],
        slopes: &mut [f64],
    ) {
        fill_pairs!(rows, eta => values, slopes; |datum, &eta| self.ln_kernel(datum, Dual::constant(eta), hypers));
    }

    fn constants(&self, rows: Block<'_>, hypers: Hypers<Dual>, values: &mut [f64], slopes: &mut [f64]) {
        fill_pairs!(rows, 0..values.len() => values, slopes; |datum, _| self.ln_constant(datum, hypers));
    }
}
