//! Bundles leaves of the elimination tree that have mostly the same neighbours.
//!
//! In a well-filled crossed design each level of one factor meets most levels of the other. Alone, each is
//! a rank-one update of a large block, which runs at the speed of memory. Declaring the first of a bundle
//! adjacent to the others and to all their neighbours makes the bundle one panel, and its update a matrix product.

use crate::Pattern;
use crate::order::invert;

/// The fewest neighbours for which a leaf is worth bundling.
const WIDE: usize = 40;
const MOST_MEMBERS: usize = 48;
/// How many times the arithmetic may grow, given how much faster it runs.
const WASTE: usize = 9;

/// Moves the members of each bundle together in `order`, and returns the entries to add to the pattern.
pub(crate) fn bundle(pattern: &Pattern, order: &mut [u32]) -> Vec<(usize, usize)> {
    let mut rank = invert(order);
    let (mut degree, mut is_leaf) = (vec![0; order.len()], vec![true; order.len()]);
    let edges = || pattern.entries().filter(|(i, j)| i != j);
    for (i, j) in edges() {
        (degree[i], degree[j]) = (degree[i] + 1, degree[j] + 1);
        is_leaf[if rank[i] > rank[j] { i } else { j }] = false;
    }
    let is_wide = |node: usize| is_leaf[node] && degree[node] >= WIDE;
    let mut neighbours = vec![Vec::new(); order.len()];
    edges()
        .flat_map(|(i, j)| [(i, j), (j, i)])
        .filter(|edge| is_wide(edge.0))
        .for_each(|(leaf, other)| neighbours[leaf].push(other));

    let (mut links, mut held_by) = (Vec::new(), vec![usize::MAX; order.len()]);
    let mut leaves = order.iter().map(|&node| node as usize).filter(|&node| is_wide(node)).peekable();
    while let Some(first) = leaves.next() {
        neighbours[first].iter().for_each(|&node| held_by[node] = first);
        let (mut members, mut union, mut work) = (1, degree[first], degree[first].pow(2));
        while let Some(&leaf) = leaves.peek().filter(|_| members < MOST_MEMBERS) {
            let fresh: Vec<usize> =
                neighbours[leaf].iter().copied().filter(|&node| held_by[node] != first).collect();
            // Two leaves that share little would pass on arithmetic alone, but they add fill.
            let shares = 5 * (degree[leaf] - fresh.len()) >= degree[leaf];
            if !shares || (members + 1) * (union + fresh.len()).pow(2) > WASTE * (work + degree[leaf].pow(2))
            {
                break;
            }
            (members, union, work, rank[leaf]) =
                (members + 1, union + fresh.len(), work + degree[leaf].pow(2), rank[first]);
            fresh.iter().for_each(|&node| held_by[node] = first);
            links.extend(fresh.into_iter().chain(leaves.next()).map(|node| (first, node)));
        }
    }
    order.sort_by_key(|&node| rank[node as usize]);
    links
}
