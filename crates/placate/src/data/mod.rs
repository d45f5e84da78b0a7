//! What a model is built from, held in memory: a table of rows, and neighbour graphs.

mod column;
mod graph;
mod table;
mod text;

pub use column::{Column, Levels};
pub use graph::{Graph, Graphs, Outline};
pub use table::Table;
pub use text::Text;
