//! Arguments that several calls share.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tpca_host::Rate;
use tpca_host::packets::{self, Repair};
use tpca_host::tpca::codec::{Quality, WorstTile};

use crate::errors::{Error, count, in_range, raise};

const RATES: &str = "worst_tile, quality, max_bytes and psnr";

/// The rate that a call's remaining keywords ask for. Those that are `None` are passed over.
pub fn rate(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Rate> {
    let mut rates = Vec::new();
    for (name, value) in keywords.into_iter().flatten() {
        rates.push(match name.to_string().as_str() {
            "worst_tile" | "quality" | "max_bytes" | "psnr" if value.is_none() => continue,
            "worst_tile" => Rate::WorstTile(worst_tile(value.extract()?)?),
            "quality" => {
                let quality = in_range("quality", value.extract()?, 100)?;
                Rate::Quality(Quality::new(quality).map_err(raise)?)
            }
            "max_bytes" => Rate::MaxBytes(count("max_bytes", value.extract()?)?),
            "psnr" => Rate::Psnr(value.extract()?),
            _ => {
                let message = format!("there is no argument '{name}'; the rates are {RATES}");
                return Err(PyTypeError::new_err(message));
            }
        });
    }
    match rates[..] {
        [] => Ok(Rate::default()),
        [rate] => Ok(rate),
        _ => Err(Error::new_err(format!("give only one of {RATES}"))),
    }
}

fn worst_tile(decibels: f64) -> PyResult<WorstTile> {
    let [least, most] = [WorstTile::MIN, WorstTile::MAX].map(|bound| bound.tenths() / 10);
    Rate::bound(decibels).ok_or_else(|| {
        Error::new_err(format!("worst_tile is {decibels}, but must be {least} to {most} dB"))
    })
}

pub fn packets(size: i64, repair: i64, counter: i64) -> PyResult<packets::Options> {
    Ok(packets::Options {
        size: count("size", size)?,
        counter: in_range("counter", counter, u8::MAX.into())?,
        repair: Repair::Packets(in_range("repair", repair, u16::MAX.into())?),
    })
}
