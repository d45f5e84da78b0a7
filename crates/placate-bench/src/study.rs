//! What the studies of accuracy share: data in memory, a map, and the measure of error.

use std::collections::HashMap;
use std::sync::Arc;

use placate::data::{Column, Graph, Table};
use placate::{Model, Posterior, Route, Specification, Summary};

/// The names of the routes, in the order of [`route`].
pub const ROUTES: [&str; 4] = ["fast", "corrected", "quadrature", "MCMC"];

/// A model that lacks only its response, `y`.
#[derive(Clone)]
pub struct Setting {
    pub specification: Specification,
    pub columns: Vec<Column>,
    /// The side of the square lattice called `map`.
    pub side: usize,
}

impl Setting {
    pub fn build(&self, y: &[f64]) -> placate::Result<Model> {
        let (side, areas) = (self.side, self.side * self.side);
        let across = (0..areas).filter(|area| (area + 1) % side > 0).map(|area| (area, area + 1));
        let down = (side..areas).map(|area| (area - side, area));
        let map = Graph::new((0..areas).map(|area| area.to_string()).collect(), across.chain(down))?;
        let columns = self.columns.iter().cloned().chain([Column::from_numbers("y", y)]).collect();
        self.specification.build(&Table::new(columns)?, &HashMap::from([("map".to_owned(), Arc::new(map))]))
    }
}

pub fn column(name: &str, rows: usize, value: impl FnMut(usize) -> f64) -> Column {
    Column::from_numbers(name, (0..rows).map(value).collect::<Vec<_>>())
}

pub fn route(posterior: &Posterior) -> usize {
    match posterior.verdict().route {
        Route::Approximation => 0,
        Route::Corrected => 1,
        Route::Quadrature => 2,
        Route::Mcmc(_) => 3,
    }
}

pub fn covers(summary: &Summary, truth: f64) -> bool {
    (summary.q025..=summary.q975).contains(&truth)
}

/// The shifts in the mean, sd and median, and half those in the ends of the 95% interval, over that
/// interval's width / 3.92.
pub fn shifts(found: &Summary, exact: &Summary) -> [f64; 5] {
    let unit = (exact.q975 - exact.q025) / 3.92;
    std::array::from_fn(|k| (found.values()[k] - exact.values()[k]) / ([1.0, 1.0, 2.0, 1.0, 2.0][k] * unit))
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, total) = values.into_iter().fold((0.0, 0.0), |(count, total), x| (count + 1.0, total + x));
    total / count
}

pub fn percent(found: impl IntoIterator<Item = bool>) -> f64 {
    100.0 * mean(found.into_iter().map(f64::from))
}

/// The value that this share of the values lie below, or NaN if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get((share * (values.len() as f64 - 1.0)).round() as usize).copied().unwrap_or(f64::NAN)
}
