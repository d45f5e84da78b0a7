//! The scaled intrinsic autoregression of a graph, which `besag` and `bym2` share.
//!
//! R is the graph's Laplacian. Each connected component sums to zero and is scaled so that the geometric
//! mean of its marginal variances is 1. An island has variance 1 and no constraint.

use placate_priors::Spectrum;
use placate_sparse::{Analysis, Constraint, Factor, Pattern};
use rayon::prelude::*;

use super::Field;
use crate::data::Graph;
use crate::math::{dot, largest};
use crate::{Error, Result};

pub(super) struct Icar {
    pub pattern: Pattern,
    pub values: Vec<f64>,
    analysis: Analysis,
    /// The connected components of two or more nodes.
    pub components: Vec<Vec<usize>>,
    pub islands: Vec<usize>,
    ln_det: f64,
    /// The sum of the marginal variances.
    trace: f64,
}

impl Icar {
    pub fn new(graph: &Graph) -> Result<Self> {
        let pattern = Pattern::from_pairs(graph.ids().len(), graph.edges().iter().copied());
        let (components, singles): (Vec<_>, Vec<_>) =
            components(graph).into_iter().partition(|nodes| nodes.len() > 1);
        let islands = singles.concat();
        let diagonal = |node: usize| pattern.position(node, node);
        let mut values = vec![0.0; pattern.count()];
        islands.iter().for_each(|&node| values[diagonal(node)] = 1.0);
        for &(a, b) in graph.edges() {
            values[pattern.position(a, b)] = -1.0;
            values[diagonal(a)] += 1.0;
            values[diagonal(b)] += 1.0;
        }

        let analysis = Analysis::new(&pattern, &sums_to_zero(&components), 0).map_err(|_| {
            Error::input("the graph is too large and dense to factorise").help("use fewer neighbours")
        })?;
        let mut covariances = vec![0.0; pattern.count()];
        let mut factor = factorized(&analysis, &values);
        factor.invert(&mut covariances);
        let (mut ln_det, mut trace) = (factor.ln_det(), islands.len() as f64);
        for nodes in &components {
            let variances = nodes.iter().map(|&node| covariances[diagonal(node)]);
            let scale = (variances.clone().map(f64::ln).sum::<f64>() / nodes.len() as f64).exp();
            ln_det += (nodes.len() - 1) as f64 * scale.ln();
            trace += variances.sum::<f64>() / scale;
            for &node in nodes {
                values[pattern.start(node)..pattern.start(node + 1)]
                    .iter_mut()
                    .for_each(|value| *value *= scale);
            }
        }
        Ok(Self { pattern, values, analysis, components, islands, ln_det, trace })
    }

    /// The field with precision R/sd².
    pub fn field(&self) -> Field {
        let structure =
            self.pattern.entries().zip(&self.values).map(|((i, j), &value)| (i, j, value)).collect();
        Field::scaled(self.pattern.size(), structure, sums_to_zero(&self.components), self.ln_det)
    }
}

impl Spectrum for Icar {
    /// Power iteration, rounded up to a power of two so that the order of the nodes leaves no trace.
    fn largest(&self) -> f64 {
        let factor = factorized(&self.analysis, &self.values);
        let mut vector: Vec<f64> =
            (1..=self.pattern.size()).map(|node| (node as f64).powi(2).sin()).collect();
        let mut growth = 1.0;
        for _ in 0..6 {
            vector.iter_mut().for_each(|value| *value /= growth);
            factor.solve(&mut vector);
            growth = dot(&vector, &vector).sqrt();
        }
        growth.log2().ceil().exp2()
    }

    fn smallest(&self) -> f64 {
        0.5 / largest(self.values.iter().copied())
    }

    /// d² = φ·Σ(γₖ − 1) − log|(1 − φ)R + φI| + log|R|, with both determinants under the constraints.
    fn squared_distance(&self, phis: &[f64]) -> Vec<f64> {
        let rank = (self.pattern.size() - self.components.len()) as f64;
        let distance = |&phi: &f64| {
            let entries = self.pattern.entries().zip(&self.values);
            let mixed: Vec<f64> =
                entries.map(|((i, j), value)| (1.0 - phi) * value + phi * f64::from(i == j)).collect();
            phi * (self.trace - rank) - factorized(&self.analysis, &mixed).ln_det() + self.ln_det
        };
        phis.par_iter().map(distance).collect()
    }
}

fn factorized<'a>(analysis: &'a Analysis, values: &[f64]) -> Factor<'a> {
    let mut factor = Factor::new(analysis);
    factor.factorize(values).expect("a Laplacian is definite where its components sum to zero");
    factor
}

fn sums_to_zero(components: &[Vec<usize>]) -> Vec<Constraint> {
    components.iter().map(|nodes| Constraint::sum_to_zero(nodes.iter().copied())).collect()
}

/// The connected components, by union and find.
pub(super) fn components(graph: &Graph) -> Vec<Vec<usize>> {
    fn root(parent: &mut [usize], mut node: usize) -> usize {
        while parent[node] != node {
            parent[node] = parent[parent[node]];
            node = parent[node];
        }
        node
    }
    let size = graph.ids().len();
    let mut parent: Vec<usize> = (0..size).collect();
    for &(a, b) in graph.edges() {
        let (a, b) = (root(&mut parent, a), root(&mut parent, b));
        parent[a.max(b)] = a.min(b);
    }
    let mut members = vec![Vec::new(); size];
    (0..size).for_each(|node| members[root(&mut parent, node)].push(node));
    members.retain(|nodes| !nodes.is_empty());
    members
}
