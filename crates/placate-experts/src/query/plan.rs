//! Variable elimination, compiled once into sums of products and then run on many sets of tables.

use std::collections::BTreeSet;
use std::ops::Range;

/// The most multiplications in one run.
pub(super) const MOST_WORK: usize = 1 << 23;
/// The most factors in one product. Each result is rescaled, so much evidence cannot underflow.
const WIDEST: usize = 4;

/// A function of some nodes, held in consecutive slots with the last node changing fastest.
pub(super) struct Factor {
    pub nodes: Vec<usize>,
    pub first: usize,
}

/// Fills each slot of `out` with a sum of `terms` products of `width` other slots.
struct Step {
    out: Range<usize>,
    terms: usize,
    width: usize,
    operands: Vec<u32>,
}

/// The steps that turn factors into the distribution of one node.
pub(super) struct Plan {
    steps: Vec<Step>,
    /// The factors' slots, and then those of each step.
    pub slots: usize,
    work: usize,
}

impl Plan {
    /// Sums every node but `target` out of the product of `factors`, which fill `slots` slots. Node i has
    /// `sizes[i]` states. The error is the node at which the work passes [`MOST_WORK`].
    pub fn new(
        mut factors: Vec<Factor>,
        slots: usize,
        sizes: &[usize],
        target: usize,
    ) -> Result<Self, usize> {
        let mut plan = Self { steps: Vec::new(), slots, work: 0 };
        for node in elimination_order(&factors, sizes, target)? {
            let group = factors.extract_if(.., |factor| factor.nodes.contains(&node)).collect();
            factors.push(plan.combine(group, Some(node), sizes).ok_or(node)?);
        }
        plan.combine(factors, None, sizes).ok_or(target)?;
        Ok(plan)
    }

    fn combine(&mut self, mut group: Vec<Factor>, summed: Option<usize>, sizes: &[usize]) -> Option<Factor> {
        group.sort_by_key(|factor| std::cmp::Reverse(factor.nodes.len()));
        while group.len() > WIDEST {
            let smallest = group.split_off(group.len() - WIDEST);
            group.push(self.combine(smallest, None, sizes)?);
        }
        let members = group.iter().flat_map(|factor| factor.nodes.iter().copied());
        let nodes = Vec::from_iter(members.filter(|&node| Some(node) != summed).collect::<BTreeSet<_>>());
        let (size, terms) = (volume(&nodes, sizes), summed.map_or(1, |node| sizes[node]));
        self.work = size
            .checked_mul(terms * group.len())?
            .checked_add(self.work)
            .filter(|&work| work <= MOST_WORK)?;
        let mut operands: Vec<u32> = group.iter().map(|factor| factor.first as u32).collect();
        for &node in nodes.iter().chain(&summed) {
            let stride = |factor: &Factor| {
                factor
                    .nodes
                    .iter()
                    .position(|&own| own == node)
                    .map_or(0, |i| volume(&factor.nodes[i + 1..], sizes) as u32)
            };
            let strides = &group.iter().map(stride).collect::<Vec<_>>();
            let products = operands
                .chunks(group.len())
                .flat_map(|product| (0..sizes[node] as u32).map(move |state| (product, state)));
            operands = products
                .flat_map(|(product, state)| {
                    product.iter().zip(strides).map(move |(slot, stride)| slot + state * stride)
                })
                .collect();
        }
        let first = self.slots;
        self.slots += size;
        self.steps.push(Step { out: first..self.slots, terms, width: group.len(), operands });
        Some(Factor { nodes, first })
    }

    /// The slots that hold the target's distribution after a run; NaN if the evidence is impossible.
    pub fn result(&self) -> Range<usize> {
        self.steps.last().map_or(0..0, |step| step.out.clone())
    }

    /// Runs on `N` sets of tables side by side. Returns what each step's result was divided by.
    pub fn run<const N: usize>(&self, slots: &mut [[f64; N]]) -> Vec<[f64; N]> {
        let run = |step: &Step| {
            let (known, out) = slots[..step.out.end].split_at_mut(step.out.start);
            let mut total = [0.0; N];
            for (sum, operands) in out.iter_mut().zip(step.operands.chunks_exact(step.terms * step.width)) {
                *sum = operands.chunks_exact(step.width).fold([0.0; N], |sum, product| {
                    let product = product
                        .iter()
                        .fold([1.0; N], |product, &slot| lanes(product, known[slot as usize], |a, b| a * b));
                    lanes(sum, product, |a, b| a + b)
                });
                total = lanes(total, *sum, |a, b| a + b);
            }
            out.iter_mut().for_each(|sum| *sum = lanes(*sum, total, |a, b| a / b));
            total
        };
        self.steps.iter().map(run).collect()
    }

    /// The derivative of one state's probability in every slot, after a run that returned `totals`.
    /// Only the last total matters to it: the others cancel, and so count as constants.
    pub fn gradient(&self, slots: &[[f64; 1]], totals: &[[f64; 1]], state: usize) -> Vec<f64> {
        let (mut gradient, result) = (vec![0.0; self.slots], self.result());
        gradient[result.clone()].fill(-slots[result.start + state][0]);
        gradient[result.start + state] += 1.0;
        for (step, [total]) in self.steps.iter().zip(totals).rev() {
            for (term, product) in step.operands.chunks_exact(step.width).enumerate() {
                let weight = gradient[step.out.start + term / step.terms] / total;
                for &slot in product {
                    let others = product.iter().filter(|&&other| other != slot);
                    gradient[slot as usize] +=
                        weight * others.map(|&other| slots[other as usize][0]).product::<f64>();
                }
            }
        }
        gradient
    }
}

#[inline(always)]
fn lanes<const N: usize>(a: [f64; N], b: [f64; N], operation: impl Fn(f64, f64) -> f64) -> [f64; N] {
    std::array::from_fn(|lane| operation(a[lane], b[lane]))
}

/// The number of combinations of these nodes' states.
fn volume<'a>(nodes: impl IntoIterator<Item = &'a usize>, sizes: &[usize]) -> usize {
    nodes.into_iter().map(|&node| sizes[node]).fold(1, usize::saturating_mul)
}

/// Greedily, the node whose removal leaves the smallest factor. The error is one that leaves too large a one.
fn elimination_order(factors: &[Factor], sizes: &[usize], target: usize) -> Result<Vec<usize>, usize> {
    let mut neighbours = vec![BTreeSet::new(); sizes.len()];
    for factor in factors {
        factor.nodes.iter().for_each(|&node| neighbours[node].extend(factor.nodes.iter().copied()));
    }
    // Each node is its own neighbour. Beyond 64 of them the volume has saturated.
    let cost = |neighbours: &BTreeSet<usize>| volume(neighbours.iter().take(64), sizes);
    let mut waiting: BTreeSet<_> = (0..sizes.len())
        .filter(|&node| node != target && !neighbours[node].is_empty())
        .map(|node| (cost(&neighbours[node]), node))
        .collect();
    let mut order = Vec::new();
    while let Some((work, node)) = waiting.pop_first() {
        if work > MOST_WORK {
            return Err(node);
        }
        let mut joined = std::mem::take(&mut neighbours[node]);
        joined.remove(&node);
        for &other in &joined {
            let was_waiting = waiting.remove(&(cost(&neighbours[other]), other));
            neighbours[other].remove(&node);
            neighbours[other].extend(&joined);
            waiting.extend(was_waiting.then(|| (cost(&neighbours[other]), other)));
        }
        order.push(node);
    }
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let factors = [(vec![0], 0), (vec![0, 1], 2), (vec![1, 2], 8), (vec![0, 2], 14)];
        let plan = Plan::new(factors.map(|(nodes, first)| Factor { nodes, first }).into(), 18, &[2, 3, 2], 1)
            .unwrap();
        let run = |moved: usize, by: f64| {
            let mut slots: Vec<_> =
                (0..plan.slots).map(|slot| [0.1 + (slot * 7 % 10) as f64 / 11.0]).collect();
            slots[moved][0] += by;
            let totals = plan.run(&mut slots);
            (slots, totals)
        };
        let ((slots, totals), answer) = (run(0, 0.0), plan.result().start + 2);
        for (slot, found) in plan.gradient(&slots, &totals, 2)[..18].iter().enumerate() {
            let expected = (run(slot, 1e-6).0[answer][0] - run(slot, -1e-6).0[answer][0]) / 2e-6;
            assert!((found - expected).abs() < 1e-8, "slot {slot}: {found} against {expected}");
        }
    }
}
