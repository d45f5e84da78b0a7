//! `placate-bench calibrate`: simulation-based calibration.
//!
//! If the truth is drawn from the prior and the data from the truth, the truth is one more draw from the
//! exact posterior, so its rank among the computed draws is uniform.

mod bands;
mod models;

use std::io::{Error, Result};

use placate::{Draw, Model, Options, Posterior, Summary};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::study::{Setting, covers, percent, route};
use bands::Bands;
use models::subjects;

const DRAWS: usize = 99;
/// A model whose p-value is below this has left its simultaneous 99% bands.
const SIGNIFICANCE: f64 = 0.01;
/// A wide prior on a log scale can give responses that no one would meet. Ranks are uniform given any
/// data set, so setting some aside by their responses alone biases nothing.
const LARGEST_RESPONSE: f64 = 1e6;

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the models whose family or term contains one of these
    names: Vec<String>,
    /// Leave out the models whose family or term contains this; repeat for more
    #[arg(long, value_name = "NAME")]
    except: Vec<String>,
    /// Simulations for each model
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u16).range(20..=20_000))]
    simulations: u16,
    /// Seeds the simulations
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// One fit, against its truth.
struct Trial {
    ranks: Vec<usize>,
    covered: Vec<bool>,
    route: usize,
    reliable: bool,
}

struct Calibration {
    trials: Vec<Trial>,
    /// The simulations whose fit ended in an error.
    failures: Vec<String>,
    /// Over all quantities, by Bonferroni's bound.
    p_value: f64,
    worst: String,
}

pub fn run(Arguments { names, except, simulations, seed }: &Arguments) -> Result<()> {
    let mut subjects = subjects();
    if let Some(name) = names.iter().find(|name| !subjects.iter().any(|model| model.name().contains(*name))) {
        let known: Vec<_> = subjects.iter().map(|subject| subject.name()).collect();
        return Err(Error::other(format!("no model matches `{name}`; they are {}", known.join("; "))));
    }
    subjects.retain(|subject| names.is_empty() || names.iter().any(|name| subject.name().contains(name)));
    subjects.retain(|subject| !except.iter().any(|name| subject.name().contains(name)));
    println!(
        "| Family | Term | Fits | In bands | p | Least uniform | Coverage (%) | Its range | Fast, corrected, quadrature, MCMC (%) | Not reliable |"
    );
    println!("|---|---|--:|---|--:|---|--:|--:|--:|--:|");
    let mut missed = Vec::new();
    for subject in subjects {
        let failure = |error| Error::other(format!("{}: {error}", subject.name()));
        let (setting, prior) = subject.stated().map_err(failure)?;
        let found = calibrate(&prior, &setting, usize::from(*simulations), *seed).map_err(failure)?;
        found.failures.iter().for_each(|failure| eprintln!("{}: {failure}", subject.name()));
        println!("| {} | `{}` | {} |", subject.family, subject.term.replace('|', "\\|"), found.cells());
        missed.extend((found.p_value < SIGNIFICANCE || !found.failures.is_empty()).then(|| subject.name()));
    }
    if missed.is_empty() {
        Ok(())
    } else {
        Err(Error::other(format!("outside the bands, or not always fitted: {}", missed.join("; "))))
    }
}

impl Calibration {
    fn cells(&self) -> String {
        let trials = || self.trials.iter();
        let each = (0..self.trials[0].covered.len())
            .map(|k| percent(trials().map(|trial| trial.covered.get(k) == Some(&true))));
        let [fast, corrected, quadrature, mcmc] =
            [0, 1, 2, 3].map(|route| percent(trials().map(|fit| fit.route == route)));
        format!(
            "{} | {} | {:.3} | `{}` | {:.1} | {:.1}–{:.1} | {fast:.0}, {corrected:.0}, {quadrature:.0}, {mcmc:.0} | {}",
            self.trials.len(),
            if self.p_value < SIGNIFICANCE { "NO" } else { "yes" },
            self.p_value,
            self.worst,
            percent(trials().flat_map(|trial| trial.covered.iter().copied())),
            each.clone().fold(100.0, f64::min),
            each.fold(0.0, f64::max),
            trials().filter(|trial| !trial.reliable).count()
        )
    }
}

/// Simulates from `prior`, and fits in `setting`.
fn calibrate(prior: &Model, setting: &Setting, count: usize, seed: u64) -> placate::Result<Calibration> {
    let (mut names, mut simulated) = (Vec::new(), Vec::new());
    prior.prior_draws(2 * count, seed, |draw| {
        let (y, truth): (_, Vec<f64>) = (draw.responses(seed), drawn(&draw).map(|value| value.1).collect());
        if simulated.len() < count
            && y.iter().all(|y| y.abs() <= LARGEST_RESPONSE)
            && let Ok(model) = setting.build(&y)
        {
            names = drawn(&draw).map(|value| value.0).collect();
            simulated.push((draw.index, model, truth));
        }
    });
    let fit = |(index, model, truth): (usize, Model, Vec<f64>)| {
        // Any seed will do but the one that drew the truth.
        let own = seed.wrapping_add(1 + index as u64);
        trial(model, &truth, own).map_err(|error| format!("simulation {index}: {error}"))
    };
    let outcomes: Vec<_> = simulated.into_par_iter().map(fit).collect();
    let failures = outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()).collect();
    let trials: Vec<Trial> = outcomes.into_iter().flatten().collect();
    if trials.is_empty() {
        return Err(placate::Error::failure("no simulated data set could be fitted"));
    }

    let (bands, quantities) = (Bands::new(trials.len(), DRAWS + 1), names.len() as f64);
    let level = |k: usize| bands.level(&trials.iter().map(|trial| trial.ranks[k]).collect::<Vec<_>>());
    let (level, worst) =
        (0..names.len()).map(|k| (level(k), k)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let p_value = (quantities * bands.p_value(level)).min(1.0);
    Ok(Calibration { trials, failures, p_value, worst: names.swap_remove(worst) })
}

fn trial(model: Model, truth: &[f64], seed: u64) -> placate::Result<Trial> {
    let posterior = model.fit(Options { seed, effective_draws: 4 * DRAWS, ..Options::default() })?;
    let (mut below, mut tied) = (vec![0; truth.len()], vec![0; truth.len()]);
    posterior.draws(DRAWS, !seed, |draw| {
        for (k, (_, value)) in drawn(&draw).enumerate() {
            below[k] += usize::from(value < truth[k]);
            tied[k] += usize::from(value == truth[k]);
        }
    })?;
    // A fixed value ties with every draw, and has no interval to cover it.
    let (mut rng, summaries) = (ChaCha8Rng::seed_from_u64(seed.rotate_left(32)), tabled(&posterior));
    let uncertain = summaries.iter().zip(truth).filter(|(summary, _)| summary.q975 > summary.q025);
    Ok(Trial {
        ranks: below.iter().zip(tied).map(|(below, tied)| below + rng.random_range(0..=tied)).collect(),
        covered: uncertain.map(|(summary, &truth)| covers(summary, truth)).collect(),
        route: route(&posterior),
        reliable: posterior.verdict().reliable,
    })
}

/// The effects of a term, or the rows, that are ranked: the first, and one inside.
fn watched(count: usize) -> [usize; 2] {
    [0, 2 * count / 3]
}

/// Effective degrees of freedom depend on the data as well as on the sd, which is ranked in their place.
fn is_ranked<T>((name, _): &(&str, T)) -> bool {
    !name.ends_with(".edf")
}

/// Every parameter, and the watched effects and rows.
fn drawn(draw: &Draw<'_>) -> impl Iterator<Item = (String, f64)> {
    let mut values: Vec<_> =
        draw.parameters().filter(is_ranked).map(|(name, value)| (name.to_owned(), value)).collect();
    for (term, levels, effects) in draw.effects() {
        values.extend(watched(levels.len()).map(|k| (format!("{term}[{}]", levels[k]), effects[k])));
    }
    let rows = draw.predictor();
    values.into_iter().chain(watched(rows.len()).map(|k| (format!("row {}", k + 1), rows[k])))
}

/// The tables' summaries of what is [`drawn`].
fn tabled(posterior: &Posterior) -> Vec<Summary> {
    let mut summaries: Vec<_> =
        posterior.parameters().filter(is_ranked).map(|parameter| parameter.1).collect();
    for effects in posterior.effects() {
        summaries.extend(watched(effects.levels.len()).map(|k| effects.summaries[k]));
    }
    let rows = posterior.predictor();
    summaries.extend(watched(rows.len()).map(|k| *rows[k].1));
    summaries
}

#[cfg(test)]
mod tests {
    use super::models::Subject;
    use super::*;

    #[test]
    fn every_family_and_term_is_calibrated() {
        let subjects = subjects();
        for subject in &subjects {
            let (setting, prior) = subject.stated().unwrap();
            // The slow models are only shown to fit. `placate-bench calibrate` tests their ranks.
            let found = calibrate(&prior, &setting, if prior.size().hyperparameters > 3 { 2 } else { 20 }, 1)
                .unwrap();
            assert_eq!(found.failures, [""; 0], "{}", subject.name());
            // The bands are simultaneous over the models too, so that adding some raises no false alarm.
            let is_inside = found.p_value >= SIGNIFICANCE / subjects.len() as f64;
            assert!(is_inside, "{}: {}", subject.name(), found.cells());
        }
    }

    #[test]
    fn a_misstated_prior_is_caught() {
        let (mut setting, prior) = Subject { family: "poisson", term: "(1 | group)" }.stated().unwrap();
        assert!(calibrate(&prior, &setting, 200, 1).unwrap().p_value >= SIGNIFICANCE);
        *setting.specification.priors.last_mut().unwrap() = "P(group.sd > 1.5) = 0.01".to_owned();
        let found = calibrate(&prior, &setting, 200, 1).unwrap();
        assert!(found.p_value < SIGNIFICANCE && found.worst == "group.sd", "{}", found.cells());
    }
}
