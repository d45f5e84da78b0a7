//! Scales a structure matrix whose marginal variances have no closed form.

use placate_sparse::{Analysis, Constraint, Factor, Pattern};

use super::{Field, Matrix};
use crate::{Error, Result};

/// Beyond this, a matrix cannot be told from a singular one in double precision.
const WORST_CONDITION: f64 = 1e13;

/// The field with precision R/sd², after R is scaled so that the geometric mean of the marginal variances
/// is 1 in each of `parts`, which share no entry or constraint. `None` unless R is definite under the constraints.
pub(super) fn scaled_field(
    structure: &Matrix,
    constraints: Vec<Constraint>,
    parts: &[Vec<usize>],
) -> Result<Option<Field>> {
    let size = parts.iter().map(Vec::len).sum();
    let (pattern, values) = assembled(size, structure);
    let analysis = analysed(&pattern, &constraints)?;
    let (mut factor, mut covariances) = (Factor::new(&analysis), vec![0.0; pattern.count()]);
    if factor.factorize(&values).is_err() {
        return Ok(None);
    }
    factor.invert(&mut covariances);
    let diagonal = |node: usize| pattern.position(node, node);
    let condition: f64 = (0..size).map(|node| values[diagonal(node)] * covariances[diagonal(node)]).sum();
    let mut scales = vec![0.0; size];
    for nodes in parts {
        let ln_variances: f64 = nodes.iter().map(|&node| covariances[diagonal(node)].ln()).sum();
        let scale = (ln_variances / nodes.len() as f64).exp();
        nodes.iter().for_each(|&node| scales[node] = scale);
    }
    let ln_det = factor.ln_det() + scales.iter().map(|scale| scale.ln()).sum::<f64>()
        - constraints.iter().map(|constraint| scales[constraint.anchor].ln()).sum::<f64>();
    let scaled = pattern.entries().zip(values).map(|((i, j), value)| (i, j, scales[i] * value)).collect();
    Ok((condition < WORST_CONDITION && ln_det.is_finite())
        .then(|| Field::scaled(size, scaled, constraints, ln_det)))
}

/// A matrix as a pattern and its values.
pub(super) fn assembled(size: usize, matrix: &Matrix) -> (Pattern, Vec<f64>) {
    let pattern = Pattern::from_pairs(size, matrix.iter().map(|&(i, j, _)| (i, j)));
    let mut values = vec![0.0; pattern.count()];
    matrix.iter().for_each(|&(i, j, value)| values[pattern.position(i, j)] += value);
    (pattern, values)
}

pub(super) fn analysed(pattern: &Pattern, constraints: &[Constraint]) -> Result<Analysis> {
    Analysis::new(pattern, constraints, 0).map_err(|_| {
        Error::input("the term is too large and dense to factorise").help("give it fewer nodes or neighbours")
    })
}
