//! Line charts with bands, over points or bars.

use maud::{Markup, html};

use crate::axis::Axis;
use crate::plot::{BLUE, GREY, GRID, ORANGE, Plot, heading, shortened};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 340.0;
/// The left and top edges of the plotting area.
const LEFT: f64 = 64.0;
const TOP: f64 = 62.0;
/// Okabe and Ito's colours, which colour-blind readers can tell apart, each with its own dashes for print.
const STROKES: [(&str, &str); 5] =
    [(BLUE, "none"), (ORANGE, "7 4"), ("#009e73", "2 4"), ("#cc79a7", "10 3 2 3"), ("#e69f00", "14 5")];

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

/// What is drawn behind the curves, and has no place in the legend.
#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Dots,
    /// A filled outline.
    Area,
    /// One thin curve of many.
    Thread,
    /// A dashed line to judge the rest by.
    Guide,
}

/// Curves on one pair of axes.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    x_label: String,
    y_label: String,
    series: Vec<Series>,
    marks: Vec<(Mark, Vec<(f64, f64)>)>,
    included: Option<f64>,
    level: Option<f64>,
    size: (f64, f64),
}

impl Chart {
    /// An empty chart.
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self {
            title: title.into(),
            x_label: x_label.into(),
            y_label: y_label.into(),
            series: Vec::new(),
            marks: Vec::new(),
            included: None,
            level: None,
            size: (WIDTH, HEIGHT),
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

    /// Adds a dashed line across the chart at this height.
    pub(crate) fn level(self, value: f64) -> Self {
        Self { level: Some(value), ..self.including(value) }
    }

    pub(crate) fn marked(mut self, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.marks.push((mark, points.into_iter().collect()));
        self
    }

    /// Makes it fit three abreast.
    pub(crate) fn small(self) -> Self {
        Self { size: (330.0, 240.0), ..self }
    }

    pub(crate) fn plot(&self) -> Plot {
        Plot::new(&self.title, self.size, self.draw())
    }

    fn draw(&self) -> Markup {
        let (right, bottom) = (self.size.0 - 22.0, self.size.1 - 50.0);
        let points = || {
            let curves =
                self.series.iter().flat_map(|series| series.line.iter().copied().chain(series.outline()));
            curves.chain(self.marks.iter().flat_map(|mark| mark.1.iter().copied()))
        };
        let (across, up) = (
            Axis::covering(points().map(|p| p.0)),
            Axis::covering(points().map(|p| p.1).chain(self.included)),
        );
        let x = |value| format!("{:.1}", LEFT + (right - LEFT) * across.share(value));
        let y = |value| format!("{:.1}", bottom - (bottom - TOP) * up.share(value));
        let path = |points: &mut dyn Iterator<Item = (f64, f64)>| {
            let finite = points.filter(|point| point.0.is_finite() && point.1.is_finite());
            finite.map(|point| format!("{},{} ", x(point.0), y(point.1))).collect::<String>()
        };
        html! {
            (heading(&self.title, LEFT, ((right - LEFT) / 7.8) as usize))
            (self.legend())
            @for (value, label) in up.ticks() {
                line x1=(LEFT) x2=(right) y1=(y(value)) y2=(y(value)) stroke=(GRID) {}
                text x=(LEFT - 8.0) y=(y(value)) dy="4" text-anchor="end" { (label) }
            }
            @for (value, label) in across.ticks() {
                line x1=(x(value)) x2=(x(value)) y1=(bottom) y2=(bottom + 5.0) stroke=(GREY) {}
                text x=(x(value)) y=(bottom + 19.0) text-anchor="middle" { (label) }
            }
            line x1=(LEFT) x2=(right) y1=(bottom) y2=(bottom) stroke=(GREY) {}
            text x=(LEFT.midpoint(right)) y=(bottom + 39.0) text-anchor="middle" { (self.x_label) }
            text transform="rotate(-90)" x=(-TOP.midpoint(bottom)) y="16" text-anchor="middle" { (self.y_label) }
            @for (mark, points) in &self.marks {
                @let points = path(&mut points.iter().copied());
                @match mark {
                    // A round cap on a line of no length is the shortest way to write a dot.
                    Mark::Dots => g stroke=(BLUE) stroke-opacity="0.4" stroke-width="5.5" stroke-linecap="round" {
                        @for point in points.split_whitespace() { path d={ "M" (point) "h0" } {} }
                    },
                    Mark::Area => polygon points=(points) fill="#c5ccd4" fill-opacity="0.7" {},
                    Mark::Thread => polyline points=(points) fill="none" stroke=(GREY) stroke-opacity="0.2" {},
                    Mark::Guide => polyline points=(points) fill="none" stroke=(GREY) stroke-dasharray="4 4" {},
                }
            }
            @if let Some(level) = self.level {
                line x1=(LEFT) x2=(right) y1=(y(level)) y2=(y(level)) stroke=(GREY) stroke-dasharray="4 4" {}
            }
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
        let room =
            (((self.size.0 - LEFT) / named.clone().count().max(1) as f64 - 34.0) / 6.6).max(4.0) as usize;
        let placed = named.scan(LEFT, |next, (series, stroke)| {
            let (left, name) = (*next, shortened(&series.name, room));
            *next += 38.0 + 6.6 * name.chars().count() as f64;
            Some((left, name, stroke))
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
    let body = html! {
        @for (position, chart) in charts.iter().enumerate() {
            g transform={ "translate(" (WIDTH * position as f64) ")" } { (chart.draw()) }
        }
    };
    Plot::new(&titles.join("; "), (width, HEIGHT), body).svg(true)
}
