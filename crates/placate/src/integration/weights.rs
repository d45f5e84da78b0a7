//! Weights with which a few points stand for a whole cloud.

use faer::Mat;

use super::tolerances::FEW_DIMENSIONS;
use super::tolerances::weights::*;
use super::{Cloud, Point, moved};
use crate::math::dense::{moments, solve};
use crate::math::{dot, largest, normalise, vectorised};

/// Each point starts with the mass that is nearest to it, unless the last few are `sampled` from the cloud and so
/// share it equally. An exponential tilt, which keeps weights positive, then makes the points' mean, covariance and
/// shape those of the cloud. Also returns the largest mismatch that is left, roughly in sds.
pub(super) fn mixture_weights<T>(cloud: &Cloud, points: &[Point<T>], sampled: usize) -> (Vec<f64>, f64) {
    let points: Vec<&[f64]> = points.iter().map(|point| &point.z[..]).collect();
    let moments = Moments::new(cloud);
    let mut masses = vec![LEAST_MASS; points.len()];
    if sampled > 0 {
        masses[points.len() - sampled..].fill(1.0);
    } else {
        let nearest = nearest(cloud, &points, &moments.sds).into_iter();
        nearest.zip(&cloud.weights).for_each(|(point, weight)| masses[point] += weight);
    }
    calibrate(&masses, &points.iter().map(|z| moments.features(z)).collect::<Vec<_>>())
}

/// What the points must match.
struct Moments {
    mean: Vec<f64>,
    sds: Vec<f64>,
    covariance: Mat<f64>,
    /// The means of each coordinate's [`shapes`].
    shapes: Vec<f64>,
}

/// Bounded functions of a standardised coordinate, one odd and one even, which match its shape without chasing its
/// far tails.
fn shapes(w: f64) -> [f64; 2] {
    [SHAPE_WEIGHT * w / (1.0 + w * w), SHAPE_WEIGHT / (1.0 + w * w)]
}

impl Moments {
    fn new(cloud: &Cloud) -> Self {
        let (mean, covariance) = cloud.moments();
        let sds: Vec<f64> = (0..mean.len()).map(|i| covariance[(i, i)].sqrt()).collect();
        let mean_shapes = |i: usize| {
            cloud.z[i].iter().zip(&cloud.weights).fold([0.0; 2], |[odd, even], (z, weight)| {
                let own = shapes((z - mean[i]) / sds[i]);
                [odd + weight * own[0], even + weight * own[1]]
            })
        };
        Self { shapes: (0..mean.len()).flat_map(mean_shapes).collect(), mean, sds, covariance }
    }

    /// Functions of z whose means over the cloud are zero.
    fn features(&self, z: &[f64]) -> Vec<f64> {
        let (Self { mean, sds, covariance, .. }, size) = (self, z.len());
        let w: Vec<f64> = (0..size).map(|i| (z[i] - mean[i]) / sds[i]).collect();
        let mut features = w.clone();
        for j in 0..size {
            // There are too few points to match every covariance in many dimensions.
            for i in (0..=j).filter(|&i| i == j || size <= FEW_DIMENSIONS) {
                let weight = if i == j { VARIANCE_WEIGHT } else { CORRELATION_WEIGHT };
                features.push((w[i] * w[j] - covariance[(i, j)] / (sds[i] * sds[j])) * weight);
            }
        }
        features.extend(w.iter().flat_map(|&w| shapes(w)).zip(&self.shapes).map(|(own, mean)| own - mean));
        features
    }
}

/// The weights ∝ mass·exp(tilt·features) under which the features' means are nearly zero, and the largest of those
/// means. The tilt minimises a convex dual, by Newton's method.
fn calibrate(masses: &[f64], features: &[Vec<f64>]) -> (Vec<f64>, f64) {
    let dual = |tilt: Vec<f64>| {
        let mut weights: Vec<f64> =
            masses.iter().zip(features).map(|(mass, features)| mass.ln() + dot(&tilt, features)).collect();
        Dual { cost: normalise(&mut weights) + 0.5 * RIDGE * dot(&tilt, &tilt), tilt, weights }
    };
    let mut best = dual(vec![0.0; features[0].len()]);
    for _ in 0..MOST_STEPS {
        let step = best.newton_step(features);
        let mut trials =
            (0..MOST_HALVINGS).map(|halvings| dual(moved(&best.tilt, -0.5f64.powi(halvings), &step)));
        let Some(better) = trials.find(|trial| trial.cost < best.cost - LEAST_GAIN) else { break };
        best = better;
    }
    // At the optimum, each feature's mean is −RIDGE times its tilt.
    (best.weights, RIDGE * largest(best.tilt.iter().map(|tilt| tilt.abs())))
}

/// The dual problem at one tilt.
struct Dual {
    tilt: Vec<f64>,
    weights: Vec<f64>,
    cost: f64,
}

impl Dual {
    /// The cost's gradient is the features' mean and its Hessian their covariance, each with the ridge's part.
    fn newton_step(&self, features: &[Vec<f64>]) -> Vec<f64> {
        let size = self.tilt.len();
        let (means, mut hessian) =
            moments(Mat::from_fn(features.len(), size, |i, j| features[i][j]), &self.weights);
        (0..size).for_each(|i| hessian[(i, i)] += RIDGE);
        solve(&hessian, &moved(&means, RIDGE, &self.tilt))
    }
}

/// For each member of the cloud, the nearest of `points`, with each coordinate measured in its sd.
fn nearest(cloud: &Cloud, points: &[&[f64]], sds: &[f64]) -> Vec<usize> {
    let count = cloud.weights.len();
    let (mut best, mut least, mut square) = (vec![0; count], vec![f64::INFINITY; count], vec![0.0; count]);
    vectorised(
        #[inline(always)]
        || {
            for (index, point) in points.iter().enumerate() {
                square.fill(0.0);
                for ((column, own), sd) in cloud.z.iter().zip(*point).zip(sds) {
                    let scale = sd.recip();
                    square
                        .iter_mut()
                        .zip(column)
                        .for_each(|(square, z)| *square += ((z - own) * scale).powi(2));
                }
                for ((best, least), &square) in best.iter_mut().zip(&mut least).zip(&square) {
                    (*best, *least) =
                        std::hint::select_unpredictable(square < *least, (index, square), (*best, *least));
                }
            }
        },
    );
    best
}
