//! Against lme4 and mgcv, on data that `peers.R` simulates.

use placate::Posterior;

use crate::{fit, table};

fn columns<const N: usize>(csv: &str) -> [Vec<f64>; N] {
    let cell = |line: &str, k: usize| line.split(',').nth(k).unwrap().parse().unwrap();
    std::array::from_fn(|k| csv.lines().skip(1).map(|line| cell(line, k)).collect())
}

/// Every row's mean is within `tolerance` posterior sds of the peer's.
#[track_caller]
fn assert_fitted(posterior: &Posterior, fitted: &[f64], tolerance: f64) {
    for ((row, found), fitted) in posterior.predictor().into_iter().zip(fitted) {
        assert!((found.mean - fitted).abs() < tolerance * found.sd, "row {row}: {found:?}, not {fitted}");
    }
}

#[test]
fn slopes_agree_with_lme4() {
    let [g, x, y, fitted] = columns(include_str!("slopes.csv"));
    let (formula, data) = ("y ~ x + (1 + x | g)", table(&[("g", &g), ("x", &x), ("y", &y)]));
    let estimates =
        [("g.sd", 0.8316780), ("g.x.sd", 0.6164706), ("g.cor", 0.6261854), ("family.sd", 0.5108431)];
    let fixed = estimates.map(|(name, value)| format!("{name} = {value}"));
    let conditional = fit(formula, "gaussian", &fixed.each_ref().map(String::as_str), &data);
    assert_fitted(&conditional, &fitted, 1e-3);
    for (name, mean, se) in [("Intercept", 2.166730, 0.1456931), ("x", 1.011687, 0.1016376)] {
        let found = conditional.parameter(name).unwrap();
        assert!((found.mean - mean).abs().max((found.sd - se).abs()) < 1e-3 * se, "{name}: {found:?}");
    }

    let integrated = fit(formula, "gaussian", &[], &data);
    assert_fitted(&integrated, &fitted, 0.2);
    for (name, estimate) in estimates {
        let found = integrated.parameter(name).unwrap();
        assert!((found.q500 - estimate).abs() < 0.5 * found.sd, "{name}: {found:?}");
    }
}

#[test]
fn a_spline_agrees_with_mgcv() {
    let [x, y, fitted, se] = columns(include_str!("curve.csv"));
    let data = table(&[("x", &x), ("y", &y)]);
    let conditional = fit("y ~ s(x)", "gaussian", &["x.edf = 7.3501768", "family.sd = 0.4446627"], &data);
    assert_fitted(&conditional, &fitted, 1e-3);
    for ((row, found), se) in conditional.predictor().into_iter().zip(se) {
        assert!((found.sd / se - 1.0).abs() < 1e-3, "row {row}: {found:?}, not {se}");
    }

    let integrated = fit("y ~ s(x)", "gaussian", &[], &data);
    assert_fitted(&integrated, &fitted, 0.3);
    let edf = integrated.parameter("x.edf").unwrap();
    assert!((edf.q500 - 7.35).abs() < edf.sd, "{edf:?}");
}
