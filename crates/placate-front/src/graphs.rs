//! Graphs, maps and matrices from a host language, by the names that a formula gives them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use placate::data::{Areas, Column, Graph, Precision, Table};
use placate::{Error, Result, closest};
use placate_io::{Contiguity, GraphFiles, Map, is_map, read_graph, read_map};

type Entries = Vec<(usize, usize, f64)>;

/// What `graph=` or `precision=` can name.
#[derive(Debug, Clone)]
pub struct Structure(Form);

#[derive(Debug, Clone)]
enum Form {
    Graph(Arc<Graph>),
    Map(Arc<Map>),
    /// Not yet checked: weights that make a good graph need not be symmetric.
    Matrix(Arc<(Vec<String>, Entries)>),
}

impl From<Arc<Graph>> for Structure {
    fn from(graph: Arc<Graph>) -> Self {
        Self(Form::Graph(graph))
    }
}

impl Structure {
    /// A graph of pairs of positions in `ids`: each link once, or every link in both directions.
    ///
    /// # Errors
    /// If an id is missing or repeated, a position is out of range, or only some links are returned.
    pub fn links(ids: &Column, pairs: Vec<(usize, usize)>) -> Result<Self> {
        linked(spelt(ids)?, pairs).map(Self::from)
    }

    /// A sparse matrix, by position in `ids`. As a graph, every entry but 0 is a link.
    ///
    /// # Errors
    /// If an id is missing.
    pub fn matrix(ids: &Column, entries: Vec<(usize, usize, f64)>) -> Result<Self> {
        Ok(Self(Form::Matrix(Arc::new((spelt(ids)?, entries)))))
    }

    /// A map, any of whose `properties` may hold the ids.
    ///
    /// # Errors
    /// As for [`Map::from_wkb`].
    pub fn polygons(name: &str, wkb: &[Vec<u8>], properties: &Table) -> Result<Self> {
        Ok(Self(Form::Map(Arc::new(Map::from_wkb(name, wkb, properties)?))))
    }

    /// The graph or map in a file.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self(if is_map(path) {
            Form::Map(read_map(path)?.into())
        } else {
            Form::Graph(read_graph(path)?.into())
        }))
    }

    /// Which areas are neighbours.
    ///
    /// # Errors
    /// For a map, which needs [`Structure::neighbours`], or a matrix that is not a graph.
    pub fn graph(&self) -> Result<Arc<Graph>> {
        match &self.0 {
            Form::Graph(graph) => Ok(graph.clone()),
            Form::Map(_) => Err(Error::input("it is not known which of the map's columns names its areas")
                .help("make a graph of the map, with that column as its `id`")),
            Form::Matrix(matrix) if matrix.1.iter().any(|entry| entry.2.is_nan()) => {
                Err(Error::input("the matrix has a missing entry")
                    .help("write 0 where areas are not neighbours"))
            }
            Form::Matrix(matrix) => {
                let pairs = matrix.1.iter().filter(|entry| entry.2 != 0.0).map(|&(a, b, _)| (a, b));
                linked(matrix.0.clone(), pairs.collect())
            }
        }
    }

    /// The graph of a map whose column `id` names the areas, and an account of it.
    ///
    /// # Errors
    /// If this is not a map, or as for [`Map::neighbours`].
    pub fn neighbours(&self, id: &str, contiguity: &Contiguity) -> Result<(Arc<Graph>, String)> {
        let Form::Map(map) = &self.0 else {
            return Err(Error::input("this is not a map")
                .help("give polygons: a `.geojson`, `.json`, `.shp` or `.gpkg` file, or a table of them"));
        };
        let found = map.neighbours(id, contiguity)?;
        let counts = format!(
            "areas: {}, links: {}, islands: {} ({} contiguity, within {:.1e} map units)",
            found.graph.ids().len(),
            found.graph.edges().len(),
            found.islands.len(),
            format!("{:?}", contiguity.rule).to_lowercase(),
            found.snap
        );
        let advice = "To join an island, give it a link, or raise the snap above its gap.".to_owned();
        let lines = [counts].into_iter().chain(found.notes()).chain(found.islands.first().map(|_| advice));
        Ok((Arc::new(found.graph), lines.map(|line| line + "\n").collect()))
    }
}

fn spelt(ids: &Column) -> Result<Vec<String>> {
    match (0..ids.rows()).find(|&row| ids.is_missing(row)) {
        Some(row) => {
            Err(Error::input(format!("area {} of the graph has no id", row + 1)).help("give it one"))
        }
        None => Ok((0..ids.rows()).map(|row| ids.cell(row).into_owned()).collect()),
    }
}

fn linked(ids: Vec<String>, mut pairs: Vec<(usize, usize)>) -> Result<Arc<Graph>> {
    let graph = Graph::new(ids, pairs.iter().copied())?;
    pairs.retain(|(a, b)| a != b);
    pairs.sort_unstable();
    pairs.dedup();
    let is_whole = pairs.len() > graph.edges().len();
    match pairs.iter().find(|&&(a, b)| is_whole && pairs.binary_search(&(b, a)).is_err()) {
        Some(&(a, b)) => {
            let (a, b) = (&graph.ids()[a], &graph.ids()[b]);
            Err(Error::input(format!("`{a}` has `{b}` as a neighbour, but `{b}` does not have `{a}`"))
                .help("make the graph symmetric; nearest neighbours seldom are"))
        }
        None => Ok(Arc::new(graph)),
    }
}

/// A graph with its outlines, for another process.
pub fn graph_to_bytes(graph: &Graph) -> Vec<u8> {
    postcard::to_allocvec(graph).expect("a vector takes any bytes")
}

/// The graph that [`graph_to_bytes`] sent.
///
/// # Errors
/// If the bytes are anything else.
pub fn graph_from_bytes(bytes: &[u8]) -> Result<Arc<Graph>> {
    postcard::from_bytes(bytes)
        .map_err(|_| Error::input("the graph is cut short or damaged").help("make it again"))
}

/// Structures by name. Any other name is a file's.
#[derive(Debug, Clone, Default)]
pub struct Graphs {
    given: BTreeMap<String, Structure>,
    files: Arc<GraphFiles>,
}

impl Graphs {
    /// Lets a formula name `structure`.
    pub fn insert(&mut self, name: String, structure: Structure) {
        self.given.insert(name, structure);
    }

    /// `None` for a file's name. One that is neither is more likely a slip for a given name.
    fn find(&self, name: &str) -> Result<Option<&Structure>> {
        match self.given.get(name) {
            None if !self.given.is_empty() && !name.contains(['.', '/']) && !Path::new(name).exists() => {
                Err(Error::input(format!("no graph or file is called `{name}`"))
                    .help(closest(name, self.given.keys().map(String::as_str))))
            }
            found => Ok(found),
        }
    }
}

impl placate::data::Graphs for Graphs {
    fn graph(&self, name: &str) -> Result<Arc<Graph>> {
        self.graph_for(name, Areas::default())
    }

    fn graph_for(&self, name: &str, areas: Areas<'_>) -> Result<Arc<Graph>> {
        match self.find(name)? {
            None => self.files.graph_for(name, areas),
            Some(Structure(Form::Map(map))) => map.graph(map.property_for(areas)?).map(Arc::new),
            Some(_) if areas.property.is_some() => {
                Err(Error::input(format!("`id=` picks a property of a map, but `{name}` is not a map"))
                    .help("remove it: a list of neighbours has only one set of ids"))
            }
            Some(structure) => structure.graph().map_err(|error| error.within(format_args!("`{name}`"))),
        }
    }

    fn precision(&self, name: &str) -> Result<Arc<Precision>> {
        let precision = match self.find(name)? {
            None => return self.files.precision(name),
            Some(Structure(Form::Matrix(matrix))) => {
                Precision::new(matrix.0.clone(), matrix.1.iter().copied())
            }
            Some(_) => {
                Err(Error::input("this is a graph, and not a matrix").help("give a matrix, or use `besag`"))
            }
        };
        precision.map(Arc::new).map_err(|error| error.within(format_args!("`{name}`")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_given_once_or_all_both_ways() {
        let ids = Column::from_numbers("id", [10.0, 20.0, 30.0]);
        let edges = |pairs: &[_]| Ok(Structure::links(&ids, pairs.to_vec())?.graph()?.edges().to_vec());
        assert_eq!(edges(&[(1, 0), (1, 2)]), Ok(vec![(0, 1), (1, 2)]));
        assert_eq!(edges(&[(1, 0), (0, 1), (2, 2)]), Ok(vec![(0, 1)]));
        let error: Error = edges(&[(1, 0), (0, 1), (2, 1)]).unwrap_err();
        assert!(error.to_string().starts_with("`30` has `20` as a neighbour"));
        assert!(edges(&[(0, 3)]).is_err());
    }
}
