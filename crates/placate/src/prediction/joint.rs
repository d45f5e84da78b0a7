//! Predictions from joint draws: of groups, contrasts and new observations.

use std::collections::HashMap;

use rayon::prelude::*;

use super::extend::Extended;
use super::outputs::Outputs;
use super::support::{Support, TAIL};
use super::{Contrast, Key, Prediction, Request, Scale};
use crate::family::Hypers;
use crate::marginal::summarise_draws;
use crate::math::random_stream;
use crate::{Error, Result};

const DRAWS: usize = 8000;
const FEWEST_DRAWS: usize = 1000;
/// The draws that are turned into outputs together.
const GATHERED: usize = 32;
/// The most values that are held at once, over all draws.
const MEMORY: usize = 60_000_000;
/// The single rows that are predicted together.
pub(super) const BATCH: usize = 20_000;

pub(super) fn predict(
    extended: &Extended<'_>,
    request: &Request<'_>,
    support: &Support,
) -> Result<Vec<Prediction>> {
    let (posterior, model) = (extended.posterior(), &*extended.posterior().model);
    let system = model.system()?;
    let sets: Vec<Outputs<'_>> = extended
        .sets
        .iter()
        .map(|(table, targets)| Outputs::new(model, table, targets, request))
        .collect::<Result<_>>()?;
    let (keys, partners) =
        (&sets[0].keys, sets.get(1).map(|other| partners(&sets[0].keys, &other.keys)).transpose()?);
    let count =
        (MEMORY / keys.len().max(1)).min(DRAWS).min((40 * MEMORY / system.targets()).max(FEWEST_DRAWS));
    if count < FEWEST_DRAWS {
        return Err(Error::input(format!(
            "{} groups or contrasts are asked for, and the limit is {}",
            keys.len(),
            MEMORY / FEWEST_DRAWS
        ))
        .help("predict them in parts"));
    }
    let contrast = request.contrast.unwrap_or(if request.scale == Scale::Rate {
        Contrast::Ratio
    } else {
        Contrast::Difference
    });

    let outputs = |(index, hypers, targets): (usize, Hypers, Vec<f64>)| {
        let mut rng = random_stream(request.seed ^ 1 << 63, index as u64);
        let mut totals = |set: &Outputs<'_>| set.totals(system, &targets, hypers, support, &mut rng);
        let (mut values, mut beyond) = totals(&sets[0]);
        if let Some(partners) = &partners {
            let (others, others_beyond) = totals(&sets[1]);
            for ((value, beyond), &partner) in values.iter_mut().zip(&mut beyond).zip(partners) {
                *value = if contrast == Contrast::Ratio {
                    *value / others[partner]
                } else {
                    *value - others[partner]
                };
                *beyond |= others_beyond[partner];
            }
        }
        (index, values, beyond)
    };
    // Draws arrive one at a time, and are gathered so that every thread has rows to work on.
    let (mut draws, mut waiting) = (Vec::with_capacity(count), Vec::new());
    posterior.draws_to_summarise(count, request.seed, |draw| {
        waiting.push((draw.index, draw.family_values(), draw.targets));
        if waiting.len() == GATHERED || draws.len() + waiting.len() == count {
            draws.par_extend(waiting.par_drain(..).map(outputs));
        }
    })?;
    draws.sort_unstable_by_key(|draw| draw.0);
    let summarise = |(output, key): (usize, &Key)| {
        let mut values: Vec<f64> = draws.iter().map(|draw| draw.1[output]).collect();
        let exceed = request
            .exceed
            .map(|threshold| values.iter().filter(|&&value| value > threshold).count() as f64 / count as f64);
        let unsupported =
            draws.iter().filter(|draw| draw.2[output]).count() as f64 > 2.0 * TAIL * count as f64;
        Prediction { key: key.clone(), summary: summarise_draws(&mut values), exceed, unsupported }
    };
    Ok(keys.par_iter().enumerate().map(summarise).collect())
}

/// What each output is compared with: the only other one, or that with the same row number or group.
fn partners(keys: &[Key], others: &[Key]) -> Result<Vec<usize>> {
    if others.len() == 1 {
        return Ok(vec![0; keys.len()]);
    }
    let positions: HashMap<&Key, usize> = others.iter().zip(0..).collect();
    let absent = |key: &Key| {
        let which = match key {
            Key::Row(number) => format!("row {number}"),
            Key::Group(labels) => format!("group `{}`", labels.join(", ")),
        };
        Error::input(format!("{which} is in only one of the two sets that are compared"))
            .help("give the second set one row or group, or the same ones as the first")
    };
    let found: Vec<usize> = keys
        .iter()
        .map(|key| positions.get(key).copied().ok_or_else(|| absent(key)))
        .collect::<Result<_>>()?;
    match (others.len() > keys.len()).then(|| others.iter().find(|key| !keys.contains(key))).flatten() {
        Some(extra) => Err(absent(extra)),
        None => Ok(found),
    }
}
