//! Small dense symmetric matrices.

use faer::linalg::solvers::Solve;
use faer::{ColRef, Mat, Side};

/// Mx.
pub fn times(matrix: &Mat<f64>, x: &[f64]) -> Vec<f64> {
    (0..matrix.nrows()).map(|i| x.iter().enumerate().map(|(j, x)| matrix[(i, j)] * x).sum()).collect()
}

/// M⁻¹b, for any square M. It holds NaN or ∞ if M is singular.
pub fn solve(matrix: &Mat<f64>, b: &[f64]) -> Vec<f64> {
    matrix.partial_piv_lu().solve(ColRef::from_slice(b)).iter().copied().collect()
}

/// The symmetric part of a matrix, with `map` applied to each of its eigenvalues; the identity if it is not finite.
pub fn map_eigenvalues(matrix: &Mat<f64>, mut map: impl FnMut(f64) -> f64) -> Mat<f64> {
    let size = matrix.nrows();
    let symmetric = Mat::from_fn(size, size, |i, j| 0.5 * (matrix[(i, j)] + matrix[(j, i)]));
    let Ok(eigen) = symmetric.self_adjoint_eigen(Side::Lower) else { return Mat::identity(size, size) };
    let (vectors, values) = (eigen.U(), (0..size).map(|k| map(eigen.S()[k])).collect::<Vec<_>>());
    Mat::from_fn(size, size, |i, j| (0..size).map(|k| vectors[(i, k)] * values[k] * vectors[(j, k)]).sum())
}
