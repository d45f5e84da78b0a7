//! The three tables of a fit.

use std::path::Path;

use placate::{Posterior, Result, Summary};

use super::folder::{check_folder, check_replaceable, write_folder};
use super::{Record, Sheet};

/// Each table's file, and the columns of its key.
const TABLES: [(&str, &[&str]); 3] =
    [("parameters.csv", &["name"]), ("effects.csv", &["term", "level"]), ("predictor.csv", &["row"])];

fn header(key: &[&'static str]) -> Vec<&'static str> {
    [key, &Summary::COLUMNS].concat()
}

/// Checks that [`write_fit`] could write to `dir`, so that a bad folder fails before a long fit.
///
/// # Errors
/// If the folder cannot be written, or writing would replace a file that is not an earlier fit's.
pub fn check_fit_folder(dir: &Path) -> Result<()> {
    check_folder(dir, &TABLES.map(|table| table.0))?;
    TABLES.iter().try_for_each(|(file, key)| check_replaceable(dir, file, &header(key)))
}

/// Writes `parameters.csv`, `effects.csv` and `predictor.csv` to `dir`: all of them, or none.
///
/// # Errors
/// If [`check_fit_folder`] refuses, or writing fails.
pub fn write_fit(dir: &Path, posterior: &Posterior) -> Result<()> {
    let finish = |record: &mut Record, summary: &Summary| {
        _ = summary.values().into_iter().fold(record, Record::number)
    };
    let (parameters, predictor) = (posterior.parameters().collect::<Vec<_>>(), posterior.predictor());
    let levels = posterior
        .effects()
        .flat_map(|term| term.levels.iter().zip(term.summaries).map(move |level| (term.term, level)));
    let effects: Vec<_> = levels.collect();
    let headers = TABLES.map(|table| header(table.1));
    let sheet = |table: usize, rows, row| Sheet { file: TABLES[table].0, header: &headers[table], rows, row };
    write_folder(
        dir,
        &[
            sheet(0, parameters.len(), &|row, record| {
                finish(record.text(parameters[row].0), &parameters[row].1)
            }),
            sheet(1, effects.len(), &|row, record| {
                let (term, (level, summary)) = effects[row];
                finish(record.text(term).text(level), summary);
            }),
            sheet(2, predictor.len(), &|row, record| {
                finish(record.integer(predictor[row].0), predictor[row].1)
            }),
        ],
    )
}
