//! One prior alone.

use placate_front::{self as front, About};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::graph::Graph;
use crate::job::{run, run_on};
use crate::table::{Array, Table};

/// The values that take less time than handing them to another thread.
const FEW: usize = 1000;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Context {
    scale: Option<String>,
    graph: Option<Graph>,
    dim: Option<usize>,
    family: Option<String>,
    exchangeable: Option<usize>,
    spline: Option<(usize, usize)>,
    kld: Option<Table>,
}

#[pyclass(frozen, module = "placate._native")]
pub struct Prior(front::Prior);

impl Prior {
    fn each(
        &self,
        py: Python<'_>,
        values: PyBuffer<f64>,
        function: fn(&front::Prior, f64) -> f64,
    ) -> PyResult<Array> {
        let (values, is_few) = (values.to_vec(py)?, values.item_count() <= FEW);
        let apply =
            move |prior: &front::Prior| Array(values.into_iter().map(|x| function(prior, x)).collect());
        if is_few { Ok(apply(&self.0)) } else { run_on(py, &self.0, |prior| Ok(apply(prior))) }
    }
}

#[pymethods]
impl Prior {
    #[new]
    fn new(py: Python<'_>, statement: String, context: Context) -> PyResult<Self> {
        let Context { scale, graph, dim, family, exchangeable, spline, kld } = context;
        let (graph, kld) = (graph.map(|graph| graph.0), kld.map(Table::owned));
        let about = About { scale, graph, dim, family, exchangeable, spline, kld };
        run(py, None, move |_| front::Prior::new(&statement, &about).map(Self))
    }

    fn logpdf(&self, py: Python<'_>, values: PyBuffer<f64>) -> PyResult<Array> {
        self.each(py, values, |prior, x| prior.ln_pdf(x))
    }

    fn cdf(&self, py: Python<'_>, values: PyBuffer<f64>) -> PyResult<Array> {
        self.each(py, values, |prior, x| prior.cdf(x))
    }

    fn sf(&self, py: Python<'_>, values: PyBuffer<f64>) -> PyResult<Array> {
        self.each(py, values, |prior, x| prior.survival(x))
    }

    fn ppf(&self, py: Python<'_>, values: PyBuffer<f64>) -> PyResult<Array> {
        self.each(py, values, |prior, p| prior.quantile(p))
    }

    fn noun(&self) -> &str {
        self.0.noun()
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        run_on(py, &self.0, |prior| Ok(prior.summary()))
    }

    fn export(&self, py: Python<'_>, program: String) -> PyResult<String> {
        run_on(py, &self.0, move |prior| prior.export(&program))
    }

    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        run_on(py, &self.0, front::Prior::svg)
    }
}
