//! How far a posterior can be trusted.

use crate::inference::Diagnostics;

/// The method that gave a posterior.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    /// Expectation propagation, integrated over the hyperparameters.
    Approximation,
    /// The same, with the exact likelihood of each small cluster of skewed rows.
    Corrected,
    /// Adaptive quadrature over each group's effect.
    Quadrature,
    /// NUTS, with how well it mixed.
    Mcmc(Diagnostics),
}

/// A prior that the data contradict, and that holds the posterior away from them.
#[derive(Debug, Clone, PartialEq)]
pub struct Conflict {
    /// The parameter whose prior it is.
    pub parameter: String,
    /// A statement that would let the data speak.
    pub statement: String,
    /// Both, and which way the prior pulls, in a sentence or two.
    pub text: String,
}

/// How a posterior was computed, and how far it can be trusted.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// The method that gave it.
    pub route: Route,
    /// Whether that method passed its own checks.
    pub reliable: bool,
    /// The self-check's estimate of the fast approximation's largest error, in posterior sds, if it was consulted.
    pub fast_error: Option<f64>,
    /// All this in a few sentences.
    pub text: String,
}
