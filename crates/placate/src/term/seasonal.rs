//! `seasonal(t, period=12)`: a pattern that drifts, the sums over each full period being independent.
//! Base model: a pattern that repeats exactly.
//!
//! That pattern sums to zero and has a wide prior. The drift sums to zero within each season, and is scaled
//! so that the geometric mean of its variances is sd².

use placate_priors::number;
use placate_sparse::{Analysis, Constraint, Factor, Pattern};

use super::axis::{Axis, Uneven};
use super::field::identity;
use super::{Arguments, Field, Matrix, Term};
use crate::hyper::Hyper;
use crate::{Error, Result};

/// The most that the steps times the steps of a period may come to.
const MOST_ENTRIES: usize = 20_000_000;

pub(super) fn build(arguments: &Arguments<'_>) -> Result<Term> {
    let period = arguments.positive("period")?.ok_or_else(|| {
        Error::input("`seasonal` needs the length of its cycle")
            .help("add `period=12`, in the column's units")
    })?;
    let axis = Axis::with_period(arguments, 4, Uneven::Refuse, Some(period), false)?;
    let (size, fitted, steps) = (axis.size(), axis.fitted.clone(), period / axis.step);
    let seasons = steps.round() as usize;
    if (steps - steps.round()).abs() > 1e-3 || seasons < 2 {
        return Err(Error::input(format!(
            "a period needs a whole number of steps, 2 or more, but has {}",
            number(steps)
        ))
        .help("set `period=` and `step=` to match"));
    }
    if fitted.len() / 2 < seasons || size * seasons > MOST_ENTRIES {
        return Err(Error::input(format!(
            "`seasonal` needs two full periods, and steps × period up to {MOST_ENTRIES}, but has {} × {}",
            fitted.len(),
            number(steps)
        ))
        .help("for a smooth cycle that does not drift, use `rw2` with `period=`"));
    }

    let (scale, ln_det) = scaling(fitted.len(), seasons)?;
    let constraints =
        within_seasons(fitted.len(), seasons).iter().map(|own| own.shifted(fitted.start)).collect();
    let ln_det = ln_det + (size - seasons) as f64 * scale.ln();
    let drift = Field::scaled(size, sums(size, seasons, scale), constraints, ln_det);
    // Summing to zero takes a share 1/seasons of each variance, which this gives back.
    let kept = 1.0 - 1.0 / seasons as f64;
    let structure = identity(seasons).into_iter().map(|(i, j, _)| (i, j, kept)).collect();
    let constraint = vec![Constraint::sum_to_zero(0..seasons)];
    let pattern = Field::scaled(seasons, structure, constraint, (seasons - 1) as f64 * kept.ln());
    let unit = arguments.inputs.unit;
    let hypers = vec![Hyper::sd(unit), Hyper { name: "pattern.sd".to_owned(), ..Hyper::trend_sd(unit) }];
    let effects = (0..size).map(|node| [(node, 1.0), (size + node % seasons, 1.0)]).collect();
    Ok(axis.term(drift.beside(pattern.driven_by(|theta| vec![theta[1]])), hypers, effects))
}

/// scale·SᵀS, where S sums each run of `seasons` nodes. An entry counts the runs that hold both its nodes.
fn sums(size: usize, seasons: usize, scale: f64) -> Matrix {
    let column = |j: usize| {
        let first = (j + 1).saturating_sub(seasons);
        (first..=j).map(move |i| (i, j, scale * (i.min(size - seasons) + 1 - first) as f64))
    };
    (0..size).flat_map(column).collect()
}

fn within_seasons(size: usize, seasons: usize) -> Vec<Constraint> {
    (0..seasons).map(|season| Constraint::sum_to_zero((season..size).step_by(seasons))).collect()
}

/// For SᵀS under the constraints: the geometric mean of the variances, and the log-determinant.
fn scaling(size: usize, seasons: usize) -> Result<(f64, f64)> {
    let too_long = || Error::input("the series is too long for `seasonal`").help("use a coarser step");
    let structure = sums(size, seasons, 1.0);
    let pattern = Pattern::from_pairs(size, structure.iter().map(|&(i, j, _)| (i, j)));
    // The entries are already in the pattern's order.
    let mut values: Vec<f64> = structure.into_iter().map(|entry| entry.2).collect();
    let analysis = Analysis::new(&pattern, &within_seasons(size, seasons), 0).map_err(|_| too_long())?;
    let mut factor = Factor::new(&analysis);
    factor.factorize(&values).map_err(|_| too_long())?;
    factor.invert(&mut values);
    let ln_variances = (0..size).map(|node| values[pattern.position(node, node)].ln());
    Ok(((ln_variances.sum::<f64>() / size as f64).exp(), factor.ln_det()))
}
