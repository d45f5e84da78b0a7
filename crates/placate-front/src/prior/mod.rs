//! One prior, without a model.

mod describe;
mod parameter;

use std::ops::Deref;

pub use parameter::About;
use placate::{Error, Result, choose, statement_error};
use placate_priors::{Kind, Scaling, Statement, Target};
use placate_report::{figure, prior_charts};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use rand_distr::{Distribution, StandardNormal};

/// The distribution that a statement defines. It has the methods of [`placate_priors::Prior`] too.
#[derive(Clone)]
pub struct Prior {
    law: placate_priors::Prior,
    statement: Statement,
    kind: Kind,
    scaling: Option<Scaling>,
}

impl Deref for Prior {
    type Target = placate_priors::Prior;

    fn deref(&self) -> &Self::Target {
        &self.law
    }
}

impl Prior {
    /// The probabilities whose quantiles are shown when none are asked for.
    pub const USUAL: [f64; 7] = [0.01, 0.025, 0.25, 0.5, 0.75, 0.975, 0.99];

    /// The prior of a statement such as `P(sd > 1) = 0.01`.
    ///
    /// # Errors
    /// If the statement is not valid, or `about` does not suit its parameter.
    pub fn new(text: &str, about: &About) -> Result<Self> {
        let refusal = |error| statement_error(error, text);
        let statement = Statement::parse(text).map_err(refusal)?;
        let (kind, scaling) = about.kind(&statement)?;
        let law = placate_priors::Prior::new(&statement, &kind).map_err(refusal)?;
        Ok(Self { law, statement, kind, scaling })
    }

    /// Independent draws.
    pub fn draws(&self, count: usize, seed: u64) -> Vec<f64> {
        let normals = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(seed));
        normals.take(count).map(|z| self.from_normal(z).0).collect()
    }

    /// The least and greatest value.
    pub fn support(&self) -> (f64, f64) {
        (self.quantile(0.0), self.quantile(1.0))
    }

    /// What it is the prior of.
    pub fn noun(&self) -> &'static str {
        self.kind.noun()
    }

    /// The prior in words, its quantiles, and its overfitting check.
    pub fn summary(&self) -> String {
        describe::summary(self, &self.kind, self.scaling.as_ref())
    }

    /// Code that gives the same prior in `stan`, `pymc` or `inla`.
    ///
    /// # Errors
    /// If the program is another, or cannot have this prior.
    pub fn export(&self, program: &str) -> Result<String> {
        let programs = [("stan", Target::Stan), ("pymc", Target::Pymc), ("inla", Target::Inla)];
        choose("program", program, &programs)?
            .export(&self.statement, &self.kind, self.scaling.as_ref())
            .map_err(|error| statement_error(error, self.statement.text()))
    }

    /// The density and the overfitting check, as SVG.
    ///
    /// # Errors
    /// If the value is fixed.
    pub fn svg(&self) -> Result<String> {
        let check = self.overfitting(&self.kind, 1.0).ok_or_else(|| {
            Error::input("a fixed value has no density to plot").help("state a probability or a distribution")
        })?;
        Ok(figure(&prior_charts(self, &self.kind, &check)).into_string())
    }
}
