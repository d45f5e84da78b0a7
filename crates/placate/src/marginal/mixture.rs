//! Marginals that are mixtures, over θ, of skewed components.
//!
//! A component with a given mean, sd and skewness is a shifted lognormal. That has the right tail for the
//! log of a gamma variable, which most tilted densities resemble, and a cdf and quantiles in closed form.
//! This is "Marginals" in `docs/method.md`.

use rayon::prelude::*;

use super::summary::{LEVELS, Summary};
use crate::math::{Real, dot, normal_cdf_and_pdf, vectorised};
use crate::system::System;

/// The standard normal's quantiles at [`LEVELS`].
pub(crate) const SCORES: [f64; 3] = [-1.959_963_984_540_054, 0.0, 1.959_963_984_540_054];
/// The targets that are summarised together.
const BLOCK: usize = 128;
/// The most that cross skewness grows with a marginal's sd, since it levels off where the likelihood is one-sided.
const MOST_GROWTH: f64 = 1.5;
/// The range of a lognormal's skewness: the least keeps divisions finite, and no tilted density exceeds the most.
const SKEWNESS_RANGE: (f64, f64) = (1e-5, 4.0);
/// The share by which skewness appears larger for each unit of kurtosis that is missing.
const PER_MISSING_KURTOSIS: f64 = 0.4;
/// A mixture whose kurtosis or skewness departs by more than this from one lognormal's has its cdf inverted.
const DEPARTURE: f64 = 0.15;
/// The sds from the mean within which Cantelli's inequality puts every reported quantile.
const BRACKET: f64 = 7.0;
/// The relative error in a tail's mass at which one more Newton step is enough, and the bracket in sds that is too.
const INVERSION_TOLERANCE: (f64, f64) = (0.01, 1e-6);

/// Every target's marginal at one θ.
#[derive(Debug, Clone, Default)]
pub(crate) struct Component {
    pub means: Vec<f64>,
    pub sds: Vec<f64>,
    pub skewness: Vec<f32>,
}

impl Component {
    /// Adds the cross skewness that each target has where its sd is `central`. Skewness grows with a
    /// marginal's width, and vanishes with it.
    pub fn add_cross_skewness(&mut self, cross: &[f64], central: &[f64]) {
        for ((skewness, sd), (cross, central)) in
            self.skewness.iter_mut().zip(&self.sds).zip(cross.iter().zip(central))
        {
            *skewness += (cross * (sd / central).min(MOST_GROWTH)) as f32;
        }
    }

    /// The given targets alone.
    pub fn select(&self, targets: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], targets: &[usize]) -> Vec<T> {
            targets.iter().map(|&target| values[target]).collect()
        }
        Self {
            means: pick(&self.means, targets),
            sds: pick(&self.sds, targets),
            skewness: pick(&self.skewness, targets),
        }
    }

    /// The targets under a Gaussian with this mean and these selected covariances. The variances of the
    /// first rows may be `known` already.
    pub fn gaussian(system: &System, mean: &[f64], covariances: &[f64], known: &[f64]) -> Self {
        let (mut means, mut variances) = (vec![0.0; system.targets()], known.to_vec());
        system.evaluate(mean, &mut means);
        variances.resize(system.targets(), 0.0);
        let (rows, summaries) = variances[known.len()..].split_at_mut(system.rows.len() - known.len());
        system.rows.variances(covariances, known.len(), rows);
        system.summaries.variances(covariances, 0, summaries);
        let sds = variances.into_iter().map(|variance| variance.max(0.0).sqrt()).collect();
        Self { means, sds, skewness: vec![0.0; system.targets()] }
    }

    /// The same for a few targets.
    pub fn of_targets(system: &System, mean: &[f64], covariances: &[f64], targets: &[usize]) -> Self {
        let moments = |&target: &usize| {
            let mut variance = [0.0];
            match target.checked_sub(system.rows.len()) {
                Some(summary) => system.summaries.variances(covariances, summary, &mut variance),
                None => system.rows.variances(covariances, target, &mut variance),
            }
            let sum: f64 = system.target(target).map(|(node, weight)| weight * mean[node]).sum();
            (system.offsets[target] + sum, variance[0].max(0.0).sqrt())
        };
        let (means, sds) = targets.iter().map(moments).unzip();
        Self { means, sds, skewness: vec![0.0; targets.len()] }
    }
}

/// The standardised lognormal (exp(kZ − k²/2) − 1)/c, whose skewness is c³ + 3c.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    c: f64,
    k: f64,
}

impl Shape {
    #[inline(always)]
    pub fn new(skewness: f64) -> Self {
        let skewness = skewness.abs().clamp(SKEWNESS_RANGE.0, SKEWNESS_RANGE.1).copysign(skewness);
        let newton = |c: f64| (2.0 * c * c * c + skewness) / (3.0 * c * c + 3.0);
        let c = newton(newton(skewness / 3.0));
        Self { c, k: Real::ln_1p(c * c).sqrt().copysign(c) }
    }

    #[inline(always)]
    pub fn quantile(self, score: f64) -> f64 {
        (Real::exp(self.k * (score - 0.5 * self.k)) - 1.0) / self.c
    }

    #[inline(always)]
    pub fn cdf_and_pdf(self, x: f64) -> (f64, f64) {
        let scaled = (1.0 + self.c * x).max(1e-30);
        let per_k = self.k.recip();
        let (cdf, pdf) = normal_cdf_and_pdf(Real::ln(scaled) * per_k + 0.5 * self.k);
        (cdf, pdf * self.c * per_k / scaled)
    }
}

/// A lognormal's excess kurtosis, to second order.
#[inline(always)]
pub(crate) fn kurtosis(skewness: f64) -> f64 {
    16.0 / 9.0 * skewness * skewness
}

/// The skewness of the lognormal whose quantiles are nearest those of a distribution with this skewness and excess
/// kurtosis. One that is cut off on its short side leans more than its third moment shows. The coefficient fits both
/// the half-normal and the gamma distributions.
pub(crate) fn apparent_skewness(skewness: f64, excess: f64) -> f64 {
    skewness * (1.0 + PER_MISSING_KURTOSIS * (kurtosis(skewness) - excess).clamp(0.0, 1.0))
}

/// Summarises every target. The weights sum to one.
pub(crate) fn summarise_mixture(components: &[(f64, &Component)]) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); components[0].1.means.len()];
    summaries.par_chunks_mut(BLOCK).enumerate().for_each(|(block, summaries)| {
        vectorised(
            #[inline(always)]
            || summarise_block(components, block * BLOCK, summaries),
        );
    });
    summaries
}

#[inline(always)]
fn summarise_block(components: &[(f64, &Component)], first: usize, summaries: &mut [Summary]) {
    let count = summaries.len().min(BLOCK);
    let [mut mean, mut second, mut third, mut fourth, mut own] = [[0.0; BLOCK]; 5];
    for &(weight, component) in components {
        crate::math::add_scaled(&mut mean, weight, &component.means[first..first + count]);
    }
    for &(weight, Component { means, sds, skewness }) in components {
        let (means, sds, skewness) =
            (&means[first..][..count], &sds[first..][..count], &skewness[first..][..count]);
        for i in 0..count {
            let (shift, variance, skewness) = (means[i] - mean[i], sds[i] * sds[i], f64::from(skewness[i]));
            let (square, cumulant) = (shift * shift, skewness * variance * sds[i]);
            second[i] += weight * (variance + square);
            third[i] += weight * (cumulant + shift * (3.0 * variance + square));
            fourth[i] += weight
                * ((3.0 + kurtosis(skewness)) * variance * variance
                    + 4.0 * shift * cumulant
                    + square * (6.0 * variance + square));
            own[i] += weight * skewness;
        }
    }
    // Most mixtures are close to one lognormal, and a Cornish–Fisher term allows for the rest.
    let (mut quantiles, mut departure) = ([[0.0; BLOCK]; 3], [0.0; BLOCK]);
    for i in 0..count {
        let variance = second[i].max(1e-150);
        let (sd, skewness) = (variance.sqrt(), third[i] / (variance * variance.sqrt()));
        let (shape, excess) =
            (Shape::new(skewness), fourth[i] / (variance * variance) - 3.0 - kurtosis(skewness));
        for (quantiles, z) in quantiles.iter_mut().zip(SCORES) {
            quantiles[i] =
                mean[i] + sd * (shape.quantile(z) + excess.clamp(-1.0, 2.0) * z * (z * z - 3.0) / 24.0);
        }
        departure[i] = excess.abs().max((skewness - own[i]).abs());
    }
    let mut mixture = Mixture::default();
    for (i, summary) in summaries.iter_mut().enumerate() {
        let (sd, mut found) = (second[i].sqrt(), [0, 1, 2].map(|level| quantiles[level][i]));
        if sd <= 1e-14 * mean[i].abs() {
            found = [mean[i]; 3];
        } else if departure[i] > DEPARTURE {
            mixture.load(components, first + i);
            for (quantile, level) in found.iter_mut().zip(LEVELS) {
                *quantile = mixture.quantile(level, *quantile, mean[i], sd);
            }
        }
        *summary = Summary::new(mean[i], sd, found);
    }
}

/// One target's components, side by side and padded to whole vectors.
#[derive(Default)]
struct Mixture {
    weights: Vec<f64>,
    means: Vec<f64>,
    scales: Vec<f64>,
    c: Vec<f64>,
    k: Vec<f64>,
    cdfs: Vec<f64>,
    pdfs: Vec<f64>,
}

impl Mixture {
    #[inline(always)]
    fn load(&mut self, components: &[(f64, &Component)], target: usize) {
        let Self { weights, means, scales, c, k, cdfs, pdfs } = self;
        for column in [&mut *weights, means, scales, c, k, cdfs, pdfs] {
            column.resize(components.len().next_multiple_of(8), 0.0);
        }
        for (j, &(weight, component)) in components.iter().enumerate() {
            (weights[j], means[j], c[j]) =
                (weight, component.means[target], f64::from(component.skewness[target]));
            scales[j] = component.sds[target].max(1e-100).recip();
        }
        for (c, k) in c.iter_mut().zip(k) {
            Shape { c: *c, k: *k } = Shape::new(*c);
        }
    }

    /// Newton's method, kept inside a bracket that starts from Cantelli's inequality.
    #[inline(always)]
    fn quantile(&mut self, level: f64, guess: f64, mean: f64, sd: f64) -> f64 {
        let (mut x, mut low, mut high) = (guess, mean - BRACKET * sd, mean + BRACKET * sd);
        let count = self.weights.len();
        for _ in 0..50 {
            let (means, scales, c, k) =
                (&self.means[..count], &self.scales[..count], &self.c[..count], &self.k[..count]);
            let (cdfs, pdfs) = (&mut self.cdfs[..count], &mut self.pdfs[..count]);
            for j in 0..count {
                let (cdf, pdf) = Shape { c: c[j], k: k[j] }.cdf_and_pdf((x - means[j]) * scales[j]);
                (cdfs[j], pdfs[j]) = (cdf, pdf * scales[j]);
            }
            let excess = dot(cdfs, &self.weights) - level;
            *(if excess > 0.0 { &mut high } else { &mut low }) = x;
            let next = x - excess / dot(pdfs, &self.weights);
            let inside = (low..=high).contains(&next);
            x = if inside { next } else { 0.5 * (low + high) };
            if (inside && excess.abs() < INVERSION_TOLERANCE.0 * level.min(1.0 - level))
                || high - low < INVERSION_TOLERANCE.1 * sd
            {
                break;
            }
        }
        x
    }
}
