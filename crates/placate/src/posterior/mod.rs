//! The result of a fit.

mod mixture;
mod summary;

use std::sync::Arc;

pub(crate) use mixture::{Component, summarise_mixture};
pub use summary::Summary;
pub(crate) use summary::summarise_weighted;

use crate::Model;

/// How far the result can be trusted.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// In plain words.
    pub text: String,
}

/// The posterior of a [`Model`].
pub struct Posterior {
    model: Arc<Model>,
    /// In the model's order of targets.
    targets: Vec<Summary>,
    hypers: Vec<Summary>,
    ln_marginal_likelihood: f64,
    verdict: Verdict,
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
    /// `free` summarises the hyperparameters that are not fixed.
    pub(crate) fn new(
        model: Arc<Model>,
        targets: Vec<Summary>,
        free: Vec<Summary>,
        ln_marginal_likelihood: f64,
        verdict: Verdict,
    ) -> Self {
        let mut free = free.into_iter();
        let hypers = model
            .hypers
            .all
            .iter()
            .filter_map(|hyper| hyper.prior.fixed().map(Summary::exactly).or_else(|| free.next()))
            .collect();
        Self { model, targets, hypers, ln_marginal_likelihood, verdict }
    }

    /// The model that was fitted.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The fixed effects, by name.
    pub fn coefficients(&self) -> impl Iterator<Item = (&str, Summary)> {
        self.model
            .coefficients
            .iter()
            .map(|prior| prior.parameter.as_str())
            .zip(self.targets[self.model.rows.len()..].iter().copied())
    }

    /// The hyperparameters, by name.
    pub fn hyperparameters(&self) -> impl Iterator<Item = (&str, Summary)> {
        self.model
            .hypers
            .all
            .iter()
            .map(|hyper| hyper.description.parameter.as_str())
            .zip(self.hypers.iter().copied())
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
        let mut rest = &self.targets[self.model.rows.len() + self.model.coefficients.len()..];
        self.model.terms.iter().map(move |(term, levels)| {
            let summaries;
            (summaries, rest) = rest.split_at(levels.len());
            Effects { term, levels, summaries }
        })
    }

    /// Each row's number, from 1, and its linear predictor with the offset, in the order of the data.
    pub fn predictor(&self) -> Vec<(usize, &Summary)> {
        let mut rows: Vec<_> = self.model.row_numbers.iter().copied().zip(&self.targets).collect();
        rows.sort_by_key(|row| row.0);
        rows
    }

    /// log p(y): the likelihood averaged over all the priors.
    pub fn ln_marginal_likelihood(&self) -> f64 {
        self.ln_marginal_likelihood
    }

    /// How the posterior was computed, and how far it can be trusted.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// What the user should know of the model and of its fit: islands, gaps, separation, priors that the data contradict.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.model.notes().to_vec();
        let spreads = self.model.coefficients.iter().zip(&self.model.coefficient_sds);
        let vague = self
            .coefficients()
            .zip(spreads)
            .filter(|((_, summary), (prior, sd))| !prior.stated && summary.sd > 0.3 * *sd);
        let vague: Vec<&str> = vague.map(|((name, _), _)| name).collect();
        if !vague.is_empty() {
            let more = if vague.len() > 10 { ", ..." } else { "" };
            let names = vague[..vague.len().min(10)].join(", ");
            notes.push(format!("{names}{more}: not pinned down by the data (separation, collinearity or too few rows), so the default prior matters"));
        }
        for (hyper, summary) in self.model.hypers.all.iter().zip(&self.hypers) {
            if hyper.prior.to_normal(summary.q500).abs() > 3.3 {
                let name = &hyper.description.parameter;
                notes.push(format!(
                    "{name}: the data put it where its prior has under 0.1% of its mass, so check that prior"
                ));
            }
        }
        notes
    }
}
