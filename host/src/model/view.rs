//! What a model's view means for its pictures.

use tpca::Size;
use tpca::codec::TILE;
use tpca::view::{Range, View};

use super::Model;
use crate::view::{self, Units};
use crate::{Distortion, Picture};

impl Model {
    /// What the model sees of its sensor's frames, unless it sees them as they are.
    pub fn view(&self) -> Option<View<'_>> {
        self.codec().ok()?.view().copied()
    }

    /// What the levels of the model's pictures stand for, if it is for a deep sensor. To encode
    /// such a sensor's frame, pass this to [`Units::levels`].
    pub fn range(&self) -> Option<Range> {
        self.view()?.range()
    }

    /// A decoded picture in the sensor's units, if the model has a range. What is blank is NaN.
    pub fn units(&self, picture: &Picture) -> Option<Units> {
        Units::of(picture, &self.view()?)
    }

    /// The model that takes and gives this one's coded pictures. Each decodes the other's streams.
    #[doc(hidden)]
    pub fn without_view(&self) -> Self {
        Self { is_coded: true, ..self.clone() }
    }

    /// What the codec is given of a frame that [`Self::prepare`] returned.
    #[doc(hidden)]
    pub fn coded_picture(&self, frame: &Picture) -> Picture {
        match self.view_and_coded_size() {
            Some((view, size)) => view::coded(&view, size, frame.frame()),
            None => frame.clone(),
        }
    }

    /// What the decoder makes of a coded picture.
    #[doc(hidden)]
    pub fn placed_picture(&self, coded: &Picture) -> Picture {
        self.view().map_or_else(|| coded.clone(), |view| view::placed(&view, coded))
    }

    /// The number in the picture of the coded picture's tile with this number, unless that is spare.
    pub(crate) fn picture_tile(&self, tile: usize) -> Option<usize> {
        let Some((view, coded)) = self.view_and_coded_size() else { return Some(tile) };
        let [coded, columns] =
            [coded, view.picture_size()].map(|size| usize::from(size.width).div_ceil(TILE));
        view.locate(tile % coded, tile / coded).map(|(column, row)| row * columns + column)
    }

    /// The size of the view's coded pictures, or with no view this `size`.
    pub(crate) fn coded_size_for(&self, size: Size) -> Size {
        self.view_and_coded_size().map_or(size, |(_, coded)| coded)
    }

    /// The size of the view's decoded pictures, or with no view this `size`.
    pub(crate) fn picture_size_for(&self, size: Size) -> Size {
        self.view().map_or(size, |view| view.picture_size())
    }

    fn view_and_coded_size(&self) -> Option<(View<'_>, Size)> {
        self.view().zip(self.codec().ok()?.coded_size())
    }

    /// How far a decoded picture is from what the model sees of a frame that [`Self::prepare`]
    /// returned. Blank tiles do not count.
    #[doc(hidden)]
    pub fn distortion(&self, frame: &Picture, decoded: &Picture) -> Distortion {
        let Some(view) = self.view() else { return Distortion::between(frame, decoded) };
        let seen = self.placed_picture(&self.coded_picture(frame));
        Distortion::over(&seen, decoded, |x, y| view.shows(x, y))
    }
}
