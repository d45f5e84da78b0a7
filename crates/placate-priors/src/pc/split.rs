//! The share ω of a variance that goes to the second of two parts.

use std::sync::Arc;

use super::{Distance, Root, Side, factored};
use crate::{
    Error,
    numeric::{dense, g_over_square},
    words::number,
};

/// A two-way split of variance: the linear predictor has covariance (1 − ω)A + ωB.
#[derive(Clone, Debug)]
pub struct Split {
    base: f64,
    /// The eigenvalues of Σ⁻¹(B − A), with Σ the base model's covariance; `None` if Σ is singular.
    pub(crate) eigenvalues: Option<Arc<[f64]>>,
}

impl Split {
    /// Shrinks towards ω = 0, where B varies in directions in which A does not.
    pub const TOWARDS_FIRST: Split = Split { base: 0.0, eigenvalues: None };
    /// Shrinks towards ω = 1, where A varies in directions in which B does not.
    pub const TOWARDS_SECOND: Split = Split { base: 1.0, eigenvalues: None };

    /// Shrinks towards ω = `base`, which may be at either end or inside.
    ///
    /// `shares` are the eigenvalues of (A + B)⁻¹B on the range of A + B, which lie in [0, 1]. An
    /// eigenvalue γ of A⁻¹B is the share γ/(1 + γ).
    ///
    /// # Errors
    /// If the base or a share is outside [0, 1], or if A = B.
    pub fn new(base: f64, shares: &[f64]) -> Result<Split, Error> {
        const ROUNDING: f64 = 1e-10;
        if !(0.0..=1.0).contains(&base) || !shares.iter().all(|s| (-ROUNDING..=1.0 + ROUNDING).contains(s)) {
            return Err(Error::new(
                "a split needs a base and eigenvalues between 0 and 1",
                "give the base model's share, and the eigenvalues of (A + B)^-1 B",
            ));
        }
        if shares.iter().all(|share| (share - 0.5).abs() < ROUNDING) {
            return Err(Error::new(
                "the two parts of this split have the same covariance",
                "drop one of them",
            ));
        }
        let eigenvalue = |&share: &f64| {
            let share = if share.min(1.0 - share) < ROUNDING { share.round() } else { share };
            (2.0 * share - 1.0) / ((1.0 - base) * (1.0 - share) + base * share)
        };
        let eigenvalues: Arc<[f64]> = shares.iter().map(eigenvalue).collect();
        Ok(Split { base, eigenvalues: eigenvalues.iter().all(|e| e.is_finite()).then_some(eigenvalues) })
    }

    /// [`new`](Self::new) from the covariances A and B of the linear predictor, as rows.
    ///
    /// # Errors
    /// As `new`, and if they are not covariances of one size.
    pub fn between(base: f64, first: &[Vec<f64>], second: &[Vec<f64>]) -> Result<Split, Error> {
        Self::new(
            base,
            &dense::shares(&dense::matrix(first, first.len())?, &dense::matrix(second, first.len())?)?,
        )
    }

    /// The share in the base model.
    pub fn base(&self) -> f64 {
        self.base
    }

    pub(crate) fn distance(&self) -> Arc<dyn Distance> {
        let (base, base_model) = (self.base, format!("a share of {}", number(self.base)));
        match self.eigenvalues.clone() {
            None => Arc::new(Root { base, base_model }),
            Some(eigenvalues) => Arc::new(Spectral { base, base_model, eigenvalues }),
        }
    }
}

/// d² = Σ g((ω − base) eₖ).
struct Spectral {
    base: f64,
    base_model: String,
    eigenvalues: Arc<[f64]>,
}

impl Distance for Spectral {
    fn base_model(&self) -> &str {
        &self.base_model
    }

    fn base(&self) -> f64 {
        self.base
    }

    fn support(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn at(&self, share: f64) -> (f64, f64) {
        let step = share - self.base;
        let (ratio, rise) = self.eigenvalues.iter().fold((0.0, 0.0), |(ratio, rise), e| {
            let x = (step * e).max(-1.0);
            (ratio + e * e * g_over_square(x), rise + 0.5 * e * e / (1.0 + x))
        });
        factored(step, ratio, rise)
    }

    fn reach(&self, side: Side) -> f64 {
        let step = self.edge(side) - self.base;
        let is_singular = self.eigenvalues.iter().any(|e| step * e < -1.0 + 1e-14);
        if is_singular { f64::INFINITY } else { self.at(self.edge(side)).0 }
    }
}
