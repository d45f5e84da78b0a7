//! Integration by sampling z alone, for densities that are too wide in too many directions to interpolate.
//! This is "Sampling the hyperparameters" in `docs/method.md`.
//!
//! In a [`run`], Hamiltonian [`chains`] follow the density's proxy, through a [`transport`] map that is learnt as they go.
//! [`stein`]'s identities take most of the noise out of their draws, and some whole points close the proxy's [`gap`].
//! The random numbers are always the same, so no result depends on a seed.

mod chains;
mod flow;
mod gap;
mod regression;
mod run;
mod stein;
#[cfg(test)]
mod tests;
mod transport;
mod whole;

use super::explore::Integral;
use super::surrogate::Frame;
use super::tolerances::gap::*;
use super::tolerances::sampling::*;
use super::weights::mixture_weights;
use super::{Cloud, Density, Evaluator, Point};
use crate::math::mean_and_sd;
use gap::Gaps;
use run::Run;
use whole::Whole;

pub(super) struct Sampler<'a, D: Density> {
    evaluator: &'a Evaluator<'a, D>,
    mode: &'a [f64],
    /// A first guess at the density's shape.
    frame: &'a Frame,
}

impl<'a, D: Density> Sampler<'a, D> {
    /// `None` if points cost too much, or if one dimension leaves a trajectory no way to turn.
    pub fn new(evaluator: &'a Evaluator<'a, D>, mode: &'a [f64], frame: &'a Frame) -> Option<Self> {
        let sampler = Self { evaluator, mode, frame };
        (mode.len() > 1 && sampler.affordable() >= LEAST_AFFORDABLE).then_some(sampler)
    }

    /// The time that it usually takes, as a share of a few seconds.
    pub fn cost(&self) -> f64 {
        USUAL_POINTS / self.affordable() as f64 + MIXED.0 as f64 / self.evaluator.density.affordable() as f64
    }

    /// How many of its points take a few seconds.
    fn affordable(&self) -> usize {
        self.evaluator.density.proxy_points().unwrap_or_else(|| self.evaluator.density.affordable())
    }

    /// `None` if the mode can no longer be computed, or if the proxy will not do and whole points cost too much.
    pub fn integrate(&self) -> Option<Integral<D::Found>> {
        let (evaluator, density) = (self.evaluator, self.evaluator.density);
        let (mode, start) =
            evaluator.with_worker(|worker| evaluator.evaluate(worker, self.mode, 0.0)).ok()?;
        let sds: Vec<f64> = (0..self.mode.len()).map(|j| self.frame.sd(j)).collect();
        let proxy =
            density.proxy_points().and_then(|points| Some((points, density.proxy(self.mode, &sds, &start)?)));
        let mut run =
            proxy.as_ref().and_then(|(points, proxy)| Run::new(&**proxy, self.mode, self.frame, *points));
        run.take_if(|run| !self.is_close(run));
        let whole = Whole(evaluator);
        let mut run = run.or_else(|| Run::new(&whole, self.mode, self.frame, density.affordable()))?;
        let (mut cloud, error) = run.sample(density);
        cloud.ln_mass = run.ln_mass();
        Some(self.mixture(&mut run, cloud, error, mode))
    }

    /// Whether the proxy is near enough to the density, where the chains have lately been, for a regression to do the rest.
    fn is_close(&self, run: &mut Run<'_>) -> bool {
        let (mut gaps, members) = (Gaps::default(), run.latest(FIRST_GAPS));
        let points = gaps.measure(self.evaluator, run, &members);
        mean_and_sd(gaps.values.iter().zip(&points).map(|(gap, point)| gap - point.correction)).1 < WIDEST
    }

    /// Computes whole points at a sample of the cloud, whose standard error is `error`.
    fn mixture(
        &self,
        run: &mut Run<'_>,
        mut cloud: Cloud,
        error: f64,
        mode: Point<D::Found>,
    ) -> Integral<D::Found> {
        let (affordable, mut gaps) = (self.evaluator.density.affordable(), Gaps::default());
        let (is_rough, size) = (self.evaluator.density.is_enough(&cloud), self.mode.len());
        let usual = MIXED.0.max(MIXED.1 * size).max(MIXED.2.min(affordable / MIXED_SHARE));
        let count = if is_rough { usual / ROUGH_SHARE } else { usual };
        let sample = gaps.measure(self.evaluator, run, &cloud.resample(count));
        if !is_rough {
            let missing = gaps.missing().min(MOST_GAPS).min(affordable.saturating_mul(BUDGET));
            for members in cloud.resample(missing).chunks(count) {
                gaps.measure(self.evaluator, run, members);
            }
        }
        let (error, computed) = (WORST_OF_MANY * error.hypot(gaps.correct(&mut cloud)), sample.len());
        let points: Vec<_> = [mode].into_iter().chain(sample).collect();
        let (weights, mismatch) = mixture_weights(&cloud, &points, computed);
        let failed_mass = 1.0 - computed as f64 / count as f64 + MASS_PER_FAILURE * run.failures();
        let points = weights.into_iter().zip(points).collect();
        Integral { points, cloud, error: error.max(mismatch), failed_mass, modes: 1 }
    }
}
