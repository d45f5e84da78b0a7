//! `placate sensitivity`.

use std::path::PathBuf;

use placate_front::{Options, Result};

use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `placate fit --out` wrote
    dir: PathBuf,
    /// Print every parameter under every changed prior, as CSV
    #[arg(long)]
    csv: bool,
    /// Seeds the draws that are reweighted
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

pub fn run(Arguments { dir, csv, seed }: Arguments) -> Result<()> {
    let (fit, bar) = (crate::load(&dir)?, Bar::new());
    let findings = fit.sensitivity(Options {
        seed,
        progress: Some(&|progress| bar.show(progress)),
        ..Options::default()
    })?;
    drop(bar);
    crate::print_findings(&findings, csv)
}
