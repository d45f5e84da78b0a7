//! What a BYM2 prior needs to know of a graph, for use outside a fit.

use placate_priors::{Mixing, Scaling};

use super::icar::Icar;
use crate::data::Graph;
use crate::{Error, Result};

/// The distance of the mixing parameter on this graph, and the scaling of its intrinsic field.
///
/// # Errors
/// If the graph has no edges, or is too large to factorise.
pub fn bym2_scaling(graph: &Graph) -> Result<(Mixing, Scaling)> {
    if graph.edges().is_empty() {
        return Err(
            Error::input("no two areas of the graph are neighbours").help("use an `iid` term instead")
        );
    }
    let icar = Icar::new(graph)?;
    let mut parts: Vec<&[usize]> =
        icar.components.iter().map(Vec::as_slice).chain(icar.islands.chunks(1)).collect();
    parts.sort_by_key(|nodes| nodes[0]);
    // An edge's entry in the scaled Laplacian is minus the factor of its component.
    let (mut component, mut factors) = (vec![0; graph.ids().len()], vec![1.0; parts.len()]);
    for (part, nodes) in parts.iter().enumerate() {
        nodes.iter().for_each(|&node| component[node] = part);
    }
    for &(a, b) in graph.edges() {
        factors[component[a]] = -icar.values[icar.pattern.position(a, b)];
    }
    Ok((Mixing::interpolate(&icar), Scaling { areas: graph.ids().to_vec(), component, factors }))
}
