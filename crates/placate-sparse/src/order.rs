//! The order of elimination.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::amd;

use crate::{Constraint, Pattern, TooLarge};

const NONE: u32 = u32::MAX;

/// Orders the nodes of K: those of `pattern`, then a multiplier for each constraint, then
/// a release for each. The first `dense` nodes go last.
pub(crate) fn elimination_order(
    pattern: &Pattern,
    constraints: &[Constraint],
    dense: usize,
) -> Result<Vec<u32>, TooLarge> {
    let (size, count) = (pattern.size(), constraints.len());
    let mut rank: Vec<usize> = (size - dense..size).collect();
    rank.extend(minimum_degree_ranks(pattern, dense)?);
    let last_bound: Vec<usize> = constraints
        .iter()
        .map(|c| c.weights.iter().map(|&(node, _)| rank[node]).max().unwrap_or(0))
        .collect();
    rank.extend(last_bound.iter().chain(&last_bound));
    // The sort is stable, so each node is followed by its multipliers and then by their releases.
    let mut order: Vec<u32> = (0..(size + 2 * count) as u32).collect();
    order.sort_by_key(|&node| rank[node as usize]);
    Ok(order)
}

/// When each node past the first `dense` is eliminated, by approximate minimum degree.
fn minimum_degree_ranks(pattern: &Pattern, dense: usize) -> Result<Vec<usize>, TooLarge> {
    let size = pattern.size() - dense;
    let mut sparse = Pattern { starts: vec![0], rows: Vec::with_capacity(pattern.count()) };
    for j in dense..pattern.size() {
        sparse.rows.extend(pattern.column(j).iter().filter_map(|i| i.checked_sub(dense as u32)));
        sparse.starts.push(sparse.rows.len() as u32);
    }
    let (mut order, mut rank) = (vec![0u32; size], vec![0u32; size]);
    let mut memory = MemBuffer::new(amd::order_scratch::<u32>(size, sparse.count()));
    amd::order(&mut order, &mut rank, sparse.as_faer(), amd::Control::default(), MemStack::new(&mut memory))
        .map_err(|_| TooLarge)?;
    Ok(rank.into_iter().map(|rank| rank as usize).collect())
}

/// The inverse of a permutation.
pub(crate) fn invert(order: &[u32]) -> Vec<u32> {
    let mut rank = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&node, position)| rank[node as usize] = position);
    rank
}

/// An order with the same fill in which each subtree of the elimination tree is contiguous, as
/// supernodes need.
pub(crate) fn postorder(pattern: &Pattern, order: &[u32]) -> Vec<u32> {
    let (size, rank) = (order.len(), invert(order));
    let permuted =
        Pattern::from_pairs(size, pattern.entries().map(|(i, j)| (rank[i] as usize, rank[j] as usize)));
    // Liu's algorithm, with path compression through `ancestor`.
    let (mut parent, mut ancestor) = (vec![NONE; size], vec![NONE; size]);
    for j in 0..size as u32 {
        for mut node in permuted.column(j as usize).iter().copied() {
            while node < j {
                let next = std::mem::replace(&mut ancestor[node as usize], j);
                if next == NONE {
                    parent[node as usize] = j;
                }
                node = next;
            }
        }
    }
    let mut subtree = vec![1; size];
    for node in 0..size {
        if parent[node] != NONE {
            subtree[parent[node] as usize] += subtree[node];
        }
    }
    // From the roots down, each node takes the last free stretch of its parent's.
    let (mut free_end, mut roots_end, mut result) = (vec![0; size], size, vec![0; size]);
    for node in (0..size).rev() {
        let end = if parent[node] == NONE { &mut roots_end } else { &mut free_end[parent[node] as usize] };
        let position = *end - 1;
        *end -= subtree[node];
        free_end[node] = position;
        result[position] = order[node];
    }
    result
}
