//! The whole pictures that the bounded coder predicts from.

use crate::codec::{MAX_REMEMBERED, Plane};

/// The most references that a picture can have.
pub(crate) const MAX_REFERENCES: usize = 1 + MAX_REMEMBERED;

/// The model's mean, if it has one, and then the remembered pictures, newest first.
#[derive(Clone, Copy)]
pub(crate) struct References<'a> {
    pub mean: &'a [[u8; 64]],
    pub remembered: &'a [&'a [u8]],
}

impl<'a> References<'a> {
    #[inline(always)]
    pub fn count(self) -> usize {
        (usize::from(!self.mean.is_empty()) + self.remembered.len()).min(MAX_REFERENCES)
    }

    /// Every plane of one reference.
    #[inline(always)]
    pub fn picture(self, reference: usize) -> &'a [[u8; 64]] {
        let index = reference.wrapping_sub(usize::from(!self.mean.is_empty()));
        self.remembered.get(index).map_or(self.mean, |picture| picture.as_chunks().0)
    }

    /// The plane with this number in one reference.
    #[inline(always)]
    pub fn plane(self, reference: usize, number: usize) -> &'a [u8; 64] {
        self.picture(reference).get(number).unwrap_or(&Plane::GREY.0)
    }
}
