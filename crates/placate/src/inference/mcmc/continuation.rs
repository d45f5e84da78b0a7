//! More draws than the chains kept. A transition takes a draw from the posterior to another, so each new one is a kept
//! one that has moved on by a few.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::atlas::Atlas;
use super::chain::{Chain, Transition};
use super::ellipse::Ellipse;
use super::jumps::Jumps;
use super::target::Target;
use crate::Result;
use crate::inference::fast::{Revisit, RowsByNode, is_log_concave};
use crate::inference::tolerances::mcmc::FURTHER_STEPS;
use crate::integration::Cloud;
use crate::system::System;

/// A sampler, made again from what a fit keeps.
pub(crate) struct Continuation<'m> {
    system: &'m System,
    atlas: Atlas,
    ellipse: Ellipse,
    /// They have no modes to jump between. The kept draws are shared among those already.
    jumps: Option<Jumps<'m>>,
}

impl<'m> Continuation<'m> {
    /// From the fast method's points, and the kept draws of each free hyperparameter.
    pub fn new(Revisit { system, points, .. }: Revisit<'_, 'm>, hypers: &[Vec<f64>]) -> Result<Self> {
        let count = hypers.first().map_or(1, Vec::len);
        let z = system.hypers.free().zip(hypers);
        let z =
            z.map(|(hyper, draws)| draws.par_iter().map(|&draw| hyper.standard(draw)).collect()).collect();
        let cloud = Cloud { z, weights: vec![1.0 / count as f64; count], ln_mass: 0.0 };
        let is_multimodal = !is_log_concave(system, system.family_values(&system.hypers.theta(&points[0].1)));
        let (atlas, ellipse) = (Atlas::new(system, points, &cloud, is_multimodal)?, Ellipse::new(&cloud));
        let jumps = is_multimodal.then(|| Jumps { modes: &[], rows: RowsByNode::new(system) });
        Ok(Self { system, atlas, ellipse, jumps })
    }

    /// The natural hyperparameters and the x that follow a kept draw.
    pub fn after(&self, natural: &[f64], x: &[f64], rng: &mut ChaCha8Rng) -> (Vec<f64>, Vec<f64>) {
        let Self { system, atlas, ellipse, jumps } = self;
        let z = system.hypers.standard(natural);
        let mut target = Target::new(system, atlas);
        target.place(&z);
        if !target.is_placed() {
            return (natural.to_vec(), x.to_vec());
        }
        let noise = target.noise_given(x, rng);
        let mut chain = Chain::new(ChaCha8Rng::seed_from_u64(rng.random()), z, noise);
        let transition = Transition { system, atlas, ellipse, jumps: jumps.as_ref(), on_step: &|| () };
        chain.advance_on(target, &transition, FURTHER_STEPS, FURTHER_STEPS);
        (system.hypers.natural(&chain.z), chain.kept[0][chain.z.len()..][..x.len()].to_vec())
    }
}
