//! Small dense matrices.

use faer::linalg::solvers::Solve;
use faer::{ColRef, Mat, Side};

use super::{LANES, Lanes, dot};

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

/// Mx in each lane, for a symmetric M.
#[inline(always)]
pub fn times_lanes(matrix: &Mat<f64>, x: &[Lanes], product: &mut [Lanes]) {
    for (j, product) in product.iter_mut().enumerate() {
        let mut sum = Lanes::ZERO;
        for (&x, &entry) in x.iter().zip(matrix.col_as_slice(j)) {
            sum += x * entry;
        }
        *product = sum;
    }
}

/// Rows of so many `columns`, with a row of its own for each lane.
pub fn table(rows: &[Lanes], columns: usize) -> Mat<f64> {
    let mut table = Mat::zeros(rows.len() / columns * LANES, columns);
    for j in 0..columns {
        let cells = table.col_as_slice_mut(j).as_chunks_mut().0.iter_mut();
        cells.zip(rows[j..].iter().step_by(columns)).for_each(|(cells, lanes)| *cells = lanes.0);
    }
    table
}

/// Takes each column's weighted mean from it, and multiplies each row by the root of its share of the weights.
/// Returns the means.
pub fn centre(values: &mut Mat<f64>, weights: &[f64]) -> Vec<f64> {
    let (columns, total) = (values.ncols(), weights.iter().sum::<f64>());
    let roots: Vec<f64> = weights.iter().map(|weight| (weight / total).sqrt()).collect();
    let centre = |k: usize| {
        let column = values.col_as_slice_mut(k);
        let mean = dot(column, weights) / total;
        column.iter_mut().zip(&roots).for_each(|(value, root)| *value = root * (*value - mean));
        mean
    };
    (0..columns).map(centre).collect()
}

/// The columns' weighted means and covariance.
pub fn moments(mut values: Mat<f64>, weights: &[f64]) -> (Vec<f64>, Mat<f64>) {
    (centre(&mut values, weights), values.transpose() * &values)
}
