//! Polynomial interpolation at Chebyshev nodes of the first kind.

use std::f64::consts::PI;

/// A polynomial on [−1, 1], in the Chebyshev basis.
#[derive(Clone, Debug)]
pub(crate) struct Chebyshev {
    pub coefficients: Vec<f64>,
}

impl Chebyshev {
    /// The `count` nodes, in increasing order.
    pub fn nodes(count: usize) -> impl Iterator<Item = f64> {
        (0..count).map(move |node| angle(node, count).cos())
    }

    /// The polynomial that takes these values at the nodes.
    pub fn through(values: &[f64]) -> Self {
        let count = values.len();
        let coefficient = |degree: usize| {
            let term = |(node, value): (usize, &f64)| value * (degree as f64 * angle(node, count)).cos();
            let weight = if degree == 0 { 1.0 } else { 2.0 };
            weight * values.iter().enumerate().map(term).sum::<f64>() / count as f64
        };
        Self { coefficients: (0..count).map(coefficient).collect() }
    }

    /// The value and derivative.
    pub fn at(&self, x: f64) -> (f64, f64) {
        sum(&self.coefficients, x)
    }
}

/// Σ cⱼ Tⱼ(x) and its derivative, by Clenshaw's recurrence.
pub(crate) fn sum(coefficients: &[f64], x: f64) -> (f64, f64) {
    let (mut b, mut slope) = ([0.0; 2], [0.0; 2]);
    for c in coefficients.iter().rev() {
        slope = [2.0 * x * slope[0] + (2.0 * b[0] - slope[1]), slope[0]];
        b = [2.0 * x * b[0] + (c - b[1]), b[0]];
    }
    (b[0] - x * b[1], slope[0] - x * slope[1] - b[1])
}

/// Σ cⱼ Tⱼ(x) in powers of x. Little is lost if the cⱼ decay.
pub(crate) fn monomials(coefficients: &[f64]) -> Vec<f64> {
    let count = coefficients.len();
    let unit = |degree| (0..count).map(|j| f64::from(j == degree)).collect::<Vec<_>>();
    // Tⱼ₊₁ = 2x Tⱼ − Tⱼ₋₁, starting from T₋₁ = x.
    let (mut previous, mut current, mut sum) = (unit(1), unit(0), vec![0.0; count]);
    for c in coefficients {
        sum.iter_mut().zip(&current).for_each(|(sum, term)| *sum += c * term);
        let next =
            [0.0].iter().chain(&current).zip(&previous).map(|(raised, old)| 2.0 * raised - old).collect();
        previous = std::mem::replace(&mut current, next);
    }
    sum
}

fn angle(node: usize, count: usize) -> f64 {
    PI * (1.0 - (node as f64 + 0.5) / count as f64)
}
