//! `tpca._native`: converts between Python's values and `tpca-host`'s. `tpca/_native.pyi` has the
//! types of all that it exports.

mod arrays;
mod camera;
mod errors;
mod model;
mod options;
mod projection;
mod receiver;
mod threads;
mod train;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::camera::Camera;
    #[pymodule_export]
    use crate::errors::{Error, LimitError, ModelError, PictureError, StreamError};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::projection::Projection;
    #[pymodule_export]
    use crate::receiver::{Received, Receiver};
    #[pymodule_export]
    use crate::train::train;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `tpca` command, and returns its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| tpca_host::cli::run(arguments));
        // An `ExitCode` does not tell its number, but it can be compared.
        (0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap_or(1)
    }
}
