//! `placate compare`.

use std::path::PathBuf;

use placate_front::{Result, compare};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders that `placate fit --out` wrote, of the same responses
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Print CSV, and not a table to read
    #[arg(long)]
    csv: bool,
}

pub fn run(Arguments { dirs, csv }: Arguments) -> Result<()> {
    let named = dirs.iter().map(|dir| Ok((dir.display().to_string(), crate::load(dir)?)));
    crate::print_findings(&compare(&named.collect::<Result<Vec<_>>>()?)?, csv)
}
