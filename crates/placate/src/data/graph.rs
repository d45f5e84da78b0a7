//! Which areas neighbour which.

use std::collections::HashMap;
use std::sync::Arc;

use super::Precision;
use crate::{Error, Result, closest};

/// An area's boundary, for drawing: closed rings of (x, y), filled by the even-odd rule.
pub type Outline = Vec<Vec<[f64; 2]>>;

/// An undirected graph whose nodes have text ids.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "Parts", try_from = "Parts")]
pub struct Graph {
    ids: Vec<String>,
    positions: foldhash::HashMap<String, usize>,
    edges: Vec<(usize, usize)>,
    outlines: Vec<Outline>,
    notes: Vec<String>,
}

/// A graph as it is saved, without the index whose order would vary from run to run.
type Parts = (Vec<String>, Vec<(usize, usize)>, Vec<Outline>, Vec<String>);

impl From<Graph> for Parts {
    fn from(graph: Graph) -> Self {
        (graph.ids, graph.edges, graph.outlines, graph.notes)
    }
}

impl TryFrom<Parts> for Graph {
    type Error = Error;

    fn try_from((ids, edges, outlines, notes): Parts) -> Result<Self> {
        Ok(Self::new(ids, edges)?.with_outlines(outlines).with_notes(notes))
    }
}

impl Graph {
    /// A graph on `ids`, with edges as pairs of positions in it. An edge may be given in either
    /// direction or in both; one from a node to itself is ignored.
    ///
    /// # Errors
    /// If an id is repeated, or an edge is out of range.
    pub fn new(ids: Vec<String>, edges: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        let mut positions = HashMap::with_capacity_and_hasher(ids.len(), Default::default());
        for (position, id) in ids.iter().enumerate() {
            if positions.insert(id.clone(), position).is_some() {
                return Err(Error::input(format!("the graph has two areas called `{id}`"))
                    .help("give each its own id"));
            }
        }
        let mut edges: Vec<_> =
            edges.into_iter().filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))).collect();
        edges.sort_unstable();
        edges.dedup();
        match edges.iter().find(|edge| edge.1 >= ids.len()) {
            Some((a, b)) => {
                Err(Error::input(format!("edge ({a}, {b}) is outside a graph of {} areas", ids.len())))
            }
            None => Ok(Self { ids, positions, edges, outlines: Vec::new(), notes: Vec::new() }),
        }
    }

    /// The same graph with an outline for each node, in the order of its ids.
    pub fn with_outlines(self, outlines: Vec<Outline>) -> Self {
        Self { outlines, ..self }
    }

    /// Each node's outline; none if the graph did not come from a map.
    pub fn outlines(&self) -> &[Outline] {
        &self.outlines
    }

    /// Adds remarks on how the graph was made, which a term built on it passes on.
    pub fn with_notes(self, notes: Vec<String>) -> Self {
        Self { notes, ..self }
    }

    /// The remarks on how the graph was made.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The nodes' ids.
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// Where `id` stands among [`Graph::ids`].
    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// Each edge once, in order, with the smaller position first.
    pub fn edges(&self) -> &[(usize, usize)] {
        &self.edges
    }
}

/// What a term knows of its areas. A map needs it, since any of its properties could be the id.
#[derive(Debug, Clone, Copy, Default)]
pub struct Areas<'a> {
    /// The property that `id='...'` names.
    pub property: Option<&'a str>,
    /// The distinct ids in the data.
    pub ids: &'a [String],
}

/// Finds the graph that a formula names in `graph='...'`, whether in a file or in memory.
pub trait Graphs {
    /// The graph of this name.
    ///
    /// # Errors
    /// If there is none, or it cannot be read.
    fn graph(&self, name: &str) -> Result<Arc<Graph>>;

    /// The matrix that a formula names in `precision='...'`. Unless this is overridden, it is the
    /// Laplacian of the graph of that name.
    ///
    /// # Errors
    /// If there is none, or it cannot be read.
    fn precision(&self, name: &str) -> Result<Arc<Precision>> {
        Ok(Arc::new(Precision::laplacian(&*self.graph(name)?)))
    }

    /// The graph of this name, for a term with these areas. Terms call this, and only a source of
    /// maps, or a wrapper of one, needs to override it.
    ///
    /// # Errors
    /// As [`Graphs::graph`], or if it is not clear which property holds the ids.
    fn graph_for(&self, name: &str, _areas: Areas<'_>) -> Result<Arc<Graph>> {
        self.graph(name)
    }
}

impl Graphs for HashMap<String, Arc<Graph>> {
    fn graph(&self, name: &str) -> Result<Arc<Graph>> {
        self.get(name).cloned().ok_or_else(|| {
            Error::input(format!("no graph is called `{name}`"))
                .help(closest(name, self.keys().map(String::as_str)))
        })
    }
}
