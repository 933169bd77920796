//! Frames in, packets out.

#![no_std]
#![no_main]

#[board::entry]
fn main() -> ! {
    let (port, _) = board::init();
    app::camera::run(port, &app::tables::MODEL, &mut [0; board::MEMORY])
}
