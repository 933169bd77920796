//! Trains, exports and verifies `tpca` models. The `tpca` command is a thin layer over this crate.

pub mod demo;
pub mod eval;
pub mod export;
pub mod files;
mod layout;
pub mod model;
pub mod packets;
pub mod paper;
mod picture;
pub mod quality;
pub mod reference;
pub mod report;
pub mod train;
pub mod verify;

pub use picture::Picture;
