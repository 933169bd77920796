//! This machine as a device.

use std::io::{self, BufReader, BufWriter, PipeReader, PipeWriter, Read, Write};
use std::thread;

use anyhow::Result;
use tpca::link;

use crate::Model;
use crate::model::Kernel;

/// Holds the largest frame with its stream. Pages that are not touched cost nothing.
const MEMORY: usize = 1 << 30;

/// Serves `model` from a thread, just as firmware does. Returns the two ends of its line.
pub fn start(model: &Model) -> Result<(PipeReader, PipeWriter)> {
    let ((from_host, to_device), (from_device, to_host)) = (io::pipe()?, io::pipe()?);
    let pipes = Pipes(BufReader::new(from_host), BufWriter::new(to_host));
    let model = Model::new(model.bytes().to_vec())?;
    thread::spawn(move || match model.kernel() {
        Kernel::Codec(model) => link::serve(pipes, &model, &mut (), &mut vec![0; MEMORY]),
        Kernel::Paper(model) => link::serve(pipes, &model, &mut (), &mut vec![0; MEMORY]),
    });
    Ok((from_device, to_device))
}

struct Pipes(BufReader<PipeReader>, BufWriter<PipeWriter>);

impl embedded_io::ErrorType for Pipes {
    type Error = io::Error;
}

impl embedded_io::Read for Pipes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl embedded_io::Write for Pipes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
