//! The left-hand side: which rows are fitted, and their checked responses.

use std::borrow::Cow;

use crate::data::Table;
use crate::family::{Companion, Family, Observations, Unfit};
use crate::formula::{Call, Expr, Form, Formula, Span};
use crate::{Error, Result, closest};

/// The expressions that make up each row's response.
pub(super) struct Response<'a> {
    formula: &'a Formula,
    family: &'static dyn Family,
    companion: Option<&'a Expr>,
    weight: Option<&'a Expr>,
}

/// The rows that a model uses.
pub(super) struct Usable<'t> {
    /// Those with a response first.
    pub table: Cow<'t, Table>,
    pub fitted: usize,
    pub dropped: usize,
}

impl<'a> Response<'a> {
    pub fn new(formula: &'a Formula, family_name: &str, family: &'static dyn Family) -> Result<Self> {
        let response = &formula.response;
        let refuse = |span: &Span, message: String, help: String| {
            Err(Error::input(message).help(help).at(&formula.text, span.clone()))
        };
        let companion = match (response.form, family.companion()) {
            (Form::Plain, _) => None,
            (Form::Cbind, Some(Companion::Trials)) => Some(&response.values[1]),
            _ => {
                let help = "use a single column, or the family that suits this response".to_owned();
                return refuse(
                    &response.span,
                    format!("the {family_name} family does not take this form of response"),
                    help,
                );
            }
        };
        let mut found = Self { formula, family, companion, weight: None };
        let additions = family.companion().map(|Companion::Trials| "trials").into_iter().chain(["weights"]);
        for Call { name, arguments, options, span } in &response.additions {
            if !additions.clone().any(|addition| addition == name) {
                return refuse(
                    span,
                    format!("the {family_name} family takes no `{name}`"),
                    closest(name, additions),
                );
            }
            let slot = if name == "weights" { &mut found.weight } else { &mut found.companion };
            match (&arguments[..], options.is_empty(), slot.is_none()) {
                ([value], true, true) => *slot = Some(value),
                _ => {
                    return refuse(
                        span,
                        format!("`{name}` takes one value, once"),
                        format!("write `y | {name}(column)`"),
                    );
                }
            }
        }
        Ok(found)
    }

    /// Sorts the rows into fitted, predicted (no response) and, if allowed, dropped (no predictor).
    pub fn usable<'t>(&self, table: &'t Table, drop_missing: bool) -> Result<Usable<'t>> {
        let locate = |columns: Vec<(String, Span)>| -> Result<Vec<_>> {
            let at = |error: Error, span: &Span| error.at(&self.formula.text, span.clone());
            columns
                .into_iter()
                .map(|(name, span)| Ok((table.column(&name).map_err(|error| at(error, &span))?, span)))
                .collect()
        };
        let outcomes = locate(self.formula.response.values[0].columns())?;
        let with_outcome =
            locate(self.companion.iter().chain(&self.weight).flat_map(|expr| expr.columns()).collect())?;
        let predictors = locate(self.formula.predictor_columns())?;

        let (mut fitted, mut predicted) = (Vec::new(), Vec::new());
        for row in 0..table.rows() {
            let has_outcome = outcomes.iter().all(|(column, _)| !column.is_missing(row));
            let mut needed = predictors.iter().chain(if has_outcome { &with_outcome[..] } else { &[] });
            match needed.find(|(column, _)| column.is_missing(row)) {
                None if has_outcome => fitted.push(row),
                None => predicted.push(row),
                Some(_) if drop_missing => {}
                Some((column, span)) => {
                    return Err(Error::input(format!(
                        "column `{}`, row {}: the value is missing",
                        column.name(),
                        table.row_numbers()[row]
                    ))
                    .help("fill it in, or leave out such rows with --drop-missing")
                    .at(&self.formula.text, span.clone()));
                }
            }
        }
        if fitted.is_empty() {
            return Err(Error::input("no row has both a response and all its predictors")
                .help("check that the formula names the right columns")
                .at(&self.formula.text, self.formula.response.span.clone()));
        }
        let (count, dropped) = (fitted.len(), table.rows() - fitted.len() - predicted.len());
        let table = if count == table.rows() {
            Cow::Borrowed(table)
        } else {
            Cow::Owned(table.select(&[fitted, predicted].concat()))
        };
        Ok(Usable { table, fitted: count, dropped })
    }

    pub fn observations(&self, Usable { table, fitted, .. }: &Usable<'_>) -> Result<Observations> {
        let (formula, outcome) = (self.formula, &self.formula.response.values[0]);
        let evaluate = |expr: Option<&Expr>| expr.map(|expr| formula.evaluate(expr, table)).transpose();
        let y = formula.evaluate(outcome, table).map_err(|error| {
            match outcome
                .as_column()
                .and_then(|name| table.column(name).ok())
                .map(|column| column.levels().labels)
            {
                Some(labels) if labels.len() == 2 => error.help(format!(
                    "say which value counts as 1, as in `I({} == '{}')`",
                    outcome.text(),
                    labels[1]
                )),
                _ => error,
            }
        })?;
        let (companions, weights) = (evaluate(self.companion)?, evaluate(self.weight)?);
        let mut observations = Observations::default();
        for (row, &y) in y[..*fitted].iter().enumerate() {
            let refuse = |expr: &Expr, Unfit(problem, advice)| {
                Error::input(format!("column `{}`, row {}: {problem}", expr.text(), table.row_numbers()[row]))
                    .help(advice)
                    .at(&formula.text, expr.span())
            };
            let [mut companion, weight] =
                [&companions, &weights].map(|values| values.as_ref().map_or(1.0, |values| values[row]));
            if let Some(expr) = self.companion.filter(|_| companion < 0.0) {
                let problem = format!("a count cannot be negative, but is {companion}");
                return Err(refuse(expr, Unfit(problem, "correct the cell")));
            }
            if formula.response.form == Form::Cbind {
                companion += y;
            }
            if let Some(expr) = self.weight.filter(|_| weight < 0.0) {
                return Err(refuse(
                    expr,
                    Unfit(format!("a weight cannot be negative, but is {weight}"), "use 0 to ignore a row"),
                ));
            }
            observations
                .push(self.family.datum(y, companion).map_err(|unfit| refuse(outcome, unfit))?, weight);
        }
        Ok(observations)
    }
}
