//! The kernel's C interface. `include/tpca.h` is generated from these files.
//!
//! Each function checks its pointers, calls the kernel, and turns the result into a status.

#![no_std]
#![expect(non_camel_case_types, reason = "the types keep their C names")]
#![expect(clippy::missing_safety_doc, reason = "the header opens with one contract for all")]

pub mod assembler;
pub mod camera;
pub mod codec;
pub mod frame;
mod holder;
pub mod packets;
pub mod paper;
mod pointers;
pub mod status;
pub mod storage;
pub mod strips;

/// Never linked, since nothing can panic. The test `no_panic` proves it.
#[panic_handler]
#[inline(never)]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
