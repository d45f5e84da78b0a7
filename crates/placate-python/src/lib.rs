//! `placate._native`: conversions between Python and `placate-front`.
//!
//! The classes that users see are in `python/placate`, where `_native.pyi` declares what is here. A class whose
//! constructor takes bytes is pickled as those bytes.

mod experts;
mod fit;
mod graph;
mod job;
mod model;
mod prior;
mod table;

use pyo3::prelude::*;

/// As in the command. It serves only this library's own allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        experts::{Beliefs, Pool},
        fit::{Fit, compare, write_report},
        graph::{Graph, Structure},
        model::{Model, Problem},
        prior::Prior,
        table::{Column, Table, columns_for, expected},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const UNRELIABLE: &str = placate_front::UNRELIABLE;

    #[pyfunction]
    fn families() -> Vec<&'static str> {
        placate_front::families()
    }

    #[pyfunction]
    fn command(arguments: Vec<OsString>) -> u8 {
        placate_cli::main(arguments)
    }
}
