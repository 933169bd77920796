//! Checking a device against the host.
//!
//! A [`Device`] encodes each image and decodes its own stream. Its bytes and pixels are compared
//! with the host kernel's. An f64 reference, which shares no code with the kernel, also decodes that
//! stream, and checks each pixel and each level.
//!
//! ```
//! use tpca_host::verify::{Device, Options, verify};
//! use tpca_host::{Model, samples};
//!
//! let model = Model::built_in();
//! let device = Device::host(&model)?;
//! let report = verify(&model, device, Options::default(), &samples::street().test[..2])?;
//! assert!(report.passed);
//! # anyhow::Ok(())
//! ```

mod case;
mod comparison;
mod connection;
mod device;
mod emulator;
mod frame;
mod host;
mod input;
mod options;
mod port;
mod report;

use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use tpca::Kind;

use crate::memory::Sequence;
use crate::{Model, Picture};
use case::Case;
use comparison::Exact;
use device::Backend;
pub use device::Device;
pub use emulator::Core;
#[doc(hidden)]
pub use emulator::Firmware;
use input::Input;
pub use options::Options;
pub use report::{Faults, Figures, ImageReport, Report};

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
/// With a memory, the images have to come in order.
pub(crate) struct Verifier<'a> {
    model: &'a Model,
    exact: Exact,
    options: Options,
    sequence: Option<Mutex<Sequence>>,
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
            device.backend
        );
        let sequence = options.remember.map(|remember| Mutex::new(Sequence::new(model, remember)));
        Ok(Self {
            model,
            exact: Exact::of(model)?,
            options,
            sequence,
            device: Mutex::new(Ok(device)),
        })
    }

    /// Checks one image. An error is about that image alone. `None` means that the device has
    /// failed, and [`Self::finish`] will say how.
    pub fn check(&self, image: String, picture: &Picture) -> Result<Option<ImageReport>> {
        let lock = || self.device.lock().expect("no panic while it is held");
        if lock().is_err() {
            return Ok(None);
        }
        let mut input = Input::new(self.model, picture, self.options.format)?;
        let mut model = self.model.clone();
        if let Some(sequence) = &self.sequence {
            let sequence = &mut sequence.lock().expect("no panic while it is held");
            model = input.next_in(sequence, &self.options)?;
            // The first picture decides whether the camera is in colour.
            input = Input::new(&model, picture, self.options.format)?;
        }
        let case = Case::new(&model, input, &self.options)?;

        let mut slot = lock();
        let Ok(device) = slot.as_mut() else { return Ok(None) };
        device.allow_for(case.input_bytes() + self.model.bytes().len());
        let (results, [encoding, decoding]) = match case.run(&mut device.connection) {
            Ok(done) => done,
            Err(error) => {
                *slot = Err(device.backend.explain(error));
                return Ok(None);
            }
        };
        let is_emulated = matches!(device.backend, Backend::Emulator(..));
        drop(slot);

        let (exact, faults) =
            self.exact.compare(&model, &case.original, &results, self.options.bound(&model))?;
        let has_clock = !is_emulated && encoding.time + decoding.time > 0;
        let figures = Figures {
            pixels: case.size().pixels() as u64,
            bytes: results.bytes_sent() as u64,
            identical: results == case.expected,
            device: case.distortion(self.model, &results.picture),
            reference: case.distortion(self.model, &exact),
            faults,
            encode_instructions: is_emulated.then_some(encoding.time),
            decode_instructions: is_emulated.then_some(decoding.time),
            encode_microseconds: has_clock.then_some(encoding.time),
            decode_microseconds: has_clock.then_some(decoding.time),
            ram: encoding.ram().max(decoding.ram()),
        };
        Ok(Some(ImageReport { image, figures }))
    }

    /// Sums up what [`Self::check`] has returned.
    pub fn finish(self, checked: Vec<Option<ImageReport>>) -> Result<Report> {
        let device = self.device.into_inner().expect("no panic while it is held")?;
        let each: Vec<_> = checked.into_iter().flatten().collect();
        let total = each.iter().map(|image| image.figures).reduce(Figures::plus);
        let total = total.context("no image could be checked")?;

        let functions = self.options.functions(self.model);
        let code = |functions: &[&str]| match &device.backend {
            Backend::Emulator(firmware, _) => firmware.code_size(functions).map(Some),
            _ => Ok(None),
        };
        // A `paper` model computes in floating point, so only its PSNR is promised.
        let is_paper = self.model.kind() == Kind::Paper;
        Ok(Report {
            device: device.backend.to_string(),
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
