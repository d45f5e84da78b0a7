//! Nested dissection, by feral-metis.

use crate::Pattern;
use crate::order::invert;

/// When each node past the first `dense` is eliminated, or `None` if there is nothing to dissect.
///
/// Two kinds of node would only hide the separators, and keep their `greedy` order: leaves, such as an effect for
/// each row, go first, and hubs with very many neighbours go last.
pub(crate) fn dissection_ranks(pattern: &Pattern, dense: usize, greedy: &[usize]) -> Option<Vec<usize>> {
    let size = greedy.len();
    let edges =
        || pattern.entries().filter(|&(i, j)| i >= dense && i != j).map(|(i, j)| (i - dense, j - dense));
    let mut degrees = vec![0usize; size];
    edges().for_each(|(i, j)| (degrees[i], degrees[j]) = (degrees[i] + 1, degrees[j] + 1));
    let is_hub = |node: usize| degrees[node].pow(2) > 25 * size;
    let mut others = vec![0; size];
    edges()
        .filter(|&(i, j)| !is_hub(i) && !is_hub(j))
        .for_each(|(i, j)| (others[i], others[j]) = (others[i] + 1, others[j] + 1));
    let stage = |node: usize| if is_hub(node) { 2 } else { usize::from(others[node] > 1) };
    let core: Vec<usize> = (0..size).filter(|&node| stage(node) == 1).collect();
    let (mut within, mut neighbours) = (greedy.to_vec(), vec![Vec::new(); core.len()]);
    core.iter().enumerate().for_each(|(index, &node)| within[node] = index);
    for (i, j) in edges().filter(|&(i, j)| stage(i) == 1 && stage(j) == 1) {
        neighbours[within[i]].push(within[j] as i32);
        neighbours[within[j]].push(within[i] as i32);
    }
    let ends = neighbours.iter().scan(0, |end, own| {
        *end += own.len() as i32;
        Some(*end)
    });
    let (starts, rows): (Vec<i32>, _) = ([0].into_iter().chain(ends).collect(), neighbours.concat());
    let graph = feral_metis::CscPattern::new(core.len(), &starts, &rows).filter(|_| !core.is_empty())?;
    let order = feral_metis::metis_order(&graph).ok()?;
    order.into_iter().enumerate().for_each(|(rank, index)| within[core[index as usize]] = rank);
    let mut order: Vec<u32> = (0..size as u32).collect();
    order.sort_by_key(|&node| (stage(node as usize), within[node as usize]));
    Some(invert(&order).into_iter().map(|rank| rank as usize).collect())
}
