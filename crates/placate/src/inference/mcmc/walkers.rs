//! Exact draws of x given each draw of the hyperparameters, for a posterior in which those are known already.
//!
//! The noise is nearly independent of θ, so a chain carries it from one θ to the next, and needs few steps at each.

use std::cell::RefCell;
use std::f64::consts::TAU;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::atlas::Atlas;
use super::nuts::Nuts;
use super::target::Target;
use crate::Result;
use crate::inference::fast::Revisit;
use crate::inference::tolerances::ellipse::LEAST_ARC;
use crate::inference::tolerances::mcmc::*;
use crate::integration::{Cloud, Failure};
use crate::math::{random_stream, white_noise};
use crate::system::System;

pub(crate) struct Walkers<'m> {
    system: &'m System,
    atlas: Atlas,
    chains: Vec<Walker>,
}

struct Walker {
    rng: ChaCha8Rng,
    /// Empty until it has started.
    noise: Vec<f64>,
}

impl<'m> Walkers<'m> {
    /// The most draws to ask for at once.
    pub const BATCH: usize = CHAINS * DRAWS_PER_WALK;

    pub fn new(Revisit { system, points, .. }: Revisit<'_, 'm>, seed: u64) -> Result<Self> {
        let z: Vec<Vec<f64>> = points.iter().map(|point| system.hypers.standard(&point.1)).collect();
        let cloud = Cloud {
            z: (0..z[0].len()).map(|j| z.iter().map(|z| z[j]).collect()).collect(),
            weights: points.iter().map(|point| point.0).collect(),
            ln_mass: 0.0,
        };
        let walker =
            |chain: u64| Walker { rng: random_stream(seed, u64::MAX / 4 + chain), noise: Vec::new() };
        let chains = (0..CHAINS as u64).map(walker).collect();
        Ok(Self { system, atlas: Atlas::new(system, points, &cloud, false)?, chains })
    }

    /// An x for each of these natural hyperparameters. Neighbours in the list should be near each other.
    pub fn walk(&mut self, naturals: &[Vec<f64>]) -> Result<Vec<Vec<f64>>> {
        let Self { system, atlas, chains } = self;
        let shares = chains.par_iter_mut().zip(naturals.par_chunks(naturals.len().div_ceil(CHAINS)));
        let draws: std::result::Result<Vec<_>, _> =
            shares.map(|(walker, naturals)| walker.walk(Target::new(system, atlas), naturals)).collect();
        Ok(draws?.concat())
    }
}

impl Walker {
    fn walk(
        &mut self,
        target: Target<'_>,
        naturals: &[Vec<f64>],
    ) -> std::result::Result<Vec<Vec<f64>>, Failure> {
        let (system, target) = (target.gaussian().system, RefCell::new(target));
        let mut nuts = Nuts::new(&target, system.analysis.noise_size(), &mut self.rng);
        let draw = |natural: &Vec<f64>| {
            target.borrow_mut().place(&system.hypers.standard(natural));
            if !target.borrow().is_placed() {
                return Err(Failure::NotDefinite);
            }
            if self.noise.is_empty() {
                self.noise = white_noise(system.analysis.noise_size(), &mut self.rng);
                self.noise.iter_mut().for_each(|noise| *noise *= FIRST_NOISE);
                (0..SETTLING_STEPS).for_each(|_| _ = nuts.step(&mut self.noise));
            }
            // A slice step always moves, even from behind a likelihood's wall, where a trajectory may not.
            self.slice(&mut target.borrow_mut());
            (0..FURTHER_STEPS).for_each(|_| _ = nuts.step(&mut self.noise));
            let mut target = target.borrow_mut();
            target.ln_ratio(&self.noise, None);
            Ok(target.x().collect())
        };
        naturals.iter().map(draw).collect()
    }

    /// One step of elliptical slice sampling (Murray, Adams and MacKay, 2010).
    fn slice(&mut self, target: &mut Target<'_>) {
        let level = target.ln_ratio(&self.noise, None) + self.rng.random::<f64>().ln();
        let (other, mut angle) =
            (white_noise(self.noise.len(), &mut self.rng), TAU * self.rng.random::<f64>());
        let (mut low, mut high) = (angle - TAU, angle);
        while high - low > LEAST_ARC {
            let (sin, cos) = angle.sin_cos();
            let tried: Vec<f64> =
                self.noise.iter().zip(&other).map(|(own, other)| cos * own + sin * other).collect();
            if target.ln_ratio(&tried, None) > level {
                self.noise = tried;
                return;
            }
            *(if angle < 0.0 { &mut low } else { &mut high }) = angle;
            angle = low + (high - low) * self.rng.random::<f64>();
        }
    }
}
