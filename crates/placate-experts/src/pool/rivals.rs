//! The simpler pools that the consensus is set beside.

use std::collections::HashMap;

use placate::data::{Column, Table};
use placate::{Method, Options, Result, Specification};

use super::Settings;
use super::sticks::Stick;
use crate::Opinions;

/// Each state's mean probability.
pub(super) fn linear_pool(opinions: &Opinions) -> Vec<f64> {
    normalised(means(opinions, |probability| probability))
}

/// Each state's geometric mean, normalised. A 0 counts as `margin`, or one expert would veto a state.
pub(super) fn log_pool(opinions: &Opinions, margin: f64) -> Vec<f64> {
    let logarithm = |probability: f64| if probability == 0.0 { margin.ln() } else { probability.ln() };
    normalised(means(opinions, logarithm).into_iter().map(f64::exp).collect())
}

fn means(opinions: &Opinions, map: impl Fn(f64) -> f64) -> Vec<f64> {
    let mean = |state: usize| {
        let given =
            opinions.given.iter().map(|(_, own)| own[state]).filter(|probability| !probability.is_nan());
        given.clone().map(&map).sum::<f64>() / given.count() as f64
    };
    (0..opinions.given[0].1.len()).map(mean).collect()
}

/// Scaled to add up to 1, unless a state is unknown.
fn normalised(values: Vec<f64>) -> Vec<f64> {
    let total = Some(values.iter().sum::<f64>()).filter(|total| *total > 0.0).unwrap_or(1.0);
    values.into_iter().map(|value| value / total).collect()
}

/// Draws of each stick's logit in a Beta regression with a free mean for each, and no expert effect.
pub(super) fn beta_regression(sticks: &[Stick], settings: &Settings) -> Result<Vec<Vec<f64>>> {
    let rows: Vec<_> = sticks
        .iter()
        .enumerate()
        .flat_map(|(index, stick)| condensed(stick).map(move |(y, weight)| [y, weight, index as f64]))
        .collect();
    let column = |(index, name)| {
        Column::from_numbers(name, rows.iter().map(|row: &[f64; 3]| row[index]).collect::<Vec<_>>())
    };
    let table = Table::new(["y", "weight", "stick"].into_iter().enumerate().map(column).collect())?;
    let specification = Specification {
        censoring_margin: Some(settings.censoring_margin),
        ..Specification::new("y | weights(weight) ~ 0 + (1 | stick)", "beta").prior("stick.sd = 5")
    };
    let posterior = specification
        .build(&table, &HashMap::new())?
        .fit(Options { method: Method::Laplace, ..Options::default() })?;
    let mut logits = vec![vec![0.0; settings.draws]; sticks.len()];
    posterior.draws(settings.draws, settings.options.seed, |draw| {
        let values = draw.effects().flat_map(|(_, _, values)| values);
        logits.iter_mut().zip(values).for_each(|(series, value)| series[draw.index] = *value);
    })?;
    Ok(logits)
}

/// At most four weighted answers with the same Beta likelihood as all of a stick's. It sees those inside
/// (0, 1) only through the means of ln y and ln(1 − y), which two answers can match.
fn condensed(stick: &Stick) -> impl Iterator<Item = (f64, f64)> {
    let shares = || stick.answers.iter().map(|answer| answer.1);
    let inside = || shares().filter(|&y| 0.0 < y && y < 1.0);
    let count = inside().count() as f64;
    let product = |map: fn(f64) -> f64| (2.0 * inside().map(map).sum::<f64>() / count).exp();
    let (of_y, of_rest) = (product(f64::ln), product(|y| (-y).ln_1p()));
    let middle = (1.0 + of_y - of_rest) / 2.0;
    let larger = (middle + (middle * middle - of_y).max(0.0).sqrt()).min(1f64.next_down());
    let ends = [0.0, 1.0].map(|end| (end, shares().filter(|&y| y == end).count() as f64));
    [(larger, count / 2.0), (of_y / larger, count / 2.0)].into_iter().chain(ends).filter(|row| row.1 > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn condensing_keeps_the_sufficient_statistics() {
        let shares = [0.0, 0.03, 0.4, 0.4, 0.97, 0.6, 1.0, 1.0];
        let stick =
            Stick { node: 0, label: String::new(), answers: shares.into_iter().enumerate().collect() };
        let rows: Vec<_> = condensed(&stick).collect();
        assert_eq!(rows[2..], [(0.0, 1.0), (1.0, 2.0)]);
        for statistic in [f64::ln, |y: f64| (1.0 - y).ln(), |_| 1.0] {
            let found: f64 = rows[..2].iter().map(|&(y, weight)| weight * statistic(y)).sum();
            assert!((found - shares[1..6].iter().map(|&y| statistic(y)).sum::<f64>()).abs() < 1e-12);
        }
    }
}
