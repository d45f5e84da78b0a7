//! `(1 | g)` and `iid(g)`: an independent N(0, sd²) effect for each level, or each combination of levels.

use super::{Arguments, Field, Term};
use crate::Result;
use crate::hyper::Hyper;
use crate::math::Rows;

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
    let (mut labels, mut codes) = arguments.levels(first)?;
    for column in others {
        let (inner_labels, inner_codes) = arguments.levels(column)?;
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
