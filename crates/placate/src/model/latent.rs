//! The prior of all the latent nodes: the terms' fields side by side, on H's pattern.

use std::ops::Range;

use placate_sparse::{Constraint, Pattern};

use crate::math::{Dual, Real};
use crate::term::Field;

/// A field, its first node, and its hyperparameters' positions in θ.
pub(super) struct Placed {
    pub field: Field,
    pub first: usize,
    pub hypers: Range<usize>,
}

impl Placed {
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.field.matrices.iter().flatten().map(|&(i, j, _)| (self.first + i, self.first + j))
    }

    pub fn constraints(&self) -> impl Iterator<Item = Constraint> + '_ {
        self.field.constraints.iter().map(|constraint| constraint.shifted(self.first))
    }
}

/// One entry of a field's matrix.
struct Entry {
    nodes: [u32; 2],
    position: u32,
    value: f64,
}

impl Entry {
    /// Its part in Σᵢⱼ MᵢⱼBᵢⱼ, given Bᵢⱼ.
    fn times(&self, other: f64) -> f64 {
        self.value * other * if self.nodes[0] == self.nodes[1] { 1.0 } else { 2.0 }
    }

    fn product(&self, x: &[f64]) -> f64 {
        x[self.nodes[0] as usize] * x[self.nodes[1] as usize]
    }
}

/// x ~ N(0, Q(θ)⁻¹).
pub(crate) struct LatentPrior {
    fields: Vec<Placed>,
    /// The matrices of all the fields, in order.
    matrices: Vec<Vec<Entry>>,
}

/// Q at one θ.
pub(crate) struct Precision<'a> {
    prior: &'a LatentPrior,
    weights: Vec<f64>,
    pub ln_det: f64,
}

impl LatentPrior {
    pub(super) fn new(mut fields: Vec<Placed>, pattern: &Pattern) -> Self {
        let mut matrices = Vec::new();
        for Placed { field, first, .. } in &mut fields {
            for matrix in std::mem::take(&mut field.matrices) {
                let entry = |(i, j, value)| Entry {
                    nodes: [(*first + i) as u32, (*first + j) as u32],
                    position: pattern.position(*first + i, *first + j) as u32,
                    value,
                };
                let mut entries: Vec<Entry> = matrix.into_iter().map(entry).collect();
                entries.sort_by_key(|entry| entry.position);
                entries.dedup_by(|later, kept| {
                    let same = later.position == kept.position;
                    kept.value += if same { later.value } else { 0.0 };
                    same
                });
                matrices.push(entries);
            }
        }
        Self { fields, matrices }
    }

    pub fn at(&self, theta: &[f64]) -> Precision<'_> {
        let (mut weights, mut ln_det) = (Vec::new(), 0.0);
        for Placed { field, hypers, .. } in &self.fields {
            let (own, own_ln_det) = (field.law)(
                &theta[hypers.clone()].iter().map(|&value| Dual::constant(value)).collect::<Vec<_>>(),
            );
            weights.extend(own.iter().map(|weight| weight.value));
            ln_det += own_ln_det.value;
        }
        Precision { prior: self, weights, ln_det }
    }

    /// The gradient in θ of E log p(x | θ), for x with this mean and these selected covariances.
    pub fn gradient(&self, theta: &[f64], mean: &[f64], covariances: &[f64]) -> Vec<f64> {
        let moment = |entry: &Entry| entry.times(covariances[entry.position as usize] + entry.product(mean));
        let (mut gradient, mut matrices) = (vec![0.0; theta.len()], self.matrices.iter());
        for Placed { field, hypers, .. } in &self.fields {
            let along = |k: usize| (field.law)(&Dual::along(&theta[hypers.clone()], k));
            let count = along(0).0.len();
            let traces: Vec<f64> =
                matrices.by_ref().take(count).map(|matrix| matrix.iter().map(moment).sum()).collect();
            for (k, slope) in gradient[hypers.clone()].iter_mut().enumerate() {
                let (weights, ln_det) = along(k);
                *slope = 0.5
                    * (ln_det.slope
                        - weights
                            .iter()
                            .zip(&traces)
                            .map(|(weight, trace)| weight.slope * trace)
                            .sum::<f64>());
            }
        }
        gradient
    }
}

impl Precision<'_> {
    /// Sets `h` to Q.
    pub fn write(&self, h: &mut [f64]) {
        h.fill(0.0);
        for (matrix, weight) in self.prior.matrices.iter().zip(&self.weights) {
            matrix.iter().for_each(|entry| h[entry.position as usize] += weight * entry.value);
        }
    }

    /// xᵀQx.
    pub fn quadratic(&self, x: &[f64]) -> f64 {
        let own = |matrix: &Vec<Entry>| matrix.iter().map(|entry| entry.times(entry.product(x))).sum::<f64>();
        self.prior.matrices.iter().zip(&self.weights).map(|(matrix, weight)| weight * own(matrix)).sum()
    }
}
