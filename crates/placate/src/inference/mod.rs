//! The methods that take a [system](crate::system) to an [`Estimate`]. The [driver](crate::driver) chooses among them.
//!
//! The [`fast`] method always runs, and [`check`]s itself. The others start from its answer: [`local`] corrections,
//! quadrature if the system is [`grouped`] by one factor, and [`mcmc`] for any. `docs/method.md` derives them, and [`tolerances`] holds
//! every threshold.

pub(crate) mod check;
mod estimate;
pub(crate) mod fast;
pub(crate) mod grouped;
pub(crate) mod local;
pub(crate) mod mcmc;
mod options;
pub(crate) mod tolerances;

pub(crate) use estimate::{Estimate, Joint, Latent};
pub use mcmc::Diagnostics;
pub(crate) use options::interruptible;
pub use options::{Method, Options, Progress};
