//! One chain, and the updates that make each of its draws.

use std::cell::RefCell;

use rand::rngs::ChaCha8Rng;

use super::atlas::Atlas;
use super::ellipse::Ellipse;
use super::jumps::Jumps;
use super::nuts::Nuts;
use super::target::{Target, ln_joint};
use crate::inference::tolerances::mcmc::COORDINATES_PER_STEP;
use crate::system::System;

pub(super) struct Chain {
    pub rng: ChaCha8Rng,
    pub z: Vec<f64>,
    pub noise: Vec<f64>,
    /// Each kept draw: z, then x, then the log ratio of its density to φ(noise).
    pub kept: Vec<Vec<f64>>,
    pub divergences: usize,
}

/// What the chains share.
pub(super) struct Transition<'a> {
    pub system: &'a System,
    pub on_step: &'a (dyn Fn() + Sync),
    pub atlas: &'a Atlas,
    pub ellipse: &'a Ellipse,
    /// If x has several modes.
    pub jumps: Option<&'a Jumps<'a>>,
}

impl Chain {
    pub fn new(rng: ChaCha8Rng, z: Vec<f64>, noise: Vec<f64>) -> Self {
        Self { rng, z, noise, kept: Vec::new(), divergences: 0 }
    }

    /// Takes `count` steps, and keeps every `thinning`-th. Returns the passes over the rows that they took.
    pub fn advance(&mut self, transition: &Transition<'_>, count: usize, thinning: usize) -> usize {
        let mut target = Target::new(transition.system, transition.atlas);
        target.place(&self.z);
        let passes = self.advance_on(target, transition, count, thinning);
        // Split R-hat needs chains of even length.
        self.kept.truncate(self.kept.len() & !1);
        passes
    }

    /// The same, on a target that is at its z already.
    pub fn advance_on(
        &mut self,
        target: Target<'_>,
        transition: &Transition<'_>,
        count: usize,
        thinning: usize,
    ) -> usize {
        let target = RefCell::new(target);
        let mut nuts = Nuts::new(&target, self.noise.len(), &mut self.rng);
        for step in 1..=count {
            self.divergences += usize::from(nuts.step(&mut self.noise));
            let target = &mut *target.borrow_mut();
            if let Some(jumps) = transition.jumps {
                jumps.step(target, &mut self.noise, &mut self.rng);
                self.move_z_given_x(target, transition);
            }
            let ratio = self.move_z_given_noise(target, transition.ellipse);
            if step % thinning == 0 {
                self.kept.push(self.z.iter().copied().chain(target.x()).chain([ratio]).collect());
            }
            (transition.on_step)();
        }
        target.borrow().passes
    }

    /// Returns the log ratio of the density to φ(noise).
    fn move_z_given_noise(&mut self, target: &mut Target<'_>, ellipse: &Ellipse) -> f64 {
        let mut ratio = target.ln_ratio(&self.noise, None);
        for _ in 0..self.z.len().div_ceil(COORDINATES_PER_STEP) {
            ratio = ellipse.step(&mut self.z, ratio, &mut self.rng, |z| {
                target.place(z);
                target.ln_ratio(&self.noise, None)
            });
        }
        ratio
    }

    /// In a secondary mode the noise is large, so that holding it lets z move very little. Holding x does not.
    fn move_z_given_x(
        &mut self,
        target: &mut Target<'_>,
        &Transition { system, ellipse, .. }: &Transition<'_>,
    ) {
        target.ln_ratio(&self.noise, None);
        let (x, mut eta) = (target.x().collect::<Vec<_>>(), vec![0.0; system.fitted()]);
        system.evaluate(&x, &mut eta);
        let mut value = ln_joint(system, &self.z, &x, &eta);
        for _ in 0..self.z.len() {
            value = ellipse.step(&mut self.z, value, &mut self.rng, |z| ln_joint(system, z, &x, &eta));
        }
        target.place(&self.z);
        self.noise = target.noise_given(&x, &mut self.rng);
    }
}
