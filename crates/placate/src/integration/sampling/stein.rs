//! Control variates from the gradient g of the log density.
//!
//! For any smooth h and direction v, integration by parts gives E[vⱼh′(zⱼ) + h(zⱼ)·vᵀg] = 0. The trajectories are
//! reweighted until they meet such identities. For a Gaussian, and v a column of its covariance, they fix zⱼ's whole marginal.

use faer::Mat;
use faer::linalg::solvers::Solve;
use rayon::prelude::*;

use super::chains::Draws;
use crate::integration::Cloud;
use crate::integration::tolerances::sampling::*;
use crate::marginal::{Summary, summarise_weighted};
use crate::math::dense::{centre, map_eigenvalues, moments, table, times_lanes};
use crate::math::{LANES, Lanes, Real, largest, vectorised};

/// A normal density at an end of its 95% interval.
const DENSITY_AT_END: f64 = 0.0584;
/// The same at its median.
const DENSITY_AT_MEDIAN: f64 = 0.399;
/// The width of that interval.
const INTERVAL: f64 = 3.92;
/// The statistics of each coordinate whose errors are measured: its mean, its median, and the two ends of its interval.
const STATISTICS: usize = 4;

/// The number of control variates in so many dimensions.
pub(super) fn count(size: usize) -> usize {
    size * (1 + 2 * CENTRES.len())
}

/// Reweights the `cloud` of these draws. Returns the largest standard error, in sds, of a mean, a median or half an end of an
/// interval, judged from batches of each chain. `reported(j, z)` is a coordinate on the scale that the user sees.
pub(super) fn control(all: &[&Draws], cloud: &mut Cloud, reported: impl Fn(usize, f64) -> f64 + Sync) -> f64 {
    let (size, length) = (cloud.z.len(), all[0].trajectories.len());
    let (rows, variates, width) = (all.len() * length * LANES, count(size), count(size) + STATISTICS * size);
    let marginal = |(j, z): (usize, &Vec<f64>)| Marginal::new(z, &cloud.weights, |z| reported(j, z));
    let marginals: Vec<_> = cloud.z.par_iter().enumerate().map(marginal).collect();
    let (directions, mut sums) = (directions(all[0], size), vec![Lanes::ZERO; all.len() * length * width]);
    let groups = all.par_iter().zip(sums.par_chunks_mut(length * width));
    groups.for_each(|(own, sums)| tabulate(own, &marginals, &directions, sums));
    let mut sums = table(&sums, width);
    let means = centre(&mut sums, &vec![1.0; rows]);

    let (controls, statistics) = sums.as_ref().split_at_col(variates);
    let (mut covariance, cross) =
        rayon::join(|| controls.transpose() * controls, || controls.transpose() * statistics);
    (0..variates).for_each(|k| covariance[(k, k)] = covariance[(k, k)] * (1.0 + RIDGE) + f64::MIN_POSITIVE);
    let factor = covariance.partial_piv_lu();
    let mut batches = Mat::<f64>::zeros(all.len() * BATCHES * LANES, sums.ncols());
    let batch: Vec<usize> =
        (0..rows).map(|row| row / LANES * BATCHES / length * LANES + row % LANES).collect();
    for k in 0..sums.ncols() {
        let totals = batches.col_as_slice_mut(k);
        sums.col_as_slice(k).iter().zip(&batch).for_each(|(sum, &batch)| totals[batch] += sum);
    }
    let residuals =
        batches.subcols(variates, STATISTICS * size) - batches.subcols(0, variates) * factor.solve(cross);
    // The regression both hides some of the noise and adds its own.
    let error = largest(residuals.col_iter().map(|sums| sums.norm_l2())) * (rows as f64).sqrt()
        / (rows - variates) as f64;

    let shares = controls * factor.solve(Mat::from_fn(variates, 1, |k, _| means[k]));
    let mut weights = cloud.weights.as_chunks_mut::<LANES>().0.iter_mut();
    let lengths = all.iter().flat_map(|own| own.rows().map(|rows| rows.len()));
    for (length, shares) in lengths.zip(shares.col_as_slice(0).chunks(LANES)) {
        let kept = Lanes::from_fn(|lane| (1.0 - (rows as f64).sqrt() * shares[lane]).max(0.0));
        weights.by_ref().take(length).for_each(|weights| *weights = (kept * Lanes(*weights)).0);
    }
    let total: f64 = cloud.weights.iter().sum();
    cloud.weights.iter_mut().for_each(|weight| *weight /= total);
    if total > 0.0 { error } else { f64::INFINITY }
}

/// The inverse of the gradients' covariance, which stands for the density's.
fn directions(draws: &Draws, size: usize) -> Mat<f64> {
    let rows = draws.weights.len().min(FITTED_ROWS);
    let weights =
        draws.weights[draws.weights.len() - rows..].iter().flat_map(|own| own.0).collect::<Vec<_>>();
    let gradients = table(&draws.gradients[draws.gradients.len() - rows * size..], size);
    map_eigenvalues(&moments(gradients, &weights).1, f64::recip)
}

/// One coordinate's summary, and its quantiles, each with the sds that it moves for a unit of probability.
struct Marginal(Summary, [(f64, f64); STATISTICS - 1]);

impl Marginal {
    /// A quantile's error counts on the reported scale, and grows where the draws are thin.
    fn new(z: &[f64], weights: &[f64], reported: impl Fn(f64) -> f64) -> Self {
        let own = summarise_weighted(z, weights, |z| z);
        let (reach, spread) = (WINDOW * own.sd, (reported(own.q975) - reported(own.q025)) / INTERVAL);
        let quantile = |at: f64, share: f64, normal_density: f64| {
            let near =
                z.iter().zip(weights).map(|(z, &weight)| f64::select((z - at).abs() < reach, weight, 0.0));
            let sds = (reported(at + reach) - reported(at - reach)) / spread / near.sum::<f64>();
            (at, share * sds.min(MOST_STRETCH / normal_density))
        };
        let [low, high] = [own.q025, own.q975].map(|end| quantile(end, 0.5, DENSITY_AT_END));
        Self(own, [low, quantile(own.q500, 1.0, DENSITY_AT_MEDIAN), high])
    }
}

/// For each trajectory, the means of the control variates and then of the statistics.
fn tabulate(draws: &Draws, marginals: &[Marginal], directions: &Mat<f64>, sums: &mut [Lanes]) {
    let (size, one) = (marginals.len(), Lanes::all(1.0));
    let (width, mut along) = (sums.len() / draws.trajectories.len(), vec![Lanes::ZERO; size]);
    let shrinks = CENTRES.map(|centre| (-2.0 * SHARPNESS * centre).exp());
    let each = count(1);
    vectorised(
        #[inline(always)]
        || {
            for (sums, rows) in sums.chunks_mut(width).zip(draws.rows()) {
                let (variates, statistics) = sums.split_at_mut(each * size);
                for row in rows {
                    let (weight, gradient) = (draws.weights[row], &draws.gradients[row * size..][..size]);
                    times_lanes(directions, gradient, &mut along);
                    for (j, Marginal(own, quantiles)) in marginals.iter().enumerate() {
                        let (z, variates) = (draws.z[row * size + j], &mut variates[each * j..][..each]);
                        let (standard, per_sd) =
                            ((z - own.mean) * own.sd.recip(), weight * (SHARPNESS / own.sd));
                        let (growth, own_slope, joint_slope) = (
                            (standard * (2.0 * SHARPNESS)).map(Real::exp),
                            weight * gradient[j],
                            weight * along[j],
                        );
                        variates[0] += own_slope;
                        for (k, &shrink) in shrinks.iter().enumerate() {
                            // h is the tanh of a multiple of standardised z − centre.
                            let step = one - Lanes::all(2.0) / (growth * shrink + 1.0);
                            let slope = (one - step * step) * per_sd;
                            variates[1 + 2 * k] += slope + step * own_slope;
                            variates[2 + 2 * k] += slope * directions[(j, j)] + step * joint_slope;
                        }
                        statistics[STATISTICS * j] += weight * standard;
                        for (k, &(at, sds)) in quantiles.iter().enumerate() {
                            statistics[STATISTICS * j + 1 + k] +=
                                weight * z.map(|z| f64::select(z < at, sds, 0.0));
                        }
                    }
                }
            }
        },
    );
}
