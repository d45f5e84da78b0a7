//! Joint draws, on every route.

use std::collections::HashMap;

use placate::{Method, Options, Posterior, Route, Specification, Summary};

use crate::routes::{EXAMPLES, Example};
use crate::{ACCURACY, assert_near};

/// Each draw's parameters, effects and rows.
pub fn draws(posterior: &Posterior, count: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut all = vec![Vec::new(); count];
    let keep = |draw: placate::Draw<'_>| {
        let effects = draw.effects().flat_map(|term| term.2.iter().copied());
        all[draw.index] =
            draw.parameters().map(|value| value.1).chain(effects).chain(draw.predictor()).collect();
    };
    posterior.draws(count, seed, keep).unwrap();
    all
}

pub fn summarise(mut values: Vec<f64>) -> Summary {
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
fn no_value_repeats_however_many_are_drawn_from_a_fresh_or_a_loaded_fit() {
    for example in EXAMPLES {
        let posterior = example.fit();
        let kept = if let Route::Mcmc(chains) = posterior.verdict().route { chains.draws } else { 8192 };
        let all = draws(&posterior, kept + 3000, 1);
        for k in 0..all[0].len() {
            let mut values: Vec<f64> = all.iter().map(|draw| draw[k]).collect();
            values.sort_by(f64::total_cmp);
            assert!(values.is_sorted_by(|a, b| a < b), "{example:?}, quantity {k}");
        }
        let loaded = Posterior::from_bytes(&posterior.to_bytes()).unwrap();
        assert!(draws(&loaded, kept + 100, 1) == all[..kept + 100], "{example:?}");
    }
}

#[test]
fn draws_beyond_a_short_run_of_mcmc_follow_the_posterior() {
    let y = Example::Fast.y();
    for (formula, family) in [("y ~ rw1(g)", "poisson"), ("y ~ (1 | g)", "gaussian"), ("y ~ 1", "student_t")]
    {
        let fit = |effective_draws: usize| {
            let options = Options { method: Method::Mcmc, effective_draws, ..Options::default() };
            Specification::new(formula, family)
                .fit(&Example::Fast.table(&y), &HashMap::new(), options)
                .unwrap()
        };
        let (short, long) = (fit(1000), fit(20_000));
        let Route::Mcmc(chains) = short.verdict().route else { panic!("MCMC was asked for") };
        let further = draws(&short, chains.draws + 10_000, 1).split_off(chains.draws);
        for (k, (name, table)) in long.parameters().enumerate().filter(|own| own.1.0 != "family.dof") {
            let drawn = summarise(further.iter().map(|draw| draw[k]).collect());
            assert_near(&drawn, &table, ACCURACY, &format!("{family}, {name}"));
        }
    }
}

#[test]
fn each_draw_keeps_its_constraints_and_adds_up() {
    let walk = Example::Fast.model(&Example::Fast.y());
    let options = Options { method: Method::Mcmc, effective_draws: 200, ..Default::default() };
    let sampled_walk = (Example::Fast, walk.fit(options).unwrap());
    for (example, posterior) in
        EXAMPLES.map(|example| (example, example.fit())).into_iter().chain([sampled_walk])
    {
        for draw in draws(&posterior, 2000, 1) {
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
