//! `matern(east, north)`: a Matérn field of smoothness 1, on a mesh. Base models: no effect, and a constant field.

mod covariate;
mod mesh;
mod region;
mod sites;
mod spde;

use std::sync::Arc;

use placate_priors::{Kind, number};

use super::{Arguments, Term};
use crate::hyper::{Hyper, Resolution};
use crate::math::{Dual, Real};
use crate::{Error, Result};
use covariate::Covariate;
use mesh::{Density, Mesh};
use region::Region;
use sites::Sites;
use spde::Operator;

type Point = [f64; 2];

/// How far beyond the sites the mesh can predict by default, in diameters.
const MARGIN: f64 = 0.15;
const FEWEST_NODES: f64 = 20.0;
const MOST_NODES: f64 = 500_000.0;
/// The fewest edges in a range.
const EDGES_IN_RANGE: f64 = 5.0;
/// The most that sd·κ·edge, which measures the detail between nodes, may be beside a row's posterior sd.
const LOST_DETAIL: f64 = 0.85;

pub(super) fn build(arguments: &Arguments<'_>) -> Result<Term> {
    let (Sites { points, globe }, fitted) = (Sites::new(arguments)?, arguments.inputs.fitted);
    let region = Region::new(&points[..fitted]).ok_or_else(|| {
        Error::input("the sites are all in one place, or span more than 1e50").help("check the coordinates")
    })?;
    let (diameter, km) = (region.diameter, if globe.is_some() { " km" } else { "" });
    let points: Vec<Point> = points.into_iter().map(|point| region.own(point)).collect();
    let margin = margin(arguments, &region, &points)?;
    let density = Density::new(&region, margin);
    let resolution = resolution(arguments, density, diameter)?;
    let mesh = Mesh::new(&region, density.edge(resolution.nodes), margin);
    let (nodes, edge): (Vec<Point>, _) = (mesh.nodes().collect(), mesh.edge * diameter);
    let within = |reach: f64| {
        (0..nodes.len()).filter(|&node| region.distance(nodes[node]) <= reach).collect::<Vec<_>>()
    };

    let range = Hyper::new("range", Kind::Range { dimension: 2 }, 0.25 * diameter);
    let range = Hyper { scale: 0.1 * diameter, resolution: Some(resolution), ..range };
    let mut hypers = vec![Hyper::sd(arguments.inputs.unit), range];
    let mut notes =
        vec![format!("its mesh has {} nodes, {}{km} apart among the sites", nodes.len(), number(edge))];
    notes.extend(
        globe.as_ref().map(|_| "longitude and latitude are projected, so its range is in km".to_owned()),
    );
    let inside = within(mesh.edge);
    // For each covariate: the hyperparameter that it bends, and its value at each node.
    let mut bends = Vec::new();
    for (bent, key) in ["sd", "range"].into_iter().enumerate() {
        if let Some(Covariate { values, slope, note }) =
            Covariate::new(arguments, key, &points[..fitted], &nodes, &inside)?
        {
            bends.push((bent, values));
            hypers.push(slope);
            notes.push(note);
        }
    }
    let operator = Operator::new(&mesh)?;
    let field = if bends.is_empty() {
        operator.stationary().driven_by(move |theta| vec![theta[0], theta[1] / edge])
    } else {
        operator.varying(move |theta: &[Dual], node| {
            let mut local = [theta[0], theta[1] / edge];
            for ((bent, values), &slope) in bends.iter().zip(&theta[2..]) {
                local[*bent] = local[*bent] * (slope * values[node]).exp();
            }
            local.into()
        })
    };

    // The outer rings only keep the boundary away, and are too coarse to report.
    let shown = within(margin.max(mesh.edge));
    let label = |&node: &usize| {
        let point = region.user(nodes[node]);
        let ([x, y], edge) =
            globe.as_ref().map_or((point, edge), |globe| (globe.unproject(point), edge / 111.0));
        let digits = (2.0 - edge.log10().floor()).max(0.0) as usize;
        format!("({x:.digits$} {y:.digits$})")
    };
    let (levels, effects) =
        (shown.iter().map(label).collect(), shown.iter().map(|&node| [(node, 1.0)]).collect());
    Ok(Term { design: mesh.interpolation(&points), ..Term::by_level(field, hypers, levels, effects, &[]) }
        .noting(notes))
}

/// The margin in diameters, which must cover the rows to be predicted.
fn margin(arguments: &Arguments<'_>, region: &Region, points: &[Point]) -> Result<f64> {
    let margin = arguments.positive("margin")?.map_or(MARGIN, |margin| margin / region.diameter);
    let length = |diameters: f64| number(diameters * region.diameter);
    if margin > 10.0 {
        return Err(Error::input(format!(
            "the margin is more than 10 times the sites' diameter, {}",
            length(1.0)
        ))
        .help("give it in the units of the coordinates"));
    }
    let outside =
        points.iter().map(|&point| region.distance(point)).enumerate().skip(arguments.inputs.fitted);
    match outside.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((row, distance)) if distance > margin => Err(Error::input(format!(
            "{}: this site is {} beyond those that have a response, and the mesh's margin is {}",
            arguments.place(&arguments.call.arguments[0], row),
            length(distance),
            length(margin)
        ))
        .help(format!("check its coordinates, or add `margin={}`", length(1.02 * distance)))),
        _ => Ok(margin),
    }
}

/// The number of nodes: as stated, or else a first guess from the number of rows.
fn resolution(arguments: &Arguments<'_>, density: Density, diameter: f64) -> Result<Resolution> {
    let stated = match (arguments.positive("nodes")?, arguments.positive("resolution")?) {
        (Some(_), Some(_)) => {
            return Err(Error::input("`nodes` and `resolution` each set the mesh").help("remove one of them"));
        }
        (nodes, edge) => nodes.or(edge.map(|edge| density.nodes(edge / diameter))),
    };
    let nodes = stated.unwrap_or((2.0 * arguments.inputs.fitted as f64).clamp(400.0, 3000.0));
    if !(FEWEST_NODES..=MOST_NODES).contains(&nodes) {
        let [fine, coarse] = [MOST_NODES, FEWEST_NODES].map(|nodes| number(density.edge(nodes) * diameter));
        return Err(Error::input(format!(
            "the mesh would have about {} nodes, and it needs {FEWEST_NODES} to {MOST_NODES}",
            number(nodes.round())
        ))
        .help(format!("`resolution` is the distance between nodes, here from {fine} to {coarse}")));
    }
    let needed = move |range: f64, sd_per_row_sd: f64| {
        let edges = EDGES_IN_RANGE.max(8f64.sqrt() * sd_per_row_sd / LOST_DETAIL);
        density.nodes(range / diameter / edges)
    };
    let option_at = stated.is_none().then_some(arguments.call.span.end - 1);
    Ok(Resolution { nodes, option_at, needed: Arc::new(needed) })
}
