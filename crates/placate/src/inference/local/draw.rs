//! Joint draws that have the rows' skewness, and follow each cluster's tilted density.
//!
//! A draw from the Gaussian keeps a cluster's directions with probability min(1, W/E W), and otherwise takes them from
//! where the tilted density exceeds the Gaussian. That changes it as seldom as possible, and so keeps what the clusters
//! share. The other nodes follow by their regression on those directions.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::clusters::Clusters;
use super::directions::Directions;
use super::sample::Sample;
use crate::family::Hypers;
use crate::inference::fast::{Coupling, Propagator};
use crate::inference::tolerances::local::SHAPE_MEMBERS;
use crate::math::{add_scaled, dot};

/// Mends the draws at one θ.
pub(crate) struct Mender<'a, 'm> {
    solved: &'a Propagator<'m>,
    hypers: Hypers,
    clusters: Vec<Excess<'a>>,
    /// Of the rows that are in no cluster.
    rest: Coupling<'a, 'm>,
}

/// Where one cluster's tilted density exceeds the Gaussian.
struct Excess<'a> {
    directions: Directions<'a>,
    ln_mass: f64,
    /// The members there, and the running total of their excess.
    members: Vec<(f64, Vec<f64>)>,
}

impl<'a, 'm> Mender<'a, 'm> {
    pub fn new(solved: &'a Propagator<'m>, hypers: Hypers, clusters: &'a Clusters) -> Self {
        let excess = |directions: Directions<'a>| {
            let Sample { u, weights, ln_tilts, ln_mass, .. } =
                Sample::new(solved, hypers, &directions, SHAPE_MEMBERS);
            let (mut members, mut total) = (Vec::new(), 0.0);
            for member in (0..weights.len()).filter(|&member| ln_tilts[member] > ln_mass) {
                total -= weights[member] * (ln_mass - ln_tilts[member]).exp_m1();
                members.push((total, u.iter().map(|u| u[member]).collect()));
            }
            Excess { directions, ln_mass, members }
        };
        let batch = |batch: usize| Directions::find(solved, clusters, batch).0.into_iter().map(&excess);
        let cluster_of = clusters.of_rows(solved.variances.len());
        Self {
            solved,
            hypers,
            clusters: (0..clusters.batches()).into_par_iter().flat_map_iter(batch).collect(),
            rest: Coupling::of_rows(solved, |row| cluster_of[row].is_none()),
        }
    }

    /// Gives a Gaussian deviation from the mean its skewness.
    pub fn mend(&self, deviation: &mut [f64], rng: &mut ChaCha8Rng) {
        let gaussian = &self.solved.gaussian;
        add_scaled(deviation, 1.0, &gaussian.moved_by(&self.rest.bend(deviation)));
        if !self.clusters.is_empty() {
            add_scaled(deviation, 1.0, &gaussian.moved_by(&self.pulls(deviation, rng)));
        }
    }

    /// Those that move each cluster which is not kept.
    fn pulls(&self, deviation: &[f64], rng: &mut ChaCha8Rng) -> Vec<f64> {
        let Propagator { gaussian, fitted_sites: sites, .. } = self.solved;
        let system = gaussian.system;
        let [mut eta, mut kernels, mut pulls] = [(); 3].map(|()| vec![0.0; system.fitted()]);
        system.apply(deviation, &mut eta);
        add_scaled(&mut eta, 1.0, &gaussian.eta);
        system.family.kernels(system.observations.all(), &eta, self.hypers, &mut kernels);
        let ln_tilt = |&row: &usize| {
            let (eta, mean) = (eta[row], gaussian.eta[row]);
            kernels[row] - (sites.shift[row] - 0.5 * sites.precision[row] * (eta + mean)) * (eta - mean)
        };
        for Excess { directions, ln_mass, members } in &self.clusters {
            let Directions { rows, sds, combinations, .. } = directions;
            let is_kept = rng.random::<f64>().ln() < rows.iter().map(ln_tilt).sum::<f64>() - ln_mass;
            let Some((total, _)) = members.last().filter(|_| !is_kept) else { continue };
            let place = total * rng.random::<f64>();
            let chosen = &members[members.partition_point(|member| member.0 < place)].1;
            let standard: Vec<f64> =
                rows.iter().zip(sds).map(|(&row, sd)| (eta[row] - gaussian.eta[row]) / sd).collect();
            let changes =
                combinations.iter().zip(chosen).map(|(combination, u)| u - dot(combination, &standard));
            directions.add_pulls(changes, &mut pulls);
        }
        pulls
    }
}
