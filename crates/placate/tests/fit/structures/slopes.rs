//! Coefficients that vary.

use super::{FIRST, FITTED, Row, TIMES, assert_process, assert_rows, data, effect, rows};
use crate::dense::{besag, walk};
use crate::{assert_near, fit};

fn same_group(a: Row, b: Row) -> f64 {
    f64::from(a.g == b.g)
}

#[test]
fn an_intercept_and_a_slope_are_correlated() {
    let fixed = ["g.sd = 0.7", "g.x.sd = 0.4", "g.cor = -0.6"];
    let posterior = assert_process("(1 + x | g)", &fixed, usize::MAX, |a, b| {
        same_group(a, b) * (0.49 - 0.6 * 0.28 * (a.x + b.x) + 0.16 * a.x * b.x)
    });
    let of = |term: &str, row: Row| effect(&posterior, term, &row.g.to_string());
    assert_rows(&posterior, |row| of("g", row) + row.x * of("g.x", row));
}

#[test]
fn two_bars_leave_out_the_correlation() {
    assert_process("(1 + x || g)", &["g.sd = 0.7", "g.x.sd = 0.4"], usize::MAX, |a, b| {
        same_group(a, b) * (0.49 + 0.16 * a.x * b.x)
    });
}

#[test]
fn three_coefficients_report_ordinary_correlations() {
    let fixed =
        ["g.sd = 0.7", "g.x.sd = 0.4", "g.z.sd = 2", "g.x.cor = 0.6", "g.z.cor = -0.8", "g.x.z.pcor = 0.5"];
    let last = 0.6 * -0.8 + 0.5 * 0.8 * 0.6;
    let correlations = [[1.0, 0.6, -0.8], [0.6, 1.0, last], [-0.8, last, 1.0]];
    let posterior = assert_process("(1 + x + z | g)", &fixed, usize::MAX, |a, b| {
        let [u, v] = [a, b].map(|row| [0.7, 0.4 * row.x, 2.0 * row.z]);
        same_group(a, b) * (0..9).map(|k| u[k / 3] * correlations[k / 3][k % 3] * v[k % 3]).sum::<f64>()
    });
    assert!((posterior.parameter("g.x.z.cor").unwrap().mean - last).abs() < 1e-9);
}

#[test]
fn a_factor_has_a_coefficient_for_each_level() {
    let fixed = ["area.I(1 * (z > 0)).sd = 0.7"];
    let name = "(0 + I(1 * (z > 0)) | area)";
    assert_process(name, &fixed, usize::MAX, |a, b| {
        0.49 * f64::from(a.area == b.area && a.z > 0.0 && b.z > 0.0)
    });

    let priors = ["area.g[0].sd = 1", "area.g[1].sd = 2", "area.g[2].sd = 0.5", "family.sd = 0.5"];
    let independent = ["area.g[0].g[1].cor = 0", "area.g[0].g[2].cor = 0", "area.g[1].g[2].pcor = 0"];
    let rows = &rows()[..FITTED];
    let posterior =
        fit("y ~ 0 + (0 + factor(g) | area)", "gaussian", &[&priors[..], &independent].concat(), &data(rows));
    assert_rows(&posterior, |row| {
        let cell: Vec<f64> =
            rows.iter().filter(|own| (own.g, own.area) == (row.g, row.area)).map(|own| own.y).collect();
        cell.iter().sum::<f64>() / (cell.len() as f64 + 0.25 / [1.0, 4.0, 0.25][row.g])
    });
}

#[test]
fn a_coefficient_follows_time_or_a_map() {
    let (time, space) = (walk(TIMES, &FIRST, false), besag());
    assert_process("x:rw1(t)", &["t.x.sd = 0.7"], FITTED, |a, b| 0.49 * a.x * b.x * time[a.t - 2][b.t - 2]);
    assert_process(
        "x:bym2(area, graph='map')",
        &["area.x.sd = 0.7", "area.x.phi = 0.6"],
        usize::MAX,
        |a, b| 0.49 * a.x * b.x * (0.6 * space[a.area][b.area] + 0.4 * f64::from(a.area == b.area)),
    );
}

#[test]
fn defaults_ignore_the_covariates_units() {
    let rescaled: Vec<Row> = rows().into_iter().map(|row| Row { x: 1e4 * row.x, ..row }).collect();
    // With a fourth loose hyperparameter the first would be sampled, and two fits would differ by Monte Carlo error.
    let fixed_noise: &[&str] = &["family.sd = 0.5"];
    for (term, priors) in
        [("(1 + x | area)", fixed_noise), ("(0 + x | area)", &[]), ("x:rw2(t)", &[]), ("s(x)", &[])]
    {
        let [plain, scaled] =
            [&rows(), &rescaled].map(|rows| fit(&format!("y ~ {term}"), "gaussian", priors, &data(rows)));
        for ((_, plain), (_, scaled)) in plain.predictor().into_iter().zip(scaled.predictor()) {
            assert_near(scaled, plain, 0.01, term);
        }
    }
}
