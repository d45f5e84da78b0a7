//! The exact posterior, in coordinates in which the fast fit is standard normal.
//!
//! x = m(θ) + P(θ)·noise, where m and PPᵀ are the mean and covariance of the Gaussian that the sites make
//! at θ. The density of (z, noise) is then the prior of z, times that Gaussian's mass, times φ(noise),
//! times Π likelihood/site. The last factor is nearly constant, so there is no funnel: holding the noise
//! fixed while θ moves carries x along with it.

use rand::rngs::ChaCha8Rng;

use super::atlas::Atlas;
use crate::family::Hypers;
use crate::inference::fast::{Gaussian, Propagator, Sites, ln_kernel};
use crate::math::{Real, add_scaled, dot, white_noise};
use crate::system::System;

/// The posterior of the noise at one z.
pub(super) struct Target<'m> {
    atlas: &'m Atlas,
    solver: Propagator<'m>,
    sites: Sites,
    hypers: Hypers,
    /// The likelihood's terms that are constant in η, at those `hypers`.
    constants: Option<f64>,
    /// The terms of the log density that do not vary with the noise.
    ln_mass: f64,
    /// x − m for the noise last evaluated.
    deviation: Vec<f64>,
    eta: Vec<f64>,
    values: Vec<f64>,
    slopes: Vec<f64>,
    /// The evaluations so far.
    pub passes: usize,
}

impl<'m> Target<'m> {
    pub fn new(system: &'m System, atlas: &'m Atlas) -> Self {
        let [eta, values, slopes] = [(); 3].map(|()| vec![0.0; system.fitted()]);
        let (solver, deviation) = (Propagator::new(system, 1.0), vec![0.0; system.pattern.size()]);
        Self {
            atlas,
            solver,
            sites: Sites::default(),
            hypers: [0.0; 2],
            constants: None,
            ln_mass: f64::NEG_INFINITY,
            deviation,
            eta,
            values,
            slopes,
            passes: 0,
        }
    }

    /// Moves to z. The density is zero if that cannot be computed.
    pub fn place(&mut self, z: &[f64]) {
        let (system, nearest) = (self.solver.gaussian.system, self.atlas.nearest(z));
        let theta = system.hypers.theta_at(z);
        let prior = system.prior.at(&theta);
        let hypers = system.family_values(&theta);
        let known = self.constants.filter(|_| hypers == self.hypers);
        let constants = known
            .unwrap_or_else(|| system.family.ln_constants(system.observations.all(), hypers).iter().sum());
        (self.hypers, self.constants) = (hypers, Some(constants));
        self.sites = self.atlas.adapt(&mut self.solver, nearest, self.hypers);
        let mut fitted = self.solver.gaussian.fit(&prior, &self.sites);
        if fitted.is_err() {
            self.sites.flatten_convex(&nearest.eta);
            fitted = self.solver.gaussian.fit(&prior, &self.sites);
        }
        let ln_prior: f64 = z.iter().map(|z| z.ln_normal_pdf()).sum();
        self.ln_mass = fitted
            .map_or(f64::NEG_INFINITY, |()| self.solver.gaussian.ln_mass(&prior) + constants + ln_prior);
    }

    /// Whether the density could be computed at the last z.
    pub fn is_placed(&self) -> bool {
        self.ln_mass.is_finite()
    }

    /// The log of p(y, z, noise)/φ(noise), and if asked, its gradient in the noise.
    pub fn ln_ratio(&mut self, noise: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        self.passes += 1;
        if !self.is_placed() {
            return f64::NEG_INFINITY;
        }
        let (gaussian, system) = (&self.solver.gaussian, self.solver.gaussian.system);
        if system.family.is_quadratic() {
            // The likelihood equals its sites, and their difference would be rounding error alone.
            match gradient {
                Some(gradient) => gradient.fill(0.0),
                None => gaussian.factor.colour(noise, &mut self.deviation),
            }
            return (self.ln_mass + ln_kernel(system, &gaussian.eta, self.hypers)).max(f64::NEG_INFINITY);
        }
        gaussian.factor.colour(noise, &mut self.deviation);
        system.rows.apply(&self.deviation, 0, &mut self.eta);
        add_scaled(&mut self.eta, 1.0, &gaussian.eta);
        system.family.slopes(
            system.observations.all(),
            &self.eta,
            self.hypers,
            &mut self.values,
            &mut self.slopes,
        );
        let rows = self.eta.iter().zip(&gaussian.eta).zip(self.sites.shift.iter().zip(&self.sites.precision));
        for (((eta, mean), (shift, precision)), (value, slope)) in
            rows.zip(self.values.iter_mut().zip(&mut self.slopes))
        {
            *value -= (shift - 0.5 * precision * (eta + mean)) * (eta - mean);
            *slope -= shift - precision * eta;
        }
        if let Some(gradient) = gradient {
            let mut in_x = vec![0.0; self.deviation.len()];
            system.rows.apply_transposed(&self.slopes, &mut in_x);
            gaussian.factor.colour_transposed(&in_x, gradient);
        }
        // `max` turns NaN into zero density.
        (self.ln_mass + self.values.iter().sum::<f64>()).max(f64::NEG_INFINITY)
    }

    /// The log density of the noise, up to a constant, and its gradient.
    pub fn ln_density(&mut self, noise: &[f64], gradient: &mut [f64]) -> f64 {
        let ratio = self.ln_ratio(noise, Some(gradient));
        add_scaled(gradient, -1.0, noise);
        ratio - 0.5 * dot(noise, noise)
    }

    pub fn gaussian(&self) -> &Gaussian<'m> {
        &self.solver.gaussian
    }

    pub fn hypers(&self) -> Hypers {
        self.hypers
    }

    /// Pᵀg: a gradient in x as one in the noise.
    pub fn in_noise(&self, gradient: &[f64]) -> Vec<f64> {
        let mut noise = vec![0.0; self.gaussian().system.analysis.noise_size()];
        self.gaussian().factor.colour_transposed(gradient, &mut noise);
        noise
    }

    /// PᵀHd: the least change in the noise that moves x by d, or as nearly as the constraints allow.
    pub fn noise_for(&self, displacement: &[f64]) -> Vec<f64> {
        let (Gaussian { system, matrix, .. }, mut product) = (self.gaussian(), vec![0.0; displacement.len()]);
        system.pattern.add_product(matrix, displacement, &mut product);
        self.in_noise(&product)
    }

    /// A draw of the noise given that it makes x. There is more noise than x where there are constraints.
    pub fn noise_given(&self, x: &[f64], rng: &mut ChaCha8Rng) -> Vec<f64> {
        let Gaussian { system, factor, mean, .. } = self.gaussian();
        let (mut noise, mut missed) = (white_noise(system.analysis.noise_size(), rng), vec![0.0; x.len()]);
        factor.colour(&noise, &mut missed);
        missed
            .iter_mut()
            .zip(x.iter().zip(mean))
            .for_each(|(missed, (x, mean))| *missed = x - mean - *missed);
        add_scaled(&mut noise, 1.0, &self.noise_for(&missed));
        noise
    }

    /// x, for the noise last evaluated without a gradient.
    pub fn x(&self) -> impl Iterator<Item = f64> {
        self.solver.gaussian.mean.iter().zip(&self.deviation).map(|(mean, deviation)| mean + deviation)
    }
}

/// log p(y, z, x) up to a constant, where x has these fitted rows.
pub(super) fn ln_joint(system: &System, z: &[f64], x: &[f64], eta: &[f64]) -> f64 {
    let theta = system.hypers.theta_at(z);
    let (prior, hypers) = (system.prior.at(&theta), system.family_values(&theta));
    let constants: f64 = system.family.ln_constants(system.observations.all(), hypers).iter().sum();
    let of_priors = 0.5 * (prior.ln_det - prior.quadratic(x) - dot(z, z));
    (of_priors + constants + ln_kernel(system, eta, hypers)).max(f64::NEG_INFINITY)
}
