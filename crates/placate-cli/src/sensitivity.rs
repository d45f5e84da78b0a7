//! `placate sensitivity`.

use std::path::PathBuf;

use placate::{Options, Result, Sensitivity};
use placate_io::{Record, Sheet, read_fit};

use crate::progress::Bar;
use crate::summary::{aligned, paragraphs};

/// A shift, in posterior sds, that could change what is concluded.
const NOTABLE: f64 = 0.3;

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
    let (posterior, bar) = (read_fit(&dir)?, Bar::new());
    crate::warn_if_unreliable(&posterior);
    let changes = posterior.sensitivity(Options {
        seed,
        progress: Some(&|progress| bar.show(progress)),
        ..Options::default()
    })?;
    drop(bar);
    let names: Vec<&str> = posterior.parameters().map(|parameter| parameter.0).collect();
    let direction = |change: &Sensitivity| if change.tighter { "tighter" } else { "looser" };
    let method = |change: &Sensitivity| if change.refitted { "refit" } else { "reweighting" };
    if csv {
        let row = &|row: usize, record: &mut Record| {
            let (change, index) = (&changes[row / names.len()], row % names.len());
            let texts =
                [&change.parameter, direction(change), &change.statement, method(change), names[index]];
            change.quantiles[index]
                .into_iter()
                .chain([change.shifts[index]])
                .fold(texts.into_iter().fold(record, Record::text), Record::number);
        };
        let header = &["prior", "direction", "statement", "method", "name", "q025", "q500", "q975", "shift"];
        return crate::print_sheet(&Sheet { file: "", header, rows: changes.len() * names.len(), row });
    }

    let fixed = posterior.coefficients().count();
    let most_moved = |change: &Sensitivity, among: std::ops::Range<usize>| {
        let most = among.max_by(|&a, &b| change.shifts[a].abs().total_cmp(&change.shifts[b].abs()));
        most.map_or(String::new(), |index| format!("{:+.2} {}", change.shifts[index], names[index]))
    };
    let row = |change: &Sensitivity| {
        let moved = [
            most_moved(change, 0..fixed),
            most_moved(change, fixed..names.len()),
            format!("{:.2}", change.row_shift),
        ];
        [&change.statement, direction(change)]
            .map(str::to_owned)
            .into_iter()
            .chain(moved)
            .chain([method(change).to_owned()])
            .collect()
    };
    let header =
        ["Under this prior", "", "fixed effect", "hyperparameter", "row", "by"].map(str::to_owned).to_vec();
    let table: Vec<Vec<String>> = [header].into_iter().chain(changes.iter().map(row)).collect();
    let is_moved = |&index: &usize| changes.iter().any(|change| change.shifts[index].abs() > NOTABLE);
    let mut moved: Vec<&str> = (0..names.len()).filter(is_moved).map(|index| names[index]).collect();
    moved.extend(changes.iter().any(|change| change.row_shift > NOTABLE).then_some("some rows"));
    let verdict = match &moved[..] {
        [] => format!("No conclusion moves by more than {NOTABLE} posterior sd."),
        _ => format!(
            "These depend on the priors, by more than {NOTABLE} posterior sd: {}. The rest do not.",
            moved.join(", ")
        ),
    };
    crate::print(&format!(
        "The largest shifts, in posterior sds\n\n{}{}",
        aligned(&table, false),
        paragraphs("Verdict", &[verdict])
    ))
}
