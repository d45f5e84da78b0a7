//! Charts as SVG, for files of their own or inside a page. All text is escaped.
//!
//! ```
//! use placate_report::{Chart, Series, figure};
//!
//! let rate = Series::line("rate < 1", vec![(2020.0, 0.4), (2021.0, 0.7)]);
//! let chart = Chart::new("Trend", "year", "rate").with(rate);
//! assert!(figure(&[chart]).into_string().contains("rate &lt; 1"));
//! ```

mod axis;
mod chart;
mod prior;

pub use chart::{Chart, Series, figure};
pub use prior::prior_charts;
