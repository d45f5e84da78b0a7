//! The left-hand side: which rows are fitted, and their checked responses.

use std::borrow::Cow;

use crate::data::Table;
use crate::family::{Companion, Datum, Family, Observations, Unfit};
use crate::formula::{Call, Expr, Form, Formula, Span};
use crate::{Error, Result, closest};

/// Half the step of answers that are given in whole percentages.
const DEFAULT_MARGIN: f64 = 0.005;

/// The expressions that make up each row's response.
pub(super) struct Response<'a> {
    formula: &'a Formula,
    /// The family, in the variant that takes this response.
    pub family: &'static dyn Family,
    pub companion: Option<&'a Expr>,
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
        let taking = |companion: Companion| {
            let own = family.companion().map(|own| (own, family));
            own.into_iter().chain(family.variant()).find(|line| line.0 == companion).map(|line| line.1)
        };
        let (taker, help) = match response.form {
            Form::Plain => (Some(family), ""),
            Form::Cbind => (taking(Companion::Trials), "the binomial or betabinomial family"),
            Form::Surv => (taking(Companion::Event), "the exponential, weibull or lognormal family"),
        };
        let Some(taker) = taker else {
            let message = format!("the {family_name} family does not take this form of response");
            return refuse(&response.span, message, format!("use a single column, or {help}"));
        };
        let mut found = Self { formula, family: taker, companion: response.values.get(1), weight: None };
        let additions = [
            ("trials", taking(Companion::Trials)),
            ("se", taking(Companion::StandardError)),
            ("weights", Some(family)),
        ];
        let additions = additions.into_iter().filter_map(|(name, taker)| Some((name, taker?)));
        for Call { name, arguments, options, span } in &response.additions {
            let Some((_, taker)) = additions.clone().find(|addition| addition.0 == name) else {
                let help = closest(name, additions.map(|addition| addition.0));
                return refuse(span, format!("the {family_name} family takes no `{name}`"), help);
            };
            let slot = if name == "weights" {
                &mut found.weight
            } else {
                found.family = taker;
                &mut found.companion
            };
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

        if let Some(name) = self.formula.response.values[0].as_column()
            && let Some((_, span)) =
                predictors.iter().find(|(column, _)| std::ptr::eq(*column, outcomes[0].0))
        {
            return Err(Error::input(format!("`{name}` is the response, so it cannot also be a predictor"))
                .help("remove it from the right-hand side")
                .at(&self.formula.text, span.clone()));
        }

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

    /// `margin` is that of [`Specification::censoring_margin`](super::Specification::censoring_margin).
    pub fn observations(
        &self,
        Usable { table, fitted, .. }: &Usable<'_>,
        margin: Option<f64>,
    ) -> Result<Observations> {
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
        let unstated = self.unstated_companion(&y[..*fitted], margin)?;
        let mut observations = Observations::default();
        for (row, &y) in y[..*fitted].iter().enumerate() {
            let refuse = |expr: &Expr, Unfit(problem, advice)| {
                Error::input(format!("column `{}`, row {}: {problem}", expr.text(), table.row_numbers()[row]))
                    .help(advice)
                    .at(&formula.text, expr.span())
            };
            let mut companion = companions.as_ref().map_or(unstated, |values| values[row]);
            let weight = weights.as_ref().map_or(1.0, |values| values[row]);
            if let Some((expr, kind)) = self.companion.zip(self.family.companion()) {
                check_companion(kind, companion).map_err(|unfit| refuse(expr, unfit))?;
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
        match self.weight {
            Some(expr) if observations.all().iter().all(|(_, weight)| weight == 0.0) => {
                Err(Error::input("every weight is 0, so there is nothing to fit")
                    .help("check that `weights` names the right column")
                    .at(&formula.text, expr.span()))
            }
            _ => Ok(observations),
        }
    }

    /// Every row's companion, if the formula gives none.
    fn unstated_companion(&self, y: &[f64], margin: Option<f64>) -> Result<f64> {
        match (self.family.companion(), margin.unwrap_or(DEFAULT_MARGIN)) {
            (Some(Companion::Margin), margin) if margin > 0.0 && margin < 0.5 => {
                Ok(if y.iter().any(|&y| y == 0.0 || y == 1.0) { margin } else { 0.0 })
            }
            (Some(Companion::Margin), margin) => {
                Err(Error::input(format!("the censoring margin must lie between 0 and 0.5, but is {margin}"))
                    .help("use half the step in which the proportions were recorded"))
            }
            _ => Ok(1.0),
        }
    }

    /// What the user should know of how the responses were read, or of how little they can say.
    pub fn note(&self, observations: &Observations) -> Option<String> {
        let data = observations.all().iter().filter(|(_, weight)| *weight > 0.0).map(|(datum, _)| datum);
        let all = |test: fn(Datum) -> bool| data.clone().all(test);
        let one_sided = |which: &str, side: &str| {
            format!(
                "every {which}, so the data bound the rate only from {side} and the priors decide the rest"
            )
        };
        match self.family.companion() {
            Some(Companion::Margin) => {
                let [zeros, ones] = [0.0, 1.0].map(|end| data.clone().filter(|datum| datum.y == end).count());
                let margin = observations.least_companion;
                (zeros + ones > 0).then(|| {
                    format!("responses of exactly 0 ({zeros}) or 1 ({ones}) are censored: each is taken to be within {margin} of that value")
                })
            }
            Some(Companion::Event) if all(|datum| datum.companion == 0.0) => {
                Some(one_sided("time is censored", "above"))
            }
            Some(Companion::Trials) if all(|datum| datum.y == datum.companion) => {
                Some(one_sided("trial is a success", "below"))
            }
            _ => (!self.family.has_units() && all(|datum| datum.y == 0.0))
                .then(|| one_sided("response is 0", "above")),
        }
    }
}

fn check_companion(kind: Companion, value: f64) -> std::result::Result<(), Unfit> {
    let (rule, advice) = match kind {
        Companion::Trials if value < 0.0 => ("a count cannot be negative", "correct the cell"),
        Companion::Event if value != 0.0 && value != 1.0 => (
            "an event must be 1 if it was seen and 0 if the time is censored",
            "for R's coding of 1 (censored) and 2 (event), write `Surv(time, I(status == 2))`",
        ),
        Companion::StandardError if !(1e-50..1e50).contains(&value) => (
            "a standard error must be above 0, and within 1e-50 to 1e50",
            "correct the cell, or empty the row's response to have it predicted",
        ),
        _ => return Ok(()),
    };
    Err(Unfit(format!("{rule}, but is {value}"), advice))
}
