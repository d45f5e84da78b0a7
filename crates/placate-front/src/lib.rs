//! What the command, the Python package and the R package share, so that each only converts values.
//!
//! [`Cells`] and [`Structure`]s go in; [`Frame`]s, text and bytes come out. Nearly every call uses the current
//! `rayon` pool, so a host that must stay responsive, or may fork, makes it inside [`run`].
//!
//! ```
//! use placate_front::{Cells, Fit, Graphs, Method, Specification, Table, column, run};
//!
//! let labels = vec!["placebo".to_owned(), "drug".to_owned()];
//! let table = Table::new(vec![
//!     column("cases", Cells::Numbers(vec![12.0, 15.0, 4.0, 6.0]))?,
//!     column("arm", Cells::Categories { labels, codes: vec![0, 0, 1, 1] })?,
//! ])?;
//! let specification = Specification::new("cases ~ arm", "poisson");
//! let fit = run(None, |_| false, move |job| {
//!     Fit::new(&specification, &table, &Graphs::default(), job.options(Method::Auto, 1))
//! })?;
//! assert!(fit.is_some_and(|fit| fit.parameter("arm[drug]").is_some_and(|effect| effect.q975 < 0.0)));
//! # Ok::<(), placate_front::Error>(())
//! ```

mod columns;
mod compare;
mod effects;
mod expected;
mod experts;
mod fit;
mod graphs;
mod job;
mod model;
mod predict;
mod prior;
mod sensitivity;
mod summary;
mod unsupported;
mod wait;
mod watch;
mod wording;

pub use columns::{columns_for, read_for};
pub use compare::compare;
pub use effects::TermEffects;
pub use expected::{Counts, expected};
pub use experts::{Answer, Beliefs, Pool, Pooling};
pub use fit::{Fit, score_totals, write_report};
pub use graphs::{Graphs, Structure, graph_from_bytes, graph_to_bytes};
pub use job::{Job, attend, run};
pub use model::Model;
pub use placate::data::{Column, Graph, Table};
pub use placate::{
    Conflict, Contrast, Error, Method, Options, Result, Scale, Scores, Size, Specification, Standardisation,
    Verdict, families,
};
pub use placate_experts::Reading;
pub use placate_io::{
    Cells, Contiguity, Frame, LevelColumn, LevelValues, Rule, Values, column, read_table, write_graph,
};
pub use predict::{Draws, Predict};
pub use prior::{About, Prior};
pub use wait::Stage;
pub use watch::announce;
pub use wording::{UNRELIABLE, message, printable};

/// The result of an enquiry, for programs and for people.
#[derive(Debug, Clone, PartialEq)]
pub struct Findings {
    /// Every number.
    pub table: Frame,
    /// The main ones, and what they mean.
    pub text: String,
}
