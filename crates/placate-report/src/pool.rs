//! The report of a pool of opinions.

use placate::{Posterior, Result};
use placate_experts::{Beliefs, Cell, Consensus, Pool};

use crate::Report;
use crate::fit::parameter_sections;
use crate::intervals::{Interval, caterpillar, ranked};
use crate::network::diagram;
use crate::page::Section;

const MOST_NODES: usize = 60;
const MOST_CELLS: usize = 200;
/// The most intervals in one plot, which must fit on a sheet of paper.
const ONE_PLOT: usize = 40;

impl Report {
    /// The report of a pool, which opens with `findings`.
    ///
    /// # Errors
    /// If the posterior can no longer be computed.
    pub fn of_pool(pool: &Pool, findings: &[String]) -> Result<Self> {
        let mut experts = Section::new("Experts");
        let biases = pool.experts.iter().map(|expert| Interval::new(&expert.name, &expert.bias, |bias| bias));
        experts.say("What each expert adds to the logit of a favourable state. An optimist is above 0.");
        experts.show(2, ranked("Bias", "logits", biases.collect(), 0.0));
        let notes = Section::listing("Notes", &[&pool.notes[..], &pool.posterior.notes()].concat());
        let own = [
            Section::listing("Findings", findings),
            network(&pool.beliefs, &pool.consensus),
            consensus(pool),
            experts,
            notes,
        ];
        Self::of_opinions(&pool.posterior, own)
    }

    /// The part of [`Report::of_pool`] that can be made from a saved pool: the network, parameters and priors.
    ///
    /// # Errors
    /// As for that.
    pub fn of_beliefs(beliefs: &Beliefs, posterior: &Posterior) -> Result<Self> {
        Self::of_opinions(posterior, [network(beliefs, &[]), Section::listing("Notes", &posterior.notes())])
    }

    fn of_opinions(posterior: &Posterior, own: impl IntoIterator<Item = Section>) -> Result<Self> {
        let sections = own.into_iter().chain(parameter_sections(posterior)?).collect();
        Ok(Self::new("Pooled expert opinions".to_owned(), posterior, sections))
    }
}

fn network(beliefs: &Beliefs, consensus: &[Consensus]) -> Section {
    let (network, mut section) = (beliefs.network(), Section::new("Network"));
    let count = network.nodes().len();
    if count > MOST_NODES {
        section.say(format!("Networks of up to {MOST_NODES} nodes are drawn, and this one has {count}."));
        return section;
    }
    let first_state = |node: usize| {
        let is_overall = |own: &&Consensus| own.cell == Cell { node, row: None } && own.state == 0;
        // A query fails for a node whose probability the tables do not determine.
        let queried = beliefs.query(node, &[]).ok().map(|query| query.states[0]);
        queried.or_else(|| consensus.iter().find(is_overall).map(|own| own.probability))
    };
    let first_states: Vec<_> = (0..count).map(first_state).collect();
    section.say(
        "Each node shows the probability of its first state before any evidence, with its 95% interval. It comes \
         from the tables where they determine it, and otherwise from the answers about that node, if any.",
    );
    section.show(1, vec![diagram(network, &first_states)]);
    section
}

fn consensus(pool: &Pool) -> Section {
    let (network, mut section) = (pool.beliefs.network(), Section::new("Consensus"));
    let row = |own: &Consensus| {
        let (Cell { node, .. }, given) = (own.cell, network.given(own.cell));
        let (node, bar) = (&network.nodes()[node], if given.is_empty() { "" } else { " | " });
        let label = format!("{}={}{bar}{given}", node.name, node.states[own.state]);
        Interval { rival: Some(own.linear_pool), ..Interval::new(&label, &own.probability, |own| own) }
    };
    // Of two states, the second says nothing more.
    let is_shown = |own: &&Consensus| own.state == 0 || network.nodes()[own.cell.node].states.len() > 2;
    let rows: Vec<_> = pool.consensus.iter().filter(is_shown).take(MOST_CELLS).map(row).collect();
    let even = rows.len().div_ceil(rows.len().div_ceil(ONE_PLOT).max(1)).max(1);
    section.say(format!(
        "The pooled probability of each cell, up to {MOST_CELLS} of them, with its 95% interval. The ring is the plain \
         mean of the answers. All are in consensus.csv."
    ));
    section.show(
        1,
        rows.chunks(even).map(|rows| caterpillar("Consensus", "probability", rows, 0.0, 960.0)).collect(),
    );
    section
}
