//! Looks for a second mode.
//!
//! Exploration follows the density down to a fixed depth, so it misses a mode beyond a deeper valley.
//! That happens where a prior and the data disagree, as a Gamma prior on a precision often does, or
//! where either of two terms could explain the data.

use super::explore::{Integral, explore};
use super::search::{Peak, find_mode};
use super::weights::mixture_weights;
use super::{Cloud, Density, Point, Pool};
use crate::math::{largest, largest_in, normalise};

/// The share of the mass that a second mode must hold to matter.
const SHARE: f64 = 2e-3;
/// A parameter whose sd is a shorter stride than this is too well determined to have a second mode.
const LOOSE: f64 = 0.04;
/// The error, in nats, that a scout may have.
const SLACK: f64 = 0.5;
/// How far below the top a scout may start and still be worth a climb.
const HOPELESS: f64 = 25.0;

/// Integrates the density about `peak`, and about one more mode if scouts along the coordinates `scouted`
/// find one. Those coordinates must have standard normal priors. Without `flanks`, only a coordinate that has
/// left its prior's median is scouted, which is where a second mode is likely when data are plentiful.
pub(crate) fn integrate<D: Density>(
    pool: &Pool<'_, D>,
    peak: Peak<D::Found>,
    scouted: std::ops::Range<usize>,
    flanks: bool,
) -> Integral<D::Found> {
    let first = explore(pool, peak);
    let ((mean, covariance), centre) = (first.cloud.moments(), &first.points[0].1);
    let ranges: Vec<(f64, f64)> = (0..mean.len()).map(|j| first.cloud.range(j)).collect();
    let with = |j: usize, value: f64| {
        (0..mean.len()).map(|i| if i == j { value } else { centre.z[i] }).collect::<Vec<_>>()
    };
    let is_loose =
        |&j: &usize| pool.stride(&centre.z, &with(j, centre.z[j] + covariance[(j, j)].sqrt())) > LOOSE;
    // A scout goes to the prior's median if the posterior has left it, or else to the prior's flanks.
    let posts = |j: usize| {
        let unseen = |post: &f64| *post < ranges[j].0 - 0.7 || *post > ranges[j].1 + 0.7;
        let posts = if unseen(&0.0) {
            vec![0.0]
        } else {
            [-2.0, 2.0].into_iter().filter(|post| flanks && unseen(post)).collect()
        };
        posts.into_iter().map(move |post| (j, post))
    };
    let posts: Vec<(usize, f64)> = scouted.filter(is_loose).flat_map(posts).collect();
    let scouts = pool.all(&posts.iter().map(|&(j, post)| (with(j, post), SLACK)).collect::<Vec<_>>());

    // One that is drawn firmly back towards the first mode has found nothing.
    let strays = posts.iter().zip(scouts).filter_map(|(&(j, post), scout)| {
        let scout = scout.filter(|scout| scout.value > centre.value - HOPELESS)?;
        (scout.gradient[j] * (centre.z[j] - post) < 0.5 * (centre.value - scout.value)).then_some(scout.z)
    });
    let elsewhere = |peak: Peak<D::Found>| {
        let beyond = |j: usize| {
            (ranges[j].0 - peak.point.z[j]).max(peak.point.z[j] - ranges[j].1) / (ranges[j].1 - ranges[j].0)
        };
        let axis = (0..mean.len())
            .max_by(|&a, &b| beyond(a).total_cmp(&beyond(b)))
            .filter(|&axis| beyond(axis) > 0.0)?;
        let ln_mass = peak.point.value
            + 0.5 * (mean.len() as f64 * std::f64::consts::TAU.ln() - peak.curvature.determinant().ln());
        (ln_mass > first.cloud.ln_mass + SHARE.ln()).then_some((ln_mass, axis, peak))
    };
    let peaks = strays.filter_map(|z| find_mode(pool, &[z])).filter_map(elsewhere);
    match peaks.max_by(|a, b| a.0.total_cmp(&b.0)) {
        None => first,
        Some((_, axis, peak)) => {
            let below = peak.point.z[axis] < ranges[axis].0;
            merge(
                first,
                explore(pool, peak),
                axis,
                if below { ranges[axis].0 } else { ranges[axis].1 },
                below,
            )
        }
    }
}

/// Each integral keeps its own side of `cut` on one coordinate: the second the lower if `below`.
fn merge<T>(first: Integral<T>, second: Integral<T>, axis: usize, cut: f64, below: bool) -> Integral<T> {
    let ln_weights = |cloud: &Cloud, lower: bool| {
        let own = |(weight, z): (&f64, &f64)| {
            if (*z < cut) == lower { weight.ln() + cloud.ln_mass } else { f64::NEG_INFINITY }
        };
        cloud.weights.iter().zip(&cloud.z[axis]).map(own).collect::<Vec<_>>()
    };
    let mut weights = [ln_weights(&first.cloud, !below), ln_weights(&second.cloud, below)].concat();
    let ln_mass = normalise(&mut weights);
    let share: f64 = weights[..first.cloud.weights.len()].iter().sum();
    let z = first.cloud.z.iter().zip(&second.cloud.z).map(|(a, b)| [&a[..], b].concat()).collect();
    let cloud = Cloud { z, weights, ln_mass };
    let blend = |a: f64, b: f64| share * a + (1.0 - share) * b;
    let (movement, lost) = (blend(first.movement, second.movement), blend(first.lost, second.lost));
    let (leading, other) = if share > 0.5 { (first, second) } else { (second, first) };
    let points: Vec<Point<T>> = leading.points.into_iter().chain(other.points).map(|point| point.1).collect();
    let weights = mixture_weights(&cloud, &points, 0).0;
    Integral {
        points: weights.into_iter().zip(points).collect(),
        cloud,
        movement,
        lost,
        modes: 1 + usize::from(share > SHARE),
    }
}

impl Cloud {
    /// The span of one coordinate over the members that have any weight to speak of.
    fn range(&self, axis: usize) -> (f64, f64) {
        let floor = 1e-3 * largest_in(&self.weights);
        let held =
            || self.z[axis].iter().zip(&self.weights).filter(|(_, weight)| **weight > floor).map(|(z, _)| *z);
        (-largest(held().map(|z| -z)), largest(held()))
    }
}
