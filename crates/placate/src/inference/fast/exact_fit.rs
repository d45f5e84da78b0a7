//! Responses that the model can match exactly, as when they are computed from a covariate.
//!
//! The density then grows without bound as their noise vanishes, so there is no posterior. The search ends far in the
//! prior's tail, where only rounding error holds it back.

use super::{peak, sharpness};
use crate::inference::tolerances::exact_fit::*;
use crate::integration::replaced;
use crate::math::largest;
use crate::system::System;
use crate::{Error, Result};

/// Checks the z that the search ended at, where the targets have these `means`.
pub(super) fn refuse_exact_fit(
    system: &System,
    z: &[f64],
    means: impl FnOnce() -> Result<Vec<f64>>,
) -> Result<()> {
    let family_at = |z: &[f64]| system.family_values(&system.hypers.theta_at(z));
    let hypers = family_at(z);
    let central = sharpness(system, hypers);
    let is_vanishing_noise = |j: usize| {
        let farther = || sharpness(system, family_at(&replaced(z, j, FARTHER * z[j])));
        z[j].abs() > FAR_IN_THE_TAIL && farther() > SHARPER * central
    };
    let Some((_, noise)) = system.hypers.free().enumerate().find(|(j, _)| is_vanishing_noise(*j)) else {
        return Ok(());
    };
    let (means, rows) = (means()?, system.fitted());
    let eta = &means[..rows];
    let nil = (ROUNDING * largest(eta.iter().map(|eta| eta.abs()))).max(NIL / central.sqrt());
    let matched = (0..rows).filter(|&row| (peak(system, hypers, row) - eta[row]).abs() <= nil).count();
    if 2 * matched <= rows {
        return Ok(());
    }
    let name = noise.name();
    Err(Error::input(format!(
        "the model matches the response to within rounding in {matched} of its {rows} rows, so `{name}` cannot be estimated"
    ))
    .help(format!(
        "check that the response is not among the covariates or computed from them, or fix the noise with `{name} = ...`"
    )))
}
