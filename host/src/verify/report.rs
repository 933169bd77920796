//! What a check found.

use std::fmt;

use serde::Serialize;

use crate::Distortion;

/// How far a `paper` model's PSNR may be under the reference's, in dB.
const TOLERANCE: f64 = 0.1;
/// Above this PSNR, the error is so small that the kernel's own rounding shows.
const FINE: f64 = 45.0;
/// The tolerance there: the mean squared error of rounding to 8 bits once more.
const ROUNDING: f64 = 1.0 / 12.0;

/// The result for a set of images. As JSON it is what `tpca verify --json` prints: a figure that
/// the device cannot give is left out, and an infinite PSNR is `null`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The device's name.
    pub device: String,
    /// Whether the check has passed.
    pub passed: bool,
    /// How many images were checked.
    pub images: usize,
    /// The mean size of the device's streams, or of their packets.
    pub bytes_mean: f64,
    /// The figures of all the images together.
    #[serde(flatten)]
    pub total: Figures,
    /// The code that firmware links to encode and decode in this way, with any grey or RGB format.
    /// A YUV, Bayer or 16-bit format adds its own reader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flash_code: Option<u64>,
    /// The code that it links if it only encodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flash_code_encoder: Option<u64>,
    /// The model's size.
    pub flash_model: usize,
    /// Each image's figures.
    pub each: Vec<ImageReport>,
}

/// The result for one image.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ImageReport {
    /// What the image is called.
    pub image: String,
    /// Its figures.
    #[serde(flatten)]
    pub figures: Figures,
}

/// The figures of one image, or of several.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// Width × height.
    pub pixels: u64,
    /// The size of the device's streams, or of their packets.
    pub bytes: u64,
    /// Whether the device's streams, packets and pixels equal the host kernel's.
    pub identical: bool,
    /// The error of the device's pictures.
    #[serde(flatten, serialize_with = "device_psnr")]
    pub device: Distortion,
    /// The error of the f64 reference's.
    #[serde(flatten, serialize_with = "reference_psnr")]
    pub reference: Distortion,
    /// For a `codec` model: where the device is outside the f64 reference's tolerance.
    #[serde(flatten)]
    pub faults: Option<Faults>,
    /// From an emulator: the instructions in the encoder's calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encode_instructions: Option<u64>,
    /// From an emulator: the instructions in the decoder's calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decode_instructions: Option<u64>,
    /// From a board with a clock: the time in the encoder's calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encode_microseconds: Option<u64>,
    /// From a board with a clock: the time in the decoder's calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decode_microseconds: Option<u64>,
    /// From a device that measures its stack: the most state, scratch and stack that a call took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ram: Option<u64>,
}

/// What the f64 reference finds wrong with a device's streams and pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Faults {
    /// The decoded pixels that no correct rounding of the exact reconstruction gives.
    pub wrong_pixels: u64,
    /// The planes of tiles whose levels are more than a step from the exact transform.
    pub wrong_planes: u64,
    /// The features whose levels are not the nearest to the exact projection.
    pub wrong_features: u64,
    /// The pictures with a tile under the bound that they were encoded for.
    pub under_bound: u64,
}

impl Faults {
    fn plus(self, other: Self) -> Self {
        Self {
            wrong_pixels: self.wrong_pixels + other.wrong_pixels,
            wrong_planes: self.wrong_planes + other.wrong_planes,
            wrong_features: self.wrong_features + other.wrong_features,
            under_bound: self.under_bound + other.under_bound,
        }
    }
}

fn device_psnr<S: serde::Serializer>(error: &Distortion, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([("psnr_device", error.psnr()), ("worst_tile_device", error.worst_tile_psnr())])
}

fn reference_psnr<S: serde::Serializer>(error: &Distortion, to: S) -> Result<S::Ok, S::Error> {
    let tile = error.worst_tile_psnr();
    to.collect_map([("psnr_reference", error.psnr()), ("worst_tile_reference", tile)])
}

impl Figures {
    pub(super) fn plus(self, other: Self) -> Self {
        let sum = |a: Option<u64>, b: Option<u64>| Some(a? + b?);
        Self {
            pixels: self.pixels + other.pixels,
            bytes: self.bytes + other.bytes,
            identical: self.identical && other.identical,
            device: [self.device, other.device].into_iter().sum(),
            reference: [self.reference, other.reference].into_iter().sum(),
            faults: self.faults.zip(other.faults).map(|(a, b)| a.plus(b)),
            encode_instructions: sum(self.encode_instructions, other.encode_instructions),
            decode_instructions: sum(self.decode_instructions, other.decode_instructions),
            encode_microseconds: sum(self.encode_microseconds, other.encode_microseconds),
            decode_microseconds: sum(self.decode_microseconds, other.decode_microseconds),
            ram: self.ram.max(other.ram),
        }
    }

    /// Whether the device agrees with the f64 reference. With a `codec` model, it has no [`Faults`].
    ///
    /// With a `paper` model, its PSNR is as good as the reference's, to 0.1 dB. Above 45 dB, its
    /// mean squared error may be over the reference's by 1/12.
    pub fn within_tolerance(&self) -> bool {
        match self.faults {
            Some(faults) => faults == Faults::default(),
            None => within_tolerance(self.device.psnr(), self.reference.psnr()),
        }
    }
}

fn within_tolerance(device: f64, reference: f64) -> bool {
    let error = |psnr: f64| 255.0 * 255.0 * 10f64.powf(-psnr / 10.0);
    if reference <= FINE {
        device >= reference - TOLERANCE
    } else {
        error(device) <= error(reference) + ROUNDING
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (total, images) = (&self.total, self.images);
        let emulated = if total.encode_instructions.is_some() { ", emulated" } else { "" };
        writeln!(f, "device      {}{emulated}", self.device)?;
        writeln!(f, "images      {images}, of {:.1} bytes on average", self.bytes_mean)?;

        let mut different = self.each.iter().filter(|image| !image.figures.identical);
        match different.next() {
            None => writeln!(f, "results     streams and pixels are identical to the host's")?,
            Some(first) => writeln!(
                f,
                "results     {} DIFFER from the host's; the first is {}",
                1 + different.count(),
                first.image
            )?,
        }
        for (name, error) in [("PSNR", total.device), ("f64 PSNR", total.reference)] {
            let (psnr, tile) = (error.psnr(), error.worst_tile_psnr());
            writeln!(f, "{name:11} {psnr:.2} dB, worst tile {tile:.2} dB")?;
        }
        if let Some(Faults { wrong_pixels, wrong_planes, wrong_features, under_bound }) =
            total.faults
        {
            match self.each.iter().find(|image| !image.figures.within_tolerance()) {
                None => writeln!(f, "f64 check   every pixel and level is within the tolerance")?,
                Some(first) => writeln!(
                    f,
                    "f64 check   WRONG: {wrong_pixels} decoded pixels, {wrong_planes} encoded planes, \
                     {wrong_features} features and {under_bound} pictures under their bound; the first are in {}",
                    first.image
                )?,
            }
        }

        for (name, instructions, microseconds) in [
            ("encode", total.encode_instructions, total.encode_microseconds),
            ("decode", total.decode_instructions, total.decode_microseconds),
        ] {
            if let Some(count) = instructions {
                let (pixel, image) = (count as f64 / total.pixels as f64, count / images as u64);
                writeln!(
                    f,
                    "{name:11} {pixel:.2} instructions (not cycles) a pixel, {image} an image"
                )?;
            }
            if let Some(time) = microseconds {
                let image = time as f64 / 1000.0 / images as f64;
                writeln!(f, "{name:11} {image:.2} ms an image, by the board's clock")?;
            }
        }

        write!(f, "flash       {} bytes of model", self.flash_model)?;
        if let Some((both, encoder)) = self.flash_code.zip(self.flash_code_encoder) {
            write!(f, ", {both} of code ({encoder} to encode only)")?;
        }
        if let Some(ram) = total.ram {
            write!(f, "\nRAM         {ram} bytes of state, scratch and stack")?;
        }
        f.write_str(match (self.passed, total.within_tolerance()) {
            (true, _) => "\npassed",
            (false, true) => "\nFAILED: the device's results are not the host's",
            (false, false) => "\nFAILED: the device's results are too far from the f64 reference's",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::within_tolerance;

    #[test]
    fn the_tolerance_is_a_tenth_of_a_decibel_up_to_45_and_a_fixed_error_above() {
        for reference in [20.0, 34.0, 45.0] {
            assert!(within_tolerance(reference - 0.099, reference));
            assert!(!within_tolerance(reference - 0.101, reference));
        }
        assert!(within_tolerance(49.5, 50.0) && !within_tolerance(49.4, 50.0));
        assert!(within_tolerance(59.0, f64::INFINITY) && !within_tolerance(58.8, f64::INFINITY));
        assert!(within_tolerance(f64::INFINITY, f64::INFINITY));
    }
}
