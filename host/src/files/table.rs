//! Rows of numbers as CSV or `.npy`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{NpyFile, Order, WriteOptions, WriterBuilder};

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

    /// The numbers of each row of a file, which must have `columns` of them, and at least one row.
    pub fn read(self, file: &[u8], columns: usize) -> Result<Vec<Vec<f32>>> {
        let rows = match self {
            Self::Csv => read_csv(file, columns)?,
            Self::Npy => read_npy(file, columns)?,
        };
        ensure!(!rows.is_empty(), "the table has no rows");
        Ok(rows)
    }
}

fn read_csv(file: &[u8], columns: usize) -> Result<Vec<Vec<f32>>> {
    let mut file = csv::Reader::from_reader(file);
    let header = file.headers()?;
    ensure!(
        header.len() == 1 + columns && header[1] == *"f0",
        "the header has to be a column of names, and then f0 to f{}",
        columns - 1
    );
    let numbers = |row: csv::Result<(String, Vec<f32>)>| Ok(row?.1);
    file.deserialize().map(numbers).collect()
}

fn read_npy(file: &[u8], columns: usize) -> Result<Vec<Vec<f32>>> {
    let file = NpyFile::new(file).context("this is not a .npy file")?;
    let (shape, order) = (file.shape(), file.order());
    ensure!(
        matches!(*shape, [_, width] if width == columns as u64),
        "the array's shape is {shape:?}, but it has to be rows of {columns}"
    );
    // Collecting from the reader allocates for what the file has, not for what its header claims.
    let values: std::io::Result<Vec<f32>> = match file.try_data::<f32>() {
        Ok(values) => values.collect(),
        Err(file) => {
            let values = file.data::<f64>().context("the array has to be float32 or float64")?;
            values.map(|value| Ok(value? as f32)).collect()
        }
    };
    let values = values.context("the array is cut short")?;
    let rows = values.len() / columns;
    let (down, across) = if order == Order::C { (columns, 1) } else { (1, rows) };
    let row = |row| (0..columns).map(|column| values[row * down + column * across]).collect();
    Ok((0..rows).map(row).collect())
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
