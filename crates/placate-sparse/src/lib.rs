//! Sparse symmetric factorisation under linear constraints, with a selected inverse.
//!
//! Given H, positive definite on the subspace Cx = 0 though perhaps singular outside it, this crate
//! gives the log-determinant of H on that subspace, products with its inverse Σ there, a square root
//! of Σ, and the entries of Σ on H's own pattern.
//!
//! Constraints are nodes of the matrix, so that thousands of them cost no more than their fill:
//!
//! ```text
//!     ⎡ H + EκEᵀ  Cᵀ  E   ⎤
//! K = ⎢ C         0   0   ⎥ = LDLᵀ,     Σ = the leading block of K⁻¹.
//!     ⎣ Eᵀ        0   κ⁻¹ ⎦
//! ```
//!
//! EκEᵀ pins one node for each constraint, which makes the leading block definite, and eliminating
//! the last block takes it away again exactly: no jitter is added. Each multiplier is eliminated
//! after the nodes that it binds and each release after its multiplier, so the sign of every pivot is
//! known in advance and the order can be fixed once.
//!
//! ```
//! use placate_sparse::{Analysis, Constraint, Factor, Pattern};
//!
//! // The Laplacian of two joined nodes is singular, but not where x₀ + x₁ = 0.
//! let pattern = Pattern::from_pairs(2, [(0, 1)]);
//! let analysis = Analysis::new(&pattern, &[Constraint::sum_to_zero(0..2)], 0).unwrap();
//! let mut factor = Factor::new(&analysis);
//! factor.factorize(&[1.0, -1.0, 1.0]).unwrap();
//! assert!((factor.ln_det() - 2f64.ln()).abs() < 1e-12);
//! ```

mod analysis;
mod branch;
mod bundle;
mod dissection;
mod factor;
mod front;
mod inverse;
mod lanes;
mod lockstep;
mod order;
mod pattern;
mod runs;
mod solve;
mod tally;
mod tree;

pub use analysis::{Analysis, Constraint, TooLarge};
pub use factor::{Factor, NotDefinite};
pub use lanes::{LANES, Lanes};
pub use lockstep::{Layout, Lockstep};
pub use pattern::Pattern;
pub use tally::Kernel;

/// Runs `work` compiled for the widest vector instructions that this processor has. Only code that
/// is inlined into `work` benefits, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    // The bound matters: a closure that is not declared `FnOnce` is called through a shim, which is not inlined.
    pulp::Arch::new().dispatch(work)
}
