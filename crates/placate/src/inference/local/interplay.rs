//! What rows in different clusters do together, which no one cluster's sample shows.
//!
//! To second order, they add ½ Σ γᵢγⱼρₐᵢρₐⱼρᵢⱼ² to the variance of a standardised target a. Over all pairs, that sum is
//! nine times the variance of the [bend](Coupling::bend) in a joint draw. Giving each cluster a random sign leaves only
//! the pairs within clusters, so the difference is what is wanted.

use rand::RngExt;
use rayon::prelude::*;

use super::Clusters;
use crate::inference::check::{Cause, SelfCheck};
use crate::inference::fast::{Coupling, Propagator};
use crate::inference::tolerances::local::*;
use crate::math::{add_scaled, largest, random_stream};

/// That share of each target's variance, given their sds; 0 unless it stands out from the noise.
pub(super) fn interplay(solved: &Propagator<'_>, clusters: &Clusters, sds: &[f64]) -> Vec<f64> {
    let [few, many] = INTERPLAY_DRAWS;
    let first = estimate(solved, clusters, sds, few);
    // The noise has a heavy tail, so a share that would cost much to mend is measured again.
    if is_slight(&first) { first } else { estimate(solved, clusters, sds, many) }
}

fn estimate(solved: &Propagator<'_>, clusters: &Clusters, sds: &[f64], draws: usize) -> Vec<f64> {
    let (gaussian, coupling) = (&solved.gaussian, Coupling::new(solved));
    let part = |part: usize| {
        let (mut rng, mut sums) = (random_stream(0, part as u64), vec![[0.0; 2]; sds.len()]);
        for _ in 0..draws / PARTS {
            let pulls = coupling.bend(&gaussian.deviation(&mut rng));
            let mut sign = || if rng.random() { 1.0 } else { -1.0 };
            let mut signed: Vec<f64> = pulls.iter().map(|pull| sign() * pull).collect();
            for rows in &clusters.0 {
                let sign = sign();
                rows.iter().for_each(|&row| signed[row] = sign * pulls[row]);
            }
            let [all, within] = [pulls, signed].map(|pulls| {
                let mut bends = vec![0.0; sds.len()];
                gaussian.system.apply(&gaussian.moved_by(&pulls), &mut bends);
                bends
            });
            for (sums, (all, within)) in sums.iter_mut().zip(all.iter().zip(&within)) {
                let between = 9.0 * (all * all - within * within);
                add_scaled(sums, 1.0 / draws as f64, &[between, between * between]);
            }
        }
        sums
    };
    let mut moments = vec![[0.0; 2]; sds.len()];
    for sums in (0..PARTS).into_par_iter().map(part).collect::<Vec<_>>() {
        add_scaled(moments.as_flattened_mut(), 1.0, sums.as_flattened());
    }
    let share = |(&[mean, square], sd): (&[f64; 2], &f64)| {
        let error = ((square - mean * mean) / draws as f64).sqrt();
        if mean.abs() > STANDS_OUT * error { mean / (sd * sd) } else { 0.0 }
    };
    moments.iter().zip(sds).map(share).collect()
}

/// The sds by which the later terms of the series may leave a target out.
pub(super) fn interplay_error(shares: &[f64]) -> f64 {
    PER_INTERPLAY * largest(shares.iter().map(|share| share.abs()))
}

/// Whether that passes the self-check.
pub(super) fn is_slight(shares: &[f64]) -> bool {
    SelfCheck::new(interplay_error(shares), Cause::Skewed).passes()
}
