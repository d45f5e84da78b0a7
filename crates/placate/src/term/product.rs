//! `a(...):b(...)`: a field whose covariance is the Kronecker product of its parts', with one sd.
//!
//! Every slice must meet each part's constraints. Those of the smaller part would be many, and would
//! overlap the other's, so that part is first written in a [basis](super::basis) that meets them.

use std::sync::Arc;

use super::basis::unconstrained;
use super::{Inputs, Term};
use crate::hyper::{Derived, Hyper};
use crate::math::{Real, Rows};
use crate::{Error, Result};

/// The most nodes, or levels, that a product may have.
const MOST_CELLS: usize = 5_000_000;

/// The product of two or more terms, each with the name of its columns.
pub(super) fn build(inputs: &Inputs<'_>, mut parts: Vec<(String, Term)>) -> Result<Term> {
    // One part keeps its sd, and its trend's if it has one. The others have unit variance.
    let carrier = parts.iter().position(|(_, part)| part.hypers.iter().any(Hyper::is_wide)).unwrap_or(0);
    let names: Vec<String> =
        parts.iter().flat_map(|(_, part)| &part.hypers).map(|own| own.name.clone()).collect();
    for (column, part) in &mut parts {
        let shapes = part.hypers.iter_mut().filter(|hyper| !is_size(hyper));
        let shared = shapes.filter(|hyper| names.iter().filter(|name| **name == hyper.name).count() > 1);
        let mut renamed = false;
        shared.for_each(|hyper| (hyper.name, renamed) = (format!("{column}.{}", hyper.name), true));
        part.derived
            .iter_mut()
            .filter(|_| renamed)
            .for_each(|own| own.name = format!("{column}.{}", own.name));
    }
    let mut parts = parts
        .into_iter()
        .enumerate()
        .map(|(k, (_, part))| if k == carrier { part } else { standardised(part) });
    let first = parts.next().expect("a product has parts");
    let mut product = parts.try_fold(first, times)?;
    // There is a trend for each level of the other part, so they are shrunk like any other effects.
    for hyper in product.hypers.iter_mut().filter(|hyper| is_size(hyper)) {
        *hyper = Hyper { name: hyper.name.clone(), ..Hyper::sd(inputs.unit) };
    }
    Ok(product)
}

fn is_size(hyper: &Hyper) -> bool {
    hyper.name == "sd" || hyper.is_wide()
}

/// The term with its sds held at 1.
fn standardised(mut term: Term) -> Term {
    fn filled<R: Real>(held: &[bool], free: &[R]) -> Vec<R> {
        let mut free = free.iter().copied();
        held.iter().filter_map(|&held| if held { Some(R::constant(1.0)) } else { free.next() }).collect()
    }
    let held: Vec<bool> = term.hypers.iter().map(is_size).collect();
    term.hypers.retain(|hyper| !is_size(hyper));
    for Derived { value, .. } in &mut term.derived {
        let (held, whole) = (held.clone(), value.clone());
        *value = Arc::new(move |theta| whole(&filled(&held, theta)));
    }
    Term { field: term.field.driven_by(move |theta| filled(&held, theta)), ..term }
}

fn times(a: Term, b: Term) -> Result<Term> {
    check_size(a.field.size, b.field.size)?;
    check_size(a.levels.len(), b.levels.len())?;
    let (a, b) = if a.field.size < b.field.size { (unconstrained(a), b) } else { (a, unconstrained(b)) };
    let (split, width) = (a.hypers.len(), b.field.size);
    let later = b.derived.into_iter().map(|Derived { name, value }| Derived {
        name,
        value: Arc::new(move |theta| value(&theta[split..])),
    });
    let earlier = a.derived.into_iter().map(|Derived { name, value }| Derived {
        name,
        value: Arc::new(move |theta| value(&theta[..split])),
    });
    Ok(Term {
        field: a.field.kronecker(split, b.field)?,
        hypers: [a.hypers, b.hypers].concat(),
        derived: earlier.chain(later).collect(),
        design: paired(&a.design, &b.design, width),
        levels: a.levels.iter().flat_map(|a| b.levels.iter().map(move |b| format!("{a}:{b}"))).collect(),
        effects: crossed(&a.effects, &b.effects, width),
        notes: [a.notes, b.notes].concat(),
    })
}

pub(super) fn check_size(a: usize, b: usize) -> Result<()> {
    if a.saturating_mul(b) > MOST_CELLS {
        return Err(Error::input(format!("the product has {a} by {b} cells, and the limit is {MOST_CELLS}"))
            .help("use coarser steps or fewer levels; `(1 | a:b)` holds only the combinations that occur"));
    }
    Ok(())
}

/// Each row of `a` times the same row of `b`, which has `width` nodes.
pub(super) fn paired(a: &Rows, b: &Rows, width: usize) -> Rows {
    a.iter().zip(b.iter()).map(|(a, b)| outer(a, b, width)).collect()
}

/// Each row of `a` times every row of `b`.
pub(super) fn crossed(a: &Rows, b: &Rows, width: usize) -> Rows {
    a.iter().flat_map(|a| b.iter().map(move |b| outer(a.clone(), b, width))).collect()
}

fn outer(
    a: impl Iterator<Item = (usize, f64)>,
    b: impl Iterator<Item = (usize, f64)> + Clone,
    width: usize,
) -> impl Iterator<Item = (usize, f64)> {
    a.flat_map(move |(i, u)| b.clone().map(move |(j, v)| (i * width + j, u * v)))
}
