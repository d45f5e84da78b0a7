//! Fits ranked by how well they predict rows that are left out.

use placate::{Error, HeldOut, Result, Standing};
use placate_io::Frame;

use crate::summary::{aligned, paragraphs};
use crate::wait::extent;
use crate::watch::begin;
use crate::{Findings, Fit};

const COLUMNS: [&str; 9] = [
    "fit",
    "loo",
    "loo_se",
    "difference",
    "difference_se",
    "waic",
    "dic",
    "log_evidence",
    "log_bayes_factor",
];

/// Ranks named fits of the same responses, the best first.
///
/// # Errors
/// If there are none, or as for [`placate::compare`].
pub fn compare(named: &[(String, Fit)]) -> Result<Findings> {
    let Some(largest) = named.iter().map(|(_, fit)| fit.model().size()).max_by_key(|size| size.factor) else {
        return Err(Error::input("there are no fits to compare").help("give two or more"));
    };
    begin("comparing", extent("the largest model", largest));
    let (names, fits): (Vec<_>, Vec<_>) = named.iter().cloned().unzip();
    let standings =
        placate::compare(&named.iter().map(|(name, fit)| (name.as_str(), &**fit)).collect::<Vec<_>>())?;
    let numbers = |Standing { fit, scores, difference, ln_bayes_factor }: &Standing| {
        let (loo, error) = HeldOut::total(&scores.leave_one_out);
        [
            loo,
            error,
            difference.0,
            difference.1,
            scores.waic.value,
            scores.dic.value,
            fits[*fit].ln_marginal_likelihood(),
            *ln_bayes_factor,
        ]
    };
    let table = Frame::new(&COLUMNS, standings.len(), |row, record| {
        record.text(&names[standings[row].fit]).numbers(numbers(&standings[row]));
    });

    let row = |standing: &Standing| {
        [names[standing.fit].clone()]
            .into_iter()
            .chain(numbers(standing).map(|value| format!("{value:.1}")))
            .collect()
    };
    let lines: Vec<Vec<String>> =
        [COLUMNS.map(str::to_owned).to_vec()].into_iter().chain(standings.iter().map(row)).collect();
    // Below 4, a difference's standard error is itself too uncertain to lean on.
    let close =
        standings[1..].iter().filter(|other| -other.difference.0 < (2.0 * other.difference.1).max(4.0));
    let (best, close) =
        (&names[standings[0].fit], close.map(|other| names[other.fit].as_str()).collect::<Vec<_>>());
    let verdict = match (&close[..], standings.len()) {
        (_, 1) => Vec::new(),
        ([], _) => vec![format!("{best} predicts left-out rows best, by more than two standard errors.")],
        _ => vec![format!(
            "{best} has the best leave-one-out score, but the data do not tell it from {}.",
            close.join(", ")
        )],
    };
    Ok(Findings { table, text: aligned(&lines, true) + &paragraphs("Verdict", &verdict) })
}
