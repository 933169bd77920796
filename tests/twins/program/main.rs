//! The kernel's private inner loops, compiled on their own beside what they need of it.

#![cfg_attr(target_os = "none", no_std, no_main)]

mod codec;
#[path = "../../../kernel/src/frame"]
mod frame {
    #[expect(dead_code, reason = "only the conversions are needed")]
    pub mod format;
    mod grey_tile;

    pub use grey_tile::GreyTile;

    /// The tile at the start of `buffer`.
    pub fn grey_tile<Buffer>(buffer: &mut [u8], stride: usize) -> GreyTile<Buffer> {
        assert!(7 * stride + 8 <= buffer.len());
        // SAFETY: the rows are there, and each caller uses the tile at once.
        unsafe { GreyTile::at(buffer.as_mut_ptr(), 0, stride) }
    }

    pub fn copy(from: &[u8], to: &mut [u8]) {
        to.copy_from_slice(from);
    }
}

/// The one error that the formats name.
#[allow(dead_code, reason = "the loops never fail")]
enum Error {
    NoRange,
}

#[cfg(target_os = "none")]
use semihosting::{println, process};
#[cfg(not(target_os = "none"))]
use std::process;

#[allow(dead_code, reason = "not every target has a rolled loop")]
fn rolled<I: IntoIterator>(items: I) -> I::IntoIter {
    items.into_iter()
}

#[cfg_attr(target_os = "none", cortex_m_rt::entry)]
fn main() -> ! {
    (0..20_000).for_each(codec::compare);
    println!("the twins agree");
    process::exit(0)
}
