//! The trained bases.

use std::array::from_fn;
use std::iter::repeat_n;

use super::input::Input;

/// The trained bases of one band.
#[derive(Clone, Default)]
pub struct Band {
    pub features: Vec<Feature>,
    /// Each plane of each tile.
    pub tiles: Vec<Entries>,
}

/// The bases' entries in one plane of one tile.
#[derive(Clone)]
pub struct Entries {
    /// What the encoder projects on.
    pub probes: Vec<Pair>,
    pub coarse: Vec<Pair>,
    pub fine: Vec<Pair>,
}

impl Entries {
    /// The coarse pairs, and the `fine` ones if asked.
    pub fn pairs(&self, fine: bool) -> impl Iterator<Item = &Pair> + Clone {
        self.coarse.iter().chain(if fine { &self.fine[..] } else { &[] })
    }
}

/// A trained feature.
#[derive(Clone)]
pub struct Feature {
    pub centre: i32,
    /// What an entry of 1 stands for, scaled by 2³².
    pub gain: u32,
    pub offset: i16,
    pub shift_in: u8,
    pub shift_out: u8,
    pub class: u8,
    /// Its row of the matrix M.
    pub row: Vec<i16>,
}

/// The entries of two bases in one quad.
#[derive(Clone, Copy)]
pub struct Pair {
    /// The quad's top left slice.
    pub slice: u8,
    /// Each feature, with its entries.
    pub blocks: [(u8, [i8; 4]); 2],
}

impl Band {
    pub(super) fn read(input: &mut Input<'_>) -> Option<Self> {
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
        let pairs = |input: &mut Input<'_>, pairs: u8| {
            input.times(pairs.into(), |input| Pair::read(input, count))
        };
        let probes = input.section()?.all(|input| {
            let [gap, count] = input.array()?;
            Some(repeat_n(Vec::new(), gap.into()).chain([pairs(input, count)?]))
        })?;
        let mut tiles = input.all(|input| {
            let [coarse, _, all, _] = input.array()?;
            Some(Entries {
                probes: Vec::new(),
                coarse: pairs(input, coarse)?,
                fine: pairs(input, all.checked_sub(coarse)?)?,
            })
        })?;
        for (entries, probes) in tiles.iter_mut().zip(probes.into_iter().flatten()) {
            entries.probes = probes;
        }
        Some(Self { features, tiles })
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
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
        let (mut probes, mut gap) = (Vec::new(), 0);
        for entries in &self.tiles {
            if entries.probes.is_empty() && gap < u8::MAX {
                gap += 1;
            } else {
                probes.extend([std::mem::take(&mut gap), entries.probes.len() as u8]);
                probes.extend(entries.probes.iter().flat_map(Pair::bytes));
            }
        }
        out.extend((probes.len() as u32).to_le_bytes());
        out.extend(probes);
        for entries in &self.tiles {
            for pairs in [entries.pairs(false), entries.pairs(true)] {
                let reach = |part: fn(u8) -> u8| {
                    pairs.clone().map(|pair| part(pair.slice) + 2).max().unwrap_or(0)
                };
                out.extend([
                    pairs.clone().count() as u8,
                    reach(|slice| slice / 8) << 4 | reach(|slice| slice % 8),
                ]);
            }
            out.extend(entries.pairs(true).flat_map(Pair::bytes));
        }
        let head = [self.features.len() as u8];
        [&head[..], &(out.len() as u32).to_le_bytes(), &out].concat()
    }
}

impl Pair {
    fn read(input: &mut Input<'_>, features: usize) -> Option<Self> {
        let ([slice, a, b], entries) = (input.array()?, input.array::<8>()?);
        let block = |first: usize| from_fn(|i| entries[first + i / 2 * 4 + i % 2].cast_signed());
        (usize::from(a.max(b)) < features)
            .then(|| Self { slice: slice & 0o66, blocks: [(a, block(0)), (b, block(2))] })
    }

    fn bytes(&self) -> [u8; 11] {
        let [(a, x), (b, y)] =
            self.blocks.map(|(feature, entries)| (feature, entries.map(i8::cast_unsigned)));
        [self.slice, a, b, x[0], x[1], y[0], y[1], x[2], x[3], y[2], y[3]]
    }
}
