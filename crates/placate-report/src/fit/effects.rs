//! Each latent term: curves along time or a covariate, and ranked intervals for the rest.

use std::collections::BTreeMap;

use placate::formula::Call;
use placate::{Effects, Posterior};

use super::{is_series, measure};
use crate::chart::Mark;
use crate::intervals::{Interval, ranked};
use crate::page::Section;
use crate::plot::{Plot, spaced};
use crate::{Chart, Series};

const MOST_TERMS: usize = 24;
/// The most curves of one term that have a band and a name.
const MOST_BANDS: usize = 4;
const MOST_THREADS: usize = 100;

pub(super) fn section(posterior: &Posterior) -> Section {
    let mut section = Section::new("Effects");
    let terms = posterior.effects().zip(posterior.model().effect_terms()).take(MOST_TERMS);
    let (curves, groups): (Vec<_>, Vec<_>) =
        terms.map(|(effects, term)| plots(posterior, effects, &term.parts)).partition(|own| own.len() == 1);
    if !curves.is_empty() || !groups.is_empty() {
        section.say(format!(
            "Each term alone, as medians with 95% intervals. The dashed line is no effect. A term with many \
             curves shows up to {MOST_THREADS} in grey, and in colour the two that end lowest and highest."
        ));
        section.show(2, groups.into_iter().chain(curves).flatten().collect());
    }
    if let more @ 1.. = posterior.effects().count().saturating_sub(MOST_TERMS) {
        section.say(format!("{more} more terms are in effects.csv."));
    }
    section
}

/// Whether the term with these parts is one curve along time or a covariate.
pub fn is_curve(parts: &[Call]) -> bool {
    parts.first().filter(runs).is_some() && !is_grouped(parts)
}

fn runs(call: &&Call) -> bool {
    is_series(&call.name) || call.name == "s"
}

fn is_grouped(parts: &[Call]) -> bool {
    parts.len() > 1 || parts[0].options.iter().any(|setting| setting.key == "by")
}

fn plots(posterior: &Posterior, effects: Effects<'_>, parts: &[Call]) -> Vec<Plot> {
    // Large ratios would squeeze the small ones against the axis.
    let is_modest = effects.summaries.iter().all(|own| own.q975.max(-own.q025) < 3.0);
    let (measure, scale): (_, fn(f64) -> f64) = match measure(posterior) {
        Some(ratio) if is_modest => (ratio.to_owned(), f64::exp),
        Some(ratio) => (format!("log {ratio}"), |effect| effect),
        None => ("effect".to_owned(), |effect| effect),
    };
    let rows =
        effects.levels.iter().zip(effects.summaries).map(|(level, own)| Interval::new(level, own, scale));
    let is_grouped = is_grouped(parts);
    let (along, is_first) = match (parts.first().filter(runs), parts.last().filter(runs)) {
        (Some(call), _) => (call, true),
        (_, Some(call)) => (call, false),
        _ => return ranked(effects.term, &measure, rows.collect(), scale(0.0)),
    };

    let mut curves: BTreeMap<String, Vec<Interval>> = BTreeMap::new();
    for row in rows {
        let (place, group) = match (is_grouped, is_first) {
            (false, _) => None,
            (true, true) => row.label.split_once(':'),
            (true, false) => row.label.rsplit_once(':').map(|(group, place)| (place, group)),
        }
        .unwrap_or((&row.label, ""));
        curves.entry(group.to_owned()).or_default().push(Interval { label: place.to_owned(), ..row });
    }
    let curves: Vec<_> = curves.into_iter().collect();
    let (column, first) = (along.arguments[0].text(), &curves[0].1[0].label);
    let x_label =
        if first.parse::<f64>().is_ok() { column } else { format!("{column}, in steps from {first}") };
    let mut chart = Chart::new(effects.term, &x_label, &measure).level(scale(0.0));
    let mut named: Vec<_> = curves.iter().collect();
    if curves.len() > MOST_BANDS {
        for curve in spaced(curves.len(), MOST_THREADS) {
            chart = chart.marked(Mark::Thread, series(&curves[curve], 50).line);
        }
        let end = |rows: &[Interval]| rows[rows.len() - 1].middle;
        named.sort_by(|a, b| end(&a.1).total_cmp(&end(&b.1)));
        named.drain(1..curves.len() - 1);
    }
    vec![named.into_iter().fold(chart, |chart, curve| chart.with(series(curve, 800))).plot()]
}

fn series((name, rows): &(String, Vec<Interval>), most: usize) -> Series {
    let shown =
        spaced(rows.len(), most).map(|step| (rows[step].label.parse().unwrap_or(step as f64), &rows[step]));
    Series {
        name: name.clone(),
        line: shown.clone().map(|(x, row)| (x, row.middle)).collect(),
        band: shown.map(|(x, row)| (x, row.low, row.high)).collect(),
    }
}
