//! A user's own sparse precision matrix.

use std::collections::BTreeMap;

use super::Graph;
use crate::{Error, Result};

/// A symmetric matrix whose rows have text ids.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "Parts", try_from = "Parts")]
pub struct Precision {
    graph: Graph,
    entries: Vec<(usize, usize, f64)>,
}

/// A matrix as it is saved, to be checked again when it is read.
type Parts = (Vec<String>, Vec<(usize, usize, f64)>);

impl From<Precision> for Parts {
    fn from(precision: Precision) -> Self {
        (precision.graph.ids().to_vec(), precision.entries)
    }
}

impl TryFrom<Parts> for Precision {
    type Error = Error;

    fn try_from((ids, entries): Parts) -> Result<Self> {
        Self::new(ids, entries)
    }
}

impl Precision {
    /// How far two numbers may differ, relatively, through being rounded when they were written.
    pub(crate) const ROUNDING: f64 = 1e-6;

    /// A matrix on `ids`, with entries as (row, column, value) by position. Give either each pair off
    /// the diagonal once, in any order, or the whole matrix.
    ///
    /// # Errors
    /// If an id or entry is repeated, an entry is out of range or not finite, or the matrix is not symmetric.
    pub fn new(ids: Vec<String>, entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        let name = |i: usize, j: usize| format!("entry (`{}`, `{}`)", ids[i], ids[j]);
        let mut given = BTreeMap::new();
        for (i, j, value) in entries {
            if i.max(j) >= ids.len() {
                return Err(Error::input(format!(
                    "entry ({i}, {j}) is outside a matrix of {} rows",
                    ids.len()
                )));
            } else if value != 0.0 && !(1e-100..1e100).contains(&value.abs()) {
                return Err(Error::input(format!("{} is {value:e}, outside 1e-100 to 1e100", name(i, j)))
                    .help("correct it, or rescale the matrix"));
            } else if given.insert((i, j), value).is_some() {
                return Err(Error::input(format!("{} is given twice", name(i, j))).help("give it once"));
            }
        }
        let is_whole = given.keys().any(|&(i, j)| i != j && given.contains_key(&(j, i)));
        let mut entries = Vec::new();
        for (&(i, j), &value) in &given {
            let mirror = given.get(&(j, i)).copied().unwrap_or(0.0);
            if is_whole && (value - mirror).abs() > Self::ROUNDING * value.abs() {
                let (own, other) = (name(i, j), name(j, i));
                return Err(Error::input(format!("{own} is {value}, but {other} is {mirror}"))
                    .help("give a symmetric matrix, or only one of its triangles"));
            } else if value != 0.0 && (i <= j || !is_whole) {
                entries.push((i.min(j), i.max(j), value));
            }
        }
        Ok(Self { graph: Graph::new(ids, entries.iter().map(|&(i, j, _)| (i, j)))?, entries })
    }

    /// A graph's Laplacian: each node's number of neighbours on the diagonal, and −1 for each edge.
    pub fn laplacian(graph: &Graph) -> Self {
        let mut entries: Vec<_> = (0..graph.ids().len()).map(|node| (node, node, 0.0)).collect();
        for &(a, b) in graph.edges() {
            entries[a].2 += 1.0;
            entries[b].2 += 1.0;
            entries.push((a, b, -1.0));
        }
        entries.retain(|entry| entry.2 != 0.0);
        Self { graph: graph.clone(), entries }
    }

    /// The ids, and which of them the matrix joins.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The entries of the upper triangle that are not zero.
    pub fn entries(&self) -> &[(usize, usize, f64)] {
        &self.entries
    }
}
