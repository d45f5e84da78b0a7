//! The marginal of one quantity: from draws, from weighted values, or from a mixture of skewed components.

mod mixture;
mod summary;
mod thinning;

pub(crate) use mixture::{Component, SCORES, Shape, apparent_skewness, kurtosis, summarise_mixture};
pub use summary::Summary;
pub(crate) use summary::{LEVELS, summarise_draws, summarise_weighted};
pub(crate) use thinning::thinned;
