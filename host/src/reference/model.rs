//! Parses a `codec` model.

use anyhow::{Context, Result, ensure};
use tpca::Size;

use super::bytes::Bytes;
use super::modes::Bounded;
use super::pixels::Palette;
use super::planes::{Grid, Planes};
use super::view::View;

pub struct Model {
    pub fingerprint: u32,
    /// `None` if the model takes any size.
    pub size: Option<Size>,
    pub strips: bool,
    pub deblock: bool,
    pub fine_from: u8,
    pub continuity: u8,
    pub table: Table,
    pub plain_table: Table,
    pub classes: Vec<u8>,
    pub mean: Option<Planes>,
    pub filter: Vec<FilterFeature>,
    /// One for each band, or none.
    pub bases: Vec<Bases>,
    pub palettes: Vec<Palette>,
    /// `None` for the dead-zone coder.
    pub bounded: Option<Bounded>,
    pub view: Option<View>,
}

/// The cumulative table of an alphabet.
pub type Cumulative = Vec<u8>;
/// The tables `small` and `large`.
pub type Number = [[u8; 5]; 2];

/// Probabilities. Each array is indexed as in the format.
pub struct Table {
    pub predicted: u8,
    pub coded: Vec<Vec<[u8; 8]>>,
    pub features: Vec<Number>,
    pub sizes: Vec<Vec<Vec<Number>>>,
    pub dc: Vec<Vec<Vec<Number>>>,
    pub rows: Vec<Vec<Vec<Cumulative>>>,
    pub columns: Vec<Vec<Cumulative>>,
    pub patterns: Vec<Vec<Cumulative>>,
}

pub struct FilterFeature {
    pub class: u8,
    pub analysis: Vec<i32>,
    pub synthesis: Vec<i32>,
}

/// One band's bases.
pub struct Bases {
    pub features: Vec<BasisFeature>,
    pub matrix: Vec<Vec<i16>>,
    /// Each with the number of its plane in the band.
    pub probes: Vec<(usize, Vec<Pair>)>,
    /// For each plane of the band, how many of its pairs are coarse, and all of them.
    pub planes: Vec<(usize, Vec<Pair>)>,
}

pub struct BasisFeature {
    pub centre: i32,
    pub gain: i32,
    pub offset: i16,
    pub shift_in: u8,
    pub shift_out: u8,
    pub class: u8,
}

/// The entries of two features in one quad.
pub struct Pair {
    pub slice: usize,
    pub features: [usize; 2],
    pub entries: [[i8; 4]; 2],
}

impl Model {
    pub fn parse(file: &[u8]) -> Result<Self> {
        let mut header = Bytes(file);
        ensure!(header.take(4)? == b"TPCM", "this is not a model");
        let [version, kind, bits, channels] = header.array()?;
        ensure!(matches!(version, 1 | 2), "the reference does not know format version {version}");
        ensure!((kind, bits) == (0, 8), "this is not a codec model with samples of 8 bits");
        let (width, height) = (header.u16()?, header.u16()?);
        let size = (width != 0).then_some(Size { width, height, colour: channels == 3 });
        let (length, fingerprint) = (header.u32()? as usize, header.u32()?);
        let mut body = Bytes(file.get(20..length).context("the model is cut short")?);

        let mut crc = flate2::Crc::new();
        crc.update(&file[..16]);
        crc.update(body.0);
        ensure!(crc.sum() == fingerprint, "the model's fingerprint is wrong");

        let [flags, fine_from, continuity] = body.array()?;
        let sections = body.times(9, Bytes::record)?.try_into().ok();
        let [_usual_bytes, table, plain_table, classes, mean, filter, bases, palettes, _hashes] =
            sections.context("the model does not have nine sections")?;
        let (mut bounded, mut view) = (None, None);
        for (tag, section) in body.all(|body| Ok((body.array::<4>()?, body.record()?)))? {
            match (&tag, size) {
                (b"BNDS", _) => bounded = Some(Bounded::parse(section)?),
                (b"VIEW", Some(size)) => view = Some(View::parse(section, size)?),
                _ => {
                    anyhow::bail!("the reference does not know the section {}", tag.escape_ascii())
                }
            }
        }
        let plain_table = if plain_table.0.is_empty() { Bytes(table.0) } else { plain_table };
        let mean = match (mean.all(Bytes::array)?, size) {
            (blocks, _) if blocks.is_empty() => None,
            (blocks, Some(size)) if blocks.len() == Grid::of(size).count() => {
                Some(Planes { size, blocks })
            }
            _ => anyhow::bail!("the mean does not have the model's size"),
        };
        Ok(Self {
            fingerprint,
            size,
            strips: flags & 1 != 0,
            deblock: flags & 2 != 0,
            fine_from,
            continuity,
            table: Table::parse(table)?,
            plain_table: Table::parse(plain_table)?,
            classes: classes.0.to_vec(),
            mean,
            filter: filter.all(FilterFeature::parse)?,
            bases: bases.all(Bases::parse)?,
            palettes: palettes.all(|bytes| Palette::parse(bytes, height.into()))?,
            bounded,
            view,
        })
    }

    /// The class of the plane with this number in plane order, or in the bounded coder of the tile.
    pub fn class(&self, number: usize) -> u8 {
        *self.classes.get(number).or(self.classes.first()).unwrap_or(&40)
    }

    pub fn palette(&self, quality: u8) -> Option<&Palette> {
        self.palettes.iter().find(|palette| palette.top >= quality)
    }
}

pub fn number(bytes: &mut Bytes<'_>) -> Result<Number> {
    Ok([bytes.array()?, bytes.array()?])
}

pub fn cumulative(symbols: usize) -> impl Fn(&mut Bytes<'_>) -> Result<Cumulative> {
    move |bytes| Ok(bytes.take(symbols + 1)?.to_vec())
}

impl Table {
    fn parse(mut bytes: Bytes<'_>) -> Result<Self> {
        let table = Self {
            predicted: bytes.u8()?,
            coded: bytes.times(2, |b| b.times(16, Bytes::array))?,
            features: bytes.times(14, number)?,
            sizes: bytes.times(2, |b| b.times(8, |b| b.times(4, number)))?,
            dc: bytes.times(2, |b| b.times(5, |b| b.times(4, number)))?,
            rows: bytes.times(2, |b| b.times(4, |b| b.times(9, cumulative(4))))?,
            columns: bytes.times(8, |b| b.times(9, cumulative(5)))?,
            patterns: bytes.times(4, |b| b.times(16, cumulative(16)))?,
        };
        ensure!(bytes.0.is_empty(), "a table is too long");
        Ok(table)
    }
}

impl FilterFeature {
    fn parse(bytes: &mut Bytes<'_>) -> Result<Self> {
        Ok(Self {
            class: bytes.u8()?,
            analysis: bytes.times(10, Bytes::i32)?,
            synthesis: bytes.times(10, Bytes::i32)?,
        })
    }
}

impl Bases {
    fn parse(bytes: &mut Bytes<'_>) -> Result<Self> {
        let count = usize::from(bytes.u8()?);
        let mut band = bytes.record()?;
        let features = band.times(count, |b| {
            let (centre, gain, offset) = (b.i32()?, b.i32()?, b.i16()?);
            let [shift_in, shift_out, class] = b.array()?;
            Ok(BasisFeature { centre, gain, offset, shift_in, shift_out, class })
        })?;
        let matrix = band.times(count, |b| b.times(count.next_multiple_of(4), Bytes::i16))?;
        let mut next = 0;
        let probes = band.record()?.all(|b| {
            let [gap, pairs] = b.array()?.map(usize::from);
            next += gap + 1;
            Ok((next - 1, b.times(pairs, |b| Pair::parse(b, count))?))
        })?;
        // The extents only let a decoder skip work. Ignoring them checks that they are right.
        let planes = band.all(|b| {
            let [coarse, _, all, _] = b.array()?.map(usize::from);
            ensure!(coarse <= all, "a plane has more coarse pairs than pairs");
            Ok((coarse, b.times(all, |b| Pair::parse(b, count))?))
        })?;
        ensure!(next <= planes.len(), "a probe is outside its band");
        Ok(Self { features, matrix, probes, planes })
    }
}

impl Pair {
    fn parse(bytes: &mut Bytes<'_>, count: usize) -> Result<Self> {
        let [slice, a, b] = bytes.array()?.map(usize::from);
        ensure!(a < count && b < count, "a pair names a feature that the band does not have");
        ensure!(slice < 64 && slice % 2 == 0 && slice / 8 % 2 == 0, "no quad begins at {slice}");
        let [a0, a1, b0, b1, a2, a3, b2, b3] = bytes.array()?.map(u8::cast_signed);
        Ok(Self { slice, features: [a, b], entries: [[a0, a1, a2, a3], [b0, b1, b2, b3]] })
    }
}
