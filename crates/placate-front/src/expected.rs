//! Expected counts as a frame.

use placate::data::Table;
use placate::{Error, Expected, Reference, Result, Standardisation};
use placate_io::Frame;

/// Expected counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Counts {
    /// Each group's labels and other constant columns as text, and then its cases, population and expected count.
    pub table: Frame,
    /// Each group's first row in the data, from 1, where a host finds those labels in their own types.
    pub rows: Vec<usize>,
    /// What the user should check.
    pub warnings: Vec<String>,
}

/// Standardises indirectly. Any `rates` are `per` so many people.
///
/// # Errors
/// If there are no groups, or as for [`Standardisation::apply`].
pub fn expected(how: &Standardisation, data: &Table, rates: Option<&Table>, per: f64) -> Result<Counts> {
    if how.by.is_empty() {
        return Err(
            Error::input("no column says what to count by").help("name one in `by`, such as the area")
        );
    }
    let Expected { table, notes } = how.apply(data, rates.map(|table| Reference { table, per }))?;
    let (labels, amounts) = table.columns().split_at(table.columns().len() - 3);
    let header: Vec<_> = table.columns().iter().map(|column| column.name()).collect();
    let frame = Frame::new(&header, table.rows(), |row, record| {
        let record = labels.iter().fold(record, |record, column| record.text(&column.cell(row)));
        record.numbers(amounts.iter().map(|column| column.number(row).unwrap_or(f64::NAN)));
    });
    Ok(Counts { table: frame, rows: table.row_numbers().to_vec(), warnings: notes })
}
