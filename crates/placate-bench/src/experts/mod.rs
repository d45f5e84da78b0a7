//! `placate-bench experts`.

pub mod panel;

use std::fs;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};

use panel::{Design, airport, tree};

use crate::measure::Run;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Time pooling and a query
    Time,
    /// Compare the consensus and the simpler pools with a known truth
    Truth {
        /// Panels to simulate for each design
        #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
        panels: u64,
    },
    /// Write the bundled example's files in a folder
    Example { folder: PathBuf },
}

pub const POOL: [&str; 8] =
    ["experts", "pool", "--network", "network.csv", "--answers", "answers.csv", "--out", "pool"];
pub const USUAL: Design = Design { experts: 99, bias: 0.4, missing: 0.0, selective: false, smooth: true };

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Time => time(),
        Command::Truth { panels } => truth(panels),
        Command::Example { folder } => {
            Design { experts: 12, missing: 0.1, ..USUAL }.write(&folder, &airport(), true, 1)?;
            fs::rename(folder.join("answers.csv"), folder.join("cells.csv"))?;
            USUAL.write(&folder, &airport(), false, 1).map(drop)
        }
    }
}

fn time() -> Result<()> {
    println!("| Case | Seconds | Peak memory (MB) |\n|---|--:|--:|");
    let query = ["experts", "query", "pool", "legible", "--given", "wayfinding=no"];
    for (name, experts, nodes, cells, timed, repeats) in [
        ("Pool 99 experts by 49 nodes", 99, airport(), false, &POOL[..], 5),
        ("Query all 49 nodes' tables, 4,000 draws", 99, airport(), true, &query[..], 5),
        ("Pool 1,000 experts by 500 cells", 1000, tree(203), true, &POOL[..], 1),
    ] {
        let folder = tempfile::tempdir()?;
        Design { experts, ..USUAL }.write(folder.path(), &nodes, cells, 1)?;
        if timed != POOL {
            Run::placate(folder.path())?.with(POOL).once()?;
        }
        let found = Run::placate(folder.path())?.with(timed).median(repeats)?;
        println!("| {name} | {:.3} | {:.0} |", found.seconds, found.megabytes);
    }
    Ok(())
}

fn truth(panels: u64) -> Result<()> {
    println!("| Panel | Coverage | Error | Linear pool | Log pool | Beta regression | Its coverage |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let gappy = Design { experts: 20, bias: 0.6, missing: 0.4, ..USUAL };
    for (name, design) in [
        ("99 experts, bias sd 0.4", USUAL),
        ("20 experts, bias sd 0.6, 40% missing at random", gappy),
        ("The same, missing according to bias", Design { selective: true, ..gappy }),
        ("20 experts, no bias, no structure", Design { bias: 0.0, missing: 0.0, smooth: false, ..gappy }),
    ] {
        let (folder, mut scores) = (tempfile::tempdir()?, Vec::new());
        for seed in 1..=panels {
            let truth = design.write(folder.path(), &airport(), false, seed)?;
            Run::placate(folder.path())?.with(POOL).once()?;
            scores.extend(score(&folder.path().join("pool/consensus.csv"), &truth)?);
        }
        let mean = |k: usize| scores.iter().map(|own| own[k]).sum::<f64>() / scores.len() as f64;
        let errors = [1, 2, 3, 4].map(|k| format!("{:.4}", mean(k).sqrt())).join(" | ");
        println!("| {name} | {:.3} | {errors} | {:.3} |", mean(0), mean(5));
    }
    Ok(())
}

/// For each node: whether the consensus covers, each pool's squared error, and whether the Beta regression covers.
fn score(consensus: &Path, truth: &[f64]) -> Result<Vec<[f64; 6]>> {
    let text = fs::read_to_string(consensus)?;
    let header: Vec<&str> = text.lines().take(1).flat_map(|line| line.split(',')).collect();
    let rows: Vec<&str> = text.lines().filter(|line| line.contains(",yes,")).collect();
    if rows.len() != truth.len() {
        return Err(Error::other("some node has no consensus"));
    }
    let score = |(row, &truth): (&&str, &f64)| {
        let cell =
            |name| header.iter().zip(row.split(',')).find(|cell| *cell.0 == name)?.1.parse::<f64>().ok();
        let covers = |low, high| Some(f64::from(cell(low)? <= truth && truth <= cell(high)?));
        let error = |name| Some((cell(name)? - truth).powi(2));
        Some([
            covers("q025", "q975")?,
            error("q500")?,
            error("linear_pool")?,
            error("log_pool")?,
            error("beta_regression")?,
            covers("beta_q025", "beta_q975")?,
        ])
    };
    rows.iter()
        .zip(truth)
        .map(score)
        .collect::<Option<_>>()
        .ok_or_else(|| Error::other("the consensus lacks a column"))
}
