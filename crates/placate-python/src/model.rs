//! Models before they are fitted.

use std::collections::BTreeMap;

use placate_front::{self as front, Graphs, Size, Specification};
use pyo3::prelude::*;

use crate::fit::Fit;
use crate::graph::Structure;
use crate::job::{How, run, run_on};
use crate::table::{Frame, Table};

/// A specification with its data, not yet checked.
#[pyclass(frozen, module = "placate._native")]
#[derive(Clone)]
pub struct Problem(Specification, Table, Graphs);

#[pymethods]
impl Problem {
    #[new]
    fn new(
        formula: String,
        table: Table,
        family: String,
        link: Option<String>,
        priors: Vec<String>,
        structures: BTreeMap<String, Structure>,
        drop_missing: bool,
    ) -> Self {
        let mut graphs = Graphs::default();
        structures.into_iter().for_each(|(name, structure)| graphs.insert(name, structure.0));
        Self(
            Specification { formula, family, link, priors, drop_missing, ..Default::default() },
            table,
            graphs,
        )
    }

    fn build(&self, py: Python<'_>) -> PyResult<Model> {
        run_on(py, self, |Self(specification, table, graphs)| {
            front::Model::new(specification, &table.0, graphs).map(Model)
        })
    }

    fn fit(&self, py: Python<'_>, how: How) -> PyResult<Fit> {
        let Self(specification, table, graphs) = self.clone();
        how.run(py, move |options| front::Fit::new(&specification, &table.0, &graphs, options).map(Fit))
    }
}

#[pyclass(frozen, module = "placate._native")]
pub struct Model(pub front::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Self> {
        run(py, None, move |_| front::Model::from_bytes(&bytes).map(Self))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Vec<u8>,) {
        (py.detach(|| self.0.to_bytes()),)
    }

    fn fit(&self, py: Python<'_>, how: How) -> PyResult<Fit> {
        let model = self.0.clone();
        how.run(py, move |options| model.fit(options).map(Fit))
    }

    fn specification(&self) -> (&str, &str, &str) {
        let Specification { formula, family, link, .. } = self.0.specification();
        (formula, family, link.as_deref().unwrap_or_default())
    }

    fn size(&self) -> [usize; 6] {
        let Size { fitted, predicted, coefficients, latent, hyperparameters, factor } = self.0.size();
        [fitted, predicted, coefficients, latent, hyperparameters, factor]
    }

    fn data(&self) -> Table {
        Table(self.0.data().clone().into())
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    fn priors(&self) -> Frame {
        Frame(self.0.priors())
    }

    fn summary(&self, py: Python<'_>, seed: u64) -> PyResult<String> {
        run_on(py, &self.0, move |model| Ok(front::printable(&model.summary(seed))))
    }

    fn implications(&self, py: Python<'_>, seed: u64) -> PyResult<Frame> {
        run_on(py, &self.0, move |model| Ok(Frame(model.implications(seed))))
    }
}
