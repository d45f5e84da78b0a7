//! Which of a table's columns a formula needs.

use std::path::Path;

use placate::Result;
use placate::data::Table;
use placate::formula::Formula;
use placate_io::{read_columns, read_table, tidy};

use crate::watch::begin;

/// The table in a file, of which only a formula's columns and `also` some others need be sound. With an empty
/// formula, they all must.
///
/// # Errors
/// If the formula is not valid, or as for [`read_columns`].
pub fn read_for(path: &Path, formula: &str, also: &[String]) -> Result<Table> {
    begin("reading the data", String::new());
    if formula.is_empty() {
        return read_table(path);
    }
    read_columns(path, &[&Formula::parse(formula)?.columns(), also].concat())
}

/// Which of a table's `names` are worth converting, for a formula and some other columns. If the formula is not
/// valid or a column is not there, they all are, so that the refusal can say what was meant.
pub fn columns_for(formula: &str, also: &[String], names: &[String]) -> Vec<usize> {
    let key = |name: &String| tidy(name).to_lowercase();
    let names: Vec<_> = names.iter().map(key).collect();
    let wanted =
        Formula::parse(formula).map(|formula| formula.columns().iter().chain(also).map(key).collect());
    let wanted: Option<Vec<_>> =
        wanted.ok().filter(|wanted: &Vec<_>| wanted.iter().all(|name| names.contains(name)));
    (0..names.len())
        .filter(|&index| wanted.as_ref().is_none_or(|wanted| wanted.contains(&names[index])))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_columns_in_use_are_converted() {
        let names = ["Y", "notes", "n", "g", "w"].map(str::to_owned);
        assert_eq!(columns_for("y | trials(n) ~ (1 | g)", &["w".to_owned()], &names), [0, 2, 3, 4]);
        assert_eq!(columns_for("y ~ note", &[], &names), [0, 1, 2, 3, 4]);
    }
}
