//! Chains that move in lockstep, one in each lane, by Hamiltonian dynamics at a constant speed.
//!
//! A steep slope then turns a trajectory but cannot throw it, so steps can be long beside a cliff. Stopping after
//! any number of steps would be a valid move, so each point counts with the chance that it would then be accepted, and the
//! start keeps the rest.

use std::ops::Range;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::transport::{Place, Transport};
use crate::integration::tolerances::sampling::*;
use crate::integration::{Cloud, Slopes};
use crate::math::{LANES, Lanes, Real, random_stream, vectorised};

/// Points of the trajectories. Each row holds one point in each lane.
#[derive(Default)]
pub(super) struct Draws {
    /// Both by rows.
    pub z: Vec<Lanes>,
    pub gradients: Vec<Lanes>,
    /// Those of one trajectory sum to 1.
    pub weights: Vec<Lanes>,
    /// Each trajectory's last row, which is its start, and the log density there.
    pub trajectories: Vec<(usize, Lanes)>,
    /// The trajectories, in any lane, that met a point which could not be computed.
    pub failures: usize,
}

impl Draws {
    /// Those of several groups, in order.
    pub fn cloud(all: &[&Self]) -> Cloud {
        let total = (all.iter().map(|own| own.trajectories.len()).sum::<usize>() * LANES) as f64;
        let weights =
            Vec::from_iter(all.iter().flat_map(|own| &own.weights).flat_map(|&own| (own / total).0));
        let size = all[0].z.len() / all[0].weights.len();
        let coordinate = |j: usize| {
            let mut z = Vec::with_capacity(weights.len());
            all.iter().flat_map(|own| own.z[j..].iter().step_by(size)).for_each(|own| z.extend(own.0));
            z
        };
        Cloud { z: (0..size).into_par_iter().map(coordinate).collect(), weights, ln_mass: 0.0 }
    }

    /// Each trajectory's.
    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        self.trajectories
            .iter()
            .scan(0, |first, &(last, _)| Some(std::mem::replace(first, last + 1)..last + 1))
    }

    /// Where each trajectory began, and the log density there. These are equally weighted draws.
    pub fn starts(&self) -> impl DoubleEndedIterator<Item = (&[Lanes], Lanes)> {
        let size = self.z.len() / self.weights.len();
        self.trajectories.iter().map(move |&(row, value)| (&self.z[row * size..][..size], value))
    }

    /// Adds `point` in the lanes that have weight. The others may not be finite, and take `other`.
    #[inline(always)]
    fn push(&mut self, weights: Lanes, point: &Point, other: &Point) {
        for j in 0..point.z.len() {
            self.z.push(select(weights, point.z[j], other.z[j]));
            self.gradients.push(select(weights, point.gradient[j], other.gradient[j]));
        }
        self.weights.push(weights);
    }
}

#[derive(Clone)]
struct Point {
    z: Vec<Lanes>,
    value: Lanes,
    gradient: Vec<Lanes>,
}

pub(super) struct Chains<'a> {
    pub slopes: Slopes<'a>,
    rng: ChaCha8Rng,
    at: Point,
    pub draws: Draws,
    /// The steps so far.
    pub steps: usize,
}

impl<'a> Chains<'a> {
    /// They all start at z, if the density can be computed there.
    pub fn new(mut slopes: Slopes<'a>, z: &[f64], index: usize) -> Option<Self> {
        let z: Vec<Lanes> = z.iter().map(|&z| Lanes::all(z)).collect();
        let mut gradient = z.clone();
        let at = Point { value: slopes(&z, &mut gradient), z, gradient };
        let rng = random_stream(0, index as u64);
        at.value.0[0].is_finite().then_some(Self { slopes, rng, at, draws: Draws::default(), steps: 0 })
    }

    /// Follows one trajectory in each lane, and returns the mean chance that its end was accepted.
    pub fn advance(&mut self, transport: &Transport, step: f64, duration: f64) -> f64 {
        let steps = (duration / step).round().clamp(1.0, MOST_STEPS);
        let noise = |_| Lanes::from_fn(|_| self.rng.sample(StandardNormal));
        let velocity: Vec<Lanes> = (0..self.at.z.len()).map(noise).collect();
        let (end, chances) = vectorised(
            #[inline(always)]
            || self.follow(transport, velocity, step, steps),
        );
        let accepted = chances - Lanes::from_fn(|_| self.rng.random());
        for j in 0..end.z.len() {
            self.at.z[j] = select(accepted, end.z[j], self.at.z[j]);
            self.at.gradient[j] = select(accepted, end.gradient[j], self.at.gradient[j]);
        }
        self.at.value = select(accepted, end.value, self.at.value);
        chances.0.iter().sum::<f64>() / LANES as f64
    }

    /// Records the trajectories. Returns their ends, and the chances of those.
    #[inline(always)]
    fn follow(
        &mut self,
        transport: &Transport,
        mut velocity: Vec<Lanes>,
        step: f64,
        steps: f64,
    ) -> (Point, Lanes) {
        let (mut end, mut place) = (self.at.clone(), Place::new(self.at.z.len()));
        let mut u = transport.to_u(&end.z, &mut place);
        let mut energy = end.value + transport.to_z(&u, &mut place, &mut end.z);
        let mut force = u.clone();
        transport.pull_back(&end.gradient, &mut place, &mut force);
        // The speed is that of a typical point of a standard normal's orbit.
        let speed = Lanes::dot(&velocity, &velocity).map(|square| (u.len() as f64 / square).sqrt());
        velocity.iter_mut().for_each(|velocity| *velocity = *velocity * speed);
        let (mut chances, mut left, mut alive) = (Lanes::ZERO, Lanes::all(1.0), Lanes::all(1.0));
        for _ in 0..steps as usize {
            energy += turn(&mut velocity, &force, 0.5 * step);
            for (u, &velocity) in u.iter_mut().zip(&velocity) {
                *u = select(alive, *u + velocity * step, Lanes::all(f64::NAN));
            }
            let ln_volume = transport.to_z(&u, &mut place, &mut end.z);
            end.value = (self.slopes)(&end.z, &mut end.gradient);
            transport.pull_back(&end.gradient, &mut place, &mut force);
            energy += turn(&mut velocity, &force, 0.5 * step);
            let change = end.value + ln_volume - energy;
            self.steps += 1;
            self.draws.failures +=
                (0..LANES).filter(|&k| alive.0[k] > 0.0 && end.value.0[k].is_nan()).count();
            alive = select(change + DIVERGED, alive, Lanes::ZERO);
            chances = select(alive, change.map(|change| Real::exp(change.min(0.0))), Lanes::ZERO);
            left -= chances / steps;
            self.draws.push(chances / steps, &end, &self.at);
        }
        self.draws.trajectories.push((self.draws.weights.len(), self.at.value));
        self.draws.push(left.map(|left| left.max(0.0)), &self.at, &self.at);
        (end, chances)
    }
}

/// Turns the velocity towards a constant force, exactly, for a time. Returns the log of the volume that this loses.
#[inline(always)]
fn turn(velocity: &mut [Lanes], force: &[Lanes], time: f64) -> Lanes {
    let (speed, freedom) = ((force.len() as f64).sqrt(), force.len() as f64 - 1.0);
    let size = (Lanes::dot(force, force) + 1e-300).map(f64::sqrt);
    let (cosine, rapidity) = (Lanes::dot(velocity, force) / (size * speed), size * (time * speed / freedom));
    let (decay, one) = ((-rapidity).map(Real::exp), Lanes::all(1.0));
    let total = one + cosine + (one - cosine) * decay * decay;
    let along = (one - decay) * (one + decay + cosine * (one - decay)) * speed / (size * total);
    let kept = decay * 2.0 / total;
    for (velocity, &force) in velocity.iter_mut().zip(force) {
        *velocity = *velocity * kept + force * along;
    }
    (rapidity + (total * 0.5).map(Real::ln)) * freedom
}

/// `yes` in the lanes where `condition` is positive, else `no`.
#[inline(always)]
fn select(condition: Lanes, yes: Lanes, no: Lanes) -> Lanes {
    Lanes::from_fn(|lane| f64::select(condition.0[lane] > 0.0, yes.0[lane], no.0[lane]))
}
