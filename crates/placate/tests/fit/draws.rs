//! Joint draws, on every route.

use placate::{Posterior, Summary};

use crate::routes::{EXAMPLES, Example};
use crate::{ACCURACY, assert_near};

/// Each draw's parameters, effects and rows.
fn draws(posterior: &Posterior, count: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut all = vec![Vec::new(); count];
    let keep = |draw: placate::Draw<'_>| {
        let effects = draw.effects().flat_map(|term| term.2.iter().copied());
        all[draw.index] =
            draw.parameters().map(|value| value.1).chain(effects).chain(draw.predictor()).collect();
    };
    posterior.draws(count, seed, keep).unwrap();
    all
}

fn summarise(mut values: Vec<f64>) -> Summary {
    values.sort_by(f64::total_cmp);
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    let [q025, q500, q975] = [0.025, 0.5, 0.975].map(|level| values[(level * count) as usize]);
    Summary { mean, sd, q025, q500, q975 }
}

#[test]
fn draws_agree_with_the_tables() {
    for example in EXAMPLES {
        let posterior = example.fit();
        let all = draws(&posterior, 40_000, 1);
        let effects = posterior.effects().flat_map(|term| term.summaries.iter().copied());
        let rows = posterior.predictor().into_iter().map(|row| *row.1);
        for (k, table) in posterior.parameters().map(|value| value.1).chain(effects).chain(rows).enumerate() {
            let drawn = summarise(all.iter().map(|draw| draw[k]).collect());
            assert_near(&drawn, &table, ACCURACY, &format!("{example:?}, quantity {k}"));
            // Symmetric draws would fail this wherever the table leans by more than the tolerance.
            let lean =
                |summary: Summary| (summary.q975 + summary.q025 - 2.0 * summary.q500) / (2.0 * table.sd);
            assert!((lean(drawn) - lean(table)).abs() < ACCURACY, "{example:?}, {k}: {drawn:?}, {table:?}");
        }
    }
}

#[test]
fn each_draw_keeps_its_constraints_and_adds_up() {
    let walk = Example::Fast.model(&Example::Fast.y());
    let options =
        placate::Options { method: placate::Method::Mcmc, effective_draws: 200, ..Default::default() };
    let sampled_walk = (Example::Fast, walk.fit(options).unwrap());
    for (example, posterior) in
        EXAMPLES.map(|example| (example, example.fit())).into_iter().chain([sampled_walk])
    {
        for draw in draws(&posterior, 200, 1) {
            let (effects, rows) = draw[2..].split_at(draw.len() - 2 - example.y().len());
            assert!(example != Example::Fast || effects.iter().sum::<f64>().abs() < 1e-8, "{effects:?}");
            for (row, eta) in rows.iter().enumerate() {
                assert!((draw[0] + effects[example.group(row)] - eta).abs() < 1e-8, "{example:?}");
            }
        }
    }
}

#[test]
fn the_seed_fixes_the_draws_for_any_number_of_threads() {
    for example in EXAMPLES {
        let [one, three] = [1, 3].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let posterior = example.fit();
                [7, 8].map(|seed| draws(&posterior, 100, seed))
            })
        });
        assert!(one == three && one[0] != one[1], "{example:?}");
    }
}
