//! The prior of a term's latent nodes.

use placate_sparse::Constraint;

use crate::math::{Jet, Real};
use crate::{Error, Result};

/// The most entries that the matrices of a Kronecker product may have.
const MOST_ENTRIES: usize = 50_000_000;

/// A symmetric matrix as (row, column, value), each pair off the diagonal given once, in either
/// order. Repeated entries add.
pub(crate) type Matrix = Vec<(usize, usize, f64)>;

/// From the hyperparameters: the weight of each matrix, and the log-determinant of their sum where
/// the constraints hold. Jets carry the derivatives.
type Law = dyn Fn(&[Jet]) -> (Vec<Jet>, Jet) + Send + Sync;

/// x ~ N(0, Q(θ)⁻¹) under linear constraints, with Q(θ) = Σₖ cₖ(θ)·Mₖ.
pub(crate) struct Field {
    pub size: usize,
    pub matrices: Vec<Matrix>,
    /// Enough to remove the null space of Q.
    pub constraints: Vec<Constraint>,
    pub law: Box<Law>,
}

impl Field {
    /// A field with no hyperparameters.
    pub fn constant(size: usize, precision: Matrix, ln_det: f64) -> Self {
        let law = Box::new(move |_: &[Jet]| (vec![Jet::constant(1.0)], Jet::constant(ln_det)));
        Self { size, matrices: vec![precision], constraints: Vec::new(), law }
    }

    /// Q = R/sd², given the log-determinant of R.
    pub fn scaled(size: usize, structure: Matrix, constraints: Vec<Constraint>, ln_det: f64) -> Self {
        let rank = (size - constraints.len()) as f64;
        let law = Box::new(move |theta: &[Jet]| {
            (vec![theta[0].square().recip()], theta[0].ln() * (-2.0 * rank) + ln_det)
        });
        Self { size, matrices: vec![structure], constraints, law }
    }

    /// Independent nodes with one sd.
    pub fn independent(size: usize) -> Self {
        Self::scaled(size, identity(size), Vec::new(), 0.0)
    }

    /// This field's nodes followed by those of an independent one, which takes the same hyperparameters.
    pub fn beside(mut self, other: Self) -> Self {
        let first = self.size;
        let shift =
            |matrix: Matrix| matrix.into_iter().map(|(i, j, value)| (first + i, first + j, value)).collect();
        self.matrices.extend(other.matrices.into_iter().map(shift));
        self.constraints.extend(other.constraints.iter().map(|constraint| constraint.shifted(first)));
        let law = Box::new(move |theta: &[Jet]| {
            let (left, right) = ((self.law)(theta), (other.law)(theta));
            ([left.0, right.0].concat(), left.1 + right.1)
        });
        Self { size: first + other.size, law, ..self }
    }

    /// Independent copies of this field, one after another.
    pub fn copies(self, count: usize) -> Result<Self> {
        Self::constant(count, identity(count), 0.0).kronecker(0, self)
    }

    /// The field with precision Q ⊗ Q′, whose node (i, j) is i·other.size + j. This field takes the first
    /// `split` hyperparameters and `other` the rest. Only one of the two may have constraints.
    pub fn kronecker(self, split: usize, other: Self) -> Result<Self> {
        let entries = |field: &Self| field.matrices.iter().map(Vec::len).sum::<usize>();
        if entries(&self).saturating_mul(entries(&other)) > MOST_ENTRIES {
            return Err(Error::input(format!(
                "the product's precision has more than {MOST_ENTRIES} entries"
            ))
            .help("use coarser steps or fewer levels"));
        }
        let node = |i: usize, j: usize| i * other.size + j;
        let times = |a: &Matrix, b: &Matrix| {
            let mut product = Matrix::new();
            for (&(i, j, u), &(k, l, v)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
                product.push((node(i, k), node(j, l), u * v));
                product.extend((i != j && k != l).then(|| (node(i, l), node(j, k), u * v)));
            }
            product
        };
        let matrices =
            self.matrices.iter().flat_map(|a| other.matrices.iter().map(|b| times(a, b))).collect();
        let across = self.constraints.iter().flat_map(|own| {
            (0..other.size).map(move |j| Constraint {
                weights: own.weights.iter().map(|&(i, weight)| (node(i, j), weight)).collect(),
                anchor: node(own.anchor, j),
            })
        });
        let within =
            (0..self.size).flat_map(|i| other.constraints.iter().map(move |own| own.shifted(node(i, 0))));
        let (constraints, size) = (across.chain(within).collect(), self.size * other.size);
        let ranks = [&self, &other].map(|field| (field.size - field.constraints.len()) as f64);
        let law = Box::new(move |theta: &[Jet]| {
            let (left, right) = ((self.law)(&theta[..split]), (other.law)(&theta[split..]));
            let weights = left.0.iter().flat_map(|&a| right.0.iter().map(move |&b| a * b));
            (weights.collect(), left.1 * ranks[1] + right.1 * ranks[0])
        });
        Ok(Self { size, matrices, constraints, law })
    }

    /// The same field, with its hyperparameters computed from others.
    pub fn driven_by(self, map: impl Fn(&[Jet]) -> Vec<Jet> + Send + Sync + 'static) -> Self {
        Self { law: Box::new(move |theta: &[Jet]| (self.law)(&map(theta))), ..self }
    }
}

pub(super) fn identity(size: usize) -> Matrix {
    (0..size).map(|node| (node, node, 1.0)).collect()
}
