//! A cluster's tilted density, by quasi-random importance sampling.
//!
//! That density is φ(u)W(u), where W is the product of the rows' likelihoods over their sites. With g the gradient of
//! log W, integration by parts gives E[uⱼf] = E[∂ⱼf + gⱼf]. In a direction that W hardly depends on, gⱼ is small, and
//! the right side has almost no noise. Moments therefore use a blend of the two sides.

use super::directions::Directions;
use super::members::{Members, logistic_noise};
use crate::family::Hypers;
use crate::inference::fast::Propagator;
use crate::inference::tolerances::local::*;
use crate::math::{Real, add_scaled, dot, normalise, sum, vectorised};

/// A weighted sample of u.
#[derive(Default)]
pub(super) struct Sample {
    u: Vec<Vec<f64>>,
    /// They sum to one.
    pub weights: Vec<f64>,
    /// The mean slope of log W in each standardised row.
    pub slopes: Vec<f64>,
    /// log E W under the Gaussian.
    pub ln_mass: f64,
    /// Each direction's share sⱼ of gⱼ, and bⱼ = sⱼgⱼ + (1 − sⱼ)uⱼ times the weights. Then E[uⱼf] = E[bⱼf + sⱼ∂ⱼf].
    shares: Vec<f64>,
    blends: Vec<Vec<f64>>,
    /// The largest standard error of a direction's mean or sd.
    pub error: f64,
}

impl Sample {
    /// Doubles the members from `fewest` until the error is small. A cluster has the same ones at every θ. If it needs many,
    /// a first sample places the proposal.
    pub fn new(solved: &Propagator<'_>, hypers: Hypers, cluster: &Directions<'_>, fewest: usize) -> Self {
        let draw = |expected| Members::new(solved, hypers, cluster, expected);
        let first = Self::grown(draw(vec![[0.0, 1.0]; cluster.loadings.len()]), fewest, PILOT_MEMBERS);
        if first.error < SAMPLING_ERROR {
            return first;
        }
        let mean = first.mean();
        let moments =
            |j: usize| [mean[j], (1.0 + first.covariance_change(&mean, j, j)).max(LEAST_VARIANCE).sqrt()];
        Self::grown(draw((0..mean.len()).map(moments).collect()), first.weights.len(), MOST_MEMBERS)
    }

    fn grown(mut members: Members<'_>, mut count: usize, most: usize) -> Self {
        loop {
            let sample = vectorised(
                #[inline(always)]
                || {
                    members.extend(count);
                    Self::of(&members)
                },
            );
            if sample.error < SAMPLING_ERROR || count >= most {
                return Self { slopes: members.mean_slopes(), u: members.u, ..sample };
            }
            count *= 2;
        }
    }

    /// All that depends on the weights.
    #[inline(always)]
    fn of(Members { u, gradients, ln_weights, .. }: &Members<'_>) -> Self {
        let (mut weights, count) = (ln_weights.clone(), ln_weights.len());
        let ln_mass = normalise(&mut weights) - (count as f64).ln();
        // Two halves can agree by luck, but not if a few members hold all the weight.
        let (mut shares, mut blends, mut error) =
            (Vec::new(), Vec::new(), LEAST_ERROR * dot(&weights, &weights).sqrt());
        for (u, gradient) in u.iter().zip(gradients) {
            let mut blend = weights.clone();
            blend.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight *= slope);
            let share = Real::recip(1.0 + dot(&blend, gradient));
            for (blend, (u, weight)) in blend.iter_mut().zip(u.iter().zip(&weights)) {
                *blend = share * *blend + (1.0 - share) * weight * u;
            }
            // Each half of the sequence is a sample in itself.
            let [first, second] = [0..count / 2, count / 2..count].map(|half| {
                let (blend, total) = (&blend[half.clone()], sum(&weights[half.clone()]));
                [sum(blend) / total, 0.5 * dot(blend, &u[half]) / total]
            });
            error = (0..2).fold(error, |error, k| error.max(0.5 * (first[k] - second[k]).abs()));
            shares.push(share);
            blends.push(blend);
        }
        Self { weights, ln_mass, shares, blends, error, ..Self::default() }
    }

    pub fn mean(&self) -> Vec<f64> {
        self.blends.iter().map(|blend| sum(blend)).collect()
    }

    /// The covariance of directions `later` and `earlier`, less that under the Gaussian.
    pub fn covariance_change(&self, mean: &[f64], later: usize, earlier: usize) -> f64 {
        let own = if later == earlier { self.shares[later] - 1.0 } else { 0.0 };
        dot(&self.blends[later], &self.u[earlier]) + own - mean[later] * mean[earlier]
    }

    /// At each member, cᵀu and independent noise that brings its variance under the Gaussian to 1.
    pub fn along(&self, c: &[f64]) -> Vec<f64> {
        let mut values = logistic_noise(self.u.len(), self.weights.len(), (1.0 - dot(c, c)).max(0.0).sqrt());
        c.iter().zip(&self.u).for_each(|(&c, u)| add_scaled(&mut values, c, u));
        values
    }

    /// The third and fourth cumulants of y = cᵀu. Its moments follow from E yⁿ = E[yⁿ⁻¹cᵀb] + (n − 1) Σsⱼcⱼ² E yⁿ⁻².
    #[inline(always)]
    pub fn cumulants(&self, c: &[f64]) -> [f64; 2] {
        const WIDTH: usize = 32;
        let mut sums = [[0.0; WIDTH]; 4];
        for first in (0..self.weights.len()).step_by(WIDTH) {
            let (mut y, mut b) = ([0.0; WIDTH], [0.0; WIDTH]);
            for ((&c, u), blend) in c.iter().zip(&self.u).zip(&self.blends) {
                add_scaled(&mut y, c, &u[first..first + WIDTH]);
                add_scaled(&mut b, c, &blend[first..first + WIDTH]);
            }
            for sums in &mut sums {
                add_scaled(sums, 1.0, &b);
                b.iter_mut().zip(y).for_each(|(b, y)| *b *= y);
            }
        }
        let [mean, second, third, fourth] = sums.map(|sums| sum(&sums));
        let spread: f64 = c.iter().zip(&self.shares).map(|(c, share)| share * c * c).sum();
        let second = second + spread;
        let (third, fourth) = (third + 2.0 * spread * mean, fourth + 3.0 * spread * second);
        let variance = second - mean * mean;
        [
            third - mean * (3.0 * second - 2.0 * mean * mean),
            fourth
                - mean * (4.0 * third - mean * (6.0 * second - 3.0 * mean * mean))
                - 3.0 * variance * variance,
        ]
    }
}
