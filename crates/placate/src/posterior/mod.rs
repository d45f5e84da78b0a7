//! The result of a fit, whichever method gave it.

mod draws;
mod mixture;
mod notes;
mod parts;
mod predict;
mod scores;
mod sensitivity;
mod stored;
mod summary;

use std::sync::Arc;

pub use draws::{Draw, EffectDraw};
pub(crate) use mixture::{Component, apparent_skewness, summarise_mixture};
pub use predict::{Contrast, Key, Prediction, Request, Scale};
pub use scores::{Criterion, HeldOut, LeaveOut, Scores, Standing, compare};
pub use sensitivity::Sensitivity;
pub use summary::Summary;
pub(crate) use summary::{summarise_draws, summarise_weighted};

use crate::{Model, Verdict};

/// The equally weighted samples that stand for a distribution in few dimensions.
pub(crate) const SAMPLES: usize = 8192;

/// The posterior of a [`Model`].
#[derive(Clone)]
pub struct Posterior {
    model: Arc<Model>,
    /// The weight and z of each point at which the fast method was computed, the mode first.
    points: Vec<(f64, Vec<f64>)>,
    estimate: Estimate,
    verdict: Verdict,
}

/// What a method of inference delivers.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Estimate {
    /// In the model's order of targets.
    pub targets: Vec<Summary>,
    pub hypers: Vec<Summary>,
    pub ln_marginal_likelihood: f64,
    pub joint: Joint,
}

/// What joint draws are made from.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) enum Joint {
    /// Samples of z. The latent nodes come from the fast method's points.
    Mixture { samples: Vec<Vec<f64>> },
    /// Samples of the fixed nodes and z. The groups' effects come from their grids.
    Grouped { samples: Vec<Vec<f64>> },
    /// The draws of each coordinate of z, and of each node.
    Chains { z: Vec<Vec<f64>>, x: Vec<Vec<f64>> },
}

/// The effects of one latent term.
#[derive(Debug, Clone, Copy)]
pub struct Effects<'a> {
    /// The term's name.
    pub term: &'a str,
    /// Its levels: group ids, times or areas.
    pub levels: &'a [String],
    /// The effect at each level.
    pub summaries: &'a [Summary],
}

impl Posterior {
    pub(crate) fn new(
        model: Arc<Model>,
        points: Vec<(f64, Vec<f64>)>,
        estimate: Estimate,
        verdict: Verdict,
    ) -> Self {
        Self { model, points, estimate, verdict }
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
        self.model.hypers.names().zip(self.estimate.hypers.iter().copied())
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
        self.model.effects(&self.estimate.targets).map(|(term, levels, summaries)| Effects {
            term,
            levels,
            summaries,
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

    /// The linear predictor of each row that has a response.
    pub(crate) fn fitted_rows(&self) -> &[Summary] {
        &self.estimate.targets[..self.model.fitted()]
    }

    fn point_coordinates(&self) -> Vec<&[f64]> {
        self.points.iter().map(|(_, z)| &z[..]).collect()
    }

    /// The median of each coordinate of z.
    fn median_z(&self) -> Vec<f64> {
        let size = self.points[0].1.len();
        let series = |j: usize| match &self.estimate.joint {
            Joint::Mixture { samples } | Joint::Grouped { samples } => {
                samples.iter().map(|sample| sample[sample.len() - size + j]).collect()
            }
            Joint::Chains { z, .. } => z[j].clone(),
        };
        (0..size).map(|j| summarise_draws(&mut series(j)).q500).collect()
    }
}
