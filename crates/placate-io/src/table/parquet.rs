//! Parquet files. Values are spelled as CSV would have them, so that ids join alike.

use std::path::Path;

use bytes::Bytes;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;
use placate::Result;
use placate::data::{Column, Table, Text};

use super::is_missing;
use crate::source::{Source, normalise};

pub(super) fn parse(path: &Path, bytes: Vec<u8>) -> Result<Table> {
    let file = Source { path, text: "" };
    let table = Table::new(columns(bytes.into()).map_err(|cause| {
        file.error(format_args!("the Parquet file cannot be read ({cause})"))
            .help("check that it is complete, and compressed with snappy, gzip, zstd or lz4, if at all")
    })?)?;
    if table.rows() == 0 {
        return Err(file.error("there are no rows").help("it needs one row for each observation"));
    }
    Ok(table)
}

/// The plain columns. No formula can use a list or a structure, so those are left out.
fn columns(bytes: Bytes) -> std::result::Result<Vec<Column>, ParquetError> {
    let reader = SerializedFileReader::new(bytes)?;
    let schema = reader.metadata().file_metadata().schema();
    let fields: Vec<_> = schema.get_fields().iter().filter(|field| field.is_primitive()).cloned().collect();
    if fields.is_empty() {
        return Ok(Vec::new());
    }
    let projection = Type::group_type_builder(schema.name()).with_fields(fields.clone()).build()?;
    let mut columns = vec![Text::default(); fields.len()];
    for row in reader.get_row_iter(Some(projection))? {
        for ((column, field), (_, value)) in columns.iter_mut().zip(&fields).zip(row?.into_columns()) {
            let text = normalise(spell(value, field).into());
            column.push(if is_missing(text.trim()) { "" } else { text.trim() });
        }
    }
    let name = |field: &Type| normalise(field.name().trim().into()).into_owned();
    Ok(fields.iter().zip(columns).map(|(field, cells)| Column::from_text(name(field), cells)).collect())
}

fn spell(value: Field, field: &Type) -> String {
    let in_nanoseconds = || matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(time)) if time.unit == TimeUnit::NANOS);
    match value {
        Field::Null => String::new(),
        Field::Str(text) => text,
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into_owned(),
        Field::Bool(flag) => if flag { "TRUE" } else { "FALSE" }.to_owned(),
        Field::Float(number) => number.to_string(),
        Field::Double(number) => number.to_string(),
        Field::Long(count) if in_nanoseconds() => {
            spell(Field::TimestampMicros(count.div_euclid(1000)), field)
        }
        // pandas keeps dates as timestamps at midnight.
        Field::TimestampMillis(_) | Field::TimestampMicros(_) => {
            let text = value.to_string();
            match text.split_once(' ') {
                Some((date, time)) if !time.contains(|c| matches!(c, '1'..='9')) => date.to_owned(),
                _ => text,
            }
        }
        other => other.to_string(),
    }
}
