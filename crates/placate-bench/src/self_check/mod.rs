//! `placate-bench self-check`: the fast method's true error, beside its own estimate of it.

mod densities;
mod metropolis;
mod scenario;
mod small;

use std::io::{Error, Result};

use placate::{Method, Model, Options, Posterior, Route, Summary};

use crate::study::{ROUTES, quantile, route, shifts};
use scenario::Scenario;
use small::Small;

/// Above this many rows, quadrature is the reference wherever `auto` chooses it.
const MANY_ROWS: usize = 300;
/// Monte Carlo noise alone can give a larger error than this, so in a fit that passed it is measured afresh by longer runs.
const UNCLEAR: f64 = 0.08;
const LONGER: usize = 6;
/// The draws that Metropolis keeps for each effective one that is wanted, and the share of those that it must reach.
const METROPOLIS: (usize, f64) = (3, 0.15);

#[derive(clap::Args)]
pub struct Arguments {
    /// Small data sets of every family, against an independent sampler, in place of sparse binary and count data
    #[arg(long)]
    every_family: bool,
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

/// Each parameter's summary by name, and then all the rows' together.
type Summaries = Vec<(String, Vec<Summary>)>;

struct Outcome {
    description: String,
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
    let Arguments { every_family, effective_draws, seed, .. } = *arguments;
    let (examine, mut outcomes) = (if every_family { examine_small } else { examine_sparse }, Vec::new());
    println!("| Data set | Kind | Estimated error | True error | Where | Route | Its error | Reference |");
    println!("|--:|---|--:|--:|---|---|--:|---|");
    for index in (arguments.first..).take(arguments.data_sets) {
        let failure = |error| Error::other(format!("data set {index}: {error}"));
        let options = Options { seed, effective_draws, ..Options::default() };
        let mut outcome = examine(seed, index, options).map_err(failure)?;
        if outcome.fast > UNCLEAR && outcome.passes {
            let longer = Options { seed: !seed, effective_draws: LONGER * effective_draws, ..options };
            outcome = examine(seed, index, longer).map_err(failure)?;
        }
        println!(
            "| {index} | {} | {:.3} | {:.3} | {} | {} | {} | {} |",
            outcome.description,
            outcome.estimated,
            outcome.fast,
            outcome.place,
            ROUTES[outcome.route],
            outcome.auto.map_or(String::new(), |error| format!("{error:.3}")),
            if outcome.has_reliable_reference { "reliable" } else { "not reliable" }
        );
        outcomes.extend(outcome.has_reliable_reference.then_some(outcome));
    }
    print_totals(&outcomes);
    Ok(())
}

fn print_totals(outcomes: &[Outcome]) {
    println!("\n| True error of the fast method | Passed | Failed |\n|---|--:|--:|");
    for (name, range) in
        [("Under 0.05", 0.0..0.05), ("0.05 to 0.10", 0.05..0.1), ("Over 0.10", 0.1..f64::MAX)]
    {
        let within = || outcomes.iter().filter(|outcome| range.contains(&outcome.fast));
        let passed = within().filter(|outcome| outcome.passes).count();
        println!("| {name} | {passed} | {} |", within().count() - passed);
    }
    println!("\n| Route of `auto` | Measured | Median error | Largest error |\n|---|--:|--:|--:|");
    for (route, name) in ROUTES.iter().enumerate() {
        let errors = || outcomes.iter().filter(|fit| fit.route == route).filter_map(|fit| fit.auto);
        let [median, largest] = [0.5, 1.0].map(|share| quantile(errors(), share));
        println!("| {name} | {} | {median:.3} | {largest:.3} |", errors().count());
    }
}

/// The fits under `laplace` and `auto`.
fn fits(model: impl Fn() -> placate::Result<Model>, options: Options<'_>) -> placate::Result<[Posterior; 2]> {
    Ok([model()?.fit(Options { method: Method::Laplace, ..options })?, model()?.fit(options)?])
}

/// Against the library's own exact methods.
fn examine_sparse(seed: u64, index: usize, options: Options<'_>) -> placate::Result<Outcome> {
    let scenario = Scenario::new(seed, index)?;
    let [fast, auto] = fits(|| scenario.model(), options)?;
    let sample = |run: u64| {
        scenario.model()?.fit(Options {
            method: Method::Mcmc,
            seed: options.seed.wrapping_add(run),
            ..options
        })
    };
    let runs = match auto.verdict().route {
        Route::Quadrature if auto.model().size().fitted > MANY_ROWS => vec![],
        Route::Mcmc(_) => vec![sample(1)?],
        _ => vec![sample(1)?, sample(2)?],
    };
    let references = [0, 1].map(|run| runs.get(run).unwrap_or(&auto));
    let is_reliable = references.iter().all(|run| run.verdict().reliable);
    let outcome =
        Outcome::new(scenario.description, [&fast, &auto], &references.map(summaries_of), is_reliable);
    Ok(Outcome { auto: outcome.auto.filter(|_| runs.len() == 2), ..outcome })
}

/// Against [`metropolis`].
fn examine_small(seed: u64, index: usize, options: Options<'_>) -> placate::Result<Outcome> {
    let data = Small::new(seed, index)?;
    let ([fast, auto], draws) = (fits(|| data.model(), options)?, METROPOLIS.0 * options.effective_draws);
    let run = |run: u64| metropolis::sample(&data, fast.model(), draws, options.seed.wrapping_add(run));
    let (first, second) = rayon::join(|| run(1), || run(2));
    let is_reliable = first.1.min(second.1) > METROPOLIS.1 * options.effective_draws as f64;
    Ok(Outcome::new(data.description, [&fast, &auto], &[first.0, second.0], is_reliable))
}

impl Outcome {
    fn new(
        description: String,
        [fast, auto]: [&Posterior; 2],
        references: &[Summaries; 2],
        is_reliable: bool,
    ) -> Self {
        let (fast_error, place) = error(fast, references);
        Self {
            description,
            passes: fast.verdict().reliable,
            estimated: fast.verdict().fast_error.unwrap_or(f64::NAN),
            fast: fast_error,
            place,
            route: route(auto),
            auto: Some(error(auto, references).0),
            has_reliable_reference: is_reliable,
        }
    }
}

/// Degrees of freedom have no mean, so they are compared by their quantiles, on the log scale.
fn summaries<'a>(
    parameters: impl Iterator<Item = (&'a str, Summary)>,
    rows: impl Iterator<Item = Summary>,
) -> Summaries {
    let comparable = |(name, own): (&str, Summary)| {
        let logarithms =
            Summary { mean: 0.0, sd: 0.0, q025: own.q025.ln(), q500: own.q500.ln(), q975: own.q975.ln() };
        (name.to_owned(), vec![if name.ends_with(".dof") { logarithms } else { own }])
    };
    parameters.map(comparable).chain([("rows".to_owned(), rows.collect())]).collect()
}

fn summaries_of(posterior: &Posterior) -> Summaries {
    summaries(posterior.parameters(), posterior.predictor().into_iter().map(|row| *row.1))
}

/// The largest shift over the parameters and the rows, and where it is. A moment that does not exist has no shift.
fn error(posterior: &Posterior, references: &[Summaries; 2]) -> (f64, String) {
    let measure = |(name, found): &(String, Vec<Summary>)| {
        let [first, second] = references.each_ref().map(|reference| -> Option<Vec<f64>> {
            let exact = &reference.iter().find(|own| own.0 == *name)?.1;
            let all = found.iter().zip(exact).flat_map(|(found, exact)| shifts(found, exact));
            Some(all.map(|shift| if shift.is_nan() { 0.0 } else { shift }).collect())
        });
        let (shift, place) = largest_shift(&first?, &second?);
        Some((shift, format!("{name}, {}", Summary::COLUMNS[place % 5])))
    };
    summaries_of(posterior).iter().filter_map(measure).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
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
    fn the_reference_knows_every_family_and_agrees_with_an_exact_fit() {
        assert_eq!(densities::FAMILIES.map(|family| family.name)[..], placate::families()[..]);
        // A Gaussian likelihood with an autoregression.
        let outcome = examine_small(1, 28, Options { effective_draws: 1500, ..Options::default() }).unwrap();
        assert!(
            outcome.has_reliable_reference && outcome.fast < 0.1,
            "{} at {}",
            outcome.fast,
            outcome.place
        );
    }

    #[test]
    fn a_shift_counts_only_if_both_runs_see_it() {
        assert_eq!(largest_shift(&[0.25, 0.0, 0.0], &[0.0, 0.0, -0.25]).0, 0.0);
        assert_eq!(largest_shift(&[0.25, -0.75, 0.0], &[0.0, -0.25, 0.125]), (0.5, 1));
    }
}
