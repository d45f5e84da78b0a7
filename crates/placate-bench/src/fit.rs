//! `placate-bench fit`.

use std::fs::File;
use std::io::{BufRead, BufReader, Error, Result};

use crate::cases::CASES;
use crate::measure::measure;
use crate::simulate::Simulation;

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the cases whose names contain one of these
    names: Vec<String>,
    /// Multiplies the rows and levels of the simulated data
    #[arg(long, default_value_t = 1.0, value_parser = scale)]
    scale: f64,
    /// Runs to take the median of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Seeds the simulated data
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn scale(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|scale| *scale > 0.0 && *scale <= 100.0)
        .ok_or("it must be above 0, and at most 100")
}

pub fn run(Arguments { names, scale, repeats, seed }: &Arguments) -> Result<()> {
    if let Some(name) = names.iter().find(|name| !CASES.iter().any(|case| case.name.contains(*name))) {
        let known: Vec<_> = CASES.iter().map(|case| case.name).collect();
        return Err(Error::other(format!("no case matches `{name}`; they are {}", known.join(", "))));
    }
    println!("| Case | Model | Rows | 1 thread (s) | 2 threads (s) | Peak memory (MB) |");
    println!("|---|---|--:|--:|--:|--:|");
    for case in
        CASES.iter().filter(|case| names.is_empty() || names.iter().any(|name| case.name.contains(name)))
    {
        let folder = tempfile::tempdir()?;
        (case.write)(&mut Simulation::new(folder.path(), *scale, *seed))?;
        let rows = BufReader::new(File::open(folder.path().join("data.csv"))?).lines().count() - 1;
        let fit = ["fit", case.formula, "--data", "data.csv", "--family", case.family, "--out", "fit"];
        let time = |threads| measure(folder.path(), &[&fit[..], &["--threads", threads]].concat(), *repeats);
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
