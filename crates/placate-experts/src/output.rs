//! The folder that pooling leaves.

use std::path::Path;

use placate::Result;
use placate_io::pool::{CONSENSUS, EXPERTS, FILE, SIGNATURE};
use placate_io::{
    Document, Record, Sheet, check_fit_folder, check_folder, check_replaceable, check_signed, write_fit_with,
};

use crate::Pool;

/// Checks that [`Pool::save`] could write to `dir`, so that a bad folder fails before the fit.
///
/// # Errors
/// If the folder cannot be written, or writing would replace a file that is not an earlier result.
pub fn check_pool_folder(dir: &Path) -> Result<()> {
    check_fit_folder(dir)?;
    check_folder(dir, &[CONSENSUS.0, EXPERTS.0, FILE])?;
    check_signed(dir, FILE, SIGNATURE)?;
    [CONSENSUS, EXPERTS].iter().try_for_each(|(file, header)| check_replaceable(dir, file, header))
}

impl Pool {
    /// Writes the fit's tables, `consensus.csv`, `biases.csv` and the beliefs to `dir`: all of them, or none.
    ///
    /// # Errors
    /// If [`check_pool_folder`] refuses, or writing fails.
    pub fn save(&self, dir: &Path) -> Result<()> {
        self.save_with(dir, &[])
    }

    /// As [`Pool::save`], with more files that are written along with the rest.
    ///
    /// # Errors
    /// As for that, for these files too.
    pub fn save_with(&self, dir: &Path, documents: &[Document]) -> Result<()> {
        let beliefs = Document { file: FILE, signature: SIGNATURE, body: &self.beliefs.to_bytes()? };
        self.with_sheets(|sheets| {
            write_fit_with(dir, &self.posterior, None, &sheets, &[documents, &[beliefs]].concat())
        })
    }

    /// Shows `visit` the tables of the consensus and of the experts' biases.
    pub fn with_sheets<T>(&self, visit: impl FnOnce([Sheet; 2]) -> T) -> T {
        let network = self.beliefs.network();
        let consensus = |row: usize, record: &mut Record| {
            let own = &self.consensus[row];
            let (node, new, plain) = (&network.nodes()[own.cell.node], own.new_expert, own.beta_regression);
            record.text(&node.name).text(&network.given(own.cell)).text(&node.states[own.state]);
            own.probability.values().into_iter().fold(&mut *record, Record::number).integer(own.experts);
            [new.q025, new.q975, own.linear_pool, own.log_pool, plain.q500, plain.q025, plain.q975]
                .into_iter()
                .fold(record, Record::number);
        };
        let expert = |row: usize, record: &mut Record| {
            let own = &self.experts[row];
            own.bias
                .values()
                .into_iter()
                .fold(record.text(&own.name), Record::number)
                .integer(own.answers)
                .number(own.outlying);
        };
        visit([
            Sheet { file: CONSENSUS.0, header: CONSENSUS.1, rows: self.consensus.len(), row: &consensus },
            Sheet { file: EXPERTS.0, header: EXPERTS.1, rows: self.experts.len(), row: &expert },
        ])
    }
}
