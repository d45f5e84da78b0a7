//! Fits a model again on a finer mesh, if its posterior shows detail that the first could not hold.

use super::Specification;
use crate::data::{Graphs, Table};
use crate::hyper::Resolution;
use crate::posterior::summarise_draws;
use crate::{Method, Options, Posterior, Result};

const MOST_REFITS: usize = 2;
/// The most levels that refinement gives a term unasked.
const MOST_LEVELS: f64 = 30_000.0;
/// A finer mesh has this many times the nodes that seem needed, since it tends to shorten the range.
const SPARE: f64 = 1.3;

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
        open.retain(|(_, mesh)| mesh.option_at.is_some());
        if open.is_empty() {
            return model.fit(options);
        }
        for _ in 0..MOST_REFITS {
            // The fast method is enough to choose a mesh.
            let pilot = model.fit(Options { method: Method::Laplace, ..options })?;
            let mut refined = false;
            for (term, mesh) in &mut open {
                let levels = pilot.effects().find(|own| own.term == term).map_or(1, |own| own.levels.len());
                let needed = pilot.nodes_needed(term, mesh);
                let finer = hundreds((SPARE * needed).min(mesh.nodes * MOST_LEVELS / levels as f64));
                if needed > mesh.nodes && finer > SPARE * mesh.nodes {
                    (mesh.nodes, refined) = (finer, true);
                }
            }
            let stands = options.method == Method::Laplace || options.method == Method::Auto && pilot.verdict().reliable;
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

    fn with_nodes(&self, meshes: &[(String, Resolution)]) -> Self {
        let mut options: Vec<_> = meshes.iter().filter_map(|(_, mesh)| Some((mesh.option_at?, mesh.nodes))).collect();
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
    fn nodes_needed(&self, term: &str, mesh: &Resolution) -> f64 {
        let median = |name: &str| self.parameter(&format!("{term}.{name}")).map_or(f64::NAN, |own| own.q500);
        let mut sds: Vec<f64> = self.fitted_rows().iter().map(|row| row.sd).collect();
        (mesh.needed)(median("range"), median("sd") / summarise_draws(&mut sds).q500)
    }

    /// A warning for each mesh that is still much too coarse.
    pub(crate) fn coarse_meshes(&self) -> impl Iterator<Item = String> {
        self.model().meshes.iter().filter_map(|(term, mesh)| {
            let needed = self.nodes_needed(term, mesh);
            (needed > 1.5 * mesh.nodes).then(|| {
                format!(
                    "{term}: its mesh is too coarse for the fitted field, which biases its range and sd; try `nodes={}`",
                    hundreds(needed)
                )
            })
        })
    }
}
