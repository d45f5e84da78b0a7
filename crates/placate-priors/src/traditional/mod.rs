//! Priors chosen by name.

mod bounded;
mod positive;

use std::{fmt, sync::Arc};

use crate::{
    Error,
    law::Law,
    words::{self, number},
};

/// A named distribution, as in `g.sd ~ half_normal(1)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Traditional {
    /// `normal(mean, sd)`, for fixed effects.
    Normal { mean: f64, sd: f64 },
    /// `half_normal(scale)`: the absolute value of a zero-mean normal with this sd.
    HalfNormal { scale: f64 },
    /// `half_cauchy(scale)`, whose median is the scale.
    HalfCauchy { scale: f64 },
    /// `half_t(df, scale)`: the absolute value of Student's t, times the scale.
    HalfT { df: f64, scale: f64 },
    /// `exponential(rate)`, with mean 1/rate.
    Exponential { rate: f64 },
    /// `lognormal(meanlog, sdlog)`, by the mean and sd of the logarithm.
    LogNormal { meanlog: f64, sdlog: f64 },
    /// `gamma(shape, rate)`, with mean shape/rate.
    Gamma { shape: f64, rate: f64 },
    /// `uniform(lower, upper)`.
    Uniform { lower: f64, upper: f64 },
    /// `beta(a, b)`, stretched over the parameter's range.
    Beta { a: f64, b: f64 },
}

const SIGNATURES: [&str; 9] = [
    "normal(mean, sd)",
    "half_normal(scale)",
    "half_cauchy(scale)",
    "half_t(df, scale)",
    "exponential(rate)",
    "lognormal(meanlog, sdlog)",
    "gamma(shape, rate)",
    "uniform(lower, upper)",
    "beta(a, b)",
];

impl Traditional {
    pub(crate) fn new(name: &str, arguments: &[f64]) -> Result<Self, Error> {
        // `HalfNormal` and `half-normal` are how other programs spell these.
        let key = |name: &str| name.to_lowercase().replace(['_', '-'], "");
        let mut known =
            SIGNATURES.iter().filter_map(|signature| Some((signature, signature.split_once('(')?)));
        let Some((signature, (name, labels))) = known.find(|(_, (known, _))| key(known) == key(name)) else {
            let help = format!("the distributions are {}", SIGNATURES.join(", "));
            return Err(Error::new(format!("unknown distribution `{name}`"), help));
        };
        let refuse = |message: String| Err(Error::new(message, format!("write it as `{signature}`")));
        let labels: Vec<&str> = labels.trim_end_matches(')').split(", ").collect();
        let traditional = match (name, arguments) {
            ("normal", &[mean, sd]) => Self::Normal { mean, sd },
            ("half_normal", &[scale]) => Self::HalfNormal { scale },
            ("half_cauchy", &[scale]) => Self::HalfCauchy { scale },
            ("half_t", &[df, scale]) => Self::HalfT { df, scale },
            ("exponential", &[rate]) => Self::Exponential { rate },
            ("lognormal", &[meanlog, sdlog]) => Self::LogNormal { meanlog, sdlog },
            ("gamma", &[shape, rate]) => Self::Gamma { shape, rate },
            ("uniform", &[lower, upper]) if lower < upper => Self::Uniform { lower, upper },
            ("uniform", [_, _]) => {
                return refuse("the lower end of `uniform` must be below the upper".into());
            }
            ("beta", &[a, b]) => Self::Beta { a, b },
            _ => {
                let expected = if labels.len() == 1 { "one argument" } else { "two arguments" };
                return refuse(format!("`{name}` takes {expected}, not {}", arguments.len()));
            }
        };
        for (label, &value) in labels.into_iter().zip(arguments) {
            let requirement = match label {
                "mean" | "meanlog" | "lower" | "upper" => continue,
                _ if value <= 0.0 => "positive",
                // Beyond these, the incomplete gamma and beta functions lose their accuracy.
                "shape" | "df" | "a" | "b" if !(1e-6..=1e6).contains(&value) => "between 1e-6 and 1e6",
                _ if !(1e-150..=1e150).contains(&value) => "between 1e-150 and 1e150",
                _ => continue,
            };
            return refuse(format!("`{label}` of `{name}` must be {requirement}, but is {}", number(value)));
        }
        Ok(traditional)
    }

    /// The law of the parameter `name`, whose range is from `low` to `high`.
    pub(crate) fn law(self, name: &str, (low, high): (f64, f64)) -> Result<Arc<dyn Law>, Error> {
        let (positive, bounded) = (low >= 0.0 && high.is_infinite(), (high - low).is_finite());
        Ok(match self {
            Self::HalfNormal { scale } if positive => Arc::new(positive::HalfNormal { scale }),
            Self::HalfCauchy { scale } if positive => Arc::new(positive::HalfT { df: 1.0, scale }),
            Self::HalfT { df, scale } if positive => Arc::new(positive::HalfT { df, scale }),
            Self::Exponential { rate } if positive => Arc::new(positive::Gamma { shape: 1.0, rate }),
            Self::Gamma { shape, rate } if positive => Arc::new(positive::Gamma { shape, rate }),
            Self::LogNormal { meanlog, sdlog } if positive => {
                Arc::new(positive::LogNormal { meanlog, sdlog })
            }
            Self::Beta { a, b } if bounded => Arc::new(bounded::Beta { a, b, low, high }),
            Self::Uniform { lower, upper } if low <= lower && upper <= high => {
                Arc::new(bounded::Uniform { low: lower, high: upper })
            }
            _ => {
                let choices = if positive {
                    "half_normal, half_cauchy, half_t, exponential, lognormal, gamma"
                } else {
                    "beta"
                };
                return Err(Error::new(
                    format!(
                        "{self} does not fit {name}, which can be any value {}",
                        words::range((low, high))
                    ),
                    format!("use a probability statement, {choices}, or a uniform within that range"),
                ));
            }
        })
    }
}

impl fmt::Display for Traditional {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, first, second) = match *self {
            Self::Normal { mean, sd } => ("Normal", mean, Some(sd)),
            Self::HalfNormal { scale } => ("Half-normal", scale, None),
            Self::HalfCauchy { scale } => ("Half-Cauchy", scale, None),
            Self::HalfT { df, scale } => ("Half-t", df, Some(scale)),
            Self::Exponential { rate } => ("Exponential", rate, None),
            Self::LogNormal { meanlog, sdlog } => ("Log-normal", meanlog, Some(sdlog)),
            Self::Gamma { shape, rate } => ("Gamma", shape, Some(rate)),
            Self::Uniform { lower, upper } => ("Uniform", lower, Some(upper)),
            Self::Beta { a, b } => ("Beta", a, Some(b)),
        };
        match second {
            Some(second) => write!(f, "{title}({}, {})", number(first), number(second)),
            None => write!(f, "{title}({})", number(first)),
        }
    }
}
