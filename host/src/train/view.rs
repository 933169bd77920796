//! Models with a view. The rest of training sees only their coded pictures.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tpca::Size;

use super::budget::VIEW_STACK;
use super::{Options, Trained};
use crate::layout::Layout;
use crate::view::{self, Plan};
use crate::{Error, Images, Picture, Progress};

/// Images as a view codes them.
struct Coded<'a> {
    images: &'a dyn Images,
    plan: &'a Plan,
}

impl Images for Coded<'_> {
    fn count(&self) -> usize {
        self.images.count()
    }

    fn load(&self, index: usize) -> Result<Picture> {
        let (frame, view) = (self.images.load(index)?, self.plan.view());
        let (actual, expected) = (frame.size(), view.frame_size());
        if (actual.width, actual.height) != (expected.width, expected.height) {
            return Err(Error::PictureSize { actual, expected }).context(self.label(index));
        }
        Ok(view::coded(&view, self.plan.coded, frame.frame()))
    }

    fn label(&self, index: usize) -> String {
        self.images.label(index)
    }
}

/// Trains a model on what the view leaves of the images, and then gives it the view.
pub(super) fn train(
    images: &dyn Images,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Trained> {
    ensure!(images.count() > 0, "there are no images to train on");
    let has_colour = |index| images.load(index).is_ok_and(|picture| picture.size().colour);
    let colour = !options.view.grey && (0..images.count()).into_par_iter().any(has_colour);
    let plan = Plan::new(&options.view, Size { colour, ..images.load(0)?.size() }, options.strips)?;
    super::train_coded(&Coded { images, plan: &plan }, options, plan.section(), progress)
}

/// The flash and the RAM that a view with this section takes.
pub(super) fn cost(section: &[u8]) -> (usize, usize) {
    // A tagged section begins with its tag and its length.
    if section.is_empty() { (0, 0) } else { (8 + section.len(), VIEW_STACK) }
}

/// Makes a model for a camera that has no frames to train on yet: the day-one model, with a view of
/// frames of this size. With `strips`, its regions let the frame arrive a strip at a time.
pub fn day_one(frame: Size, view: &view::Options, strips: bool) -> Result<Vec<u8>> {
    let plan = Plan::new(view, frame, strips)?;
    let (size, view) = (Some(plan.coded), plan.section().to_vec());
    Ok(Layout { size, view, strips, ..super::tables::day_one()? }.to_bytes())
}
