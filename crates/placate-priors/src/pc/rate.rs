//! From a probability statement to the rate that meets it.

use super::{Distance, Side, TruncatedExponential};
use crate::{
    Error, Event,
    numeric::{Tails, ln_sum, root},
    words::{self, number},
};

/// The rate at which `event` has this probability.
pub(super) fn meeting(
    distance: &dyn Distance,
    name: &str,
    event: Event,
    probability: f64,
) -> Result<f64, Error> {
    let sides = distance.sides();
    let (thresholds, holds_base) = match (event, &sides[..]) {
        (Event::Below(u), &[side]) => (vec![u], side == Side::Above),
        (Event::Above(u), &[side]) => (vec![u], side == Side::Below),
        (Event::Inside(low, high), [_, _]) => (vec![low, high], true),
        (Event::Outside(low, high), [_, _]) => (vec![low, high], false),
        _ => return Err(wrong_shape(distance, name)),
    };
    // On each side, the distance of the threshold and the greatest distance.
    let mut cuts = Vec::new();
    for (&side, u) in sides.iter().zip(thresholds) {
        let (base, edge) = (distance.base(), distance.edge(side));
        words::check_threshold(name, u, (base.min(edge), base.max(edge)))?;
        cuts.push((distance.at(u).0, distance.reach(side)));
    }

    // As the rate falls to zero the distance becomes uniform, which leaves the least mass near the base.
    let least = cuts.iter().map(|(d, reach)| d / reach).sum::<f64>() / cuts.len() as f64;
    let wanted = Tails::from_probability(probability).flipped_if(!holds_base);
    if (wanted.below.exp() / least - 1.0).abs() < 1e-14 && cuts.iter().all(|cut| cut.1.is_finite()) {
        // The statement asks for that limit, from which this rate cannot be told.
        return Ok(f64::EPSILON / cuts[0].1);
    }
    if wanted.below.exp() <= least {
        return Err(infeasible(distance, least, holds_base));
    }
    let excess = |rate: f64| {
        let tails = cuts.iter().map(|&(d, reach)| TruncatedExponential::new(rate, reach).tails(d));
        let add =
            |a: Tails, b: Tails| Tails { below: ln_sum(a.below, b.below), above: ln_sum(a.above, b.above) };
        (tails.reduce(add).map_or(f64::NAN, Tails::ln_odds) - wanted.ln_odds(), f64::NAN)
    };
    let rate = root::solve(excess, 1.0, f64::INFINITY);
    if rate.is_normal() {
        return Ok(rate);
    }
    Err(Error::new(
        "this statement is too extreme to compute with",
        "use a less extreme threshold or probability",
    ))
}

fn wrong_shape(distance: &dyn Distance, name: &str) -> Error {
    let base = distance.base_model();
    if distance.sides().len() == 1 {
        Error::new(
            format!("{name} departs from {base} in one direction only, so it takes one threshold"),
            "state the chance of being above or below one value, without `abs` or `or`",
        )
    } else {
        Error::new(
            format!("{name} departs from {base} in both directions, so it takes two thresholds"),
            "state the chance of being outside an interval, with `abs` or `or`",
        )
    }
}

fn infeasible(distance: &dyn Distance, least: f64, holds_base: bool) -> Error {
    // Round the bound inwards, so that every probability in the range quoted can be met.
    let unit = 10_f64.powf(2.0 - least.min(1.0 - least).max(1e-9).log10().floor());
    let least = (least * unit).ceil();
    let (low, high) = if holds_base { (least / unit, 1.0) } else { (0.0, (unit - least) / unit) };
    Error::new(
        format!(
            "this statement cannot be met: a prior that shrinks towards {} gives the event a probability \
             between {} and {}",
            distance.base_model(),
            words::exact(low),
            words::exact(high),
        ),
        format!("choose a probability in that range, or a threshold nearer to {}", number(distance.base())),
    )
}
