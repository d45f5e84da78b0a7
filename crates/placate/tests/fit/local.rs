//! Local corrections, against sums over fine grids.

use placate::{Posterior, Request, Route, Summary};
use rand::RngExt;

use crate::draws::{draws, summarise};
use crate::{assert_evidence, assert_near, fit, normals, seeded, table};

/// Half of what is promised, since the expected values have no noise.
const TOLERANCE: f64 = 0.05;

/// The summary of a density with these masses at even steps.
fn on_grid(values: &[f64], masses: &[f64]) -> Summary {
    let total: f64 = masses.iter().sum();
    let expect =
        |f: &dyn Fn(f64) -> f64| values.iter().zip(masses).map(|(&x, mass)| f(x) * mass).sum::<f64>() / total;
    let (mean, step) = (expect(&|x| x), values[1] - values[0]);
    let [q025, q500, q975] = [0.025, 0.5, 0.975].map(|level| {
        let (mut node, mut left) = (0, level * total);
        while left > masses[node] {
            (node, left) = (node + 1, left - masses[node]);
        }
        values[node] + step * (left / masses[node] - 0.5)
    });
    Summary { mean, sd: expect(&|x| (x - mean).powi(2)).sqrt(), q025, q500, q975 }
}

fn normal_pdf(x: f64, sd: f64) -> f64 {
    (-0.5 * (x / sd).powi(2)).exp() / (sd * std::f64::consts::TAU.sqrt())
}

fn logistic(eta: f64) -> f64 {
    1.0 / (1.0 + (-eta).exp())
}

#[track_caller]
fn assert_corrected(posterior: &Posterior) {
    let verdict = posterior.verdict();
    assert!(verdict.route == Route::Corrected && verdict.reliable, "{}", verdict.text);
}

/// Binary outcomes in three cells, each with its own coefficient: all failures, one success, and half and half.
fn cells(rows: usize, prior_sd: f64) -> (Posterior, [(Summary, f64, f64); 3]) {
    let successes = [0, 1, rows / 2];
    let y: Vec<f64> = (0..3 * rows).map(|row| f64::from(row % rows < successes[row / rows])).collect();
    let [a, b, c] =
        [0, 1, 2].map(|cell| (0..3 * rows).map(|row| f64::from(row / rows == cell)).collect::<Vec<_>>());
    let priors = ["a", "b", "c"].map(|name| format!("{name} ~ normal(0, {prior_sd})"));
    let data = table(&[("y", &y), ("a", &a), ("b", &b), ("c", &c)]);
    let posterior = fit("y ~ 0 + a + b + c", "binomial", &priors.each_ref().map(String::as_str), &data);

    const STEP: f64 = 0.01;
    let reach = (7.0 * prior_sd / STEP) as i32;
    let values: Vec<f64> = (-reach..reach).map(|k| STEP * f64::from(k)).collect();
    let exact = successes.map(|hits| {
        let likelihood = |x: f64| logistic(x).powi(hits as i32) * logistic(-x).powi((rows - hits) as i32);
        let masses: Vec<f64> =
            values.iter().map(|&x| STEP * normal_pdf(x, prior_sd) * likelihood(x)).collect();
        let total: f64 = masses.iter().sum();
        let chance = values.iter().zip(&masses).map(|(&x, mass)| logistic(x) * mass).sum::<f64>() / total;
        (on_grid(&values, &masses), total.ln(), chance)
    });
    (posterior, exact)
}

#[test]
fn a_coefficient_that_is_bounded_on_one_side_has_its_exact_marginal() {
    let mut rng = seeded(1);
    for _ in 0..8 {
        let (rows, prior_sd) = (rng.random_range(4..200), rng.random_range(5.0..40.0));
        let (posterior, exact) = cells(rows, prior_sd);
        assert_corrected(&posterior);
        let what = format!("{rows} rows, sd {prior_sd}");
        for ((_, found), (exact, ..)) in posterior.coefficients().zip(&exact) {
            assert_near(&found, exact, TOLERANCE, &what);
        }
        assert_evidence(&posterior, exact.iter().map(|cell| cell.1).sum(), 0.02, &what);
    }
}

#[test]
fn a_saved_fit_predicts_a_cell_of_zeros_without_crossing_its_bound() {
    let (posterior, [(link, _, chance), ..]) = cells(20, 15.0);
    let loaded = Posterior::from_bytes(&posterior.to_bytes()).unwrap();
    assert_eq!(loaded.verdict(), posterior.verdict());
    let drawn = summarise(draws(&loaded, 20_000, 1).iter().map(|draw| draw[0]).collect());
    assert_near(&drawn, &link, TOLERANCE, "draws");
    // An error of a twentieth of an sd at this end would double the chance.
    let found = loaded.predictions(&Request::default()).unwrap()[0].summary;
    assert!((found.q975 / logistic(link.q975) - 1.0).abs() < 0.3, "{found:?}, {link:?}");
    assert!((found.mean / chance - 1.0).abs() < 0.3, "{found:?}, {chance}");
}

#[test]
fn sparse_binary_groups_with_slopes_give_the_exact_sd_and_rows() {
    const GROUPS: usize = 150;
    const X: [f64; 4] = [-1.5, -0.5, 0.5, 1.5];
    const SLOPE_SD: f64 = 1.5;
    let mut rng = seeded(2);
    let effects = normals(2 * GROUPS, &mut rng);
    let (g, x): (Vec<f64>, Vec<f64>) = (0..4 * GROUPS).map(|row| ((row / 4) as f64, X[row % 4])).unzip();
    let chance =
        |row: usize| logistic(5.0 * effects[row / 4] + SLOPE_SD * effects[GROUPS + row / 4] * x[row]);
    let y: Vec<f64> = (0..4 * GROUPS).map(|row| f64::from(rng.random::<f64>() < chance(row))).collect();
    let priors = ["g.sd ~ exponential(0.2)", "g.x.sd = 1.5", "g.cor = 0"];
    let posterior =
        fit("y ~ 0 + (1 + x | g)", "binomial", &priors, &table(&[("y", &y), ("x", &x), ("g", &g)]));
    assert_corrected(&posterior);

    // A group has one of 16 patterns. Its likelihood is summed over the slope, at each intercept.
    const STEP: f64 = 0.1;
    let grid = |from: i32, to: i32| (from..to).map(|k| STEP * f64::from(k)).collect::<Vec<_>>();
    let (sds, intercepts, slopes) = (grid(10, 140), grid(-700, 700), grid(-90, 90));
    let pattern = |group: usize| (0..4).map(|k| (y[4 * group + k] as usize) << k).sum::<usize>();
    let likelihood = |pattern: usize, intercept: f64, slope: f64| {
        let chance =
            |k: usize| logistic((intercept + slope * X[k]) * if pattern >> k & 1 == 1 { 1.0 } else { -1.0 });
        STEP * normal_pdf(slope, SLOPE_SD) * (0..4).map(chance).product::<f64>()
    };
    let of_intercepts: Vec<Vec<f64>> = (0..16)
        .map(|own| intercepts.iter().map(|&a| slopes.iter().map(|&b| likelihood(own, a, b)).sum()).collect())
        .collect();
    let mass = |own: usize, sd: f64| -> f64 {
        intercepts
            .iter()
            .zip(&of_intercepts[own])
            .map(|(&a, likelihood)| STEP * normal_pdf(a, sd) * likelihood)
            .sum()
    };
    let masses: Vec<[f64; 16]> = sds.iter().map(|&sd| std::array::from_fn(|own| mass(own, sd))).collect();
    let weight = |(sd, masses): (&f64, &[f64; 16])| {
        STEP * 0.2 * (-0.2 * sd).exp() * (0..GROUPS).map(|group| masses[pattern(group)]).product::<f64>()
    };
    let weights: Vec<f64> = sds.iter().zip(&masses).map(weight).collect();
    assert_near(&posterior.parameter("g.sd").unwrap(), &on_grid(&sds, &weights), TOLERANCE, "g.sd");
    assert_evidence(&posterior, weights.iter().sum::<f64>().ln(), 0.1, "slopes");

    let (found, all) = (posterior.effects().next().unwrap().summaries, draws(&posterior, 10_000, 1));
    let first_effect = posterior.parameters().count();
    for group in 0..20 {
        let own = pattern(group);
        let prior = |a: f64| {
            sds.iter()
                .zip(&weights)
                .zip(&masses)
                .map(|((&sd, weight), masses)| weight * normal_pdf(a, sd) / masses[own])
                .sum::<f64>()
        };
        let density: Vec<f64> = intercepts
            .iter()
            .zip(&of_intercepts[own])
            .map(|(&a, likelihood)| prior(a) * likelihood)
            .collect();
        let exact = on_grid(&intercepts, &density);
        assert_near(&found[group], &exact, TOLERANCE, &format!("group {group}"));
        let drawn = summarise(all.iter().map(|draw| draw[first_effect + group]).collect());
        assert_near(&drawn, &exact, crate::ACCURACY, &format!("draws of group {group}"));
    }
}

#[test]
fn corrections_do_not_depend_on_the_threads() {
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let posterior = cells(30, 20.0).0;
            (posterior.to_bytes(), draws(&posterior, 50, 1))
        })
    });
    assert!(one == three);
}

#[test]
fn draws_keep_a_slope_that_many_clusters_share() {
    const GROUPS: usize = 200;
    let mut rng = seeded(3);
    let effects = normals(GROUPS, &mut rng);
    let (g, x): (Vec<f64>, Vec<f64>) =
        (0..5 * GROUPS).map(|row| ((row / 5) as f64, (row % 5) as f64)).unzip();
    let chance = |row: usize| logistic(3.0 * effects[row / 5] + 0.3 * x[row] - 3.0);
    let y: Vec<f64> = (0..5 * GROUPS).map(|row| f64::from(rng.random::<f64>() < chance(row))).collect();
    let data = table(&[("y", &y), ("x", &x), ("g", &g)]);
    let posterior = fit("y ~ x + (1 + x | g)", "binomial", &["g.x.sd = 0.2", "g.cor = 0"], &data);
    assert_corrected(&posterior);
    // The draws are exact given θ, and owe nothing to the corrections.
    let all = draws(&posterior, 6000, 1);
    let distinct: std::collections::HashSet<u64> = all.iter().map(|draw| draw[0].to_bits()).collect();
    assert_eq!(distinct.len(), all.len());
    for (k, (name, found)) in posterior.coefficients().enumerate() {
        assert_near(&found, &summarise(all.iter().map(|draw| draw[k]).collect()), crate::ACCURACY, name);
    }
}
