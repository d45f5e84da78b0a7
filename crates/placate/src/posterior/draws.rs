//! Joint draws, from the posterior or from the prior.

use std::collections::HashMap;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::Posterior;
use super::jitter::Jitter;
use crate::Result;
use crate::family::Hypers;
use crate::inference::Latent;
use crate::inference::fast::{Coupling, Gaussian, Sites};
use crate::inference::grouped::Groups;
use crate::inference::mcmc::{Continuation, Walkers};
use crate::math::{add_scaled, mean_and_sd, random_stream, white_noise};
use crate::model::Model;
use crate::system::System;

/// The draws that are made at once, which bounds memory.
const BATCH: usize = 32;

/// Makes the natural hyperparameters and the x of the draw with an index.
type Maker<'a> = dyn Fn(usize, &mut ChaCha8Rng) -> (Vec<f64>, Vec<f64>) + Sync + 'a;

/// One joint draw of everything in a model.
pub struct Draw<'a> {
    /// Its place among the draws, from 0. They are made in another order, for speed.
    pub index: usize,
    model: &'a Model,
    pub(super) system: &'a System,
    /// The free hyperparameters.
    pub(crate) natural: Vec<f64>,
    pub(crate) x: Vec<f64>,
    pub(crate) targets: Vec<f64>,
}

impl<'a> Draw<'a> {
    fn new(
        model: &'a Model,
        system: &'a System,
        index: usize,
        (natural, x): (Vec<f64>, Vec<f64>),
        rows: bool,
    ) -> Self {
        let offsets = &system.offsets[if rows { 0 } else { system.rows.len() }..];
        let mut targets = vec![0.0; offsets.len()];
        if rows {
            system.evaluate(&x, &mut targets);
        } else {
            system.summaries.apply(&x, 0, &mut targets);
            add_scaled(&mut targets, 1.0, offsets);
        }
        Self { index, model, system, natural, x, targets }
    }

    pub(crate) fn family_values(&self) -> Hypers {
        self.system.family_values(&self.system.hypers.theta(&self.natural))
    }

    /// The fixed effects and then the hyperparameters, as in [`Posterior::parameters`].
    pub fn parameters(&self) -> impl Iterator<Item = (&'a str, f64)> {
        let coefficients = self.model.coefficients(&self.targets).map(|(name, value)| (name, *value));
        coefficients.chain(self.system.hypers.names().zip(self.system.hypers.reported(&self.natural)))
    }

    /// Each term's name, levels and effects.
    pub fn effects(&self) -> impl Iterator<Item = (&'a str, &'a [String], &[f64])> {
        self.model.effects(&self.targets).map(|(name, _, levels, values)| (name, levels, values))
    }

    /// Each row's linear predictor, in the order of the data.
    pub fn predictor(&self) -> Vec<f64> {
        self.model.predictor(&self.targets).into_iter().map(|(_, value)| *value).collect()
    }

    /// A new response for each row that has one, in the order of the data.
    pub fn responses(&self, seed: u64) -> Vec<f64> {
        let (system, mut rng) = (self.system, random_stream(seed, u64::MAX - self.index as u64));
        let hypers = self.family_values();
        let rows = system.observations.all().iter().zip(&self.targets);
        rows.map(|((datum, _), &eta)| system.family.sample(datum.companion, eta, hypers, &mut rng)).collect()
    }
}

/// A joint draw of the parameters and effects alone.
pub struct EffectDraw<'a>(Draw<'a>);

impl<'a> EffectDraw<'a> {
    /// As [`Draw::index`].
    pub fn index(&self) -> usize {
        self.0.index
    }

    /// As [`Draw::parameters`].
    pub fn parameters(&self) -> impl Iterator<Item = (&'a str, f64)> {
        self.0.parameters()
    }

    /// As [`Draw::effects`].
    pub fn effects(&self) -> impl Iterator<Item = (&'a str, &'a [String], &[f64])> {
        self.0.effects()
    }
}

/// How much of the work on each row a draw includes.
#[derive(Clone, Copy)]
struct Detail {
    rows: bool,
    skewed: bool,
    /// Whether it must differ from every other, or may repeat one of the samples that the fit keeps.
    is_new: bool,
}

impl Model {
    /// Shows `visit` `count` draws from the prior. A draw of the hyperparameters that is too extreme to
    /// compute with is left out.
    pub fn prior_draws(&self, count: usize, seed: u64, visit: impl FnMut(Draw<'_>)) {
        self.prior_draws_with(1.0, count, seed, visit);
    }

    /// The same, with the terms' wide trends multiplied by `trend`.
    pub(super) fn prior_draws_with(
        &self,
        trend: f64,
        count: usize,
        seed: u64,
        mut visit: impl FnMut(Draw<'_>),
    ) {
        let Ok(system) = self.system() else { return };
        let (mut gaussian, no_data) = (Gaussian::new(system), Sites::zeros(0));
        for index in 0..count {
            let mut rng = random_stream(seed, index as u64);
            let natural = system.hypers.natural(&white_noise(system.hypers.free().count(), &mut rng));
            let mut theta = system.hypers.theta(&natural);
            system.hypers.trends.iter().for_each(|&entry| theta[entry] *= trend);
            if gaussian.factorize(&system.prior.at(&theta), &no_data).is_ok() {
                visit(Draw::new(self, system, index, (natural, gaussian.deviation(&mut rng)), true));
            }
        }
    }
}

impl Posterior {
    /// Shows `visit` `count` joint draws. The seed fixes them, whatever the number of threads, and none
    /// repeats. After MCMC they are first the chains' own, and any more are sampled afresh, which takes longer.
    ///
    /// # Errors
    /// If the posterior can no longer be computed in floating point.
    pub fn draws(&self, count: usize, seed: u64, visit: impl FnMut(Draw<'_>)) -> Result<()> {
        self.draw(count, seed, Detail { rows: true, skewed: true, is_new: true }, visit)
    }

    /// The same for a summary, which loses nothing if they repeat the samples that the fit keeps.
    pub(crate) fn draws_to_summarise(
        &self,
        count: usize,
        seed: u64,
        visit: impl FnMut(Draw<'_>),
    ) -> Result<()> {
        self.draw(count, seed, Detail { rows: true, skewed: true, is_new: false }, visit)
    }

    /// As [`Posterior::draws`], without the rows. Unless they are `skewed`, the fast method's effects are
    /// Gaussian given the hyperparameters: that suits effects with many rows each, and costs nothing per row.
    ///
    /// # Errors
    /// As for [`Posterior::draws`].
    pub fn effect_draws(
        &self,
        count: usize,
        seed: u64,
        skewed: bool,
        mut visit: impl FnMut(EffectDraw<'_>),
    ) -> Result<()> {
        self.draw(count, seed, Detail { rows: false, skewed, is_new: true }, |draw| visit(EffectDraw(draw)))
    }

    fn draw(&self, count: usize, seed: u64, detail: Detail, mut visit: impl FnMut(Draw<'_>)) -> Result<()> {
        let (model, system, joint) = (&*self.model, self.model.system()?, &self.estimate.joint);
        let mut emit = |indices: &[usize], make: &Maker<'_>| {
            let draw = |&index: &usize| {
                Draw::new(
                    model,
                    system,
                    index,
                    make(index, &mut random_stream(seed, index as u64)),
                    detail.rows,
                )
            };
            indices.chunks(BATCH).for_each(|batch| {
                batch.par_iter().map(draw).collect::<Vec<_>>().into_iter().for_each(&mut visit)
            });
        };
        let mut order: Vec<usize> = (0..joint.len()).collect();
        order.shuffle(&mut random_stream(seed, u64::MAX / 2));
        let sample = |index: usize| order[index % order.len()];
        let member = |series: &[Vec<f64>], index: usize| -> Vec<f64> {
            series.iter().map(|series| series[sample(index)]).collect()
        };
        // The hyperparameters, and then any fixed nodes.
        let few: Vec<&Vec<f64>> = match &joint.latent {
            Latent::Sampled(_) => Vec::new(),
            Latent::Grouped(fixed) => joint.hypers.iter().chain(fixed).collect(),
            _ => joint.hypers.iter().collect(),
        };
        let jitter = (detail.is_new && !few.is_empty()).then(|| Jitter::new(&few));
        let jittered = |index: usize, rng: &mut ChaCha8Rng| match &jitter {
            Some(jitter) => jitter.near(sample(index), rng),
            None => few.iter().map(|series| series[sample(index)]).collect(),
        };
        let all: Vec<usize> = (0..count).collect();
        let at_point = |assigned: &[usize], point: usize| -> Vec<usize> {
            (0..count).filter(|&index| assigned[sample(index)] == point).collect()
        };
        match &joint.latent {
            Latent::Sampled(nodes) => {
                let (kept, further) =
                    all.split_at(if detail.is_new { count.min(joint.len()) } else { count });
                emit(kept, &|index, _| (member(&joint.hypers, index), member(nodes, index)));
                if !further.is_empty() {
                    let chains = Continuation::new(self.revisit()?, &joint.hypers)?;
                    emit(further, &|index, rng| {
                        chains.after(&member(&joint.hypers, index), &member(nodes, index), rng)
                    });
                }
                Ok(())
            }
            Latent::Grouped(_) => self.revisit()?.mode().each(|_, _, state| {
                let groups = Groups::new(system, &state);
                emit(&all, &|index, rng| {
                    let mut natural = jittered(index, rng);
                    let fixed = natural.split_off(joint.hypers.len());
                    let x = groups.draw(&fixed, system.hypers.theta(&natural), rng);
                    (natural, x)
                });
            }),
            Latent::Corrected => {
                let (assigned, mut walkers) = (self.assign_points(), Walkers::new(self.revisit()?, seed)?);
                let ordered: Vec<usize> =
                    (0..self.points.len()).flat_map(|point| at_point(&assigned, point)).collect();
                for own in ordered.chunks(Walkers::BATCH) {
                    let natural = |&index: &usize| jittered(index, &mut random_stream(seed, index as u64));
                    let naturals: Vec<Vec<f64>> = own.iter().map(natural).collect();
                    let nodes = walkers.walk(&naturals)?;
                    let made: HashMap<_, _> = own.iter().zip(naturals.into_iter().zip(nodes)).collect();
                    emit(own, &|index, _| made[&index].clone());
                }
                Ok(())
            }
            Latent::Conditional => {
                let assigned = self.assign_points();
                self.revisit()?.run(detail.skewed, |point, solved, _| {
                    let coupling =
                        (detail.skewed && !system.family.is_quadratic()).then(|| Coupling::new(solved));
                    emit(&at_point(&assigned, point), &|index, rng| {
                        let (natural, mut x) = (jittered(index, rng), solved.gaussian.deviation(rng));
                        if let Some(coupling) = &coupling {
                            let bend = solved.gaussian.moved_by(&coupling.bend(&x));
                            add_scaled(&mut x, 1.0, &bend);
                        }
                        add_scaled(&mut x, 1.0, &solved.gaussian.mean);
                        (natural, x)
                    });
                })
            }
        }
    }

    /// Gives each sample of the hyperparameters a point to take its latent nodes from: the nearest in z that still
    /// has room, so that each point's share is its weight.
    fn assign_points(&self) -> Vec<usize> {
        let (joint, free) = (&self.estimate.joint, self.model.plan.hypers.free().collect::<Vec<_>>());
        let standard = |natural: &dyn Fn(usize) -> f64| -> Vec<f64> {
            free.iter().enumerate().map(|(j, hyper)| hyper.standard(natural(j))).collect()
        };
        let samples: Vec<_> =
            (0..joint.len()).into_par_iter().map(|sample| standard(&|j| joint.hypers[j][sample])).collect();
        let points: Vec<_> = self.points.iter().map(|(_, natural)| standard(&|j| natural[j])).collect();
        let sds: Vec<f64> = (0..free.len())
            .map(|j| mean_and_sd(samples.iter().map(|sample| sample[j])).1.max(1e-100))
            .collect();
        let distance = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).zip(&sds).map(|((a, b), sd)| ((a - b) / sd).powi(2)).sum::<f64>()
        };
        // Outlying samples choose first, since few points are near them.
        let mut order: Vec<(f64, usize)> =
            samples.iter().map(|sample| -distance(sample, &points[0])).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut room: Vec<f64> =
            self.points.iter().map(|(weight, _)| weight * samples.len() as f64).collect();
        let mut assigned = vec![0; samples.len()];
        for (_, sample) in order {
            let open = (0..room.len()).filter(|&point| room[point] > 0.5);
            let distances = open.map(|point| (distance(&samples[sample], &points[point]), point));
            assigned[sample] = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |nearest| nearest.1);
            room[assigned[sample]] -= 1.0;
        }
        assigned
    }
}
