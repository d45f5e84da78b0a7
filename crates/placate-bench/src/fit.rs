//! `placate-bench fit`.

use std::io::Result;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use crate::cases::{CASES, Case, chosen};
use crate::simulate::Data;

#[derive(clap::Args)]
pub struct Arguments {
    /// The cases to run [default: all but country and million-areas]
    #[arg(value_parser = PossibleValuesParser::new(CASES.iter().map(|case| case.name)))]
    names: Vec<String>,
    #[command(flatten)]
    data: Data,
    /// Runs to take the median of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Fit nothing: write each case's data in a folder within this one, and print its command
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
}

pub fn run(Arguments { names, data, repeats, write }: &Arguments) -> Result<()> {
    if let Some(root) = write {
        return chosen(names).try_for_each(|case| keep(case, &root.join(case.name), *data));
    }
    println!("| Case | Model | Rows | 1 thread (s) | 2 threads (s) | Peak memory (MB) |");
    println!("|---|---|--:|--:|--:|--:|");
    for case in chosen(names) {
        let folder = tempfile::tempdir()?;
        let rows = case.simulate(folder.path(), *data)?;
        let time = |threads| case.fit(folder.path())?.with(["--threads", threads]).median(*repeats);
        let (one, two) = (time("1")?, time("2")?);
        println!(
            "| {} | {}, `{}` | {rows} | {:.3} | {:.3} | {:.0} |",
            case.name,
            case.family,
            case.formula.replace('|', "\\|"),
            one.seconds,
            two.seconds,
            one.megabytes.max(two.megabytes)
        );
    }
    Ok(())
}

fn keep(case: &Case, folder: &Path, data: Data) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    case.simulate(folder, data)?;
    println!("{}", case.fit(folder)?);
    Ok(())
}
