//! Training codec models.
//!
//! A fixed camera gets a model for the bounded coder, with a mean and as many bases as pay. Any other
//! set of pictures gets tables for the dead-zone coder, or tiles of one pixel.
//!
//! A quarter of the images is held back. Several models are fitted on the rest, and the one that
//! codes the held-back images in the fewest bytes, within the limits, is fitted again on all of them.
//! Its probabilities stay those counted on the held-back images, since a model predicts the images
//! that it was fitted on better than it will any other.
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
mod budget;
mod built_in;
mod camera;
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
pub(crate) use budget::ram_bytes;
#[doc(hidden)]
pub use built_in::{train_day_one, train_generic};
#[doc(hidden)]
pub use components::Components;
pub(crate) use components::{hash, known_hashes};
use measure::{Point, bounds, curve, qualities, sizes};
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
    /// The most instructions that a Cortex-M4 should take to encode one pixel of a fixed camera, at
    /// the default bound. By default it aims at a JPEG encoder's, 48 in grey and 109 in colour, but
    /// goes over that rather than give up the sway or the bases.
    pub instructions: Option<u32>,
    /// Whether the model has to take frames eight rows at a time.
    pub strips: bool,
    /// Whether the model may have features. Without, it shows what they are worth.
    pub projection: bool,
    /// What the model is to see of the images, which are the sensor's whole frames.
    pub view: crate::view::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            flash: None,
            ram: None,
            instructions: None,
            strips: false,
            projection: true,
            view: Default::default(),
        }
    }
}

/// The limits that are left for a part of a model.
#[derive(Clone, Copy)]
struct Limits {
    flash: usize,
    ram: usize,
    /// For each pixel.
    instructions: f32,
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
    let (view_flash, view_ram) = view::cost(view);
    let ram = options.ram.unwrap_or(usize::MAX);
    // Where the limits leave no room for the bounded coder, a fixed camera's scene goes unpredicted.
    let scene = blank(&sample, options.strips, true)?.to_bytes();
    let needs =
        [scene.len() + view_flash, ram_bytes(&Model::from_bytes(&scene)?, sample.size) + view_ram];
    let is_fixed = camera::is_fixed(&sample.pictures);
    let is_scene = is_fixed && needs[0] <= flash && needs[1] <= ram;
    let mut blank = blank(&sample, options.strips, is_scene)?;
    let least = blank.to_bytes();
    ensure!(
        flash >= least.len() + view_flash,
        "{flash} bytes of flash is too little; the smallest model takes {}",
        least.len() + view_flash
    );
    let jpeg = budget::JPEG[usize::from(sample.size.colour)];
    let limits = Limits {
        flash: flash - view_flash,
        ram: ram.saturating_sub(view_ram),
        instructions: options.instructions.map_or(jpeg, |instructions| instructions as f32),
    };
    let hashes = (limits.flash / 256).min((limits.flash - least.len()) / 4);
    blank.hashes = components::hashes(&sample.pictures, hashes);

    let mut search = Search {
        sample: &sample,
        blank: blank.clone(),
        is_strict: options.instructions.is_some(),
        limits,
        progress,
        tried: 0,
    };
    let best = if is_scene {
        search.for_scene(options.projection)
    } else {
        search.for_pictures(view.is_empty())
    };
    let Some(best) = best? else {
        let least = ram_bytes(&Model::from_bytes(&least)?, sample.size) + view_ram;
        bail!("{ram} bytes of RAM is too little; frames of this size take {least}");
    };

    // The figures come from images that neither the model nor its probabilities were fitted on.
    progress("measuring", 0.8);
    let (held, tens) = (thin(&sample.held(), 8 << 20), qualities(0, 100, 10));
    let (shown, counted) = if is_scene {
        // The default counts most, and the tightest bounds not at all: they have so many more
        // answers that they would swamp it.
        let [floor, default, tighter] = bounds();
        (bounds().to_vec(), vec![floor, Quality::new(30)?, default, default, tighter])
    } else {
        (
            vec![Quality::new(25)?, Quality::new(40)?, Quality::DEFAULT, Quality::new(70)?],
            qualities(0, 100, 5),
        )
    };
    let (early, late) = held.split_at(held.len() / 2);
    let mut unseen = best.layout.clone();
    tables::fit(&mut unseen, early, if is_scene { &shown } else { &tens })?;
    let shown = curve(&unseen, late, &shown)?;
    let (mut checked, all) = (best.layout, sample.pictures.iter().collect::<Vec<&Picture>>());
    // With nothing fitted to the images, all of them are as good as new.
    let fresh = if checked.mean.is_empty() { thin(&all, 8 << 20) } else { held.clone() };
    tables::fit(&mut checked, &fresh, &counted)?;
    let usual = sizes(&checked, &thin(&held, 2 << 20), &tens)?;

    progress("fitting on all the images", 0.9);
    let Layout { deblock, continuity, table, bounded, .. } = checked.clone();
    let tuned = Layout { deblock, continuity, bounded: bounded.clone(), ..blank };
    let refitted = best.plan.build(&tuned, &all, best.limits, true)?;
    let usual_bytes = usual.iter().map(|bytes| bytes.ceil() as u32).collect();
    let layout = Layout { usual_bytes, table, view: view.to_vec(), ..refitted.unwrap_or(checked) };
    let bytes = layout.to_bytes();
    let mut summary = Summary::new(&bytes, &sample, images.count(), flash, late.len(), shown)?;
    summary.instructions = is_scene.then_some([best.instructions, limits.instructions]);
    if is_fixed && layout.mean.is_empty() {
        summary.needs =
            Some([needs[0] + sample::planes(&sample.pictures[0]).len() * 64 + 1, needs[1]]);
    }
    progress("done", 1.0);
    Ok(Trained { bytes, summary })
}

/// The smallest model for the `bounded` coder, or for the other.
fn blank(sample: &Sample, strips: bool, bounded: bool) -> Result<Layout> {
    let start = if bounded {
        Layout { plain_table: Vec::new(), ..tables::day_one()? }
    } else {
        Layout { continuity: 8, table: tables::built_in()?, ..Layout::default() }
    };
    Ok(Layout { size: Some(sample.size), strips, usual_bytes: vec![0; 11], ..start })
}
