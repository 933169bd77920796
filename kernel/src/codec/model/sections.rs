//! Splits a model's body into its sections.

use crate::Error;

/// The tags of the sections that version 2 adds.
pub mod tags {
    /// The settings and the table of the bounded coder.
    pub const BOUNDED: [u8; 4] = *b"BNDS";
    /// What the model sees of its sensor.
    pub const VIEW: [u8; 4] = *b"VIEW";
    /// Every known tag, in the order in which a model stores them.
    pub const ALL: [[u8; 4]; 2] = [BOUNDED, VIEW];
}

/// The sections of a model. One that is missing is empty.
pub(super) struct Sections<'a> {
    /// The nine that every model has.
    pub fixed: [&'a [u8]; 9],
    /// One for each of [`tags::ALL`].
    pub tagged: [&'a [u8]; tags::ALL.len()],
}

impl<'a> Sections<'a> {
    /// Splits `rest`, which the sections have to fill exactly.
    pub const fn split(version: u8, mut rest: &'a [u8]) -> Result<Self, Error> {
        let mut sections = Self { fixed: [&[]; _], tagged: [&[]; _] };
        let mut index = 0;
        while index < sections.fixed.len() {
            let Some(section) = take(&mut rest) else { return Err(Error::DamagedModel) };
            sections.fixed[index] = section;
            index += 1;
        }
        while version >= 2
            && let Some((&tag, after)) = rest.split_first_chunk()
        {
            rest = after;
            let Some(slot) = sections.slot(tag) else { return Err(Error::UnknownSection(tag)) };
            match take(&mut rest) {
                Some(section) if slot.is_empty() && !section.is_empty() => *slot = section,
                _ => return Err(Error::DamagedModel),
            }
        }
        if rest.is_empty() { Ok(sections) } else { Err(Error::DamagedModel) }
    }

    /// Where the section with this tag goes, if the tag is known.
    const fn slot(&mut self, tag: [u8; 4]) -> Option<&mut &'a [u8]> {
        let mut index = 0;
        while index < self.tagged.len() {
            if u32::from_le_bytes(tags::ALL[index]) == u32::from_le_bytes(tag) {
                return Some(&mut self.tagged[index]);
            }
            index += 1;
        }
        None
    }
}

/// Takes a length, and that many bytes, off the front of `rest`.
const fn take<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let Some((length, after)) = rest.split_first_chunk() else { return None };
    let Some((section, after)) = after.split_at_checked(u32::from_le_bytes(*length) as usize)
    else {
        return None;
    };
    *rest = after;
    Some(section)
}
