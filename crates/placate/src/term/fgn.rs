//! `fgn(t)`: fractional Gaussian noise, a series with long memory. Base model: white noise, H = ½.
//!
//! It is approximated by a sum of four AR(1) series (Sørbye, Myrvoll-Nilsen and Rue), whose shares w and
//! correlations a minimise Σₖ (Σⱼ wⱼaⱼᵏ − ρ(k))²/k. That is solved once at Chebyshev points of e = 2H − 1,
//! in coordinates that stay finite at both ends, and interpolated by a polynomial.

use std::f64::consts::PI;
use std::sync::LazyLock;

use faer::Mat;
use placate_priors::Kind;

use super::domain::{Axis, Uneven};
use super::part::{Learnt, Process};
use super::{Arguments, Domain, Part, ar1};
use crate::Result;
use crate::hyper::Hyper;
use crate::math::{Jet, Real, dense, dot};

const PARTS: usize = 4;
const LAGS: usize = 1000;
const POINTS: usize = 10;

/// The log odds of each correlation, and the log ratio of each later share to the first, less their poles.
type Coordinates<R = f64> = [R; 2 * PARTS - 1];

static SOLUTIONS: LazyLock<[Coordinates; POINTS]> = LazyLock::new(|| {
    // From time scales a decade apart and equal shares; then each point starts from its neighbour.
    let (mut solutions, middle) = ([[0.0, 2.0, 4.0, 6.0, 0.0, 0.0, 0.0]; POINTS], POINTS / 2);
    for (k, from) in
        (middle..POINTS).map(|k| (k, middle.max(k - 1))).chain((0..middle).rev().map(|k| (k, k + 1)))
    {
        solutions[k] = least_squares(point(k), solutions[from]);
    }
    solutions
});

pub(super) fn learn(arguments: &Arguments<'_>) -> Result<Learnt> {
    let (axis, note) = Axis::learn(arguments, 3, Uneven::Refuse)?;
    let hypers = vec![Hyper::sd(arguments.inputs.unit), Hyper::new("hurst", Kind::Hurst, 0.75)];
    Ok(Learnt::new(Domain::Axis(axis), hypers, note))
}

pub(super) fn process(part: &Part) -> Result<Process> {
    let size = part.domain.axis()?.size;
    let series = |k: usize| {
        ar1::field(size).driven_by(move |theta| {
            let (share, correlation) = parts(theta[1])[k];
            vec![theta[0] * share.sqrt(), correlation]
        })
    };
    let field = (1..PARTS).fold(series(0), |sum, k| sum.beside(series(k)));
    let values = (0..size).map(|node| (0..PARTS).map(move |k| (k * size + node, 1.0))).collect();
    Ok(Process { field, values: Some(values) })
}

/// Each series' share of the variance and its correlation, by Lagrange's interpolation.
fn parts(hurst: Jet) -> [(Jet, Jet); PARTS] {
    let (e, mut at) = (hurst * 2.0 - 1.0, [Jet::constant(0.0); 2 * PARTS - 1]);
    for (k, solution) in SOLUTIONS.iter().enumerate() {
        let others = (0..POINTS).filter(|&other| other != k).map(point);
        let weight =
            others.fold(Jet::constant(1.0), |weight, other| weight * (e - other) / (point(k) - other));
        at.iter_mut().zip(solution).for_each(|(sum, &value)| *sum = *sum + weight * value);
    }
    parts_at(e, &at)
}

fn point(k: usize) -> f64 {
    0.5 - 0.5 * (PI * (k as f64 + 0.5) / POINTS as f64).cos()
}

/// As e → 0 the first series takes all the variance and loses its memory. As e → 1 the last takes it all
/// and stops changing.
fn parts_at(e: Jet, at: &[Jet]) -> [(Jet, Jet); PARTS] {
    let (rest, exp) = (-e + 1.0, |k: usize| at[k].exp());
    let odds = [exp(0) * e, exp(1), exp(2), exp(3) / rest];
    let sizes = [rest, exp(4) * e * rest, exp(5) * e * rest, exp(6) * e];
    let total = sizes[0] + sizes[1] + sizes[2] + sizes[3];
    std::array::from_fn(|k| (sizes[k] / total, odds[k] / (odds[k] + 1.0)))
}

/// The exact autocorrelation.
fn correlation(hurst: f64, lag: usize) -> f64 {
    let power = |lag: usize| (lag as f64).powf(2.0 * hurst);
    0.5 * (power(lag + 1) + power(lag - 1)) - power(lag)
}

/// Gauss–Newton, with each step cut to a length that the linearisation can bear.
fn least_squares(e: f64, mut at: Coordinates) -> Coordinates {
    let exact: Vec<f64> = (1..=LAGS).map(|lag| correlation(0.5 * (e + 1.0), lag)).collect();
    for _ in 0..100 {
        let mut parts = parts_at(Jet::constant(e), &Vec::from_iter(Jet::along(&at, 0)));
        let error = |(lag, exact): (u32, &f64)| {
            parts.iter_mut().for_each(|(left, correlation)| *left = *left * *correlation);
            parts.iter().fold(Jet::constant(-exact), |sum, part| sum + part.0) / f64::from(lag).sqrt()
        };
        let errors: Vec<Jet> = (1..).zip(&exact).map(error).collect();
        let normal = Mat::from_fn(at.len(), at.len(), |i, j| {
            errors.iter().map(|error| error.slopes[i] * error.slopes[j]).sum()
        });
        let gradient: Vec<f64> =
            (0..at.len()).map(|k| errors.iter().map(|error| error.value * error.slopes[k]).sum()).collect();
        let step = dense::solve(&normal, &gradient);
        let length = dot(&step, &step).sqrt();
        at.iter_mut().zip(&step).for_each(|(value, step)| *value -= step / (2.0 * length).max(1.0));
        if length < 1e-6 {
            break;
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sum_has_the_correlations_of_fractional_noise() {
        for hurst in (0..=100).map(|k| 0.500_001 + 0.004_989 * f64::from(k)) {
            let parts = parts(Jet::constant(hurst));
            for lag in 1..=LAGS {
                let found: f64 = parts.iter().map(|(w, a)| w.value * a.value.powi(lag as i32)).sum();
                assert!((found - correlation(hurst, lag)).abs() < 0.007, "H {hurst}, lag {lag}: {found}");
            }
        }
    }
}
