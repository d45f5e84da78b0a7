//! Real refits for the few rows that surprise the most.
//!
//! Their scores come from the far tail of a predictive distribution, where the cavity's Gaussian shape and
//! importance sampling are both least sure.

use super::copies::Copies;
use super::held_out::Group;
use super::{HeldOut, Moments};
use crate::Result;
use crate::inference::Options;
use crate::inference::grouped::Groups;
use crate::model::Model;
use crate::posterior::{Posterior, Route};
use crate::system::System;

const MOST_ROWS: usize = 8;
/// How much worse, in nats, a row must be predicted without its response than with it.
const SURPRISE: f64 = 0.25;
/// The largest model, in targets and entries of its factor, whose refits are quick.
const SMALL: usize = 30_000;
const DRAWS: usize = 4000;

/// Replaces the scores of the most surprising rows, if the model is quick to fit.
pub(super) fn mend(
    posterior: &Posterior,
    copies: &Copies<'_>,
    moments: &[Moments],
    groups: Option<&[Group]>,
    scores: &mut [HeldOut],
) -> Result<()> {
    let system = posterior.model.system()?;
    let is_slow = matches!(posterior.verdict.route, Route::Mcmc(_)) && !Groups::splits(system);
    if system.family.is_quadratic() || is_slow || system.targets() + system.analysis.factor_count() > SMALL {
        return Ok(());
    }
    let Model { plan, .. } = &*posterior.model;
    // Leaves out these rows, and gives `row` that many copies.
    let without = |rows: &[usize], row: usize, weight: f64| {
        let mut reduced = System::compile(plan, posterior.model.data())?;
        let weights = reduced.observations.weights_mut();
        rows.iter().for_each(|&row| weights[row] = 0.0);
        weights[row] = weight;
        Model::compiled(plan.clone(), posterior.model.data().clone(), reduced)?
            .fit(Options { effective_draws: 1000, ..Options::default() })
    };
    let mut rows: Vec<(f64, usize)> =
        (0..scores.len()).map(|row| (moments[row][0] - scores[row].ln_density, row)).collect();
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    for &(_, row) in rows.iter().take(MOST_ROWS).filter(|(surprise, _)| *surprise > SURPRISE) {
        let group =
            groups.and_then(|groups| groups.iter().find(|group| group.rows[..group.scored].contains(&row)));
        let left_out = group.map_or(std::slice::from_ref(&row), |group| &group.rows);
        let kept = if group.is_some() { 0.0 } else { copies.weights[row] - copies.left_out(row) };
        let reduced = without(left_out, row, kept)?;
        let with_row = match left_out {
            [_] if kept + 1.0 == copies.weights[row] => posterior.ln_marginal_likelihood(),
            _ => without(left_out, row, kept + 1.0)?.ln_marginal_likelihood(),
        };
        let mut pit = 0.0;
        reduced.draws_to_summarise(DRAWS, 0, |draw| {
            for (datum, _) in system.observations.block(row..row + 1).iter() {
                pit += copies.pit(row, system.family.cdf(datum, draw.targets[row], draw.family_values()))
                    / DRAWS as f64;
            }
        })?;
        (scores[row].ln_density, scores[row].pit) = (with_row - reduced.ln_marginal_likelihood(), pit);
    }
    Ok(())
}
