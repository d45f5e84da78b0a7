//! Small dense symmetric matrices, given as rows.

use faer::{Mat, Side};

use crate::Error;

/// An eigenvalue below this share of the largest is taken for zero.
const NULL: f64 = 1e-12;

fn unfit() -> Error {
    Error::new(
        "a matrix is not a covariance of the expected size",
        "give finite, symmetric, positive semi-definite matrices of one size",
    )
}

pub(crate) fn matrix(rows: &[Vec<f64>], size: usize) -> Result<Mat<f64>, Error> {
    let square = size > 0 && rows.len() == size && rows.iter().all(|row| row.len() == size);
    let mirrored = |i: usize, j: usize| (rows[i][j] - rows[j][i]).abs() <= 1e-9 * (rows[i][i] + rows[j][j]);
    if square && (0..size).all(|i| (0..=i).all(|j| mirrored(i, j))) {
        Ok(Mat::from_fn(size, size, |i, j| rows[i][j]))
    } else {
        Err(unfit())
    }
}

/// W with WᵀΣW = I, whose columns span the range of Σ.
pub(crate) fn whitener(covariance: &Mat<f64>) -> Result<Mat<f64>, Error> {
    let eigen = covariance.self_adjoint_eigen(Side::Lower).map_err(|_| unfit())?;
    let (size, values) = (covariance.nrows(), eigen.S().column_vector());
    let least = NULL * values[size - 1];
    if !(least > 0.0 && values[0] >= -1e3 * least) {
        return Err(unfit());
    }
    let null = values.iter().filter(|&&value| value <= least).count();
    Ok(Mat::from_fn(size, size - null, |i, j| eigen.U()[(i, null + j)] / values[null + j].sqrt()))
}

/// The eigenvalues of WᵀMW, in increasing order.
pub(crate) fn whitened_eigenvalues(whitener: &Mat<f64>, matrix: &Mat<f64>) -> Result<Vec<f64>, Error> {
    (whitener.transpose() * matrix * whitener).self_adjoint_eigenvalues(Side::Lower).map_err(|_| unfit())
}

/// The eigenvalues of (A + B)⁻¹B on the range of A + B.
pub(crate) fn shares(a: &Mat<f64>, b: &Mat<f64>) -> Result<Vec<f64>, Error> {
    whitened_eigenvalues(&whitener(&(a + b))?, b)
}
