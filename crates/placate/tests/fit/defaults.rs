//! The default priors leave alone what the data determine well.

use crate::dense::{cholesky, dot, forward, matrix};
use crate::{fit, normals, seeded, table};

/// A default may move an estimate by this many posterior sds.
const INVISIBLE: f64 = 0.05;

#[test]
fn a_polynomial_in_the_year_gets_its_least_squares_curvature_and_no_note() {
    let time: Vec<f64> = (0..90).map(|row| f64::from(row % 30)).collect();
    let y: Vec<f64> =
        time.iter().zip(normals(90, &mut seeded(1))).map(|(t, noise)| 500.0 + 0.2 * t * t + noise).collect();
    let powers = [0, 1, 2].map(|power| time.iter().map(|t| t.powi(power)).collect::<Vec<_>>());
    let factor = cholesky(&matrix(3, |i, j| dot(&powers[i], &powers[j])));
    let curvature = forward(&factor, &powers.map(|power| dot(&power, &y)))[2] / factor[2][2];

    let year: Vec<f64> = time.iter().map(|t| 1990.0 + t).collect();
    let posterior = fit("y ~ year + I(year^2)", "gaussian", &[], &table(&[("y", &y), ("year", &year)]));
    let found = posterior.parameter("I(year^2)").unwrap();
    assert!((found.mean - curvature).abs() < INVISIBLE * found.sd, "{found:?} against {curvature}");
    assert_eq!(posterior.notes(), [""; 0]);
}

#[test]
fn large_rate_ratios_are_not_shrunk_in_a_small_or_a_large_factor() {
    for levels in [3, 40] {
        let f: Vec<f64> = (0..levels).map(f64::from).collect();
        let y: Vec<f64> = f.iter().map(|f| (200.0 * (6.0 * f / f64::from(levels)).exp()).round()).collect();
        let data = table(&[("y", &y), ("f", &f), ("people", &vec![1e12; f.len()])]);
        let posterior = fit("y ~ factor(f) + offset(log(people))", "poisson", &[], &data);
        assert_eq!(posterior.coefficients().count(), y.len());
        for (level, (name, found)) in posterior.coefficients().enumerate() {
            // Under a flat prior a log rate has mean ψ(y), which is near log(y − ½).
            let exact = (y[level] - 0.5).ln() - if level == 0 { 1e12f64.ln() } else { (y[0] - 0.5).ln() };
            assert!((found.mean - exact).abs() < INVISIBLE * found.sd, "{name}: {found:?} against {exact}");
        }
    }
}

#[test]
fn cell_means_far_from_zero_need_no_intercept() {
    let f: Vec<f64> = (0..60).map(|row| f64::from(row / 20)).collect();
    let y: Vec<f64> = f.iter().zip(normals(60, &mut seeded(2))).map(|(f, noise)| 1e5 + f + noise).collect();
    let posterior = fit("y ~ 0 + factor(f)", "gaussian", &[], &table(&[("y", &y), ("f", &f)]));
    assert_eq!(posterior.coefficients().count(), 3);
    for ((name, found), cell) in posterior.coefficients().zip(y.chunks(20)) {
        assert!(
            (found.mean - cell.iter().sum::<f64>() / 20.0).abs() < INVISIBLE * found.sd,
            "{name}: {found:?}"
        );
    }
}
