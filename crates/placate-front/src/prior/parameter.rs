//! From a bare parameter name and its options to a kind of hyperparameter.

use std::ops::RangeInclusive;
use std::sync::Arc;

use placate::data::{Graph, Table};
use placate::{Error, Result, bym2_scaling, choose, closest};
use placate_priors::{Claim, Custom, Event, Kind, Scaling, Smoother, Split, Statement};

const NAMES: [&str; 17] = [
    "sd",
    "precision",
    "variance",
    "phi",
    "dof",
    "rho",
    "cor",
    "pacf",
    "hurst",
    "overdispersion",
    "skewness",
    "shape",
    "range",
    "edf",
    "share",
    "zero",
    "intraclass",
];

/// What some parameters' priors depend on.
#[derive(Debug, Clone, Default)]
pub struct About {
    /// `sd` or `precision`: the scale on which to show a statement about an sd, variance or precision.
    pub scale: Option<String>,
    /// The neighbours of a BYM2 effect, for `phi`.
    pub graph: Option<Arc<Graph>>,
    /// The number of coordinates, for `range`; 2 by default.
    pub dim: Option<usize>,
    /// `weibull`, the default, or `gamma`, for `shape`.
    pub family: Option<String>,
    /// The number of variables that share the correlation `rho`.
    pub exchangeable: Option<usize>,
    /// The numbers of B-splines and of evenly spaced points, for `edf`; 20 and 100 by default.
    pub spline: Option<(usize, usize)>,
    /// The user's own distance, for a parameter of any name: the columns `value` and `kld`.
    pub kld: Option<Table>,
}

impl About {
    /// The kind of parameter that a statement is about, and its graph's scaling if it has one.
    pub(super) fn kind(&self, statement: &Statement) -> Result<(Kind, Option<Scaling>)> {
        let name = statement.parameter().rsplit('.').next().unwrap_or_default();
        let at_name = |error: Error| error.at(statement.text(), statement.parameter_span());
        if let Some(option) = self.stray(name) {
            return Err(at_name(Error::input(format!("`--{option}` does not apply to `{name}`")))
                .help("leave it out"));
        }
        if let Some(table) = &self.kld {
            return Ok((Kind::Custom(custom(table)?.into()), None));
        }
        let lagless = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let kind = match if lagless == "pacf" { lagless } else { name } {
            "sd" | "variance" | "precision" => match &self.scale {
                Some(scale) if choose("scale", scale, &[("sd", false), ("precision", true)])? => {
                    Kind::Precision
                }
                None if name == "precision" => Kind::Precision,
                _ => Kind::Sd,
            },
            "phi" => {
                let graph = self.graph.as_ref().ok_or_else(|| {
                    at_name(Error::input("the prior of `phi` depends on the map").help("add `--graph FILE`"))
                })?;
                let (mixing, scaling) = bym2_scaling(graph)?;
                return Ok((Kind::Mixing(mixing.into()), Some(scaling)));
            }
            "dof" => Kind::Dof,
            "rho" | "cor" => match self.exchangeable {
                Some(size) => {
                    Kind::Exchangeable { size: within("exchangeable", size, 2..=u32::MAX as usize)? }
                }
                None => Kind::Correlation,
            },
            "pacf" => Kind::PartialCorrelation { order: name[lagless.len()..].parse().unwrap_or(1) },
            "hurst" => Kind::Hurst,
            "overdispersion" => Kind::Overdispersion,
            "skewness" => Kind::Skewness,
            "shape"
                if choose(
                    "family",
                    self.family.as_deref().unwrap_or("weibull"),
                    &[("weibull", false), ("gamma", true)],
                )? =>
            {
                Kind::GammaShape
            }
            "shape" => Kind::WeibullShape,
            "range" => Kind::Range { dimension: within("dim", self.dim.unwrap_or(2), 1..=3)? },
            "edf" => {
                let (size, count) = self.spline.unwrap_or((20, 100));
                let (size, count) =
                    (within("spline", size, 4..=200)?, within("spline", count, 3..=1_000_000)?);
                let points: Vec<f64> = (0..count).map(|point| point as f64).collect();
                Kind::Edf(
                    Smoother::p_spline(&points, size).map_err(|error| plain("`--spline`", error))?.into(),
                )
            }
            "share" => Kind::Share(share(statement)),
            "zero" => Kind::Probability,
            "intraclass" => Kind::Intraclass,
            _ => {
                let message = format!("no prior is known for a parameter called `{name}`");
                return Err(at_name(Error::input(message).help(advice(name))));
            }
        };
        Ok((kind, None))
    }

    /// An option that is meant for another parameter.
    fn stray(&self, name: &str) -> Option<&'static str> {
        let options: [(_, _, &[&str]); 6] = [
            ("scale", self.scale.is_some(), &["sd", "variance", "precision"]),
            ("graph", self.graph.is_some(), &["phi"]),
            ("dim", self.dim.is_some(), &["range"]),
            ("family", self.family.is_some(), &["shape"]),
            ("exchangeable", self.exchangeable.is_some(), &["rho", "cor"]),
            ("spline", self.spline.is_some(), &["edf"]),
        ];
        options
            .into_iter()
            .find(|(_, given, names)| *given && (self.kld.is_some() || !names.contains(&name)))
            .map(|option| option.0)
    }
}

fn within(option: &str, value: usize, range: RangeInclusive<usize>) -> Result<usize> {
    let refusal = || {
        Error::input(format!("`--{option}` cannot have {value}")).help(format!(
            "give a number from {} to {}",
            range.start(),
            range.end()
        ))
    };
    Some(value).filter(|value| range.contains(value)).ok_or_else(refusal)
}

fn advice(name: &str) -> String {
    Some(closest(name, NAMES)).filter(|advice| advice.ends_with('?')).unwrap_or_else(|| {
        format!("the names are `{}`; for another, give its distance with `--kld FILE`", NAMES.join("`, `"))
    })
}

/// A share shrinks towards the end that the statement favours, since only that one can meet it.
fn share(statement: &Statement) -> Split {
    match *statement.claim() {
        Claim::Chance { event: Event::Below(u), probability } if probability < u => Split::TOWARDS_SECOND,
        Claim::Chance { event: Event::Above(u), probability } if probability > 1.0 - u => {
            Split::TOWARDS_SECOND
        }
        _ => Split::TOWARDS_FIRST,
    }
}

fn custom(table: &Table) -> Result<Custom> {
    let pairs: Vec<_> = table.numbers("value")?.into_iter().zip(table.numbers("kld")?).collect();
    Custom::from_table(&pairs).map_err(|error| plain("`--kld`", error))
}

/// A refusal whose cause is not in the statement.
fn plain(place: &str, error: placate_priors::Error) -> Error {
    error.help.into_iter().fold(Error::input(format!("{place}: {}", error.message)), Error::help)
}
