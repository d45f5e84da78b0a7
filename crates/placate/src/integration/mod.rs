//! Integration over a few parameters z, given a log density that is costly but comes with its gradient.
//! This is "Integration" in `docs/method.md`.
//!
//! [`search`] finds the mode, and [`star`] measures the curvature there. The [`design`] then adds points where an
//! interpolant of the log density ([`surrogate`]) is least sure and the mass is ([`acquisition`]), until it predicts
//! new points well. The interpolant, integrated over a quasi-random [`cloud`], gives the marginals of z and the
//! evidence; [`weights`] turns that cloud into a weight for each point, with which to mix whatever else was computed
//! there. In many dimensions [`importance`] sampling tests the result, and where the interpolant would be slow or
//! has failed, [`explore`] has [`sampling`] make the cloud instead. [`profile`] and [`modes`] look for other modes, and the same is
//! done there. Every threshold is in [`tolerances`].

mod acquisition;
pub(crate) mod bridge;
mod cloud;
mod design;
mod evaluator;
mod explore;
mod importance;
mod modes;
mod profile;
mod sampling;
mod search;
mod star;
mod surrogate;
#[cfg(test)]
mod tests;
mod tolerances;
mod warm_start;
mod weights;

use crate::math::Lanes;
pub(crate) use cloud::Cloud;
pub(crate) use evaluator::Evaluator;
pub(crate) use explore::Integral;
pub(crate) use modes::{Restarts, integrate};
pub(crate) use profile::{Valley, highest_mode};
pub(crate) use search::{Mode, find_mode};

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

/// See [`Density::slope`].
pub(crate) struct Slope<S> {
    pub value: f64,
    pub gradient: Vec<f64>,
    pub start: S,
}

/// Computes a log density at one z in each lane, and sets its gradient. The value is NaN where that fails, as it may
/// at once for a z that is NaN.
pub(crate) type Slopes<'a> = Box<dyn FnMut(&[Lanes], &mut [Lanes]) -> Lanes + Send + 'a>;

/// A cheap stand-in for a density, which differs from it by a small and smooth function of z, if at all.
pub(crate) trait Proxy: Sync {
    /// With buffers of its own.
    fn slopes(&self) -> Slopes<'_>;
}

/// Why the density cannot be computed at a point. Integration steps back from such a point, and counts the mass
/// that it may have had.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Failure {
    /// A precision matrix is not positive definite to working precision.
    NotDefinite,
    /// A value or a gradient overflowed.
    NotFinite,
    /// An inner iteration did not converge.
    Unconverged,
}

impl From<placate_sparse::NotDefinite> for Failure {
    fn from(_: placate_sparse::NotDefinite) -> Self {
        Self::NotDefinite
    }
}

impl From<Failure> for crate::Error {
    fn from(failure: Failure) -> Self {
        let cause = match failure {
            Failure::NotDefinite => "the effects' precision matrix is singular",
            Failure::NotFinite => "its density overflows",
            Failure::Unconverged => "the search for the effects does not converge",
        };
        Self::failure(format!("the posterior cannot be computed in floating point: {cause}"))
            .help("look for extreme values in the data, offsets or priors")
    }
}

/// The value, unless it has overflowed.
pub(crate) fn finite(value: f64) -> Result<f64, Failure> {
    if value.is_finite() { Ok(value) } else { Err(Failure::NotFinite) }
}

/// A point, and what its evaluation leaves for later ones to start from.
pub(crate) type Evaluation<D> = Result<(Point<<D as Density>::Found>, <D as Density>::Start), Failure>;

/// A log density.
pub(crate) trait Density: Sync {
    /// The buffers of one thread.
    type Worker: Send;
    /// What an evaluation finds besides its value.
    type Found: Send + Sync;
    /// What it leaves for later ones to start from.
    type Start: Send + Sync;

    fn worker(&self) -> Self::Worker;

    /// The point at z. The weighted sum of `from` is a guess at the start that it will leave. Its value may be off
    /// by `tolerance` nats, if that is more than usual.
    fn evaluate(
        &self,
        worker: &mut Self::Worker,
        z: &[f64],
        from: &[(f64, &Self::Start)],
        tolerance: f64,
    ) -> Evaluation<Self>;

    /// The value without its correction, and the gradient, for less work than a whole point if that is possible.
    fn slope(
        &self,
        worker: &mut Self::Worker,
        z: &[f64],
        from: Option<&Self::Start>,
    ) -> Result<Slope<Self::Start>, Failure> {
        let from = Vec::from_iter(from.map(|start| (1.0, start)));
        let (point, start) = self.evaluate(worker, z, &from, 0.0)?;
        Ok(Slope { value: point.value - point.correction, gradient: point.gradient, start })
    }

    /// How many points of its proxy take a few seconds, if it has one.
    fn proxy_points(&self) -> Option<usize> {
        None
    }

    /// That proxy, made to be best within a few `sds` of the `mode`, which left `start`.
    fn proxy(&self, _mode: &[f64], _sds: &[f64], _start: &Self::Start) -> Option<Box<dyn Proxy + '_>> {
        None
    }

    /// Whether a cloud that may yet be rough already shows all that is wanted of the integral.
    fn is_enough(&self, _cloud: &Cloud) -> bool {
        false
    }

    /// How many starts are worth keeping.
    fn remembered(&self) -> usize {
        0
    }

    /// How many points take a few seconds.
    fn affordable(&self) -> usize;

    /// Whether it only places a better method, so that a few rounds are enough.
    fn is_rough(&self) -> bool {
        false
    }

    /// Coordinate `index` of z on a log or logit scale, on which a step of 1 is a large change.
    fn unbounded(&self, index: usize, z: f64) -> f64;

    /// A coordinate on the scale that is reported.
    fn reported(&self, _index: usize, z: f64) -> f64 {
        z
    }

    /// The largest change between two points on that scale.
    fn step_length(&self, from: &[f64], to: &[f64]) -> f64 {
        let change = |j: usize| (self.unbounded(j, to[j]) - self.unbounded(j, from[j])).abs();
        (0..from.len()).map(change).fold(0.0, f64::max)
    }
}

/// z + t·direction.
fn moved(z: &[f64], t: f64, direction: &[f64]) -> Vec<f64> {
    z.iter().zip(direction).map(|(z, step)| z + t * step).collect()
}

/// z with one coordinate replaced.
pub(crate) fn replaced(z: &[f64], index: usize, value: f64) -> Vec<f64> {
    let mut z = z.to_vec();
    z[index] = value;
    z
}
