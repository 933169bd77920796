//! Checking a device against the host.
//!
//! A [`Device`] encodes each image and decodes its own stream. Its bytes and pixels are compared
//! with the host kernel's, and its PSNR with the f64 reference's.
//!
//! ```
//! use tpca_host::verify::{Device, Options, verify};
//! use tpca_host::{demo::samples, model::Model};
//!
//! let model = Model::built_in();
//! let device = Device::host(&model)?;
//! let report = verify(&model, device, Options::default(), &samples::street().test[..2])?;
//! assert!(report.passed);
//! # anyhow::Ok(())
//! ```

mod case;
mod connection;
mod device;
mod emulator;
mod host;
mod pixels;
mod port;
mod report;

use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use tpca::codec::Quality;
use tpca::header::Kind;
use tpca::link::message::Task;
use tpca::{PixelFormat, packet};

use crate::Picture;
use crate::model::{Model, Rate};
use case::Case;
use device::Far;
pub use device::{Device, Target};
pub use emulator::{Core, Firmware};
pub use report::{Figures, Image, Report};

/// How the device is to encode and decode.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How many bytes to spend.
    pub rate: Rate,
    /// The layout of the frames, and of the decoded pictures; for YUV, those are RGB888. By
    /// default it is grey or RGB888, as the model or else the image is.
    pub format: Option<PixelFormat>,
    /// Whether to encode in strips and decode in tiles, with no frame buffer.
    pub strips: bool,
    /// How to cut each stream into packets, which then count as part of encoding it.
    pub packets: Option<packet::Options>,
}

impl Options {
    /// Fails if `model` cannot work in this way.
    pub fn check(&self, model: &Model) -> Result<()> {
        if !self.strips {
            return Ok(());
        }
        let kernel = model.codec().context("--strips")?;
        ensure!(
            !matches!(self.rate, Rate::MaxBytes(_)),
            "strips cannot keep to --max-bytes, since they are sent before the frame has been seen"
        );
        if let Some(size) = kernel.size() {
            kernel.strip_encoder(
                size,
                Quality::DEFAULT,
                &mut vec![0; kernel.scratch_bytes(size)],
            )?;
        }
        Ok(())
    }

    /// The encoder and the decoder to call.
    fn tasks(&self, model: &Model) -> [Task; 2] {
        match self.rate {
            _ if self.strips => [Task::EncodeStrips, Task::DecodeWith],
            Rate::MaxBytes(_) if model.kind() == Kind::Codec => [Task::EncodeToFit, Task::Decode],
            _ => [Task::Encode, Task::Decode],
        }
    }

    /// What those call in the runner's `footprint` module. The decoder is the last.
    fn functions(&self, model: &Model) -> Vec<&'static str> {
        let packets = self.packets.map(|_| "packets");
        let (encoder, decoder) = match self.tasks(model)[0] {
            Task::EncodeStrips => ("encode_strips", "decode_with"),
            Task::EncodeToFit if packets.is_some() => ("encode_to_fit_packets", "decode"),
            Task::EncodeToFit => ("encode_to_fit", "decode"),
            _ => ("encode", "decode"),
        };
        [encoder].into_iter().chain(packets).chain([decoder]).collect()
    }
}

/// Checks `device` on `images`, which the report calls by their numbers.
pub fn verify(
    model: &Model,
    device: Device,
    options: Options,
    images: &[Picture],
) -> Result<Report> {
    let verifier = Verifier::new(model, device, options)?;
    let checked = images.iter().enumerate().map(|(i, image)| verifier.check(i.to_string(), image));
    let checked: Vec<_> = checked.collect::<Result<_>>()?;
    verifier.finish(checked)
}

/// A check in progress. Threads may share it, and then do the host's part of the work in parallel.
pub struct Verifier<'a> {
    model: &'a Model,
    options: Options,
    /// The device, or why it can be used no more.
    device: Mutex<Result<Device>>,
}

impl<'a> Verifier<'a> {
    /// Fails unless `device` holds `model`, and `options` suit it.
    pub fn new(model: &'a Model, device: Device, options: Options) -> Result<Self> {
        options.check(model)?;
        let (theirs, ours) = (device.connection.fingerprint, model.fingerprint());
        ensure!(
            theirs == ours,
            "{} holds another model: its fingerprint is {theirs:08x}, and this model's is \
             {ours:08x}; flash this model, or name the board's with -m",
            device.far
        );
        Ok(Self { model, options, device: Mutex::new(Ok(device)) })
    }

    /// Checks one image. An error is about that image alone. `None` means that the device has
    /// failed, and [`Self::finish`] will say how.
    pub fn check(&self, name: String, picture: &Picture) -> Result<Option<Image>> {
        let lock = || self.device.lock().expect("no panic while it is held");
        if lock().is_err() {
            return Ok(None);
        }
        let case = Case::new(self.model, picture, &self.options)?;

        let mut slot = lock();
        let Ok(device) = slot.as_mut() else { return Ok(None) };
        device.allow_for(case.input_bytes() + self.model.bytes().len());
        let (results, [encoding, decoding]) = match case.run(&mut device.connection) {
            Ok(done) => done,
            Err(error) => {
                *slot = Err(device.far.explain(error));
                return Ok(None);
            }
        };
        let is_emulated = matches!(device.far, Far::Emulator(..));
        drop(slot);

        let has_clock = !is_emulated && encoding.time + decoding.time > 0;
        let figures = Figures {
            pixels: u64::from(case.size().width) * u64::from(case.size().height),
            bytes: results.bytes_sent() as u64,
            identical: results == case.expected,
            device: case.distortion(&results.picture),
            reference: case.reference,
            encode_instructions: is_emulated.then_some(encoding.time),
            decode_instructions: is_emulated.then_some(decoding.time),
            encode_microseconds: has_clock.then_some(encoding.time),
            decode_microseconds: has_clock.then_some(decoding.time),
            ram: encoding.ram().max(decoding.ram()),
        };
        Ok(Some(Image { name, figures }))
    }

    /// Sums up what [`Self::check`] has returned.
    pub fn finish(self, checked: Vec<Option<Image>>) -> Result<Report> {
        let device = self.device.into_inner().expect("no panic while it is held")?;
        let each: Vec<_> = checked.into_iter().flatten().collect();
        let total = each.iter().map(|image| image.figures).reduce(Figures::plus);
        let total = total.context("no image could be checked")?;

        let functions = self.options.functions(self.model);
        let code = |functions: &[&str]| match &device.far {
            Far::Emulator(firmware, _) => firmware.code_size(functions).map(Some),
            _ => Ok(None),
        };
        // A `paper` model computes in floating point, so only its PSNR is promised.
        let is_paper = self.model.kind() == Kind::Paper;
        Ok(Report {
            device: device.far.to_string(),
            passed: (total.identical || is_paper) && total.within_tolerance(),
            images: each.len(),
            bytes_mean: total.bytes as f64 / each.len() as f64,
            total,
            flash_code: code(&functions)?,
            flash_code_encoder: code(&functions[..functions.len() - 1])?,
            flash_model: self.model.bytes().len(),
            each,
        })
    }
}
