//! Answers `tpca verify` and `tpca capture`.

#![no_std]
#![no_main]

#[board::entry]
fn main() -> ! {
    let (port, clock) = board::init();
    app::link::run(port, &app::tables::MODEL, clock, &mut [0; board::MEMORY])
}
