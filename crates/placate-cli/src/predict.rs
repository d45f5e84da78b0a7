//! `placate predict`.

use std::path::PathBuf;

use placate::{Contrast, Key, Prediction, Request, Result, Scale, Summary};
use placate_io::{Record, Sheet, read_fit, read_table};

use crate::print_sheet;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `placate fit --out` wrote
    dir: PathBuf,
    /// The rows to predict [default: those of the fit]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// mean: the expected response; rate: that without the offset; link: the linear predictor;
    /// observation: a new response
    #[arg(long, value_name = "NAME", default_value = "mean")]
    scale: Scale,
    /// Add the probability of exceeding this, as the column `exceed`
    #[arg(long, value_name = "C", allow_hyphen_values = true)]
    exceed: Option<f64>,
    /// Combine the rows that share this column's value, draw by draw; repeat for more columns. Means and
    /// observations are added up; rates are averaged by exposure
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    /// Weigh each row in its group by this column
    #[arg(long, value_name = "COLUMN", requires = "by")]
    weights: Option<String>,
    /// Average means and observations within each group, and do not add them up
    #[arg(long, requires = "by")]
    average: bool,
    /// Compare with these rows: one, or one for each row or group
    #[arg(long, value_name = "FILE")]
    versus: Option<PathBuf>,
    /// difference or ratio [default: ratio for rates, else difference]
    #[arg(long, value_name = "NAME", requires = "versus")]
    contrast: Option<Contrast>,
    /// Seeds the draws that groups, contrasts and observations are made from
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub fn run(
    Arguments { dir, data, scale, exceed, by, weights, average, versus, contrast, seed }: Arguments,
) -> Result<()> {
    let posterior = read_fit(&dir)?;
    crate::warn_if_unreliable(&posterior);
    let (data, versus) =
        (data.as_deref().map(read_table).transpose()?, versus.as_deref().map(read_table).transpose()?);
    let (data, versus, weights) = (data.as_ref(), versus.as_ref(), weights.as_deref());
    let keys = by.iter().map(String::as_str).chain(by.is_empty().then_some("row"));
    let mut header: Vec<&str> = keys.chain(Summary::COLUMNS).chain(exceed.map(|_| "exceed")).collect();
    posterior.predict(
        &Request { data, scale, exceed, by: &by, weights, average, versus, contrast, seed },
        |batch| {
            let row = &|row: usize, record: &mut Record| {
                let Prediction { key, summary, exceed } = &batch[row];
                let record = match key {
                    Key::Row(number) => record.integer(*number),
                    Key::Group(labels) => labels.iter().fold(record, |record, label| record.text(label)),
                };
                summary.values().into_iter().chain(*exceed).fold(record, Record::number);
            };
            print_sheet(&Sheet { file: "", header: &std::mem::take(&mut header), rows: batch.len(), row })
        },
    )
}
