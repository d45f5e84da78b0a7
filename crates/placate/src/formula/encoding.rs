//! From terms to the columns of the design matrix, by R's rules for treatment contrasts.

use std::collections::{HashMap, HashSet};

use super::coding::{Coded, Coding};
use super::term::Variable;
use super::{FixedTerm, Formula, refuse};
use crate::data::Table;
use crate::{Error, Result};

const MAX_COLUMNS: usize = 20_000;

/// One column of a design matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct DesignColumn {
    /// Its coefficient's name: `x`, `log(x)`, `sex[male]`, `sex[male]:x`.
    pub name: String,
    /// Its value in each row.
    pub values: Values,
    /// For a treatment contrast of a factor's main effect, that term's position in [`Formula::fixed`].
    pub contrast_of: Option<usize>,
}

/// The values of a [`DesignColumn`].
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// One for each row.
    Dense(Vec<f64>),
    /// The rows that are not 0, ascending, with their values. Used whenever a factor is involved.
    Sparse(Vec<(u32, f64)>),
}

/// All that the design takes from the fitted data, so that new rows can be encoded in the same way.
#[derive(Debug, Clone, PartialEq)]
pub struct Encoding {
    /// The latent term whose slopes are encoded, or `None` for the fixed effects.
    latent: Option<usize>,
    /// One for each distinct variable, in order of first use.
    codings: Vec<Coding>,
    terms: Vec<Vec<Operand>>,
}

/// A variable as one term uses it.
#[derive(Debug, Clone, PartialEq)]
struct Operand {
    coding: usize,
    /// Whether it is a factor whose reference level is left out.
    contrasts: bool,
}

impl Encoding {
    /// Learns the fixed effects' levels, centres and scales from the rows where `fitted` is true.
    ///
    /// # Errors
    /// If a column is unknown or looks mistyped, a factor has one level or a level that no fitted row has,
    /// two coefficients would share a name, or there would be more than 20,000 of them.
    pub fn learn(formula: &Formula, table: &Table, fitted: &[bool]) -> Result<Self> {
        formula.check_matches(table)?;
        Self::learn_terms(formula, None, table, fitted)
    }

    /// The same for the slopes of `formula.latent[term]`, whose columns are never marked as contrasts.
    ///
    /// # Errors
    /// As for [`Encoding::learn`].
    pub fn learn_slopes(formula: &Formula, term: usize, table: &Table, fitted: &[bool]) -> Result<Self> {
        Self::learn_terms(formula, Some(term), table, fitted)
    }

    fn learn_terms(formula: &Formula, latent: Option<usize>, table: &Table, fitted: &[bool]) -> Result<Self> {
        if fitted.len() != table.rows() {
            return Err(Error::failure(format!("{} rows are marked, of {}", fitted.len(), table.rows())));
        }
        let (terms, intercept) = scope(formula, latent)?;
        let (variables, uses) = variables(terms);
        let learn = |variable: &&Variable| Coding::learn(formula, variable, table, fitted);
        let codings: Vec<Coding> = variables.iter().map(learn).collect::<Result<_>>()?;
        let encoding = Self { latent, terms: choose_contrasts(&uses, &codings, intercept), codings };
        encoding.check_size(formula, terms)?;
        encoding.check_names(formula, terms, intercept)?;
        let unfitted = fitted.contains(&false);
        for (coding, variable) in encoding.codings.iter().zip(variables) {
            if unfitted && matches!(coding, Coding::Levels(_)) {
                coding.apply(formula, variable, table)?;
            }
        }
        Ok(encoding)
    }

    /// The design's columns for any table, in R's order and without the intercept. `formula` must be the
    /// one that this was learnt from.
    ///
    /// # Errors
    /// If a column is unknown, a level is new, or a value is not a finite number.
    pub fn columns(&self, formula: &Formula, table: &Table) -> Result<Vec<DesignColumn>> {
        let (terms, _) = scope(formula, self.latent)?;
        let coded = self.codings.iter().zip(variables(terms).0);
        let coded: Vec<Coded> =
            coded.map(|(coding, variable)| coding.apply(formula, variable, table)).collect::<Result<_>>()?;
        let mut columns = Vec::new();
        for (position, (term, operands)) in terms.iter().zip(&self.terms).enumerate() {
            let is_contrast =
                self.latent.is_none() && matches!(operands[..], [Operand { contrasts: true, .. }]);
            let values = self.values(operands, &coded, table.rows()).map_err(|row| {
                let message =
                    format!("`{}` has no finite value in row {}", term.text(), table.row_numbers()[row]);
                refuse(&formula.text, &term.span, message, "the result is too large: use larger units")
            })?;
            for (name, values) in self.names(term, operands).into_iter().zip(values) {
                columns.push(DesignColumn { name, values, contrast_of: is_contrast.then_some(position) });
            }
        }
        Ok(columns)
    }

    /// The levels that get a column; none for numbers.
    fn labels(&self, operand: &Operand) -> &[String] {
        &self.codings[operand.coding].labels()[usize::from(operand.contrasts)..]
    }

    fn width(&self, operands: &[Operand]) -> usize {
        operands.iter().map(|operand| self.labels(operand).len().max(1)).fold(1, usize::saturating_mul)
    }

    /// A term's names, with the first factor varying fastest.
    fn names(&self, term: &FixedTerm, operands: &[Operand]) -> Vec<String> {
        let mut names = vec![String::new()];
        for (position, (variable, operand)) in term.variables.iter().zip(operands).enumerate() {
            let stem = format!("{}{}", if position == 0 { "" } else { ":" }, variable.text());
            let pieces = match self.labels(operand) {
                [] => vec![stem],
                labels => labels.iter().map(|label| format!("{stem}[{label}]")).collect(),
            };
            names = pieces
                .iter()
                .flat_map(|piece| names.iter().map(move |name| format!("{name}{piece}")))
                .collect();
        }
        names
    }

    /// A term's values in the order of its names, or else a row that overflows. A row falls in at most one
    /// of the columns, so the cost does not grow with their number.
    fn values(
        &self,
        operands: &[Operand],
        coded: &[Coded],
        rows: usize,
    ) -> std::result::Result<Vec<Values>, usize> {
        let mut weights = vec![1.0; rows];
        let mut factors = Vec::new();
        for operand in operands {
            match &coded[operand.coding] {
                Coded::Numbers(values) => weights.iter_mut().zip(values).for_each(|(weight, x)| *weight *= x),
                Coded::Levels(codes) => {
                    factors.push((codes, usize::from(operand.contrasts), self.labels(operand).len()))
                }
            }
        }
        if let Some(row) = weights.iter().position(|weight| weight.is_infinite()) {
            return Err(row);
        }
        if factors.is_empty() {
            return Ok(vec![Values::Dense(weights)]);
        }
        let mut columns = vec![Vec::new(); self.width(operands)];
        for (row, weight) in weights.into_iter().enumerate().filter(|(_, weight)| *weight != 0.0) {
            let column = factors.iter().rev().try_fold(0, |column, (codes, skipped, width)| {
                Some(column * width + (codes[row] as usize).checked_sub(*skipped)?)
            });
            if let Some(column) = column {
                columns[column].push((row as u32, weight));
            }
        }
        Ok(columns.into_iter().map(Values::Sparse).collect())
    }

    fn check_size(&self, formula: &Formula, terms: &[FixedTerm]) -> Result<()> {
        let widths = || self.terms.iter().map(|operands| self.width(operands));
        let total = widths().fold(0, usize::saturating_add);
        match terms.iter().zip(widths()).max_by_key(|(_, width)| *width) {
            Some((term, width)) if total > MAX_COLUMNS => {
                let name = term.text();
                let message = format!(
                    "the design needs {total} columns, {width} of them for `{name}`; the limit is {MAX_COLUMNS}"
                );
                Err(refuse(
                    &formula.text,
                    &term.span,
                    message,
                    "fit a factor with many levels as a group, as in `(1 | g)`",
                ))
            }
            _ => Ok(()),
        }
    }

    /// Priors and results find a coefficient by its name.
    fn check_names(&self, formula: &Formula, terms: &[FixedTerm], intercept: bool) -> Result<()> {
        let mut seen: HashSet<String> = intercept.then(|| "Intercept".to_owned()).into_iter().collect();
        for (term, operands) in terms.iter().zip(&self.terms) {
            if let Some(name) = self.names(term, operands).into_iter().find_map(|name| seen.replace(name)) {
                let message = format!("two coefficients would be called `{name}`");
                let help = "write a variable in the same way throughout the formula, or rename the column";
                return Err(refuse(&formula.text, &term.span, message, help));
            }
        }
        Ok(())
    }
}

/// The terms to encode, and whether an intercept stands beside them.
fn scope(formula: &Formula, latent: Option<usize>) -> Result<(&[FixedTerm], bool)> {
    match latent.map(|term| formula.latent.get(term)) {
        None => Ok((&formula.fixed, formula.intercept)),
        Some(Some(term)) => Ok((&term.slopes, term.intercept)),
        Some(None) => Err(Error::failure("the formula has no such latent term")),
    }
}

/// The distinct variables, and for each term the positions of its own among them.
fn variables(terms: &[FixedTerm]) -> (Vec<&Variable>, Vec<Vec<usize>>) {
    let (mut distinct, mut positions) = (Vec::new(), HashMap::new());
    let mut position = |variable| {
        *positions.entry(Variable::key(variable)).or_insert_with(|| {
            distinct.push(variable);
            distinct.len() - 1
        })
    };
    let uses = terms.iter().map(|term| term.variables.iter().map(&mut position).collect()).collect();
    (distinct, uses)
}

/// R's rule. A factor loses its reference level if the rest of its term is empty or lies within an earlier
/// term. Without an intercept, the first factor that would lose it keeps it.
fn choose_contrasts(uses: &[Vec<usize>], codings: &[Coding], intercept: bool) -> Vec<Vec<Operand>> {
    let mut terms = Vec::new();
    for (position, term) in uses.iter().enumerate() {
        let operand = |&coding: &usize| {
            let covers =
                |earlier: &Vec<usize>| term.iter().all(|other| *other == coding || earlier.contains(other));
            let is_factor = matches!(codings[coding], Coding::Levels(_));
            Operand {
                coding,
                contrasts: is_factor && (term.len() == 1 || uses[..position].iter().any(covers)),
            }
        };
        terms.push(term.iter().map(operand).collect::<Vec<_>>());
    }
    if !intercept && let Some(first) = terms.iter_mut().flatten().find(|operand| operand.contrasts) {
        first.contrasts = false;
    }
    terms
}
