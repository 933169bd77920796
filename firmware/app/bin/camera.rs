//! Frames and answers in, packets out.

#![no_std]
#![no_main]

use app::tpca::codec::{Model, parts};
use app::{camera, tables};

const MODEL: Model<{ tables::MODEL.parts() | parts::MEMORY }> = tables::MODEL.with_parts();
const WANTED: usize = camera::ram_bytes(&MODEL);
const RAM: usize = if WANTED < board::MEMORY { WANTED } else { board::MEMORY };

#[board::entry]
fn main() -> ! {
    let (port, _) = board::init();
    camera::run(port, &MODEL, &mut [0; RAM])
}
