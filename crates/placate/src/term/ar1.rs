//! `ar1(t)`: a stationary series with marginal sd, and correlation ρ between consecutive steps.

use placate_priors::Kind;

use super::domain::{Axis, Uneven};
use super::field::identity;
use super::part::{Learnt, Process};
use super::walk::differences;
use super::{Arguments, Domain, Field, Part};
use crate::Result;
use crate::hyper::Hyper;
use crate::math::{Jet, Real};

pub(super) fn learn(arguments: &Arguments<'_>) -> Result<Learnt> {
    let (axis, note) = Axis::learn(arguments, 2, Uneven::Refuse)?;
    let hypers = vec![Hyper::sd(arguments.inputs.unit), Hyper::new("rho", Kind::Correlation, 0.6)];
    Ok(Learnt::new(Domain::Axis(axis), hypers, note))
}

pub(super) fn process(part: &Part) -> Result<Process> {
    Ok(field(part.domain.axis()?.size).into())
}

/// The series with hyperparameters sd and ρ.
pub(super) fn field(size: usize) -> Field {
    // These three matrices, unlike the diagonals of Q, do not cancel each other as ρ nears 1.
    let ends = vec![(0, 0, 1.0), (size - 1, size - 1, 1.0)];
    let matrices = vec![differences(size, &[-1.0, 1.0], false, 1.0), identity(size), ends];
    let law = Box::new(move |theta: &[Jet]| {
        let (sd, rho) = (theta[0], theta[1]);
        let (below_one, shared) = (-rho + 1.0, (sd.square() * (rho + 1.0)).recip());
        let ln_det = sd.ln() * (-2.0 * size as f64) - (below_one * (rho + 1.0)).ln() * (size - 1) as f64;
        (vec![shared * rho / below_one, shared * below_one, shared * rho], ln_det)
    });
    Field { size, matrices, constraints: Vec::new(), law }
}
