//! Latent Gaussian models with penalised-complexity priors.

pub mod data;
mod error;
pub mod formula;

pub use error::{Error, Result, closest};
