//! From what a file says to a checked network. Every format comes this way.

use foldhash::{HashMap, HashSet};
use placate::{Error, Result};
use placate_io::Source;

use super::{Cell, Network, Node};

const MOST_NODES: usize = 10_000;
/// The most probabilities in all the tables together.
const MOST_ENTRIES: usize = 1 << 22;
/// How far each probability may have been moved by rounding: half a percentage point.
const ROUNDING: f64 = 0.005;

/// A network as a file states it. Each part carries the byte at which it stands.
#[derive(Default)]
pub(crate) struct Draft {
    nodes: Vec<(usize, String, Vec<String>)>,
    families: Vec<Family>,
}

struct Family {
    at: usize,
    child: String,
    parents: Vec<String>,
    entries: Vec<(usize, Entry, Vec<f64>)>,
}

/// Which part of a table a list of numbers fills.
pub(crate) enum Entry {
    /// All of it, one row after another.
    Rows,
    /// All of it, one state after another.
    Columns,
    /// The row in which the parents have these states.
    Row(Vec<String>),
    /// Every row that is not otherwise given.
    Default,
}

/// Whether these add up to 1, but for rounding.
pub(crate) fn is_distribution(probabilities: &[f64]) -> bool {
    let slack = (ROUNDING * probabilities.len() as f64).min(0.05) + 1e-12;
    (probabilities.iter().sum::<f64>() - 1.0).abs() <= slack
}

impl Draft {
    pub fn declare(&mut self, at: usize, name: String, states: Vec<String>) {
        self.nodes.push((at, name, states));
    }

    pub fn declares(&self, name: &str) -> bool {
        self.nodes.iter().take(MOST_NODES).any(|node| node.1 == name)
    }

    pub fn define(
        &mut self,
        at: usize,
        child: String,
        parents: Vec<String>,
        entries: Vec<(usize, Entry, Vec<f64>)>,
    ) {
        self.families.push(Family { at, child, parents, entries });
    }

    pub fn finish(self, source: Source) -> Result<Network> {
        let mut network = declared(self.nodes, source)?;
        let (mut places, mut children, mut entries) = (vec![None; network.nodes.len()], Vec::new(), 0usize);
        for Family { at, child, parents, .. } in &self.families {
            let find = |name: &String| network.node(name).map_err(|error| source.locate(*at, error));
            let (node, parents) = (find(child)?, parents.iter().map(find).collect::<Result<Vec<_>>>()?);
            if places[node].replace(*at).is_some() {
                return Err(source
                    .error_at(*at, format!("node `{child}` has a second table"))
                    .help("keep one"));
            }
            if parents.iter().collect::<HashSet<_>>().len() < parents.len() {
                return Err(source
                    .error_at(*at, format!("node `{child}` has the same parent twice"))
                    .help("list it once"));
            }
            let sizes = parents.iter().chain([&node]).map(|&member| network.nodes[member].states.len());
            entries = entries.saturating_add(sizes.fold(1, usize::saturating_mul));
            if entries > MOST_ENTRIES {
                let message = format!(
                    "the network is too dense: with the {} parents of `{child}`, its tables pass {MOST_ENTRIES} entries",
                    parents.len()
                );
                return Err(source.error_at(*at, message).help("gather parents under intermediate nodes"));
            }
            network.nodes[node].parents = parents;
            children.push(node);
        }
        network.order = order(&network).map_err(|cycle| {
            let names: Vec<_> = cycle.iter().map(|&node| network.nodes[node].name.as_str()).collect();
            source
                .error_at(
                    places[cycle[0]].unwrap_or(0),
                    format!("the arrows form a cycle: {}", names.join(" -> ")),
                )
                .help("remove or reverse one of them")
        })?;
        for (family, node) in
            self.families.iter().zip(children).filter(|(family, _)| !family.entries.is_empty())
        {
            network.set_table(node, table(&network, node, family, source)?);
        }
        Ok(network)
    }
}

fn declared(drafts: Vec<(usize, String, Vec<String>)>, source: Source) -> Result<Network> {
    if !(1..=MOST_NODES).contains(&drafts.len()) {
        return Err(source
            .error(format!("the network has {} nodes", drafts.len()))
            .help(format!("it needs at least one, and at most {MOST_NODES}")));
    }
    let (mut nodes, mut positions) = (Vec::new(), HashMap::default());
    for (at, name, states) in drafts {
        let refuse = |fault, help| Err(source.error_at(at, format!("node `{name}` {fault}")).help(help));
        let is_unprintable = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
        if states.iter().chain([&name]).any(|label| label.is_empty() || label.contains(is_unprintable)) {
            return refuse("has a name or state that is empty or unprintable", "rename it");
        }
        if states.len() < 2 {
            return refuse("has fewer than two states", "list its states; only discrete nodes are read");
        }
        if states.iter().collect::<HashSet<_>>().len() < states.len() {
            return refuse("has two states of one name", "rename one of them");
        }
        if positions.insert(name.clone(), nodes.len()).is_some() {
            return refuse("is declared twice", "rename one of them");
        }
        nodes.push(Node { name, states, parents: Vec::new(), table: None });
    }
    Ok(Network { nodes, positions, order: Vec::new() })
}

/// The nodes, each after its parents; or else a cycle, with its first node repeated.
fn order(network: &Network) -> std::result::Result<Vec<usize>, Vec<usize>> {
    let count = network.nodes.len();
    let (mut order, mut seen, mut done) = (Vec::new(), vec![false; count], vec![false; count]);
    for start in 0..count {
        let mut path = Vec::from_iter((!done[start]).then_some(start));
        while let Some(&node) = path.last() {
            seen[node] = true;
            match network.nodes[node].parents.iter().find(|&&parent| !done[parent]) {
                Some(&parent) if seen[parent] => {
                    let below = path.into_iter().rev().take_while(|&node| node != parent);
                    return Err([parent].into_iter().chain(below).chain([parent]).collect());
                }
                Some(&parent) => path.push(parent),
                None => {
                    done[node] = true;
                    order.extend(path.pop());
                }
            }
        }
    }
    Ok(order)
}

fn table(network: &Network, node: usize, family: &Family, source: Source) -> Result<Vec<f64>> {
    let (states, count) = (network.nodes[node].states.len(), network.rows(node));
    let label = |row| network.label(Cell { node, row: Some(row) });
    let (mut rows, mut default) = (vec![None; count], None);
    for (at, entry, values) in &family.entries {
        let wanted = if matches!(entry, Entry::Rows | Entry::Columns) { states * count } else { states };
        if values.len() != wanted {
            let message = format!(
                "node `{}` needs {wanted} probabilities here, but has {}",
                family.child,
                values.len()
            );
            return Err(source.error_at(*at, message).help("give one for each state, in each row"));
        }
        let mut put = |row: usize, values: Vec<f64>| match rows[row].replace((*at, values)) {
            Some(_) => Err(source.error_at(*at, format!("`{}` is given twice", label(row))).help("keep one")),
            None => Ok(()),
        };
        match entry {
            Entry::Rows => {
                values.chunks(states).enumerate().try_for_each(|(row, own)| put(row, own.to_vec()))?
            }
            Entry::Columns => (0..count)
                .try_for_each(|row| put(row, values[row..].iter().step_by(count).copied().collect()))?,
            Entry::Row(labels) => put(
                labelled_row(network, node, labels).map_err(|error| source.locate(*at, error))?,
                values.clone(),
            )?,
            Entry::Default => default = Some((*at, values.clone())),
        }
    }
    let mut table = Vec::new();
    for (row, given) in rows.iter().enumerate() {
        let (at, values) = given.as_ref().or(default.as_ref()).ok_or_else(|| {
            source.error_at(family.at, format!("`{}` is not given", label(row))).help("add that row")
        })?;
        if !is_distribution(values) || values.iter().any(|value| !(0.0..=1.0).contains(value)) {
            return Err(source
                .error_at(*at, format!("`{}` has the probabilities {values:?}", label(row)))
                .help("each must lie between 0 and 1, and they must add up to 1"));
        }
        // A row that is right but for the last bit is left alone, so that it is written as it was read.
        let total =
            Some(values.iter().sum::<f64>()).filter(|total| (total - 1.0).abs() > 1e-14).unwrap_or(1.0);
        table.extend(values.iter().map(|value| value / total));
    }
    Ok(table)
}

fn labelled_row(network: &Network, node: usize, labels: &[String]) -> Result<usize> {
    let Node { name, parents, .. } = &network.nodes[node];
    if labels.len() != parents.len() {
        return Err(Error::input(format!(
            "the row names {} states, but `{name}` has {} parents",
            labels.len(),
            parents.len()
        ))
        .help("name one state of each parent"));
    }
    let states = parents.iter().zip(labels).map(|(&parent, label)| network.state(parent, label));
    Ok(network.row(node, states.collect::<Result<Vec<_>>>()?))
}
