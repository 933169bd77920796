//! Training codec models.
//!
//! A quarter of the images is held back. Several kinds of model are fitted on the rest, and the one
//! that codes the held-back images in the fewest bytes, after a handicap for its instructions, is
//! fitted again on all of them. Its probabilities stay those counted on the held-back images, since
//! a model predicts the images that it was fitted on better than it will any other.
//!
//! ```
//! use tpca_host::samples;
//! use tpca_host::train::{Options, train};
//!
//! let frames = samples::dial(false).train[..40].to_vec();
//! let options = Options { flash: Some(32 * 1024), ..Options::default() };
//! let trained = train(&frames, &options, &|_, _| {})?;
//! assert!(trained.bytes.len() <= 32 * 1024);
//! println!("{}", trained.summary);
//! # anyhow::Ok(())
//! ```

mod bases;
mod components;
mod mean;
mod measure;
mod pixels;
mod plan;
mod sample;
mod search;
mod summary;
mod tables;
mod view;

use anyhow::{Result, bail, ensure};
use tpca::codec::{Model, Quality};
use tpca::header::MAX_MODEL_BYTES;

use crate::layout::Layout;
use crate::{Images, Picture, Progress};
#[doc(hidden)]
pub use components::Components;
pub(crate) use components::{hash, known_hashes};
use measure::{Point, curve, qualities};
pub(crate) use plan::ram_bytes;
use sample::{Sample, thin};
use search::Search;
pub use summary::Summary;
pub use view::day_one;

/// The limits on a model.
#[derive(Clone, Debug)]
pub struct Options {
    /// The most bytes of the model file. By default one frame and 48 KB, rounded up to 64 KB.
    pub flash: Option<usize>,
    /// The most bytes of scratch and stack. By default, whatever the frame's width takes.
    pub ram: Option<usize>,
    /// Whether the model has to take frames eight rows at a time.
    pub strips: bool,
    /// Whether the model may have features. Without, it shows what they are worth.
    pub projection: bool,
    /// What the model is to see of the images, which are the sensor's whole frames.
    pub view: crate::view::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self { flash: None, ram: None, strips: false, projection: true, view: Default::default() }
    }
}

/// What training gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model file.
    pub bytes: Vec<u8>,
    /// What was chosen, and what it achieves.
    pub summary: Summary,
}

/// Trains a model. The same images and options give the same bytes.
pub fn train(images: &dyn Images, options: &Options, progress: Progress<'_>) -> Result<Trained> {
    progress("reading images", 0.0);
    if options.view == Default::default() {
        train_coded(images, options, &[], progress)
    } else {
        view::train(images, options, progress)
    }
}

/// Trains on coded pictures, and gives the model this `view` section, which may be empty.
fn train_coded(
    images: &dyn Images,
    options: &Options,
    view: &[u8],
    progress: Progress<'_>,
) -> Result<Trained> {
    let sample = Sample::load(images)?;
    let by_frame = (sample.pictures[0].samples().len() + (48 << 10)).next_multiple_of(64 << 10);
    let flash = options.flash.unwrap_or(by_frame).min(MAX_MODEL_BYTES);
    let mut blank = Layout {
        size: Some(sample.size),
        strips: options.strips,
        continuity: 8,
        usual_bytes: vec![0; 11],
        table: tables::built_in()?,
        ..Layout::default()
    };
    let (view_flash, view_ram) = view::cost(view);
    let least = blank.to_bytes();
    ensure!(
        flash >= least.len() + view_flash,
        "{flash} bytes of flash is too little; the smallest model takes {}",
        least.len() + view_flash
    );
    let flash = flash - view_flash;
    blank.hashes =
        components::hashes(&sample.pictures, (flash / 256).min((flash - least.len()) / 4));

    let ram = options.ram.unwrap_or(usize::MAX);
    let mut search = Search {
        sample: &sample,
        blank: &blank,
        flash,
        ram: ram.saturating_sub(view_ram),
        pixels: view.is_empty(),
        progress,
        tried: 0,
    };
    let Some(best) = search.run(options.projection)? else {
        let least = ram_bytes(&Model::from_bytes(&least)?, sample.size) + view_ram;
        bail!("{ram} bytes of RAM is too little; frames of this size take {least}");
    };

    // The figures come from images that neither the model nor its probabilities were fitted on.
    progress("measuring", 0.8);
    let (held, tens) = (thin(&sample.held(), 8 << 20), qualities(0, 100, 10));
    let (early, late) = held.split_at(held.len() / 2);
    let mut unseen = best.layout.clone();
    tables::fit(&mut unseen, early, &tens)?;
    let shown = curve(
        &unseen,
        late,
        &[Quality::new(25)?, Quality::new(40)?, Quality::DEFAULT, Quality::new(70)?],
    )?;
    let (mut checked, all) = (best.layout, sample.pictures.iter().collect::<Vec<&Picture>>());
    // With nothing fitted to the images, all of them are as good as new.
    let fresh = if checked.classes.is_empty() { thin(&all, 8 << 20) } else { held.clone() };
    tables::fit(&mut checked, &fresh, &qualities(0, 100, 5))?;
    let usual = curve(&checked, &held, &tens)?;

    progress("fitting on all the images", 0.9);
    let refitted = best.plan.build(&blank, &sample, &all, flash, true)?;
    let layout = Layout {
        deblock: checked.deblock,
        continuity: checked.continuity,
        usual_bytes: usual.iter().map(|point| point.bytes.ceil() as u32).collect(),
        table: checked.table.clone(),
        view: view.to_vec(),
        ..refitted.unwrap_or(checked)
    };
    let bytes = layout.to_bytes();
    let summary =
        Summary::new(&bytes, &sample, images.count(), flash + view_flash, late.len(), shown)?;
    progress("done", 1.0);
    Ok(Trained { bytes, summary })
}

/// Makes a model for pictures of any size, as the built-in one was made: probabilities alone,
/// counted on `pictures` in grey and in colour.
#[doc(hidden)]
pub fn train_generic(pictures: &[Picture]) -> Result<Vec<u8>> {
    let grey: Vec<_> =
        pictures.iter().map(|picture| Picture::from_frame(picture.frame(), false)).collect();
    let both: Vec<_> =
        pictures.iter().filter(|picture| picture.size().colour).chain(&grey).collect();
    let mut layout =
        Layout { strips: true, deblock: true, table: tables::even(), ..Layout::default() };
    tables::fit(&mut layout, &both, &[qualities(0, 100, 10), qualities(15, 65, 10)].concat())?;
    Ok(layout.to_bytes())
}
