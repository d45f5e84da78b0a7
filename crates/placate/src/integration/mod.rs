//! Integration over a few parameters z, given a log density that is costly but comes with its gradient.
//!
//! [`search`] finds the mode. [`explore`] then adds points where an interpolant of the log density
//! ([`surrogate`]) is least sure and the mass is, until it predicts new points well. The interpolant,
//! integrated over a quasi-random [`cloud`], gives the marginals of z and the evidence; [`weights`] turns
//! that cloud into a weight for each point, with which to mix whatever else was computed there. [`modes`]
//! looks for a second mode, and does the same there.

mod acquisition;
mod cloud;
mod explore;
mod modes;
mod search;
mod star;
mod surrogate;
#[cfg(test)]
mod tests;
mod weights;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub(crate) use cloud::Cloud;
pub(crate) use explore::Integral;
pub(crate) use modes::integrate;
pub(crate) use search::{Peak, find_mode};

/// The log density at one z.
#[derive(Debug, Clone)]
pub(crate) struct Point<T> {
    pub z: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
    /// A small term, already in `value`, whose gradient is not known.
    pub correction: f64,
    /// Whatever else was computed there.
    pub found: T,
}

/// A log density.
pub(crate) trait Density: Sync {
    /// The buffers of one thread.
    type Worker: Send;
    /// What an evaluation finds besides its value, which the next may start from.
    type Found: Send + Sync;

    fn worker(&self) -> Self::Worker;

    /// The point at z, or `None` if it cannot be computed. A point that others will start from `leads`.
    fn evaluate(
        &self,
        worker: &mut Self::Worker,
        z: &[f64],
        from: Option<&Self::Found>,
        leads: bool,
    ) -> Option<Point<Self::Found>>;

    /// Coordinate `index` of z on a scale on which a step of 1 is a large change.
    fn unbounded(&self, index: usize, z: f64) -> f64;
}

/// Evaluates a density, on as many threads as there are.
pub(crate) struct Pool<'a, D: Density> {
    pub density: &'a D,
    idle: Mutex<Vec<D::Worker>>,
}

impl<'a, D: Density> Pool<'a, D> {
    pub fn new(density: &'a D) -> Self {
        Self { density, idle: Mutex::default() }
    }

    pub fn with_worker<T>(&self, work: impl FnOnce(&mut D::Worker) -> T) -> T {
        let idle = || self.idle.lock().expect("no thread has panicked");
        let reused = idle().pop();
        let mut worker = reused.unwrap_or_else(|| self.density.worker());
        let result = work(&mut worker);
        idle().push(worker);
        result
    }

    fn lead(&self, z: &[f64], from: Option<&D::Found>) -> Option<Point<D::Found>> {
        self.with_worker(|worker| self.density.evaluate(worker, z, from, true))
    }

    /// Each point starts from `from`, so the results do not depend on which thread takes which. One task
    /// for each thread, and not for each point, bounds the number of workers.
    fn follow(&self, zs: &[Vec<f64>], from: &D::Found) -> Vec<Option<Point<D::Found>>> {
        let next = AtomicUsize::new(0);
        let drain = |worker: &mut D::Worker| {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&index| index < zs.len());
            indices
                .map(|index| (index, self.density.evaluate(worker, &zs[index], Some(from), false)))
                .collect::<Vec<_>>()
        };
        let tasks = (0..rayon::current_num_threads().min(zs.len())).into_par_iter();
        let mut points: Vec<_> = tasks.flat_map_iter(|_| self.with_worker(drain)).collect();
        points.sort_by_key(|point| point.0);
        points.into_iter().map(|point| point.1).collect()
    }

    /// The largest change between two points, on the density's unbounded scale.
    fn stride(&self, from: &[f64], to: &[f64]) -> f64 {
        let change = |index: usize| {
            (self.density.unbounded(index, to[index]) - self.density.unbounded(index, from[index])).abs()
        };
        (0..from.len()).map(change).fold(0.0, f64::max)
    }
}

/// z + t·direction.
fn moved(z: &[f64], t: f64, direction: &[f64]) -> Vec<f64> {
    z.iter().zip(direction).map(|(z, step)| z + t * step).collect()
}
