//! The `tpca` command and the library under it, tried as a user would.

mod coding;
mod desk;
mod devices;
mod docs;
mod evaluating;
mod keeping;
mod packets;
mod reading;
mod remembering;
mod service;
mod training;
mod viewing;
