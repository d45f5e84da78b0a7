//! How far the fast method's answer may be from the exact one. This is "The self-check" in `docs/method.md`.
//!
//! Each estimate is in posterior sds, and comes from quantities that the fit has already computed.

use super::fast::{Approximation, Conditional};
use super::tolerances::ACCURACY;
use super::tolerances::check::*;
use crate::integration::{Integral, Point};
use crate::math::dense::solve;
use crate::math::{dot, largest};

/// A source of error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    Ridge,
    FailedMass,
    Unsettled,
    Skewed,
    Biased,
    Outliers,
}

impl Cause {
    /// Completes "because ...".
    pub fn words(self) -> &'static str {
        match self {
            Self::Ridge => "the hyperparameters lie along a ridge that integration could not follow",
            Self::FailedMass => "the hyperparameters have mass at values too extreme to compute with",
            Self::Unsettled => "its approximation of the effects did not settle",
            Self::Skewed => {
                "the data say so little about some effects that their posteriors are far from Gaussian"
            }
            Self::Outliers => {
                "some effects have heavy tails or two modes, since the data leave open which rows are outliers"
            }
            Self::Biased => "many small errors, one for each level, add up to a bias in the hyperparameters",
        }
    }
}

/// The largest of the estimated errors, in sds, and its cause.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SelfCheck {
    pub error: f64,
    pub cause: Cause,
}

impl SelfCheck {
    pub fn passes(self) -> bool {
        self.error <= ACCURACY
    }

    pub fn new(typical_error: f64, cause: Cause) -> Self {
        Self { error: ALLOWANCE * typical_error, cause }
    }

    /// Takes another estimate instead, if that is no smaller. One that is NaN is the largest.
    pub fn or(self, typical_error: f64, cause: Cause) -> Self {
        let other = Self::new(typical_error, cause);
        if other.error.abs().total_cmp(&self.error.abs()).is_ge() { other } else { self }
    }

    /// Of the integration over the hyperparameters alone.
    pub fn of_integral<T>(Integral { cloud, error, failed_mass, .. }: &Integral<T>) -> Self {
        let monte_carlo = if cloud.z.is_empty() { 0.0 } else { cloud.effective_size().powf(-0.5) };
        Self::new(error.max(monte_carlo), Cause::Ridge).or(PER_FAILED_MASS * failed_mass, Cause::FailedMass)
    }

    /// Of the effects' other modes and heavy tails, which no correction mends.
    pub fn of_outliers(Approximation { integral, power, .. }: &Approximation) -> Self {
        let error = if *power < 1.0 { FRACTIONAL } else { mean(integral, |point| point.found.outlier_error) };
        Self::new(error, Cause::Outliers)
    }

    pub fn of_approximation(
        fast @ Approximation { integral, cross_skewness, power, .. }: &Approximation,
    ) -> Self {
        if *power < 1.0 {
            return Self::of_outliers(fast);
        }
        let squared_skewness = mean(integral, |point| {
            largest(point.found.component.skewness.iter().map(|skewness| f64::from(skewness.abs()))).powi(2)
        });
        let squared_cross = largest(cross_skewness.values.iter().map(|skewness| skewness.powi(2)))
            .max(mean(integral, |point| point.found.probed_skewness.powi(2)));
        let skewed = PER_SKEWNESS * squared_skewness
            + PER_CROSS_SKEWNESS * squared_cross
            + PER_SKEWNESS_ERROR * cross_skewness.error;
        Self::of_integral(integral)
            .or(mean(integral, |point| unsettled_error(point.found.residual)), Cause::Unsettled)
            .or(skewed, Cause::Skewed)
            .or(corrected_shift(integral) * (BIAS_LEFT.0 + BIAS_LEFT.1 * squared_cross), Cause::Biased)
            .or(Self::of_outliers(fast).error / ALLOWANCE, Cause::Outliers)
    }
}

/// The most sds by which a marginal can be from the fixed point, given the residual in nats.
pub(super) fn unsettled_error(residual: f64) -> f64 {
    (2.0 * residual).sqrt().min(MOST_UNSETTLED)
}

fn mean(integral: &Integral<Conditional>, of: impl Fn(&Point<Conditional>) -> f64) -> f64 {
    integral.points.iter().map(|(weight, point)| weight * of(point)).sum()
}

/// The sds by which the correction to the evidence has moved z, which is by its covariance with z.
fn corrected_shift(integral: &Integral<Conditional>) -> f64 {
    let ((centre, covariance), correction) =
        (integral.cloud.moments(), mean(integral, |point| point.correction));
    let shift: Vec<f64> = (0..centre.len())
        .map(|j| mean(integral, |point| (point.correction - correction) * (point.z[j] - centre[j])))
        .collect();
    if shift.is_empty() { 0.0 } else { dot(&shift, &solve(&covariance, &shift)).sqrt() }
}
