//! Fixed effects as latent nodes, with their priors.
//!
//! The dense columns are made orthonormal, X = QR, and the nodes are γ = Rβ. That keeps H well
//! conditioned, and a default prior on γ is free of each column's units and origin: it does not shrink
//! `year + I(year^2)` as one on scaled columns would. A factor's default is exchangeable, each level
//! being N(0, s²) about a common mean, so that the choice of reference changes nothing. The columns of
//! a large factor stay sparse.

use std::collections::BTreeMap;

use placate_priors::number;
use rayon::prelude::*;

use super::statements::{PriorDescription, Statements, convert};
use crate::Result;
use crate::formula::{DesignColumn, Encoding, Values};
use crate::math::{Rows, add_scaled, dot, mean_and_sd, vectorised};
use crate::term::{Field, Inputs};

/// The most contrasts that a factor may have and still be dense.
const SMALL_FACTOR: usize = 16;
/// The most columns of a design that is made dense for the sake of its interactions.
const SMALL_DESIGN: usize = 128;

pub(super) struct Fixed {
    pub dense: Vec<Vec<f64>>,
    pub sparse: Rows,
    /// The prior of the nodes about their mean.
    pub field: Field,
    pub mean: Vec<f64>,
    /// Each coefficient in terms of the nodes, in the formula's order.
    pub coefficients: Rows,
    pub priors: Vec<PriorDescription>,
    /// Roughly, each coefficient's prior sd.
    pub prior_sds: Vec<f64>,
    pub notes: Vec<String>,
}

/// Σ weight·node ~ N(mean, sd²). Its first entry is the node that it is the prior of, and the other
/// nodes come later, so the priors together form a triangular system.
struct Normal {
    entries: Vec<(usize, f64)>,
    mean: f64,
    sd: f64,
}

impl Fixed {
    /// `centre` is a typical linear predictor, without its offset.
    pub fn new(inputs: &Inputs<'_>, centre: f64, statements: &mut Statements) -> Result<Self> {
        let Inputs { formula, table, fitted, unit, .. } = *inputs;
        let is_fitted: Vec<bool> = (0..table.rows()).map(|row| row < fitted).collect();
        let mut columns = Encoding::learn(formula, table, &is_fitted)?.columns(formula, table)?;
        if formula.intercept {
            let ones = Values::Dense(vec![1.0; table.rows()]);
            columns.insert(0, DesignColumn { name: "Intercept".to_owned(), values: ones, contrast_of: None });
        }
        let Layout { order, leading, dense: width, factors } = Layout::new(&columns, formula.intercept);
        let mut dense: Vec<_> =
            order[..width].iter().map(|&j| take_dense(&mut columns[j], table.rows())).collect();
        let (inverse, collinear) = orthonormalise(&mut dense, fitted);
        let coefficient = |node: usize| inverse.get(node).cloned().unwrap_or_else(|| vec![(node, 1.0)]);
        let sparse = || order[width..].iter().map(|&j| sparse_entries(&columns[j])).zip(width..);

        // Without an intercept the coefficients must reach the data's level on their own.
        let wide = unit.wide_sd() * if formula.intercept { 1.0 } else { (centre / unit.size()).hypot(1.0) };
        let spreads: Vec<_> = sparse().map(|(entries, _)| spread(entries, fitted)).collect();
        // A sparse slope is not centred, so its factor's contrasts must be free to make up for that.
        let level_sd =
            wide * spreads.iter().fold(1.0, |most, &(mean, sd): &(f64, f64)| (mean / sd).abs().max(most));
        // After the columns' nodes comes one for each factor: its common mean, less its reference level.
        let common =
            |factor: usize| columns.len() + factors.keys().take_while(|&&other| other < factor).count();
        let default = |node: usize| match columns[order[node]].contrast_of {
            Some(factor) => {
                let own =
                    coefficient(node).into_iter().filter(|&(other, _)| node >= leading || other < leading);
                Normal { entries: own.chain([(common(factor), -1.0)]).collect(), mean: 0.0, sd: level_sd }
            }
            None if node == 0 && formula.intercept => {
                let uncentred = factors
                    .iter()
                    .filter(|(_, is_dense)| !**is_dense)
                    .map(|(&factor, _)| (common(factor), 1.0));
                Normal {
                    entries: [(0, 1.0)].into_iter().chain(uncentred).collect(),
                    mean: centre,
                    sd: unit.intercept_sd(centre),
                }
            }
            None if node < width => Normal { entries: vec![(node, 1.0)], mean: 0.0, sd: wide },
            None => Normal { entries: vec![(node, 1.0)], mean: 0.0, sd: level_sd / spreads[node - width].1 },
        };

        let mut node_of = vec![0; columns.len()];
        order.iter().enumerate().for_each(|(node, &column)| node_of[column] = node);
        let (mut normals, mut priors, mut prior_sds) = (Vec::new(), Vec::new(), Vec::new());
        for (column, &node) in columns.iter().zip(&node_of) {
            let stated = statements.claim(&column.name, &[])?;
            let normal = match &stated {
                Some(statement) => {
                    let law = statement.normal().map_err(|error| convert(error, statement.text()))?;
                    Normal { entries: coefficient(node), mean: law.mean, sd: law.sd }
                }
                None => default(node),
            };
            let (mean, sd) =
                (number(normal.mean), normal.sd * (coefficient(node)[0].1 / normal.entries[0].1));
            // A dense coefficient also takes on the spread of the later columns that overlap its own.
            let marginal_sd = match column.contrast_of {
                None if node < width => {
                    coefficient(node).iter().fold(0.0, |sd, entry| (wide * entry.1).hypot(sd))
                }
                _ => sd,
            };
            let words = match (&stated, column.contrast_of, number(sd)) {
                (Some(_), _, sd) => format!("normal with mean {mean} and sd {sd}"),
                (None, Some(_), sd) => format!("weak normal: each level has sd {sd} about their common mean"),
                (None, _, sd) if node == 0 && formula.intercept => {
                    format!("weak normal with mean {mean} and sd {sd}, for an average row")
                }
                (None, ..) => format!("weak normal with mean 0 and sd {}", number(marginal_sd)),
            };
            priors.push(PriorDescription {
                parameter: column.name.clone(),
                words,
                stated: stated.is_some(),
                statement: stated.map(|statement| statement.text().to_owned()),
            });
            prior_sds.push(marginal_sd);
            normals.push(normal);
        }
        normals.extend(factors.keys().map(|&factor| Normal {
            entries: vec![(common(factor), 1.0)],
            mean: 0.0,
            sd: level_sd,
        }));
        let (field, mean) = joint_prior(normals);

        let mut entries: Vec<_> = sparse()
            .flat_map(|(entries, node)| entries.iter().map(move |&(row, value)| (row, node, value)))
            .collect();
        entries.sort_by_key(|entry| entry.0);
        let mut entries = entries.into_iter().peekable();
        let mut sparse = Rows::default();
        for row in 0..table.rows() as u32 {
            sparse.push(
                std::iter::from_fn(|| entries.next_if(|entry| entry.0 == row))
                    .map(|(_, node, value)| (node, value)),
            );
        }
        let note = |&node: &usize| {
            let name = &columns[order[node]].name;
            format!(
                "{name}: collinear with the columns before it, so only the prior tells their coefficients apart"
            )
        };
        let (coefficients, notes) =
            (node_of.into_iter().map(coefficient).collect(), collinear.iter().map(note).collect());
        Ok(Self { dense, sparse, field, mean, coefficients, priors, prior_sds, notes })
    }
}

/// Which column each node stands for: the intercept and dense contrasts, other dense columns, sparse ones.
struct Layout {
    order: Vec<usize>,
    leading: usize,
    dense: usize,
    /// The factors that have contrasts, and whether each is dense.
    factors: BTreeMap<usize, bool>,
}

impl Layout {
    fn new(columns: &[DesignColumn], intercept: bool) -> Self {
        let is_sparse = |column: &DesignColumn| matches!(column.values, Values::Sparse(_));
        let all_dense = columns.len() <= SMALL_DESIGN
            && columns.iter().any(|column| is_sparse(column) && column.contrast_of.is_none());
        let mut sizes = BTreeMap::new();
        columns
            .iter()
            .filter_map(|column| column.contrast_of)
            .for_each(|factor| *sizes.entry(factor).or_insert(0) += 1);
        let factors: BTreeMap<_, _> =
            sizes.into_iter().map(|(factor, size)| (factor, all_dense || size <= SMALL_FACTOR)).collect();
        let class = |&j: &usize| match columns[j].contrast_of {
            Some(factor) if factors[&factor] => 0,
            None if j == 0 && intercept => 0,
            None if all_dense || !is_sparse(&columns[j]) => 1,
            _ => 2,
        };
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(class);
        let [leading, dense] = [1, 2].map(|next| order.partition_point(|j| class(j) < next));
        Self { order, leading, dense, factors }
    }
}

fn take_dense(column: &mut DesignColumn, rows: usize) -> Vec<f64> {
    match &mut column.values {
        Values::Dense(values) => std::mem::take(values),
        Values::Sparse(entries) => {
            let mut values = vec![0.0; rows];
            entries.iter().for_each(|&(row, value)| values[row as usize] = value);
            values
        }
    }
}

fn sparse_entries(column: &DesignColumn) -> &[(u32, f64)] {
    if let Values::Sparse(entries) = &column.values { entries } else { &[] }
}

/// The mean of a sparse column's fitted entries, and their sd or, if they are all alike, their size.
fn spread(entries: &[(u32, f64)], fitted: usize) -> (f64, f64) {
    let (mean, sd) =
        mean_and_sd(entries.iter().filter(|entry| (entry.0 as usize) < fitted).map(|entry| entry.1));
    (mean, [sd, mean.abs()].into_iter().find(|&size| size > 1e-9 * mean.abs()).unwrap_or(1.0))
}

/// Gram–Schmidt over the first `fitted` rows, to a mean square of 1. Returns the rows of R⁻¹, and
/// the columns that earlier ones explain in full; those keep their own scale.
fn orthonormalise(columns: &mut [Vec<f64>], fitted: usize) -> (Vec<Vec<(usize, f64)>>, Vec<usize>) {
    let mean_product = |a: &[f64], b: &[f64]| {
        vectorised(
            #[inline(always)]
            || dot(&a[..fitted], b),
        ) / fitted as f64
    };
    let originals: Vec<f64> = columns.iter().map(|column| mean_product(column, column).sqrt()).collect();
    // `made[j]` holds column j as it now stands, as a combination of the original ones.
    let mut made: Vec<Vec<f64>> =
        (0..columns.len()).map(|j| (0..=j).map(|i| f64::from(i == j)).collect()).collect();
    let mut collinear = Vec::new();
    for (j, original) in originals.into_iter().enumerate() {
        let ([column, later @ ..], [recipe, recipes @ ..]) = (&mut columns[j..], &mut made[j..]) else {
            unreachable!("j is in range")
        };
        let mut size = mean_product(column, column).sqrt();
        let is_collinear = size <= 1e-11 * original;
        if is_collinear {
            collinear.push(j);
            size = if original > 0.0 { original } else { 1.0 };
        }
        column.iter_mut().chain(&mut *recipe).for_each(|value| *value /= size);
        let later = later.par_iter_mut().zip(recipes).with_min_len(1 + 100_000 / fitted);
        later.filter(|_| !is_collinear).for_each(|(other, its_recipe)| {
            let overlap = mean_product(column, other);
            vectorised(
                #[inline(always)]
                || add_scaled(other, -overlap, column),
            );
            add_scaled(its_recipe, -overlap, recipe);
        });
    }
    ((0..made.len()).map(|i| (i..made.len()).map(|j| (j, made[j][i])).collect()).collect(), collinear)
}

/// The field and the mean that a triangular system of normal statements implies.
fn joint_prior(mut normals: Vec<Normal>) -> (Field, Vec<f64>) {
    normals.sort_by_key(|normal| normal.entries[0].0);
    let (mut mean, mut precision, mut ln_det) = (vec![0.0; normals.len()], BTreeMap::new(), 0.0);
    for Normal { entries, mean: wanted, sd } in normals.iter().rev() {
        let (node, own) = entries[0];
        mean[node] =
            (wanted - entries[1..].iter().map(|&(other, weight)| weight * mean[other]).sum::<f64>()) / own;
        ln_det += 2.0 * (own / sd).ln();
        for (k, &(i, a)) in entries.iter().enumerate() {
            entries[k..]
                .iter()
                .for_each(|&(j, b)| *precision.entry((i, j)).or_insert(0.0) += a / sd * (b / sd));
        }
    }
    (
        Field::constant(
            mean.len(),
            precision.into_iter().map(|((i, j), value)| (i, j, value)).collect(),
            ln_det,
        ),
        mean,
    )
}
