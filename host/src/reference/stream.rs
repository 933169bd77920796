//! Reads a stream's envelope.

use anyhow::{Context, Result, ensure};
use tpca::Size;

use super::bands::{self, Content};
use super::bytes::Bytes;
use super::model::Model;
use super::planes::{Grid, Planes};

/// The state of a camera's memory that a stream uses.
#[derive(Default)]
pub struct Memory {
    /// Newest first.
    pub(super) pictures: Vec<Planes>,
    check: u16,
}

impl Memory {
    /// Each picture is the planes of its tiles.
    pub fn new(pictures: &[&[u8]], size: Size, check: u16) -> Self {
        let planes = |samples: &&[u8]| Planes { size, blocks: samples.as_chunks().0.to_vec() };
        Self { pictures: pictures.iter().map(planes).collect(), check }
    }
}

/// All that a stream says, with the pictures that it is predicted from.
pub struct Stream<'a> {
    pub quality: u8,
    pub size: Size,
    pub references: Vec<&'a Planes>,
    pub content: Content,
}

/// CRC-16/GENIBUS, from another initial value.
fn checksum(seed: u16, bytes: &[u8]) -> u16 {
    let bit = |crc: u16, _| (crc << 1) ^ if crc >> 15 == 1 { 0x1021 } else { 0 };
    let byte = |crc: u16, &byte: &u8| (0..8).fold(crc ^ (u16::from(byte) << 8), bit);
    !bytes.iter().fold(seed, byte)
}

impl<'a> Stream<'a> {
    pub fn read(model: &'a Model, memory: &'a Memory, stream: &[u8]) -> Result<Self> {
        let (body, &sum) = stream.split_last_chunk().context("the stream is too short")?;
        let seed = ((model.fingerprint >> 16) ^ model.fingerprint) as u16 ^ memory.check;
        ensure!(u16::from_be_bytes(sum) == checksum(seed, body), "the stream's checksum is wrong");

        let mut body = Bytes(body);
        let lead = body.u8()?;
        let (mut quality, any_size, mut used) = (lead % 128, lead >= 128, 0);
        if (101..=126).contains(&quality) && model.bounded.is_some() {
            (quality, used) = (4 * (quality - 101), body.u8()? / 16);
            let _capacity = body.take(usize::from(used == 0))?;
        }
        let suits = quality <= 100 && any_size == model.size.is_none();
        ensure!(suits, "the stream's lead, {lead}, does not suit the model");
        ensure!((used == 0) == memory.pictures.is_empty(), "the stream uses another memory");
        let size = match model.size.or(memory.pictures.first().map(|picture| picture.size)) {
            Some(size) => size,
            None => {
                let field = body.u32()?;
                ensure!(field < 1 << 27, "the stream's size is out of range");
                let side = |shift: u32| ((field >> shift) % (1 << 13)) as u16 + 1;
                Size { width: side(0), height: side(13), colour: field >> 26 == 1 }
            }
        };
        let references: Vec<_> = model.mean.iter().chain(&memory.pictures).collect();
        let content = bands::read(model, Grid::of(size), quality, references.len(), body.0)?;
        Ok(Self { quality, size, references, content })
    }
}
