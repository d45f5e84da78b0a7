//! `ar(t, order=p)`: a stationary autoregression, set by its marginal sd and partial autocorrelations.
//! Each order's base model is the order below.
//!
//! With the filter f = (1, −φ₁, …, −φₚ), the band of Q at lag h is Σₐ fₐfₐ₊ₕ over the innovation
//! variance. The entry that is i places from either end lacks the terms with a > i.

use placate_priors::Kind;

use super::domain::{Axis, Uneven};
use super::part::{Learnt, Process};
use super::{Arguments, Domain, Field, Part};
use crate::hyper::{Derived, Hyper};
use crate::math::{Jet, Real};
use crate::{Error, Result};

pub(super) fn learn(arguments: &Arguments<'_>) -> Result<Learnt> {
    let order = arguments.whole("order", 1..=24)?.ok_or_else(|| {
        Error::input("`ar` needs to know how many steps it looks back").help("add `order=2`, or use `ar1`")
    })?;
    let (axis, note) = Axis::learn(arguments, order + 1, Uneven::Refuse)?;
    let partial = |order: usize| {
        Hyper::new(&format!("pacf{order}"), Kind::PartialCorrelation { order }, 0.5 * f64::from(order == 1))
    };
    let mut hypers: Vec<_> =
        [Hyper::sd(arguments.inputs.unit)].into_iter().chain((1..=order).map(partial)).collect();
    hypers[1].derived =
        (1..=order).map(|lag| (format!("coefficient{lag}"), Derived::Coefficient { lag, order })).collect();
    Ok(Learnt { order, ..Learnt::new(Domain::Axis(axis), hypers, note) })
}

pub(super) fn process(part: &Part) -> Result<Process> {
    let (size, order) = (part.domain.axis()?.size, part.order);
    // For each lag: the whole band, and then what each pair of entries near the ends lacks.
    let pieces = move || (0..=order).flat_map(move |lag| (0..=order - lag).map(move |from| (lag, from)));
    let matrix = |(lag, from): (usize, usize)| match from {
        0 => (lag..size).map(|node| (node - lag, node, 1.0)).collect(),
        _ => vec![(from - 1, from - 1 + lag, -1.0), (size - from - lag, size - from, -1.0)],
    };
    let law = Box::new(move |theta: &[Jet]| {
        let zero = Jet::constant(0.0);
        let (mut filter, mut variance) = (vec![zero + 1.0], theta[0].square());
        let mut ln_det = theta[0].ln() * (-2.0 * size as f64);
        for (lag, &partial) in (1..).zip(&theta[1..]) {
            filter.push(zero);
            filter = filter
                .iter()
                .zip(filter.iter().rev())
                .map(|(&own, &mirror)| own - partial * mirror)
                .collect();
            let unexplained = (-partial + 1.0) * (partial + 1.0);
            variance = variance * unexplained;
            ln_det = ln_det - unexplained.ln() * (size - lag) as f64;
        }
        let weight = |(lag, from): (usize, usize)| {
            (from..=order - lag).fold(zero, |sum, a| sum + filter[a] * filter[a + lag]) / variance
        };
        (pieces().map(weight).collect(), ln_det)
    });
    Ok(Field { size, matrices: pieces().map(matrix).collect(), constraints: Vec::new(), law }.into())
}
