//! An `embedded-io` port, for a HAL that has none.

use embedded_hal_nb::{nb, serial};
use embedded_io::{ErrorKind, ErrorType, Read, Write};

/// A serial port that waits for each byte.
pub struct Blocking<S>(pub S);

impl<S> ErrorType for Blocking<S> {
    type Error = ErrorKind;
}

impl<S: serial::Read> Read for Blocking<S> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Some(first) = buffer.first_mut() else { return Ok(0) };
        *first = nb::block!(self.0.read()).map_err(|_| ErrorKind::InvalidData)?;
        Ok(1)
    }
}

impl<S: serial::Write> Write for Blocking<S> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let Some(&first) = bytes.first() else { return Ok(0) };
        nb::block!(self.0.write(first)).map_err(|_| ErrorKind::Other)?;
        Ok(1)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        nb::block!(self.0.flush()).map_err(|_| ErrorKind::Other)
    }
}
