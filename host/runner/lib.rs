//! The firmware that `tpca verify` runs in QEMU: [`tpca::link`] over semihosting.

#![no_std]

mod counter;
mod footprint;
mod meter;
mod start;
mod tables {
    include!("tables.rs");
}

use embedded_io::{ErrorKind, ErrorType, Read, Write};
use semihosting::io::{self, Read as _, Stdin, Stdout, Write as _};

#[cfg(not(feature = "memory"))]
use tables::MODEL;
#[cfg(feature = "memory")]
const MODEL: tpca::codec::Model<'static, { tables::MODEL.parts() | tpca::codec::parts::MEMORY }> =
    tables::MODEL.with_parts();

fn main(memory: &mut [u8]) -> ! {
    let (Ok(input), Ok(output)) = (io::stdin(), io::stdout()) else { fail("no console") };
    let mut meter = meter::Meter::calibrated();
    match tpca::link::serve(Console { input, output }, &MODEL, &mut meter, memory) {
        Ok(()) => semihosting::process::exit(0),
        Err(_) => fail("the console failed"),
    }
}

/// Stops the emulator. The host shows `reason` to the user.
fn fail(reason: &str) -> ! {
    if let Ok(mut stderr) = io::stderr() {
        _ = stderr.write(reason.as_bytes());
    }
    semihosting::process::exit(1)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    fail("the firmware panicked")
}

/// The emulator's standard input and output.
struct Console {
    input: Stdin,
    output: Stdout,
}

impl ErrorType for Console {
    type Error = ErrorKind;
}

impl Read for Console {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        self.input.read(buffer).map_err(|_| ErrorKind::Other)
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.output.write(bytes).map_err(|_| ErrorKind::Other)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}
