//! Whole fits through the public API, against answers that share no code with the library.

mod as_written;
mod conflicts;
mod defaults;
mod dense;
mod draws;
mod exact;
mod families;
mod grid;
mod interrupt;
mod invariance;
mod layers;
mod local;
mod modes;
mod outliers;
mod prediction;
mod responses;
mod routes;
mod scores;
mod space;
mod structures;
mod terms;
mod unshrunk;
mod weights;
mod wide;

use std::collections::HashMap;
use std::sync::Arc;

use placate::data::{Column, Graph, Table};
use placate::{Options, Posterior, Specification, Summary};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// The accuracy that placate aims at, in posterior sds.
const ACCURACY: f64 = 0.1;
/// The same for the log marginal likelihood.
const EVIDENCE_ACCURACY: f64 = 0.05;

/// The number of areas in the graph `map`.
const AREAS: usize = 12;
/// Its edges: a part of seven areas, a part of four, and the island 11.
const EDGES: [(usize, usize); 12] =
    [(0, 1), (0, 2), (1, 2), (1, 3), (2, 4), (3, 4), (4, 5), (5, 6), (7, 8), (8, 9), (9, 10), (8, 10)];

fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn normals(count: usize, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..count).map(|_| rng.sample(StandardNormal)).collect()
}

fn table(columns: &[(&str, &[f64])]) -> Table {
    Table::new(columns.iter().map(|(name, values)| Column::from_numbers(*name, *values)).collect()).unwrap()
}

fn fit(formula: &str, family: &str, priors: &[&str], table: &Table) -> Posterior {
    let add = |specification: Specification, prior: &&str| specification.prior(*prior);
    fit_specified(&priors.iter().fold(Specification::new(formula, family), add), table)
}

fn fit_specified(specification: &Specification, table: &Table) -> Posterior {
    let map = Graph::new((0..AREAS).map(|area| area.to_string()).collect(), EDGES).unwrap();
    let graphs = HashMap::from([("map".to_owned(), Arc::new(map))]);
    specification.build(table, &graphs).unwrap().fit(Options::default()).unwrap()
}

/// The largest shift in the mean, sd or median, or half that in an end of the interval, is within
/// `tolerance` times the interval's width over 3.92.
#[track_caller]
fn assert_near(found: &Summary, exact: &Summary, tolerance: f64, what: &str) {
    let allowed = [1.0, 1.0, 2.0, 1.0, 2.0].map(|times| times * tolerance * (exact.q975 - exact.q025) / 3.92);
    let is_near = (0..5).all(|k| (found.values()[k] - exact.values()[k]).abs() <= allowed[k]);
    assert!(is_near, "{what}: found {found:?}, expected {exact:?}");
}

#[track_caller]
fn assert_evidence(posterior: &Posterior, exact: f64, tolerance: f64, what: &str) {
    let found = posterior.ln_marginal_likelihood();
    assert!((found - exact).abs() <= tolerance, "{what}: log marginal likelihood {found}, expected {exact}");
}
