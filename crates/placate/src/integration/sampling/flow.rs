//! A triangular map that straightens ridges, opens funnels and evens out skew.
//!
//! Each standardised coordinate is x = m + eˢ·(v + γ(√(1 + v²) − 1)), where m and s are linear in a few features of
//! the earlier ones. It only sets the sampler's pace, so a poor fit makes no answer wrong.

use rayon::prelude::*;

use super::regression::{Linear, Regression};
use crate::integration::tolerances::flow::*;
use crate::math::dense::{moments, table};
use crate::math::{LANES, Lanes, Real};

/// Those of each coordinate. The last two are bounded, and s takes only them.
const FEATURES: usize = 4;

/// With a = √(1 + x²/4): x, a, x/a and (x/a)².
#[inline(always)]
fn features(x: Lanes) -> [Lanes; FEATURES] {
    let a = (x * x * 0.25 + 1.0).map(f64::sqrt);
    let bounded = x / a;
    [x, a, bounded, bounded * bounded]
}

#[derive(Clone)]
pub(super) struct Flow {
    /// In the order in which they are computed.
    coordinates: Vec<Coordinate>,
}

#[derive(Clone, Default)]
struct Coordinate {
    index: usize,
    centre: f64,
    sd: f64,
    /// m, s and γ.
    shift: Linear,
    ln_scale: Linear,
    skew: f64,
}

impl Linear {
    #[inline(always)]
    fn at(&self, features: &[Lanes]) -> Lanes {
        let mut sum = Lanes::all(self.0);
        for &(feature, coefficient) in &self.1 {
            sum += features[feature] * coefficient;
        }
        sum
    }

    #[inline(always)]
    fn pull_back(&self, slope: Lanes, in_features: &mut [Lanes]) {
        for &(feature, coefficient) in &self.1 {
            in_features[feature] += slope * coefficient;
        }
    }
}

/// What the gradient needs of one pass.
pub(super) struct Tape {
    features: Vec<Lanes>,
    in_features: Vec<Lanes>,
    /// For each coordinate: x − m, ∂x/∂v, and the slope in v of the log of that.
    slopes: Vec<[Lanes; 3]>,
}

impl Tape {
    pub fn new(size: usize) -> Self {
        let features = vec![Lanes::ZERO; FEATURES * size];
        Self { in_features: features.clone(), features, slopes: vec![[Lanes::ZERO; 3]; size] }
    }
}

impl Flow {
    pub fn identity(size: usize) -> Self {
        Self {
            coordinates: (0..size).map(|index| Coordinate { index, sd: 1.0, ..Default::default() }).collect(),
        }
    }

    /// Sets z, and returns the log of the Jacobian.
    #[inline(always)]
    pub fn forward(&self, v: &[Lanes], tape: &mut Tape, z: &mut [Lanes]) -> Lanes {
        let mut ln_volume = Lanes::ZERO;
        for &Coordinate { index, centre, sd, ref shift, ref ln_scale, skew } in &self.coordinates {
            let (v, scale) = (v[index], ln_scale.at(&tape.features).map(Real::exp));
            let root = (v * v + 1.0).map(f64::sqrt);
            let (offset, slope) = (scale * (v + (root - 1.0) * skew), scale * (v / root * skew + 1.0));
            let x = shift.at(&tape.features) + offset;
            tape.features[FEATURES * index..][..FEATURES].copy_from_slice(&features(x));
            tape.slopes[index] = [offset, slope, Lanes::all(skew) / (root * root * (root + v * skew))];
            ln_volume += (slope * sd).map(Real::ln);
            z[index] = x * sd + centre;
        }
        ln_volume
    }

    #[inline(always)]
    pub fn inverse(&self, z: &[Lanes], tape: &mut Tape, v: &mut [Lanes]) {
        for &Coordinate { index, centre, sd, ref shift, ref ln_scale, skew } in &self.coordinates {
            let (x, rest) = ((z[index] - centre) / sd, 1.0 - skew * skew);
            let p = (x - shift.at(&tape.features)) / ln_scale.at(&tape.features).map(Real::exp) + skew;
            tape.features[FEATURES * index..][..FEATURES].copy_from_slice(&features(x));
            v[index] = (p - (p * p + rest).map(f64::sqrt) * skew) / rest;
        }
    }

    /// From the gradient of z's log density where the tape was made, that of v's.
    #[inline(always)]
    pub fn pull_back(&self, gradient: &[Lanes], tape: &mut Tape, in_v: &mut [Lanes]) {
        tape.in_features.fill(Lanes::ZERO);
        for &Coordinate { index, sd, ref shift, ref ln_scale, .. } in self.coordinates.iter().rev() {
            let (own, slopes) = (&tape.features[FEATURES * index..], &tape.in_features[FEATURES * index..]);
            let of_bounded = (slopes[2] + slopes[3] * own[2] * 2.0) / (own[1] * own[1] * own[1]);
            let in_x = gradient[index] * sd + slopes[0] + slopes[1] * own[2] * 0.25 + of_bounded;
            let [offset, slope, bend] = tape.slopes[index];
            in_v[index] = in_x * slope + bend;
            shift.pull_back(in_x, &mut tape.in_features);
            ln_scale.pull_back(in_x * offset + 1.0, &mut tape.in_features);
        }
    }

    /// Fits rows of z, whose weights sum to one, and which are `worth` so many independent draws.
    pub fn fitted(z: &[Lanes], weights: &[f64], worth: f64) -> Self {
        let size = z.len() * LANES / weights.len();
        let (centres, covariance) = moments(table(z, size), weights);
        let sd = |j: usize| covariance[(j, j)].sqrt().max(LEAST_SD);
        let standard = z.iter().zip((0..size).cycle()).map(|(&z, j)| (z - centres[j]) / sd(j));
        let features = table(&standard.flat_map(features).collect::<Vec<_>>(), FEATURES * size);
        let regression = Regression::new(features, weights, worth);
        // An sd comes before the correlations that it governs. The noise, which is last in z, governs all.
        let order: Vec<usize> = (0..size).map(|j| (j + size - 1) % size).collect();
        let coordinate = |(done, &index): (usize, &usize)| {
            let own = Coordinate::fitted(&regression, weights, index, &order[..done]);
            Coordinate { centre: centres[index], sd: sd(index), ..own }
        };
        Self { coordinates: order.par_iter().enumerate().map(coordinate).collect() }
    }
}

impl Coordinate {
    /// Regresses x, and then the log of its residuals' size, on the `earlier` coordinates. What is left gives the skew.
    fn fitted(regression: &Regression<'_>, weights: &[f64], index: usize, earlier: &[usize]) -> Self {
        let from = |first: usize| {
            Vec::from_iter(earlier.iter().flat_map(|j| FEATURES * j + first..FEATURES * (j + 1)))
        };
        let moment = |values: &[f64], power: i32| {
            values.iter().zip(weights).map(|(r, w)| w * r.powi(power)).sum::<f64>()
        };
        let x = regression.features.col_as_slice(FEATURES * index);
        let (shift, fitted) = regression.fit(x, &from(0));
        let mut residuals: Vec<f64> = x.iter().zip(fitted).map(|(x, m)| x - m).collect();
        let floor = SIZE.0 * moment(&residuals, 2) + LEAST_SD.powi(2);
        let sizes: Vec<f64> = residuals.iter().map(|r| SIZE.1 * (r * r + floor).ln()).collect();
        let (mut ln_scale, fitted) = regression.fit(&sizes, &from(2));
        residuals.iter_mut().zip(fitted).for_each(|(r, s)| *r *= (-s).exp());
        let spread = moment(&residuals, 2).sqrt();
        ln_scale.0 += spread.max(LEAST_SD).ln();
        let skewness = moment(&residuals, 3) / spread.max(LEAST_SD).powi(3);
        let skew = (PER_SKEWNESS * skewness).clamp(-MOST_SKEW, MOST_SKEW);
        Self { index, shift, ln_scale, skew, ..Self::default() }
    }
}
