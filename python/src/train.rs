//! `tpca.train`.

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use tpca_host::files::Span;
use tpca_host::tpca::view::Range;
use tpca_host::view::{self, Extremes};

use crate::arrays::{Image, warn_of};
use crate::errors::{Error, PictureError, count, in_range, raise};
use crate::model::Model;
use crate::threads;

/// Trains a codec model on one camera's frames, in the order that they were taken.
///
/// `flash` and `ram` are the device's budgets in bytes, and `instructions` is its budget to encode
/// one pixel. With `strips` the model takes a frame eight rows at a time. It keeps only `regions`
/// such as `"96x96+112+72"`, if there are any, shrinks frames by `scale`, and with `grey` drops
/// their colour.
///
/// Frames that are not `uint8` are a deep sensor's. The model's 256 levels then stand for
/// `value_range`, which by default is picked to hold them.
#[pyfunction]
#[pyo3(signature = (
    frames, *, flash = None, ram = None, instructions = None, strips = false, regions = Vec::new(),
    scale = 1, grey = false, value_range = None
))]
#[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
pub fn train(
    frames: &Bound<'_, PyAny>,
    flash: Option<i64>,
    ram: Option<i64>,
    instructions: Option<i64>,
    strips: bool,
    regions: Vec<String>,
    scale: i64,
    grey: bool,
    value_range: Option<[f64; 2]>,
) -> PyResult<Model> {
    if frames.cast::<PyUntypedArray>().is_ok_and(|array| matches!(array.shape(), [_, _, 3])) {
        return Err(PictureError::new_err("this is one colour image, and not a stack of frames"));
    }
    let images = frames.try_iter()?.map(|frame| frame?.extract::<Image<'_>>());
    let images: Vec<_> = images.collect::<PyResult<_>>()?;
    let range = range(&images, value_range)?;
    let levels = images.iter().map(|image| image.levels(range));
    let (pictures, faults): (Vec<_>, Vec<_>) = levels.collect::<PyResult<_>>()?;
    warn_of(frames.py(), faults.into_iter().sum())?;

    let regions =
        regions.iter().map(|text| text.parse().map_err(raise)).collect::<PyResult<_>>()?;
    let scale = in_range("scale", scale, u8::MAX.into())?;
    let options = tpca_host::train::Options {
        flash: flash.map(|bytes| count("flash", bytes)).transpose()?,
        ram: ram.map(|bytes| count("ram", bytes)).transpose()?,
        instructions: instructions
            .map(|n| in_range("instructions", n, u32::MAX.into()))
            .transpose()?,
        strips,
        view: view::Options { regions, scale, grey, range },
        ..Default::default()
    };
    threads::run_interruptibly(frames.py(), move |progress| {
        let trained = tpca_host::train::train(&pictures, &options, progress)?;
        let inner = tpca_host::Model::new(trained.bytes)?.into();
        Ok(Model { inner, summary: Some(trained.summary.to_string()) })
    })
}

/// What the levels are to stand for, unless the images are plain 8-bit ones.
fn range(images: &[Image<'_>], given: Option<[f64; 2]>) -> PyResult<Option<Range>> {
    if given.is_none() && images.iter().all(Image::is_8_bit) {
        return Ok(None);
    }
    let (mut extremes, mut whole) = (Vec::new(), true);
    for image in images {
        let units = image.units()?;
        extremes.extend(Extremes::of(&units));
        whole &= units.whole;
    }
    let range = match given {
        None => Extremes::range(&extremes),
        Some([low, high]) if low < high => Span { low, high, whole }.range(whole),
        Some(_) => {
            return Err(Error::new_err("value_range must be a low value, then a higher one"));
        }
    };
    range.map(Some).map_err(raise)
}
