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
/// ridge that bends, so each tail is followed until it is seen to end. The arm of a ridge may lead
/// along no coordinate; `diagonals` looks between each pair of them too.
pub(super) fn frontier(
    surrogate: &Surrogate,
    knots: &[Knot],
    proposal: &Proposal,
    top: f64,
    diagonals: bool,
) -> Vec<Candidate> {
    const TRIALS: usize = 64;
    let level = top - DEPTH;
    let outermost = |axis: &[f64]| {
        let (mut u, mut best) = (vec![0.0; axis.len()], (f64::NEG_INFINITY, top, 0.0));
        // A random search: first along the axis, then in shrinking balls.
        for (round, radius) in [0.0, 0.6, 0.6, 0.4, 0.3, 0.2, 0.1].into_iter().enumerate() {
            let radius = radius / (axis.len() as f64).powf(0.25);
            let coordinate = |j: usize| match round {
                0 => (0..TRIALS).map(|i| 0.1 * i as f64 * axis[j]).collect(),
                _ => proposal.u[j][(round - 1) * TRIALS..][..TRIALS]
                    .iter()
                    .map(|noise| u[j] + radius * noise)
                    .collect(),
            };
            let trials: Vec<Vec<f64>> = (0..axis.len()).map(coordinate).collect();
            let Values { ln_density, gap } =
                surrogate.at(&trials.iter().map(Vec::as_slice).collect::<Vec<_>>());
            for i in 0..gap.len() {
                let reach: f64 = trials.iter().zip(axis).map(|(trial, axis)| trial[i] * axis).sum();
                let score = reach - 2.0 * (level - ln_density[i]).max(0.0);
                if score > best.0 {
                    (u, best) =
                        (trials.iter().map(|trial| trial[i]).collect(), (score, ln_density[i], gap[i]));
                }
            }
        }
        let covers = |(at, knot): (&Vec<f64>, &Knot)| {
            let offset = super::moved(at, -1.0, &u);
            dot(&offset, axis) > -0.4
                && knot.value > level - 2.0
                && dot(&offset, &offset).sqrt() < 0.5 * axis.len() as f64
        };
        (best.2 > 0.25 && !surrogate.knots.iter().zip(knots).any(covers)).then_some((u, best.1))
    };
    let mut axes = surrogate.frame.axes.clone();
    for (i, j) in (0..axes.len()).flat_map(|j| (0..j).map(move |i| (i, j))).filter(|_| diagonals) {
        for sign in [-1.0, 1.0] {
            let diagonal = super::moved(&axes[i], sign, &axes[j]);
            axes.push(diagonal.iter().map(|value| value / dot(&diagonal, &diagonal).sqrt()).collect());
        }
    }
    let sides = axes.into_iter().flat_map(|axis| [axis.iter().map(|value| -value).collect(), axis]);
    let mut found: Vec<Candidate> = Vec::new();
    for (u, value) in sides.filter_map(|axis: Vec<f64>| outermost(&axis)) {
        if found.iter().all(|(other, _)| u.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum::<f64>() > 1.0)
        {
            found.push((u, value));
        }
    }
    found
}

/// Adds candidates until there are `count`. Each is far from every knot and earlier candidate, for the
/// mass that it has. They come from the proposal and from around each knot, since the arm of a ridge may
/// lead where the proposal is thin.
pub(super) fn fill_gaps(
    candidates: &mut Vec<Candidate>,
    count: usize,
    surrogate: &Surrogate,
    proposal: &Proposal,
) {
    const MEMBERS: usize = 1024;
    let (each, spread) = (MEMBERS / surrogate.knots.len(), (proposal.u.len() as f64).powf(-0.5));
    let coordinate = |(j, members): (usize, &Vec<f64>)| {
        let around = surrogate
            .knots
            .iter()
            .zip(members.chunks(each))
            .flat_map(|(knot, noise)| noise.iter().map(move |noise| knot[j] + spread * noise));
        members[..MEMBERS].iter().copied().chain(around).collect()
    };
    let pool: Vec<Vec<f64>> = proposal.u.iter().enumerate().map(coordinate).collect();
    let Values { ln_density, gap: mut gaps } =
        surrogate.at(&pool.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let top = largest(ln_density.iter().copied());
    let worth: Vec<f64> = ln_density.iter().map(|value| ((value - top) / 3.0).exp()).collect();
    for next in 0..count {
        if next == candidates.len() {
            let scores = gaps.iter().zip(&worth).map(|(gap, worth)| gap * worth).enumerate();
            let best = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
            candidates.push((pool.iter().map(|u| u[best]).collect(), ln_density[best]));
        }
        let mut squares = vec![0.0; gaps.len()];
        for (u, taken) in pool.iter().zip(&candidates[next].0) {
            squares.iter_mut().zip(u).for_each(|(square, u)| *square += (u - taken).powi(2));
        }
        gaps.iter_mut().zip(squares).for_each(|(gap, square)| *gap = gap.min(square));
    }
}
