//! Weighted quasi-random points that stand for the surrogate's distribution.

use faer::Mat;
use rayon::prelude::*;

use super::surrogate::{Frame, Surrogate, Values};
use super::tolerances::cloud::*;
use crate::math::dense::{map_eigenvalues, times};
use crate::math::{Real, add_scaled, dot, largest, largest_in, normalise, vectorised};

/// The points of one task.
const CHUNK: usize = 512;

/// Scrambled Sobol points with independent logistic coordinates, whose tails are wider than a Gaussian's.
/// The last few are wider still.
pub(super) struct Proposal {
    /// By coordinate.
    pub u: Vec<Vec<f64>>,
    ln_density: Vec<f64>,
}

impl Proposal {
    pub fn new(size: usize, count: usize) -> Self {
        let scales = [NARROW, WIDE].map(|(least, more)| least + more / size as f64);
        let narrow = count - (WIDE_SHARE * count as f64) as usize;
        let (mut u, mut ln_densities) = (
            vec![vec![0.0; count]; size],
            [1.0 - WIDE_SHARE, WIDE_SHARE].map(|share| vec![share.ln(); count]),
        );
        for (set, columns) in u.chunks_mut(4).enumerate() {
            for i in 0..count {
                // The sequence holds 0, whose logit is infinite, so it is moved a little.
                let uniform = sobol_burley::sample_4d(i as u32, set as u32, 0);
                columns
                    .iter_mut()
                    .zip(uniform)
                    .for_each(|(column, p)| column[i] = f64::from(p) + 0.25 * f64::from(f32::EPSILON));
            }
        }
        vectorised(
            #[inline(always)]
            || {
                for column in &mut u {
                    for (i, u) in column.iter_mut().enumerate() {
                        *u = Real::ln(*u / (1.0 - *u)) * if i < narrow { scales[0] } else { scales[1] };
                    }
                    for (ln_density, scale) in ln_densities.iter_mut().zip(scales) {
                        for (total, u) in ln_density.iter_mut().zip(&*column) {
                            *total += u / scale - 2.0 * (u / scale).softplus() - Real::ln(scale);
                        }
                    }
                }
                let [narrow, wide] = &mut ln_densities;
                narrow
                    .iter_mut()
                    .zip(wide)
                    .for_each(|(narrow, wide)| *narrow += (*wide - *narrow).softplus());
            },
        );
        let [ln_density, _] = ln_densities;
        Self { u, ln_density }
    }
}

/// A distribution of z.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cloud {
    /// By coordinate.
    pub z: Vec<Vec<f64>>,
    /// They sum to one.
    pub weights: Vec<f64>,
    /// The log of the density's integral.
    pub ln_mass: f64,
}

impl Cloud {
    /// Weighs the proposal by the surrogate.
    pub(super) fn new(surrogate: &Surrogate, proposal: &Proposal) -> Self {
        let (Frame { centre, root, ln_volume, .. }, count) = (&surrogate.frame, proposal.ln_density.len());
        let chunk = |first: usize| {
            surrogate.at(&proposal.u.iter().map(|u| &u[first..count.min(first + CHUNK)]).collect::<Vec<_>>())
        };
        let chunks: Vec<Values> =
            (0..count).into_par_iter().step_by(CHUNK).with_min_len(2).map(chunk).collect();
        let ln_density = chunks.iter().flat_map(|chunk| &chunk.ln_density);
        let mut weights: Vec<f64> =
            ln_density.zip(&proposal.ln_density).map(|(target, own)| target - own).collect();
        let ln_mass = normalise(&mut weights) + ln_volume - (count as f64).ln();
        let coordinate = |i: usize| {
            let mut z = vec![centre[i]; count];
            proposal.u.iter().enumerate().for_each(|(j, u)| add_scaled(&mut z, root[(i, j)], u));
            z
        };
        Self { z: (0..centre.len()).map(coordinate).collect(), weights, ln_mass }
    }

    pub fn point(&self, index: usize) -> Vec<f64> {
        self.z.iter().map(|z| z[index]).collect()
    }

    /// The mean and the covariance.
    pub fn moments(&self) -> (Vec<f64>, Mat<f64>) {
        let mean: Vec<f64> = self.z.iter().map(|z| dot(z, &self.weights)).collect();
        let deviations = |(z, mean): (&Vec<f64>, &f64)| {
            z.iter().zip(&self.weights).map(|(z, weight)| (z - mean) * weight.sqrt()).collect()
        };
        let deviations: Vec<Vec<f64>> = self.z.iter().zip(&mean).map(deviations).collect();
        let covariance = Mat::from_fn(mean.len(), mean.len(), |i, j| dot(&deviations[i], &deviations[j]));
        (mean, covariance)
    }

    /// `count` members that stand for the cloud with equal weights, by systematic resampling.
    pub fn resample(&self, count: usize) -> Vec<Vec<f64>> {
        // In order of one coordinate, so that at least its marginal is evenly covered.
        let key = |index: usize| (self.z.last().map_or(0.0, |z| z[index] as f32), index as u32);
        let mut order: Vec<(f32, u32)> = (0..self.weights.len()).map(key).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut members, mut position) = (Vec::with_capacity(count), 0.5);
        for index in order.into_iter().map(|key| key.1 as usize) {
            position += self.weights[index] * count as f64;
            members.resize_with((position as usize).min(count), || self.point(index));
        }
        members
    }

    /// `count` members, moved a little so that they have exactly its mean and covariance.
    pub fn matched_sample(&self, count: usize) -> Vec<Vec<f64>> {
        let members = self.resample(count);
        let z = (0..self.z.len()).map(|j| members.iter().map(|member| member[j]).collect()).collect();
        let ((mean, covariance), (own_mean, own)) =
            (self.moments(), Self { z, weights: vec![1.0 / count as f64; count], ln_mass: 0.0 }.moments());
        let map = map_eigenvalues(&covariance, f64::sqrt) * map_eigenvalues(&own, |value| value.powf(-0.5));
        let matched = |mut member: Vec<f64>| {
            add_scaled(&mut member, -1.0, &own_mean);
            times(&map, &member).iter().zip(&mean).map(|(offset, mean)| mean + offset).collect()
        };
        members.into_iter().map(matched).collect()
    }

    /// The span of one coordinate over the members that have any weight to speak of.
    pub fn range(&self, axis: usize) -> (f64, f64) {
        let floor = SLIGHT_WEIGHT * largest_in(&self.weights);
        let held =
            || self.z[axis].iter().zip(&self.weights).filter(|(_, weight)| **weight > floor).map(|(z, _)| *z);
        (-largest(held().map(|z| -z)), largest(held()))
    }

    /// The effective number of points.
    pub fn effective_size(&self) -> f64 {
        dot(&self.weights, &self.weights).recip()
    }
}
