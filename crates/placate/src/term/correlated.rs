//! The law of a group's correlated coefficients.

use super::Field;
use crate::math::{Jet, Real};

/// The share of each variance that is independent of the others. Several correlations near 1 together would otherwise
/// leave Q beyond working precision.
const NUGGET: f64 = 1e-9;

/// `count` coefficients, each for `groups` groups. θ holds their sds and then their canonical partial
/// correlations, which give their correlation matrix R. The precision is the inverse of that, over the sds.
pub(super) fn correlated(count: usize, groups: usize) -> Field {
    let matrix =
        |(i, j): (usize, usize)| (0..groups).map(|g| (i * groups + g, j * groups + g, 1.0)).collect();
    let law = Box::new(move |theta: &[Jet]| {
        let (sds, partials) = theta.split_at(count);
        let (mut weights, ln_det) = inverted(correlations(partials, count), count);
        let per_sd: Vec<Jet> = sds.iter().map(|sd| sd.recip()).collect();
        weights
            .iter_mut()
            .zip(pairs(count))
            .for_each(|(weight, (i, j))| *weight = *weight * per_sd[i] * per_sd[j]);
        (weights, sds.iter().fold(ln_det, |sum, sd| sum + sd.ln() * 2.0) * -(groups as f64))
    });
    Field { size: count * groups, matrices: pairs(count).map(matrix).collect(), constraints: Vec::new(), law }
}

/// The entries of a lower triangle, by rows.
fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|i| (0..i + 1).map(move |j| (i, j)))
}

/// Where row i of a lower triangle begins.
fn row(i: usize) -> usize {
    i * (i + 1) / 2
}

/// The lower triangle of R, with [`NUGGET`] on its diagonal.
fn correlations(partials: &[Jet], count: usize) -> Vec<Jet> {
    let (mut lower, mut partials) = (Vec::with_capacity(row(count)), partials.iter());
    for i in 0..count {
        // A row of R's Cholesky factor, and what is left of its length.
        let mut length = Jet::constant(1.0);
        for &partial in partials.by_ref().take(i) {
            lower.push(partial * length);
            length = length * ((-partial + 1.0) * (partial + 1.0)).sqrt();
        }
        lower.push(length);
    }
    for i in (0..count).rev() {
        for j in (0..i).rev() {
            lower[row(i) + j] =
                (0..j + 1).fold(Jet::constant(0.0), |sum, k| sum + lower[row(i) + k] * lower[row(j) + k]);
        }
        lower[row(i) + i] = Jet::constant(1.0 + NUGGET);
    }
    lower
}

/// The inverse of a definite matrix, as L⁻ᵀL⁻¹, and its log-determinant. Each step works in place.
fn inverted(mut lower: Vec<Jet>, count: usize) -> (Vec<Jet>, Jet) {
    let (zero, mut root) = (Jet::constant(0.0), Jet::constant(1.0));
    // L, with the inverse of its diagonal.
    for (i, j) in pairs(count) {
        let left = (0..j).fold(lower[row(i) + j], |left, k| left - lower[row(i) + k] * lower[row(j) + k]);
        lower[row(i) + j] = if j < i { left * lower[row(j) + j] } else { left.sqrt().recip() };
    }
    for i in 0..count {
        for j in 0..i {
            let sum = (j..i).fold(zero, |sum, k| sum - lower[row(i) + k] * lower[row(k) + j]);
            lower[row(i) + j] = sum * lower[row(i) + i];
        }
        root = root * lower[row(i) + i];
    }
    for (i, j) in pairs(count) {
        lower[row(i) + j] = (i..count).fold(zero, |sum, k| sum + lower[row(k) + i] * lower[row(k) + j]);
    }
    (lower, root.ln() * -2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_correlations_near_one_leave_the_precision_within_reach() {
        let theta: Vec<f64> = (0..55).map(|k| if k < 10 { 1.0 } else { 0.999 * (-1f64).powi(k) }).collect();
        let (weights, ln_det) = (correlated(10, 1).law)(&Vec::from_iter(Jet::along(&theta, 10)));
        // A correlation matrix's eigenvalues lie between the nugget and its size.
        assert!(weights.iter().all(|weight| weight.value.abs() <= 1.001 / NUGGET));
        assert!((-10.0 * 10f64.ln()..-10.0 * NUGGET.ln()).contains(&ln_det.value));
    }
}
