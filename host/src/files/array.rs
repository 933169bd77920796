//! Files that hold an array of images: IDX and NumPy's `.npy`.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use tpca::Size;

use super::raster::{Raster, Samples};
use super::{MAX_FILE_BYTES, MAX_IMAGES_IN_FILE};
use crate::Picture;

/// NumPy writes about 120 bytes for an array of images.
const MAX_NPY_HEADER_BYTES: usize = 1024;

/// How one sample is stored.
#[derive(Clone, Copy, Debug)]
struct Sample {
    bytes: usize,
    kind: TypeChar,
    big_endian: bool,
}

/// What an array's header says.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub count: usize,
    /// Whether the images are numbered, as they are even in a stack of one.
    pub stacked: bool,
    /// Whether the first axis is the fastest, so that each image is spread over the whole file.
    pub column_major: bool,
    height: usize,
    width: usize,
    channels: usize,
    sample: Sample,
}

impl Layout {
    /// Reads a header of either format, and leaves `file` at the first sample.
    pub fn read(file: &mut impl Read) -> Result<Self> {
        match take(file)? {
            [0, 0, kind, axes] => Self::read_idx(file, kind, axes),
            [0x93, b'N', b'U', b'M'] => Self::read_npy(file),
            _ => bail!("this is neither an IDX nor a .npy file"),
        }
    }

    fn read_idx(file: &mut impl Read, kind: u8, axes: u8) -> Result<Self> {
        let (bytes, kind) = match kind {
            0x08 => (1, TypeChar::Uint),
            0x09 => (1, TypeChar::Int),
            0x0b => (2, TypeChar::Int),
            0x0c => (4, TypeChar::Int),
            0x0d => (4, TypeChar::Float),
            0x0e => (8, TypeChar::Float),
            _ => bail!("{kind:#04x} is not a type of IDX sample"),
        };
        let shape = (0..axes).map(|_| Ok(u32::from_be_bytes(take(file)?) as usize));
        let sample = Sample { bytes, kind, big_endian: true };
        Self::new(&shape.collect::<Result<Vec<_>>>()?, sample, false)
    }

    fn read_npy(file: &mut impl Read) -> Result<Self> {
        // The parser allocates whatever length the header claims, so that is checked first.
        let start: [u8; 8] = take(file)?;
        let length = match start {
            [_, _, 1, _, a, b, ..] => u32::from_le_bytes([a, b, 0, 0]),
            [_, _, _, _, length @ ..] => u32::from_le_bytes(length),
        };
        ensure!(
            length as usize <= MAX_NPY_HEADER_BYTES,
            "the header claims {length} bytes, over the limit of {MAX_NPY_HEADER_BYTES}"
        );
        let header = NpyHeader::from_reader(b"\x93NUM".chain(&start[..]).chain(file))
            .ok()
            .context("the .npy header is damaged or cut short")?;
        let DType::Plain(kind) = header.dtype() else {
            bail!("the array holds records, not samples")
        };
        ensure!(
            matches!(
                (kind.type_char(), kind.size_field()),
                (TypeChar::Uint | TypeChar::Int, _) | (TypeChar::Float, 4 | 8)
            ),
            "the samples are of type {kind}; save them as integers, float32 or float64"
        );
        let big_endian = kind.endianness() == Endianness::Big;
        let sample =
            Sample { bytes: kind.size_field() as usize, kind: kind.type_char(), big_endian };
        let shape: Vec<_> =
            header.shape().iter().map(|&n| usize::try_from(n).unwrap_or(usize::MAX)).collect();
        Self::new(&shape, sample, header.order() == Order::Fortran)
    }

    fn new(shape: &[usize], sample: Sample, column_major: bool) -> Result<Self> {
        let (stack, height, width, channels) = match *shape {
            [height, width] => (None, height, width, 1),
            [height, width, channels @ 1..=4] => (None, height, width, channels),
            [count, height, width] => (Some(count), height, width, 1),
            [count, height, width, channels @ 1..=4] | [count, channels @ 1, height, width] => {
                (Some(count), height, width, channels)
            }
            _ => bail!(
                "the array's shape is {shape:?}, but has to be [height, width], with perhaps the \
                 number of images before and up to 4 channels after"
            ),
        };
        Size::new(width, height, false)?;
        let (count, stacked) = (stack.unwrap_or(1), stack.is_some());
        ensure!(
            (1..=MAX_IMAGES_IN_FILE).contains(&count),
            "the array claims {count} images, but must have 1 to {MAX_IMAGES_IN_FILE}"
        );
        let layout = Self { count, stacked, column_major, height, width, channels, sample };
        let bytes = layout.bytes();
        ensure!(
            bytes <= MAX_FILE_BYTES,
            "the array claims {bytes} bytes, over the limit of {MAX_FILE_BYTES}"
        );
        Ok(layout)
    }

    /// The size of one image's samples.
    pub fn image_bytes(&self) -> usize {
        self.height * self.width * self.channels * self.sample.bytes
    }

    /// The size of all the samples.
    pub fn bytes(&self) -> u64 {
        self.count as u64 * self.image_bytes() as u64
    }

    /// Refuses samples that are not as many as the header says.
    pub fn check_length(&self, length: u64) -> Result<()> {
        let claimed = self.bytes();
        ensure!(length >= claimed, "the array is cut short: it has {length} of {claimed} bytes");
        ensure!(length == claimed, "the file goes on after the array's {claimed} bytes");
        Ok(())
    }

    /// The bytes of a column-major array's samples, in row-major order.
    pub fn transpose<'a>(&self, array: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let Self { count, height, width, channels, sample, .. } = *self;
        (0..count * height * width * channels).map(move |at| {
            let (channel, x) = (at % channels, at / channels % width);
            let (y, image) = (at / channels / width % height, at / channels / width / height);
            let from = image + count * (y + height * (x + width * channel));
            &array[from * sample.bytes..][..sample.bytes]
        })
    }

    /// One image, from its row-major bytes.
    pub fn raster(&self, bytes: Vec<u8>) -> Raster {
        let Self { width, height, channels, sample, .. } = *self;
        let bits = bytes.chunks_exact(sample.bytes).map(|bytes| sample.bits(bytes));
        let unused = 64 - 8 * sample.bytes;
        let samples = match (sample.kind, sample.bytes) {
            (TypeChar::Uint, 1) => Samples::Bytes(bytes),
            (TypeChar::Uint, 2) => {
                Samples::Words { values: bits.map(|bits| bits as u16).collect(), white: u16::MAX }
            }
            (TypeChar::Float, 4) => {
                Samples::Floats(bits.map(|bits| f32::from_bits(bits as u32)).collect())
            }
            (TypeChar::Float, _) => {
                Samples::Floats(bits.map(|bits| f64::from_bits(bits) as f32).collect())
            }
            (TypeChar::Uint, _) => {
                Samples::Integers(bits.map(|bits| bits.try_into().unwrap_or(i32::MAX)).collect())
            }
            _ => {
                let values = bits.map(|bits| (bits << unused).cast_signed() >> unused);
                let saturate = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
                Samples::Integers(values.map(saturate).collect())
            }
        };
        Raster { width, height, channels, samples }
    }
}

impl Sample {
    fn bits(self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        match self.big_endian {
            true => bytes.iter().fold(0, append),
            false => bytes.iter().rfold(0, append),
        }
    }
}

fn take<const N: usize>(file: &mut impl Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).context("the header cannot be read")?;
    Ok(bytes)
}

/// All the images of a file that is already in memory.
pub(crate) fn pictures_in_gzipped_idx(file: &[u8]) -> Result<Vec<Picture>> {
    let mut file = MultiGzDecoder::new(file);
    let layout = Layout::read(&mut file)?;
    let next = |_| {
        let mut bytes = vec![0; layout.image_bytes()];
        file.read_exact(&mut bytes)?;
        layout.raster(bytes).picture(None)
    };
    (0..layout.count).map(next).collect()
}
