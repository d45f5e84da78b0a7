//! The kinds of hyperparameter: their ranges, base models and default priors.

use std::sync::Arc;

use crate::{
    Error, Event, Mixing, Prior, Statement,
    pc::{self, Distance},
};

/// What a hyperparameter is.
#[derive(Clone, Debug)]
pub enum Kind {
    /// The standard deviation of a Gaussian effect. The base model has no such effect.
    Sd,
    /// The precision of Beta responses. The base model has no noise.
    Precision,
    /// A correlation. The base is 0 for a statement on `abs(rho)`, and 1 for one on `rho`.
    Correlation,
    /// The share φ of a BYM2 effect's variance that follows its graph. The base is φ = 0.
    Mixing(Arc<Mixing>),
    /// The x in a negative binomial's variance μ + xμ². The base model is the Poisson.
    Overdispersion,
}

impl Kind {
    /// The default prior, as a statement about the parameter `name`.
    ///
    /// `scale` is the value that an sd is unlikely to exceed; the other kinds have no units and ignore it.
    pub fn default_statement(&self, name: &str, scale: f64) -> Statement {
        let chance = |event, probability, spelling| Statement::chance(name, event, probability, spelling);
        match self {
            Kind::Sd => chance(Event::Above(scale), 0.01, "0.01"),
            Kind::Precision => chance(Event::Below(1.0), 0.01, "0.01"),
            Kind::Correlation => chance(Event::Outside(-0.5, 0.5), 0.5, "0.5"),
            Kind::Overdispersion => chance(Event::Above(1.0), 0.05, "0.05"),
            Kind::Mixing(_) => {
                // The least probability that can be met is d(½)/d(1), which is below 1/√2 on every graph.
                let usual = chance(Event::Below(0.5), 2.0 / 3.0, "2/3");
                if Prior::new(&usual, self).is_ok() { usual } else { chance(Event::Below(0.5), 0.75, "3/4") }
            }
        }
    }

    /// The lower and upper edges of the parameter's range.
    pub fn support(&self) -> (f64, f64) {
        match self {
            Kind::Sd | Kind::Precision | Kind::Overdispersion => (0.0, f64::INFINITY),
            Kind::Correlation => (-1.0, 1.0),
            Kind::Mixing(_) => (0.0, 1.0),
        }
    }

    /// What sentences call the parameter.
    pub(crate) fn noun(&self) -> &'static str {
        match self {
            Kind::Sd => "sd",
            Kind::Precision => "precision",
            Kind::Correlation => "correlation",
            Kind::Mixing(_) => "phi",
            Kind::Overdispersion => "overdispersion",
        }
    }

    /// The distance that a statement about `event` refers to.
    pub(crate) fn distance(&self, event: Event) -> Result<Arc<dyn Distance>, Error> {
        Ok(match self {
            Kind::Sd => Arc::new(pc::Sd),
            Kind::Precision => Arc::new(pc::Precision),
            Kind::Correlation if matches!(event, Event::Above(_) | Event::Below(_)) => Arc::new(pc::Cor1),
            Kind::Correlation => Arc::new(pc::Cor0),
            Kind::Overdispersion => Arc::new(pc::Overdispersion),
            Kind::Mixing(mixing) if mixing.has_effect() => mixing.clone(),
            Kind::Mixing(_) => {
                return Err(Error::new(
                    "phi has no effect on a graph without edges",
                    "use an `iid` term instead",
                ));
            }
        })
    }
}
