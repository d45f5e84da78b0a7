//! How far conclusions move when each prior is made tighter or looser.

use placate::{Options, Posterior, Result, Sensitivity};
use placate_io::Frame;

use crate::summary::{aligned, paragraphs};
use crate::{Findings, Fit};

/// A shift, in posterior sds, that could change what is concluded.
const NOTABLE: f64 = 0.3;

impl Fit {
    /// Every parameter under every changed prior, and the largest shifts.
    ///
    /// # Errors
    /// As for [`Posterior::sensitivity`].
    pub fn sensitivity(&self, options: Options<'_>) -> Result<Findings> {
        self.announce("varying the priors");
        let changes = self.0.sensitivity(options)?;
        let names: Vec<&str> = self.0.parameters().map(|parameter| parameter.0).collect();
        let header = &["prior", "direction", "statement", "method", "name", "q025", "q500", "q975", "shift"];
        let table = Frame::new(header, changes.len() * names.len(), |row, record| {
            let (change, index) = (&changes[row / names.len()], row % names.len());
            record
                .text(&change.parameter)
                .text(direction(change))
                .text(&change.statement)
                .text(method(change));
            record.text(names[index]).numbers(change.quantiles[index]).number(change.shifts[index]);
        });
        Ok(Findings { table, text: largest_shifts(self, &names, &changes) })
    }
}

fn direction(change: &Sensitivity) -> &'static str {
    if change.tighter { "tighter" } else { "looser" }
}

fn method(change: &Sensitivity) -> &'static str {
    if change.refitted { "refit" } else { "reweighting" }
}

fn largest_shifts(posterior: &Posterior, names: &[&str], changes: &[Sensitivity]) -> String {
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
    format!(
        "The largest shifts, in posterior sds\n\n{}{}",
        aligned(&table, false),
        paragraphs("Verdict", &[verdict])
    )
}
