//! `gmrf(id, precision='file')`: a field with the user's own structure R. Base model: no effect.
//!
//! A connected part of R whose rows sum to zero is intrinsic: it sums to zero and is scaled on its own,
//! as in `besag`. All the proper parts share one scale, which keeps the ratios of their variances.

use placate_sparse::Constraint;

use super::besag::positions;
use super::icar::components;
use super::structure::scaled_field;
use super::{Arguments, Term};
use crate::data::Precision;
use crate::hyper::Hyper;
use crate::math::Rows;
use crate::{Error, Result};

pub(super) fn build(arguments: &Arguments<'_>) -> Result<Term> {
    let [column] = arguments.columns()?;
    let name = arguments.text("precision")?.ok_or_else(|| {
        Error::input("`gmrf` needs a precision matrix")
            .help("add `precision='file'`, naming a Matrix Market file or a CSV file of `i,j,value`")
    })?;
    let precision = arguments.inputs.graphs.precision(&name)?;
    let (ids, mut structure) = (precision.graph().ids(), precision.entries().to_vec());
    let node_of_row = positions(arguments, column, precision.graph())?;

    let (mut sums, mut diagonal) = (vec![0.0; ids.len()], vec![0.0; ids.len()]);
    for &(i, j, value) in &structure {
        sums[i] += value;
        if i == j { diagonal[i] = value } else { sums[j] += value }
    }
    let (mut parts, mut proper, mut constraints, mut empty) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for nodes in components(precision.graph()) {
        if nodes.len() == 1 && diagonal[nodes[0]] == 0.0 {
            structure.push((nodes[0], nodes[0], 1.0));
            parts.push(nodes);
            empty += 1;
        } else if let Some(&node) = nodes.iter().find(|&&node| diagonal[node] <= 0.0) {
            let (id, value) = (&ids[node], diagonal[node]);
            return Err(Error::input(format!(
                "`{name}` has {value} on its diagonal at `{id}`, so it is not a precision"
            ))
            .help("make the diagonal positive; for a matrix of neighbours, use `besag` or `bym2`"));
        } else if nodes.iter().all(|&node| sums[node].abs() <= Precision::ROUNDING * diagonal[node]) {
            structure.extend(nodes.iter().map(|&node| (node, node, -sums[node])));
            constraints.push(Constraint::sum_to_zero(nodes.iter().copied()));
            parts.push(nodes);
        } else {
            proper.extend(nodes);
        }
    }
    parts.extend((!proper.is_empty()).then_some(proper));

    let intrinsic = constraints.len();
    let field = scaled_field(&structure, constraints, &parts)?.ok_or_else(|| {
        Error::input(format!(
            "`{name}` is indefinite, or singular in more than a constant on each connected part"
        ))
        .help("add a little to its diagonal; for a penalty that leaves a trend free, use `rw2` or `rw2d`")
    })?;
    let notes = [
        (intrinsic > 0)
            .then(|| format!("connected parts that are intrinsic, and so sum to zero: {intrinsic}")),
        (empty > 0).then(|| format!("ids whose rows are empty, and whose effects are independent: {empty}")),
    ];
    let hypers = vec![Hyper::sd(arguments.inputs.unit)];
    Ok(Term::by_level(field, hypers, ids.to_vec(), Rows::identity(ids.len()), &node_of_row)
        .noting(notes.into_iter().flatten()))
}
