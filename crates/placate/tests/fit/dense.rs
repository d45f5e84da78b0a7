//! Textbook dense algebra, and the covariances of the terms from their definitions.

use crate::{AREAS, EDGES};

pub type Matrix = Vec<Vec<f64>>;

pub fn matrix(size: usize, entry: impl Fn(usize, usize) -> f64) -> Matrix {
    (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The rows of the lower triangular factor, each ending at its diagonal.
pub fn cholesky(matrix: &Matrix) -> Matrix {
    let mut factor = Matrix::new();
    for (i, row) in matrix.iter().enumerate() {
        let mut solved = forward(&factor, &row[..i]);
        solved.push((row[i] - dot(&solved, &solved)).sqrt());
        factor.push(solved);
    }
    factor
}

/// L⁻¹b.
pub fn forward(factor: &Matrix, b: &[f64]) -> Vec<f64> {
    let mut x = Vec::with_capacity(b.len() + 1);
    for (row, b) in factor.iter().zip(b) {
        x.push((b - dot(row, &x)) / row[x.len()]);
    }
    x
}

/// The positive eigenvalues of a semi-definite matrix with their vectors, by Jacobi's one-sided rotations.
pub fn eigen(matrix: &Matrix) -> Vec<(f64, Vec<f64>)> {
    let (mut rows, size) = (matrix.clone(), matrix.len());
    for (i, j) in (0..30).flat_map(|_| (0..size).flat_map(|i| (0..i).map(move |j| (i, j)))) {
        let [a, b] = rows.get_disjoint_mut([i, j]).unwrap();
        let (sin, cos) = (0.5 * (2.0 * dot(a, b)).atan2(dot(a, a) - dot(b, b))).sin_cos();
        a.iter_mut().zip(b).for_each(|(a, b)| (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a));
    }
    let pair = |row: Vec<f64>| {
        let length = dot(&row, &row).sqrt();
        (length > 1e-9).then(|| (length, row.iter().map(|value| value / length).collect()))
    };
    rows.into_iter().filter_map(pair).collect()
}

/// The pseudo-inverse of DᵀD, scaled so that the geometric mean of its diagonal is 1.
pub fn intrinsic(size: usize, differences: &[Vec<(usize, f64)>]) -> Matrix {
    let mut structure = matrix(size, |_, _| 0.0);
    for row in differences {
        row.iter().for_each(|&(i, a)| row.iter().for_each(|&(j, b)| structure[i][j] += a * b));
    }
    let pairs = eigen(&structure);
    let inverse =
        matrix(size, |i, j| pairs.iter().map(|(value, vector)| vector[i] * vector[j] / value).sum());
    let scale = ((0..size).map(|i| inverse[i][i].ln()).sum::<f64>() / size as f64).exp();
    matrix(size, |i, j| inverse[i][j] / scale)
}

/// The covariance of a walk with sd 1 whose differences by this stencil are independent.
pub fn walk(size: usize, stencil: &[f64], cyclic: bool) -> Matrix {
    let places = if cyclic { size } else { size + 1 - stencil.len() };
    let row = |at: usize| (at..).map(|node| node % size).zip(stencil.iter().copied()).collect();
    intrinsic(size, &(0..places).map(row).collect::<Vec<_>>())
}

/// The covariance of a Besag field with sd 1 on the graph `map`.
pub fn besag() -> Matrix {
    let mut covariance = matrix(AREAS, |i, j| f64::from(i == j));
    for part in [0..7, 7..11] {
        let inside = EDGES.iter().filter(|edge| part.contains(&edge.0));
        let rows: Vec<_> = inside.map(|(a, b)| vec![(a - part.start, 1.0), (b - part.start, -1.0)]).collect();
        for (area, row) in part.clone().zip(intrinsic(part.len(), &rows)) {
            covariance[area][part.clone()].copy_from_slice(&row);
        }
    }
    covariance
}
