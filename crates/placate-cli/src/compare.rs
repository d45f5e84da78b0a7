//! `placate compare`.

use std::path::PathBuf;

use placate::{HeldOut, Posterior, Result, Standing, compare};
use placate_io::{Record, Sheet, read_fit};

use crate::summary::{aligned, paragraphs};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders that `placate fit --out` wrote, of the same responses
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Print CSV, and not a table to read
    #[arg(long)]
    csv: bool,
}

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

pub fn run(Arguments { dirs, csv }: Arguments) -> Result<()> {
    let names: Vec<String> = dirs.iter().map(|dir| dir.display().to_string()).collect();
    let fits: Vec<Posterior> = dirs.iter().map(|dir| read_fit(dir)).collect::<Result<_>>()?;
    fits.iter().for_each(crate::warn_if_unreliable);
    let standings = compare(&names.iter().map(String::as_str).zip(&fits).collect::<Vec<_>>())?;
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
    if csv {
        let row = &|row: usize, record: &mut Record| {
            _ = numbers(&standings[row])
                .into_iter()
                .fold(record.text(&names[standings[row].fit]), Record::number)
        };
        return crate::print_sheet(&Sheet { file: "", header: &COLUMNS, rows: standings.len(), row });
    }

    let row = |standing: &Standing| {
        [names[standing.fit].clone()]
            .into_iter()
            .chain(numbers(standing).map(|value| format!("{value:.1}")))
            .collect()
    };
    let table: Vec<Vec<String>> =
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
    crate::print(&(aligned(&table, true) + &paragraphs("Verdict", &verdict)))
}
