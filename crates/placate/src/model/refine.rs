//! Fits a model again on a finer mesh, if its posterior shows detail that the first could not hold.

use super::Specification;
use crate::data::{Graphs, Table};
use crate::hyper::{Hyper, Resolution, Unit};
use crate::posterior::summarise_draws;
use crate::term::Term;
use crate::{Method, Options, Posterior, Result};

const MOST_REFITS: usize = 2;
/// The most levels that refinement gives a term unasked.
const MOST_LEVELS: f64 = 30_000.0;
/// A finer mesh has this many times the nodes that seem needed, since it tends to shorten the range.
const SPARE: f64 = 1.3;

/// A mesh within a model.
#[derive(Clone)]
pub(super) struct Mesh {
    resolution: Resolution,
    /// The names of its term, and of its range.
    term: String,
    range: String,
    /// The typical size of a covariate that multiplies the field.
    spread: f64,
    most_nodes: f64,
}

impl Mesh {
    pub fn of<'a>(name: &'a str, term: &'a Term, unit: Unit) -> impl Iterator<Item = Self> + 'a {
        let sd = term.hypers.iter().find(|hyper| hyper.name == "sd");
        term.hypers.iter().filter_map(move |range| {
            let resolution = range.resolution.clone()?;
            Some(Self {
                term: name.to_owned(),
                range: format!("{name}.{}", range.name),
                spread: Hyper::sd(unit).scale / sd?.scale,
                most_nodes: resolution.nodes * MOST_LEVELS / term.effects.len() as f64,
                resolution,
            })
        })
    }
}

impl Specification {
    /// Builds the model and fits it. A mesh whose resolution the formula leaves open is refined, at most
    /// twice, if it is too coarse for the fitted field. The [specification](crate::Model::specification) of the
    /// posterior's model then states the final number of `nodes`, and so builds the same model again.
    ///
    /// # Errors
    /// As [`Specification::build`] and [`Model::fit`](crate::Model::fit).
    pub fn fit(&self, table: &Table, graphs: &dyn Graphs, options: Options<'_>) -> Result<Posterior> {
        let mut model = self.build(table, graphs)?;
        let mut open = model.meshes.clone();
        open.retain(|mesh| mesh.resolution.option_at.is_some());
        if open.is_empty() {
            return model.fit(options);
        }
        for _ in 0..MOST_REFITS {
            // The fast method is enough to choose a mesh.
            let pilot = model.fit(Options { method: Method::Laplace, ..options })?;
            let mut refined = false;
            for mesh in &mut open {
                let (needed, nodes) = (pilot.nodes_needed(mesh), mesh.resolution.nodes);
                let finer = hundreds((SPARE * needed).min(mesh.most_nodes));
                if needed > nodes && finer > SPARE * nodes {
                    (mesh.resolution.nodes, refined) = (finer, true);
                }
            }
            let stands = options.method == Method::Laplace
                || options.method == Method::Auto && pilot.verdict().reliable;
            if !refined && stands {
                return Ok(pilot);
            }
            model = self.with_nodes(&open).build(table, graphs)?;
            if !refined {
                break;
            }
        }
        model.fit(options)
    }

    fn with_nodes(&self, meshes: &[Mesh]) -> Self {
        let mut options: Vec<_> = meshes
            .iter()
            .filter_map(|mesh| Some((mesh.resolution.option_at?, mesh.resolution.nodes)))
            .collect();
        options.sort_by_key(|option| option.0);
        options.dedup();
        let mut formula = self.formula.clone();
        for (at, nodes) in options.into_iter().rev() {
            let comma = if formula[..at].trim_end().ends_with(',') { "" } else { "," };
            formula.insert_str(at, &format!("{comma} nodes={nodes}"));
        }
        Self { formula, ..self.clone() }
    }
}

/// Rounded up, so that rounding errors in a fit do not change its mesh.
fn hundreds(nodes: f64) -> f64 {
    (nodes / 100.0).ceil() * 100.0
}

impl Posterior {
    fn nodes_needed(&self, mesh: &Mesh) -> f64 {
        let median = |name: &str| self.parameter(name).map_or(f64::NAN, |own| own.q500);
        let mut sds: Vec<f64> = self.fitted_rows().iter().map(|row| row.sd).collect();
        let sd = mesh.spread * median(&format!("{}.sd", mesh.term));
        (mesh.resolution.needed)(median(&mesh.range), sd / summarise_draws(&mut sds).q500)
    }

    /// A warning for each mesh that is still much too coarse.
    pub(crate) fn coarse_meshes(&self) -> impl Iterator<Item = String> {
        self.model().meshes.iter().filter_map(|mesh| {
            let (term, needed) = (&mesh.term, hundreds(self.nodes_needed(mesh)));
            (needed > 1.5 * mesh.resolution.nodes).then(|| {
                format!("{term}: its mesh is too coarse for the fitted field, which biases its range and sd; it needs about `nodes={needed}`")
            })
        })
    }
}
