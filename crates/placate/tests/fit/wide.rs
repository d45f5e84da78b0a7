//! Many columns of fixed effects, whose products take another route.

use std::collections::HashMap;

use placate::{Options, Specification};

use crate::dense::{cholesky, dot, forward, matrix};
use crate::table;

#[test]
fn a_wide_linear_model_matches_dense_algebra() {
    const ROWS: usize = 1300;
    const GROUPS: usize = 7;
    for width in [11, 70] {
        let column = |j: usize| {
            (0..ROWS).map(|i| ((i * i + 1) as f64 * (j + 1) as f64).sin() + 0.3).collect::<Vec<_>>()
        };
        let (mut columns, y): (Vec<_>, _) = ((0..width).map(column).collect(), column(1000));
        let names: Vec<String> = (0..width).map(|j| format!("x{j}")).collect();
        let groups: Vec<f64> = (0..ROWS).map(|i| (i % GROUPS) as f64).collect();
        let named = names.iter().map(String::as_str).zip(columns.iter().map(Vec::as_slice));
        let data = table(&named.chain([("y", &y[..]), ("g", &groups)]).collect::<Vec<_>>());
        let mut specification =
            Specification::new(format!("y ~ 0 + {} + (1 | g)", names.join(" + ")), "gaussian");
        specification.priors = names.iter().map(|name| format!("{name} ~ normal(0, 0.5)")).collect();
        let model = specification.prior("g.sd = 0.5").prior("family.sd = 1").build(&data, &HashMap::new());
        let posterior = model.unwrap().fit(Options::default()).unwrap();

        columns
            .extend((0..GROUPS).map(|level| groups.iter().map(|&g| f64::from(g == level as f64)).collect()));
        let factor =
            cholesky(&matrix(columns.len(), |i, j| dot(&columns[i], &columns[j]) + 4.0 * f64::from(i == j)));
        let pull = forward(&factor, &columns.iter().map(|column| dot(column, &y)).collect::<Vec<_>>());
        let coefficients = posterior.coefficients().enumerate();
        let coefficients = coefficients
            .map(|(j, (_, found))| ((0..columns.len()).map(|k| f64::from(j == k)).collect(), found));
        let rows = posterior.predictor().into_iter();
        let rows = rows
            .map(|(row, found)| (columns.iter().map(|column| column[row - 1]).collect::<Vec<_>>(), *found));
        for (weights, found) in rows.chain(coefficients) {
            let root = forward(&factor, &weights);
            assert!((found.mean - dot(&root, &pull)).abs() < 1e-9, "{found:?}");
            assert!((found.sd - dot(&root, &root).sqrt()).abs() < 1e-9, "{found:?}");
        }
    }
}
