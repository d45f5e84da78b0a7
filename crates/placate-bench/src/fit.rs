//! `placate-bench fit`.

use std::io::Result;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use crate::cases::{CASES, Case, chosen};
use crate::measure::rounded;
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
    /// The numbers of threads to time
    #[arg(long, value_delimiter = ',', default_value = "1,2", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Vec<u16>,
    /// Fit nothing: write each case's data in a folder within this one, and print its command
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
}

pub fn run(Arguments { names, data, repeats, threads, write }: &Arguments) -> Result<()> {
    if let Some(root) = write {
        return chosen(names).try_for_each(|case| keep(case, &root.join(case.name), *data));
    }
    let heads: String = threads.iter().map(|count| format!(" Seconds on {count} |")).collect();
    println!("| Case | Model | Rows |{heads} Peak MB | Factorisations | Inverses | Their share on 1 |");
    println!("|---|---|{}", "--:|".repeat(threads.len() + 5));
    for case in chosen(names) {
        let folder = tempfile::tempdir()?;
        let rows = case.simulate(folder.path(), *data)?;
        let time = |count: &u16| {
            case.fit(folder.path())?.with(["--timing", "--threads"]).with([count]).median(*repeats)
        };
        let runs = threads.iter().map(time).collect::<Result<Vec<_>>>()?;
        let times: String = runs.iter().map(|run| format!(" {} |", rounded(run.seconds))).collect();
        let mut share = String::new();
        if let Some((_, run)) = threads.iter().zip(&runs).find(|(count, _)| **count == 1) {
            let sparse = run.value("seconds in factorisations")? + run.value("seconds in inverses")?;
            share = format!("{:.0}%", 100.0 * sparse / run.seconds);
        }
        println!(
            "| {} | {}, `{}` | {rows} |{times} {:.0} | {} | {} | {share} |",
            case.name,
            case.family,
            case.formula.replace('|', "\\|"),
            runs.iter().map(|run| run.megabytes).fold(0.0, f64::max),
            runs[0].value("factorisations")?,
            runs[0].value("inverses")?,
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
