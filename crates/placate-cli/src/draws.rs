//! `placate draws`.

use std::path::PathBuf;

use placate_front::{Draws, Result};
use placate_io::{Record, Sheet};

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
    let Draws { names, values } = crate::load(&dir)?.draws(count, effects, predictor, seed)?;
    let header: Vec<&str> = ["draw"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let row = &|row: usize, record: &mut Record| {
        record.integer(row + 1).numbers(values[row * names.len()..][..names.len()].iter().copied());
    };
    crate::print_sheet(&Sheet { file: "", header: &header, rows: count, row })
}
