//! Rows of numbers as CSV or `.npy`.

use std::path::Path;

use anyhow::{Result, bail};
use npyz::{WriteOptions, WriterBuilder};

use super::find::{extension, lower_case_name};

/// An image's name and its numbers.
#[derive(Clone, Debug)]
pub struct Row {
    /// The image's name.
    pub label: String,
    /// Its numbers, unless they could not be had.
    pub values: Option<Vec<f32>>,
}

/// How to write a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// A header, then each row's label and numbers. A row with no numbers is left out.
    Csv,
    /// A matrix of `float32`. It has no labels, so a row with no numbers keeps its place, as NaN.
    Npy,
}

impl TableFormat {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        match extension(&lower_case_name(path)) {
            "csv" => Ok(Self::Csv),
            "npy" => Ok(Self::Npy),
            _ => bail!("the name has to end in .csv or .npy"),
        }
    }

    /// The file, for rows of `columns` numbers.
    pub fn write(self, columns: usize, rows: &[Row]) -> Result<Vec<u8>> {
        match self {
            Self::Csv => csv(columns, rows),
            Self::Npy => npy(columns, rows),
        }
    }
}

fn csv(columns: usize, rows: &[Row]) -> Result<Vec<u8>> {
    let mut file = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    file.write_field("image")?;
    file.write_record((0..columns).map(|column| format!("f{column}")))?;
    for Row { label, values } in rows {
        let Some(values) = values else { continue };
        // A spreadsheet would run such a name as a formula. With `./` it is still the same path.
        let guard = if label.trim_start().starts_with(['=', '+', '-', '@']) { "./" } else { "" };
        file.serialize((format!("{guard}{label}"), values))?;
    }
    Ok(file.into_inner()?)
}

fn npy(columns: usize, rows: &[Row]) -> Result<Vec<u8>> {
    let (mut bytes, missing) = (Vec::new(), vec![f32::NAN; columns]);
    let shape = [rows.len() as u64, columns as u64];
    let mut file =
        WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
    file.extend(rows.iter().flat_map(|row| row.values.as_ref().unwrap_or(&missing)).copied())?;
    file.finish()?;
    Ok(bytes)
}

/// Whether a file is one that [`TableFormat::write`] made.
pub(super) fn is_table(file: &[u8]) -> bool {
    // NumPy, which writes people's own arrays, puts no comma after a matrix's last dimension.
    let header = String::from_utf8_lossy(&file[..file.len().min(128)]);
    file.starts_with(b"image,f0") || file.starts_with(b"\x93NUMPY") && header.contains(", ), }")
}
