//! Exact draws of x at the points of integration, for a posterior whose hyperparameters are known already.
//!
//! The noise is nearly independent of θ, so a chain carries it from one point to the next, and soon settles there.

use std::cell::RefCell;

use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::atlas::Atlas;
use super::nuts::Nuts;
use super::target::Target;
use crate::Result;
use crate::inference::fast::Revisit;
use crate::inference::tolerances::mcmc::*;
use crate::integration::{Cloud, Failure};
use crate::math::{random_stream, white_noise};
use crate::system::System;

pub(crate) struct Walkers<'m> {
    system: &'m System,
    atlas: Atlas,
    /// The z of each point.
    points: Vec<Vec<f64>>,
    chains: Vec<Walker>,
}

struct Walker {
    rng: ChaCha8Rng,
    noise: Vec<f64>,
    /// The point at which it has settled.
    at: Option<usize>,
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
        let walker = |chain: u64| Walker {
            rng: random_stream(seed, u64::MAX / 4 + chain),
            noise: Vec::new(),
            at: None,
        };
        let chains = (0..CHAINS as u64).map(walker).collect();
        Ok(Self { system, atlas: Atlas::new(system, points, &cloud, false)?, points: z, chains })
    }

    /// So many more draws at a point.
    pub fn walk(&mut self, point: usize, count: usize) -> Result<Vec<Vec<f64>>> {
        let Self { system, atlas, points, chains } = self;
        let used = count.div_ceil(FEWEST_PER_WALK).min(CHAINS);
        let walk = |(chain, walker): (usize, &mut Walker)| {
            let mut target = Target::new(system, atlas);
            target.place(&points[point]);
            let own = (chain..count).step_by(used).len();
            target.is_placed().then(|| walker.walk(target, point, own)).ok_or(Failure::NotDefinite)
        };
        let draws: std::result::Result<Vec<_>, _> =
            chains[..used].par_iter_mut().enumerate().map(walk).collect();
        Ok(draws?.concat())
    }
}

impl Walker {
    fn walk(&mut self, target: Target<'_>, point: usize, count: usize) -> Vec<Vec<f64>> {
        let (size, target) = (target.gaussian().system.analysis.noise_size(), RefCell::new(target));
        let mut nuts = Nuts::new(&target, size, &mut self.rng);
        // Whether every one of so many steps diverged, as they do behind a likelihood's wall.
        let mut is_stuck =
            |noise: &mut [f64], steps: usize| (0..steps).filter(|_| nuts.step(noise)).count() == steps;
        let last = self.at.replace(point);
        if last.is_none_or(|last| last != point && is_stuck(&mut self.noise, SETTLING_STEPS.1)) {
            self.noise = white_noise(size, &mut self.rng).iter().map(|noise| FIRST_NOISE * noise).collect();
            is_stuck(&mut self.noise, SETTLING_STEPS.0);
        }
        let draw = |_| {
            is_stuck(&mut self.noise, FURTHER_STEPS);
            let mut target = target.borrow_mut();
            target.ln_ratio(&self.noise, None);
            target.x().collect()
        };
        (0..count).map(draw).collect()
    }
}
