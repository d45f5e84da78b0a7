//! A formula, data and priors, compiled to y | η, η = Ax + offset, x | θ ~ N(0, Q(θ)⁻¹).

mod build;
mod design;
mod fixed;
mod hyperparameter;
mod hyperpriors;
mod implications;
mod latent;
mod partition;
mod refine;
mod response;
mod source;
mod statements;
mod wide;
mod working;

use std::ops::Range;

use placate_sparse::{Analysis, Pattern};

pub use build::Specification;
pub(crate) use design::{Design, TASK, task_rows};
pub(crate) use hyperpriors::Hyperpriors;
pub use implications::Implication;
pub(crate) use latent::{LatentPrior, Precision};
pub(crate) use source::Source;
pub use statements::PriorDescription;
pub use statements::convert as statement_error;

use crate::family::{Family, Hypers, Observations};

/// A latent Gaussian model that is ready to fit. [`Specification::build`] makes one.
///
/// Its *targets*, the linear combinations whose marginals are reported, are in this order: the fitted
/// rows, the predicted rows, the coefficients, and each term's effects.
pub struct Model {
    pub(crate) specification: Specification,
    formula: crate::formula::Formula,
    pub(crate) source: Source,
    pub(crate) family: &'static dyn Family,
    pub(crate) family_hypers: Range<usize>,
    pub(crate) observations: Observations,
    /// How many nodes, the first ones, belong to the fixed effects.
    pub(crate) fixed_nodes: usize,
    /// The rows of the data, the fitted ones first.
    pub(crate) rows: Design,
    /// The coefficients and the effects.
    pub(crate) summaries: Design,
    /// Each target's value where x = 0: its offset, and its part of the fixed effects' prior mean.
    pub(crate) offsets: Vec<f64>,
    /// Each row's offset alone.
    pub(crate) exposures: Vec<f64>,
    pub(crate) prior: LatentPrior,
    pub(crate) hypers: Hyperpriors,
    /// The pattern of H = Q + AᵀWA, with every pair of nodes that a target combines.
    pub(crate) pattern: Pattern,
    pub(crate) analysis: Analysis,
    pub(crate) row_numbers: Vec<usize>,
    pub(crate) coefficients: Vec<PriorDescription>,
    /// Roughly, each coefficient's prior sd.
    pub(crate) coefficient_sds: Vec<f64>,
    /// Each term's name and levels.
    pub(crate) terms: Vec<(String, Vec<String>)>,
    pub(crate) places: Vec<Place>,
    pub(crate) notes: Vec<String>,
    meshes: Vec<refine::Mesh>,
}

/// Where one of the formula's latent terms went.
pub(crate) struct Place {
    pub name: String,
    /// Its first node.
    pub first: usize,
    /// How many sets of effects it has.
    pub sets: usize,
}

/// How large a [`Model`] is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size {
    /// Rows with a response.
    pub fitted: usize,
    /// Rows without one.
    pub predicted: usize,
    /// Fixed effects.
    pub coefficients: usize,
    /// Fixed effects and latent nodes.
    pub latent: usize,
    /// Hyperparameters that are not fixed.
    pub hyperparameters: usize,
    /// Entries of the sparse factor, on which memory and time depend.
    pub factor: usize,
}

impl Model {
    /// What the model was built from, with its link filled in.
    pub fn specification(&self) -> &Specification {
        &self.specification
    }

    /// Its formula, parsed.
    pub fn formula(&self) -> &crate::formula::Formula {
        &self.formula
    }

    /// How large the model is.
    pub fn size(&self) -> Size {
        Size {
            fitted: self.fitted(),
            predicted: self.rows.len() - self.fitted(),
            coefficients: self.coefficients.len(),
            latent: self.pattern.size(),
            hyperparameters: self.hypers.free().count(),
            factor: self.analysis.factor_count(),
        }
    }

    /// Every parameter's prior.
    pub fn priors(&self) -> impl Iterator<Item = &PriorDescription> {
        self.coefficients.iter().chain(self.hypers.sources.iter().map(|hyper| &hyper.description))
    }

    /// The prior probability that a hyperparameter is at most `value`, if it has a prior of its own.
    pub fn prior_cdf(&self, parameter: &str, value: f64) -> Option<f64> {
        let source = self.hypers.sources.iter().find(|source| source.description.parameter == parameter)?;
        Some(source.prior.cdf(value))
    }

    /// What the user should know of how the data and formula were read: islands, gaps, collinear columns.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn fitted(&self) -> usize {
        self.observations.len()
    }

    pub(crate) fn targets(&self) -> usize {
        self.offsets.len()
    }

    /// A target's entries, as (node, weight).
    pub(crate) fn target(&self, target: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        match target.checked_sub(self.rows.len()) {
            Some(summary) => self.summaries.row(summary),
            None => self.rows.row(target),
        }
    }

    /// The value of each target at x, for as many as `out` holds.
    pub(crate) fn evaluate(&self, x: &[f64], out: &mut [f64]) {
        let (rows, summaries) = out.split_at_mut(out.len().min(self.rows.len()));
        self.rows.apply(x, 0, rows);
        self.summaries.apply(x, 0, summaries);
        out.iter_mut().zip(&self.offsets).for_each(|(value, offset)| *value += offset);
    }

    /// The coefficients' and effects' part of a list of targets, which may lack the rows.
    fn after_rows<'v, T>(&self, targets: &'v [T]) -> &'v [T] {
        &targets[targets.len() - (self.targets() - self.rows.len())..]
    }

    /// The coefficients' part of a list with one value for each target.
    pub(crate) fn coefficients<'v, T>(&self, targets: &'v [T]) -> impl Iterator<Item = (&str, &'v T)> {
        self.coefficients.iter().map(|prior| prior.parameter.as_str()).zip(self.after_rows(targets))
    }

    /// Each term's name, levels and part of such a list.
    pub(crate) fn effects<'v, T>(
        &self,
        targets: &'v [T],
    ) -> impl Iterator<Item = (&str, &[String], &'v [T])> {
        let mut rest = &self.after_rows(targets)[self.coefficients.len()..];
        self.terms.iter().map(move |(term, levels)| {
            let own;
            (own, rest) = rest.split_at(levels.len());
            (term.as_str(), &levels[..], own)
        })
    }

    /// The rows' part of such a list, with their numbers, in the order of the data.
    pub(crate) fn predictor<'v, T>(&self, targets: &'v [T]) -> Vec<(usize, &'v T)> {
        let mut rows: Vec<_> = self.row_numbers.iter().copied().zip(targets).collect();
        rows.sort_by_key(|row| row.0);
        rows
    }

    /// The family's part of θ.
    pub(crate) fn family_values(&self, theta: &[f64]) -> Hypers {
        std::array::from_fn(|k| {
            *theta[self.family_hypers.clone()].get(k).unwrap_or(&self.observations.least_companion)
        })
    }
}
