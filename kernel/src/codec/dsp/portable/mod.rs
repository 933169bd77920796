//! The inner loops in plain Rust.

mod bases;
mod colour;
mod edges;
mod filter;
mod mix;
mod planes;
mod products;
mod slices;
mod tiles;
mod transform;

pub use bases::*;
pub use colour::*;
pub use edges::*;
pub use filter::*;
pub use mix::*;
pub use planes::*;
pub use products::*;
pub use slices::*;
pub use tiles::*;
pub use transform::*;
