//! The even grid that a term in time lives on. It follows the values, not the rows.

use std::ops::Range;

use super::calendar::Calendar;
use super::{Arguments, Field, Term};
use crate::hyper::Hyper;
use crate::math::{Rows, largest};
use crate::{Error, Result};

/// The most steps that an axis may have.
const MOST_STEPS: f64 = 5e6;
/// The steps of the grid that uneven values are interpolated on.
const INTERPOLATED_STEPS: f64 = 400.0;

pub(super) struct Axis {
    pub labels: Vec<String>,
    /// The nodes from the first value that has a response to the last, or all those of a cycle.
    pub fitted: Range<usize>,
    pub cyclic: bool,
    pub step: f64,
    pub note: Option<String>,
    /// Each row's place, in steps from the first node.
    places: Vec<f64>,
}

/// What to do with values that share no step of a sensible size.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Uneven {
    Interpolate,
    Refuse,
}

impl Axis {
    pub fn new(arguments: &Arguments<'_>, fewest: usize, uneven: Uneven) -> Result<Self> {
        let period = arguments.positive("period")?;
        let cyclic = arguments.flag("cyclic")?.unwrap_or(period.is_some());
        if period.is_some() && !cyclic {
            return Err(Error::input("only a cycle has a period").help("remove `period` or `cyclic=false`"));
        }
        Self::with_period(arguments, fewest, uneven, period, cyclic)
    }

    /// An axis whose step divides `period`, and which wraps around if it is `cyclic`.
    pub fn with_period(
        arguments: &Arguments<'_>,
        fewest: usize,
        uneven: Uneven,
        period: Option<f64>,
        cyclic: bool,
    ) -> Result<Self> {
        let [column] = arguments.columns()?;
        let (calendar, values) = match Calendar::read(arguments, column)? {
            Some((calendar, values)) => (Some(calendar), values),
            None => (None, arguments.numbers(column)?),
        };
        let unit = calendar.as_ref().map_or(String::new(), |calendar| format!(" (in {})", calendar.unit()));
        let show = |value: f64| calendar.as_ref().map_or(value.to_string(), |calendar| calendar.label(value));
        let mut distinct = values[..arguments.inputs.fitted].to_vec();
        distinct.sort_unstable_by(f64::total_cmp);
        let (first, span) = (distinct[0], distinct[distinct.len() - 1] - distinct[0]);
        distinct.dedup_by(|a, b| *a - *b <= 1e-12 * span);
        let (name, count) = (column.text(), distinct.len());
        if count < fewest {
            return Err(Error::input(format!(
                "`{}` needs {fewest} distinct values or more, but `{name}` has {count}",
                arguments.call.name
            ))
            .help("use a fixed effect for so few"));
        }

        let stated = arguments.positive("step")?;
        if calendar.is_some() && stated.is_some_and(|step| step.fract() != 0.0) {
            return Err(Error::input(format!(
                "the step of the dates in `{name}`{unit} must be a whole number"
            ))
            .help("correct `step=`, or remove it"));
        }
        let common = common_step(distinct.windows(2).map(|pair| pair[1] - pair[0]).chain(period), span);
        let unrounded = unrounded_step(&distinct, common, period).filter(|_| stated.is_none());
        let (stated, common) = (stated.or(unrounded), unrounded.unwrap_or(common));
        let too_fine = span / common > (20.0 * count as f64).max(5.0 * INTERPOLATED_STEPS);
        // Steps shorter than a calendar's unit would share their labels.
        let too_fine = too_fine && (calendar.is_none() || period.unwrap_or(span) >= INTERPOLATED_STEPS);
        let interpolated = stated.is_none() && too_fine && uneven == Uneven::Interpolate;
        let step =
            stated.unwrap_or(if interpolated { period.unwrap_or(span) / INTERPOLATED_STEPS } else { common });

        let mut places = Vec::with_capacity(values.len());
        for (row, value) in values.iter().enumerate() {
            let place = (value - first) / step;
            // Months written as 0.083 and 0.167 are a little off their stated step.
            if (place - place.round()).abs() <= if stated.is_some() { 0.1 } else { 1e-3 } {
                places.push(place.round());
            } else if uneven == Uneven::Interpolate {
                places.push(place);
            } else {
                let cell = arguments.place(column, row);
                return Err(Error::input(format!(
                    "{cell}: {} is not a whole number of steps of {}{unit} from {}",
                    show(*value),
                    label(step),
                    show(first)
                ))
                .help("round the values to a common step, or set it with `step=`"));
            }
        }

        let last = largest(places[..arguments.inputs.fitted].iter().copied()).ceil();
        let (low, size) = if cyclic {
            let size = period.map_or(last + 1.0, |period| period / step);
            if (size - size.round()).abs() > 1e-3 || size < 2.5 {
                return Err(Error::input(format!(
                    "a cycle needs a whole number of steps, 3 or more, but has {}",
                    label(size)
                ))
                .help("set `period=` and `step=` to match"));
            }
            places.iter_mut().for_each(|place| *place = place.rem_euclid(size.round()));
            (0.0, size.round())
        } else {
            let low = -largest(places.iter().map(|place| -place)).ceil();
            places.iter_mut().for_each(|place| *place -= low);
            (low, largest(places.iter().copied()).ceil() + 1.0)
        };
        if size > MOST_STEPS || last + 1.0 < fewest as f64 {
            let limits = format!("it needs {fewest} to {MOST_STEPS}");
            return Err(Error::input(format!(
                "`{name}` spans {size} steps of {}{unit}, and {limits}",
                label(step)
            ))
            .help("look for a mistyped value, round the values, or set `step=`"));
        }

        let fitted = if cyclic { 0..size as usize } else { -low as usize..(last - low) as usize + 1 };
        let note = if interpolated {
            Some(format!(
                "its values are unevenly spaced, so it is interpolated between steps of {}{unit}",
                label(step)
            ))
        } else if unrounded.is_some() {
            Some(format!("its values are read as steps of {}, rounded", label(step)))
        } else {
            let empty = fitted.len().saturating_sub(count);
            (empty > 0)
                .then(|| {
                    format!(
                        "its step is {}{unit}, and {empty} of its {} steps have no data",
                        label(step),
                        fitted.len()
                    )
                })
                .or_else(|| calendar.as_ref().map(|_| format!("its step is {}{unit}", label(step))))
        };
        let name = |value| {
            calendar.as_ref().map_or_else(|| label_near(value, step), |calendar| calendar.label(value))
        };
        let labels = (0..size as usize).map(|node| name(first + (node as f64 + low) * step)).collect();
        Ok(Self { labels, fitted, cyclic, step, note, places })
    }

    pub fn size(&self) -> usize {
        self.labels.len()
    }

    /// The term that has these effects at the nodes.
    pub fn term(self, field: Field, hypers: Vec<Hyper>, effects: Rows) -> Term {
        let (design, notes) = (self.design().times(&effects), Vec::from_iter(self.note));
        Term { field, hypers, derived: Vec::new(), design, levels: self.labels, effects, notes }
    }

    /// Each row of the data in terms of the nodes: one, or the two that it lies between.
    pub fn design(&self) -> Rows {
        let between = |place: &f64| {
            let (node, part) = (*place as usize, place.fract());
            [(node, 1.0 - part), (node + 1, part)]
                .into_iter()
                .filter(|entry| entry.1 > 0.0)
                .map(|(node, weight)| (node % self.size(), weight))
        };
        self.places.iter().map(between).collect()
    }
}

/// The greatest common divisor of the gaps, allowing for rounding, adjusted to divide `span` exactly.
fn common_step(gaps: impl Iterator<Item = f64>, span: f64) -> f64 {
    let step = gaps.fold(0.0, |step: f64, gap: f64| {
        let (mut larger, mut smaller) = (step.max(gap), step.min(gap));
        while smaller > 1e-9 * span {
            (larger, smaller) = (smaller, (larger - smaller * (larger / smaller).round()).abs());
        }
        larger
    });
    span / (span / step).round()
}

/// The step of values that were even until rounded to `unit`, a decimal place, as months are in 2001.083.
fn unrounded_step(distinct: &[f64], unit: f64, period: Option<f64>) -> Option<f64> {
    let gaps = || distinct.windows(2).map(|pair| pair[1] - pair[0]);
    let least = gaps().fold(f64::INFINITY, f64::min);
    let single: Vec<f64> = gaps().filter(|gap| *gap < 1.5 * least).collect();
    let rough = single.iter().sum::<f64>() / single.len() as f64;
    let step = match period {
        Some(period) => period / (period / rough).round(),
        None => gaps().sum::<f64>() / gaps().map(|gap| (gap / rough).round()).sum::<f64>(),
    };
    let is_on_a_step = |value: &f64| {
        let place = (value - distinct[0]) / step;
        (place - place.round()).abs() <= (unit / step).min(0.1)
    };
    // A few values, or coarsely rounded ones, could lie so by chance.
    let is_telling = distinct.len() >= 6 && unit < 0.5 && 8.0 * unit <= step;
    (is_telling && distinct.iter().all(is_on_a_step)).then_some(step)
}

fn label(value: f64) -> String {
    label_near(value, value)
}

/// `value` without the digits that are noise beside `scale`.
pub(super) fn label_near(value: f64, scale: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return (value as i64).to_string();
    }
    let power = 10f64.powf(5.0 - scale.log10().floor()).max(1.0);
    ((value * power).round() / power + 0.0).to_string()
}
