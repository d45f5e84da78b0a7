//! One small model for each route, with every prior stated, for the tests of draws and scores.

use std::collections::HashMap;

use placate::data::Table;
use placate::{Method, Model, Options, Posterior, Route, Specification};

use crate::table;

/// Made-up counts in six groups of four.
const COUNTS: [f64; 24] =
    [0., 2., 1., 1., 6., 4., 9., 5., 0., 0., 1., 0., 3., 2., 5., 1., 2., 0., 3., 2., 8., 3., 4., 7.];
/// Made-up outcomes in eight groups of three, most of which agree within themselves.
pub const OUTCOMES: [f64; 24] =
    [0., 0., 0., 1., 1., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 1., 1., 0., 0., 0., 0., 0., 0.];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Example {
    /// The counts, with a random walk over the groups.
    Fast,
    /// The outcomes, with an effect for each group.
    Quadrature,
    /// The same as `Quadrature`.
    Mcmc,
}

pub const EXAMPLES: [Example; 3] = [Example::Fast, Example::Quadrature, Example::Mcmc];

impl Example {
    pub fn y(self) -> [f64; 24] {
        if self == Self::Fast { COUNTS } else { OUTCOMES }
    }

    pub fn group(self, row: usize) -> usize {
        row / if self == Self::Fast { 4 } else { 3 }
    }

    pub fn table(self, y: &[f64]) -> Table {
        let groups: Vec<f64> = (0..y.len()).map(|row| self.group(row) as f64).collect();
        table(&[("y", y), ("g", &groups)])
    }

    pub fn model(self, y: &[f64]) -> Model {
        let specification = match self {
            Self::Fast => Specification::new("y ~ rw1(g)", "poisson").prior("P(g.sd > 1) = 0.01"),
            _ => Specification::new("y ~ (1 | g)", "binomial").prior("g.sd ~ exponential(0.5)"),
        };
        specification.prior("Intercept ~ normal(0, 2)").build(&self.table(y), &HashMap::new()).unwrap()
    }

    /// The fit, which must have taken this example's route.
    pub fn fit(self) -> Posterior {
        let method = if self == Self::Mcmc { Method::Mcmc } else { Method::Auto };
        let options = Options { method, effective_draws: 10_000, ..Options::default() };
        let posterior = self.model(&self.y()).fit(options).unwrap();
        let taken = match posterior.verdict().route {
            Route::Approximation | Route::Corrected => Self::Fast,
            Route::Quadrature => Self::Quadrature,
            Route::Mcmc(_) => Self::Mcmc,
        };
        assert!(taken == self && posterior.verdict().reliable, "{self:?}: {}", posterior.verdict().text);
        posterior
    }

    /// log p(y | η).
    pub fn ln_likelihood(self, y: f64, eta: f64) -> f64 {
        y * eta - if self == Self::Fast { eta.exp() + libm::lgamma(y + 1.0) } else { eta.exp().ln_1p() }
    }
}
