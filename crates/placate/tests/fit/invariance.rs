//! What must not change a fit under the default priors.

use placate::data::{Column, Table};
use placate::{Posterior, Summary};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Poisson;

use crate::{AREAS, assert_evidence, assert_near, fit, normals, seeded};

/// In posterior sds: rounding may steer the integration, but not visibly.
const UNCHANGED: f64 = 0.01;
const MODELS: [(&str, &str); 3] = [
    ("y ~ x + f + (1 | g) + rw2(year)", "gaussian"),
    ("count ~ x + f + bym2(area, graph='map')", "poisson"),
    ("count ~ x + ar1(year)", "negbinomial"),
];

#[derive(Clone)]
struct Row {
    y: f64,
    count: f64,
    x: f64,
    year: f64,
    area: f64,
    f: &'static str,
    g: &'static str,
}

fn simulate(count: usize) -> Vec<Row> {
    let rng = &mut seeded(1);
    let row = |_| {
        let (z, year) = (normals(2, rng), f64::from(rng.random_range(2000..2012)));
        let (area, f, g) =
            (rng.random_range(0..AREAS) as f64, rng.random_range(0..3), rng.random_range(0..6));
        let eta = 1.0 + 0.3 * (z[0] + (0.5 * year).sin() + area.cos()) + 0.1 * (f + g) as f64;
        let count = rng.sample(Poisson::new(eta.exp()).unwrap());
        Row { y: eta + 0.5 * z[1], count, x: z[0], year, area, f: &"abc"[f..=f], g: &"pqrstu"[g..=g] }
    };
    (0..count).map(row).collect()
}

fn fit_rows((formula, family): (&str, &str), rows: &[Row]) -> Posterior {
    let numbers =
        |name, cell: fn(&Row) -> f64| Column::from_numbers(name, rows.iter().map(cell).collect::<Vec<_>>());
    let text = |name, cell: fn(&Row) -> &str| Column::from_text(name, rows.iter().map(cell).collect());
    let columns = vec![
        numbers("y", |row| row.y),
        numbers("count", |row| row.count),
        numbers("x", |row| row.x),
        numbers("year", |row| row.year),
        numbers("area", |row| row.area),
        text("f", |row| row.f),
        text("g", |row| row.g),
    ];
    fit(formula, family, &[], &Table::new(columns).unwrap())
}

/// The hyperparameters, and then the rows.
fn marginals(posterior: &Posterior) -> Vec<Summary> {
    posterior
        .hyperparameters()
        .map(|hyper| hyper.1)
        .chain(posterior.predictor().iter().map(|row| *row.1))
        .collect()
}

fn mapped(summary: &Summary, times: f64, plus: f64) -> Summary {
    let [mean, _, q025, q500, q975] = summary.values().map(|value| value * times + plus);
    Summary { mean, sd: summary.sd * times, q025, q500, q975 }
}

/// Fits each model before and after a change that keeps the first rows in their places.
fn assert_unchanged_by(change: impl Fn(&mut Vec<Row>), also: impl Fn(&Posterior, &Posterior)) {
    let (rows, mut changed) = (simulate(80), simulate(80));
    change(&mut changed);
    for model in MODELS {
        let (before, after) = (fit_rows(model, &rows), fit_rows(model, &changed));
        assert_evidence(&after, before.ln_marginal_likelihood(), UNCHANGED, model.0);
        marginals(&after)
            .iter()
            .zip(marginals(&before))
            .for_each(|(a, b)| assert_near(a, &b, UNCHANGED, model.0));
        also(&before, &after);
    }
}

fn assert_slope(before: &Posterior, after: &Posterior, times: f64) {
    assert_near(
        &after.parameter("x").unwrap(),
        &mapped(&before.parameter("x").unwrap(), times, 0.0),
        UNCHANGED,
        "x",
    );
}

#[test]
fn shuffling_the_rows_only_moves_them() {
    let (rows, mut order) = (simulate(80), Vec::from_iter(0..80));
    order.shuffle(&mut seeded(2));
    let shuffled: Vec<Row> = order.iter().map(|&row| rows[row].clone()).collect();
    for model in MODELS {
        let (before, after) = (fit_rows(model, &rows), fit_rows(model, &shuffled));
        for ((name, found), (_, expected)) in after.parameters().zip(before.parameters()) {
            assert_near(&found, &expected, UNCHANGED, name);
        }
        for ((_, found), &row) in after.predictor().into_iter().zip(&order) {
            assert_near(found, before.predictor()[row].1, UNCHANGED, model.0);
        }
    }
}

#[test]
fn renaming_levels_changes_nothing_even_if_the_reference_moves() {
    let rename = |row: &mut Row| {
        row.f = if row.f == "a" { "z" } else { row.f };
        row.g = if row.g == "t" { "first" } else { row.g };
    };
    assert_unchanged_by(
        |rows| rows.iter_mut().for_each(rename),
        |before, after| assert_slope(before, after, 1.0),
    );
}

#[test]
fn a_covariates_units_and_origin_change_only_the_coefficients() {
    for (times, plus) in [(1e9, 0.0), (1e-9, 1e-5)] {
        let convert = |row: &mut Row| (row.x, row.year) = (row.x * times + plus, (row.year - 1990.0) / 10.0);
        assert_unchanged_by(
            |rows| rows.iter_mut().for_each(convert),
            |before, after| assert_slope(before, after, 1.0 / times),
        );
    }
}

#[test]
fn rows_to_predict_change_nothing_even_with_new_levels_and_times() {
    let add = |rows: &mut Vec<Row>| {
        let unknown = Row { y: f64::NAN, count: f64::NAN, x: 40.0, g: "new", ..rows[0].clone() };
        rows.extend([1997.0, 2005.0, 2020.0].map(|year| Row { year, ..unknown.clone() }));
    };
    assert_unchanged_by(add, |before, after| {
        assert_eq!(after.predictor().len(), before.predictor().len() + 3);
        assert_slope(before, after, 1.0);
    });
}

#[test]
fn a_gaussian_fit_follows_its_responses_units_and_origin() {
    let before = fit_rows(MODELS[0], &simulate(80));
    for (times, plus) in [(1e9, -1e12), (1e-9, 0.0)] {
        let rows: Vec<Row> =
            simulate(80).into_iter().map(|row| Row { y: row.y * times + plus, ..row }).collect();
        let after = fit_rows(MODELS[0], &rows);
        assert_evidence(&after, before.ln_marginal_likelihood() - 80.0 * times.ln(), UNCHANGED, "units");
        for (k, (found, old)) in marginals(&after).iter().zip(marginals(&before)).enumerate() {
            let plus = if k < before.hyperparameters().count() { 0.0 } else { plus };
            assert_near(found, &mapped(&old, times, plus), UNCHANGED, "units");
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    // Enough rows to be split between threads.
    let rows = simulate(20_000);
    for model in &MODELS[..2] {
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let posterior = pool.install(|| fit_rows(*model, &rows));
            let effects: Vec<_> = posterior.effects().map(|effects| effects.summaries.to_vec()).collect();
            (posterior.ln_marginal_likelihood(), posterior.parameter("x"), effects, marginals(&posterior))
        });
        assert!(one == two && one == five, "{}", model.0);
    }
}
