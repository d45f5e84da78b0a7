//! Whether a part of the model is needed, from the one fit.
//!
//! A PC prior has real mass near its base model. Its parts below and above a negligible value are two
//! models, and their Bayes factor is the posterior odds of being above, over the prior odds.

use placate::Model;

/// An sd or a share of variance below this is negligible. As a bias, it moves an answer of 50% to 52.5%.
pub(super) const NEGLIGIBLE: f64 = 0.1;

/// A yes-or-no question about the panel, answered.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Question {
    /// The probability of yes, if yes and no were equally likely before the answers were seen.
    pub probability: f64,
}

/// A [`Question`]'s probability in a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    /// Above 0.95.
    Yes,
    /// Above 0.75.
    Probably,
    /// From 0.25 to 0.75: the answers show no sign of it, and do not rule it out.
    NoSign,
    /// Below 0.25.
    ProbablyNot,
    /// Below 0.05.
    No,
}

impl Question {
    /// Whether a hyperparameter is more than negligible; nothing if its prior leaves no doubt.
    pub(super) fn new(model: &Model, parameter: &str, draws: &[f64]) -> Option<Self> {
        let prior = model.prior_cdf(parameter, NEGLIGIBLE).filter(|&below| 0.001 < below && below < 0.999)?;
        // Half a draw on each side keeps the answer from claiming more than the draws can show.
        let below =
            (draws.iter().filter(|&&draw| draw < NEGLIGIBLE).count() as f64 + 0.5) / (draws.len() + 1) as f64;
        let (yes, no) = ((1.0 - below) / (1.0 - prior), below / prior);
        Some(Self { probability: yes / (yes + no) })
    }

    /// The probability in a word.
    pub fn finding(&self) -> Finding {
        match self.probability {
            0.95.. => Finding::Yes,
            0.75.. => Finding::Probably,
            0.25.. => Finding::NoSign,
            0.05.. => Finding::ProbablyNot,
            _ => Finding::No,
        }
    }
}
