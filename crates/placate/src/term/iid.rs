//! `(1 | g)` and `iid(g)`: an independent N(0, sd²) effect for each level, or each combination of levels.

use std::cell::LazyCell;

use foldhash::HashMap;

use super::{Arguments, Field, Term};
use crate::formula::Expr;
use crate::hyper::Hyper;
use crate::math::Rows;
use crate::{Error, Result};

pub(super) fn build(arguments: &Arguments<'_>) -> Result<Term> {
    let (levels, codes) = groups(arguments)?;
    let fitted = &codes[..arguments.inputs.fitted];
    let note = fitted.iter().all(|&code| code == fitted[0]).then(|| {
        "it has one level, so the data cannot tell its effect from the intercept and its sd is the prior's".to_owned()
    });
    let (size, hypers) = (levels.len(), vec![Hyper::sd(arguments.inputs.unit)]);
    Ok(Term::by_level(Field::independent(size), hypers, levels, Rows::identity(size), &codes).noting(note))
}

/// The combinations of the columns' levels that occur, labelled `a:b`, and each row's combination.
fn groups(arguments: &Arguments<'_>) -> Result<(Vec<String>, Vec<u32>)> {
    let (first, others) = match &arguments.call.arguments[..] {
        [first, others @ ..] => (first, others),
        [] => (&arguments.columns::<1>()?[0], &[][..]),
    };
    let (mut labels, mut codes) = ids(arguments, first)?;
    for column in others {
        let (inner_labels, inner_codes) = ids(arguments, column)?;
        let pairs: Vec<(u32, u32)> = codes.into_iter().zip(inner_codes).collect();
        let mut distinct = pairs.clone();
        distinct.sort_unstable();
        distinct.dedup();
        codes = pairs.iter().map(|pair| distinct.partition_point(|other| other < pair) as u32).collect();
        labels = distinct
            .iter()
            .map(|&(a, b)| format!("{}:{}", labels[a as usize], inner_labels[b as usize]))
            .collect();
    }
    Ok((labels, codes))
}

/// A column's levels. One that only predicted rows have is a new group, unless it looks like a known one that a
/// program has respelled, as `2` for `02`.
fn ids(arguments: &Arguments<'_>, column: &Expr) -> Result<(Vec<String>, Vec<u32>)> {
    let ((labels, codes), fitted) = (arguments.levels(column)?, arguments.inputs.fitted);
    let mut is_known = vec![false; labels.len()];
    codes[..fitted].iter().for_each(|&code| is_known[code as usize] = true);
    fn bare(label: &str) -> Option<&str> {
        let whole = label.strip_suffix(".0").unwrap_or(label);
        whole.bytes().all(|byte| byte.is_ascii_digit()).then(|| whole.trim_start_matches('0'))
    }
    let known = LazyCell::new(|| {
        let known = labels.iter().zip(&is_known).filter(|(_, is_known)| **is_known);
        known.filter_map(|(label, _)| Some((bare(label)?, label))).collect::<HashMap<_, _>>()
    });
    for (row, &code) in codes.iter().enumerate().skip(fitted).filter(|(_, code)| !is_known[**code as usize]) {
        let label = &labels[code as usize];
        if let Some(other) = bare(label).and_then(|bare| known.get(bare)) {
            let place = arguments.place(column, row);
            return Err(Error::input(format!(
                "{place}: `{label}` would be a new group, but the fitted rows have `{other}`"
            ))
            .help("ids are matched as text, so spell them alike"));
        }
    }
    drop(known);
    Ok((labels, codes))
}
