//! Where to evaluate next.

use super::cloud::Proposal;
use super::surrogate::{Knot, Surrogate, Values};
use crate::math::{dot, largest};

/// How far below its top the density must have been seen to fall, on both sides of every coordinate.
const DEPTH: f64 = 7.0;

/// A point in u, and the surrogate's prediction there.
pub(super) type Candidate = (Vec<f64>, f64);

/// The outermost points at [`DEPTH`], for each coordinate and side that no knot is near yet.
///
/// A likelihood levels off towards the base model. The surrogate cannot foresee such a shoulder, or a
/// ridge that bends, so each tail is followed until it is seen to end.
pub(super) fn frontier(
    surrogate: &Surrogate,
    knots: &[Knot],
    proposal: &Proposal,
    top: f64,
) -> Vec<Candidate> {
    const TRIALS: usize = 64;
    let level = top - DEPTH;
    let outermost = |axis: &[f64]| {
        let (mut u, mut best) = (vec![0.0; axis.len()], (f64::NEG_INFINITY, top, 0.0));
        // A random search: first along the axis alone, then in shrinking balls.
        for (round, radius) in [0.0, 0.6, 0.6, 0.4, 0.3, 0.2, 0.1].into_iter().enumerate() {
            let radius = radius / (axis.len() as f64).powf(0.25);
            let coordinate = |j: usize| {
                let noise = proposal.u[j][round * TRIALS..][..TRIALS].iter().enumerate();
                noise
                    .map(|(i, noise)| {
                        u[j] + if round == 0 { 0.1 * i as f64 * axis[j] } else { radius * noise }
                    })
                    .collect()
            };
            let trials: Vec<Vec<f64>> = (0..axis.len()).map(coordinate).collect();
            let Values { ln_density, gap } =
                surrogate.at(&trials.iter().map(Vec::as_slice).collect::<Vec<_>>());
            for i in 0..TRIALS {
                let reach: f64 = trials.iter().zip(axis).map(|(trial, axis)| trial[i] * axis).sum();
                let score = reach - 2.0 * (level - ln_density[i]).max(0.0);
                if score > best.0 {
                    (u, best) =
                        (trials.iter().map(|trial| trial[i]).collect(), (score, ln_density[i], gap[i]));
                }
            }
        }
        let covers =
            |(at, knot): (&Vec<f64>, &Knot)| dot(at, axis) > dot(&u, axis) - 0.5 && knot.value > level - 2.0;
        (best.2 > 0.25 && !surrogate.knots.iter().zip(knots).any(covers)).then_some((u, best.1))
    };
    let sides = surrogate
        .frame
        .axes
        .iter()
        .flat_map(|axis| [axis.clone(), axis.iter().map(|value| -value).collect()]);
    sides.filter_map(|axis| outermost(&axis)).collect()
}

/// Adds members of the proposal until there are `count` candidates. Each is far from every knot and
/// earlier candidate, for the mass that it has.
pub(super) fn fill_gaps(candidates: &mut Vec<Candidate>, count: usize, proposal: &Proposal, values: &Values) {
    let mut gaps = values.gap[..values.gap.len().min(2048)].to_vec();
    let top = largest(values.ln_density.iter().copied());
    let worth: Vec<f64> =
        values.ln_density[..gaps.len()].iter().map(|value| ((value - top) / 3.0).exp()).collect();
    for next in 0..count {
        if next == candidates.len() {
            let scores = gaps.iter().zip(&worth).map(|(gap, worth)| gap * worth).enumerate();
            let best = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
            candidates.push((proposal.u.iter().map(|u| u[best]).collect(), values.ln_density[best]));
        }
        for (i, gap) in gaps.iter_mut().enumerate() {
            *gap = gap.min(
                proposal.u.iter().zip(&candidates[next].0).map(|(u, taken)| (u[i] - taken).powi(2)).sum(),
            );
        }
    }
}
