//! `bym2(area)`: sd·(√(1 − φ)·v + √φ·u), with v independent and u a [`besag`] field. Base models: no effect, and φ = 0.

use std::sync::Arc;

use placate_priors::{Kind, Mixing, Scaling};

use super::icar::Icar;
use super::part::{Learnt, Process};
use super::{Arguments, Field, Part, besag};
use crate::Result;
use crate::data::Graph;
use crate::hyper::Hyper;
use crate::math::{Jet, Real};

pub(super) fn learn(arguments: &Arguments<'_>) -> Result<Learnt> {
    let (mut learnt, icar) = besag::learn_map(arguments)?;
    learnt.hypers.push(Hyper::new("phi", Kind::Mixing(Arc::new(Mixing::interpolate(&icar))), 0.5));
    Ok(learnt)
}

pub(super) fn process(part: &Part) -> Result<Process> {
    let sd_of = |sd: Jet, share: Jet| vec![sd * (share.ln() * 0.5).exp()];
    let spatial = besag::process(part)?.field.driven_by(move |theta| sd_of(theta[0], theta[1]));
    let size = spatial.size;
    let independent = Field::independent(size).driven_by(move |theta| sd_of(theta[0], -theta[1] + 1.0));
    let values = (0..size).map(|area| [(area, 1.0), (size + area, 1.0)]).collect();
    Ok(Process { field: spatial.beside(independent), values: Some(values) })
}

/// For use outside a fit: the distance of the mixing parameter on this graph, and the scaling of its intrinsic field.
///
/// # Errors
/// If the graph has no edges, or is too large to factorise.
pub fn bym2_scaling(graph: &Graph) -> Result<(Mixing, Scaling)> {
    let (icar, mut component) = (Icar::new(graph)?, vec![0; graph.ids().len()]);
    for (block, nodes) in icar.blocks.iter().enumerate() {
        nodes.iter().for_each(|&node| component[node] = block);
    }
    let scaling = Scaling { areas: graph.ids().to_vec(), component, factors: icar.scaling.factors.clone() };
    Ok((Mixing::interpolate(&icar), scaling))
}
