//! The few directions in which a cluster's rows move together.
//!
//! With U the rows' standardised predictors, a direction is a combination u = BU that is standard normal under the
//! Gaussian, and independent of the earlier ones. Then U = Lu, but for noise that the rows hardly share. Each is nearly
//! a principal component, with rows weighted by their skewness.

use super::Clusters;
use crate::inference::fast::{LANES, Propagator};
use crate::inference::tolerances::local::*;
use crate::math::{add_scaled, dot, largest_in};

/// One cluster's. Each direction has a value for each row.
pub(super) struct Directions<'a> {
    pub index: usize,
    pub rows: &'a [usize],
    pub sds: Vec<f64>,
    /// B.
    combinations: Vec<Vec<f64>>,
    /// L.
    pub loadings: Vec<Vec<f64>>,
    /// The variance of each row's noise.
    pub noise: Vec<f64>,
    weights: Vec<f64>,
}

/// The covariance of every node with one direction of each of several clusters.
pub(super) type Covariances = Vec<[f64; LANES]>;

/// A combination of a cluster's rows, and its covariance with each of them.
type Candidate = (Vec<f64>, Vec<f64>);

impl<'a> Directions<'a> {
    /// Those of a batch of [`LANES`] clusters, which share their solves. Also the covariances of each in turn.
    pub fn find(
        solved: &Propagator<'_>,
        clusters: &'a Clusters,
        batch: usize,
    ) -> (Vec<Self>, Vec<Covariances>) {
        let clusters = clusters.0.iter().enumerate().skip(batch * LANES).take(LANES);
        let mut found: Vec<Self> = clusters.map(|(index, rows)| Self::none(solved, index, rows)).collect();
        let mut covariances = Vec::new();
        while covariances.len() < MOST_DIRECTIONS {
            let pivots = found.iter().map(Self::worst_row).collect();
            let columns = Self::advance(solved, &found, pivots).1;
            // A step of the power method, so that the direction favours no one row.
            let weighted =
                found.iter().zip(columns).map(|(own, (_, column))| own.weighted(&column)).collect();
            let (mut next, candidates) = Self::advance(solved, &found, weighted);
            let mut scales = [0.0; LANES];
            for ((own, (combination, loading)), scale) in found.iter_mut().zip(candidates).zip(&mut scales) {
                if own.loadings.len() == covariances.len() {
                    *scale = own.accept(combination, loading);
                }
            }
            if scales == [0.0; LANES] {
                break;
            }
            next.iter_mut().for_each(|node| (0..LANES).for_each(|lane| node[lane] *= scales[lane]));
            covariances.push(next);
        }
        (found, covariances)
    }

    fn none(solved: &Propagator<'_>, index: usize, rows: &'a [usize]) -> Self {
        Self {
            index,
            rows,
            sds: rows.iter().map(|&row| solved.variances[row].max(f64::MIN_POSITIVE).sqrt()).collect(),
            combinations: Vec::new(),
            loadings: Vec::new(),
            noise: vec![1.0; rows.len()],
            weights: rows.iter().map(|&row| solved.skewness()[row].abs() + LEAST_WEIGHT).collect(),
        }
    }

    /// Adds to `pulls` what moves the directions by `changes`, once it is solved for.
    pub fn add_pulls(&self, changes: impl IntoIterator<Item = f64>, pulls: &mut [f64]) {
        for (combination, change) in self.combinations.iter().zip(changes) {
            for ((&row, share), sd) in self.rows.iter().zip(combination).zip(&self.sds) {
                pulls[row] += change * share / sd;
            }
        }
    }

    /// The skewness that the rows may still share through their noise, if there was no room for every direction.
    pub fn shortfall(&self) -> f64 {
        if self.loadings.len() < MOST_DIRECTIONS { 0.0 } else { dot(&self.weights, &self.noise) }
    }

    fn weighted(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.weights).map(|(value, weight)| value * weight).collect()
    }

    /// The combination that picks the row which is worst described so far.
    fn worst_row(&self) -> Vec<f64> {
        let (missed, mut pivot) = (self.weighted(&self.noise), vec![0.0; self.rows.len()]);
        let most = largest_in(&missed);
        pivot[missed.iter().position(|&own| own >= TIED * most).unwrap_or(0)] = 1.0;
        pivot
    }

    /// Makes a combination of each cluster independent of its directions so far. Returns their covariances with the
    /// nodes too.
    fn advance(
        solved: &Propagator<'_>,
        clusters: &[Self],
        mut combinations: Vec<Vec<f64>>,
    ) -> (Covariances, Vec<Candidate>) {
        let system = solved.gaussian.system;
        let mut nodes = vec![[0.0; LANES]; system.pattern.size()];
        for (lane, (own, combination)) in clusters.iter().zip(&mut combinations).enumerate() {
            for (earlier, loading) in own.combinations.iter().zip(&own.loadings) {
                let shared = dot(combination, loading);
                add_scaled(combination, -shared, earlier);
            }
            for ((&row, share), sd) in own.rows.iter().zip(&*combination).zip(&own.sds) {
                system.rows.row(row).for_each(|(node, weight)| nodes[node][lane] += weight * share / sd);
            }
        }
        solved.gaussian.factor.solve_many(&mut nodes);
        let with_rows = |(lane, own): (usize, &Self)| {
            own.rows
                .iter()
                .zip(&own.sds)
                .map(|(&row, sd)| system.rows.apply_row(row, &nodes)[lane] / sd)
                .collect()
        };
        let found = combinations.into_iter().zip(clusters.iter().enumerate().map(with_rows)).collect();
        (nodes, found)
    }

    /// Takes a direction unless it is slight beside the first. Returns the factor that standardised it, or 0.
    fn accept(&mut self, mut combination: Vec<f64>, mut loading: Vec<f64>) -> f64 {
        let share = |loading: &[f64]| dot(&self.weighted(loading), loading);
        let (variance, least) = (
            dot(&combination, &loading),
            SLIGHT_DIRECTION * self.loadings.first().map_or(0.0, |first| share(first)),
        );
        let is_needed =
            dot(&self.weights, &self.noise) > least && variance > 0.0 && share(&loading) > least * variance;
        if !is_needed {
            return 0.0;
        }
        let scale = variance.sqrt().recip();
        combination.iter_mut().chain(&mut loading).for_each(|value| *value *= scale);
        self.noise.iter_mut().zip(&loading).for_each(|(noise, own)| *noise = (*noise - own * own).max(0.0));
        self.combinations.push(combination);
        self.loadings.push(loading);
        scale
    }
}
