//! The map A from latent nodes to linear combinations, and its products with matrices on H's pattern.
//!
//! The first nodes are dense: every row has a value for each, and H joins them to every node. H is
//! stored by upper columns, so its dense triangle comes first and each later column begins with its
//! entries for the dense nodes.

use std::ops::Range;

use placate_sparse::Pattern;
use rayon::prelude::*;

use crate::math::{Rows, add_scaled, dot, vectorised};

/// The rows of one parallel task. It is fixed, so that results do not depend on the number of threads.
pub(crate) const TASK: usize = 8192;

pub(crate) struct Design {
    width: usize,
    /// The dense nodes' values, by rows.
    dense: Vec<f64>,
    sparse: Rows,
    /// Where H holds each pair (a ≤ b) of each row's sparse entries, b varying slowest.
    pairs: Vec<u32>,
    pair_starts: Vec<usize>,
    /// Where each node's column of H begins.
    columns: Vec<u32>,
}

/// Evaluates `$body` vectorised, with `$p` a constant if the dense width is a common one.
macro_rules! with_width {
    ($width:expr, |$p:ident| $body:expr) => {
        with_width!($width, |$p| $body, 1 2 3 4 5 6 7 8)
    };
    ($width:expr, |$p:ident| $body:expr, $($common:literal)*) => {
        match $width {
            $($common => vectorised(#[inline(always)] || { let $p: usize = $common; $body }),)*
            $p => vectorised(#[inline(always)] || $body),
        }
    };
}

/// The pairs of nodes that share a row, which H's pattern must hold.
pub(super) fn shared_pairs(rows: &Rows) -> impl Iterator<Item = (usize, usize)> + '_ {
    (0..rows.len()).flat_map(|row| {
        let nodes = rows.slices(row).0;
        (1..nodes.len()).flat_map(move |b| nodes[..b].iter().map(move |&a| (a as usize, nodes[b] as usize)))
    })
}

impl Design {
    /// With `dense` columns, which stand for the first nodes, the sparse rows must not name those.
    pub fn new(dense: &[Vec<f64>], sparse: Rows, pattern: &Pattern) -> Self {
        let count = |row: usize| sparse.slices(row).0.len() * (sparse.slices(row).0.len() + 1) / 2;
        let mut pair_starts = vec![0];
        (0..sparse.len()).for_each(|row| pair_starts.push(pair_starts[row] + count(row)));
        let locate = |task: usize| {
            let mut found = Vec::new();
            for nodes in task_rows(task, sparse.len()).map(|row| sparse.slices(row).0) {
                for (b, &node) in nodes.iter().enumerate() {
                    found.extend(
                        nodes[..=b]
                            .iter()
                            .map(|&other| pattern.position(other as usize, node as usize) as u32),
                    );
                }
            }
            found
        };
        let pairs = (0..sparse.len().div_ceil(TASK)).into_par_iter().map(locate).collect::<Vec<_>>().concat();
        let mut by_rows = Vec::with_capacity(dense.len() * sparse.len());
        (0..sparse.len()).for_each(|row| by_rows.extend(dense.iter().map(|column| column[row])));
        let columns = (0..pattern.size()).map(|node| pattern.start(node) as u32).collect();
        Self { width: dense.len(), dense: by_rows, sparse, pairs, pair_starts, columns }
    }

    pub fn len(&self) -> usize {
        self.sparse.len()
    }

    /// The number of entries.
    pub fn count(&self) -> usize {
        self.dense.len() + self.sparse.count()
    }

    /// A row's entries, as (node, weight).
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.dense[row * self.width..][..self.width].iter().copied().enumerate().chain(self.sparse.row(row))
    }

    /// Ax, for as many rows as `out` holds from `first` on.
    pub fn apply(&self, x: &[f64], first: usize, out: &mut [f64]) {
        out.par_chunks_mut(TASK).enumerate().for_each(|(task, out)| {
            with_width!(self.width, |p| {
                for (row, out) in (first + task * TASK..).zip(out) {
                    let sparse: f64 = self.sparse.row(row).map(|(node, weight)| weight * x[node]).sum();
                    *out = dot(&self.dense[row * p..][..p], x) + sparse;
                }
            });
        });
    }

    /// One row of AX, for `N` interleaved vectors.
    #[inline(always)]
    pub fn apply_row<const N: usize>(&self, row: usize, x: &[[f64; N]]) -> [f64; N] {
        let mut sum = [0.0; N];
        for (&weight, x) in self.dense[row * self.width..][..self.width].iter().zip(x) {
            add_scaled(&mut sum, weight, x);
        }
        for (node, weight) in self.sparse.row(row) {
            add_scaled(&mut sum, weight, &x[node]);
        }
        sum
    }

    /// Aᵀv, over the first rows.
    pub fn apply_transposed(&self, values: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        with_width!(self.width, |p| {
            for (row, &value) in values.iter().enumerate() {
                add_scaled(&mut out[..p], value, &self.dense[row * p..][..p]);
                self.sparse.row(row).for_each(|(node, weight)| out[node] += weight * value);
            }
        });
    }

    /// Adds AᵀWA, over the first rows, to `h`.
    pub fn add_gram(&self, weights: &[f64], h: &mut [f64]) {
        with_width!(self.width, |p| {
            let mut pairs = self.pairs.iter();
            for (row, &weight) in weights.iter().enumerate() {
                let (x, (nodes, a)) = (&self.dense[row * p..][..p], self.sparse.slices(row));
                for j in 0..p {
                    add_scaled(&mut h[j * (j + 1) / 2..][..=j], weight * x[j], &x[..=j]);
                }
                for (b, &node) in nodes.iter().enumerate() {
                    let scaled = weight * a[b];
                    add_scaled(&mut h[self.columns[node as usize] as usize..][..p], scaled, x);
                    a[..=b].iter().zip(&mut pairs).for_each(|(a, &at)| h[at as usize] += scaled * a);
                }
            }
        });
    }

    /// The diagonal of ASAᵀ, for as many rows as `out` holds from `first` on.
    pub fn variances(&self, s: &[f64], first: usize, out: &mut [f64]) {
        out.par_chunks_mut(TASK).enumerate().for_each(|(task, out)| {
            let first = first + task * TASK;
            with_width!(self.width, |p| {
                let mut pairs = &self.pairs[self.pair_starts[first]..];
                for (row, out) in (first..).zip(out) {
                    let (x, (nodes, a)) = (&self.dense[row * p..][..p], self.sparse.slices(row));
                    let mut half = 0.0;
                    for j in 0..p {
                        let column = &s[j * (j + 1) / 2..][..=j];
                        half += x[j] * (dot(&column[..j], x) + 0.5 * column[j] * x[j]);
                    }
                    for (b, &node) in nodes.iter().enumerate() {
                        let mut sum = dot(x, &s[self.columns[node as usize] as usize..]);
                        a[..b].iter().zip(pairs).for_each(|(a, &at)| sum += a * s[at as usize]);
                        half += a[b] * (sum + 0.5 * a[b] * s[pairs[b] as usize]);
                        pairs = &pairs[b + 1..];
                    }
                    *out = 2.0 * half;
                }
            });
        });
    }

    /// Calls `visit(node, covariance)` for each sparse node of a row: the covariance, under `s`, of
    /// that node with the whole row.
    #[inline(always)]
    pub fn node_covariances(&self, s: &[f64], row: usize, mut visit: impl FnMut(usize, f64)) {
        let (x, (nodes, a)) = (&self.dense[row * self.width..][..self.width], self.sparse.slices(row));
        let pairs = &self.pairs[self.pair_starts[row]..];
        for (b, &node) in nodes.iter().enumerate() {
            let pair = |other: usize| s[pairs[other.max(b) * (other.max(b) + 1) / 2 + other.min(b)] as usize];
            let sparse: f64 = a.iter().enumerate().map(|(other, a)| a * pair(other)).sum();
            visit(node as usize, sparse + dot(x, &s[self.columns[node as usize] as usize..]));
        }
    }
}

/// The rows of one task.
pub(crate) fn task_rows(task: usize, rows: usize) -> Range<usize> {
    task * TASK..rows.min((task + 1) * TASK)
}
