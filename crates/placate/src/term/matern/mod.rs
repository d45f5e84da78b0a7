//! `matern(east, north)`: a Matérn field of smoothness 1, on a mesh. Base models: no effect, and a constant field.

mod covariate;
mod nodes;
mod spde;

use std::sync::Arc;

use placate_priors::{Kind, number};

use super::domain::mesh::{Density, Mesh, Region, Sites};
use super::part::{Learnt, Process};
use super::{Arguments, Domain, Part};
use crate::hyper::Hyper;
use crate::math::{Jet, Real};
use crate::{Error, Result};
use covariate::Covariate;
use nodes::Nodes;
use spde::Operator;

/// The widest margin, in diameters.
const WIDEST_MARGIN: f64 = 10.0;

pub(super) fn learn(arguments: &Arguments<'_>) -> Result<Learnt> {
    let (sites, reader, rules) =
        (Sites::learn(arguments)?, arguments.inputs.reader, &arguments.inputs.rules.mesh);
    let region = Region::new(&sites.points(reader)?[..reader.fitted]).ok_or_else(|| {
        Error::input("the sites are all in one place, or span more than 1e50").help("check the coordinates")
    })?;
    let (diameter, in_degrees) = (region.diameter, sites.globe.is_some());
    let margin = arguments.positive("margin")?.map_or(rules.margin, |margin| margin / diameter);
    if margin > WIDEST_MARGIN {
        let message = format!(
            "the margin is more than {WIDEST_MARGIN} times the sites' diameter, {}",
            number(diameter)
        );
        return Err(Error::input(message).help("give it in the units of the coordinates"));
    }
    let density = Density::new(&region, margin, rules);
    let nodes = Nodes::learn(arguments, density, diameter)?;
    let mut mesh = Mesh::new(sites, region, margin, density.edge(nodes.count), rules)?;

    let range = Hyper::new("range", Kind::Range { dimension: 2 }, 0.25 * diameter);
    let mut hypers =
        vec![Hyper::sd(arguments.inputs.unit), Hyper { scale: rules.short_range * diameter, ..range }];
    let (count, km) = (mesh.triangles.nodes().len(), if in_degrees { " km" } else { "" });
    let mut notes =
        vec![format!("its mesh has {count} nodes, {}{km} apart among the sites", number(mesh.spacing()))];
    notes
        .extend(in_degrees.then(|| "longitude and latitude are projected, so its range is in km".to_owned()));
    notes.extend(mesh.sites.note(arguments)?);
    for (index, key) in ["sd", "range"].into_iter().enumerate() {
        if let Some(Covariate { values, slope, note }) = Covariate::learn(arguments, key, &mesh)? {
            mesh.covariates[index] = Some(values);
            hypers.push(slope);
            notes.push(note);
        }
    }
    Ok(Learnt { resolution: Some(Arc::new(nodes)), ..Learnt::new(Domain::Mesh(mesh), hypers, notes) })
}

pub(super) fn process(part: &Part) -> Result<Process> {
    let mesh = part.domain.mesh()?;
    let (operator, edge, covariates) = (Operator::new(mesh)?, mesh.spacing(), mesh.covariates.clone());
    if covariates.iter().all(Option::is_none) {
        return Ok(operator.stationary().driven_by(move |theta| vec![theta[0], theta[1] / edge]).into());
    }
    let local = move |theta: &[Jet], node: usize| {
        let (mut local, mut slopes) = ([theta[0], theta[1] / edge], theta[2..].iter());
        for (value, covariate) in local.iter_mut().zip(&covariates) {
            if let Some((covariate, &slope)) = covariate.as_ref().and_then(|own| Some((own, slopes.next()?)))
            {
                *value = *value * (slope * covariate[node]).exp();
            }
        }
        local.into()
    };
    Ok(operator.varying(local).into())
}
