//! `placate sensitivity`.

use std::path::PathBuf;

use placate_front::{Job, Method, Options, Result};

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

pub fn run(Arguments { dir, csv, seed }: Arguments, job: &Job) -> Result<()> {
    let findings = crate::load(&dir)?.sensitivity(job.options(Method::Auto, seed))?;
    crate::print_findings(&findings, csv)
}
