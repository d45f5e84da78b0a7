//! The hyperparameters θ, and the coordinates z in which their prior is standard normal.
//!
//! A PC prior keeps mass at its base model, where the likelihood is flat. On a log scale that is a long
//! exponential tail, and a two-sided prior has a kink. In z the tail is Gaussian and the kink is gone,
//! so inference works in z throughout.

use placate_priors::{Kind, Prior};

use super::statements::{PriorDescription, Statements, convert};
use crate::Result;
use crate::hyper::Hyper;
use crate::posterior::{Summary, summarise_weighted};

/// A hyperparameter with its prior.
pub(crate) struct Hyperparameter {
    pub description: PriorDescription,
    pub prior: Prior,
    /// The range in which the model can be computed. The likelihood is flat at both ends.
    range: (f64, f64),
    support: (f64, f64),
    start: f64,
}

impl Hyperparameter {
    /// θ and dθ/dz.
    pub fn at(&self, z: f64) -> (f64, f64) {
        let (value, slope) = self.prior.from_normal(z);
        let held = value.clamp(self.range.0, self.range.1);
        (held, if held == value { slope } else { 0.0 })
    }

    /// θ on a log or logit scale, on which a step of 1 is a large change.
    pub fn unbounded(&self, z: f64) -> f64 {
        let (value, (low, high)) = (self.at(z).0, self.support);
        (value - low).ln() - if high.is_finite() { (high - value).ln() } else { 0.0 }
    }

    /// The z at which the search begins.
    pub fn start(&self) -> f64 {
        Some(self.prior.to_normal(self.start))
            .filter(|z| z.is_finite())
            .map_or(0.0, |z| z.clamp(-100.0, 100.0))
    }
}

/// All of a model's hyperparameters: its terms' and then its family's.
#[derive(Default)]
pub(crate) struct Hyperpriors {
    pub all: Vec<Hyperparameter>,
    /// Warnings about stated priors.
    pub notes: Vec<String>,
}

impl Hyperpriors {
    /// Adds the hyperparameters of the term or family `owner`, and returns their positions.
    pub(super) fn add(
        &mut self,
        owner: &str,
        hypers: &[Hyper],
        statements: &mut Statements,
    ) -> Result<std::ops::Range<usize>> {
        let first = self.all.len();
        for hyper in hypers {
            let name = format!("{owner}.{}", hyper.name);
            let spellings = match hyper.kind {
                Kind::Sd => ["precision", "variance"]
                    .map(|scale| name.trim_end_matches("sd").to_owned() + scale)
                    .into(),
                _ => Vec::new(),
            };
            let stated = statements.claim(&name, &spellings)?;
            let statement =
                stated.clone().unwrap_or_else(|| hyper.kind.default_statement(&name, hyper.scale));
            let prior =
                Prior::new(&statement, &hyper.kind).map_err(|error| convert(error, statement.text()))?;
            let check = stated.as_ref().and_then(|_| prior.overfitting(&hyper.kind, hyper.scale));
            self.notes.extend(check.filter(|check| check.forces_complexity()).map(|check| {
                format!("{name}: its prior forces complexity, since it has no density at {}", check.base_model)
            }));
            let description =
                PriorDescription { parameter: name, words: prior.words(), stated: stated.is_some() };
            self.all.push(Hyperparameter {
                description,
                prior,
                range: hyper.kind.computable_range(hyper.scale),
                support: hyper.kind.support(),
                start: hyper.start,
            });
        }
        Ok(first..self.all.len())
    }

    /// Those that are not fixed, one for each coordinate of z.
    pub fn free(&self) -> impl Iterator<Item = &Hyperparameter> {
        self.all.iter().filter(|hyper| hyper.prior.fixed().is_none())
    }

    /// θ, with the fixed values in their places.
    pub fn values(&self, z: &[f64]) -> Vec<f64> {
        let mut z = z.iter();
        let mut value =
            |hyper: &Hyperparameter| hyper.prior.fixed().or_else(|| z.next().map(|&z| hyper.at(z).0));
        self.all.iter().filter_map(&mut value).collect()
    }

    /// The names of the reported hyperparameters.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|hyper| hyper.description.parameter.as_str())
    }

    /// Their values at z.
    pub fn reported(&self, z: &[f64]) -> Vec<f64> {
        self.values(z)
    }

    /// Their marginals, from weighted values of each coordinate of z.
    pub fn summarise(&self, z: &[Vec<f64>], weights: &[f64]) -> Vec<Summary> {
        let mut z = z.iter();
        let mut summary = |hyper: &Hyperparameter| match hyper.prior.fixed() {
            Some(value) => Some(Summary::exactly(value)),
            None => z.next().map(|z| summarise_weighted(z, weights, |z| hyper.at(z).0)),
        };
        self.all.iter().filter_map(&mut summary).collect()
    }

    /// Turns a gradient in θ into one in z.
    pub fn pull_back(&self, z: &[f64], gradient: &[f64]) -> Vec<f64> {
        let free = self.all.iter().zip(gradient).filter(|(hyper, _)| hyper.prior.fixed().is_none());
        free.zip(z).map(|((hyper, slope), &z)| slope * hyper.at(z).1).collect()
    }
}
