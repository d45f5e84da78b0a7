//! From z, whose prior is standard normal, to θ, which the terms and the family take.
//!
//! Each coordinate of z is one *source*, a hyperparameter with a prior of its own. Most entries of θ are
//! just a source. An sd may be a product of several: a spline's in units of the noise, or a share of a total.

use super::hyperparameter::Hyperparameter;
use super::partition::partitions;
use super::statements::Statements;
use crate::Result;
use crate::hyper::{Derived, Hyper, Smoothing, Standing};
use crate::rules::Rules;

/// A term or the family, and what it declares.
pub(super) struct Owner {
    pub name: String,
    pub hypers: Vec<Hyper>,
}

/// A function of one source.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Factor {
    Whole(usize),
    /// √share.
    Share(usize),
    /// √(1 − share).
    Rest(usize),
}

impl Factor {
    /// Its source, its value, and the derivative of that.
    fn at(self, sources: &[f64]) -> (usize, f64, f64) {
        match self {
            Self::Whole(source) => (source, sources[source], 1.0),
            Self::Share(source) => (source, sources[source].sqrt(), 0.5 / sources[source].sqrt()),
            Self::Rest(source) => {
                (source, (1.0 - sources[source]).sqrt(), -0.5 / (1.0 - sources[source]).sqrt())
            }
        }
    }
}

/// How a reported quantity is found.
#[derive(Debug, Clone)]
pub(crate) enum Report {
    Source(usize),
    /// An entry of θ.
    Entry(usize),
    /// A smoother's effective degrees of freedom, from the entries that are its sd and the noise's.
    Edf {
        smoothing: Smoothing,
        sd: usize,
        noise: Option<usize>,
    },
    /// From the entries that begin at `first`.
    Derived {
        derived: Derived,
        first: usize,
    },
}

/// All of a model's hyperparameters.
#[derive(Clone, Default)]
pub(crate) struct Hyperpriors {
    pub sources: Vec<Hyperparameter>,
    /// The factors of each entry of θ. It holds each term's hyperparameters in turn, and then the family's.
    pub entries: Vec<Vec<Factor>>,
    pub reports: Vec<(String, Report)>,
    /// The entries of θ that are the wide, fixed sds of terms' trends.
    pub trends: Vec<usize>,
}

impl Hyperpriors {
    pub(super) fn learn(owners: Vec<Owner>, statements: &mut Statements, rules: &Rules) -> Result<Self> {
        let mut all = Self::default();
        let shared = partitions(&owners, statements, rules, &mut all.sources)?;
        all.reports.extend(
            all.sources.iter().zip(0..).map(|(own, index)| (own.name().to_owned(), Report::Source(index))),
        );
        let mut names = owners
            .iter()
            .flat_map(|owner| owner.hypers.iter().map(|hyper| (&owner.name[..], &hyper.name[..])));
        let noise = names.position(|name| name == ("family", "sd"));
        let mut per_noise = Vec::new();
        for (Owner { name: owner, hypers }, mut shared) in owners.into_iter().zip(shared) {
            let mut derived = Vec::new();
            for hyper in hypers {
                let (entry, name) = (all.entries.len(), format!("{owner}.{}", hyper.name));
                let (factors, report) = if hyper.standing == Standing::Held {
                    (Vec::new(), None)
                } else if let Some(factors) = shared.take_if(|_| hyper.is_sd()) {
                    (factors, Some(Report::Entry(entry)))
                } else {
                    let (index, source) =
                        (all.sources.len(), Hyperparameter::learn(&owner, &hyper, statements, rules)?);
                    let report = if source.definition.smoothing.is_some() && noise.is_some() {
                        per_noise.push(entry);
                        Some(Report::Entry(entry))
                    } else if hyper.standing == Standing::Wide && !source.definition.description.stated {
                        all.trends.push(entry);
                        None
                    } else {
                        Some(Report::Source(index))
                    };
                    all.sources.push(source);
                    (vec![Factor::Whole(index)], report)
                };
                all.entries.push(factors);
                all.reports.extend(report.map(|report| (name.clone(), report)));
                if let Some(smoothing) = hyper.smoothing {
                    let name = format!("{}edf", name.trim_end_matches("sd"));
                    all.reports.push((name, Report::Edf { smoothing, sd: entry, noise }));
                }
                derived.extend(hyper.derived.into_iter().map(|(name, derived)| {
                    (format!("{owner}.{name}"), Report::Derived { derived, first: entry })
                }));
            }
            all.reports.extend(derived);
        }
        let of_noise = noise.map_or(Vec::new(), |noise| all.entries[noise].clone());
        per_noise.into_iter().for_each(|entry| all.entries[entry].extend(&of_noise));
        Ok(all)
    }

    /// The sources that are not fixed, one for each coordinate of z.
    pub fn free(&self) -> impl Iterator<Item = &Hyperparameter> {
        self.sources.iter().filter(|source| source.prior.fixed().is_none())
    }

    /// How many of them come before the source at `index`.
    pub fn free_before(&self, index: usize) -> usize {
        self.sources[..index].iter().filter(|source| source.prior.fixed().is_none()).count()
    }

    /// Their values at z, in their *natural* units. Fits are kept in these, which mean the same under any prior.
    pub fn natural(&self, z: &[f64]) -> Vec<f64> {
        self.free().zip(z).map(|(source, &z)| source.at(z).0).collect()
    }

    /// The z of such values.
    pub fn standard(&self, natural: &[f64]) -> Vec<f64> {
        self.free().zip(natural).map(|(source, &value)| source.standard(value)).collect()
    }

    pub fn theta(&self, natural: &[f64]) -> Vec<f64> {
        self.entries(&self.sources(natural))
    }

    pub fn theta_at(&self, z: &[f64]) -> Vec<f64> {
        self.theta(&self.natural(z))
    }

    /// Turns a gradient in θ into one in z.
    pub fn pull_back(&self, z: &[f64], gradient: &[f64]) -> Vec<f64> {
        self.tangent(z).1(gradient)
    }

    /// θ at z, and [`Hyperpriors::pull_back`] there.
    pub fn tangent<'a>(&'a self, z: &[f64]) -> (Vec<f64>, impl Fn(&[f64]) -> Vec<f64> + use<'a>) {
        let mut z = z.iter();
        let at = |source: &Hyperparameter| match source.prior.fixed() {
            Some(value) => (value, 0.0),
            None => z.next().map_or((f64::NAN, 0.0), |&z| source.at(z)),
        };
        let (values, slopes): (Vec<f64>, Vec<f64>) = self.sources.iter().map(at).unzip();
        (self.entries(&values), move |gradient: &[f64]| self.chained(&values, &slopes, gradient))
    }

    /// The chain rule, given each source's value and its slope in z.
    fn chained(&self, values: &[f64], slopes: &[f64], gradient: &[f64]) -> Vec<f64> {
        let mut in_sources = vec![0.0; self.sources.len()];
        for (factors, slope) in self.entries.iter().zip(gradient) {
            for (k, factor) in factors.iter().enumerate() {
                let others: f64 = factors
                    .iter()
                    .enumerate()
                    .filter(|other| other.0 != k)
                    .map(|other| other.1.at(values).1)
                    .product();
                let (source, _, derivative) = factor.at(values);
                in_sources[source] += slope * others * derivative * slopes[source];
            }
        }
        let mut sources = self.sources.iter();
        in_sources.retain(|_| sources.next().is_some_and(|source| source.prior.fixed().is_none()));
        in_sources
    }

    /// The names of the reported quantities.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.reports.iter().map(|report| report.0.as_str())
    }

    /// Their values.
    pub fn reported(&self, natural: &[f64]) -> Vec<f64> {
        let sources = self.sources(natural);
        let theta = self.entries(&sources);
        let value = |(_, report): &(String, Report)| match *report {
            Report::Source(source) => sources[source],
            Report::Entry(entry) => theta[entry],
            Report::Edf { ref smoothing, sd, noise } => {
                smoothing.edf(theta[sd] / noise.map_or(1.0, |noise| theta[noise]))
            }
            Report::Derived { derived, first } => derived.value(&theta[first..]),
        };
        self.reports.iter().map(value).collect()
    }

    /// Every source's value.
    fn sources(&self, natural: &[f64]) -> Vec<f64> {
        let mut free = natural.iter().copied();
        self.sources.iter().filter_map(|source| source.prior.fixed().or_else(|| free.next())).collect()
    }

    fn entries(&self, sources: &[f64]) -> Vec<f64> {
        self.entries
            .iter()
            .map(|factors| factors.iter().map(|factor| factor.at(sources).1).product())
            .collect()
    }
}
