//! The numeric factorisation, by the multifrontal method.
//!
//! A panel's front is the sum of its entries of K and what each child's front leaves once that child's own
//! columns are eliminated. Children are added in one order, whichever threads computed them.

use rayon::prelude::*;

use crate::Analysis;
use crate::analysis::Panel;
use crate::branch::Branch;
use crate::front::{Front, Product};
use crate::runs::Runs;
use crate::tally::{Kernel, timed};
use crate::tree::NONE;

/// The matrix is not positive definite where the constraints hold, or not to working precision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NotDefinite;

/// K = LDLᵀ for the matrix last given to [`Factor::factorize`], with the buffers for the next.
pub struct Factor<'a> {
    pub(crate) analysis: &'a Analysis,
    /// L by panels, with D in place of its unit diagonal.
    pub(crate) values: Vec<f64>,
    pub(crate) pivots: Vec<f64>,
    /// K on its pattern, or after an inverse, K⁻¹ in the order of the panels.
    pub(crate) entries: Vec<f64>,
    /// The κ of each constraint.
    pins: Vec<f64>,
}

impl<'a> Factor<'a> {
    /// Allocates a factor, which holds no matrix yet.
    pub fn new(analysis: &'a Analysis) -> Self {
        let (values, entries) = (vec![0.0; analysis.factor_count()], vec![0.0; analysis.places.len()]);
        Self { analysis, values, pivots: Vec::new(), entries, pins: Vec::new() }
    }

    /// Factorises the matrix with these values on the analysed pattern.
    ///
    /// # Errors
    /// If it is not definite. The factor can then be used for another matrix.
    pub fn factorize(&mut self, matrix: &[f64]) -> Result<(), NotDefinite> {
        timed(Kernel::Factorisation, || {
            let (analysis, entries) = (self.analysis, &mut self.entries);
            entries[..matrix.len()].copy_from_slice(matrix);
            entries[matrix.len()..].copy_from_slice(&analysis.border);
            // Any κ gives the same answer; the anchor's own diagonal keeps the matrix's scale.
            self.pins = analysis.anchors.iter().map(|&(anchor, _)| entries[anchor]).collect();
            for (&(anchor, release), pin) in analysis.anchors.iter().zip(&self.pins) {
                (entries[anchor], entries[release]) = (entries[anchor] + pin, pin.recip());
            }
            analysis.eliminate_branch(&analysis.trunk, entries, &mut self.values);
            self.pivots.clear();
            for panel in &analysis.panels {
                self.pivots.extend(self.values[panel.block()].iter().step_by(panel.height() + 1));
            }
            // A pivot that has lost all its digits to cancellation is noise, whatever its sign.
            let as_expected = |(step, &pivot): (usize, &f64)| {
                let least = 8.0 * f64::EPSILON * entries[analysis.diagonals[step] as usize];
                pivot.is_finite() && if analysis.is_multiplier(step) { pivot < 0.0 } else { pivot > least }
            };
            self.pivots.iter().enumerate().all(as_expected).then_some(()).ok_or(NotDefinite)
        })
    }

    /// The log-determinant of the matrix on the subspace where the constraints hold.
    pub fn ln_det(&self) -> f64 {
        // One logarithm serves four pivots, unless their product leaves the range of a double.
        let ln_product = |pivots: &[f64]| match pivots.iter().product::<f64>().abs() {
            product if product.is_normal() => product.ln(),
            _ => pivots.iter().map(|pivot| pivot.abs().ln()).sum(),
        };
        self.pivots.chunks(4).chain(self.pins.chunks(4)).map(ln_product).sum()
    }
}

impl Analysis {
    /// Fills `values`, the branch's part of L, and returns the front of its root.
    fn eliminate_branch(&self, branch: &Branch, entries: &[f64], values: &mut [f64]) -> Option<Front> {
        let parts = branch.split(values, |panel| self.panels[panel].block());
        let mut done = Vec::new();
        if !parts.is_empty() {
            let forks = branch.forks.par_iter().zip(parts).with_max_len(1);
            done = forks
                .map(|(fork, values)| (fork.root(), self.eliminate_branch(fork, entries, values)))
                .collect();
        }
        let (mut done, mut open) = (done.into_iter().peekable(), Vec::<(u32, Front)>::new());
        let (base, mut runs) = (self.panels.get(branch.first)?.block().start, Runs::default());
        for &index in &branch.steps {
            let panel = &self.panels[index as usize];
            let front = done.next_if(|fork| fork.0 == index).and_then(|fork| fork.1).unwrap_or_else(|| {
                let begun = open.pop_if(|open| open.0 == index);
                let mut front = begun.map_or_else(|| Front::zeros(panel.height()), |open| open.1);
                for (&[row, column], &at) in
                    self.places[panel.entries()].iter().zip(&self.sources[panel.entries()])
                {
                    front.column_mut(column as usize)[row as usize] += entries[at as usize];
                }
                eliminate(&mut front, &mut values[panel.block().start - base..panel.block().end - base]);
                front
            });
            if index == branch.root() {
                return Some(front);
            } else if panel.parent != NONE {
                if open.last().is_none_or(|open| open.0 != panel.parent) {
                    open.push((panel.parent, Front::zeros(self.panels[panel.parent as usize].height())));
                }
                self.pass_up(panel, &front, &mut open.last_mut()?.1, &mut runs);
            }
        }
        None
    }

    /// Adds the lower triangle of what is left of a front to its parent's.
    fn pass_up(&self, panel: &Panel, front: &Front, parent: &mut Front, runs: &mut Runs) {
        let (places, width) = (panel.rows_below(&self.in_parent), panel.width as usize);
        runs.find(places);
        for (k, &place) in places.iter().enumerate() {
            runs.scatter_add(places, k, &front.column(width + k)[width..], parent.column_mut(place as usize));
        }
    }
}

/// Writes the panel `l`, and leaves the Schur complement in the rest of the front.
///
/// The front keeps each column as LD. Once the first j are done, the last t of them update the next t, where t is
/// the largest power of two in j: recursive halving, without the recursion.
fn eliminate(front: &mut Front, l: &mut [f64]) {
    let (height, width) = (front.height, l.len() / front.height);
    for j in 0..width {
        let (from, to) = (&front.column(j)[j..], &mut l[j * height..][j..height]);
        let inverse = from[0].recip();
        to.iter_mut().zip(from).for_each(|(to, from)| *to = from * inverse);
        to[0] = from[0];
        let (done, span) = (j + 1, 1 << (j + 1).trailing_zeros());
        front.subtract(
            Product { rows: done..height, columns: done..width.min(done + span), depth: done - span..done },
            l,
        );
    }
    front.subtract(Product { rows: width..height, columns: width..height, depth: 0..width }, l);
}
