//! The symbolic analysis: all that depends on the pattern alone, and so is done once.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use faer::Side;
use faer::perm::PermRef;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};

use crate::Pattern;
use crate::bundle::bundle;
use crate::order::{elimination_order, invert, postorder};
use crate::solve::MultiplierRow;

/// A linear constraint Σ wᵢxᵢ = 0. The constraints of one matrix must be orthogonal to each other.
#[derive(Debug, Clone, PartialEq)]
pub struct Constraint {
    /// The nodes and their weights.
    pub weights: Vec<(usize, f64)>,
    /// One of the nodes. Holding every constraint's anchor at zero must leave the matrix definite.
    pub anchor: usize,
}

impl Constraint {
    /// The nodes, of which there must be one at least, sum to zero.
    pub fn sum_to_zero(nodes: impl IntoIterator<Item = usize>) -> Self {
        let weights: Vec<_> = nodes.into_iter().map(|node| (node, 1.0)).collect();
        Self { anchor: weights[0].0, weights }
    }

    /// The same constraint on nodes numbered from `first`.
    pub fn shifted(&self, first: usize) -> Self {
        let weights = self.weights.iter().map(|&(node, weight)| (first + node, weight)).collect();
        Self { weights, anchor: first + self.anchor }
    }
}

/// The factor would have more entries than can be indexed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TooLarge;

/// Consecutive columns of L with the same rows below them, stored as one dense block by columns.
/// A simplicial factor is the case in which every panel has one column.
#[derive(Debug, Clone)]
pub(crate) struct Panel {
    pub first: u32,
    pub width: u32,
    /// The rows below the diagonal block, within the factor's list of row indices.
    pub below: Range<u32>,
    pub values: u32,
}

impl Panel {
    #[inline(always)]
    pub fn columns(&self) -> Range<usize> {
        self.first as usize..(self.first + self.width) as usize
    }

    #[inline(always)]
    pub fn height(&self) -> usize {
        self.width as usize + self.below.len()
    }

    #[inline(always)]
    pub fn block(&self) -> Range<usize> {
        self.values as usize..self.values as usize + self.height() * self.width as usize
    }

    #[inline(always)]
    pub fn rows_below<'a>(&self, rows: &'a [u32]) -> &'a [u32] {
        &rows[self.below.start as usize..self.below.end as usize]
    }
}

/// The shape of the factor of every matrix with one pattern and one set of constraints.
#[derive(Debug)]
pub struct Analysis {
    pub(crate) size: usize,
    pub(crate) bordered: Pattern,
    /// The entries of the multipliers' and releases' columns, which follow H's own.
    pub(crate) border: Vec<f64>,
    /// For each constraint, the positions in `bordered` of its anchor's diagonal and of its release's.
    pub(crate) anchors: Vec<(usize, usize)>,
    pub(crate) symbolic: SymbolicCholesky<u32>,
    /// The node that is eliminated at each step.
    pub(crate) order: Vec<u32>,
    pub(crate) panels: Vec<Panel>,
    pub(crate) panel_of: Vec<u32>,
    /// Where the factor holds each entry of H.
    pub(crate) stored_at: Vec<u32>,
    /// The selected inverse's index map, made when it is first needed.
    pub(crate) offsets: OnceLock<Vec<u32>>,
    /// The square root's index map, likewise.
    pub(crate) multiplier_rows: OnceLock<Vec<MultiplierRow>>,
}

impl Analysis {
    /// Analyses `pattern`, whose first `dense` nodes are joined to most others.
    ///
    /// # Errors
    /// If the factor would have more than 2³¹ entries.
    pub fn new(pattern: &Pattern, constraints: &[Constraint], dense: usize) -> Result<Self, TooLarge> {
        let (bordered, border) = add_border(pattern, constraints);
        let mut order = elimination_order(pattern, constraints, dense)?;
        let (links, mut settings) = (bundle(&bordered, &mut order), CholeskySymbolicParams::default());
        let mut structure = Cow::Borrowed(&bordered);
        if !links.is_empty() {
            // Only the supernodal kernel accepts a matrix with fewer entries than were analysed.
            settings.supernodal_flop_ratio_threshold = SupernodalThreshold::FORCE_SUPERNODAL;
            structure = Cow::Owned(Pattern::from_pairs(bordered.size(), bordered.entries().chain(links)));
        }
        let order = postorder(&structure, &order);
        let rank = invert(&order);
        let ordering = SymmetricOrdering::Custom(PermRef::new_checked(&order, &rank, order.len()));
        let symbolic = factorize_symbolic_cholesky(structure.as_faer(), Side::Upper, ordering, settings)
            .map_err(|_| TooLarge)?;
        let panels = panels(&symbolic);
        let panel_of =
            panels.iter().zip(0..).flat_map(|(panel, index)| panel.columns().map(move |_| index)).collect();
        let releases = pattern.size() + constraints.len()..;
        let diagonal = |node: usize| bordered.position(node, node);
        let anchors =
            constraints.iter().zip(releases).map(|(c, node)| (diagonal(c.anchor), diagonal(node))).collect();
        let mut analysis = Self {
            size: pattern.size(),
            bordered,
            border,
            anchors,
            symbolic,
            order,
            panels,
            panel_of,
            stored_at: Vec::new(),
            offsets: OnceLock::new(),
            multiplier_rows: OnceLock::new(),
        };
        analysis.stored_at = pattern.entries().map(|(i, j)| analysis.locate(rank[i], rank[j])).collect();
        Ok(analysis)
    }

    /// The number of values in the factor.
    pub fn factor_count(&self) -> usize {
        self.symbolic.len_val()
    }

    /// The floating-point operations of one factorisation, roughly.
    pub fn factor_flops(&self) -> f64 {
        let heights = self.panels.iter().flat_map(|panel| panel.below.len()..panel.height());
        heights.map(|height| (height as f64).powi(2)).sum()
    }

    /// The length of the vector that [`Factor::colour`](crate::Factor::colour) takes.
    pub fn noise_size(&self) -> usize {
        self.order.len()
    }

    pub(crate) fn is_multiplier(&self, step: usize) -> bool {
        (self.size..self.size + self.anchors.len()).contains(&(self.order[step] as usize))
    }

    pub(crate) fn rows(&self) -> &[u32] {
        match self.symbolic.raw() {
            SymbolicCholeskyRaw::Simplicial(factor) => factor.row_idx(),
            SymbolicCholeskyRaw::Supernodal(factor) => factor.row_idx(),
        }
    }

    /// Where `row` stands within each column of `panel`.
    pub(crate) fn offset_in(&self, panel: &Panel, row: u32) -> u32 {
        match row - panel.first {
            inside if inside < panel.width => inside,
            _ => panel.width + panel.rows_below(self.rows()).partition_point(|&other| other < row) as u32,
        }
    }

    /// Where the factor holds the entry that joins two steps of the elimination.
    fn locate(&self, a: u32, b: u32) -> u32 {
        let (column, row) = (a.min(b), a.max(b));
        let panel = &self.panels[self.panel_of[column as usize] as usize];
        panel.values + (column - panel.first) * panel.height() as u32 + self.offset_in(panel, row)
    }
}

/// The pattern of K, and the values of its new columns. Constraints are scaled to unit length, so
/// that the determinant of K holds that of H in an orthonormal basis of the subspace.
fn add_border(pattern: &Pattern, constraints: &[Constraint]) -> (Pattern, Vec<f64>) {
    let (mut bordered, mut border) = (pattern.clone(), Vec::new());
    let multipliers = constraints.iter().map(|constraint| constraint.weights.clone());
    for mut column in multipliers.chain(constraints.iter().map(|constraint| vec![(constraint.anchor, 1.0)])) {
        let length = column.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        column.sort_by_key(|&(node, _)| node);
        column.push((bordered.size(), 0.0));
        bordered.rows.extend(column.iter().map(|&(node, _)| node as u32));
        bordered.starts.push(bordered.rows.len() as u32);
        border.extend(column.iter().map(|(_, weight)| weight / length));
    }
    (bordered, border)
}

fn panels(symbolic: &SymbolicCholesky<u32>) -> Vec<Panel> {
    match symbolic.raw() {
        SymbolicCholeskyRaw::Simplicial(factor) => (factor.col_ptr().windows(2).zip(0..))
            .map(|(ends, first)| Panel { first, width: 1, below: ends[0] + 1..ends[1], values: ends[0] })
            .collect(),
        SymbolicCholeskyRaw::Supernodal(factor) => (0..factor.n_supernodes())
            .map(|s| {
                let (first, start) = (factor.supernode_begin()[s], factor.col_ptr_for_row_idx()[s]);
                let below = start..start + factor.supernode(s).pattern().len() as u32;
                Panel {
                    first,
                    width: factor.supernode_end()[s] - first,
                    below,
                    values: factor.col_ptr_for_val()[s],
                }
            })
            .collect(),
    }
}
