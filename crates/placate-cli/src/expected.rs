//! `placate expected`.

use std::fs::File;
use std::path::PathBuf;

use placate::{Error, Reference, Result, Standardisation};
use placate_front::printable;
use placate_io::{Sheet, read_table};

use crate::print_sheet;

#[derive(clap::Args)]
pub struct Arguments {
    /// Cases and populations, with a row for each stratum of each group
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The column of observed counts
    #[arg(long, value_name = "COLUMN", default_value = "cases")]
    cases: String,
    /// The column of people, or person-years, at risk
    #[arg(long, value_name = "COLUMN", default_value = "population")]
    population: String,
    /// The columns that rates depend on, such as age,sex [default: one rate for everyone]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    strata: Vec<String>,
    /// The columns that make a row of the result, such as county,year
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', required = true)]
    by: Vec<String>,
    /// Reference rates: the strata, and `rate` or cases and population [default: the data's own]
    #[arg(long, value_name = "FILE")]
    rates: Option<PathBuf>,
    /// The number of people that `rate` refers to, such as 100000
    #[arg(long, value_name = "N", default_value_t = 1.0, requires = "rates")]
    per: f64,
    /// The CSV file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { data, cases, population, strata, by, rates, per, out }: Arguments) -> Result<()> {
    let is_result = |path| {
        read_table(path)
            .is_ok_and(|table| table.columns().last().is_some_and(|last| last.name() == "expected"))
    };
    let is_data = |path: &PathBuf| path.canonicalize().ok() == data.canonicalize().ok();
    if let Some(out) = out.as_ref().filter(|out| out.is_file() && (is_data(out) || !is_result(out))) {
        return Err(Error::input(format!("`{}` exists, and is not an earlier result", out.display()))
            .help("choose another name"));
    }
    let rates = rates.as_deref().map(read_table).transpose()?;
    let reference = rates.as_ref().map(|table| Reference { table, per });
    let expected = Standardisation { cases, population, strata, by }.apply(&read_table(&data)?, reference)?;
    expected.notes.iter().for_each(|note| eprintln!("warning: {}", printable(note)));

    let columns = expected.table.columns();
    let sheet = Sheet {
        file: "",
        header: &columns.iter().map(|column| column.name()).collect::<Vec<_>>(),
        rows: expected.table.rows(),
        row: &|row, record| {
            for column in columns {
                record.text(&column.cell(row));
            }
        },
    };
    let Some(out) = out else { return print_sheet(&sheet) };
    File::create(&out).and_then(|file| sheet.write(file)).map_err(|cause| {
        Error::input(format!("cannot write `{}`: {cause}", out.display()))
            .help("check that its folder exists")
    })
}
