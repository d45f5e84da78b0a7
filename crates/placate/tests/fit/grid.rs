//! Priors from their definitions, and posteriors by the midpoint rule.

use std::f64::consts::{PI, SQRT_2};

use placate::Summary;

use crate::dense::{besag, eigen};

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

/// The summary of a distribution with these moments and this distribution function.
pub fn summary(mean: f64, square: f64, cdf: impl Fn(f64) -> f64) -> Summary {
    let sd = (square - mean * mean).sqrt();
    let [q025, q500, q975] = [0.025, 0.5, 0.975]
        .map(|level| (0..30).fold(mean, |x, k| x + (level - cdf(x)).signum() * 4.0 * sd * 0.5f64.powi(k)));
    Summary { mean, sd, q025, q500, q975 }
}

/// A parameter's range cut into cells.
pub struct Grid {
    edges: Vec<f64>,
    /// Each cell's middle and prior mass.
    pub cells: Vec<(f64, f64)>,
}

impl Grid {
    /// `edge` maps the unit interval to the range.
    pub fn new(count: usize, edge: impl Fn(f64) -> f64, cdf: impl Fn(f64) -> f64) -> Self {
        let edges: Vec<f64> = (0..=count).map(|k| edge(k as f64 / count as f64)).collect();
        let cells =
            edges.windows(2).map(|ends| (ends[0].midpoint(ends[1]), cdf(ends[1]) - cdf(ends[0]))).collect();
        Self { edges, cells }
    }

    /// For `P(sd > 1) = 0.01`.
    pub fn sd(count: usize) -> Self {
        Self::new(count, |u| 3.0 * u * u, |sd| 1.0 - 0.01f64.powf(sd))
    }

    /// For a parameter between `low` and 1, with the finest cells at both ends.
    pub fn bounded(low: f64, cdf: impl Fn(f64) -> f64) -> Self {
        Self::new(100, |u| low + (1.0 - low) * (1.0 - (PI * u).cos()) / 2.0, cdf)
    }

    /// The summary of a posterior whose cells have masses in proportion to these.
    pub fn summarise(&self, masses: &[f64]) -> Summary {
        let expect = |f: &dyn Fn(usize) -> f64| {
            masses.iter().enumerate().map(|(k, mass)| mass * f(k)).sum::<f64>() / masses.iter().sum::<f64>()
        };
        let below =
            |x: f64, k: usize| ((x - self.edges[k]) / (self.edges[k + 1] - self.edges[k])).clamp(0.0, 1.0);
        summary(expect(&|k| self.cells[k].0), expect(&|k| self.cells[k].0.powi(2)), |x| {
            expect(&|k| below(x, k))
        })
    }
}

/// The distribution function of an exponential cut off at `end`, whose rate gives `chance` below `at`.
pub fn truncated_exponential(end: f64, at: f64, chance: f64) -> impl Fn(f64) -> f64 {
    let cdf = move |rate: f64, d: f64| (-rate * d).exp_m1() / (-rate * end).exp_m1();
    let rate = (0..50)
        .fold(0.0, |ln: f64, k| ln + (chance - cdf(ln.exp(), at)).signum() * 5.0 * 0.5f64.powi(k))
        .exp();
    move |d| cdf(rate, d)
}

/// The distribution function for `P(phi < 0.5) = chance` on the graph `map`, from its eigenvalues.
pub fn phi_cdf(chance: f64) -> impl Fn(f64) -> f64 {
    let pairs = eigen(&besag());
    let distance = move |phi: f64| {
        pairs.iter().map(|(value, _)| phi * (value - 1.0)).map(|x| x - x.ln_1p()).sum::<f64>().sqrt()
    };
    let cdf = truncated_exponential(distance(1.0), distance(0.5), chance);
    move |phi| cdf(distance(phi))
}
