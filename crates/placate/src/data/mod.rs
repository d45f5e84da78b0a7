//! What a model is built from, held in memory: a table of rows, neighbour graphs and precision matrices.

mod column;
mod graph;
mod precision;
mod table;
mod text;

pub use column::{Column, Levels};
pub use graph::{Areas, Graph, Graphs, Outline};
pub use precision::Precision;
pub use table::Table;
pub use text::Text;
