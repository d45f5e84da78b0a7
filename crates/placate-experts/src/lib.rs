//! Pools expert opinions into a Bayesian network, and carries the uncertainty to every query.
//!
//! A [`Network`] and a table of [`Answers`] give a [`Pool`]: one Beta regression on `placate`'s engine,
//! in which each expert is a noisy, biased instrument. Its [`Beliefs`] answer a [`Query`].
//!
//! ```
//! use placate::data::{Column, Table};
//! use placate_experts::{Answers, Network, Pool, Reading, Settings};
//! use placate_io::Source;
//!
//! let network = Network::parse(Source { path: "edges".as_ref(), text: "rain -> wet" })?;
//! let table = Table::new(vec![
//!     Column::from_text("expert", ["a", "b", "c", "d"].into_iter().collect()),
//!     Column::from_numbers("rain", [0.2, 0.3, 0.25, 0.35]),
//!     Column::from_numbers("wet | rain=yes", [0.9, 0.95, 0.85, 1.0]),
//!     Column::from_numbers("wet | rain=no", [0.1, 0.2, 0.15, f64::NAN]),
//! ])?;
//! let answers = Answers::new(&table, &network, &Reading::default())?;
//! let pool = Pool::new(&network, &answers, &Settings::default())?;
//! let rain = pool.beliefs.query(network.node("rain")?, &network.settings("wet=yes")?)?.states[0];
//! assert!(rain.q025 < 0.7 && 0.7 < rain.q975);
//! # Ok::<(), placate::Error>(())
//! ```

mod answers;
mod beliefs;
mod format;
mod network;
mod output;
mod pool;
mod query;

pub use answers::{Answers, Opinions, Reading};
pub use beliefs::Beliefs;
pub use format::Format;
pub use network::{Cell, Network, Node, Setting};
pub use output::check_pool_folder;
pub use pool::{Consensus, Expert, Finding, Pool, Question, Settings};
pub use query::Query;
