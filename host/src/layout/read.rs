//! From a model file to plain data.

use std::array::from_fn;

use anyhow::Result;
use tpca::Error;
use tpca::codec::Model;
use tpca::codec::training::flags;
use tpca::header::ModelFile;
use tpca::stream::Size;

use super::{Band, Derived, Entries, Feature, Layout, Pair, Rung, grid};

/// The bytes still to be read.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// The bytes after a length.
    fn section(&mut self) -> Option<Self> {
        let length = self.u32()?;
        self.take(length as usize).map(Self)
    }

    fn times<T>(&mut self, count: usize, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    fn all<T>(mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        std::iter::from_fn(|| (!self.0.is_empty()).then(|| item(&mut self))).collect()
    }
}

impl Layout {
    /// Reads a codec model's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let model: Model<'_> = Model::from_bytes(bytes)?;
        Ok(Self::read(&model, Input(ModelFile::parse(bytes)?.body)).ok_or(Error::DamagedModel)?)
    }

    fn read(model: &Model<'_>, mut body: Input<'_>) -> Option<Self> {
        let [bits, fine_from, continuity] = body.array()?;
        let size = model.size();
        let layout = Self {
            size,
            strips: bits & flags::STRIPS != 0,
            deblock: bits & flags::DEBLOCK != 0,
            fine_from,
            continuity,
            usual_bytes: body.section()?.all(Input::u32)?,
            table: body.section()?.0.to_vec(),
            plain_table: body.section()?.0.to_vec(),
            classes: body.section()?.0.to_vec(),
            mean: body.section()?.all(Input::array)?,
            filter: body.section()?.all(derived)?,
            bands: body.section()?.all(band)?,
            rungs: body.section()?.all(|input| rung(input, size?))?,
            hashes: body.section()?.all(Input::u32)?,
        };
        let (columns, rows, planes) = size.map_or((0, 0, 0), grid);
        let (bands, rows) = if layout.strips { (rows, 1) } else { (1, rows) };
        let whole = layout.bands.iter().all(|band| band.tiles.len() == columns * rows * planes);
        (whole && (layout.bands.is_empty() || layout.bands.len() == bands)).then_some(layout)
    }
}

fn derived(input: &mut Input<'_>) -> Option<Derived> {
    let [class] = input.array()?;
    let mut row =
        || input.times(super::TAPS, |input| Some(input.u32()?.cast_signed()))?.try_into().ok();
    Some(Derived { class, analysis: row()?, synthesis: row()? })
}

fn band(input: &mut Input<'_>) -> Option<Band> {
    let [count] = input.array()?;
    let (count, mut input) = (usize::from(count), input.section()?);
    let mut features = input.times(count, |input| {
        let (centre, gain, offset) =
            (input.u32()?.cast_signed(), input.u32()?, input.u16()?.cast_signed());
        let [shift_in, shift_out, class] = input.array()?;
        Some(Feature { centre, gain, offset, shift_in, shift_out, class, row: Vec::new() })
    })?;
    for feature in &mut features {
        feature.row =
            input.times(count.next_multiple_of(4), |input| Some(input.u16()?.cast_signed()))?;
        feature.row.truncate(count);
    }
    let tiles = input.all(|input| {
        let [probes, coarse, _, all, _] = input.array()?;
        let mut pairs = |pairs: u8| input.times(pairs.into(), |input| pair(input, count));
        Some(Entries {
            probes: pairs(probes)?,
            coarse: pairs(coarse)?,
            fine: pairs(all.checked_sub(coarse)?)?,
        })
    })?;
    Some(Band { features, tiles })
}

fn pair(input: &mut Input<'_>, features: usize) -> Option<Pair> {
    let ([slice, a, b], entries) = (input.array()?, input.array::<8>()?);
    let block = |first: usize| from_fn(|i| entries[first + i / 2 * 4 + i % 2].cast_signed());
    (usize::from(a.max(b)) < features)
        .then(|| Pair { slice: slice & 0o66, blocks: [(a, block(0)), (b, block(2))] })
}

fn rung(input: &mut Input<'_>, size: Size) -> Option<Rung> {
    let ([top, stride], length) = (input.array()?, input.u16()?);
    let (further, classes, leaves) = (input.u16()?, input.u16()?, input.u16()?);
    let (usual_bytes, usual_error) = ((input.u16()?, input.u16()?), input.u32()?);
    let mut input = Input(input.take(length.into())?);
    Some(Rung {
        top,
        usual_bytes,
        usual_error,
        level_of: input.take(256)?.to_vec(),
        grey_of: input.array()?,
        blank: input.times(size.height.into(), Input::array)?,
        further: Input(input.take(further.into())?).all(Input::array)?,
        classes: Input(input.take(classes.into())?).all(Input::array)?,
        leaves: input.take(leaves.into())?.to_vec(),
        stride,
        map: input.0.to_vec(),
    })
}
