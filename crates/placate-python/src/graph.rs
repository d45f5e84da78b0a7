//! Graphs, maps and matrices.

use std::path::PathBuf;
use std::sync::Arc;

use placate_front::{self as front, Contiguity};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::job::{exception, run, run_on};
use crate::table::{Column, Table};

#[pyclass(frozen, from_py_object, module = "placate._native")]
#[derive(Clone)]
pub struct Structure(pub front::Structure);

#[pymethods]
impl Structure {
    #[staticmethod]
    fn links(ids: Column, pairs: Vec<(usize, usize)>) -> PyResult<Self> {
        front::Structure::links(&ids.0, pairs).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn matrix(
        py: Python<'_>,
        ids: Column,
        rows: PyBuffer<usize>,
        columns: PyBuffer<usize>,
        values: PyBuffer<f64>,
    ) -> PyResult<Self> {
        let entries = rows.to_vec(py)?.into_iter().zip(columns.to_vec(py)?).zip(values.to_vec(py)?);
        front::Structure::matrix(&ids.0, entries.map(|((i, j), value)| (i, j, value)).collect())
            .map(Self)
            .map_err(exception)
    }

    #[staticmethod]
    fn polygons(py: Python<'_>, name: String, wkb: Vec<Vec<u8>>, properties: Table) -> PyResult<Self> {
        run(py, None, move |_| front::Structure::polygons(&name, &wkb, &properties.0).map(Self))
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, None, move |_| front::Structure::read(&path).map(Self))
    }

    fn graph(&self, py: Python<'_>) -> PyResult<Graph> {
        run_on(py, &self.0, |structure| structure.graph().map(Graph))
    }

    fn neighbours(
        &self,
        py: Python<'_>,
        id: String,
        rule: String,
        snap: Option<f64>,
        links: Vec<(String, String)>,
    ) -> PyResult<(Graph, String)> {
        let (graph, account) = run_on(py, &self.0, move |map| {
            map.neighbours(&id, &Contiguity { rule: rule.parse()?, snap, links })
        })?;
        Ok((Graph(graph), account))
    }
}

#[pyclass(frozen, from_py_object, module = "placate._native")]
#[derive(Clone)]
pub struct Graph(pub Arc<front::Graph>);

#[pymethods]
impl Graph {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        front::graph_from_bytes(bytes).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (front::graph_to_bytes(&self.0),)
    }

    fn structure(&self) -> Structure {
        Structure(self.0.clone().into())
    }

    fn ids(&self) -> Vec<String> {
        self.0.ids().to_vec()
    }

    fn edges(&self) -> Vec<(usize, usize)> {
        self.0.edges().to_vec()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run_on(py, &self.0, move |graph| front::write_graph(&path, graph))
    }
}
