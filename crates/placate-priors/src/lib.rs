//! Penalised-complexity priors, written as probability statements.
//!
//! A PC prior shrinks towards a simpler base model at a constant rate in the distance
//! √(2 KLD) from it. The rate follows from one [`Statement`] about the parameter, and the distance
//! from the parameter's [`Kind`]. Traditional priors and fixed values are statements too.
//!
//! ```
//! use placate_priors::{Kind, Prior, Statement};
//!
//! let statement = Statement::parse("P(area.sd > 1) = 0.01")?;
//! let prior = Prior::new(&statement, &Kind::Sd)?;
//! assert!((prior.quantile(0.9) - 0.5).abs() < 1e-12);
//! # Ok::<(), placate_priors::Error>(())
//! ```

mod coefficient;
mod error;
mod export;
pub mod joint;
mod kind;
mod law;
pub mod normal;
mod numeric;
mod overfitting;
mod pc;
mod prior;
mod scale;
mod statement;
mod traditional;
mod words;

pub use coefficient::Coefficient;
pub use error::Error;
pub use export::{Scaling, Target};
pub use kind::Kind;
pub use overfitting::{DistanceLaw, Overfitting};
pub use pc::{Custom, Mixing, Smoother, Spectrum, Split, sd_for_edf};
pub use prior::Prior;
pub use statement::{Claim, Event, Statement};
pub use traditional::Traditional;
pub use words::{number, rounded};
