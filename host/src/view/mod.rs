//! What a model sees of its sensor's frames: some regions, at some scale, in some range.
//!
//! [`Options`] asks training for a view. The model then holds it, and the kernel applies it, so
//! [`Model`](crate::Model) takes the sensor's whole frames just as firmware does.

#[cfg(feature = "full")]
mod info;
#[cfg(feature = "full")]
mod motion;
#[cfg(feature = "full")]
mod pack;
#[cfg(feature = "full")]
mod pick;
mod pictures;
#[cfg(feature = "full")]
mod plan;
mod units;

#[cfg(feature = "full")]
pub(crate) use info::Info;
#[cfg(feature = "full")]
pub use motion::moving_regions;
#[cfg(feature = "full")]
pub use pick::Extremes;
pub(crate) use pictures::{coded, placed};
#[cfg(feature = "full")]
pub use plan::Options;
#[cfg(feature = "full")]
pub(crate) use plan::{Plan, regions};
pub use units::{Faults, Units};
