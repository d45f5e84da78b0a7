//! `placate fit`.

use std::path::PathBuf;

use placate::{Options, Result, Specification};
use placate_io::{GraphFiles, check_fit_folder, read_table, write_fit};

use crate::progress::Bar;
use crate::{print, summary};

#[derive(clap::Args)]
pub struct Arguments {
    /// The model, such as "cases ~ age + offset(log(expected)) + bym2(area, graph='map.gal')"
    formula: String,
    /// The data: a CSV file with a header row
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    #[arg(long, value_name = "NAME", help = format!("The likelihood: {}", placate::families().join(", ")))]
    family: String,
    /// The link, if not the family's usual one: logit, probit or cloglog
    #[arg(long, value_name = "NAME")]
    link: Option<String>,
    /// A prior, such as "P(area.sd > 1) = 0.01" or "age ~ normal(0, 1)"; repeat for more
    #[arg(long = "prior", value_name = "STATEMENT")]
    priors: Vec<String>,
    /// A folder for parameters.csv, effects.csv and predictor.csv
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Leave out rows in which a predictor is missing, and do not refuse them
    #[arg(long)]
    drop_missing: bool,
}

pub fn run(Arguments { formula, data, family, link, priors, out, drop_missing }: Arguments) -> Result<()> {
    out.as_deref().map(check_fit_folder).transpose()?;
    let bar = Bar::new();
    let specification = Specification { formula, family, link, priors, drop_missing };
    let model = specification.build(&read_table(&data)?, &GraphFiles::default())?;
    let posterior = model.fit(Options { progress: Some(&|progress| bar.show(progress)) })?;
    out.map(|dir| write_fit(&dir, &posterior)).transpose()?;
    drop(bar);
    print(&summary::of_fit(&posterior))
}
