//! Slopes, products, splines and series, against covariances written from their definitions.

mod peers;
mod products;
mod series;
mod slopes;
mod splines;

use std::f64::consts::TAU;

use placate::Posterior;
use placate::data::Table;
use rand::RngExt;

use crate::dense::{cholesky, dot, forward, matrix};
use crate::{AREAS, assert_evidence, fit, normals, seeded, table};

const FITTED: usize = 60;
const TIMES: usize = 9;
const FIRST: [f64; 2] = [-1.0, 1.0];
const SECOND: [f64; 3] = [1.0, -2.0, 1.0];

/// A simulated row.
#[derive(Clone, Copy)]
struct Row {
    area: usize,
    t: usize,
    g: usize,
    x: f64,
    z: f64,
    y: f64,
}

/// The rows with a response, and then some without: at earlier and later times, in a new group, and far in x.
fn rows() -> Vec<Row> {
    let rng = &mut seeded(1);
    let row = |row: usize| {
        let (area, [x, z, y]) = (rng.random_range(0..AREAS), normals(3, rng).try_into().unwrap());
        Row { area, t: 2 + row % TIMES, g: rng.random_range(0..3), x: x + 1.0, z, y }
    };
    let mut rows: Vec<Row> = (0..FITTED).map(row).collect();
    let unseen = [(0, 3, 6.0), (TIMES + 2, 3, 8.0), (TIMES + 4, 0, -5.0)];
    rows.extend(unseen.map(|(t, g, x)| Row { t, g, x, y: f64::NAN, ..rows[0] }));
    rows
}

fn data(rows: &[Row]) -> Table {
    let column = |value: fn(&Row) -> f64| rows.iter().map(value).collect::<Vec<_>>();
    table(&[
        ("area", &column(|row| row.area as f64)),
        ("t", &column(|row| row.t as f64)),
        ("g", &column(|row| row.g as f64)),
        ("x", &column(|row| row.x)),
        ("z", &column(|row| row.z)),
        ("y", &column(|row| row.y)),
    ])
}

/// Fits `terms` alone to all the rows, with the noise's sd at 0.5. The evidence and the first `checked` rows
/// must be those of a Gaussian process with this covariance.
#[track_caller]
fn assert_process(
    terms: &str,
    fixed: &[&str],
    checked: usize,
    covariance: impl Fn(Row, Row) -> f64,
) -> Posterior {
    let rows = rows();
    let posterior =
        fit(&format!("y ~ 0 + {terms}"), "gaussian", &[fixed, &["family.sd = 0.5"]].concat(), &data(&rows));
    let factor = cholesky(&matrix(FITTED, |i, j| covariance(rows[i], rows[j]) + 0.25 * f64::from(i == j)));
    let white = forward(&factor, &rows[..FITTED].iter().map(|row| row.y).collect::<Vec<_>>());
    let ln_det: f64 = (0..FITTED).map(|i| 2.0 * factor[i][i].ln()).sum();
    assert_evidence(
        &posterior,
        -0.5 * (dot(&white, &white) + ln_det + FITTED as f64 * TAU.ln()),
        1e-6,
        terms,
    );
    for (&row, (number, found)) in rows.iter().zip(posterior.predictor()).take(checked) {
        let solved =
            forward(&factor, &rows[..FITTED].iter().map(|&other| covariance(row, other)).collect::<Vec<_>>());
        let (mean, sd) = (dot(&solved, &white), (covariance(row, row) - dot(&solved, &solved)).sqrt());
        let error = (found.mean - mean).abs().max((found.sd - sd).abs());
        assert!(error <= 1e-4 * sd, "{terms}, row {number}: found {found:?}, expected {mean} and {sd}");
    }
    posterior
}

/// The posterior mean of one effect.
fn effect(posterior: &Posterior, term: &str, level: &str) -> f64 {
    let effects = posterior.effects().find(|effects| effects.term == term).unwrap();
    effects.summaries[effects.levels.iter().position(|own| own == level).unwrap()].mean
}

/// Each fitted row's mean is what `expected` makes of the reported effects.
#[track_caller]
fn assert_rows(posterior: &Posterior, expected: impl Fn(Row) -> f64) {
    for (&row, (number, found)) in rows()[..FITTED].iter().zip(posterior.predictor()) {
        assert!((found.mean - expected(row)).abs() < 1e-5, "row {number}");
    }
}
