//! The tables of the pixel coder.

use tpca::Size;

use super::input::Input;

/// The pixel coder's tables for a range of qualities.
#[derive(Clone, Default)]
pub struct Palette {
    pub top: u8,
    pub usual_bytes: (u16, u16),
    pub usual_error: u32,
    pub level_of: Vec<u8>,
    pub grey_of: [u8; 16],
    /// For each row, and each kind of gap, the chance that it has no mark.
    pub blank: Vec<[u8; 4]>,
    /// For each distance, and each kind of gap, the chance that its mark is no further.
    pub further: Vec<[u8; 4]>,
    /// What each cell adds to the map's column as WW and as W, and to its row as N and as NE.
    pub classes: Vec<[u8; 4]>,
    pub leaves: Vec<u8>,
    /// The length of the map's rows.
    pub stride: u8,
    pub map: Vec<u8>,
}

impl Palette {
    pub(super) fn read(input: &mut Input<'_>, size: Size) -> Option<Self> {
        let ([top, stride], length) = (input.array()?, input.u16()?);
        let (further, classes, leaves) = (input.u16()?, input.u16()?, input.u16()?);
        let (usual_bytes, usual_error) = ((input.u16()?, input.u16()?), input.u32()?);
        let mut input = Input(input.take(length.into())?);
        Some(Self {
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

    /// Its record in the file.
    pub fn bytes(&self) -> Vec<u8> {
        let (blank, further) = (self.blank.as_flattened(), self.further.as_flattened());
        let classes = self.classes.as_flattened();
        let tables =
            [&self.level_of[..], &self.grey_of, blank, further, classes, &self.leaves, &self.map]
                .concat();
        let lengths = [tables.len(), further.len(), classes.len(), self.leaves.len()]
            .map(|bytes| bytes as u16);
        let numbers = lengths.into_iter().chain([self.usual_bytes.0, self.usual_bytes.1]);
        let mut out = vec![self.top, self.stride];
        out.extend(numbers.flat_map(u16::to_le_bytes));
        out.extend(self.usual_error.to_le_bytes());
        out.extend(tables);
        out
    }
}
