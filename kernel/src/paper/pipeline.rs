//! Takes whole pictures through the stages, one run of pixels at a time.

use core::ops::Range;

use super::extend::{Channel, Extension};
use super::{BLOCK, MAX_RUN, Model, input, output, project, reconstruct};
use crate::stream::{self, PAPER};
use crate::{Error, Frame, FrameMut};

impl Model<'_> {
    /// Computes the features of `frame`: d spectra, the strongest first, which take
    /// [`Self::feature_count`] numbers. A grey model takes a colour frame's luma.
    pub fn features<'o>(
        &self,
        frame: Frame<'_>,
        scratch: &mut [f32],
        out: &'o mut [f32],
    ) -> Result<&'o [f32], Error> {
        let (_, spectra) = self.split(scratch)?;
        let features = output(out, self.feature_count())?;
        self.analyse(frame, spectra, features)?;
        Ok(features)
    }

    /// Computes the features of `frame` as a stream of [`Self::stream_bytes`].
    pub fn encode<'o>(
        &self,
        frame: Frame<'_>,
        scratch: &mut [f32],
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        let (features, spectra) = self.split(scratch)?;
        let out = output(out, self.stream_bytes())?;
        self.analyse(frame, spectra, features)?;

        if let Some((bytes, check)) = out.split_last_chunk_mut()
            && let [lead, payload @ ..] = bytes
        {
            *lead = PAPER;
            for (bytes, feature) in payload.as_chunks_mut().0.iter_mut().zip(features) {
                *bytes = feature.to_le_bytes();
            }
            *check = stream::checksum(self.fingerprint(), bytes);
        }
        Ok(out)
    }

    /// Reconstructs the picture of a stream. After an error, `frame` is as it was.
    pub fn decode(
        &self,
        stream: &[u8],
        scratch: &mut [f32],
        frame: FrameMut<'_>,
    ) -> Result<(), Error> {
        let (features, _) = self.split(scratch)?;
        let (lead, payload) = stream::open(self.fingerprint(), stream)?;
        for (feature, &bytes) in features.iter_mut().zip(payload.as_chunks().0) {
            *feature = f32::from_le_bytes(bytes);
        }
        if lead.quality != PAPER || stream.len() != self.stream_bytes() || !finite(features) {
            return Err(Error::DamagedStream);
        }
        self.reconstruct(features, frame)
    }

    /// Reconstructs the picture that has these features, rounded and clamped to 8 bits.
    pub fn reconstruct(&self, features: &[f32], mut frame: FrameMut<'_>) -> Result<(), Error> {
        frame.expect_size(self.size().width, self.size().height)?;
        let features = input(features, self.feature_count())?;

        for run in runs(self.size().pixels(), MAX_RUN) {
            let (mut samples, channels) = ([0; 3 * MAX_RUN], self.size().channels());
            for (channel, (start, _)) in self.channels().enumerate() {
                let mut centres = [0.0; MAX_RUN];
                let centres = &mut centres[..run.len().min(MAX_RUN)];
                reconstruct::centres(self, features, start + run.start, centres)?;
                for (at, centre) in centres.iter().enumerate() {
                    if let Some(sample) = samples.get_mut(at * channels + channel) {
                        *sample = (centre + 0.5) as u8;
                    }
                }
            }
            for Row { y, columns, within_run: Range { start, end } } in rows(run, frame.width()) {
                let pixels = samples.get(start * channels..end * channels).unwrap_or_default();
                if self.size().colour {
                    frame.write_rgb(columns.start, y, pixels.as_chunks().0);
                } else {
                    frame.write_grey(columns.start, y, pixels);
                }
            }
        }
        Ok(())
    }

    /// Extends, transforms and projects.
    fn analyse(
        &self,
        frame: Frame<'_>,
        spectra: &mut [f32],
        features: &mut [f32],
    ) -> Result<(), Error> {
        frame.expect_size(self.size().width, self.size().height)?;
        let (shape, spectrum_len) = (self.shape(), self.shape().spectrum_len());

        features.fill(0.0);
        for (start, channel) in self.channels() {
            for run in runs(self.size().pixels(), self.run()) {
                let spectra = output(spectra, run.len() * spectrum_len)?;
                for Row { y, columns, within_run } in rows(run.clone(), frame.width()) {
                    let extension = Extension::new(frame, channel, shape, columns, y);
                    let place = within_run.start * spectrum_len..within_run.end * spectrum_len;
                    (self.forward)(&extension, spectra.get_mut(place).unwrap_or_default());
                }
                project::accumulate(self, start + run.start, spectra, features)?;
            }
        }
        // Tables with a right checksum may still hold what no trainer would write.
        if finite(features) { Ok(()) } else { Err(Error::DamagedModel) }
    }

    /// Each channel, after the number of its first sample.
    fn channels(&self) -> impl Iterator<Item = (usize, Channel)> {
        use Channel::{Blue, Green, Luma, Red};
        let channels: &[_] = if self.size().colour { &[Red, Green, Blue] } else { &[Luma] };
        channels.iter().enumerate().map(|(plane, &channel)| (plane * self.size().pixels(), channel))
    }

    /// Divides the scratch buffer between the features and one run's spectra.
    fn split<'s>(&self, scratch: &'s mut [f32]) -> Result<(&'s mut [f32], &'s mut [f32]), Error> {
        let (len, needed) = (scratch.len(), self.scratch_len());
        let parts =
            scratch.get_mut(..needed).and_then(|s| s.split_at_mut_checked(self.feature_count()));
        parts.ok_or(Error::ScratchTooSmall { len, needed })
    }
}

fn finite(features: &[f32]) -> bool {
    features.iter().all(|feature| feature.is_finite())
}

/// Cuts a picture's pixels into runs of whole blocks, and one of what is left. A run goes on into
/// the next row, so that a narrow picture's runs are no shorter than a wide one's.
fn runs(pixels: usize, len: usize) -> impl Iterator<Item = Range<usize>> {
    let (mut start, in_blocks) = (0, pixels - pixels % BLOCK);
    core::iter::from_fn(move || {
        let end = if start < in_blocks { in_blocks.min(start + len) } else { pixels };
        (start < end).then(|| core::mem::replace(&mut start, end)..end)
    })
}

/// The part of a run that lies in one row of the picture.
struct Row {
    y: usize,
    columns: Range<usize>,
    within_run: Range<usize>,
}

fn rows(run: Range<usize>, width: usize) -> impl Iterator<Item = Row> {
    let width = width.max(1);
    (run.start / width..run.end.div_ceil(width)).map(move |y| {
        let left = y * width;
        let (start, end) = (run.start.max(left), run.end.min(left + width));
        Row { y, columns: start - left..end - left, within_run: start - run.start..end - run.start }
    })
}
