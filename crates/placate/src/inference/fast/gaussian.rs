//! The Gaussian that a prior and a set of sites make: precision H = Q + AᵀWA.

use placate_sparse::{Factor, NotDefinite};
use rand::rngs::ChaCha8Rng;

use super::sites::Sites;
use crate::math::white_noise;
use crate::system::{Precision, System};

/// One such Gaussian at a time, in buffers that are reused.
pub(crate) struct Gaussian<'m> {
    pub system: &'m System,
    pub factor: Factor<'m>,
    pub mean: Vec<f64>,
    /// The fitted rows' means.
    pub eta: Vec<f64>,
    /// H after [`Gaussian::fit`]; the covariances on its pattern after [`Gaussian::invert`].
    pub matrix: Vec<f64>,
}

impl<'m> Gaussian<'m> {
    pub fn new(system: &'m System) -> Self {
        Self {
            system,
            factor: Factor::new(&system.analysis),
            mean: vec![0.0; system.pattern.size()],
            eta: vec![0.0; system.fitted()],
            matrix: vec![0.0; system.pattern.count()],
        }
    }

    /// Factorises H.
    pub fn factorize(&mut self, prior: &Precision<'_>, sites: &Sites) -> Result<(), NotDefinite> {
        prior.write(&mut self.matrix);
        self.system.rows.add_gram(&sites.precision, &mut self.matrix);
        self.factor.factorize(&self.matrix)
    }

    /// Factorises H and finds the mean.
    pub fn fit(&mut self, prior: &Precision<'_>, sites: &Sites) -> Result<(), NotDefinite> {
        let system = self.system;
        self.factorize(prior, sites)?;
        for ((slope, offset), (shift, precision)) in
            self.eta.iter_mut().zip(&system.offsets).zip(sites.shift.iter().zip(&sites.precision))
        {
            *slope = shift - precision * offset;
        }
        system.rows.apply_transposed(&self.eta, &mut self.mean);
        self.factor.solve(&mut self.mean);
        system.evaluate(&self.mean, &mut self.eta);
        Ok(())
    }

    /// Finds the selected covariances, and from them the fitted rows' variances.
    pub fn invert(&mut self, variances: &mut [f64]) {
        self.factor.invert(&mut self.matrix);
        self.system.rows.variances(&self.matrix, 0, variances);
    }

    /// The covariance of every node with each of up to `N` targets.
    pub fn covariances<const N: usize>(&self, targets: &[usize]) -> Vec<[f64; N]> {
        let mut covariances = vec![[0.0; N]; self.mean.len()];
        for (lane, &target) in targets.iter().enumerate() {
            self.system.target(target).for_each(|(node, weight)| covariances[node][lane] = weight);
        }
        self.factor.solve_many(&mut covariances);
        covariances
    }

    /// ΣAᵀp: how far the mean moves if each fitted row's site gains this slope.
    pub fn moved_by(&self, pulls: &[f64]) -> Vec<f64> {
        let mut change = vec![0.0; self.mean.len()];
        self.system.rows.apply_transposed(pulls, &mut change);
        self.factor.solve(&mut change);
        change
    }

    /// A draw, less the mean.
    pub fn deviation(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let mut x = vec![0.0; self.mean.len()];
        self.factor.colour(&white_noise(self.system.analysis.noise_size(), rng), &mut x);
        x
    }

    /// log ∫ p(x | θ)·Π site(η)/site(mean of η) dx.
    pub fn ln_mass(&self, prior: &Precision<'_>) -> f64 {
        0.5 * (prior.ln_det - prior.quadratic(&self.mean) - self.factor.ln_det())
    }
}
