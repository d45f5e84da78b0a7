//! `rw2d(row, column)`: a thin plate on a lattice of square cells. Base model: a plane.
//!
//! The penalty is Σ (Δ²ᵣx)² + 2(ΔᵣΔ꜀x)² + (Δ²꜀x)², over every place where each difference fits.

use placate_sparse::Constraint;

use super::axis::{Axis, Uneven};
use super::structure::scaled_field;
use super::{Arguments, Field, Matrix, Term};
use crate::formula::{Call, Expr};
use crate::hyper::Hyper;
use crate::math::mean_and_sd;
use crate::{Error, Result};

const MOST_CELLS: usize = 500_000;
const LONGEST_SIDE: usize = 1000;

/// Each difference's weight in the penalty, and its stencil as (rows down, columns across, coefficient).
type Difference = (f64, &'static [(usize, usize, f64)]);
const DIFFERENCES: [Difference; 3] = [
    (1.0, &[(0, 0, 1.0), (1, 0, -2.0), (2, 0, 1.0)]),
    (2.0, &[(0, 0, 1.0), (0, 1, -1.0), (1, 0, -1.0), (1, 1, 1.0)]),
    (1.0, &[(0, 0, 1.0), (0, 1, -2.0), (0, 2, 1.0)]),
];

pub(super) fn build(arguments: &Arguments<'_>) -> Result<Term> {
    let [row, column] = arguments.columns()?;
    let (down, across) = (Side::new(arguments, row)?, Side::new(arguments, column)?);
    let (height, width) = (down.labels.len(), across.labels.len());
    let size = height * width;
    if size > MOST_CELLS || height.max(width) > LONGEST_SIDE {
        return Err(Error::input(format!(
            "the lattice is {height} by {width}, and the limits are {LONGEST_SIDE} a side and {MOST_CELLS} cells"
        ))
        .help("round the values to a larger step, or use `matern` for scattered sites"));
    }

    let trends = [standardised(size, |node| node / width), standardised(size, |node| node % width)];
    let flat =
        |trend: &[f64], anchor| Constraint { weights: trend.iter().copied().enumerate().collect(), anchor };
    // Three corners fix a plane.
    let constraints =
        vec![Constraint::sum_to_zero(0..size), flat(&trends[0], size - width), flat(&trends[1], width - 1)];
    let plate =
        scaled_field(&penalty(height, width), constraints, &[(0..size).collect()])?.ok_or_else(|| {
            Error::input("the lattice is too long to compute with").help("round the values to a larger step")
        })?;
    // The penalty says nothing of a plane, so its two slopes are nodes, under a wide prior.
    let field = plate.beside(Field::independent(2).driven_by(|theta| vec![theta[1]]));
    let effects =
        (0..size).map(|node| [(node, 1.0), (size, trends[0][node]), (size + 1, trends[1][node])]).collect();

    let unit = arguments.inputs.unit;
    let label = |node: usize| format!("{}:{}", down.labels[node / width], across.labels[node % width]);
    let cells: Vec<u32> =
        down.places.iter().zip(&across.places).map(|(i, j)| (i * width + j) as u32).collect();
    let hypers = vec![Hyper::sd(unit), Hyper::trend_sd(unit)];
    Ok(Term::by_level(field, hypers, (0..size).map(label).collect(), effects, &cells)
        .noting(down.note.into_iter().chain(across.note)))
}

/// One direction of the lattice.
struct Side {
    labels: Vec<String>,
    /// Each row's position among the labels.
    places: Vec<usize>,
    note: Option<String>,
}

impl Side {
    fn new(arguments: &Arguments<'_>, column: &Expr) -> Result<Self> {
        let call = Call { arguments: vec![column.clone()], ..arguments.call.clone() };
        let axis = Axis::new(&Arguments::new(arguments.inputs, &call, &["step"])?, 3, Uneven::Refuse)?;
        let places: Vec<usize> = axis.design().iter().flatten().map(|(node, _)| node).collect();
        // Unlike a walk, a plate that is extended changes where it was.
        if let Some(row) = places.iter().position(|place| !axis.fitted.contains(place)) {
            let cell = arguments.place(column, row);
            return Err(Error::input(format!(
                "{cell}: this is outside the lattice of the rows that have a response"
            ))
            .help("remove the row, or use `matern`, which predicts beyond the data"));
        }
        let note = axis.note.map(|note| format!("along `{}`, {note}", column.text()));
        Ok(Self { labels: axis.labels, places, note })
    }
}

/// A coordinate of each node, with mean 0 and sd 1.
fn standardised(size: usize, coordinate: impl Fn(usize) -> usize) -> Vec<f64> {
    let values: Vec<f64> = (0..size).map(|node| coordinate(node) as f64).collect();
    let (mean, sd) = mean_and_sd(values.iter().copied());
    values.iter().map(|value| (value - mean) / sd).collect()
}

fn penalty(height: usize, width: usize) -> Matrix {
    let mut matrix = Matrix::new();
    for (weight, stencil) in DIFFERENCES {
        let (tall, wide, _) = stencil[stencil.len() - 1];
        for corner in (0..height - tall).flat_map(|i| (0..width - wide).map(move |j| i * width + j)) {
            let node = |i: usize, j: usize| corner + i * width + j;
            for (k, &(i, j, a)) in stencil.iter().enumerate() {
                matrix.extend(stencil[k..].iter().map(|&(p, q, b)| (node(i, j), node(p, q), weight * a * b)));
            }
        }
    }
    matrix
}
