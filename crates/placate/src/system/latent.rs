//! The prior of all the latent nodes: the terms' fields side by side, on H's pattern.

use std::ops::Range;

use placate_sparse::{Constraint, Layout, Pattern};
use rayon::prelude::*;

use crate::math::{Arithmetic, Jet, Lanes};
use crate::term::{Field, Matrix};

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

/// One entry of a field's matrix M.
struct Entry {
    nodes: [u32; 2],
    position: u32,
    value: f64,
    /// The coefficient of (xᵢ − xⱼ)², −Mᵢⱼ, or on the diagonal that of xᵢ², the row's sum; NaN if M is no sum of squared differences.
    of_square: f64,
}

impl Entry {
    /// Its part in xᵀMx = Σᵢ (row sum)·xᵢ² − Σᵢ<ⱼ Mᵢⱼ(xᵢ − xⱼ)², which does not cancel for a smooth x.
    #[inline(always)]
    fn energy<T: Copy + Arithmetic<T> + Arithmetic<f64>>(&self, x: &[T]) -> T {
        let (i, j) = (self.nodes[0] as usize, self.nodes[1] as usize);
        if self.of_square.is_nan() {
            return self.trace(x[i] * x[j]);
        }
        let difference = if i == j { x[i] } else { x[i] - x[j] };
        difference * difference * self.of_square
    }

    /// Its part in tr(MS), given S at its position.
    #[inline(always)]
    fn trace<T: Arithmetic<f64>>(&self, s: T) -> T {
        s * if self.nodes[0] == self.nodes[1] { self.value } else { 2.0 * self.value }
    }
}

/// A matrix on H's pattern, with each position once. Every node that it names has a diagonal entry.
fn entries(matrix: Matrix, first: usize, pattern: &Pattern) -> Vec<Entry> {
    let entry = |i: usize, j: usize, value: f64, of_square: f64| {
        let (i, j) = (first + i, first + j);
        Entry { nodes: [i as u32, j as u32], position: pattern.position(i, j) as u32, value, of_square }
    };
    let mut entries = Vec::with_capacity(matrix.len());
    for (i, j, value) in matrix {
        entries.push(entry(i, j, value, if i == j { value } else { -value }));
        if i != j {
            entries.extend([entry(i, i, 0.0, value), entry(j, j, 0.0, value)]);
        }
    }
    entries.par_sort_by_key(|entry| entry.position);
    entries.dedup_by(|later, kept| {
        let same = later.position == kept.position;
        if same {
            (kept.value, kept.of_square) = (kept.value + later.value, kept.of_square + later.of_square);
        }
        same
    });
    if entries
        .iter()
        .any(|entry| entry.nodes[0] == entry.nodes[1] && entry.of_square.abs() > 2.0 * entry.value.abs())
    {
        entries.retain_mut(|entry| {
            entry.of_square = f64::NAN;
            entry.value != 0.0
        });
    }
    entries.shrink_to_fit();
    // A row that sums to zero but for rounding must do so exactly.
    entries
        .iter_mut()
        .filter(|entry| entry.of_square.abs() < 1e-14 * entry.value.abs())
        .for_each(|entry| entry.of_square = 0.0);
    entries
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
            matrices.extend(
                std::mem::take(&mut field.matrices)
                    .into_iter()
                    .map(|matrix| entries(matrix, *first, pattern)),
            );
        }
        Self { fields, matrices }
    }

    pub fn at(&self, theta: &[f64]) -> Precision<'_> {
        let (mut weights, mut ln_det) = (Vec::new(), 0.0);
        for Placed { field, hypers, .. } in &self.fields {
            let (own, own_ln_det) = (field.law)(&Vec::from_iter(Jet::along(&theta[hypers.clone()], 0)));
            weights.extend(own.iter().map(|weight| weight.value));
            ln_det += own_ln_det.value;
        }
        Precision { prior: self, weights, ln_det }
    }

    /// The fields' laws at θ, with all their derivatives.
    pub fn laws(&self, theta: &[f64]) -> Laws {
        let (mut parts, mut matrix, mut jets) = (Vec::with_capacity(theta.len() + 1), 0, Vec::new());
        for Placed { field, hypers, .. } in &self.fields {
            let first = matrix;
            for from in (0..hypers.len().max(1)).step_by(Jet::WIDTH) {
                jets.clear();
                jets.extend(Jet::along(&theta[hypers.clone()], from));
                let (weights, ln_det) = (field.law)(&jets);
                matrix = first + weights.len();
                let variables = hypers.start + from..hypers.end.min(hypers.start + from + Jet::WIDTH);
                parts.push(Part { is_first: from == 0, variables, first, weights, ln_det });
            }
        }
        Laws { parts, size: theta.len() }
    }

    /// The gradient in θ of E log p(x | θ), for x with this mean and these selected covariances.
    pub fn gradient(&self, theta: &[f64], mean: &[f64], covariances: &[f64]) -> Vec<f64> {
        let moment = |entry: &Entry| entry.trace(covariances[entry.position as usize]) + entry.energy(mean);
        let moments: Vec<f64> = self.matrices.iter().map(|matrix| matrix.iter().map(moment).sum()).collect();
        self.laws(theta).gradient(|matrix| moments[matrix])
    }

    /// How many matrices there are.
    pub fn count(&self) -> usize {
        self.matrices.len()
    }

    /// Adds each lane's Q to a factor's values.
    #[inline(always)]
    pub fn add_in_lockstep(&self, weights: &[Lanes], layout: &Layout<'_>, values: &mut [Lanes]) {
        for (matrix, &weight) in self.matrices.iter().zip(weights) {
            for entry in matrix {
                values[layout.slot(entry.position as usize)] += weight * entry.value;
            }
        }
    }

    /// For each matrix, xᵀMx and tr MS in each lane.
    #[inline(always)]
    pub fn moments_in_lockstep(&self, x: &[Lanes], layout: &Layout<'_>, s: &[Lanes]) -> Vec<[Lanes; 2]> {
        let mut moments = vec![[Lanes::ZERO; 2]; self.count()];
        for (matrix, moments) in self.matrices.iter().zip(&mut moments) {
            let [mut energy, mut trace] = *moments;
            for entry in matrix {
                energy += entry.energy(x);
                trace += entry.trace(s[layout.slot(entry.position as usize)]);
            }
            *moments = [energy, trace];
        }
        moments
    }
}

/// See [`LatentPrior::laws`].
pub(crate) struct Laws {
    parts: Vec<Part>,
    /// That of θ.
    size: usize,
}

/// One field's law, with its derivatives in as many of its hyperparameters as a jet holds.
struct Part {
    is_first: bool,
    variables: Range<usize>,
    /// The field's first matrix.
    first: usize,
    weights: Vec<Jet>,
    ln_det: Jet,
}

impl Laws {
    /// Each matrix's.
    pub fn weights(&self) -> impl Iterator<Item = f64> {
        self.parts
            .iter()
            .filter(|part| part.is_first)
            .flat_map(|part| &part.weights)
            .map(|weight| weight.value)
    }

    /// log |Q| − xᵀQx, given xᵀMx for each matrix.
    pub fn ln_det_less_quadratic(&self, energy: impl Fn(usize) -> f64) -> f64 {
        self.parts.iter().filter(|part| part.is_first).map(|part| part.ln_det.value).sum::<f64>()
            - trusted_sum(self.weights().enumerate().map(|(matrix, weight)| weight * energy(matrix)))
    }

    /// The gradient in θ of E log p(x | θ), given E xᵀMx for each matrix.
    pub fn gradient(&self, moment: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut gradient = vec![0.0; self.size];
        for Part { variables, first, weights, ln_det, .. } in &self.parts {
            let total =
                weights.iter().zip(*first..).fold(*ln_det, |sum, (&weight, k)| sum - weight * moment(k));
            gradient[variables.clone()].copy_from_slice(&(total * 0.5).slopes[..variables.len()]);
        }
        gradient
    }
}

/// The sum of a quadratic's terms, or NaN if they cancel so nearly that rounding decides it.
fn trusted_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (total, size) =
        terms.fold((0.0, 0.0), |(total, size): (f64, f64), term| (total + term, size + term.abs()));
    if f64::EPSILON * size > 0.1 + 1e-6 * total { f64::NAN } else { total }
}

impl Precision<'_> {
    /// Sets `h` to Q.
    pub fn write(&self, h: &mut [f64]) {
        h.fill(0.0);
        for (matrix, weight) in self.prior.matrices.iter().zip(&self.weights) {
            matrix.iter().for_each(|entry| h[entry.position as usize] += weight * entry.value);
        }
    }

    /// xᵀQx, or NaN if its terms cancel so nearly that rounding decides it.
    pub fn quadratic(&self, x: &[f64]) -> f64 {
        let own = |matrix: &Vec<Entry>| matrix.iter().map(|entry| entry.energy(x)).sum::<f64>();
        trusted_sum(
            self.prior.matrices.iter().zip(&self.weights).map(|(matrix, weight)| weight * own(matrix)),
        )
    }
}
