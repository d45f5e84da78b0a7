//! Reads neighbour graphs.

mod edges;
mod lists;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use placate::Result;
use placate::data::{Graph, Graphs, Precision};

use crate::source::Source;

/// Reads a graph from a GAL file (`.gal`), an INLA file (`.graph`, `.adj`) or an edge list (`.csv`,
/// `.tsv`). With any other extension the first line decides. Ids are kept as written.
///
/// # Errors
/// If the file cannot be read, or contradicts itself: a count that is wrong, a neighbour without a
/// record, a record that is repeated, or a link that only one of its two areas lists.
pub fn read_graph(path: &Path) -> Result<Graph> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    Source::read(path, |source| match extension.as_str() {
        "gal" | "graph" | "adj" => lists::parse(source),
        "csv" | "tsv" => edges::parse(source),
        _ if source.text.trim_start().starts_with(['{', '[', '<']) => Err(source
            .error("this is not a list of neighbours")
            .help("give a GAL file, an INLA graph or a CSV file of edges")),
        _ if lists::has_header(source) => lists::parse(source),
        _ => edges::parse(source),
    })
}

/// Graphs and precision matrices named by their paths, relative to the working directory. Each graph is read once.
#[derive(Debug, Default)]
pub struct GraphFiles {
    read: Mutex<HashMap<String, Arc<Graph>>>,
}

impl Graphs for GraphFiles {
    fn graph(&self, name: &str) -> Result<Arc<Graph>> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if !read.contains_key(name) {
            read.insert(name.to_owned(), Arc::new(read_graph(Path::new(name))?));
        }
        read.graph(name)
    }

    fn precision(&self, name: &str) -> Result<Arc<Precision>> {
        crate::read_precision(Path::new(name)).map(Arc::new)
    }
}
