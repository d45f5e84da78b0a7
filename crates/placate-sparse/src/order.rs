//! The order of elimination: minimum degree, or nested dissection if that is cheaper.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::amd;

use crate::bundle::bundle;
use crate::dissection::dissection_ranks;
use crate::tree::Tree;
use crate::{Constraint, Pattern, TooLarge};

/// The cost of a tree, in nanoseconds for each entry of the matrix, beyond which nested dissection is likely to
/// repay its own time over a fit.
const DISSECTION: f64 = 150.0;
/// A cost so great that no order would make the factor fit in memory.
const HOPELESS: f64 = 1e13;

/// The tree of K, whose pattern is `bordered`. The first `dense` nodes go last.
pub(crate) fn cheapest_tree(
    pattern: &Pattern,
    bordered: &Pattern,
    constraints: &[Constraint],
    dense: usize,
) -> Result<Tree, TooLarge> {
    let tree = |ranks: &[usize]| {
        let mut order = with_constraints(ranks, constraints, dense);
        let links = bundle(bordered, &mut order);
        Tree::new(bordered.size(), bordered.entries().chain(links), &order)
    };
    let ranks = minimum_degree_ranks(pattern, dense)?;
    let greedy = tree(&ranks);
    if greedy.cost() < DISSECTION * pattern.count() as f64 || greedy.cost() > HOPELESS {
        return Ok(greedy);
    }
    let dissected = dissection_ranks(pattern, dense, &ranks).map(|ranks| tree(&ranks));
    Ok(dissected.filter(|dissected| dissected.cost() < greedy.cost()).unwrap_or(greedy))
}

/// Orders the nodes of K: those of H, then a multiplier for each constraint, then a release for each.
fn with_constraints(ranks: &[usize], constraints: &[Constraint], dense: usize) -> Vec<u32> {
    let mut rank: Vec<usize> = (ranks.len()..ranks.len() + dense).chain(ranks.iter().copied()).collect();
    let last_bound: Vec<usize> = constraints
        .iter()
        .map(|c| c.weights.iter().map(|&(node, _)| rank[node]).max().unwrap_or(0))
        .collect();
    rank.extend(last_bound.iter().chain(&last_bound));
    // The sort is stable, so each node is followed by its multipliers and then by their releases.
    let mut order: Vec<u32> = (0..rank.len() as u32).collect();
    order.sort_by_key(|&node| rank[node as usize]);
    order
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cube_with_a_leaf_on_each_node_and_a_hub_is_dissected() {
        const SIDE: usize = 22;
        let (count, hub) = (SIDE.pow(3), 2 * SIDE.pow(3));
        let steps = |node: usize| {
            [1, SIDE, SIDE * SIDE].into_iter().filter(move |step| node % (step * SIDE) >= *step)
        };
        let edges = |node: usize| {
            steps(node)
                .map(move |step| node - step)
                .chain([count + node, hub])
                .map(move |other| (node, other))
        };
        let pattern = Pattern::from_pairs(hub + 1, (0..count).flat_map(edges));
        let tree = cheapest_tree(&pattern, &pattern, &[], 0).unwrap();
        let greedy = with_constraints(&minimum_degree_ranks(&pattern, 0).unwrap(), &[], 0);
        assert!(tree.cost() < Tree::new(hub + 1, pattern.entries(), &greedy).cost());
        assert_eq!(invert(&invert(&tree.order)), tree.order);
    }
}
