//! `placate-bench self-check`: the fast method's true error, beside its own estimate of it.

mod scenario;

use std::io::{Error, Result};
use std::ops::Range;

use placate::{Method, Options, Posterior, Summary};

use crate::study::{ROUTES, quantile, route, shifts};
use scenario::Scenario;

/// Above this many rows, quadrature is the reference wherever `auto` chooses it.
const MANY_ROWS: usize = 300;
/// Monte Carlo noise alone can give an error in this range, so it is measured afresh by longer runs.
const UNCLEAR: Range<f64> = 0.08..0.25;
const LONGER: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// Data sets to simulate
    #[arg(long, default_value_t = 200)]
    data_sets: usize,
    /// The number of the first, to repeat one or to run in parts
    #[arg(long, default_value_t = 0)]
    first: usize,
    /// The effective draws of each of the two reference runs
    #[arg(long, default_value_t = 1500)]
    effective_draws: usize,
    /// Seeds the data and MCMC
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

struct Outcome {
    passes: bool,
    estimated: f64,
    fast: f64,
    place: String,
    route: usize,
    /// Unknown where `auto` is itself a reference.
    auto: Option<f64>,
    has_reliable_reference: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut outcomes = Vec::new();
    println!("| Data set | Kind | Estimated error | True error | Where | Route | Its error | Reference |");
    println!("|--:|---|--:|--:|---|---|--:|---|");
    for index in (arguments.first..).take(arguments.data_sets) {
        let failure = |error| Error::other(format!("data set {index}: {error}"));
        let scenario = Scenario::new(arguments.seed, index).map_err(failure)?;
        let Arguments { effective_draws, seed, .. } = *arguments;
        let mut outcome = examine(&scenario, effective_draws, seed).map_err(failure)?;
        if UNCLEAR.contains(&outcome.fast) {
            outcome = examine(&scenario, LONGER * effective_draws, !seed).map_err(failure)?;
        }
        println!(
            "| {index} | {} | {:.3} | {:.3} | {} | {} | {} | {} |",
            scenario.description,
            outcome.estimated,
            outcome.fast,
            outcome.place,
            ROUTES[outcome.route],
            outcome.auto.map_or(String::new(), |error| format!("{error:.3}")),
            if outcome.has_reliable_reference { "reliable" } else { "not reliable" }
        );
        outcomes.extend(outcome.has_reliable_reference.then_some(outcome));
    }

    println!("\n| True error of the fast method | Passed | Failed |\n|---|--:|--:|");
    for (name, range) in
        [("Under 0.05", 0.0..0.05), ("0.05 to 0.10", 0.05..0.1), ("Over 0.10", 0.1..f64::MAX)]
    {
        let within = || outcomes.iter().filter(|outcome| range.contains(&outcome.fast));
        let passed = within().filter(|outcome| outcome.passes).count();
        println!("| {name} | {passed} | {} |", within().count() - passed);
    }
    println!("\n| Route of `auto` | Measured | Median error | Largest error |\n|---|--:|--:|--:|");
    for (route, name) in ROUTES.iter().enumerate().take(2) {
        let errors = || outcomes.iter().filter(|fit| fit.route == route).filter_map(|fit| fit.auto);
        let [median, largest] = [0.5, 1.0].map(|share| quantile(errors(), share));
        println!("| {name} | {} | {median:.3} | {largest:.3} |", errors().count());
    }
    Ok(())
}

fn examine(scenario: &Scenario, effective_draws: usize, seed: u64) -> placate::Result<Outcome> {
    let fit =
        |method, seed| scenario.model()?.fit(Options { method, seed, effective_draws, ..Options::default() });
    let (fast, auto) = (fit(Method::Laplace, seed)?, fit(Method::Auto, seed)?);
    let sample = |run: u64| fit(Method::Mcmc, seed.wrapping_add(run));
    let runs = match route(&auto) {
        1 if auto.model().size().fitted > MANY_ROWS => vec![],
        2 => vec![sample(1)?],
        _ => vec![sample(1)?, sample(2)?],
    };
    let references = [0, 1].map(|run| runs.get(run).unwrap_or(&auto));
    let (fast_error, place) = error(&fast, references);
    Ok(Outcome {
        passes: fast.verdict().reliable,
        estimated: fast.verdict().fast_error.unwrap_or(f64::NAN),
        fast: fast_error,
        place,
        route: route(&auto),
        auto: (runs.len() == 2).then(|| error(&auto, references).0),
        has_reliable_reference: references.iter().all(|run| run.verdict().reliable),
    })
}

/// The largest shift over the parameters and the rows, and where it is.
fn error(found: &Posterior, references: [&Posterior; 2]) -> (f64, String) {
    let names: Vec<&str> = found.parameters().map(|parameter| parameter.0).collect();
    let summaries = |posterior: &Posterior| -> Vec<Summary> {
        let rows = posterior.predictor().into_iter().map(|row| *row.1);
        posterior.parameters().map(|parameter| parameter.1).chain(rows).collect()
    };
    let [first, second] = references.map(|exact| -> Vec<f64> {
        summaries(found)
            .iter()
            .zip(summaries(exact))
            .flat_map(|(found, exact)| shifts(found, &exact))
            .collect()
    });
    let parts = names.iter().enumerate().map(|(k, name)| (*name, 5 * k..5 * k + 5));
    let measure = |(name, part): (&str, Range<usize>)| {
        let (shift, place) = largest_shift(&first[part.clone()], &second[part]);
        (shift, format!("{name}, {}", Summary::COLUMNS[place % 5]))
    };
    let all = parts.chain([("rows", 5 * names.len()..first.len())]).map(measure);
    all.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}

/// The largest of thousands of noisy shifts is mostly noise. So each of two independent runs says
/// which shift is the largest, and the other measures it. Also gives the first one's choice.
fn largest_shift(first: &[f64], second: &[f64]) -> (f64, usize) {
    let [a, b] = [first, second]
        .map(|run| (0..run.len()).max_by(|&i, &j| run[i].abs().total_cmp(&run[j].abs())).unwrap_or(0));
    ((first[a].signum() * second[a]).midpoint(second[b].signum() * first[b]).max(0.0), a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shift_counts_only_if_both_runs_see_it() {
        assert_eq!(largest_shift(&[0.25, 0.0, 0.0], &[0.0, 0.0, -0.25]).0, 0.0);
        assert_eq!(largest_shift(&[0.25, -0.75, 0.0], &[0.0, -0.25, 0.125]), (0.5, 1));
    }
}
