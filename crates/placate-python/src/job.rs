//! Work without the GIL, and errors as exceptions.

use placate_front::{Error, Job, Result, message};
use pyo3::prelude::*;

pyo3::import_exception!(placate._errors, InputError);
pyo3::import_exception!(placate._errors, PlacateError);

pub fn exception(error: Error) -> PyErr {
    if error.is_bad_input() {
        InputError::new_err(message(&error))
    } else {
        PlacateError::new_err(message(&error))
    }
}

/// Does `work` on other threads. This one lets go of the GIL, but to log notes and to handle signals.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let mut raised = None;
    let poll = |note: Option<&str>| {
        raised = Python::try_attach(|py| attend(py, note).err()).flatten();
        raised.is_some()
    };
    let outcome = py.detach(|| placate_front::run(threads, poll, work)).map_err(exception)?;
    outcome.ok_or_else(|| raised.expect("only an exception stops the work"))
}

/// As [`run`], on a shared copy of `subject`.
pub fn run_on<S: Clone + Send + 'static, T: Send + 'static>(
    py: Python<'_>,
    subject: &S,
    work: impl FnOnce(&S) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let subject = subject.clone();
    run(py, None, move |_| work(&subject))
}

fn attend(py: Python<'_>, note: Option<&str>) -> PyResult<()> {
    if let Some(note) = note {
        py.import("logging")?.call_method1("getLogger", ("placate",))?.call_method1("warning", (note,))?;
    }
    py.check_signals()
}

/// How to fit: the method, the seed and the threads.
#[derive(FromPyObject)]
pub struct How(String, u64, Option<usize>);

impl How {
    /// As [`run`], with the options of a fit.
    pub fn run<T: Send + 'static>(
        self,
        py: Python<'_>,
        work: impl FnOnce(placate_front::Options<'_>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Self(method, seed, threads) = self;
        run(py, threads, move |job| work(job.options(method.parse()?, seed)))
    }
}
