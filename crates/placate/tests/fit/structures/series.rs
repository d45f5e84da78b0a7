//! Autoregressions, long memory, seasons, and walks on uneven values.

use super::{FITTED, TIMES, assert_process, data, rows};
use crate::dense::{dot, eigen, matrix, walk};
use crate::{assert_near, fit};

#[test]
fn an_autoregression_obeys_yule_and_walker() {
    // Partial autocorrelations 0.6, -0.5 and 0.4 give these coefficients and first correlations.
    let (coefficients, mut correlations) = ([1.1, -0.86, 0.4], vec![1.0, 0.6, 0.04]);
    for lag in 3..20 {
        correlations.push((0..3).map(|k| coefficients[k] * correlations[lag - 1 - k]).sum());
    }
    let fixed = ["t.sd = 0.7", "t.pacf1 = 0.6", "t.pacf2 = -0.5", "t.pacf3 = 0.4"];
    let posterior =
        assert_process("ar(t, order=3)", &fixed, usize::MAX, |a, b| 0.49 * correlations[a.t.abs_diff(b.t)]);
    assert!((posterior.parameter("t.coefficient2").unwrap().mean + 0.86).abs() < 1e-9);
    // The two ends' corrections overlap on so short a series.
    let fixed = fixed.map(|statement| statement.replacen('t', "g", 1));
    let fixed = fixed.each_ref().map(String::as_str);
    assert_process("ar(I(g + 2*(z > 0)), order=3, name='g')", &fixed, FITTED, |a, b| {
        let [a, b] = [a, b].map(|row| row.g + 2 * usize::from(row.z > 0.0));
        0.49 * correlations[a.abs_diff(b)]
    });
}

#[test]
fn fractional_noise_is_near_the_exact_process() {
    let mut rows = rows()[..FITTED].to_vec();
    rows.iter_mut().enumerate().for_each(|(t, row)| row.t = t);
    let posterior =
        fit("y ~ 0 + fgn(t)", "gaussian", &["t.sd = 1", "t.hurst = 0.8", "family.sd = 1"], &data(&rows));
    let power = |lag: f64| lag.abs().powf(1.6);
    let pairs = eigen(&matrix(FITTED, |i, j| {
        let lag = i as f64 - j as f64;
        0.5 * (power(lag + 1.0) + power(lag - 1.0)) - power(lag)
    }));
    let y: Vec<f64> = rows.iter().map(|row| row.y).collect();
    for (t, (_, found)) in posterior.predictor().into_iter().enumerate() {
        let shrunk = || pairs.iter().map(|(value, vector)| (value / (value + 1.0) * vector[t], vector));
        let mean: f64 = shrunk().map(|(weight, vector)| weight * dot(vector, &y)).sum();
        let sd = shrunk().map(|(weight, vector)| weight * vector[t]).sum::<f64>().sqrt();
        assert!((found.mean - mean).abs().max((found.sd - sd).abs()) < 0.05 * sd, "time {t}");
    }
}

#[test]
fn seasons_drift_about_a_fixed_pattern() {
    // The walk whose sums of four are independent, less each season's mean.
    let (sums, season) = (walk(TIMES, &[1.0; 4], false), |t: usize| (t % 4..TIMES).step_by(4));
    let centre = |t: usize| -> Vec<f64> {
        (0..TIMES).map(|u| f64::from(u == t) - f64::from(u % 4 == t % 4) / season(t).count() as f64).collect()
    };
    let drift = matrix(TIMES, |i, j| {
        dot(&centre(i), &sums.iter().map(|row| dot(row, &centre(j))).collect::<Vec<_>>())
    });
    // The constraint on the total conditions the walk, so its null space is all that may be projected out.
    let total: Vec<f64> = (0..TIMES).map(|t| 1.0 / season(t).count() as f64).collect();
    let with_total: Vec<f64> = sums.iter().map(|row| dot(row, &total)).collect();
    let drift = matrix(TIMES, |i, j| {
        drift[i][j] - dot(&centre(i), &with_total) * dot(&centre(j), &with_total) / dot(&total, &with_total)
    });
    let scale = ((0..TIMES).map(|t| drift[t][t].ln()).sum::<f64>() / TIMES as f64).exp();
    assert_process("seasonal(t, period=4)", &["t.sd = 0.7", "t.pattern.sd = 2"], FITTED, |a, b| {
        0.49 * drift[a.t - 2][b.t - 2] / scale + 4.0 * if a.t % 4 == b.t % 4 { 1.0 } else { -1.0 / 3.0 }
    });
}

#[test]
fn a_walk_on_uneven_values_is_near_the_one_on_their_own_steps() {
    let even = data(&rows()[..FITTED]);
    let [exact, interpolated] = ["rw2(t, step=0.1, name='t')", "rw2(I(t + z/1e4), name='t')"]
        .map(|term| fit(&format!("y ~ {term}"), "gaussian", &["t.sd = 0.7", "family.sd = 0.5"], &even));
    assert!(interpolated.model().notes()[0].contains("unevenly spaced"));
    for ((_, found), (_, exact)) in interpolated.predictor().into_iter().zip(exact.predictor()) {
        assert_near(found, exact, 0.02, "rw2");
    }
}
