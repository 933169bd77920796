//! TPCA as the paper has it, in f64: the t-algebra, the method, its models and its experiment.
//!
//! ```
//! use tpca_host::Picture;
//! use tpca_host::paper::{Dims, Tpca};
//!
//! let pictures = [[9, 200, 30, 90], [50, 100, 70, 250], [0, 40, 220, 10]]
//!     .map(|pixels| Picture::grey(4, 1, pixels.to_vec()).unwrap());
//! let tpca = Tpca::fit(&pictures, "3x3".parse()?, Dims::Variance(0.99))?;
//! assert_eq!(tpca.dims(), 2);
//!
//! let features = tpca.transform(&pictures[0])?;
//! let samples = tpca.inverse_transform(&features)?;
//! assert!((samples[1] - 200.0).abs() < 1e-9);
//! # Ok::<(), anyhow::Error>(())
//! ```
//!
//! [`Projection`] is the same method for whole stacks of numbers of any scale.
//!
//! None of this shares arithmetic with [`tpca::paper`], so each is a check on the other.

pub mod algebra;
mod experiment;
mod extend;
mod file;
mod fit;
mod method;
mod pca;
mod projection;
mod stack;
mod train;

pub use experiment::Experiment;
pub use fit::Dims;
pub use method::Tpca;
pub use projection::Projection;
pub use stack::Geometry;
#[doc(no_inline)]
pub use tpca::paper::{Precision, Shape};
pub(crate) use train::ram_bytes;
pub use train::{Options, Trained, train};

use crate::Picture;

/// A picture of the size of `like`, with these samples.
fn rounded(like: &Picture, samples: impl IntoIterator<Item = f64>) -> Picture {
    let mut picture = Picture::blank(like.size());
    for (out, sample) in picture.samples_mut().iter_mut().zip(samples) {
        *out = sample.round() as u8;
    }
    picture
}
