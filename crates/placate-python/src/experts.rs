//! Expert opinions.

use std::path::PathBuf;

use placate_front::{self as front, Answer, Pooling, Reading};
use pyo3::prelude::*;

use crate::fit::Fit;
use crate::job::{How, run, run_on};
use crate::table::{Frame, Table};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    favourable: Vec<String>,
    covariates: Vec<String>,
    group: Option<String>,
    percent: bool,
    censoring_margin: f64,
    priors: Vec<String>,
    draws: usize,
}

#[pyclass(frozen, module = "placate._native")]
pub struct Beliefs(front::Beliefs);

#[pymethods]
impl Beliefs {
    #[new]
    fn new(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Self> {
        run(py, None, move |_| front::Beliefs::from_bytes(&bytes).map(Self))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        run_on(py, &self.0, |beliefs| Ok((beliefs.to_bytes()?,)))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, None, move |_| front::Beliefs::open(&path).map(Self))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, text: String) -> PyResult<Self> {
        run(py, None, move |_| front::Beliefs::parse(&text).map(Self))
    }

    fn states(&self) -> Vec<(String, Vec<String>)> {
        self.0.network().nodes().iter().map(|node| (node.name.clone(), node.states.clone())).collect()
    }

    fn query(
        &self,
        py: Python<'_>,
        node: String,
        given: Vec<String>,
    ) -> PyResult<(Frame, Frame, Vec<String>)> {
        let Answer { states, contributions, notes, .. } =
            run_on(py, &self.0, move |beliefs| beliefs.query(&node, &given))?;
        Ok((Frame(states), Frame(contributions), notes))
    }

    fn export(&self, py: Python<'_>, format: String) -> PyResult<(String, Vec<String>)> {
        run_on(py, &self.0, move |beliefs| beliefs.export(&format))
    }

    fn pool(&self, py: Python<'_>, answers: Table, settings: Settings, how: How) -> PyResult<Pool> {
        let Settings { favourable, covariates, group, percent, censoring_margin, priors, draws } = settings;
        let reading = Reading { percent, covariates, group };
        let (network, pooling) =
            (self.0.clone(), Pooling { reading, favourable, priors, censoring_margin, draws });
        how.run(py, move |options| front::Pool::new(&network, &answers.0, &pooling, options).map(Pool))
    }
}

#[pyclass(frozen, module = "placate._native")]
pub struct Pool(front::Pool);

#[pymethods]
impl Pool {
    #[new]
    fn new(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Self> {
        run(py, None, move |_| front::Pool::from_bytes(&bytes).map(Self))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        run_on(py, &self.0, |pool| Ok((pool.to_bytes()?,)))
    }

    fn consensus(&self) -> Frame {
        Frame(self.0.consensus())
    }

    fn biases(&self) -> Frame {
        Frame(self.0.biases())
    }

    fn findings(&self) -> [String; 3] {
        self.0.findings()
    }

    fn fit(&self) -> Fit {
        Fit(self.0.fit())
    }

    fn beliefs(&self) -> Beliefs {
        Beliefs(self.0.beliefs())
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        run_on(py, &self.0, |pool| Ok(front::printable(&pool.summary())))
    }

    fn report(&self, py: Python<'_>) -> PyResult<String> {
        run_on(py, &self.0, front::Pool::report)
    }

    fn save(&self, py: Python<'_>, dir: PathBuf, report: bool) -> PyResult<()> {
        run_on(py, &self.0, move |pool| pool.save(&dir, report))
    }
}
