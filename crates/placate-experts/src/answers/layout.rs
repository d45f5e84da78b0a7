//! Finds each answer in a long or a wide table, and what it is an answer to.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use placate::data::{Column, Table};
use placate::{Error, Result};

use super::Reading;
use crate::network::find;
use crate::{Cell, Network};

/// One number in the table.
pub(crate) struct Reply {
    pub row: usize,
    pub column: usize,
    pub cell: Cell,
    pub state: usize,
    /// The probability, once the scale is settled.
    pub value: f64,
}

impl Reply {
    pub fn place(&self, table: &Table) -> String {
        format!("column `{}`, row {}", table.columns()[self.column].name(), table.row_numbers()[self.row])
    }
}

pub(super) struct Layout<'a> {
    pub expert: &'a Column,
    pub replies: Vec<Reply>,
    pub notes: Vec<String>,
}

impl<'a> Layout<'a> {
    pub fn new(table: &'a Table, network: &Network, reading: &Reading) -> Result<Self> {
        let columns = table.columns();
        let position = |name| find(name, columns.iter().map(Column::name));
        let named = |name| table.column(position(name).map_or(name, |found| columns[found].name()));
        let expert = named("expert")?;
        let describing: Vec<&str> =
            reading.covariates.iter().chain(&reading.group).map(String::as_str).collect();
        describing.iter().try_for_each(|name| table.column(name).map(drop))?;
        let others = columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.name() != expert.name() && !describing.contains(&column.name()));
        let is_long = ["node", "probability"]
            .iter()
            .any(|name| position(name).is_some() && network.node(name).is_err());
        let (replies, notes) = if is_long {
            let optional = |name| position(name).map(|_| named(name)).transpose();
            named("probability")?;
            let keys = [Some(named("node")?), optional("given")?, optional("state")?];
            let used = ["node", "given", "state", "probability"].map(position);
            let unused: Vec<_> = others
                .filter(|column| !used.contains(&Some(column.0)))
                .map(|column| column.1.name())
                .collect();
            let note =
                (!unused.is_empty()).then(|| format!("columns that are not used: {}", unused.join(", ")));
            (long(table, keys, used[3].unwrap_or(0), network)?, Vec::from_iter(note))
        } else {
            (wide(table, others, network)?, Vec::new())
        };
        if replies.is_empty() {
            return Err(
                Error::input("there are no answers").help("give the columns `expert,node,probability`")
            );
        }
        Ok(Self { expert, replies, notes })
    }
}

fn long(table: &Table, keys: [Option<&Column>; 3], column: usize, network: &Network) -> Result<Vec<Reply>> {
    let (mut known, mut replies) = (HashMap::default(), Vec::new());
    for row in (0..table.rows()).filter(|&row| !table.columns()[column].is_missing(row)) {
        let &mut (cell, state) =
            match known.entry(keys.map(|key| key.map(|key| key.cell(row)).unwrap_or_default())) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let [node, given, state] = entry.key();
                    let found = subject(network, node, given, state)
                        .map_err(|error| error.within(format_args!("row {}", table.row_numbers()[row])))?;
                    entry.insert(found)
                }
            };
        replies.push(Reply { row, column, cell, state, value: f64::NAN });
    }
    Ok(replies)
}

fn wide<'a>(
    table: &Table,
    columns: impl Iterator<Item = (usize, &'a Column)>,
    network: &Network,
) -> Result<Vec<Reply>> {
    let mut replies = Vec::new();
    for (column, values) in columns {
        let heading = values.name();
        let (event, given) = heading.split_once('|').unwrap_or((heading, ""));
        let (node, state) = event.split_once('=').unwrap_or((event, ""));
        let (cell, state) = subject(network, node.trim(), given, state.trim()).map_err(|error| {
            error
                .within(format_args!("column `{heading}`, which is not the expert, a covariate or the group"))
        })?;
        let rows = (0..table.rows()).filter(|&row| !values.is_missing(row));
        replies.extend(rows.map(|row| Reply { row, column, cell, state, value: f64::NAN }));
    }
    Ok(replies)
}

/// The cell and state that an answer is about.
fn subject(network: &Network, name: &str, given: &str, state: &str) -> Result<(Cell, usize)> {
    let (node, settings) = (network.node(name)?, network.settings(given)?);
    let own = &network.nodes()[node];
    let state = match state {
        "" if own.states.len() == 2 => 0,
        "" => {
            return Err(Error::input(format!(
                "node `{name}` has {} states, and the answer names none",
                own.states.len()
            ))
            .help(format!("add a column `state`, or head the column `{name}={}`", own.states[0])));
        }
        label => network.state(node, label)?,
    };
    if settings.is_empty() {
        return Ok((Cell { node, row: own.parents.is_empty().then_some(0) }, state));
    }
    let state_of =
        |&parent: &usize| settings.iter().find(|setting| setting.node == parent).map(|setting| setting.state);
    match own.parents.iter().map(state_of).collect::<Option<Vec<_>>>() {
        Some(states) if states.len() == settings.len() => {
            Ok((Cell { node, row: Some(network.row(node, states)) }, state))
        }
        _ => Err(Error::input(format!("`{}` does not set exactly the parents of `{name}`", given.trim()))
            .help(match own.parents[..] {
                [] => "it has none, so give no condition".to_owned(),
                _ => format!("write, for instance, `{}`", network.given(Cell { node, row: Some(0) })),
            })),
    }
}
