//! From plain data to a model file.

use tpca::codec::training::flags;
use tpca::header::{Header, Kind};

use super::{Band, Derived, Layout, Pair, Rung};

impl Layout {
    /// The model file.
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
            self.rungs.iter().flat_map(Rung::bytes).collect(),
            words(&self.hashes),
        ];
        let mut body = vec![flags, self.fine_from, self.continuity];
        for section in sections {
            body.extend((section.len() as u32).to_le_bytes());
            body.extend(section);
        }
        let (width, height, colour) =
            self.size.map_or((0, 0, true), |s| (s.width, s.height, s.colour));
        let header =
            Header { kind: Kind::Codec, channels: if colour { 3 } else { 1 }, width, height };
        [&header.to_bytes(&body)[..], &body].concat()
    }
}

impl Derived {
    fn bytes(&self) -> impl Iterator<Item = u8> {
        let numbers = self.analysis.into_iter().chain(self.synthesis);
        [self.class].into_iter().chain(numbers.flat_map(i32::to_le_bytes))
    }
}

impl Band {
    fn bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for feature in &self.features {
            out.extend(feature.centre.to_le_bytes());
            out.extend(feature.gain.to_le_bytes());
            out.extend(feature.offset.to_le_bytes());
            out.extend([feature.shift_in, feature.shift_out, feature.class]);
        }
        for feature in &self.features {
            let padded =
                feature.row.iter().chain(&[0; 3]).take(feature.row.len().next_multiple_of(4));
            out.extend(padded.flat_map(|entry| entry.to_le_bytes()));
        }
        for entries in &self.tiles {
            out.push(entries.probes.len() as u8);
            for pairs in [entries.pairs(false), entries.pairs(true)] {
                let reach = |part: fn(u8) -> u8| {
                    pairs.clone().map(|pair| part(pair.slice) + 2).max().unwrap_or(0)
                };
                out.extend([
                    pairs.clone().count() as u8,
                    reach(|slice| slice / 8) << 4 | reach(|slice| slice % 8),
                ]);
            }
            out.extend(entries.probes.iter().chain(entries.pairs(true)).flat_map(Pair::bytes));
        }
        let head = [self.features.len() as u8];
        [&head[..], &(out.len() as u32).to_le_bytes(), &out].concat()
    }
}

impl Pair {
    fn bytes(&self) -> [u8; 11] {
        let [(a, x), (b, y)] =
            self.blocks.map(|(feature, entries)| (feature, entries.map(i8::cast_unsigned)));
        [self.slice, a, b, x[0], x[1], y[0], y[1], x[2], x[3], y[2], y[3]]
    }
}

impl Rung {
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
