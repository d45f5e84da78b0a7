//! Many estimates at once: named intervals, or all of them by rank.

use maud::html;
use placate::Summary;

use crate::axis::Axis;
use crate::plot::{BLUE, GREY, GRID, ORANGE, Plot, heading, shortened, spaced};
use crate::{Chart, Series};

/// The most intervals that are all named.
const MOST_NAMED: usize = 24;
const ROW: f64 = 19.0;

/// A median and its 95% interval.
#[derive(Clone)]
pub(crate) struct Interval {
    pub label: String,
    pub low: f64,
    pub middle: f64,
    pub high: f64,
    /// Another estimate, drawn as a ring.
    pub rival: Option<f64>,
}

impl Interval {
    pub fn new(label: &str, summary: &Summary, scale: fn(f64) -> f64) -> Self {
        let [low, middle, high] = [summary.q025, summary.q500, summary.q975].map(scale);
        Self { label: label.to_owned(), low, middle, high, rival: None }
    }
}

/// One line for each interval, in the order given, beside a dashed line at `reference`.
pub(crate) fn caterpillar(title: &str, measure: &str, rows: &[Interval], reference: f64, width: f64) -> Plot {
    let room = (width / 18.0) as usize;
    let longest = rows.iter().map(|row| row.label.chars().count().min(room)).max().unwrap_or(0);
    let (left, right) = ((6.6 * longest as f64 + 20.0).max(64.0).round(), width - 22.0);
    let (top, bottom) = (44.0, 52.0 + ROW * rows.len() as f64);
    let values = rows.iter().flat_map(|row| [row.low, row.high].into_iter().chain(row.rival));
    let axis = Axis::covering(values.chain([reference]));
    let x = |value| format!("{:.1}", left + (right - left) * axis.share(value).clamp(0.0, 1.0));
    let body = html! {
        (heading(title, left.min(64.0), 2 * room))
        @for (value, label) in axis.ticks() {
            line x1=(x(value)) x2=(x(value)) y1=(top) y2=(bottom) stroke=(GRID) {}
            text x=(x(value)) y=(bottom + 19.0) text-anchor="middle" { (label) }
        }
        line x1=(x(reference)) x2=(x(reference)) y1=(top) y2=(bottom) stroke=(GREY) stroke-dasharray="4 4" {}
        text x=(left.midpoint(right)) y=(bottom + 39.0) text-anchor="middle" { (measure) }
        @for (position, row) in rows.iter().enumerate() {
            @let y = top + 4.0 + ROW * (position as f64 + 0.5);
            text x=(left - 10.0) y=(y + 4.0) text-anchor="end" { (shortened(&row.label, room)) }
            line x1=(x(row.low)) x2=(x(row.high)) y1=(y) y2=(y) stroke=(BLUE) stroke-opacity="0.4"
                stroke-width="5" stroke-linecap="round" {}
            circle cx=(x(row.middle)) cy=(y) r="4" fill=(BLUE) {}
            @if let Some(rival) = row.rival {
                circle cx=(x(rival)) cy=(y) r="4" fill="none" stroke=(ORANGE) stroke-width="1.5" {}
            }
        }
    };
    Plot::new(title, (width, bottom + 50.0), body)
}

/// The intervals from highest to lowest: all by name if they are few, or else by rank, with the extremes named.
pub(crate) fn ranked(title: &str, measure: &str, mut rows: Vec<Interval>, reference: f64) -> Vec<Plot> {
    rows.sort_by(|a, b| b.middle.total_cmp(&a.middle));
    let count = rows.len();
    if count <= MOST_NAMED {
        return vec![caterpillar(title, measure, &rows, reference, 480.0)];
    }
    let shown = spaced(count, 200).map(|rank| (rank as f64 + 1.0, &rows[rank]));
    let series = Series {
        name: format!("{count} levels, with 95% intervals"),
        line: shown.clone().map(|(rank, row)| (rank, row.middle)).collect(),
        band: shown.map(|(rank, row)| (rank, row.low, row.high)).collect(),
    };
    let extremes = [&rows[..6], &rows[count - 6..]].concat();
    vec![
        Chart::new(&format!("{title}, ranked"), "rank", measure).with(series).level(reference).plot(),
        caterpillar(&format!("{title}: six highest and six lowest"), measure, &extremes, reference, 480.0),
    ]
}
