//! The assembly tree: which columns of L share a panel, and the order of the panels.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::simplicial::{
    prefactorize_symbolic_cholesky, prefactorize_symbolic_cholesky_scratch,
};

use crate::Pattern;
use crate::order::invert;

pub(crate) const NONE: u32 = u32::MAX;

/// Panels in postorder, so that each subtree is contiguous and ends with its root.
pub(crate) struct Tree {
    /// The node that is eliminated at each step.
    pub order: Vec<u32>,
    pub nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Node {
    pub width: u32,
    /// How many rows lie below the panel's own.
    pub below: u32,
    pub parent: u32,
    /// The panels of its subtree, and their [`cost`].
    pub size: u32,
    pub cost: f64,
}

/// Roughly the nanoseconds that a panel takes in a factorisation, an inverse and a few solves.
fn cost(width: u32, below: u32) -> f64 {
    let (width, below) = (f64::from(width), f64::from(below));
    let height = width + below;
    let arithmetic = width * (below * height + width * width / 3.0);
    100.0 + 0.3 * height * height + 0.6 * below * below + 6.0 * width * height + 0.08 * arithmetic
}

impl Tree {
    /// The tree of an order of elimination. It permutes that order only in ways that change no pivot.
    pub fn new(size: usize, entries: impl Iterator<Item = (usize, usize)>, order: &[u32]) -> Self {
        let rank = invert(order);
        let permuted = Pattern::from_pairs(size, entries.map(|(i, j)| (rank[i] as usize, rank[j] as usize)));
        let (mut parents, mut counts) = (vec![0; size], vec![0; size]);
        let mut memory =
            MemBuffer::new(prefactorize_symbolic_cholesky_scratch::<u32>(size, permuted.count()));
        prefactorize_symbolic_cholesky(
            &mut parents,
            &mut counts,
            permuted.as_faer(),
            MemStack::new(&mut memory),
        );
        let column = |(&parent, count): (&i32, u32)| Node {
            width: 1,
            below: count - 1,
            parent: parent as u32,
            size: 1,
            cost: 0.0,
        };
        let mut nodes: Vec<Node> = parents.iter().zip(counts).map(column).collect();
        let tops = amalgamate(&mut nodes);
        let (positions, nodes) = postorder(&nodes, &tops);
        let mut steps: Vec<u32> = (0..size as u32).collect();
        steps.sort_by_key(|&step| positions[tops[step as usize] as usize]);
        Self { order: steps.into_iter().map(|step| order[step as usize]).collect(), nodes }
    }

    pub fn cost(&self) -> f64 {
        self.nodes.iter().filter(|node| node.parent == NONE).map(|node| node.cost).sum()
    }
}

/// Merges each child into its parent where the zeros that this stores cost less than a front of its own.
/// Returns for each column the last of its panel, whose node then describes the panel.
fn amalgamate(nodes: &mut [Node]) -> Vec<u32> {
    let mut tops: Vec<u32> = (0..nodes.len() as u32).collect();
    let mut children: Vec<u32> =
        tops.iter().copied().filter(|&child| nodes[child as usize].parent != NONE).collect();
    children.sort_by_key(|&child| (nodes[child as usize].parent, !nodes[child as usize].below));
    for index in children {
        let child = nodes[index as usize];
        let parent = &mut nodes[child.parent as usize];
        let apart = cost(child.width, child.below) + cost(parent.width, parent.below);
        if cost(child.width + parent.width, parent.below) < apart {
            (parent.width, tops[index as usize]) = (parent.width + child.width, child.parent);
        }
    }
    (0..tops.len()).rev().for_each(|column| tops[column] = tops[tops[column] as usize]);
    for column in (0..tops.len()).filter(|&column| tops[column] as usize == column) {
        let node = &mut nodes[column];
        node.cost += cost(node.width, node.below);
        if let Some(&top) = tops.get(node.parent as usize) {
            let (size, cost) = (node.size, node.cost);
            node.parent = top;
            nodes[top as usize].size += size;
            nodes[top as usize].cost += cost;
        }
    }
    tops
}

/// The position of each panel, by its last column, and the panels in that order. A parent's front is held
/// from its first child on, so the costliest child goes first.
fn postorder(nodes: &[Node], tops: &[u32]) -> (Vec<u32>, Vec<Node>) {
    let mut panels: Vec<usize> = (0..tops.len()).filter(|&column| tops[column] as usize == column).collect();
    panels.sort_by(|&a, &b| nodes[b].cost.total_cmp(&nodes[a].cost));
    let mut ordered: Vec<Node> = panels.iter().map(|&panel| nodes[panel]).collect();
    // From the roots down, each subtree takes the first free stretch of its parent's.
    let (mut positions, mut free, mut free_for_roots) = (vec![NONE; tops.len()], vec![0; tops.len()], 0);
    for panel in panels {
        let Node { parent, size, .. } = nodes[panel];
        let stretch = free.get_mut(parent as usize).unwrap_or(&mut free_for_roots);
        let first = std::mem::replace(stretch, *stretch + size);
        (free[panel], positions[panel]) = (first, first + size - 1);
        let parent = positions.get(parent as usize).copied().unwrap_or(NONE);
        ordered[positions[panel] as usize] = Node { parent, ..nodes[panel] };
    }
    (positions, ordered)
}
