//! `placate draws`.

use std::path::PathBuf;

use placate::{Error, Result};
use placate_io::{Record, Sheet, read_fit};

/// The most numbers that are exported at once.
const MOST_VALUES: usize = 200_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `placate fit --out` wrote
    dir: PathBuf,
    /// How many draws
    #[arg(long, value_name = "N", default_value_t = 4000)]
    count: usize,
    /// Add a column `term[level]` for every effect
    #[arg(long)]
    effects: bool,
    /// Add a column `row[N]` for every row's linear predictor
    #[arg(long)]
    predictor: bool,
    /// Fixes the draws
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub fn run(Arguments { dir, count, effects, predictor, seed }: Arguments) -> Result<()> {
    let posterior = read_fit(&dir)?;
    crate::warn_if_unreliable(&posterior);
    let mut header: Vec<String> = ["draw"]
        .into_iter()
        .chain(posterior.parameters().map(|parameter| parameter.0))
        .map(str::to_owned)
        .collect();
    for term in posterior.effects().filter(|_| effects) {
        header.extend(term.levels.iter().map(|level| format!("{}[{level}]", term.term)));
    }
    header.extend(
        posterior.predictor().into_iter().filter(|_| predictor).map(|(number, _)| format!("row[{number}]")),
    );
    if count.saturating_mul(header.len().max(100)) > MOST_VALUES {
        return Err(Error::input(format!("{count} draws of {} columns are too many", header.len()))
            .help(format!("ask for {} or fewer with --count", MOST_VALUES / header.len().max(100))));
    }

    let mut rows = vec![Vec::new(); count];
    posterior.draws(count, seed, |draw| {
        let row = &mut rows[draw.index];
        row.extend(draw.parameters().map(|parameter| parameter.1));
        row.extend(draw.effects().filter(|_| effects).flat_map(|term| term.2));
        if predictor {
            row.extend(draw.predictor());
        }
    })?;
    let row = &|row: usize, record: &mut Record| {
        _ = rows[row].iter().copied().fold(record.integer(row + 1), Record::number)
    };
    crate::print_sheet(&Sheet {
        file: "",
        header: &header.iter().map(String::as_str).collect::<Vec<_>>(),
        rows: count,
        row,
    })
}
