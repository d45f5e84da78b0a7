//! How the assembly tree is shared between threads.

use std::ops::Range;

use crate::tree::{Node, Tree};

/// A subtree, or the whole forest, as work for one thread and the forks that others may take from it.
#[derive(Debug, Default)]
pub(crate) struct Branch {
    pub first: usize,
    /// In order, its own panels and the root of each fork.
    pub steps: Vec<u32>,
    pub forks: Vec<Branch>,
}

impl Branch {
    /// A subtree forks if it and a sibling are both worth a task.
    pub fn new(tree: &Tree) -> Self {
        let (nodes, least) = (&tree.nodes, (tree.cost() / 200.0).max(2e5));
        let (mut heavy_children, of) =
            (vec![0; nodes.len() + 1], |node: &Node| nodes.len().min(node.parent as usize));
        nodes.iter().for_each(|node| heavy_children[of(node)] += usize::from(node.cost >= least));
        Self::over(0..nodes.len(), nodes, &|node| node.cost >= least && heavy_children[of(node)] > 1, false)
    }

    fn over(panels: Range<usize>, nodes: &[Node], forks: &dyn Fn(&Node) -> bool, is_fork: bool) -> Self {
        let (mut branch, mut end) = (Self { first: panels.start, ..Self::default() }, panels.end);
        while end > panels.start {
            let node = &nodes[end - 1];
            branch.steps.push(end as u32 - 1);
            if forks(node) && !(is_fork && end == panels.end) {
                branch.forks.push(Self::over(end - node.size as usize..end, nodes, forks, true));
                end -= node.size as usize;
            } else {
                end -= 1;
            }
        }
        branch.steps.reverse();
        branch.forks.reverse();
        branch
    }

    /// The last panel.
    pub fn root(&self) -> u32 {
        self.steps[self.steps.len() - 1]
    }

    /// Splits off each fork's part of `values`, given where each panel's part begins and ends.
    pub fn split<'v>(
        &self,
        mut values: &'v mut [f64],
        part: impl Fn(usize) -> Range<usize>,
    ) -> Vec<&'v mut [f64]> {
        let mut passed = if self.forks.is_empty() { 0 } else { part(self.first).start };
        let take = |fork: &Branch| {
            let (start, end) = (part(fork.first).start, part(fork.root() as usize).end);
            let own = values.split_off_mut(..end - passed).expect("forks are in order");
            &mut own[start - std::mem::replace(&mut passed, end)..]
        };
        self.forks.iter().map(take).collect()
    }
}
