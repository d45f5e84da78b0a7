//! Reads a table from delimited text, a workbook or Parquet.

mod header;
mod numbers;
mod parquet;
mod workbook;

use std::io::Read;
use std::path::Path;

use placate::Result;
use placate::data::{Column, Table, Text};

use self::header::Header;
use crate::dialect;
use crate::records::{Records, Row};
use crate::source::{Source, counted, excerpt, guarded, split_part, unreadable};

/// Reads an Excel workbook, a Parquet file, or CSV in any of the dialects that spreadsheets, R and
/// pandas save. The path `-` is standard input, and `book.xlsx#Cases` names a sheet.
///
/// Cells stay text, so an id such as `007` survives; only decimal commas and thousands separators
/// are rewritten. A missing value becomes the empty string.
///
/// # Errors
/// If the file is none of these, has no header or no rows, has a ragged row or an unclosed quote, or
/// holds numbers that can be read in two ways.
pub fn read_table(path: &Path) -> Result<Table> {
    let (path, sheet) = split_part(path);
    let (path, bytes) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        (Path::new("standard input"), std::io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path, std::fs::read(path))
    };
    let bytes = bytes.map_err(|cause| unreadable(path, &cause))?;
    if bytes.starts_with(b"PK\x03\x04") || sheet.is_some() {
        guarded(path, || workbook::parse(path, &bytes, sheet))
    } else if bytes.starts_with(b"PAR1\x15") {
        guarded(path, || parquet::parse(path, bytes))
    } else {
        Source::decode(path, &bytes, |source| parse(source, dialect::records(source)))
    }
}

fn parse<'a>(source: Source<'a>, mut records: Records<'a>) -> Result<Table> {
    let header = Header::find(source, &mut records)?;
    let mut columns = vec![Text::default(); header.columns.len()];
    let (mut row, mut last) = (Row::default(), None);
    while records.read(&mut row)? {
        if !header.fits(&row) {
            return Err(ragged(source, &header, &row));
        }
        if header.is_repeated_by(&row) {
            return Err(source.error_at(row.at, "the header appears again").help("delete this line"));
        }
        for (column, (position, _)) in columns.iter_mut().zip(&header.columns) {
            let cell = &*row.cells[*position];
            column.push(if is_missing(cell) { "" } else { cell });
        }
        last = Some(row.at);
    }
    let last = last.ok_or_else(|| {
        source.error("there is a header, but no rows").help("put one row for each observation below it")
    })?;
    if let Some(label) = columns.iter().find_map(total) {
        return Err(source
            .error_at(last, format_args!("the row {} looks like a sum of the others", excerpt(label)))
            .help("delete it, or give it another name if it is an observation"));
    }
    let names: Vec<String> = header.columns.into_iter().map(|(_, name)| name).collect();
    numbers::standardise(source, records.delimiter, &names, &mut columns)?;
    Table::new(names.into_iter().zip(columns).map(|(name, cells)| Column::from_text(name, cells)).collect())
}

/// Whether a cell is blank, or a marker that software writes for a missing value.
#[inline]
pub(crate) fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "NA" | "NaN" | "nan" | "#N/A" | "N/A" | "n/a" | "NULL" | "<NA>")
}

/// The label of a closing row of totals, which would otherwise be fitted as one huge observation.
fn total(column: &Text) -> Option<&str> {
    let mut cells = column.iter();
    let last = cells.next_back()?;
    let word = last.trim_end_matches(':');
    let is_total = ["total", "totals", "grand total"].iter().any(|total| word.eq_ignore_ascii_case(total));
    (is_total && cells.len() > 1 && cells.all(|cell| cell != last)).then_some(last)
}

fn ragged(source: Source, header: &Header, row: &Row) -> placate::Error {
    let (found, line) = (counted(row.cells.len(), "cell"), source.line(header.at));
    let message = format!("the row has {found}, but the header on line {line} calls for {}", header.width);
    source.error_at(row.at, message).help(if row.cells.len() > header.width {
        "name every column, and put quotes round a cell that holds the separator"
    } else {
        "give the row a cell for every column, or delete it if it is a note"
    })
}
