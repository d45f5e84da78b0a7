//! Who the experts are: their names, covariates and groups.

use placate::data::{Column, Table};
use placate::{Error, Result};

use super::Reading;
use super::layout::Reply;

/// The most categories in a covariate, each of which takes a column.
const MOST_CATEGORIES: usize = 20;

/// The experts who answered anything.
#[derive(Debug, Clone)]
pub(crate) struct Panel {
    pub names: Vec<String>,
    /// Numbers, and indicators of categories. All are centred, so zero is the average expert.
    pub covariates: Vec<(String, Vec<f64>)>,
    pub groups: Option<Vec<String>>,
}

impl Panel {
    /// The panel, and the expert of each row that has a reply.
    pub(super) fn new(
        table: &Table,
        expert: &Column,
        replies: &[Reply],
        reading: &Reading,
    ) -> Result<(Self, Vec<usize>)> {
        let mut answered = vec![false; table.rows()];
        replies.iter().for_each(|reply| answered[reply.row] = true);
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| answered[row]).collect();
        if let Some(&row) = rows.iter().find(|&&row| expert.is_missing(row)) {
            return Err(Error::input(format!("row {}: the answer has no expert", table.row_numbers()[row]))
                .help("name the expert in every row"));
        }
        let levels = Column::from_text("", rows.iter().map(|&row| expert.cell(row)).collect()).levels();
        let (names, mut experts) = (levels.labels, vec![0; table.rows()]);
        rows.iter()
            .zip(levels.codes.into_iter().flatten())
            .for_each(|(&row, code)| experts[row] = code as usize);
        if names.len() < 2 {
            return Err(Error::input(format!("only expert `{}` answered", names[0]))
                .help("pooling needs two or more"));
        }
        let describe = |name: &String| description(table, name, &rows, &experts, &names);
        let mut covariates = Vec::new();
        for name in &reading.covariates {
            covariates.extend(encode(&describe(name)?)?);
        }
        let groups = reading.group.as_ref().map(describe).transpose()?;
        let groups =
            groups.map(|column| (0..names.len()).map(|expert| column.cell(expert).into_owned()).collect());
        Ok((Self { names, covariates, groups }, experts))
    }
}

/// A column with one cell for each expert, which any of their rows may give.
fn description(
    table: &Table,
    name: &str,
    rows: &[usize],
    experts: &[usize],
    names: &[String],
) -> Result<Column> {
    let (column, mut cells) = (table.column(name)?, vec![None; names.len()]);
    for &row in rows.iter().filter(|&&row| !column.is_missing(row)) {
        let (cell, expert) = (column.cell(row), experts[row]);
        let first = cells[expert].get_or_insert_with(|| cell.clone());
        if *first != cell {
            return Err(Error::input(format!(
                "column `{name}`, row {}: expert `{}` has `{cell}` here, but `{first}` above",
                table.row_numbers()[row],
                names[expert]
            ))
            .help("give each expert one value"));
        }
    }
    if let Some(expert) = cells.iter().position(Option::is_none) {
        return Err(Error::input(format!("column `{name}` is empty for expert `{}`", names[expert]))
            .help("fill it in"));
    }
    if cells.iter().all(|cell| *cell == cells[0]) {
        return Err(
            Error::input(format!("column `{name}` is the same for every expert")).help("leave it out")
        );
    }
    Ok(Column::from_text(name, cells.into_iter().flatten().collect()))
}

fn encode(column: &Column) -> Result<Vec<(String, Vec<f64>)>> {
    let (name, levels) = (column.name(), column.levels());
    let numbers: Vec<_> = (0..levels.codes.len()).map(|expert| column.number(expert)).collect();
    let words = numbers.iter().filter(|number| number.is_none()).count();
    let mut columns = match numbers.iter().position(Option::is_none) {
        None => vec![(name.to_owned(), numbers.into_iter().flatten().collect::<Vec<_>>())],
        Some(word) if 2 * words < numbers.len() => {
            return Err(Error::input(format!(
                "column `{name}` holds numbers, and also `{}`",
                column.cell(word)
            ))
            .help("correct that cell"));
        }
        Some(_) if levels.labels.len() > MOST_CATEGORIES => {
            return Err(Error::input(format!("column `{name}` has over {MOST_CATEGORIES} categories"))
                .help("make it the group"));
        }
        Some(_) => {
            let indicator = |level| levels.codes.iter().map(|&code| f64::from(code == Some(level))).collect();
            levels
                .labels
                .iter()
                .zip(0..)
                .skip(1)
                .map(|(label, level)| (format!("{name}[{label}]"), indicator(level)))
                .collect()
        }
    };
    for (_, values) in &mut columns {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter_mut().for_each(|value| *value -= mean);
    }
    Ok(columns)
}
