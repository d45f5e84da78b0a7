//! Evaluates a density on as many threads as there are, starting each point from those already known.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, RwLock};

use faer::Mat;
use rayon::prelude::*;

use super::{Density, Point, moved};
use crate::math::dense::solve;
use crate::math::{dot, largest};

const UNPOISONED: &str = "no thread has panicked";

pub(crate) struct Pool<'a, D: Density> {
    pub density: &'a D,
    idle: Mutex<Vec<D::Worker>>,
    /// The highest points so far. They change only between batches, so no result depends on the threads.
    known: RwLock<Vec<Known<D::Start>>>,
}

struct Known<S> {
    z: Vec<f64>,
    value: f64,
    start: S,
}

/// A z to evaluate, and the error in nats that its purpose allows beyond the usual.
pub(super) type Request = (Vec<f64>, f64);

impl<'a, D: Density> Pool<'a, D> {
    pub fn new(density: &'a D) -> Self {
        Self { density, idle: Mutex::default(), known: RwLock::default() }
    }

    pub fn with_worker<T>(&self, work: impl FnOnce(&mut D::Worker) -> T) -> T {
        let reused = self.idle.lock().expect(UNPOISONED).pop();
        let mut worker = reused.unwrap_or_else(|| self.density.worker());
        let result = work(&mut worker);
        self.idle.lock().expect(UNPOISONED).push(worker);
        result
    }

    /// Leaves `worker` at z.
    pub fn evaluate(
        &self,
        worker: &mut D::Worker,
        z: &[f64],
        slack: f64,
    ) -> Option<(Point<D::Found>, D::Start)> {
        let known = self.known.read().expect(UNPOISONED);
        let offsets = known.iter().map(|known| moved(&known.z, -1.0, z)).collect();
        let from: Vec<_> =
            blend(offsets).into_iter().map(|(weight, index)| (weight, &known[index].start)).collect();
        self.density.evaluate(worker, z, &from, slack)
    }

    pub(super) fn one(&self, z: &[f64], slack: f64) -> Option<Point<D::Found>> {
        self.all(&[(z.to_vec(), slack)]).pop().flatten()
    }

    /// One task for each thread, and not for each point, bounds the number of workers.
    pub(super) fn all(&self, requests: &[Request]) -> Vec<Option<Point<D::Found>>> {
        let next = AtomicUsize::new(0);
        let drain = |_| {
            std::iter::from_fn(|| {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let (z, slack) = requests.get(index)?;
                Some((index, self.with_worker(|worker| self.evaluate(worker, z, *slack))))
            })
        };
        let tasks = (0..rayon::current_num_threads().min(requests.len())).into_par_iter();
        let mut results: Vec<_> = tasks.flat_map_iter(drain).collect();
        results.sort_by_key(|result| result.0);

        let mut known = self.known.write().expect(UNPOISONED);
        let mut remember = |(point, start): (Point<D::Found>, D::Start)| {
            known.push(Known { z: point.z.clone(), value: point.value, start });
            point
        };
        let points = results.into_iter().map(|result| result.1.map(&mut remember)).collect();
        known.sort_by(|a, b| b.value.total_cmp(&a.value));
        known.truncate(self.density.remembered());
        points
    }

    /// The largest change between two points, on the density's unbounded scale.
    pub(super) fn stride(&self, from: &[f64], to: &[f64]) -> f64 {
        let change = |index: usize| {
            (self.density.unbounded(index, to[index]) - self.density.unbounded(index, from[index])).abs()
        };
        (0..from.len()).map(change).fold(0.0, f64::max)
    }
}

/// Weights, which sum to one, with which to interpolate at the origin from points at these offsets, the best first.
///
/// This is kriging, of a function whose slope and curvature are about 1 and whose values are slightly noisy. If
/// it promises little more than the nearest point does, that point is taken alone.
fn blend(mut offsets: Vec<Vec<f64>>) -> Vec<(f64, usize)> {
    // The best points differ little in a coordinate that the data pin down, and it is those small changes that count.
    let size = offsets.first().map_or(0, Vec::len);
    for j in 0..size {
        let spread = largest(offsets.iter().take(size + 2).map(|offset| offset[j].abs()));
        offsets.iter_mut().for_each(|offset| offset[j] *= (0.2 / spread).clamp(1.0, 100.0));
    }
    let square = |index: usize| dot(&offsets[index], &offsets[index]);
    let mut near: Vec<usize> = (0..offsets.len()).collect();
    near.sort_by(|&a, &b| square(a).total_cmp(&square(b)));
    let Some(&nearest) = near.first() else { return Vec::new() };
    near.truncate(2 * size.min(7) + 2);
    let covariance = Mat::from_fn(near.len(), near.len(), |a, b| {
        let product = dot(&offsets[near[a]], &offsets[near[b]]);
        let own = if a == b { 0.3 * product.powi(3) + 3e-3 * square(nearest) } else { 0.0 };
        product + product * product + own
    });
    let weights = solve(&covariance, &vec![1.0; near.len()]);
    let precision: f64 = weights.iter().sum();
    if precision.is_finite() && precision * square(nearest) > 2.0 {
        weights.iter().map(|weight| weight / precision).zip(near).collect()
    } else {
        vec![(1.0, nearest)]
    }
}
