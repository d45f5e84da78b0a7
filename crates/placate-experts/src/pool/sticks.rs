//! A distribution over K states as K − 1 proportions: each state's share of what those before it left.

use crate::{Network, Opinions, Setting};

/// Sums of typed probabilities that are closer than this are equal.
const EQUAL: f64 = 1e-9;

/// One such proportion of one cell, as the experts gave it.
pub(super) struct Stick {
    pub node: usize,
    /// Such as `wet=yes | rain=no`.
    pub label: String,
    /// Each expert's position and proportion.
    pub answers: Vec<(usize, f64)>,
}

/// A cell as its sticks.
pub(super) struct Broken {
    /// The states, in the order in which they are broken off.
    order: Vec<usize>,
    /// The position of the first stick, and how many there are: they end at one that nobody gave.
    first: usize,
    count: usize,
}

impl Broken {
    /// Breaks a cell's opinions, and appends its sticks to `sticks`.
    pub fn new(
        network: &Network,
        opinions: &Opinions,
        favourable: &[Setting],
        sticks: &mut Vec<Stick>,
    ) -> Self {
        let (node, given, first) = (opinions.cell.node, network.given(opinions.cell), sticks.len());
        let best = favourable.iter().find(|setting| setting.node == node).map_or(0, |setting| setting.state);
        // States are usually listed along a scale, so the others follow by their distance from the best.
        let mut order: Vec<usize> = (0..network.nodes()[node].states.len()).collect();
        order.sort_by_key(|state| state.abs_diff(best));
        for (place, &state) in order[..order.len() - 1].iter().enumerate() {
            let share = |(expert, own): &(usize, Vec<f64>)| Some((*expert, proportion(own, &order, place)?));
            let answers: Vec<_> = opinions.given.iter().filter_map(share).collect();
            if answers.is_empty() {
                break;
            }
            let event = network.spell(&[Setting { node, state }]);
            sticks.push(Stick {
                node,
                label: if given.is_empty() { event } else { format!("{event} | {given}") },
                answers,
            });
        }
        let count = sticks.len() - first;
        Self { order, first, count }
    }

    /// Whether the sticks determine every state.
    pub fn is_whole(&self) -> bool {
        self.count + 1 == self.order.len()
    }

    /// The draws of each state's probability, from those of every stick. A state left open has none.
    pub fn mend(&self, mut stick: impl FnMut(usize) -> Vec<f64>) -> Vec<Vec<f64>> {
        let (mut states, mut left) = (vec![Vec::new(); self.order.len()], Vec::new());
        for (place, &state) in self.order[..self.count].iter().enumerate() {
            states[state] = stick(self.first + place);
            left.resize(states[state].len(), 1.0);
            for (share, left) in states[state].iter_mut().zip(&mut left) {
                (*share, *left) = (*share * *left, (1.0 - *share) * *left);
            }
        }
        if self.is_whole() {
            states[self.order[self.count]] = left;
        }
        states
    }
}

/// The share of the state at `place`, unless a gap hides it or nothing is left to share.
fn proportion(probabilities: &[f64], order: &[usize], place: usize) -> Option<f64> {
    let own = probabilities[order[place]];
    let left = 1.0 - order[..place].iter().map(|&state| probabilities[state]).sum::<f64>();
    (left > EQUAL && !own.is_nan()).then(|| match own {
        _ if own < EQUAL => 0.0,
        _ if left - own < EQUAL => 1.0,
        _ => own / left,
    })
}
