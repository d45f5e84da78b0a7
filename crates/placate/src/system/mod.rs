//! A plan and a table, compiled to y | η, η = Ax + offset, x | θ ~ N(0, Q(θ)⁻¹). It is all that inference sees.

mod compile;
mod design;
mod latent;
mod memory;
mod wide;

use std::ops::Range;

use placate_sparse::{Analysis, Pattern};

pub(crate) use design::{Design, TASK, task_rows};
pub(crate) use latent::{LatentPrior, Precision};

use crate::family::{Family, Hypers, Observations};
use crate::plan::Hyperpriors;

/// Its *targets*, the linear combinations whose marginals are reported, are in this order: the fitted
/// rows, the predicted rows, the coefficients, and each term's effects.
pub(crate) struct System {
    pub family: &'static dyn Family,
    pub family_hypers: Range<usize>,
    pub observations: Observations,
    /// How many nodes, the first ones, belong to the fixed effects.
    pub fixed_nodes: usize,
    /// Each term's first node.
    pub firsts: Vec<usize>,
    /// The rows of the data, the fitted ones first.
    pub rows: Design,
    /// The coefficients and the effects.
    pub summaries: Design,
    /// How many of those are coefficients.
    pub coefficients: usize,
    /// Each target's value where x = 0: its offset, and its part of the fixed effects' prior mean.
    pub offsets: Vec<f64>,
    /// Each row's offset alone.
    pub exposures: Vec<f64>,
    pub prior: LatentPrior,
    pub hypers: Hyperpriors,
    /// The pattern of H = Q + AᵀWA, with every pair of nodes that a target combines.
    pub pattern: Pattern,
    pub analysis: Analysis,
    /// See [`Rules::sweep_tolerance`](crate::rules::Rules::sweep_tolerance).
    pub sweep_tolerance: f64,
}

/// How large a [`Model`](crate::Model) is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size {
    /// Rows with a response.
    pub fitted: usize,
    /// Rows without one.
    pub predicted: usize,
    /// Fixed effects.
    pub coefficients: usize,
    /// Fixed effects and latent nodes.
    pub latent: usize,
    /// Hyperparameters that are not fixed.
    pub hyperparameters: usize,
    /// Entries of the sparse factor, on which memory and time depend.
    pub factor: usize,
}

impl System {
    pub fn size(&self) -> Size {
        Size {
            fitted: self.fitted(),
            predicted: self.rows.len() - self.fitted(),
            coefficients: self.coefficients,
            latent: self.pattern.size(),
            hyperparameters: self.hypers.free().count(),
            factor: self.analysis.factor_count(),
        }
    }

    pub fn fitted(&self) -> usize {
        self.observations.len()
    }

    pub fn targets(&self) -> usize {
        self.offsets.len()
    }

    /// A target's entries, as (node, weight).
    pub fn target(&self, target: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        match target.checked_sub(self.rows.len()) {
            Some(summary) => self.summaries.row(summary),
            None => self.rows.row(target),
        }
    }

    /// One target's entries applied to `N` interleaved vectors.
    #[inline(always)]
    pub fn apply_target<const N: usize>(&self, target: usize, x: &[[f64; N]]) -> [f64; N] {
        match target.checked_sub(self.rows.len()) {
            Some(summary) => self.summaries.apply_row(summary, x),
            None => self.rows.apply_row(target, x),
        }
    }

    /// The value of each target at x, for as many as `out` holds.
    pub fn evaluate(&self, x: &[f64], out: &mut [f64]) {
        self.apply(x, out);
        out.iter_mut().zip(&self.offsets).for_each(|(value, offset)| *value += offset);
    }

    /// The same without their offsets: how far they move if the nodes move by x.
    pub fn apply(&self, x: &[f64], out: &mut [f64]) {
        let (rows, summaries) = out.split_at_mut(out.len().min(self.rows.len()));
        self.rows.apply(x, 0, rows);
        self.summaries.apply(x, 0, summaries);
    }

    /// The family's part of θ.
    pub fn family_values(&self, theta: &[f64]) -> Hypers {
        std::array::from_fn(|k| {
            *theta[self.family_hypers.clone()].get(k).unwrap_or(&self.observations.least_companion)
        })
    }
}
