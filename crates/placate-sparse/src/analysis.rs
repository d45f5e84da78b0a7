//! The symbolic analysis: all that depends on the pattern alone, and so is done once.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Pattern;
use crate::branch::Branch;
use crate::order::{cheapest_tree, invert};
use crate::solve::MultiplierRow;
use crate::tree::{NONE, Node, Tree};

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
#[derive(Debug, Clone)]
pub(crate) struct Panel {
    pub first: u32,
    pub width: u32,
    /// The rows below the diagonal block, within the factor's list of row indices.
    pub below: Range<u32>,
    pub values: u32,
    /// Its columns' entries of K.
    entries: Range<u32>,
    pub parent: u32,
    pub first_child: u32,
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
    pub fn entries(&self) -> Range<usize> {
        self.entries.start as usize..self.entries.end as usize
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
    /// The entries of the multipliers' and releases' columns, which follow H's own.
    pub(crate) border: Vec<f64>,
    /// The node that is eliminated at each step.
    pub(crate) order: Vec<u32>,
    pub(crate) panels: Vec<Panel>,
    pub(crate) trunk: Branch,
    /// Each panel's rows below, as steps and as rows of its parent's front.
    pub(crate) rows: Vec<u32>,
    pub(crate) in_parent: Vec<u32>,
    /// K's entries in the order of the panels, each as a row and a column of its panel's front.
    pub(crate) places: Vec<[u32; 2]>,
    /// The position in K's pattern of each of those, and the inverse of that map.
    pub(crate) sources: Vec<u32>,
    pub(crate) stored_at: Vec<u32>,
    /// The position of each step's diagonal, and for each constraint those of its anchor's and its release's.
    pub(crate) diagonals: Vec<u32>,
    pub(crate) anchors: Vec<(usize, usize)>,
    /// The square root's index map, made when it is first needed.
    pub(crate) multiplier_rows: OnceLock<Vec<MultiplierRow>>,
}

impl Analysis {
    /// Analyses `pattern`, whose first `dense` nodes are joined to most others.
    ///
    /// # Errors
    /// If the factor would have more than 2³¹ entries.
    pub fn new(pattern: &Pattern, constraints: &[Constraint], dense: usize) -> Result<Self, TooLarge> {
        let (bordered, border) = add_border(pattern, constraints);
        let tree = cheapest_tree(pattern, &bordered, constraints, dense)?;
        let (mut panels, trunk, rank) = (panels(&tree)?, Branch::new(&tree), invert(&tree.order));
        let (mut places, stored_at) = sort_entries(&bordered, &rank, &mut panels);
        let (rows, in_parent) = find_rows(&mut panels, &mut places, rank.len());
        let diagonal = |node: usize| bordered.position(node, node) as u32;
        let releases = constraints.iter().zip(pattern.size() + constraints.len()..);
        Ok(Self {
            size: pattern.size(),
            border,
            diagonals: tree.order.iter().map(|&node| diagonal(node as usize)).collect(),
            anchors: releases
                .map(|(own, node)| (diagonal(own.anchor) as usize, diagonal(node) as usize))
                .collect(),
            order: tree.order,
            panels,
            trunk,
            rows,
            in_parent,
            places,
            sources: invert(&stored_at),
            stored_at,
            multiplier_rows: OnceLock::new(),
        })
    }

    /// The number of values in the factor.
    pub fn factor_count(&self) -> usize {
        self.panels.last().map_or(0, |last| last.block().end)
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

/// The panels, without their entries or rows.
fn panels(tree: &Tree) -> Result<Vec<Panel>, TooLarge> {
    let values = tree.nodes.iter().map(|node| u64::from(node.width) * u64::from(node.width + node.below));
    i32::try_from(values.sum::<u64>()).map_err(|_| TooLarge)?;
    let mut first = 0;
    let panel = |node: &Node| {
        first += node.width;
        let (first, width, parent) = (first - node.width, node.width, node.parent);
        Panel { first, width, below: 0..0, values: 0, entries: 0..0, parent, first_child: NONE }
    };
    Ok(tree.nodes.iter().map(panel).collect())
}

/// Sorts K's entries by panel. Returns each as the steps of its row and its column, and where each went.
fn sort_entries(bordered: &Pattern, rank: &[u32], panels: &mut [Panel]) -> (Vec<[u32; 2]>, Vec<u32>) {
    let steps = || bordered.entries().map(|(i, j)| [rank[i].max(rank[j]), rank[i].min(rank[j])]);
    let mut next = vec![0; rank.len() + 1];
    steps().for_each(|[_, column]| next[column as usize + 1] += 1);
    (1..next.len()).for_each(|column| next[column] += next[column - 1]);
    panels
        .iter_mut()
        .for_each(|panel| panel.entries = next[panel.columns().start]..next[panel.columns().end]);
    let (mut sorted, mut stored_at) = (vec![[0; 2]; bordered.count()], Vec::with_capacity(bordered.count()));
    steps().for_each(|entry| {
        let at = &mut next[entry[1] as usize];
        sorted[*at as usize] = entry;
        stored_at.push(std::mem::replace(at, *at + 1));
    });
    (sorted, stored_at)
}

/// Finds each panel's rows, which are those of its entries and of its children, and where each stands in its
/// parent's front. Turns the steps of `entries` into places in their fronts.
fn find_rows(panels: &mut [Panel], entries: &mut [[u32; 2]], steps: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut rows, mut in_parent, mut values) = (Vec::<u32>::new(), Vec::new(), 0);
    let (mut seen_by, mut place, mut waiting) = (vec![NONE; steps], vec![0; steps], Vec::<usize>::new());
    for index in 0..panels.len() {
        let count = waiting.iter().rev().take_while(|&&child| panels[child].parent as usize == index).count();
        let children = waiting.split_off(waiting.len() - count);
        let inherited =
            || children.iter().flat_map(|&child| panels[child].below.clone()).map(|at| at as usize);
        let (columns, own) = (panels[index].columns(), &mut entries[panels[index].entries()]);
        let mut below: Vec<u32> = (own.iter().map(|entry| entry[0]).chain(inherited().map(|at| rows[at])))
            .filter(|&row| {
                row as usize >= columns.end
                    && std::mem::replace(&mut seen_by[row as usize], index as u32) != index as u32
            })
            .collect();
        below.sort_unstable();
        columns.chain(below.iter().map(|&row| row as usize)).zip(0..).for_each(|(step, at)| place[step] = at);
        own.iter_mut().for_each(|entry| *entry = entry.map(|step| place[step as usize]));
        inherited().for_each(|at| in_parent[at] = place[rows[at] as usize]);

        let panel = &mut panels[index];
        (panel.below, panel.values) = (rows.len() as u32..(rows.len() + below.len()) as u32, values);
        (panel.first_child, values) =
            (children.first().map_or(NONE, |&child| child as u32), panel.block().end as u32);
        rows.extend(below);
        in_parent.resize(rows.len(), 0);
        waiting.push(index);
    }
    (rows, in_parent)
}
