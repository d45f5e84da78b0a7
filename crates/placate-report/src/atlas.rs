//! Maps of areas in classes of colour. Each shape is written once, and every panel refers to it.

use std::fmt::Write;

use maud::{Markup, html};
use placate::data::Outline;

use crate::plot::{Plot, heading, shortened};

const WIDTH: f64 = 960.0;
const MOST_POINTS: usize = 60_000;
const NO_DATA: &str = "#bdbdbd";

/// Colours, and the increasing values at which one gives way to the next.
pub(crate) struct Classes {
    pub colours: &'static [&'static str],
    pub breaks: Vec<(f64, String)>,
}

impl Classes {
    /// ColorBrewer's blue to red, which is safe for colour-blind readers.
    pub const RISK: &[&str] = &["#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b"];
    /// Its purple to orange, likewise.
    pub const CHANCE: &[&str] = &["#5e3c99", "#b2abd2", "#f7f7f7", "#fdb863", "#e66101"];

    fn colour(&self, value: f64) -> &'static str {
        self.colours[self.breaks.partition_point(|limit| limit.0 < value)]
    }

    fn legend(&self) -> Markup {
        let edge = |class: usize| WIDTH - 12.0 - 48.0 * (self.colours.len() - class) as f64;
        html! {
            @for (class, colour) in self.colours.iter().enumerate() {
                rect x=(edge(class)) y="11" width="48" height="12" fill=(colour) stroke="#999" stroke-width="0.5" {}
            }
            @for (class, (_, label)) in self.breaks.iter().enumerate() {
                text x=(edge(class + 1)) y="38" text-anchor="middle" font-size="11" { (label) }
            }
        }
    }
}

/// One map of a set.
pub(crate) struct Panel {
    pub label: String,
    /// Each area's value, with what a pointer over it shows.
    pub areas: Vec<Option<(f64, Option<String>)>>,
}

pub(crate) struct Atlas {
    size: [f64; 2],
    pub shapes: Markup,
}

impl Atlas {
    pub fn new(outlines: &[Outline]) -> Self {
        let points = || outlines.iter().flatten().flatten();
        let low = [0, 1].map(|k| points().map(|point| point[k]).fold(f64::INFINITY, f64::min));
        let high = [0, 1].map(|k| points().map(|point| point[k]).fold(f64::NEG_INFINITY, f64::max));
        let is_degrees = low[0] >= -180.0 && high[0] <= 180.0 && low[1] >= -90.0 && high[1] <= 90.0;
        let squeeze = if is_degrees { low[1].midpoint(high[1]).to_radians().cos() } else { 1.0 };
        let extent = [(high[0] - low[0]) * squeeze, high[1] - low[1]];
        // Snapping to one grid simplifies both sides of a border alike, so no gaps open.
        let mut cells: f64 = 1400.0;
        loop {
            let scale = cells / extent[0].max(extent[1]);
            let snap = |&[x, y]: &[f64; 2]| {
                [(x - low[0]) * squeeze, high[1] - y].map(|v| (v * scale).round() as i64)
            };
            let ring = |ring: &Vec<[f64; 2]>| corners(ring.iter().map(snap));
            let areas: Vec<Vec<_>> = outlines.iter().map(|rings| rings.iter().map(ring).collect()).collect();
            if areas.iter().flatten().map(Vec::len).sum::<usize>() <= MOST_POINTS || cells < 300.0 {
                let shapes = html! {
                    defs {
                        @for (area, rings) in areas.iter().enumerate() { path id={ "a" (area) } d=(path(rings)) {} }
                    }
                };
                return Self { size: extent.map(|side| (side * scale).max(1.0)), shapes };
            }
            cells *= 0.7;
        }
    }

    pub fn plot(&self, title: &str, classes: &Classes, panels: &[Panel]) -> Plot {
        let count = panels.len();
        let scale_with = |columns: usize| {
            let tallest = if count == 1 { 520.0 } else { 680.0 / count.div_ceil(columns) as f64 };
            ((WIDTH / columns as f64 - 20.0) / self.size[0]).min(tallest / self.size[1])
        };
        // Large panels, in rows that are full if that costs little.
        let merit = |columns: usize| scale_with(columns) / (count.div_ceil(columns) * columns) as f64;
        let columns = (1..=count).max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(1);
        let (scale, pitch) = (scale_with(columns), WIDTH / columns as f64);
        let caption = if count == 1 && panels[0].label.is_empty() { 4.0 } else { 24.0 };
        let step = (scale * self.size[1] + caption + 10.0).round();
        let body = html! {
            (heading(title, 10.0, 70))
            (classes.legend())
            @for (position, panel) in panels.iter().enumerate() {
                @let (x, y) = (pitch * ((position % columns) as f64 + 0.5), 48.0 + step * (position / columns) as f64);
                text x=(x) y=(y + 17.0) text-anchor="middle" font-size="13" font-weight="600" { (shortened(&panel.label, 24)) }
                g transform=(format!("translate({:.1} {}) scale({scale:.5})", x - scale * self.size[0] / 2.0, y + caption))
                    fill-rule="evenodd" stroke="#555" stroke-opacity="0.55" stroke-linejoin="round"
                    stroke-width=(format!("{:.2}", (4.0 / (panel.areas.len() as f64).sqrt()).min(0.6) / scale)) {
                    (Self::areas(classes, panel))
                }
            }
        };
        let size = (WIDTH, 48.0 + step * count.div_ceil(columns) as f64);
        Plot { shapes: self.shapes.clone(), ..Plot::new(title, size, body) }
    }

    fn areas(classes: &Classes, panel: &Panel) -> Markup {
        let colour_of = |area: usize| panel.areas[area].as_ref().map_or(NO_DATA, |own| classes.colour(own.0));
        html! {
            @for colour in classes.colours.iter().chain([&NO_DATA]) {
                g fill=(colour) {
                    @for area in (0..panel.areas.len()).filter(|&area| colour_of(area) == *colour) {
                        use href={ "#a" (area) } {
                            @if let Some((_, Some(hint))) = &panel.areas[area] { title { (hint) } }
                        }
                    }
                }
            }
        }
    }
}

/// A ring without the points that repeat another or lie on a line with their neighbours.
fn corners(ring: impl Iterator<Item = [i64; 2]>) -> Vec<[i64; 2]> {
    let mut kept: Vec<[i64; 2]> = Vec::new();
    for c in ring {
        while let [.., a, b] = kept[..]
            && (b[0] - a[0]) * (c[1] - b[1]) == (b[1] - a[1]) * (c[0] - b[0])
        {
            kept.pop();
        }
        kept.push(c);
    }
    kept
}

fn path(rings: &[Vec<[i64; 2]>]) -> String {
    let mut text = String::new();
    for ring in rings.iter().filter(|ring| ring.len() > 2) {
        _ = write!(text, "M{} {}l", ring[0][0], ring[0][1]);
        for step in ring.windows(2) {
            _ = write!(text, "{} {} ", step[1][0] - step[0][0], step[1][1] - step[0][1]);
        }
        text += "z";
    }
    text
}

#[cfg(test)]
mod tests {
    use super::Atlas;

    #[test]
    fn a_finely_traced_rectangle_keeps_its_corners_alone_with_north_up() {
        let south = (0..=10_000).map(|step| [1000.0 + f64::from(step) / 5.0, 0.0]);
        let ring = south.chain([[3000.0, 1000.0], [1000.0, 1000.0]]).collect();
        let shapes = Atlas::new(&[vec![ring]]).shapes.into_string();
        assert!(shapes.contains(r#"d="M0 700l1400 0 0 -700 -1400 0 z""#), "{shapes}");
    }
}
