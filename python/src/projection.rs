//! The fitted state behind `tpca.TPCA`. Arrays are flat here, and `_estimator.py` shapes them.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use tpca_host::paper::{self, Dims, Geometry, Shape};

use crate::errors::{Error, count};
use crate::model::Model;
use crate::threads;

type Numbers<'py> = Bound<'py, PyArray1<f64>>;

/// The types of sample that are read in place.
#[derive(FromPyObject)]
enum Stack<'py> {
    F64(PyReadonlyArray1<'py, f64>),
    F32(PyReadonlyArray1<'py, f32>),
    U8(PyReadonlyArray1<'py, u8>),
}

/// `n_components`: a count, or a share of the variance.
#[derive(FromPyObject)]
enum Components {
    Count(i64),
    Share(f64),
}

/// A fitted TPCA.
#[pyclass(frozen, module = "tpca._native")]
pub struct Projection(paper::Projection);

#[pymethods]
impl Projection {
    #[new]
    fn new(
        py: Python<'_>,
        geometry: [usize; 3],
        t_scalar: &str,
        mean: PyReadonlyArray1<'_, f64>,
        components: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Self> {
        let (geometry, shape) = parse(geometry, t_scalar)?;
        let (mean, components) = (mean.as_array().to_vec(), components.as_array().to_vec());
        threads::run(py, || paper::Projection::new(geometry, shape, mean, components)).map(Self)
    }

    /// Also returns the variance of every component, kept or not.
    #[staticmethod]
    fn fit<'py>(
        py: Python<'py>,
        stack: PyReadonlyArray1<'_, f64>,
        geometry: [usize; 3],
        t_scalar: &str,
        n_components: Components,
    ) -> PyResult<(Self, Numbers<'py>)> {
        let (geometry, shape) = parse(geometry, t_scalar)?;
        let dims = match n_components {
            Components::Count(dims) => Dims::Count(count("n_components", dims)?),
            Components::Share(share) => Dims::Variance(share),
        };
        // An interrupted job outlives this call, so it needs its own copy.
        let stack = stack.as_array().to_vec();
        let (projection, variances) = threads::run_interruptibly(py, move |progress| {
            paper::Projection::fit(&stack, geometry, shape, dims, progress)
        })?;
        Ok((Self(projection), variances.into_pyarray(py)))
    }

    #[getter]
    fn dims(&self) -> usize {
        self.0.dims()
    }

    fn mean<'py>(&self, py: Python<'py>) -> Numbers<'py> {
        self.0.mean().to_pyarray(py)
    }

    fn components<'py>(&self, py: Python<'py>) -> Numbers<'py> {
        self.0.components().to_pyarray(py)
    }

    fn transform<'py>(&self, py: Python<'py>, stack: Stack<'_>) -> PyResult<Numbers<'py>> {
        match stack {
            Stack::F64(stack) => self.transform_slice(py, stack.as_slice()?),
            Stack::F32(stack) => self.transform_slice(py, stack.as_slice()?),
            Stack::U8(stack) => self.transform_slice(py, stack.as_slice()?),
        }
    }

    fn inverse_transform<'py>(
        &self,
        py: Python<'py>,
        features: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Numbers<'py>> {
        let features = features.as_slice()?;
        Ok(threads::run(py, || self.0.inverse_transform(features))?.into_pyarray(py))
    }

    fn to_model(&self, py: Python<'_>, tables: &str, value_range: [f64; 2]) -> PyResult<Model> {
        let precision = tables.parse().map_err(Error::new_err)?;
        threads::run(py, || {
            Ok(tpca_host::Model::new(self.0.to_model(precision, value_range)?)?.into())
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (Geometry { height, width, channels }, shape) = (self.0.geometry(), self.0.shape());
        let arguments =
            ((height, width, channels), shape.to_string(), self.mean(py), self.components(py));
        (py.get_type::<Self>(), arguments).into_pyobject(py)
    }
}

impl Projection {
    fn transform_slice<'py, T: Copy + Into<f64> + Sync>(
        &self,
        py: Python<'py>,
        stack: &[T],
    ) -> PyResult<Numbers<'py>> {
        Ok(threads::run(py, || self.0.transform(stack))?.into_pyarray(py))
    }
}

fn parse([height, width, channels]: [usize; 3], t_scalar: &str) -> PyResult<(Geometry, Shape)> {
    let unknown = |why| Error::new_err(format!("t_scalar is {t_scalar:?}, but {why}"));
    Ok((Geometry { height, width, channels }, t_scalar.parse().map_err(unknown)?))
}
