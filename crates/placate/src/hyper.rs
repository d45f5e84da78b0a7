//! How a term or a family declares a hyperparameter.

use std::sync::Arc;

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
    /// A default other than its kind's, as a statement with `{}` for its name; for a smoother, about its edf.
    pub default: Option<String>,
    /// Whether the tables hold it even when the user has stated no prior for it.
    pub reported: bool,
    /// For the sd of a smoother, whose prior may be stated on its effective degrees of freedom.
    pub smoothing: Option<Smoothing>,
    /// For the range of a field on a mesh.
    pub resolution: Option<Resolution>,
}

/// How a smoother's effective degrees of freedom follow from its sd.
#[derive(Clone)]
pub(crate) struct Smoothing {
    /// The least and the most that there can be.
    pub limits: (f64, f64),
    /// From the sd per unit of the noise's sd, or from the sd itself if the family has no noise.
    pub edf: Arc<dyn Fn(f64) -> f64 + Send + Sync>,
}

/// How fine a mesh is, and how fine it should be.
#[derive(Clone)]
pub(crate) struct Resolution {
    pub nodes: f64,
    /// Where the formula can take a `nodes=` option, unless the user has chosen the mesh.
    pub option_at: Option<usize>,
    /// The nodes needed, from the range and from the field's sd per unit of a typical row's posterior sd.
    pub needed: Arc<dyn Fn(f64, f64) -> f64 + Send + Sync>,
}

/// A reported function of a term's hyperparameters.
#[derive(Clone)]
pub(crate) struct Derived {
    /// Its name within the term.
    pub name: String,
    pub value: Arc<OfHypers>,
}

/// A function of several hyperparameters.
pub(crate) type OfHypers = dyn Fn(&[f64]) -> f64 + Send + Sync;

impl Hyper {
    /// A parameter that has no units.
    pub fn new(name: &str, kind: Kind, start: f64) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            scale: 1.0,
            start,
            default: None,
            reported: true,
            smoothing: None,
            resolution: None,
        }
    }

    /// A standard deviation on the linear predictor's scale.
    pub fn sd(unit: Unit) -> Self {
        Self { scale: unit.large_sd(), ..Self::new("sd", Kind::Sd, 0.5 * unit.size()) }
    }

    /// The sd of the prior on a term's linear trend: fixed and wide, unless the user states otherwise.
    pub fn trend_sd(unit: Unit) -> Self {
        let default = Some(format!("{{}} = {:e}", unit.wide_sd()));
        Self { name: "trend.sd".to_owned(), default, reported: false, ..Self::sd(unit) }
    }

    /// Whether it is an sd like [`Hyper::trend_sd`].
    pub fn is_wide(&self) -> bool {
        matches!(self.kind, Kind::Sd) && !self.reported
    }

    /// The same sd, for the coefficient of a covariate with this spread.
    pub fn per(self, spread: f64) -> Self {
        Self { scale: self.scale / spread, start: self.start / spread, ..self }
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

    /// The sd of the intercept's prior about `centre`. A centre far out on a link's scale, as a Weibull's is
    /// with time in seconds, is known the less well for that.
    pub fn intercept_sd(self, centre: f64) -> f64 {
        self.wide_sd().max(if self == Self::Link { centre.abs() } else { 0.0 })
    }

    /// The sd of a prior that should not shrink a coefficient at all.
    pub fn wide_sd(self) -> f64 {
        10.0 * self.size().max(self.large_sd())
    }
}
