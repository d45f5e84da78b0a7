//! The self-check: how far the fast method's answer may be from the exact one.
//!
//! Each estimate is in posterior sds, and comes from quantities that the fit has already computed. The
//! coefficients were set on simulated sparse binary and count data; `docs/calibration.md` has the figures.

use super::fast::{Approximation, Conditional};
use crate::integration::{Integral, Point};
use crate::math::dense::solve;
use crate::math::largest;
use crate::model::Model;
use crate::posterior::Component;

/// The largest estimated error that passes.
const ACCEPTED: f64 = 0.07;

/// The largest of the estimated errors, and its cause.
#[derive(Debug, Clone, Copy)]
pub(super) struct Doubt {
    pub error: f64,
    /// Completes "because ...".
    pub cause: &'static str,
}

impl Doubt {
    pub fn passes(self) -> bool {
        self.error <= ACCEPTED
    }

    fn worst(doubts: impl IntoIterator<Item = (f64, &'static str)>) -> Self {
        let (error, cause) =
            doubts.into_iter().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap_or_default();
        Self { error, cause }
    }

    /// Of the integration over the hyperparameters alone.
    pub fn of_integral<T>(integral: &Integral<T>) -> Self {
        let noise =
            if integral.cloud.z.is_empty() { 0.0 } else { integral.cloud.effective_size().powf(-0.5) };
        Self::worst([
            (
                integral.movement.max(noise),
                "the hyperparameters lie along a ridge that integration could not follow",
            ),
            (5.0 * integral.lost, "the hyperparameters have mass at values too extreme to compute with"),
        ])
    }

    pub fn of_approximation(model: &Model, Approximation { integral, lent }: &Approximation) -> Self {
        let average = |measure: &dyn Fn(&Point<Conditional>) -> f64| {
            integral.points.iter().map(|(weight, point)| weight * measure(point)).sum::<f64>()
        };
        let unsettled = average(&|point| (2.0 * point.found.movement).sqrt().min(10.0) - 0.06).max(0.0);
        let most_skewed = average(&|point| {
            largest(point.found.component.skewness.iter().map(|skewness| f64::from(skewness.abs()))).powi(2)
        });
        let most_lent = largest(lent.skewness.iter().map(|lent| lent.abs()))
            .powi(2)
            .max(average(&|point| point.found.coupling.powi(2)));

        // The correction to the evidence moves θ by its covariance with θ; what it leaves is of higher order.
        let ((mean, covariance), correction) = (integral.cloud.moments(), average(&|point| point.correction));
        let lean: Vec<f64> = (0..mean.len())
            .map(|j| average(&|point| (point.correction - correction) * (point.z[j] - mean[j])))
            .collect();
        let shift =
            if mean.is_empty() { 0.0 } else { crate::math::dot(&lean, &solve(&covariance, &lean)).sqrt() };
        let integration = Self::of_integral(integral);
        Self::worst([
            (integration.error, integration.cause),
            (
                0.15 * coarseness(model, integral) * unevenness(model, integral),
                "the effects depend on a long tail of the hyperparameters that integration covered thinly",
            ),
            (unsettled, "its approximation of the effects did not settle"),
            (
                0.08 * most_skewed + 0.2 * most_lent + 0.2 * lent.error,
                "the data say so little about some effects that their posteriors are far from Gaussian",
            ),
            (
                shift * (0.1 + 0.5 * most_lent),
                "many small errors, one for each level, add up to a bias in the hyperparameters",
            ),
        ])
    }
}

/// How badly the weighted points stand for the cloud: the largest error in a hyperparameter's mean, sd
/// or skewness / 6, on its own scale and in its sds.
fn coarseness<T>(model: &Model, Integral { points, cloud, .. }: &Integral<T>) -> f64 {
    let errors = model.hypers.free().zip(&cloud.z).enumerate().map(|(j, (hyper, z))| {
        let everywhere: Vec<_> =
            cloud.weights.iter().zip(z).map(|(&weight, &z)| (weight, hyper.at(z).0)).collect();
        let at_points: Vec<_> =
            points.iter().map(|(weight, point)| (*weight, hyper.at(point.z[j]).0)).collect();
        let moment = |values: &[(f64, f64)], centre: f64, order: i32| {
            values.iter().map(|(weight, value)| weight * (value - centre).powi(order)).sum::<f64>()
        };
        let mean = moment(&everywhere, 0.0, 1);
        let sd = moment(&everywhere, mean, 2).sqrt().max(1e-100);
        let [first, second, third] = [1, 2, 3].map(|order| moment(&at_points, mean, order) / sd.powi(order));
        let skewness = moment(&everywhere, mean, 3) / sd.powi(3);
        first.abs().max((second.sqrt() - 1.0).abs()).max((third - skewness).abs() / 6.0)
    });
    errors.fold(0.0, f64::max)
}

/// How much the rows' marginals change between the points: the largest coefficient of variation of a
/// row's mean square about its overall mean, in a sample of the rows.
fn unevenness(model: &Model, Integral { points, .. }: &Integral<Conditional>) -> f64 {
    let components = || points.iter().map(|(weight, point)| (weight, &point.found.component));
    let of_row = |row: usize| {
        let mean: f64 = components().map(|(weight, at)| weight * at.means[row]).sum();
        let [first, second] = [1, 2].map(|order| {
            let square = |at: &Component| (at.means[row] - mean).powi(2) + at.sds[row].powi(2);
            components().map(|(weight, at)| weight * square(at).powi(order)).sum::<f64>()
        });
        (second / (first * first) - 1.0).max(0.0).sqrt()
    };
    (0..model.fitted()).step_by(model.fitted().div_ceil(1000)).map(of_row).fold(0.0, f64::max)
}
