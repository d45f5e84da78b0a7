//! A table of results in memory.

use std::io::{self, Write};

use super::{Record, Sheet};

/// The cells of one column.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Measurements; one that does not exist is not finite.
    Numbers(Vec<f64>),
    /// Counts and row numbers.
    Integers(Vec<usize>),
    /// Names and words.
    Text(Vec<String>),
}

/// A [`Sheet`]'s values, by column.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Frame {
    /// Each column's name and cells.
    pub columns: Vec<(String, Values)>,
}

impl Frame {
    /// The table whose cells `row` appends, a row at a time. Without rows, every column is of numbers.
    pub fn new(header: &[&str], rows: usize, row: impl Fn(usize, &mut Record)) -> Self {
        let values =
            Record::columns(rows, row).into_iter().chain(std::iter::repeat(Values::Numbers(Vec::new())));
        Self { columns: header.iter().map(|name| (*name).to_owned()).zip(values).collect() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self.columns.first() {
            Some((_, Values::Numbers(cells))) => cells.len(),
            Some((_, Values::Integers(cells))) => cells.len(),
            Some((_, Values::Text(cells))) => cells.len(),
            None => 0,
        }
    }

    /// Writes the table as CSV.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write(&self, out: impl Write + Send) -> io::Result<()> {
        let header: Vec<&str> = self.columns.iter().map(|column| column.0.as_str()).collect();
        let row = &|row: usize, record: &mut Record| {
            for (_, values) in &self.columns {
                match values {
                    Values::Numbers(cells) => record.number(cells[row]),
                    Values::Integers(cells) => record.integer(cells[row]),
                    Values::Text(cells) => record.text(&cells[row]),
                };
            }
        };
        Sheet { file: "", header: &header, rows: self.rows(), row }.write(out)
    }
}

impl From<Sheet<'_>> for Frame {
    fn from(sheet: Sheet<'_>) -> Self {
        Self::new(sheet.header, sheet.rows, sheet.row)
    }
}
