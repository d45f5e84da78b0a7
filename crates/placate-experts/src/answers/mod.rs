//! What the experts said, checked against the network.

mod layout;
mod panel;
mod scale;

use std::path::Path;

use layout::{Layout, Reply};
pub(crate) use panel::Panel;
use placate::data::Table;
use placate::{Error, Result};

use crate::network::is_distribution;
use crate::{Cell, Network};

/// How to read a table of answers.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// Whether every answer is a percentage. Otherwise the numbers tell, and a mix is refused.
    pub percent: bool,
    /// Columns that describe the experts and may explain their bias: numbers, or categories.
    pub covariates: Vec<String>,
    /// A column that puts the experts in groups, whose members may share a bias.
    pub group: Option<String>,
}

/// All the opinions on one cell.
#[derive(Debug, Clone, PartialEq)]
pub struct Opinions {
    /// The cell.
    pub cell: Cell,
    /// Each expert's position, and their probability for each state: NaN where it is neither given nor implied.
    pub given: Vec<(usize, Vec<f64>)>,
}

/// A panel's answers.
#[derive(Debug, Clone)]
pub struct Answers {
    pub(crate) panel: Panel,
    pub(crate) cells: Vec<Opinions>,
    pub(crate) notes: Vec<String>,
}

impl Answers {
    /// Reads a CSV file, as [`Answers::new`] reads a table.
    ///
    /// # Errors
    /// If the file cannot be read, or as for [`Answers::new`].
    pub fn read(path: &Path, network: &Network, reading: &Reading) -> Result<Self> {
        Self::new(&placate_io::read_table(path)?, network, reading)
            .map_err(|error| error.within(format_args!("`{}`", path.display())))
    }

    /// Reads answers in long form (`expert,node,probability`, and perhaps `given` and `state`) or wide
    /// form (`expert`, and columns such as `wet` or `wet=yes | rain=no`).
    ///
    /// # Errors
    /// If a node or state is unknown, a cell is answered twice by one expert, a number is not a
    /// probability, percentages are mixed with proportions, or an expert's states do not add up to 1.
    pub fn new(table: &Table, network: &Network, reading: &Reading) -> Result<Self> {
        let Layout { expert, mut replies, mut notes } = Layout::new(table, network, reading)?;
        if scale::to_proportions(&mut replies, table, reading.percent)? {
            notes.push("the answers are read as percentages".to_owned());
        }
        let (panel, experts) = Panel::new(table, expert, &replies, reading)?;
        replies.sort_by_key(|reply| (reply.cell, experts[reply.row], reply.state));
        let opinions = |replies: &[Reply]| {
            let opinion = |own: &[Reply]| {
                let expert = experts[own[0].row];
                Ok((expert, distribution(own, &panel.names[expert], network, table)?))
            };
            let given = replies
                .chunk_by(|a, b| experts[a.row] == experts[b.row])
                .map(opinion)
                .collect::<Result<_>>()?;
            Ok(Opinions { cell: replies[0].cell, given })
        };
        let cells = replies.chunk_by(|a, b| a.cell == b.cell).map(opinions).collect::<Result<_>>()?;
        Ok(Self { panel, cells, notes })
    }

    /// The names of the experts who answered anything, sorted.
    pub fn experts(&self) -> &[String] {
        &self.panel.names
    }

    /// The cells that anyone answered, in the network's order.
    pub fn cells(&self) -> &[Opinions] {
        &self.cells
    }
}

/// One expert's replies on one cell, sorted by state, with the last state filled in if only it is missing.
fn distribution(replies: &[Reply], expert: &str, network: &Network, table: &Table) -> Result<Vec<f64>> {
    let cell = replies[0].cell;
    if let Some([first, again]) = replies.windows(2).find(|pair| pair[0].state == pair[1].state) {
        let message = format!(
            "expert `{expert}` has already answered `{}`, in {}",
            network.label(cell),
            first.place(table)
        );
        return Err(Error::input(message).within(again.place(table)).help("keep one of the two answers"));
    }
    let mut probabilities = vec![f64::NAN; network.nodes()[cell.node].states.len()];
    replies.iter().for_each(|reply| probabilities[reply.state] = reply.value);
    let (total, gaps) =
        (replies.iter().map(|reply| reply.value).sum::<f64>(), probabilities.len() - replies.len());
    if gaps == 0 || total >= 1.0 {
        probabilities.iter_mut().for_each(|value| *value = value.max(0.0));
        if !is_distribution(&probabilities) {
            let message = format!(
                "the states that expert `{expert}` gave for `{}` add up to {total:.3}",
                network.label(cell)
            );
            return Err(Error::input(message)
                .within(replies[0].place(table))
                .help("they must add up to 1; one may be left out"));
        }
        probabilities.iter_mut().for_each(|value| *value /= total);
    } else if gaps == 1 {
        probabilities.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 1.0 - total);
    }
    Ok(probabilities)
}
