//! How far the density is from the proxy that was sampled.
//!
//! To first order, only the part of that gap which belongs to one coordinate moves its marginal. So the gap is regressed on
//! functions of one coordinate each, and the rest is noise.

use faer::Mat;

use super::run::Run;
use crate::integration::tolerances::BULK_TOLERANCE;
use crate::integration::tolerances::gap::*;
use crate::integration::{Cloud, Density, Evaluator, Point};
use crate::math::dense::{moments, solve};
use crate::math::{dot, mean_and_sd, normalise};

/// The log of the density over the proxy's, at some z.
#[derive(Default)]
pub(super) struct Gaps {
    z: Vec<Vec<f64>>,
    pub values: Vec<f64>,
}

/// Their regression on each coordinate and its square.
#[derive(Default)]
struct Trend {
    /// Each coordinate's mean and sd.
    scales: Vec<(f64, f64)>,
    constant: f64,
    coefficients: Vec<f64>,
    /// The standard error, in sds, that the residuals leave in a marginal.
    error: f64,
}

impl Trend {
    /// Feature k, of coordinate k/2.
    fn feature(&self, k: usize, z: f64) -> f64 {
        let (mean, sd) = self.scales[k / 2];
        let standard = ((z - mean) / sd).clamp(-REACH, REACH);
        if k.is_multiple_of(2) { standard } else { standard * standard }
    }
}

impl Gaps {
    /// Adds the members that can be computed, and returns their whole points.
    pub fn measure<D: Density>(
        &mut self,
        evaluator: &Evaluator<'_, D>,
        run: &mut Run<'_>,
        members: &[Vec<f64>],
    ) -> Vec<Point<D::Found>> {
        let requests: Vec<_> = members.iter().map(|z| (z.clone(), BULK_TOLERANCE)).collect();
        let values = run.values(members);
        let both = evaluator.all(&requests).into_iter().zip(values).filter(|(_, proxy)| proxy.is_finite());
        let add = |(point, proxy): (Result<Point<D::Found>, _>, f64)| {
            point.ok().inspect(|point| {
                self.z.push(point.z.clone());
                self.values.push(point.value - proxy);
            })
        };
        both.filter_map(add).collect()
    }

    /// How many more would make the error slight.
    pub fn missing(&self) -> usize {
        (((self.trend().error / SLIGHT_ERROR).powi(2) - 1.0) * self.values.len() as f64) as usize
    }

    /// Weighs the cloud by their trend. Returns the standard error that this leaves.
    pub fn correct(&self, cloud: &mut Cloud) -> f64 {
        let trend = self.trend();
        cloud.ln_mass += trend.constant;
        if !trend.coefficients.is_empty() {
            cloud.weights.iter_mut().for_each(|weight| *weight = weight.ln());
            for (k, coefficient) in trend.coefficients.iter().enumerate() {
                let members = cloud.weights.iter_mut().zip(&cloud.z[k / 2]);
                members.for_each(|(weight, &z)| *weight += coefficient * trend.feature(k, z));
            }
            cloud.ln_mass += normalise(&mut cloud.weights);
        }
        trend.error
    }

    fn trend(&self) -> Trend {
        let (count, features) = (self.values.len(), 2 * self.z.first().map_or(0, Vec::len));
        let (mean, sd) = mean_and_sd(self.values.iter().copied());
        if count <= 2 * features {
            return Trend { error: f64::INFINITY, ..Trend::default() };
        } else if sd < NEGLIGIBLE {
            return Trend { constant: mean, ..Trend::default() };
        }
        let scales = (0..features / 2).map(|j| mean_and_sd(self.z.iter().map(|z| z[j]))).collect();
        let trend = Trend { scales, ..Trend::default() };
        let value = |i: usize, k: usize| {
            if k < features { trend.feature(k, self.z[i][k / 2]) } else { self.values[i] }
        };
        let (means, covariance) = moments(Mat::from_fn(count, features + 1, value), &vec![1.0; count]);
        let cross = &covariance.col_as_slice(features)[..features];
        let coefficients = solve(&covariance.submatrix(0, 0, features, features).to_owned(), cross);
        let variance =
            (sd * sd - dot(cross, &coefficients)).max(0.0) * count as f64 / (count - features - 1) as f64;
        let constant = mean - dot(&means[..features], &coefficients) + 0.5 * variance;
        Trend { constant, coefficients, error: SDS_PER_NAT * (variance / count as f64).sqrt(), ..trend }
    }
}
