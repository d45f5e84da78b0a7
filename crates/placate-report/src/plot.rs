//! One image, for a page or for a file of its own.

use maud::{Markup, html};

pub(crate) const BLUE: &str = "#0072b2";
pub(crate) const ORANGE: &str = "#d55e00";
pub(crate) const GREY: &str = "#808080";
pub(crate) const GRID: &str = "#e6e6e6";

pub(crate) struct Plot {
    pub title: String,
    pub size: (f64, f64),
    pub body: Markup,
    /// The shapes that the body refers to. A page holds them once for all its plots.
    pub shapes: Markup,
}

impl Plot {
    pub fn new(title: &str, size: (f64, f64), body: Markup) -> Self {
        Self { title: title.to_owned(), size, body, shapes: html! {} }
    }

    pub fn svg(&self, is_alone: bool) -> Markup {
        let (width, height) = self.size;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#444" {
                title { (self.title) }
                @if is_alone { (self.shapes) }
                rect width="100%" height="100%" fill="white" {}
                (self.body)
            }
        }
    }
}

/// A plot's title, starting at `left`.
pub(crate) fn heading(title: &str, left: f64, room: usize) -> Markup {
    html! { text x=(left) y="24" font-size="15" font-weight="600" fill="#1a1a1a" { (shortened(title, room)) } }
}

/// SVG text does not wrap, so a long name loses its middle.
pub(crate) fn shortened(text: &str, room: usize) -> String {
    let count = text.chars().count();
    if count <= room {
        return text.to_owned();
    }
    let end = text.chars().skip(count - (room - 1) / 2);
    text.chars().take(room / 2).chain(['…']).chain(end).collect()
}

/// At most `most` positions below `count`, evenly spread, with both ends.
pub(crate) fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = count.min(most);
    (1..=kept).map(move |step| if kept == 1 { count - 1 } else { (step - 1) * (count - 1) / (kept - 1) })
}

/// A number to three significant digits, or nothing if it is not finite.
pub(crate) fn short(value: f64) -> String {
    let size = value.abs();
    let text = match () {
        () if !value.is_finite() => String::new(),
        () if size == 0.0 => "0".to_owned(),
        () if (1e-4..1e7).contains(&size) => {
            format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize)
        }
        () => format!("{value:.2e}"),
    };
    text.replace('-', "−")
}
