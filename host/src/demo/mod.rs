//! The demo, and its bundled and drawn samples.

mod dial;
pub mod samples;

pub use dial::Dial;
