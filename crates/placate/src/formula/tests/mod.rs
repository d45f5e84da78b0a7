//! Tests of the language through its public interface.

mod design;
mod messages;
mod parsing;
mod properties;

use super::{DesignColumn, Encoding, Formula, Values};
use crate::Result;
use crate::data::{Column, Table};

/// A table from lines such as `x: 1 2 _`, where `_` is a missing cell.
fn table(lines: &[&str]) -> Table {
    let column = |line: &&str| {
        let (name, cells) = line.split_once(": ").unwrap();
        Column::from_text(name, cells.split(' ').map(|cell| if cell == "_" { "" } else { cell }).collect())
    };
    Table::new(lines.iter().map(column).collect()).unwrap()
}

/// The design of `y ~ right` with every row fitted.
fn design(right: &str, table: &Table) -> Result<Vec<DesignColumn>> {
    let formula = Formula::parse(&format!("y ~ {right}"))?;
    Encoding::learn(&formula, table, &vec![true; table.rows()])?.columns(&formula, table)
}

fn dense(column: &DesignColumn, rows: usize) -> Vec<f64> {
    match &column.values {
        Values::Dense(values) => values.clone(),
        Values::Sparse(entries) => {
            assert!(entries.is_sorted_by(|a, b| a.0 < b.0));
            let mut values = vec![0.0; rows];
            entries.iter().for_each(|&(row, value)| values[row as usize] = value);
            values
        }
    }
}
