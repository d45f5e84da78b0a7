//! Weighted least squares on a few of many features.

use faer::Mat;

use crate::integration::tolerances::flow::{CHANCE, COLLINEAR};
use crate::math::dense::{moments, solve};
use crate::math::{add_scaled, dot};

/// A constant, and the coefficients of some features.
#[derive(Clone, Default)]
pub(super) struct Linear(pub f64, pub Vec<(usize, f64)>);

pub(super) struct Regression<'a> {
    pub features: Mat<f64>,
    /// They sum to one.
    weights: &'a [f64],
    /// The independent rows that these are worth.
    worth: f64,
    means: Vec<f64>,
    covariance: Mat<f64>,
}

impl<'a> Regression<'a> {
    pub fn new(features: Mat<f64>, weights: &'a [f64], worth: f64) -> Self {
        let (means, covariance) = moments(features.clone(), weights);
        Self { features, weights, worth, means, covariance }
    }

    /// The fit on those `candidates` that matter, and its value in each row.
    pub fn fit(&self, response: &[f64], candidates: &[usize]) -> (Linear, Vec<f64>) {
        let mean = dot(response, self.weights);
        let weighted: Vec<f64> = response.iter().zip(self.weights).map(|(y, w)| w * (y - mean)).collect();
        let cross = |&k: &usize| dot(self.features.col_as_slice(k), &weighted);
        let chosen =
            self.choose(candidates, candidates.iter().map(cross).collect(), dot(response, &weighted));
        let normal = Mat::from_fn(chosen.len(), chosen.len(), |a, b| self.covariance[(chosen[a], chosen[b])]);
        let coefficients = solve(&normal, &chosen.iter().map(cross).collect::<Vec<_>>());
        let terms: Vec<(usize, f64)> = chosen.into_iter().zip(coefficients).collect();
        let constant = mean - terms.iter().map(|&(k, coefficient)| coefficient * self.means[k]).sum::<f64>();
        let mut fitted = vec![constant; response.len()];
        terms.iter().for_each(|&(k, coefficient)| {
            add_scaled(&mut fitted, coefficient, self.features.col_as_slice(k))
        });
        (Linear(constant, terms), fitted)
    }

    /// Takes the best candidate in turn, while it explains more than chance would, given their covariances with the
    /// response and its variance. This is Cholesky's method, pivoting on the gain.
    fn choose(&self, candidates: &[usize], mut cross: Vec<f64>, mut unexplained: f64) -> Vec<usize> {
        let covariance = |a: usize, b: usize| self.covariance[(candidates[a], candidates[b])];
        let mut left: Vec<f64> = (0..candidates.len()).map(|c| covariance(c, c)).collect();
        let (mut chosen, mut columns) = (Vec::new(), Vec::<Vec<f64>>::new());
        loop {
            let gain = |c: usize| cross[c].powi(2) / left[c];
            let distinct = (0..candidates.len()).filter(|&c| left[c] > COLLINEAR * covariance(c, c));
            let best = distinct.max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
            let Some(best) = best.filter(|&best| self.worth * gain(best) > CHANCE * unexplained.abs()) else {
                return chosen;
            };
            let (root, explained) = (left[best].sqrt(), cross[best] / left[best].sqrt());
            let known = |c: usize| columns.iter().map(|column| column[c] * column[best]).sum::<f64>();
            let column: Vec<f64> =
                (0..candidates.len()).map(|c| (covariance(c, best) - known(c)) / root).collect();
            left.iter_mut().zip(&column).for_each(|(left, entry)| *left -= entry * entry);
            add_scaled(&mut cross, -explained, &column);
            unexplained -= explained * explained;
            chosen.push(candidates[best]);
            columns.push(column);
        }
    }
}
