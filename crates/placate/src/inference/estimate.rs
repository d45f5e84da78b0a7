//! What every method of inference delivers.

use std::cell::LazyCell;

use rayon::prelude::*;

use crate::integration::Cloud;
use crate::marginal::{Summary, summarise_draws, summarise_weighted};
use crate::math::largest;
use crate::plan::{Hyperparameter, Report};
use crate::system::System;

/// The equally weighted samples that stand for a distribution in few dimensions.
const SAMPLES: usize = 8192;
/// Those from which a function of several hyperparameters is summarised: of up to four, and of more, whose tails are longer.
const SAMPLES_OF_FUNCTIONS: [usize; 2] = [4096, 8192];
/// The intervals on which a hyperparameter is taken to be linear in z, over the range of its samples.
const INTERVALS: usize = 256;

#[derive(Clone)]
pub(crate) struct Estimate {
    /// In the system's order of targets.
    pub targets: Vec<Summary>,
    /// In the order of their reports.
    pub hypers: Vec<Summary>,
    pub ln_marginal_likelihood: f64,
    pub joint: Joint,
}

/// What joint draws are made from.
#[derive(Clone)]
pub(crate) struct Joint {
    /// The samples of each free hyperparameter, in its natural units.
    pub hypers: Vec<Vec<f64>>,
    pub latent: Latent,
}

/// Where the nodes that go with each sample come from.
#[derive(Clone)]
pub(crate) enum Latent {
    /// The fast method's points.
    Conditional,
    /// Chains of x alone, since its posterior is far from Gaussian.
    Corrected,
    /// These samples of each fixed node, and then the groups' grids.
    Grouped(Vec<Vec<f64>>),
    /// These samples of each node.
    Sampled(Vec<Vec<f64>>),
}

impl Joint {
    /// From the samples of each coordinate of z.
    pub fn new(system: &System, mut z: Vec<Vec<f64>>, latent: Latent) -> Self {
        system.hypers.free().zip(&mut z).for_each(|(hyper, samples)| make_natural(hyper, samples));
        Self { hypers: z, latent }
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        match &self.latent {
            Latent::Grouped(nodes) | Latent::Sampled(nodes) if !nodes.is_empty() => nodes[0].len(),
            _ => self.hypers.first().map_or(1, Vec::len),
        }
    }
}

/// Interpolates, since some priors need a search for each quantile.
fn make_natural(hyper: &Hyperparameter, samples: &mut [f64]) {
    let (low, high) = (-largest(samples.iter().map(|z| -z)), largest(samples.iter().copied()));
    let step = ((high - low) / INTERVALS as f64).max(f64::MIN_POSITIVE);
    let values: Vec<f64> = (0..=INTERVALS).map(|node| hyper.at(low + step * node as f64).0).collect();
    for sample in samples {
        let place = (*sample - low) / step;
        let node = (place as usize).min(INTERVALS - 1);
        *sample = values[node] + (place - node as f64) * (values[node + 1] - values[node]);
    }
}

/// Equally weighted samples of each of a cloud's coordinates.
pub(super) fn resampled(cloud: &Cloud) -> Vec<Vec<f64>> {
    let members = cloud.resample(SAMPLES);
    (0..cloud.z.len()).map(|j| members.iter().map(|member| member[j]).collect()).collect()
}

/// The marginals of the reported hyperparameters, from a cloud whose last coordinates are z.
pub(super) fn summarise_hypers(system: &System, cloud: &Cloud) -> Vec<Summary> {
    let hypers = &system.hypers;
    let first = cloud.z.len() - hypers.free().count();
    let reported = LazyCell::new(|| {
        let members = cloud.resample(SAMPLES_OF_FUNCTIONS[usize::from(cloud.z.len() - first > 4)]);
        members
            .par_iter()
            .map(|member| hypers.reported(&hypers.natural(&member[first..])))
            .collect::<Vec<_>>()
    });
    let is_saturated = system.pattern.size() >= system.fitted();
    let summary = |(report, (_, how)): (usize, &(String, Report))| {
        let Report::Source(index) = *how else {
            return summarise_draws(&mut reported.iter().map(|values| values[report]).collect::<Vec<_>>());
        };
        let source = &hypers.sources[index];
        if let Some(value) = source.prior.fixed() {
            return Summary::exactly(value);
        }
        let summary = summarise_weighted(&cloud.z[first + hypers.free_before(index)], &cloud.weights, |z| {
            source.at(z).0
        });
        // Where the likelihood levels off, the posterior has the prior's tail.
        let has_its_tail = source.kind.is_flat_at_infinity(is_saturated);
        let kept = |moment: f64, is_finite: bool| if is_finite || !has_its_tail { moment } else { f64::NAN };
        Summary {
            mean: kept(summary.mean, source.prior.has_finite_mean()),
            sd: kept(summary.sd, source.prior.has_finite_sd()),
            ..summary
        }
    };
    hypers.reports.iter().enumerate().map(summary).collect()
}
