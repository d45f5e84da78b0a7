//! How a term or a family declares a hyperparameter.

use placate_priors::Kind;

/// A hyperparameter, before it has a prior.
#[derive(Clone)]
pub(crate) struct Hyper {
    /// Its name within its term or family, such as `sd`.
    pub name: String,
    pub kind: Kind,
    /// The size that its default prior treats as very large.
    pub scale: f64,
    /// Where the search for the mode begins.
    pub start: f64,
}

impl Hyper {
    /// A parameter that has no units.
    pub fn new(name: &str, kind: Kind, start: f64) -> Self {
        Self { name: name.to_owned(), kind, scale: 1.0, start }
    }

    /// A standard deviation on the linear predictor's scale.
    pub fn sd(unit: Unit) -> Self {
        Self { name: "sd".to_owned(), kind: Kind::Sd, scale: unit.large_sd(), start: 0.5 * unit.size() }
    }
}

/// The linear predictor's natural size, which makes default priors free of the data's units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    /// A log, logit or like scale, on which 1 is a large effect.
    Link,
    /// The response's own scale, with this sd.
    Response(f64),
}

impl Unit {
    pub fn size(self) -> f64 {
        match self {
            Self::Link => 1.0,
            Self::Response(sd) => sd,
        }
    }

    fn large_sd(self) -> f64 {
        match self {
            Self::Link => 1.0,
            Self::Response(sd) => 3.0 * sd,
        }
    }

    /// The sd of a prior that should not shrink a coefficient at all.
    pub fn wide_sd(self) -> f64 {
        10.0 * self.size().max(self.large_sd())
    }
}
