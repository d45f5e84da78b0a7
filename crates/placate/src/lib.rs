//! Latent Gaussian models with penalised-complexity priors.
//!
//! Data flows one way: a [`Specification`] and a [`data::Table`] build a [`Model`], which is fitted to
//! give a [`Posterior`]. This crate reads and writes no files; `placate-io` does.
//!
//! ```
//! use std::collections::HashMap;
//!
//! use placate::data::{Column, Table};
//! use placate::{Options, Specification};
//!
//! let table = Table::new(vec![
//!     Column::from_numbers("cases", [3.0, 5.0, 11.0, 9.0, 4.0, 6.0]),
//!     Column::from_text("clinic", ["a", "a", "b", "b", "c", "c"].into_iter().collect()),
//! ])?;
//! let model = Specification::new("cases ~ (1 | clinic)", "poisson")
//!     .prior("P(clinic.sd > 1) = 0.01")
//!     .build(&table, &HashMap::new())?;
//! let posterior = model.fit(Options::default())?;
//! assert!(posterior.parameter("clinic.sd").is_some_and(|sd| sd.q975 < 1.0));
//! # Ok::<(), placate::Error>(())
//! ```

pub mod data;
mod error;
mod expected;
mod family;
pub mod formula;
mod hyper;
mod inference;
mod integration;
mod math;
mod model;
mod posterior;
mod term;
#[cfg(test)]
mod testing;

pub use error::{Error, Result, choose, closest};
pub use expected::{Expected, Reference, Standardisation};
pub use family::families;
pub use inference::{Diagnostics, Method, Options, Progress, Route, Verdict};
pub use model::statement_error;
pub use model::{Implication, Model, PriorDescription, Size, Specification};
pub use posterior::{
    Contrast, Criterion, Draw, EffectDraw, Effects, HeldOut, Key, LeaveOut, Posterior, Prediction, Request,
    Scale, Scores, Sensitivity, Standing, Summary, compare,
};
pub use term::bym2_scaling;
pub use term::terms;
