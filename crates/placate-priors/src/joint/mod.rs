//! Priors on several parameters at once, built from those on one.

mod correlation;
mod nonstationary;
mod partition;

pub use correlation::{CorrelationMatrix, Partials, cholesky_factor, durbin_levinson};
pub use nonstationary::Nonstationary;
pub use partition::{dirichlet_concentration, stick_breaking};
