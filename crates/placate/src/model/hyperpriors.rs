//! From z, whose prior is standard normal, to θ, which the terms and the family take.
//!
//! Each coordinate of z is one *source*, a hyperparameter with a prior of its own. Most entries of θ are
//! just a source. An sd may be a product of several: a spline's in units of the noise, or a share of a total.

use std::ops::Range;

use super::hyperparameter::Hyperparameter;
use super::partition::partitions;
use super::statements::Statements;
use crate::Result;
use crate::hyper::{Derived, Hyper, OfHypers};
use crate::integration::Cloud;
use crate::posterior::{Summary, summarise_draws, summarise_weighted};

/// A term or the family, and what it declares.
pub(super) struct Owner {
    pub name: String,
    pub hypers: Vec<Hyper>,
    pub derived: Vec<Derived>,
}

/// A function of one source.
#[derive(Debug, Clone, Copy)]
pub(super) enum Factor {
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
enum Report {
    Source(usize),
    /// From all of θ.
    Computed(Box<OfHypers>),
}

/// All of a model's hyperparameters.
pub(crate) struct Hyperpriors {
    pub sources: Vec<Hyperparameter>,
    /// The factors of each entry of θ.
    entries: Vec<Vec<Factor>>,
    reports: Vec<(String, Report)>,
    /// The entries of θ that are the wide, fixed sds of terms' trends.
    pub trends: Vec<usize>,
    /// Whether the latent nodes could match every response.
    saturated: bool,
}

impl Hyperpriors {
    /// θ holds each owner's hyperparameters in turn, and the family is the last owner.
    pub(super) fn new(owners: Vec<Owner>, statements: &mut Statements, saturated: bool) -> Result<Self> {
        let (mut sources, mut entries, mut reports) = (Vec::new(), Vec::new(), Vec::new());
        let shared = partitions(&owners, statements, &mut sources)?;
        reports.extend(
            sources
                .iter()
                .enumerate()
                .map(|(source, own)| (own.description.parameter.clone(), Report::Source(source))),
        );
        let noise = owners
            .iter()
            .flat_map(|owner| owner.hypers.iter().map(|hyper| (&owner.name[..], &hyper.name[..])))
            .position(|name| name == ("family", "sd"));
        let (mut per_noise, mut trends) = (Vec::new(), Vec::new());
        for (Owner { name: owner, hypers, derived }, mut shared) in owners.into_iter().zip(shared) {
            let own: Range<usize> = entries.len()..entries.len() + hypers.len();
            for (entry, hyper) in own.clone().zip(hypers) {
                let (name, mut report) = (
                    format!("{owner}.{}", hyper.name),
                    Some(Report::Computed(Box::new(move |theta| theta[entry]))),
                );
                if let Some(factors) = shared.take_if(|_| hyper.name == "sd") {
                    entries.push(factors);
                } else {
                    let source = Hyperparameter::new(&owner, &hyper, statements)?;
                    if source.per_noise && noise.is_some() {
                        per_noise.push(entry);
                    } else {
                        report = (hyper.reported || source.description.stated)
                            .then_some(Report::Source(sources.len()));
                    }
                    trends.extend((report.is_none() && source.prior.fixed().is_some()).then_some(entry));
                    entries.push(vec![Factor::Whole(sources.len())]);
                    sources.push(source);
                }
                reports.extend(report.map(|report| (name.clone(), report)));
                if let Some(smoothing) = hyper.smoothing {
                    let edf = move |theta: &[f64]| {
                        (smoothing.edf)(theta[entry] / noise.map_or(1.0, |noise| theta[noise]))
                    };
                    reports.push((
                        format!("{}edf", name.trim_end_matches("sd")),
                        Report::Computed(Box::new(edf)),
                    ));
                }
            }
            for Derived { name, value } in derived {
                let own = own.clone();
                reports.push((
                    format!("{owner}.{name}"),
                    Report::Computed(Box::new(move |theta| value(&theta[own.clone()]))),
                ));
            }
        }
        let of_noise = noise.map_or(Vec::new(), |noise| entries[noise].clone());
        per_noise.into_iter().for_each(|entry| entries[entry].extend(&of_noise));
        Ok(Self { sources, entries, reports, trends, saturated })
    }

    /// The sources that are not fixed, one for each coordinate of z.
    pub fn free(&self) -> impl Iterator<Item = &Hyperparameter> {
        self.sources.iter().filter(|source| source.prior.fixed().is_none())
    }

    /// Warnings about stated priors.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.sources.iter().filter_map(|source| source.note.clone())
    }

    /// θ.
    pub fn values(&self, z: &[f64]) -> Vec<f64> {
        self.theta(&self.source_values(z))
    }

    /// Turns a gradient in θ into one in z.
    pub fn pull_back(&self, z: &[f64], gradient: &[f64]) -> Vec<f64> {
        let (values, mut in_sources) = (self.source_values(z), vec![0.0; self.sources.len()]);
        for (factors, slope) in self.entries.iter().zip(gradient) {
            for (k, factor) in factors.iter().enumerate() {
                let others: f64 = factors
                    .iter()
                    .enumerate()
                    .filter(|other| other.0 != k)
                    .map(|other| other.1.at(&values).1)
                    .product();
                let (source, _, derivative) = factor.at(&values);
                in_sources[source] += slope * others * derivative;
            }
        }
        let free = self.sources.iter().zip(in_sources).filter(|(source, _)| source.prior.fixed().is_none());
        free.zip(z).map(|((source, slope), &z)| slope * source.at(z).1).collect()
    }

    /// The names of the reported quantities.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.reports.iter().map(|report| report.0.as_str())
    }

    /// Their values at z.
    pub fn reported(&self, z: &[f64]) -> Vec<f64> {
        let sources = self.source_values(z);
        let theta = self.theta(&sources);
        let value = |(_, report): &(String, Report)| match report {
            Report::Source(source) => sources[*source],
            Report::Computed(value) => value(&theta),
        };
        self.reports.iter().map(value).collect()
    }

    /// Their marginals, from a cloud whose last coordinates are z.
    pub fn summarise(&self, cloud: &Cloud) -> Vec<Summary> {
        let first = cloud.z.len() - self.free().count();
        let thetas = std::cell::LazyCell::new(|| {
            cloud.resample(4096).iter().map(|member| self.values(&member[first..])).collect::<Vec<_>>()
        });
        let summary = |(_, report): &(String, Report)| match *report {
            Report::Computed(ref value) => {
                summarise_draws(&mut thetas.iter().map(|theta| value(theta)).collect::<Vec<_>>())
            }
            Report::Source(index) => {
                let (source, earlier) = (
                    &self.sources[index],
                    self.sources[..index].iter().filter(|source| source.prior.fixed().is_none()),
                );
                if let Some(value) = source.prior.fixed() {
                    return Summary::exactly(value);
                }
                let summary =
                    summarise_weighted(&cloud.z[first + earlier.count()], &cloud.weights, |z| source.at(z).0);
                // Where the likelihood levels off, the posterior has the prior's tail.
                let kept = |moment: f64, finite: bool| {
                    if finite || !source.kind.is_flat_at_infinity(self.saturated) { moment } else { f64::NAN }
                };
                Summary {
                    mean: kept(summary.mean, source.prior.has_finite_mean()),
                    sd: kept(summary.sd, source.prior.has_finite_sd()),
                    ..summary
                }
            }
        };
        self.reports.iter().map(summary).collect()
    }

    fn source_values(&self, z: &[f64]) -> Vec<f64> {
        let mut z = z.iter();
        self.sources
            .iter()
            .filter_map(|source| source.prior.fixed().or_else(|| z.next().map(|&z| source.at(z).0)))
            .collect()
    }

    fn theta(&self, sources: &[f64]) -> Vec<f64> {
        self.entries
            .iter()
            .map(|factors| factors.iter().map(|factor| factor.at(sources).1).product())
            .collect()
    }
}
