//! Integration over a few parameters z, given a log density that is costly but comes with its gradient.
//!
//! [`search`] finds the mode. [`explore`] then adds points where an interpolant of the log density
//! ([`surrogate`]) is least sure and the mass is, until it predicts new points well. The interpolant,
//! integrated over a quasi-random [`cloud`], gives the marginals of z and the evidence; [`weights`] turns
//! that cloud into a weight for each point, with which to mix whatever else was computed there. In many
//! dimensions an [`audit`] adds a sample. [`modes`] looks for a second mode, and does the same there.

mod acquisition;
mod audit;
mod cloud;
mod explore;
mod modes;
mod pool;
mod search;
mod star;
mod surrogate;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use cloud::Cloud;
pub(crate) use explore::Integral;
pub(crate) use modes::integrate;
pub(crate) use pool::Pool;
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
    /// What an evaluation finds besides its value.
    type Found: Send + Sync;
    /// What it leaves for later ones to start from.
    type Start: Send + Sync;

    fn worker(&self) -> Self::Worker;

    /// The point at z, or `None` if it cannot be computed. The weighted sum of `from` is a guess at the start that
    /// it will leave. Its value may be off by `slack` nats more than usual.
    fn evaluate(
        &self,
        worker: &mut Self::Worker,
        z: &[f64],
        from: &[(f64, &Self::Start)],
        slack: f64,
    ) -> Option<(Point<Self::Found>, Self::Start)>;

    /// How many starts are worth keeping.
    fn remembered(&self) -> usize {
        0
    }

    /// How many points take a few seconds.
    fn affordable(&self) -> usize;

    /// Coordinate `index` of z on a scale on which a step of 1 is a large change.
    fn unbounded(&self, index: usize, z: f64) -> f64;
}

/// z + t·direction.
fn moved(z: &[f64], t: f64, direction: &[f64]) -> Vec<f64> {
    z.iter().zip(direction).map(|(z, step)| z + t * step).collect()
}
