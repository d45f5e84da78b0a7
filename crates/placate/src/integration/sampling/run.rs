//! The chains' schedule: warm-up, and then rounds that grow until the error is small.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::chains::{Chains, Draws};
use super::stein;
use super::transport::{Place, Transport};
use crate::integration::bridge::ln_evidence;
use crate::integration::surrogate::Frame;
use crate::integration::tolerances::sampling::*;
use crate::integration::{Cloud, Density, Proxy};
use crate::math::{LANES, Lanes, Real, random_stream};

/// Their multiples' fractions cover a square evenly. They are the inverse of the plastic number, and its square.
const STRIDES: [f64; 2] = [0.754_877_666, 0.569_840_291];

/// The chains, and what they have learnt.
pub(super) struct Run<'a> {
    groups: Vec<Chains<'a>>,
    size: usize,
    transport: Transport,
    step: f64,
    /// How many points take a few seconds.
    affordable: usize,
    /// How many of each chain's trajectories came before the transport was last fitted.
    fitted: usize,
}

impl<'a> Run<'a> {
    /// Starts the chains at the mode, and warms them up. `None` if too few points are `affordable`.
    pub fn new(proxy: &'a dyn Proxy, mode: &[f64], frame: &Frame, affordable: usize) -> Option<Self> {
        if affordable < LEAST_AFFORDABLE {
            return None;
        }
        let groups = (0..GROUPS).into_par_iter().map(|index| Chains::new(proxy.slopes(), mode, index));
        let (groups, transport) = (groups.collect::<Option<_>>()?, Transport::linear(frame.clone()));
        let mut run = Self { groups, size: mode.len(), transport, step: FIRST_STEP, affordable, fitted: 0 };
        run.tune(WARM_UP.0);
        for trajectories in WARM_UP.1 {
            run.transport = run.transport.refitted(&run.draws(), false);
            run.take_draws();
            run.tune(trajectories);
        }
        Some(run)
    }

    /// The proxy at each z.
    pub fn values(&mut self, members: &[Vec<f64>]) -> Vec<f64> {
        let (size, shares) = (self.size, members.par_chunks(members.len().div_ceil(GROUPS).max(1)));
        let share = |(chains, members): (&mut Chains<'_>, &[Vec<f64>])| {
            Vec::from_iter(members.chunks(LANES).flat_map(|members| {
                let coordinate =
                    |j: usize| Lanes::from_fn(|lane| members.get(lane).map_or(f64::NAN, |z| z[j]));
                let z: Vec<Lanes> = (0..size).map(coordinate).collect();
                (chains.slopes)(&z, &mut z.clone()).0.into_iter().take(members.len())
            }))
        };
        self.groups.par_iter_mut().zip(shares).flat_map_iter(share).collect()
    }

    /// Where each chain's last few trajectories began.
    pub fn latest(&self, count: usize) -> Vec<Vec<f64>> {
        let starts = self.draws().into_iter().flat_map(|own| own.starts().rev().take(count));
        starts.flat_map(|(z, _)| (0..LANES).map(|lane| z.iter().map(|z| z.0[lane]).collect())).collect()
    }

    /// The share of the trajectories that met a point which could not be computed.
    pub fn failures(&self) -> f64 {
        self.draws().iter().map(|own| own.failures).sum::<usize>() as f64
            / (GROUPS * LANES * self.length()) as f64
    }

    /// Samples until the standard error is small, or the budget is spent. Returns the cloud and that error.
    pub fn sample(&mut self, density: &impl Density) -> (Cloud, f64) {
        let fewest = FEWEST_TRAJECTORIES.0.max(FEWEST_TRAJECTORIES.1 * stein::count(self.size));
        let (mut wanted, target) = (fewest.div_ceil(GROUPS * LANES), ERROR / WORST_OF_MANY);
        let budget =
            self.affordable.saturating_mul(BUDGET).min(MOST_POINTS).min(MOST_COORDINATES / self.size);
        let spare = SPARE_TRAJECTORIES.0.min(self.affordable / SPARE_TRAJECTORIES.1) / (GROUPS * LANES);
        self.learn();
        self.take_draws();
        self.advance(FEWEST_TRAJECTORIES.0 / (2 * GROUPS * LANES));
        let rough = Draws::cloud(&self.draws());
        if density.is_enough(&rough) {
            return (rough, ROUGH_ERROR);
        }
        self.advance(wanted / 2);
        loop {
            if self.length() >= 2 * self.fitted {
                self.learn();
                self.fitted = self.length();
            }
            let (points, length) = (self.points(), self.length());
            self.advance(wanted);
            let mut cloud = Draws::cloud(&self.draws());
            let error = stein::control(&self.draws(), &mut cloud, |j, z| density.reported(j, z));
            let doubling = (self.points() - points) * wanted / (wanted - length);
            let affordable = 1.0 + budget.saturating_sub(self.points()) as f64 / doubling as f64;
            if error <= target && wanted >= spare
                || !error.is_finite()
                || affordable < GROWTH.0
                || density.is_enough(&cloud)
            {
                return (cloud, error);
            }
            let growth = (error / target).powi(2).clamp(GROWTH.0, GROWTH.1).min(affordable);
            wanted = spare.max((growth * wanted as f64) as usize);
        }
    }

    /// Bridges from the chains to the transport's own density. The draws that it was fitted to would flatter it.
    pub fn ln_mass(&mut self) -> f64 {
        let Self { size, ref transport, fitted, .. } = *self;
        let rows = BRIDGING.0.max(BRIDGING.1 * size).div_ceil(GROUPS * LANES);
        let ratios = |(group, Chains { slopes, draws, .. }): (usize, &mut Chains<'_>)| {
            let (mut place, mut rng) = (Place::new(size), random_stream(1, group as u64));
            let (mut z, mut gradient) = (vec![Lanes::ZERO; size], vec![Lanes::ZERO; size]);
            let ln_pdf = |u: &[Lanes], place: &mut Place, z: &mut [Lanes]| {
                u.iter().fold(-transport.to_z(u, place, z), |sum, u| sum + u.map(Real::ln_normal_pdf))
            };
            let starts =
                draws.starts().skip(fitted).step_by((draws.trajectories.len() - fitted).div_ceil(2 * rows));
            let at_chains = Vec::from_iter(starts.flat_map(|(start, value)| {
                (value - ln_pdf(&transport.to_u(start, &mut place), &mut place, &mut z)).0
            }));
            let at_transport = Vec::from_iter((0..rows).flat_map(|_| {
                let u: Vec<Lanes> =
                    (0..size).map(|_| Lanes::from_fn(|_| rng.sample(StandardNormal))).collect();
                let own = ln_pdf(&u, &mut place, &mut z);
                (slopes(&z, &mut gradient) - own).0.map(|ratio| ratio.max(-1e300))
            }));
            (at_chains, at_transport)
        };
        let (at_chains, at_transport): (Vec<_>, Vec<_>) =
            self.groups.par_iter_mut().enumerate().map(ratios).unzip();
        ln_evidence(&at_chains.concat(), &at_transport.concat()).0
    }

    /// The points that have been evaluated.
    fn points(&self) -> usize {
        self.groups.iter().map(|chains| LANES * chains.steps).sum()
    }

    /// The trajectories that each chain has kept.
    fn length(&self) -> usize {
        self.groups[0].draws.trajectories.len()
    }

    fn draws(&self) -> Vec<&Draws> {
        self.groups.iter().map(|chains| &chains.draws).collect()
    }

    fn take_draws(&mut self) -> Vec<Draws> {
        self.groups.iter_mut().map(|chains| std::mem::take(&mut chains.draws)).collect()
    }

    /// Follows some trajectories, and adapts the step after each.
    fn tune(&mut self, trajectories: usize) {
        let tuned = |chains: &mut Chains<'_>| {
            (0..trajectories).fold(self.step.ln(), |ln_step, _| {
                let chance = chains.advance(&self.transport, ln_step.exp(), TUNING_DURATION);
                (ln_step + chance - ACCEPTANCE).min(LONGEST_STEP.ln())
            })
        };
        let ln_steps: Vec<f64> = self.groups.par_iter_mut().map(tuned).collect();
        self.step = (ln_steps.iter().sum::<f64>() / GROUPS as f64).exp();
    }

    /// Fits the transport to the draws so far, and the step to that. Draws that tune the step are biased, and are not kept.
    fn learn(&mut self) {
        self.transport = self.transport.refitted(&self.draws(), true);
        let kept = self.take_draws();
        self.tune(TUNING);
        self.groups.iter_mut().zip(kept).for_each(|(chains, draws)| chains.draws = draws);
    }

    /// Follows trajectories until each chain has `wanted`. Their steps and durations cover their ranges evenly.
    fn advance(&mut self, wanted: usize) {
        self.groups.par_iter_mut().for_each(|chains| {
            for trajectory in chains.draws.trajectories.len()..wanted {
                let [a, b] = STRIDES.map(|stride| (stride * trajectory as f64).fract());
                let step = self.step * (JITTER.end - (JITTER.end - JITTER.start) * a * a).exp();
                let stretch = if trajectory * GROUPS * LANES < HARD.0 { 1.0 } else { HARD.1 };
                chains.advance(
                    &self.transport,
                    step,
                    stretch * (DURATION.start + (DURATION.end - DURATION.start) * b),
                );
            }
        });
    }
}
