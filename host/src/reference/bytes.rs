//! Reads the fields of a file.

use anyhow::{Context, Result};

/// The bytes that are still to be read.
pub struct Bytes<'a>(pub &'a [u8]);

macro_rules! little_endian {
    ($($number:ident),+) => {$(
        pub fn $number(&mut self) -> Result<$number> {
            self.array().map($number::from_le_bytes)
        }
    )+};
}

impl<'a> Bytes<'a> {
    little_endian!(u8, u16, i16, u32, i32);

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).context("a field runs past the end of its record")
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into()?)
    }

    /// A `u32` length, and then that many bytes.
    pub fn record(&mut self) -> Result<Self> {
        let length = self.u32()?;
        self.take(length as usize).map(Self)
    }

    pub fn times<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count).map(|_| read(self)).collect()
    }

    /// Reads items until no bytes are left.
    pub fn all<T>(mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.0.is_empty()).then(|| read(&mut self))).collect()
    }
}
