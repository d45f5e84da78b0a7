//! Excel workbooks. A sheet is spelled out as CSV, so that titles, totals and missing values follow
//! the same rules, and a line of a message is a row of the sheet.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetVisible, Xlsx, XlsxError};
use placate::data::Table;
use placate::{Result, closest};

use crate::records::Records;
use crate::source::{Source, normalise};

/// Excel's own limit.
const MOST_ROWS: u32 = 1 << 20;
/// The most that the rows times the columns in use may come to.
const MOST_CELLS: usize = 200_000_000;

/// Reads the sheet of this name, or else the first that is not hidden.
pub(super) fn parse(path: &Path, bytes: &[u8], sheet: Option<&str>) -> Result<Table> {
    let file = Source { path, text: "" };
    let damaged = |cause: XlsxError| {
        file.error(format_args!("this is a zip archive, but not a readable Excel workbook ({cause})"))
            .help("unpack it, or save it as `.xlsx` or CSV")
    };
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let chosen =
        sheets.iter().find(|one| sheet.map_or(one.visible == SheetVisible::Visible, |name| one.name == name));
    let chosen = chosen.ok_or_else(|| {
        let name = sheet.unwrap_or_default();
        file.error(format_args!("there is no sheet `{name}`"))
            .help(closest(name, sheets.iter().map(|one| &*one.name)))
    })?;

    let (mut reader, mut cells) =
        (workbook.worksheet_cells_reader(&chosen.name).map_err(damaged)?, Vec::new());
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let text = spell(cell.get_value().clone().into());
        cells.extend((!text.is_empty()).then(|| (cell.get_position(), text)));
    }
    cells.sort_by_key(|cell| cell.0);
    cells.dedup_by_key(|cell| cell.0);
    let columns: BTreeSet<u32> = cells.iter().map(|((_, column), _)| *column).collect();
    let last = cells.last().map_or(0, |((row, _), _)| *row);
    if last >= MOST_ROWS || last as usize * columns.len() > MOST_CELLS {
        return Err(file
            .error(format_args!("the sheet spans more than {MOST_ROWS} rows or {MOST_CELLS} cells"))
            .help("delete stray cells far from the table, or save it as CSV"));
    }
    let (mut text, mut cells) = (String::new(), cells.into_iter().peekable());
    for row in 0..=last {
        for &column in &columns {
            text.extend(cells.next_if(|cell| cell.0 == (row, column)).map(|cell| cell.1));
            text.push(if Some(&column) == columns.last() { '\n' } else { ',' });
        }
    }
    let source = Source { path, text: &normalise(text.into()) };
    super::parse(source, Records::new(source, b',', 0))
}

/// A cell as CSV has it.
fn spell(cell: Data) -> String {
    match cell {
        Data::String(text) if !text.is_empty() => {
            format!("\"{}\"", text.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace('"', "\"\""))
        }
        Data::Bool(flag) => if flag { "TRUE" } else { "FALSE" }.to_owned(),
        Data::DateTime(moment) if moment.is_datetime() => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        other => other.to_string(),
    }
}
