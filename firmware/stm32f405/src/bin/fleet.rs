//! The camera node, with its model in a flash partition: one firmware for any number of cameras.
//!
//! ```text
//! probe-rs download --chip STM32F405RG --binary-format bin --base-address 0x08080000 meter.tpcm
//! ```

#![no_std]
#![no_main]

use tpca::codec::Model;

unsafe extern "C" {
    static model_start: u8;
    static model_end: u8;
}

#[board::entry]
fn main() -> ! {
    let (port, _) = board::init();
    let (start, end) = (&raw const model_start, &raw const model_end);
    // SAFETY: memory.x sets this flash aside, and nothing writes to it while the firmware runs.
    let partition = unsafe { core::slice::from_raw_parts(start, end.addr() - start.addr()) };
    match <Model>::from_bytes(partition) {
        Ok(model) => app::camera::run(port, &model, &mut [0; board::MEMORY]),
        Err(error) => app::halt(port, error),
    }
}
