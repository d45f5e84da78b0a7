//! One hyperparameter with its prior, and the coordinate z in which that prior is standard normal.
//!
//! A PC prior keeps mass at its base model, where the likelihood is flat. On a log scale that is a long
//! exponential tail, and a two-sided prior has a kink. In z the tail is Gaussian and the kink is gone,
//! so inference works in z throughout.

use placate_priors::{Claim, Event, Kind, Prior, Statement, number, sd_for_edf};

use super::statements::{PriorDescription, Statements, convert};
use crate::hyper::{Hyper, Smoothing};
use crate::{Error, Result};

pub(crate) struct Hyperparameter {
    pub description: PriorDescription,
    pub prior: Prior,
    /// The statement that gave the prior, as the user wrote it or would have.
    pub written: Statement,
    pub kind: Kind,
    /// Whether its value is in units of the noise's sd.
    pub(super) per_noise: bool,
    /// A warning about its prior.
    pub(super) note: Option<String>,
    range: (f64, f64),
    start: f64,
}

impl Hyperparameter {
    /// The hyperparameter `owner.name`, under the statement about it or else its default.
    pub(super) fn new(owner: &str, hyper: &Hyper, statements: &mut Statements) -> Result<Self> {
        let name = format!("{owner}.{}", hyper.name);
        let stem = name.trim_end_matches("sd");
        let mut spellings = Vec::new();
        if matches!(hyper.kind, Kind::Sd) {
            spellings.extend(["precision", "variance"].map(|scale| format!("{stem}{scale}")));
        }
        let edf = format!("{stem}edf");
        spellings.extend(hyper.smoothing.as_ref().map(|_| edf.clone()));
        let stated = statements.claim(&name, &spellings)?;
        let statement = match (&stated, &hyper.default) {
            (Some(statement), _) => statement.clone(),
            (None, Some(template)) => parse(
                &template
                    .replace("{}", &format!("`{}`", if hyper.smoothing.is_some() { &edf } else { &name })),
            )?,
            (None, None) => hyper.kind.default_statement(&name, hyper.scale),
        };
        match &hyper.smoothing {
            Some(smoothing) if statement.parameter() == edf => {
                Self::on_edf(name, hyper, smoothing, &statement, stated.is_some())
            }
            _ => Self::under(name, hyper, &statement, stated.is_some()),
        }
    }

    fn under(name: String, hyper: &Hyper, statement: &Statement, stated: bool) -> Result<Self> {
        let prior = Prior::new(statement, &hyper.kind).map_err(|error| convert(error, statement.text()))?;
        let check =
            prior.overfitting(&hyper.kind, hyper.scale).filter(|check| stated && check.forces_complexity());
        Ok(Self {
            note: check.map(|check| {
                format!(
                    "{name}: its prior forces complexity, since it has no density at {}",
                    check.base_model
                )
            }),
            description: PriorDescription {
                parameter: name,
                words: prior.words(),
                stated,
                statement: Some(statement.text().to_owned()),
            },
            prior,
            written: statement.clone(),
            kind: hyper.kind.clone(),
            per_noise: false,
            range: hyper.kind.computable_range(hyper.scale),
            start: hyper.start,
        })
    }

    /// A statement on a smoother's effective degrees of freedom is one on its sd, per unit of noise.
    fn on_edf(
        name: String,
        hyper: &Hyper,
        smoothing: &Smoothing,
        statement: &Statement,
        stated: bool,
    ) -> Result<Self> {
        let text = statement.text();
        let (edf, chance) = match *statement.claim() {
            Claim::Chance { event: Event::Above(edf), probability } => (edf, Some(probability)),
            Claim::Chance { event: Event::Below(edf), probability } => (edf, Some(1.0 - probability)),
            Claim::Fixed(edf) => (edf, None),
            _ => {
                return Err(Error::input("effective degrees of freedom take one threshold or a fixed value")
                    .help(format!("write `P({} > 8) = 0.01`", statement.parameter()))
                    .at(text, 0..text.len()));
            }
        };
        let sd = sd_for_edf(edf, smoothing.limits, |kappa| (smoothing.edf)(kappa.sqrt().recip()))
            .map_err(|error| convert(error, text))?;
        let (equivalent, words) = match chance {
            None => (
                format!("`{name}` = {sd:e}"),
                format!("fixed at {} effective degrees of freedom", number(edf)),
            ),
            Some(chance) => {
                let odds = format!(
                    "{}% chance of more than {} effective degrees of freedom",
                    number(100.0 * chance),
                    number(edf)
                );
                (
                    format!("P(`{name}` > {sd:e}) = {chance}"),
                    format!("PC prior: shrinks towards a straight line; {odds}"),
                )
            }
        };
        let mut own = Self::under(
            name,
            &Hyper { scale: sd, start: 0.3 * sd, ..hyper.clone() },
            &parse(&equivalent)?,
            stated,
        )?;
        (own.description.words, own.per_noise, own.written) = (words, true, statement.clone());
        Ok(own)
    }

    /// Its value and the derivative in z. It is held within the range in which the model can be computed.
    pub fn at(&self, z: f64) -> (f64, f64) {
        let (value, slope) = self.prior.from_normal(z);
        let held = value.clamp(self.range.0, self.range.1);
        (held, if held == value { slope } else { 0.0 })
    }

    /// Its value on a log or logit scale, on which a step of 1 is a large change.
    pub fn unbounded(&self, z: f64) -> f64 {
        match (self.at(z).0, self.kind.support()) {
            (value, (f64::NEG_INFINITY, _)) => value,
            (value, (low, f64::INFINITY)) => (value - low).ln(),
            (value, (low, high)) => ((value - low) / (high - value)).ln(),
        }
    }

    /// The z at which the search begins.
    pub fn start(&self) -> f64 {
        Some(self.prior.to_normal(self.start))
            .filter(|z| z.is_finite())
            .map_or(0.0, |z| z.clamp(-100.0, 100.0))
    }
}

fn parse(text: &str) -> Result<Statement> {
    Statement::parse(text).map_err(|error| convert(error, text))
}
