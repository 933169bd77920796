//! The model file: its header, and the order of its sections.

use anyhow::Result;
use tpca::codec::Model;
use tpca::codec::training::{flags, tags};
use tpca::header::{Header, ModelFile};
use tpca::{Error, Kind};

use super::input::Input;
use super::{Band, Bounded, Derived, Layout, Palette, grid};

impl Layout {
    /// Reads a codec model's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let model: Model<'_> = Model::from_bytes(bytes)?;
        Ok(Self::read(&model, Input(ModelFile::parse(bytes)?.body)).ok_or(Error::DamagedModel)?)
    }

    fn read(model: &Model<'_>, mut body: Input<'_>) -> Option<Self> {
        let [bits, fine_from, continuity] = body.array()?;
        let size = model.coded_size();
        let mut layout = Self {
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
            filter: body.section()?.all(Derived::read)?,
            bands: body.section()?.all(Band::read)?,
            palettes: body.section()?.all(|input| Palette::read(input, size?))?,
            hashes: body.section()?.all(Input::u32)?,
            ..Self::default()
        };
        while let Some(tag) = body.array() {
            let section = body.section()?.0.to_vec();
            match tag {
                tags::VIEW => layout.view = section,
                tags::BOUNDED => {
                    let (&[step, coarser_features, sway_price], table) =
                        section.split_first_chunk()?;
                    layout.bounded =
                        Some(Bounded { step, coarser_features, sway_price, table: table.to_vec() });
                }
                _ => return None,
            }
        }
        let (columns, rows, planes) = size.map_or((0, 0, 0), grid);
        let (bands, rows) = if layout.strips { (rows, 1) } else { (1, rows) };
        let whole = layout.bands.iter().all(|band| band.tiles.len() == columns * rows * planes);
        (whole && (layout.bands.is_empty() || layout.bands.len() == bands)).then_some(layout)
    }

    /// The model file, in the lowest version of the format that can hold it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let flag = |set: bool, bit: u8| u8::from(set) * bit;
        let flags = flag(self.strips, flags::STRIPS) | flag(self.deblock, flags::DEBLOCK);
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let sections: [Vec<u8>; 9] = [
            words(&self.usual_bytes),
            self.table.clone(),
            self.plain_table.clone(),
            self.classes.clone(),
            self.mean.concat(),
            self.filter.iter().flat_map(Derived::bytes).collect(),
            self.bands.iter().flat_map(Band::bytes).collect(),
            self.palettes.iter().flat_map(Palette::bytes).collect(),
            words(&self.hashes),
        ];
        let mut body = vec![flags, self.fine_from, self.continuity];
        for section in sections {
            body.extend((section.len() as u32).to_le_bytes());
            body.extend(section);
        }
        let bounded = self.bounded.iter().flat_map(|bounded| {
            [&[bounded.step, bounded.coarser_features, bounded.sway_price], &bounded.table[..]]
                .concat()
        });
        let tagged: [Vec<u8>; tags::ALL.len()] = [bounded.collect(), self.view.clone()];
        let mut version = 1;
        for (tag, section) in tags::ALL.iter().zip(tagged).filter(|(_, bytes)| !bytes.is_empty()) {
            version = 2;
            body.extend(tag);
            body.extend((section.len() as u32).to_le_bytes());
            body.extend(section);
        }
        let (width, height, colour) =
            self.size.map_or((0, 0, true), |s| (s.width, s.height, s.colour));
        let channels = if colour { 3 } else { 1 };
        let header = Header { version, kind: Kind::Codec, channels, width, height };
        [&header.to_bytes(&body)[..], &body].concat()
    }
}
