//! Weights with which a few points stand for a whole cloud.

use faer::Mat;

use super::{Cloud, Point};
use crate::math::dense::solve;
use crate::math::{dot, largest, normalise, vectorised};

/// How loosely the moments are matched, where the points cannot match them all.
const RIDGE: f64 = 1e-3;

/// Each point starts with the mass that is nearest to it, unless the last few are `sampled` from the cloud and so
/// share it equally. An exponential tilt, which keeps weights positive, then makes the points' mean, covariance and
/// shape those of the cloud. Also returns the largest mismatch that is left, roughly in sds.
pub(super) fn mixture_weights<T>(cloud: &Cloud, points: &[Point<T>], sampled: usize) -> (Vec<f64>, f64) {
    let points = &points.iter().map(|point| &point.z[..]).collect::<Vec<_>>();
    let (mean, covariance) = cloud.moments();
    let size = mean.len();
    let sds: Vec<f64> = (0..size).map(|i| covariance[(i, i)].sqrt()).collect();
    let mut masses = vec![1e-6; points.len()];
    if sampled > 0 {
        masses[points.len() - sampled..].fill(1.0);
    } else {
        let nearest = nearest(cloud, points, &sds).into_iter();
        nearest.zip(&cloud.weights).for_each(|(point, weight)| masses[point] += weight);
    }

    // There are too few points to match every covariance in many dimensions.
    let pairs: Vec<(usize, usize)> =
        (0..size).flat_map(|j| (0..=j).map(move |i| (i, j))).filter(|(i, j)| i == j || size <= 4).collect();
    // Bounded, odd and even functions of each coordinate match its shape without chasing its far tails.
    let shapes = |w: f64| [0.5 * w / (1.0 + w * w), 0.5 / (1.0 + w * w)];
    let expected = |i: usize| {
        let members = cloud.z[i].iter().zip(&cloud.weights);
        members.fold([0.0; 2], |[odd, even], (z, weight)| {
            let own = shapes((z - mean[i]) / sds[i]);
            [odd + weight * own[0], even + weight * own[1]]
        })
    };
    let expected: Vec<f64> = (0..size).flat_map(expected).collect();
    let features = |z: &&[f64]| {
        let w: Vec<f64> = (0..size).map(|i| (z[i] - mean[i]) / sds[i]).collect();
        let second = pairs.iter().map(|&(i, j)| {
            (w[i] * w[j] - covariance[(i, j)] / (sds[i] * sds[j])) * if i == j { 0.5 } else { 0.2 }
        });
        let shape = w.iter().flat_map(|&w| shapes(w)).zip(&expected).map(|(own, expected)| own - expected);
        w.iter().copied().chain(second).chain(shape).collect()
    };
    let features: Vec<Vec<f64>> = points.iter().map(features).collect();
    let tilted = |tilt: &[f64]| {
        let mut weights: Vec<f64> =
            masses.iter().zip(&features).map(|(mass, features)| mass.ln() + dot(tilt, features)).collect();
        (normalise(&mut weights) + 0.5 * RIDGE * dot(tilt, tilt), weights)
    };
    // Newton's method on the dual, which is convex.
    let mut tilt = vec![0.0; features[0].len()];
    let (mut cost, mut weights) = tilted(&tilt);
    for _ in 0..30 {
        let expect = |f: &dyn Fn(&[f64]) -> f64| {
            weights.iter().zip(&features).map(|(weight, features)| weight * f(features)).sum::<f64>()
        };
        let means: Vec<f64> = (0..tilt.len()).map(|i| expect(&|f| f[i])).collect();
        let hessian = Mat::from_fn(tilt.len(), tilt.len(), |i, j| {
            expect(&|f| f[i] * f[j]) - means[i] * means[j] + f64::from(i == j) * RIDGE
        });
        let step = solve(&hessian, &super::moved(&means, RIDGE, &tilt));
        let trials = (0..20).map(|halvings| super::moved(&tilt, -0.5f64.powi(halvings), &step));
        let Some((better, result)) = trials
            .map(|trial| (tilted(&trial), trial))
            .find(|((new, _), _)| *new < cost - 1e-13)
            .map(|(result, trial)| (trial, result))
        else {
            break;
        };
        (tilt, (cost, weights)) = (better, result);
    }
    // At the optimum, each feature's mean is −RIDGE times its tilt.
    (weights, RIDGE * largest(tilt.iter().map(|tilt| tilt.abs())))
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
