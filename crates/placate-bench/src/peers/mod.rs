//! `placate-bench peers`: the same models and data, fitted by other programs.

mod packages;
mod stan;

use std::collections::HashMap;
use std::io::{Error, Result};
use std::path::Path;

use clap::builder::PossibleValuesParser;

use crate::cases::CASES;
use crate::measure::rounded;
use crate::simulate::Data;

#[derive(clap::Args)]
pub struct Arguments {
    /// The cases and peers to run [default: every peer, on each case that it can fit]
    #[arg(value_parser = PossibleValuesParser::new(CASES.iter().map(|case| case.name).chain(peers())))]
    names: Vec<String>,
    #[command(flatten)]
    data: Data,
    /// Runs of placate to take the median of; each peer runs once
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Stop any run after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

fn peers() -> impl Iterator<Item = &'static str> {
    packages::PACKAGES.iter().map(|package| package.name).chain([stan::NAME])
}

impl Arguments {
    fn wants(&self, peer: &str) -> bool {
        let named = |peer: &str| self.names.iter().any(|name| name == peer);
        named(peer) || !peers().any(named)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    packages::compare(arguments)?;
    if arguments.wants(stan::NAME) { stan::compare(arguments) } else { Ok(()) }
}

/// The rows of a CSV file, each by its columns' names.
fn records(path: &Path) -> Result<Vec<HashMap<String, String>>> {
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_path(path)?;
    Ok(reader.deserialize().collect::<csv::Result<_>>()?)
}

/// The number in this column, in the row whose `name` is given.
fn cell(records: &[HashMap<String, String>], name: &str, column: &str) -> Result<f64> {
    let row = records.iter().find(|row| row.get("name").is_some_and(|own| own == name));
    let number = row.and_then(|row| row.get(column)?.parse().ok());
    number.ok_or_else(|| Error::other(format!("there is no {column} for {name}")))
}

/// Each of a peer's estimates, after the posterior median from the fit in this folder.
fn side_by_side<'a>(folder: &Path, theirs: impl IntoIterator<Item = (&'a str, f64)>) -> Result<String> {
    let ours = records(&folder.join("fit/parameters.csv"))?;
    let pair = |(name, theirs)| {
        Ok(format!("`{name}` {} / {}", rounded(cell(&ours, name, "q500")?), rounded(theirs)))
    };
    Ok(theirs.into_iter().map(pair).collect::<Result<Vec<_>>>()?.join(", "))
}
