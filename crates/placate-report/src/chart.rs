//! Line charts with bands.

use maud::{Markup, html};

use crate::axis::Axis;

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 340.0;
/// The edges of the plotting area.
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 22.0;
const TOP: f64 = 62.0;
const BOTTOM: f64 = HEIGHT - 50.0;
/// Okabe and Ito's colours, which colour-blind readers can tell apart, each with its own dashes for print.
const STROKES: [(&str, &str); 5] = [
    ("#0072b2", "none"),
    ("#d55e00", "7 4"),
    ("#009e73", "2 4"),
    ("#cc79a7", "10 3 2 3"),
    ("#e69f00", "14 5"),
];

/// A curve, with an optional band around or under it. Points that are not finite are left out.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// Its name in the legend, or empty for none.
    pub name: String,
    /// (x, y) in order of x.
    pub line: Vec<(f64, f64)>,
    /// (x, lower, upper) in order of x.
    pub band: Vec<(f64, f64, f64)>,
}

impl Series {
    /// A curve without a band.
    pub fn line(name: &str, line: Vec<(f64, f64)>) -> Self {
        Self { name: name.to_owned(), line, band: Vec::new() }
    }

    /// The band's outline: along its top, and back along its bottom.
    fn outline(&self) -> impl Iterator<Item = (f64, f64)> {
        let top = self.band.iter().map(|&(x, _, upper)| (x, upper));
        top.chain(self.band.iter().rev().map(|&(x, lower, _)| (x, lower)))
    }
}

/// Curves on one pair of axes.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    x_label: String,
    y_label: String,
    series: Vec<Series>,
    included: Option<f64>,
}

impl Chart {
    /// An empty chart.
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self {
            title: title.into(),
            x_label: x_label.into(),
            y_label: y_label.into(),
            series: Vec::new(),
            included: None,
        }
    }

    /// Adds a curve, in the next colour.
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Makes the vertical axis reach this value.
    pub fn including(self, value: f64) -> Self {
        Self { included: Some(value), ..self }
    }

    fn draw(&self) -> Markup {
        let points =
            || self.series.iter().flat_map(|series| series.line.iter().copied().chain(series.outline()));
        let (across, up) = (
            Axis::covering(points().map(|p| p.0)),
            Axis::covering(points().map(|p| p.1).chain(self.included)),
        );
        let x = |value| format!("{:.1}", LEFT + (RIGHT - LEFT) * across.share(value));
        let y = |value| format!("{:.1}", BOTTOM - (BOTTOM - TOP) * up.share(value));
        let path = |points: &mut dyn Iterator<Item = (f64, f64)>| {
            let finite = points.filter(|point| point.0.is_finite() && point.1.is_finite());
            finite.map(|point| format!("{},{} ", x(point.0), y(point.1))).collect::<String>()
        };
        html! {
            text x=(LEFT) y="24" font-size="15" font-weight="600" fill="#1a1a1a" { (self.title) }
            (self.legend())
            @for (value, label) in up.ticks() {
                line x1=(LEFT) x2=(RIGHT) y1=(y(value)) y2=(y(value)) stroke="#e6e6e6" {}
                text x=(LEFT - 8.0) y=(y(value)) dy="4" text-anchor="end" { (label) }
            }
            @for (value, label) in across.ticks() {
                line x1=(x(value)) x2=(x(value)) y1=(BOTTOM) y2=(BOTTOM + 5.0) stroke="#808080" {}
                text x=(x(value)) y=(BOTTOM + 19.0) text-anchor="middle" { (label) }
            }
            line x1=(LEFT) x2=(RIGHT) y1=(BOTTOM) y2=(BOTTOM) stroke="#808080" {}
            text x=(LEFT.midpoint(RIGHT)) y=(HEIGHT - 11.0) text-anchor="middle" { (self.x_label) }
            text transform="rotate(-90)" x=(-TOP.midpoint(BOTTOM)) y="16" text-anchor="middle" { (self.y_label) }
            @for (series, (colour, dashes)) in self.series.iter().zip(STROKES.iter().cycle()) {
                @if !series.band.is_empty() {
                    polygon points=(path(&mut series.outline())) fill=(colour) fill-opacity="0.16" {}
                }
                polyline points=(path(&mut series.line.iter().copied())) fill="none" stroke=(colour)
                    stroke-width="2" stroke-dasharray=(dashes) stroke-linejoin="round" {}
            }
        }
    }

    fn legend(&self) -> Markup {
        let named =
            self.series.iter().zip(STROKES.iter().cycle()).filter(|(series, _)| !series.name.is_empty());
        let placed = named.scan(LEFT, |next, (series, stroke)| {
            let left = *next;
            *next += 44.0 + 6.6 * series.name.chars().count() as f64;
            Some((left, &series.name, stroke))
        });
        html! {
            @for (left, name, (colour, dashes)) in placed {
                line x1=(left) x2=(left + 20.0) y1="42" y2="42" stroke=(colour) stroke-width="2"
                    stroke-dasharray=(dashes) {}
                text x=(left + 26.0) y="46" { (name) }
            }
        }
    }
}

/// Charts side by side, as one SVG image.
pub fn figure(charts: &[Chart]) -> Markup {
    let width = WIDTH * charts.len() as f64;
    let titles: Vec<&str> = charts.iter().map(|chart| chart.title.as_str()).collect();
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(HEIGHT) viewBox={ "0 0 " (width) " " (HEIGHT) }
            role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#444" {
            title { (titles.join("; ")) }
            rect width="100%" height="100%" fill="white" {}
            @for (position, chart) in charts.iter().enumerate() {
                g transform={ "translate(" (WIDTH * position as f64) ")" } { (chart.draw()) }
            }
        }
    }
}
