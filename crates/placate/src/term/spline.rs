//! `s(x)`: cubic B-splines on even knots, whose coefficients are a second-order walk. Base model: a line.
//!
//! The curve is a line under a wide prior, plus a wiggle that has no mean or trend over the fitted rows and
//! is scaled so that the geometric mean of its variances there is sd². `by=g` gives each level its own curve.

use std::sync::Arc;

use faer::Mat;
use placate_sparse::Constraint;

use super::axis::label_near;
use super::product::{check_size, crossed, paired};
use super::walk::differences;
use super::{Arguments, Field, Term};
use crate::hyper::{Hyper, Smoothing};
use crate::math::dense::{map_eigenvalues, times};
use crate::math::{Rows, add_scaled, dot, mean_and_sd};
use crate::{Error, Result};

const USUAL_SIZE: usize = 20;
const SECOND_DIFFERENCE: [f64; 3] = [1.0, -2.0, 1.0];
/// The most values at which a curve is reported.
const GRID: usize = 101;

pub(super) fn build(arguments: &Arguments<'_>) -> Result<Term> {
    let ([column], inputs) = (arguments.columns()?, arguments.inputs);
    let (x, size) = (arguments.numbers(column)?, arguments.whole("k", 4..=200)?.unwrap_or(USUAL_SIZE));
    let mut grid = x[..inputs.fitted].to_vec();
    grid.sort_unstable_by(f64::total_cmp);
    let (low, span) = (grid[0], grid[grid.len() - 1] - grid[0]);
    grid.dedup_by(|a, b| *a - *b <= 1e-9 * span);
    if grid.len() < 3 {
        let message =
            format!("`s` needs 3 distinct values or more, but `{}` has {}", column.text(), grid.len());
        return Err(Error::input(message).help("use a fixed effect for so few"));
    }
    if grid.len() > GRID {
        grid = (0..GRID).map(|point| low + span * point as f64 / (GRID - 1) as f64).collect();
    }
    let place = |x: f64| (x - low) / span * (size - 3) as f64;
    let places: Vec<f64> = x[..inputs.fitted].iter().map(|&x| place(x)).collect();
    let (middle, spread) = mean_and_sd(places.iter().copied());
    let curve = |&x: &f64| splines(place(x), size).chain([(size, (place(x) - middle) / spread)]);

    let (wiggle, root) = wiggle(&places, middle, size);
    let mut term = Term {
        field: wiggle.beside(Field::independent(1).driven_by(|theta| vec![theta[1]])),
        hypers: vec![Hyper::sd(inputs.unit), Hyper::trend_sd(inputs.unit)],
        derived: Vec::new(),
        design: x.iter().map(curve).collect(),
        levels: grid.iter().map(|&x| label_near(x, 1e-4 * span)).collect(),
        effects: grid.iter().map(curve).collect(),
        notes: Vec::new(),
    };
    let mut group_of_row = vec![0; x.len()];
    if let Some((groups, codes)) = arguments.by()? {
        check_size(groups.len(), GRID.max(size))?;
        let membership = codes.iter().map(|&code| [(code as usize, 1.0)]).collect();
        term.field = term.field.copies(groups.len())?;
        term.design = paired(&membership, &term.design, size + 1);
        term.effects = crossed(&Rows::identity(groups.len()), &term.effects, size + 1);
        term.levels =
            groups.iter().flat_map(|g| term.levels.iter().map(move |x| format!("{x}:{g}"))).collect();
        group_of_row = codes;
    }
    let smoothing = smoothing(&places, &(inputs.working_weights)(), &group_of_row, &root)?;
    let threshold = smoothing.limits.0.midpoint(smoothing.limits.1).min(10.0);
    term.hypers[0].default = Some(format!("P({{}} > {threshold}) = 0.01"));
    term.hypers[0].smoothing = Some(smoothing);
    Ok(term)
}

/// The four B-splines at a place, counted in knots from the first. Beyond the ends they go on straight.
fn splines(place: f64, size: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
    let inside = place.clamp(0.0, (size - 3) as f64);
    let first = (inside as usize).min(size - 4);
    let (t, beyond) = (inside - first as f64, place - inside);
    let outer = |t: f64, beyond: f64| t * t * (t / 6.0 + 0.5 * beyond);
    let inner = |t: f64, beyond: f64| 2.0 / 3.0 - t * t * (1.0 - 0.5 * t) + t * (1.5 * t - 2.0) * beyond;
    (first..).zip([outer(1.0 - t, -beyond), inner(t, beyond), inner(1.0 - t, -beyond), outer(t, beyond)])
}

/// The coefficients' field, and the symmetric root of their covariance at sd 1.
fn wiggle(places: &[f64], middle: f64, size: usize) -> (Field, Mat<f64>) {
    let (mut level, mut trend) = (vec![0.0; size], vec![0.0; size]);
    for &place in places {
        for (node, value) in splines(place, size) {
            level[node] += value;
            trend[node] += value * (place - middle);
        }
    }
    let overlap = dot(&level, &trend) / dot(&level, &level);
    add_scaled(&mut trend, -overlap, &level);
    let lengths = [dot(&level, &level), dot(&trend, &trend)];
    let bound =
        Mat::from_fn(size, size, |i, j| level[i] * level[j] / lengths[0] + trend[i] * trend[j] / lengths[1]);
    let free = Mat::<f64>::identity(size, size) - &bound;
    let stencil = |at: usize, node: usize| *SECOND_DIFFERENCE.get(node.wrapping_sub(at)).unwrap_or(&0.0);
    let steps = Mat::from_fn(size - 2, size, stencil) * &free;
    let mut ln_det = 0.0;
    let root = map_eigenvalues(&(steps.transpose() * &steps + &bound), |value| {
        ln_det += value.ln();
        value.sqrt().recip()
    }) - &bound;

    let covariance = &root * &root;
    let variance = |&place: &f64| {
        let row = splines(place, size);
        row.clone()
            .map(|(i, a)| row.clone().map(|(j, b)| a * b * covariance[(i, j)]).sum::<f64>())
            .sum::<f64>()
    };
    let scale = (places.iter().map(variance).map(f64::ln).sum::<f64>() / places.len() as f64).exp();
    let constraint = |weights: Vec<f64>, anchor| Constraint { weights: (0..).zip(weights).collect(), anchor };
    let field = Field::scaled(
        size,
        differences(size, &SECOND_DIFFERENCE, false, scale),
        vec![constraint(level, 0), constraint(trend, size - 1)],
        ln_det + (size - 2) as f64 * scale.ln(),
    );
    (field, root * faer::Scale(scale.sqrt().recip()))
}

/// The effective degrees of freedom of the average curve: 2 + Σ sd²λ/(1 + sd²λ), where λ is what the data
/// know of each independent direction of the wiggle once a line is fitted.
fn smoothing(places: &[f64], weights: &[f64], group_of_row: &[u32], root: &Mat<f64>) -> Result<Smoothing> {
    let (size, mut rows) = (root.nrows(), (0..places.len()).collect::<Vec<_>>());
    rows.sort_by_key(|&row| group_of_row[row]);
    let (mut known, mut curves) = (Vec::new(), 0.0);
    for rows in rows.chunk_by(|&a, &b| group_of_row[a] == group_of_row[b]) {
        let mut gram = Mat::<f64>::zeros(size, size);
        for &row in rows {
            let values = splines(places[row], size);
            values
                .clone()
                .for_each(|(i, a)| values.clone().for_each(|(j, b)| gram[(i, j)] += weights[row] * a * b));
        }
        let rounding = 1e-14 * gram.sum();
        for line in [vec![1.0; size], (0..size).map(|node| node as f64 / size as f64).collect()] {
            let shared = times(&gram, &line);
            let length = dot(&shared, &line);
            if length > rounding {
                gram -= Mat::from_fn(size, size, |i, j| shared[i] * shared[j] / length);
            }
        }
        let least = rounding * root.squared_norm_l2();
        map_eigenvalues(&(root * &gram * root), |value| {
            known.extend((value > least).then_some(value));
            value
        });
        curves += 1.0;
    }
    if known.is_empty() {
        return Err(Error::input(
            "no curve has 3 distinct values with any weight, so there is nothing to smooth",
        )
        .help("use a fixed effect, or fewer groups"));
    }
    let limits = (2.0, 2.0 + known.len() as f64 / curves);
    let edf = move |sd: f64| {
        2.0 + known.iter().map(|value| (1.0 + (sd * sd * value).recip()).recip()).sum::<f64>() / curves
    };
    Ok(Smoothing { limits, edf: Arc::new(edf) })
}
