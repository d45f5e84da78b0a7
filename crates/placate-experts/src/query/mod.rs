//! The probability of a node given evidence, by exact inference on each joint draw of the tables.

mod plan;

use placate::{Error, Result, Summary};
use plan::{Factor, MOST_WORK, Plan};
use rayon::prelude::*;

use crate::{Beliefs, Cell, Network, Setting};

/// The draws that are run side by side.
const LANES: usize = 8;

/// The answer to a query.
#[derive(Debug, Clone)]
pub struct Query {
    /// The posterior of the probability of each of the node's states.
    pub states: Vec<Summary>,
    /// The pooled cells that the answer rests on, each with its share of the uncertainty, largest first.
    /// A share is the variance that the cell alone gives the answer, to first order, over the sum of these.
    pub contributions: Vec<(Cell, f64)>,
    /// The cells that nobody gave, which were taken from the network file as if they were certain.
    pub from_file: Vec<Cell>,
}

/// The tables of some nodes, cut down to the evidence, as the first slots of a plan.
struct Inputs {
    /// Each slot's cell and state.
    entries: Vec<(Cell, usize)>,
    plan: Plan,
}

impl Beliefs {
    /// The distribution of `node` given `evidence`.
    ///
    /// # Errors
    /// If the evidence is impossible or holds the node itself, the query needs a cell that neither the
    /// experts nor the network file gave, or the network is too dense for exact inference.
    pub fn query(&self, node: usize, evidence: &[Setting]) -> Result<Query> {
        let network = self.network();
        let mut observed = vec![None; network.nodes().len()];
        evidence.iter().for_each(|setting| observed[setting.node] = Some(setting.state));
        if observed[node].is_some() {
            return Err(Error::input(format!(
                "`{}` is both asked about and given",
                network.nodes()[node].name
            ))
            .help("leave it out of the evidence"));
        }
        let ancestors = ancestors(network, node, &observed);
        let Inputs { entries, plan } =
            Inputs::new(network, &linked(network, &ancestors, node, &observed), node, &observed)?;
        let mut cells: Vec<Cell> = entries.iter().map(|entry| entry.0).collect();
        cells.dedup();
        let from_file = self.borrowed(cells)?;

        // Evidence that has no bearing on the node can still be impossible.
        let whole = Inputs::new(network, &ancestors, node, &observed).ok();
        let (means, totals) = self.at_mean(&entries, &plan);
        let is_impossible = |slots: &[[f64; 1]], plan: &Plan| slots[plan.result().start][0].is_nan();
        if is_impossible(&means, &plan)
            || whole.is_some_and(|all| is_impossible(&self.at_mean(&all.entries, &all.plan).0, &all.plan))
        {
            return Err(Error::input(format!(
                "the evidence `{}` has probability 0",
                network.spell(evidence)
            ))
            .help("leave out part of it, or look at the zeros in the network file"));
        }

        let series: Vec<_> = entries.iter().map(|&(cell, state)| self.draws_of(cell, state)).collect();
        let gradients: Vec<_> =
            (0..plan.result().len()).map(|state| plan.gradient(&means, &totals, state)).collect();
        let states =
            self.run(&plan, &means, &series).iter_mut().map(|draws| Summary::of_draws(draws)).collect();
        Ok(Query {
            states,
            contributions: self.contributions(&entries, &series, &means, &gradients),
            from_file,
        })
    }

    /// The slots after a run on the mean tables, and the run's totals. An unknown entry counts as possible.
    fn at_mean(&self, entries: &[(Cell, usize)], plan: &Plan) -> (Vec<[f64; 1]>, Vec<[f64; 1]>) {
        let mut slots: Vec<_> =
            entries.iter().map(|&(cell, state)| [self.mean(cell, state).unwrap_or(1.0)]).collect();
        slots.resize(plan.slots, [0.0]);
        let totals = plan.run(&mut slots);
        (slots, totals)
    }

    /// The draws of each state's probability.
    fn run(&self, plan: &Plan, means: &[[f64; 1]], series: &[Option<&[f64]>]) -> Vec<Vec<f64>> {
        let (count, fresh) = (self.draws(), || means.iter().map(|&[mean]| [mean; LANES]).collect::<Vec<_>>());
        let batch = |slots: &mut Vec<[f64; LANES]>, batch: usize| {
            for (slot, draws) in slots.iter_mut().zip(series) {
                if let Some(draws) = draws {
                    *slot = std::array::from_fn(|lane| draws[(batch * LANES + lane).min(count - 1)]);
                }
            }
            plan.run(slots);
            slots[plan.result()].to_vec()
        };
        let batches: Vec<_> =
            (0..count.div_ceil(LANES)).into_par_iter().with_min_len(16).map_init(fresh, batch).collect();
        (0..plan.result().len())
            .map(|state| batches.iter().flat_map(|batch| batch[state]).take(count).collect())
            .collect()
    }

    fn contributions(
        &self,
        entries: &[(Cell, usize)],
        series: &[Option<&[f64]>],
        means: &[[f64; 1]],
        gradients: &[Vec<f64>],
    ) -> Vec<(Cell, f64)> {
        let pooled: Vec<_> =
            series.iter().enumerate().filter_map(|(slot, draws)| Some((slot, (*draws)?))).collect();
        let variance = |own: &[(usize, &[f64])]| {
            let shift = |gradient: &[f64], draw: usize| {
                own.iter().map(|&(slot, draws)| gradient[slot] * (draws[draw] - means[slot][0])).sum::<f64>()
            };
            let squares = gradients
                .iter()
                .flat_map(|gradient| (0..self.draws()).map(|draw| shift(gradient, draw).powi(2)));
            (entries[own[0].0].0, squares.sum::<f64>())
        };
        let mut shares: Vec<_> =
            pooled.chunk_by(|a, b| entries[a.0].0 == entries[b.0].0).map(variance).collect();
        let total = shares.iter().map(|share| share.1).sum::<f64>().max(f64::MIN_POSITIVE);
        shares.iter_mut().for_each(|share| share.1 /= total);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}

impl Inputs {
    fn new(network: &Network, tables: &[usize], target: usize, observed: &[Option<usize>]) -> Result<Self> {
        let sizes: Vec<usize> = network.nodes().iter().map(|node| node.states.len()).collect();
        let allows = |node: usize, state: usize| observed[node].is_none_or(|seen| seen == state);
        let (mut entries, mut factors) = (Vec::new(), Vec::new());
        for &node in tables {
            factors.push(Factor {
                nodes: unobserved_family(network, node, observed).collect(),
                first: entries.len(),
            });
            for row in 0..network.rows(node) {
                if network.condition(node, row).iter().all(|parent| allows(parent.node, parent.state)) {
                    let states = (0..sizes[node]).filter(|&state| allows(node, state));
                    entries.extend(states.map(|state| (Cell { node, row: Some(row) }, state)));
                }
            }
        }
        let plan = Plan::new(factors, entries.len(), &sizes, target).map_err(|node| {
            Error::input(format!(
                "the network is too dense for exact inference: around node `{}`, each draw needs over {MOST_WORK} multiplications",
                network.nodes()[node].name
            ))
            .help("remove arrows near that node, or give evidence on its neighbours")
        })?;
        Ok(Self { entries, plan })
    }
}

fn unobserved_family(
    network: &Network,
    node: usize,
    observed: &[Option<usize>],
) -> impl Iterator<Item = usize> {
    network.nodes()[node].parents.iter().copied().chain([node]).filter(|&member| observed[member].is_none())
}

/// The target, the evidence and their ancestors. Every other table sums to 1.
fn ancestors(network: &Network, target: usize, observed: &[Option<usize>]) -> Vec<usize> {
    let mut needed: Vec<bool> =
        (0..observed.len()).map(|node| node == target || observed[node].is_some()).collect();
    for &node in network.order().iter().rev() {
        if needed[node] {
            network.nodes()[node].parents.iter().for_each(|&parent| needed[parent] = true);
        }
    }
    (0..needed.len()).filter(|&node| needed[node]).collect()
}

/// Those of `tables` that unobserved nodes link to the target. The others give a constant factor.
fn linked(network: &Network, tables: &[usize], target: usize, observed: &[Option<usize>]) -> Vec<usize> {
    let mut mentions = vec![Vec::new(); observed.len()];
    for &table in tables {
        unobserved_family(network, table, observed).for_each(|member| mentions[member].push(table));
    }
    let (mut kept, mut reached) = (vec![false; observed.len()], vec![target]);
    while let Some(node) = reached.pop() {
        for table in std::mem::take(&mut mentions[node]) {
            kept[table] = true;
            reached.extend(unobserved_family(network, table, observed));
        }
    }
    tables.iter().copied().filter(|&table| kept[table]).collect()
}
