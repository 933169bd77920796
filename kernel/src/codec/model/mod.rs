//! A codec model, read in place.
//!
//! ```text
//! body  flags:u8  fine_from:u8  continuity:u8  section×9  (tag:u8×4  section)…
//! ```
//!
//! Each section is its length as a `u32`, then its bytes. The first nine come in the order of
//! [`Model`]'s fields, and most may be empty. Version 2 adds the tagged ones, which are optional.

mod bounded;
mod sections;
mod sizes;

use super::entropy::table::CheckedTable;
use super::pixels::{self, Palette};
use super::project::bases::Bases;
use super::project::filter::{Filter, TAPS};
use super::project::light::Light;
use super::{Quality, Remembered, TILE, parts};
use crate::header::{Kind, ModelFile};
use crate::stream::{self, Lead};
use crate::view::View;
use crate::{Error, Size};
use bounded::Bounded;
use sections::Sections;
#[cfg(feature = "training")]
pub use sections::tags;

/// The bits of a model's `flags`.
pub mod flags {
    /// Each strip is a band of its own.
    pub const STRIPS: u8 = 1;
    /// The decoder smooths the tiles' edges.
    pub const DEBLOCK: u8 = 2;

    pub(super) const KNOWN: u8 = STRIPS | DEBLOCK;
}

/// The file of [`BUILT_IN`].
#[doc(hidden)]
pub const BUILT_IN_BYTES: &[u8] = include_bytes!("../built_in.tpcm");

/// The model for any picture of any size. It codes a grey frame in grey, and any other in colour.
pub const BUILT_IN: Model<'static, { parts::GREY | parts::COLOUR | parts::DEBLOCK }> =
    match Model::from_bytes(BUILT_IN_BYTES) {
        Ok(model) => model,
        Err(_) => panic!("the built-in model is damaged"),
    };

/// The file of [`DAY_ONE`].
#[doc(hidden)]
pub const DAY_ONE_BYTES: &[u8] = include_bytes!("../day_one.tpcm");

/// The model for a fixed camera that has none of its own. It takes whole frames of any size, and
/// learns the scene from a [memory](crate::memory).
pub const DAY_ONE: Model<
    'static,
    { parts::GREY | parts::COLOUR | parts::BOUNDED | parts::MEMORY },
> = match Model::from_bytes(DAY_ONE_BYTES) {
    Ok(model) => model,
    Err(_) => panic!("the day-one model is damaged"),
};

/// What a camera's scene looks like, and how to code its pictures.
///
/// `PARTS` names the [`parts`] of the codec to link. `tpca export` picks those that its model uses;
/// the default suits a model that is not known until run time.
#[derive(Clone, Copy)]
pub struct Model<'a, const PARTS: u32 = { parts::ALL }> {
    pub(super) fingerprint: u32,
    pub(super) version: u8,
    /// The size of the coded picture, which without a view is the frame's.
    pub(super) size: Option<Size>,
    pub(super) view: Option<View<'a>>,
    pub(super) flags: u8,
    /// The lowest quality at which the bases' fine entries are used.
    pub(super) fine_from: u8,
    /// How well a tile's residual continues its neighbours', in sixteenths.
    pub(super) continuity: u8,

    /// The bytes of a usual stream at qualities 0, 10, … 100.
    pub(super) usual_bytes: &'a [[u8; 4]],
    /// Probabilities for predicted bands.
    pub(super) table: CheckedTable<'a>,
    /// Probabilities for other bands; the same if the section is empty.
    pub(super) plain_table: CheckedTable<'a>,
    /// The usual size of the residual, for each plane of each tile, or one for all.
    pub(super) classes: &'a [u8],
    /// Each plane of each tile.
    pub(super) mean: &'a [[u8; 64]],
    pub(super) filter: Filter<'a>,
    pub(super) bases: &'a [u8],
    pub(super) palettes: &'a [u8],
    // The last section holds hashes of training images, which only the host reads.
    /// `None` for the dead-zone coder.
    pub(super) bounded: Option<Bounded<'a>>,
    /// The pictures that [`Self::with_remembered`] was given.
    pub(super) remembered: Option<&'a Remembered<'a>>,
}

/// What a model holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Summary {
    /// Whether it takes a frame strip by strip.
    pub strips: bool,
    /// Whether it has a mean picture.
    pub mean: bool,
    /// The number of features derived from the mean: exposure, sway and focus.
    pub derived: usize,
    /// The number of trained bases, over all strips.
    pub bases: usize,
    /// The side of its tiles: 8, or 1 at all but the highest qualities.
    pub tile: usize,
}

impl<'a, const PARTS: u32> Model<'a, PARTS> {
    /// Checks the model that `bytes` begins with. They need no alignment, and are not copied.
    pub const fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let ModelFile { header, fingerprint, body } = match ModelFile::parse(bytes) {
            Ok(file) => file,
            Err(error) => return Err(error),
        };
        if !matches!(header.kind, Kind::Codec) {
            return Err(Error::ModelKind(header.kind));
        }
        let Some((&[flags, fine_from, continuity], rest)) = body.split_first_chunk() else {
            return Err(Error::DamagedModel);
        };
        if flags & !flags::KNOWN != 0 {
            return Err(Error::UnknownFlags(flags & !flags::KNOWN));
        }
        let sections = match Sections::split(header.version, rest) {
            Ok(sections) => sections,
            Err(error) => return Err(error),
        };
        let [usual_bytes, first, second, classes, mean, filter, bases, palettes, _hashes] =
            sections.fixed;
        let second = if second.is_empty() { first } else { second };
        let (Some(table), Some(plain_table)) =
            (CheckedTable::new(first), CheckedTable::new(second))
        else {
            return Err(Error::DamagedModel);
        };

        let size =
            Size { width: header.width, height: header.height, colour: header.channels == 3 };
        let ((mean, []), (filter, [])) = (mean.as_chunks(), filter.as_chunks()) else {
            return Err(Error::DamagedModel);
        };
        let filter = Filter(filter);
        let strips = flags & flags::STRIPS != 0;
        let [bounded_bytes, view_bytes] = sections.tagged;
        let is_bounded = !bounded_bytes.is_empty();
        let has_coder =
            if is_bounded { PARTS & parts::BOUNDED != 0 } else { parts::links_dead_zone(PARTS) };
        if !has_coder || PARTS & parts::VIEW == 0 && !view_bytes.is_empty() {
            return Err(Error::UnsupportedModel);
        }
        let view = View::parse(view_bytes, size);
        let bounded = if is_bounded { Bounded::new(bounded_bytes) } else { None };
        let needs_dead_zone =
            !filter.0.is_empty() || !palettes.is_empty() || flags & flags::DEBLOCK != 0;
        let sound = (mean.is_empty() || mean.len() == size.columns() * size.rows() * size.planes())
            && (filter.0.is_empty() || filter.0.len() <= TAPS && !mean.is_empty() && !strips)
            && (palettes.is_empty()
                || !(size.colour || strips) && mean.is_empty() && bases.is_empty())
            && (header.width != 0 || bases.is_empty() && palettes.is_empty())
            && (!is_bounded
                || bounded.is_some() && !needs_dead_zone && (bases.is_empty() || !mean.is_empty()))
            && (view_bytes.is_empty() || view.is_some() && palettes.is_empty());
        if !sound {
            return Err(Error::DamagedModel);
        }
        let model = Self {
            fingerprint,
            version: header.version,
            size: if header.width == 0 { None } else { Some(size) },
            view,
            flags,
            fine_from,
            continuity,
            usual_bytes: usual_bytes.as_chunks().0,
            table,
            plain_table,
            classes,
            mean,
            filter,
            bases,
            palettes,
            bounded,
            remembered: None,
        };
        if model.parts() & !PARTS == 0 { Ok(model) } else { Err(Error::UnsupportedModel) }
    }

    /// Whether the repair copies of a one-packet picture are marked as such. Version 1 has no mark.
    #[doc(hidden)]
    pub const fn marks_copies(&self) -> bool {
        self.version >= 2 || self.remembered.is_some()
    }

    /// The same model with more [`parts`] linked, such as [`parts::MEMORY`].
    pub const fn with_parts<const MORE: u32>(self) -> Model<'a, MORE> {
        const {
            let keeps_coder = parts::links_dead_zone(MORE) || !parts::links_dead_zone(PARTS);
            assert!(PARTS & !MORE == 0 && keeps_coder, "`with_parts` cannot leave a part out");
        }
        Model {
            fingerprint: self.fingerprint,
            version: self.version,
            size: self.size,
            view: self.view,
            flags: self.flags,
            fine_from: self.fine_from,
            continuity: self.continuity,
            usual_bytes: self.usual_bytes,
            table: self.table,
            plain_table: self.plain_table,
            classes: self.classes,
            mean: self.mean,
            filter: self.filter,
            bases: self.bases,
            palettes: self.palettes,
            bounded: self.bounded,
            remembered: self.remembered,
        }
    }

    /// The [`parts`] that this model uses.
    pub const fn parts(&self) -> u32 {
        let colour = !matches!(self.size, Some(Size { colour: false, .. }));
        let grey = !matches!(self.size, Some(Size { colour: true, .. }));
        (parts::GREY * grey as u32)
            | (parts::COLOUR * colour as u32)
            | (parts::MEAN * !self.mean.is_empty() as u32)
            | (parts::BASES * !self.bases.is_empty() as u32)
            | (parts::FILTER * !self.filter.0.is_empty() as u32)
            | (parts::PIXELS * !self.palettes.is_empty() as u32)
            | (parts::DEBLOCK * (self.flags & flags::DEBLOCK != 0) as u32)
            | (parts::BOUNDED * self.bounded.is_some() as u32)
            | (parts::VIEW * self.view.is_some() as u32)
    }

    /// Whether the model uses `part`. If the part is not linked, the compiler knows that it does not.
    #[inline(always)]
    pub(crate) const fn uses(&self, part: u32) -> bool {
        PARTS & part != 0 && self.parts() & part != 0
    }

    /// Whether the model uses the bounded coder. If only one coder is linked, the compiler knows which.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn is_bounded(&self) -> bool {
        !parts::links_dead_zone(PARTS) || self.bounded().is_some()
    }

    /// The settings of the bounded coder, if the model uses it.
    #[inline(always)]
    pub(crate) const fn bounded(&self) -> Option<&Bounded<'a>> {
        if PARTS & parts::BOUNDED != 0 { self.bounded.as_ref() } else { None }
    }

    /// Whether each strip of eight rows is a band of its own.
    pub(crate) const fn takes_strips(&self) -> bool {
        self.flags & flags::STRIPS != 0
    }

    /// The tables of the pixel coder, if it serves this quality.
    #[inline(always)]
    pub(crate) fn palette(&self, quality: Quality) -> Option<Palette<'a>> {
        let find = || Palette::find(self.palettes, self.size?.height.into(), quality);
        self.uses(parts::PIXELS).then(find)?
    }

    /// Whether a stream's payload was written by the pixel coder, and so has no tiles.
    pub(crate) fn has_pixels(&self, quality: Quality, payload: &[u8]) -> bool {
        self.palette(quality).is_some() && pixels::is_chosen(self.table.get(), payload)
    }

    /// The checksum that tells this model from others.
    pub const fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// The size of the model's frames, or `None` if it takes any.
    pub const fn size(&self) -> Option<Size> {
        match self.view() {
            Some(view) => Some(view.frame_size()),
            None => self.coded_size(),
        }
    }

    /// What the model sees of its sensor's frames, unless it sees them as they are.
    #[inline(always)]
    pub const fn view(&self) -> Option<&View<'a>> {
        if PARTS & parts::VIEW != 0 { self.view.as_ref() } else { None }
    }

    /// The size of what the codec is given of a frame, or `None` if the model takes any. With a
    /// view, it is that of the regions packed together. A [`memory`](crate::memory) stores this size.
    pub const fn coded_size(&self) -> Option<Size> {
        match self.remembered() {
            Some(remembered) => Some(remembered.size),
            None => self.size,
        }
    }

    /// The size of what the codec is given of a frame of this size.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn coded_size_for(&self, frame: Size) -> Size {
        match (self.view(), self.size) {
            (Some(_), Some(coded)) => coded,
            _ => frame,
        }
    }

    /// The model that takes and gives this one's coded pictures. Each decodes the other's streams.
    #[doc(hidden)]
    pub const fn without_view(self) -> Self {
        Self { view: None, ..self }
    }

    /// The rows of a strip: eight, times the scale of the model's view.
    pub const fn strip_rows(&self) -> usize {
        match self.view() {
            Some(view) => TILE * view.scale() as usize,
            None => TILE,
        }
    }

    /// Checks a stream, and returns the size of its picture.
    pub fn stream_size(&self, stream: &[u8]) -> Result<Size, Error> {
        self.open(stream).map(|(size, ..)| self.view().map_or(size, View::picture_size))
    }

    /// Checks a stream, and returns its coded size, its quality and its payload.
    pub(crate) fn open<'s>(&self, stream: &'s [u8]) -> Result<(Size, Quality, &'s [u8]), Error> {
        let named = self.can_remember();
        let lacks_memory = named && stream::uses_memory(stream);
        let error = if lacks_memory { Error::MemoryMissing } else { Error::DamagedStream };
        let parts =
            stream::checked(self.seed(), stream).and_then(|bytes| Lead::split(bytes, named));
        let (lead, payload) = parts.ok_or(error)?;
        let used = self.remembered().map_or(0, |remembered| remembered.names.used);
        let is_ours = lead.any_size == self.size.is_none()
            && lead.names.map_or(0, |names| names.used) == used
            && self.coded_size().zip(lead.size).is_none_or(|(ours, its)| ours == its);
        match (self.coded_size().or(lead.size), Quality::new(lead.quality)) {
            (Some(size), Ok(quality)) if is_ours => Ok((size, quality, payload)),
            _ => Err(error),
        }
    }

    /// The size of a usual stream at this quality, as training measured it. `None` for a model of
    /// no scene in particular.
    #[doc(hidden)]
    pub fn usual_bytes(&self, quality: Quality) -> Option<usize> {
        let (index, part) = (usize::from(quality.get() / 10), u64::from(quality.get() % 10));
        let at =
            |index: usize| self.usual_bytes.get(index).map(|&b| u64::from(u32::from_le_bytes(b)));
        let below = at(index)?;
        let tenths = below * (10 - part) + at(index + 1).unwrap_or(below) * part;
        Some(usize::try_from(tenths).unwrap_or(usize::MAX).div_ceil(10))
    }

    /// The number of bands in a picture of the model's own size.
    fn bands(&self) -> usize {
        self.size.filter(|_| self.takes_strips()).map_or(1, Size::rows)
    }

    /// What the model holds.
    #[doc(hidden)]
    pub fn summary(&self) -> Summary {
        let bands = core::iter::successors(Some(self.bases), |&rest| Some(Bases::after(rest)));
        let bands = bands.take_while(|records| !records.is_empty()).map(Bases::new);
        Summary {
            strips: self.takes_strips(),
            mean: !self.mean.is_empty(),
            derived: if self.is_bounded() && !self.mean.is_empty() {
                Light::FEATURES * self.bands()
            } else {
                self.filter.0.len()
            },
            bases: bands.map(|bases| bases.classes().count()).sum(),
            tile: if self.palettes.is_empty() { TILE } else { 1 },
        }
    }
}

impl<const PARTS: u32> core::fmt::Debug for Model<'_, PARTS> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut model = f.debug_struct("Model");
        model
            .field("fingerprint", &self.fingerprint)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
