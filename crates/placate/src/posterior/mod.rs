//! The result of a fit, whichever method gave it.

mod draws;
mod implications;
mod jitter;
mod parts;
mod verdict;

use std::sync::Arc;

pub use draws::{Draw, EffectDraw};
pub use implications::Implication;
pub use verdict::{Conflict, Route, Verdict};

use crate::Result;
use crate::inference::Estimate;
use crate::inference::fast::Revisit;
use crate::marginal::{Summary, summarise_draws};
use crate::model::Model;
use crate::term::{Dimension, Term};

/// The posterior of a [`Model`].
#[derive(Clone)]
pub struct Posterior {
    pub(crate) model: Arc<Model>,
    /// The weight and the natural hyperparameters of each point at which the fast method was computed, the mode first.
    pub(crate) points: Vec<(f64, Vec<f64>)>,
    pub(crate) estimate: Estimate,
    pub(crate) verdict: Verdict,
    /// What the fit showed that the user should know.
    pub(crate) remarks: Vec<String>,
    pub(crate) conflicts: Vec<Conflict>,
}

/// The effects of one latent term.
#[derive(Debug, Clone, Copy)]
pub struct Effects<'a> {
    /// The term's name.
    pub term: &'a str,
    /// Its levels as text: group ids, times or areas.
    pub levels: &'a [String],
    /// The effect at each level.
    pub summaries: &'a [Summary],
    source: &'a Term,
}

impl Effects<'_> {
    /// What the levels are: an id, a time or a place in each dimension.
    pub fn dimensions(&self) -> Vec<Dimension> {
        self.source.dimensions()
    }
}

impl Posterior {
    /// One with no remarks or conflicts yet.
    pub(crate) fn new(
        model: Model,
        points: Vec<(f64, Vec<f64>)>,
        estimate: Estimate,
        verdict: Verdict,
    ) -> Self {
        Self { model: Arc::new(model), points, estimate, verdict, remarks: Vec::new(), conflicts: Vec::new() }
    }

    /// The model that was fitted.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The fixed effects, by name.
    pub fn coefficients(&self) -> impl Iterator<Item = (&str, Summary)> {
        self.model.coefficients(&self.estimate.targets).map(|(name, summary)| (name, *summary))
    }

    /// The hyperparameters, by name.
    pub fn hyperparameters(&self) -> impl Iterator<Item = (&str, Summary)> {
        self.model.plan.hypers.names().zip(self.estimate.hypers.iter().copied())
    }

    /// The fixed effects and then the hyperparameters.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, Summary)> {
        self.coefficients().chain(self.hyperparameters())
    }

    /// One fixed effect or hyperparameter, such as `age` or `area.sd`.
    pub fn parameter(&self, name: &str) -> Option<Summary> {
        self.parameters().find(|parameter| parameter.0 == name).map(|parameter| parameter.1)
    }

    /// Every latent term's effects.
    pub fn effects(&self) -> impl Iterator<Item = Effects<'_>> {
        self.model.effects(&self.estimate.targets).map(|(term, source, levels, summaries)| Effects {
            term,
            levels,
            summaries,
            source,
        })
    }

    /// Each row's number, from 1, and its linear predictor with the offset, in the order of the data.
    pub fn predictor(&self) -> Vec<(usize, &Summary)> {
        self.model.predictor(&self.estimate.targets)
    }

    /// log p(y): the likelihood averaged over all the priors.
    pub fn ln_marginal_likelihood(&self) -> f64 {
        self.estimate.ln_marginal_likelihood
    }

    /// How the posterior was computed, and how far it can be trusted.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Each prior that the data contradict. The posterior is right under those priors, but owes much to them.
    pub fn conflicts(&self) -> Vec<Conflict> {
        self.conflicts.clone()
    }

    /// The model's [notes](Model::notes), and any on separation or on terms that are too coarse.
    pub fn notes(&self) -> Vec<String> {
        [self.model.notes(), &self.remarks].concat()
    }

    /// The linear predictor of each row that has a response.
    pub(crate) fn fitted_rows(&self) -> &[Summary] {
        &self.estimate.targets[..self.model.size().fitted]
    }

    /// The fast method's points, to solve at again.
    pub(crate) fn revisit(&self) -> Result<Revisit<'_, '_>> {
        let is_certified = self.verdict.route == Route::Approximation && self.verdict.reliable;
        Ok(Revisit { system: self.model.system()?, points: &self.points, is_certified })
    }

    /// The median of each free hyperparameter.
    pub(crate) fn medians(&self) -> Vec<f64> {
        self.estimate.joint.hypers.iter().map(|samples| summarise_draws(&mut samples.clone()).q500).collect()
    }
}
