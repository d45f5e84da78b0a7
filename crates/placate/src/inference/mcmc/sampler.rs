//! The chains, and what is made of their draws.

use std::hint::black_box;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::atlas::Atlas;
use super::chain::{Chain, Transition};
use super::ellipse::Ellipse;
use super::forecast::{Sequel, pace};
use super::jumps::Jumps;
use super::target::Target;
use super::{Diagnostics, Sampled, diagnostics};
use crate::Result;
use crate::inference::estimate::summarise_hypers;
use crate::inference::fast::{Approximation, RowsByNode};
use crate::inference::tolerances::LN_ZERO;
use crate::inference::tolerances::mcmc::*;
use crate::inference::{Estimate, Joint, Latent, Options};
use crate::integration::bridge;
use crate::integration::{Cloud, finite};
use crate::marginal::summarise_draws;
use crate::math::{add_scaled, largest, random_stream, white_noise};
use crate::system::System;

pub(super) struct Sampler<'m> {
    system: &'m System,
    fast: &'m Approximation,
    options: &'m Options<'m>,
    atlas: Atlas,
    ellipse: Ellipse,
    jumps: Option<Jumps<'m>>,
    chains: Vec<Chain>,
    /// The steps for each draw that is kept.
    thinning: usize,
}

impl<'m> Sampler<'m> {
    pub fn new(system: &'m System, fast: &'m Approximation, options: &'m Options<'m>) -> Result<Self> {
        let (cloud, is_multimodal) =
            (&fast.integral.cloud, fast.power < 1.0 || !fast.secondary_modes.is_empty());
        let atlas = Atlas::new(system, &fast.points(system), cloud, is_multimodal)?;
        let chain = |(index, z): (usize, Vec<f64>)| {
            let mut rng = random_stream(options.seed, index as u64);
            let mut noise = white_noise(system.analysis.noise_size(), &mut rng);
            noise.iter_mut().for_each(|noise| *noise *= FIRST_NOISE);
            Chain::new(rng, z, noise)
        };
        let chains = cloud.resample(CHAINS).into_iter().enumerate().map(chain).collect();
        let jumps = atlas
            .is_multimodal
            .then(|| Jumps { modes: &fast.secondary_modes, rows: RowsByNode::new(system) });
        Ok(Self { system, fast, options, atlas, ellipse: Ellipse::new(cloud), jumps, chains, thinning: 1 })
    }

    /// Takes `count` steps in each chain. Returns the passes over the rows that a step took, on average.
    pub fn advance(&mut self, count: usize, sequel: Option<Sequel>) -> f64 {
        let Self { system, options, atlas, ellipse, jumps, chains, thinning, .. } = self;
        let on_step = &pace(options, count, sequel);
        let transition = Transition { system, on_step, atlas, ellipse, jumps: jumps.as_ref() };
        let passes: usize =
            chains.par_iter_mut().map(|chain| chain.advance(&transition, count, *thinning)).sum();
        passes as f64 / (CHAINS * count) as f64
    }

    /// Drops the draws so far.
    pub fn forget(&mut self) {
        self.chains.iter_mut().for_each(|chain| (chain.kept, chain.divergences) = (Vec::new(), 0));
    }

    /// Drops every other draw, past and future, until a chain of these `steps` keeps no more than `most`.
    pub fn thin(&mut self, steps: usize, most: usize) {
        while steps / self.thinning > most {
            self.thinning *= 2;
            for chain in &mut self.chains {
                chain.kept = std::mem::take(&mut chain.kept).into_iter().step_by(2).collect();
            }
        }
    }

    fn draws(&self) -> impl Iterator<Item = &Vec<f64>> {
        self.chains.iter().flat_map(|chain| &chain.kept)
    }

    /// One entry of every kept draw, chain after chain.
    fn series(&self, entry: usize) -> Vec<f64> {
        self.draws().map(|draw| draw[entry]).collect()
    }

    /// Fits the ellipse to the draws so far, and a little to the fast fit.
    pub fn refit_ellipse(&mut self) {
        let (fast, count) = (&self.fast.integral.cloud, self.draws().count());
        let z = fast.z.iter().enumerate().map(|(j, z)| [z.clone(), self.series(j)].concat()).collect();
        let mut weights: Vec<f64> = fast.weights.iter().map(|weight| FAST_SHARE * weight).collect();
        weights.extend(std::iter::repeat_n((1.0 - FAST_SHARE) / count as f64, count));
        self.ellipse = Ellipse::new(&Cloud { z, weights, ln_mass: 0.0 });
    }

    /// The first coefficients, the rows whose secondary modes matter most, and a sample of all the targets. That favours
    /// the most skewed, which mix slowest.
    fn watched(&self) -> Vec<usize> {
        let (system, skewness) = (self.system, &self.fast.components()[0].1.skewness);
        let mut ranked: Vec<usize> = (0..system.targets()).collect();
        ranked.sort_by(|&a, &b| skewness[b].abs().total_cmp(&skewness[a].abs()));
        let sample = (0..WATCHED).map(|k| ranked[k * k * ranked.len() / (WATCHED * WATCHED)]);
        let mut modes = self.fast.secondary_modes.clone();
        modes.sort_by(|a, b| b.error().total_cmp(&a.error()));
        let coefficients = (system.rows.len()..).take(system.coefficients.min(WATCHED));
        sample.chain(coefficients).chain(modes.iter().take(WATCHED).map(|mode| mode.row)).collect()
    }

    pub fn diagnose(&self) -> Diagnostics {
        let size = self.chains[0].z.len();
        let of_z = (0..size).into_par_iter().map(|j| self.series(j));
        let of_targets = self
            .watched()
            .into_par_iter()
            .map(|target| combine(self.system, target, |node| self.series(size + node)));
        let results: Vec<(f64, f64)> =
            of_z.chain(of_targets).map(|series| diagnostics::mixing(&series, CHAINS)).collect();
        Diagnostics {
            draws: self.draws().count(),
            r_hat: largest(results.iter().map(|result| result.0)),
            effective_draws: -largest(results.iter().map(|result| -result.1)),
            divergences: self.chains.iter().map(|chain| chain.divergences).sum(),
        }
    }

    /// The log marginal likelihood and its standard error, by a bridge to the ellipse's Student t times φ(noise).
    fn ln_evidence(&self) -> Result<(f64, f64)> {
        let size = self.chains[0].z.len();
        let at_posterior: Vec<f64> =
            self.draws().map(|draw| draw[draw.len() - 1] - self.ellipse.ln_pdf(&draw[..size])).collect();
        finite(at_posterior.iter().sum())?;
        let at_proposal = self.propose(at_posterior.len() / CHAINS / DRAWS_PER_PROPOSAL);
        Ok(bridge::ln_evidence(&at_posterior, &at_proposal))
    }

    /// The log ratios of the posterior to that proposal, at `count` of its draws for each chain.
    fn propose(&self, count: usize) -> Vec<f64> {
        let system = self.system;
        let propose = |stream: usize| {
            let (mut rng, mut target) =
                (random_stream(self.options.seed, stream as u64), Target::new(system, &self.atlas));
            let ratio = |_| {
                let (z, ln_pdf) = self.ellipse.draw(&mut rng);
                target.place(&z);
                target.ln_ratio(&white_noise(system.analysis.noise_size(), &mut rng), None).max(LN_ZERO)
                    - ln_pdf
            };
            (0..count).map(ratio).collect::<Vec<_>>()
        };
        (CHAINS..2 * CHAINS).into_par_iter().flat_map_iter(propose).collect()
    }

    /// The time that [`Sampler::finish`] will take for each draw that a chain keeps, from a little of each of its parts.
    pub fn rehearse(&self) -> Duration {
        let (system, kept, series) = (self.system, self.chains[0].kept.len().max(1), self.series(0));
        let time = |whole: usize, work: &(dyn Fn(usize) + Sync)| {
            let start = Instant::now();
            (0..REHEARSED).for_each(|part| work(part * whole / REHEARSED));
            start.elapsed().mul_f64(whole as f64 / (REHEARSED * kept * rayon::current_num_threads()) as f64)
        };
        let of_nodes = time(system.pattern.size(), &|node| _ = black_box(self.series(node)));
        let of_targets = time(system.targets(), &|target| {
            black_box(summarise_draws(&mut combine(system, target, |_| &series)));
        });
        let start = Instant::now();
        black_box(self.propose(REHEARSED));
        of_nodes + of_targets + start.elapsed() / (REHEARSED * DRAWS_PER_PROPOSAL) as u32
    }

    pub fn finish(self, diagnostics: Diagnostics) -> Result<Sampled> {
        let (system, size) = (self.system, self.chains[0].z.len());
        let (ln_marginal_likelihood, evidence_error) = self.ln_evidence()?;
        let mut z: Vec<Vec<f64>> =
            (0..size + system.pattern.size()).into_par_iter().map(|entry| self.series(entry)).collect();
        drop(self);
        let x = z.split_off(size);
        let summary = |target: usize| summarise_draws(&mut combine(system, target, |node| &x[node]));
        let targets = (0..system.targets()).into_par_iter().map(summary).collect();
        let cloud =
            Cloud { z, weights: vec![1.0 / diagnostics.draws as f64; diagnostics.draws], ln_mass: 0.0 };
        let (hypers, joint) =
            (summarise_hypers(system, &cloud), Joint::new(system, cloud.z, Latent::Sampled(x)));
        let estimate = Estimate { targets, hypers, ln_marginal_likelihood, joint };
        Ok(Sampled { estimate, diagnostics, evidence_error })
    }
}

/// A target's draws, from those of each node.
fn combine<S: AsRef<[f64]>>(system: &System, target: usize, of_node: impl Fn(usize) -> S) -> Vec<f64> {
    let mut draws = vec![system.offsets[target]; of_node(0).as_ref().len()];
    system.target(target).for_each(|(node, weight)| add_scaled(&mut draws, weight, of_node(node).as_ref()));
    draws
}
