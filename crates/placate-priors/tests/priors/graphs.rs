//! Graphs whose spectra are known in closed form.

use std::{f64::consts::PI, sync::Arc};

use placate_priors::{Kind, Mixing, Spectrum};

/// The non-zero eigenvalues of the scaled pseudo-inverse, and the scaled structure matrix's largest diagonal.
#[derive(Default)]
pub struct Graph {
    pub gammas: Vec<f64>,
    diagonal: f64,
}

impl Graph {
    /// Components such as `path:4`, `cycle:5`, `complete:6` and `lattice:2x3`, joined by `+`.
    pub fn new(description: &str) -> Self {
        let mut graph = Self::default();
        for component in description.split('+') {
            let (shape, size) = component.split_once(':').unwrap();
            let size: Vec<usize> = size.split('x').map(|n| n.parse().unwrap()).collect();
            let n = size[0] as f64;
            match shape {
                "path" if size[0] == 1 => {
                    graph.gammas.push(1.0);
                    graph.diagonal = graph.diagonal.max(1.0);
                }
                "path" => {
                    let variance = |i| ((n * n - 1.0) / 12.0 + (i as f64 - (n - 1.0) / 2.0).powi(2)) / n;
                    let scale = geometric_mean((0..size[0]).map(variance));
                    graph.add((1..size[0]).map(|k| path_mode(size[0], k, 0).0), scale, (n - 1.0).min(2.0));
                }
                "cycle" => {
                    let eigenvalues = (1..size[0]).map(|k| (2.0 * (PI * k as f64 / n).sin()).powi(2));
                    graph.add(eigenvalues, (n * n - 1.0) / (12.0 * n), 2.0);
                }
                "complete" => graph.add((1..size[0]).map(|_| n), (n - 1.0) / (n * n), n - 1.0),
                _ => graph.add_lattice(size[0], size[1]),
            }
        }
        graph
    }

    /// A lattice's modes are products of those of two paths.
    fn add_lattice(&mut self, rows: usize, columns: usize) {
        let mode = |k: usize, node: usize| {
            let (a, b) = (path_mode(rows, k % rows, node % rows), path_mode(columns, k / rows, node / rows));
            (a.0 + b.0, a.1 * b.1)
        };
        let n = rows * columns;
        let variance = |node| (1..n).map(|k| mode(k, node)).map(|(value, weight)| weight / value).sum();
        self.add((1..n).map(|k| mode(k, 0).0), geometric_mean((0..n).map(variance)), 4.0);
    }

    fn add(&mut self, eigenvalues: impl Iterator<Item = f64>, scale: f64, degree: f64) {
        self.gammas.extend(eigenvalues.map(|value| (scale * value).recip()));
        self.diagonal = self.diagonal.max(scale * degree);
    }

    /// d and d′, summed over the eigenvalues.
    pub fn distance(&self, phi: f64) -> (f64, f64) {
        let series = |x: f64| (2..12).map(|j| (-x).powi(j) / f64::from(j)).sum();
        let g = |x: f64| if x.abs() < 0.01 { series(x) } else { x - x.ln_1p() };
        let excess = || self.gammas.iter().map(|gamma| gamma - 1.0);
        let d = excess().map(|e| g(phi * e)).sum::<f64>().sqrt();
        (d, excess().map(|e| phi * e * e / (1.0 + phi * e)).sum::<f64>() / (2.0 * d))
    }
}

impl Spectrum for Graph {
    fn largest(&self) -> f64 {
        self.gammas.iter().copied().fold(0.0, f64::max)
    }

    fn smallest(&self) -> f64 {
        0.5 / self.diagonal
    }

    fn squared_distance(&self, phis: &[f64]) -> Vec<f64> {
        phis.iter().map(|&phi| self.distance(phi).0.powi(2)).collect()
    }
}

pub fn kind(spectrum: &impl Spectrum) -> Kind {
    Kind::Mixing(Arc::new(Mixing::interpolate(spectrum)))
}

/// A path's `k`th eigenvalue, and the square of its unit eigenvector at a node.
fn path_mode(n: usize, k: usize, node: usize) -> (f64, f64) {
    let angle = PI * k as f64 / n as f64;
    let weight = if k == 0 { 1.0 } else { 2.0 * (angle * (node as f64 + 0.5)).cos().powi(2) };
    ((2.0 * (angle / 2.0).sin()).powi(2), weight / n as f64)
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}
