//! From reset to `main`. The layout of memory is in `link.x`.

use core::arch::global_asm;

#[cfg(target_arch = "arm")]
global_asm!(
    ".section .start, \"a\"",
    ".global start",
    "start:",
    ".word stack_top, {reset}",
    ".rept 14",
    ".word {fault}",
    ".endr",
    reset = sym reset,
    fault = sym fault,
);

#[cfg(target_arch = "riscv32")]
global_asm!(
    ".section .start, \"ax\"",
    ".global start",
    "start:",
    "la sp, stack_top",
    "la t0, 2f",
    "csrw mtvec, t0",
    "tail {reset}",
    ".balign 4",
    "2: tail {fault}",
    reset = sym reset,
    fault = sym fault,
);

unsafe extern "C" {
    static mut free_start: u8;
    static mut free_end: u8;
}

extern "C" fn reset() -> ! {
    #[cfg(target_abi = "eabihf")]
    // SAFETY: this is CPACR, and the bits switch the floating-point unit on.
    unsafe {
        (0xe000_ed88 as *mut u32).write_volatile(0xf << 20);
        core::arch::asm!("dsb", "isb");
    }
    let (start, end) = (&raw mut free_start, &raw mut free_end);
    // SAFETY: the linker script gives this range to nothing else, and this runs once.
    let memory = unsafe { core::slice::from_raw_parts_mut(start, end.addr() - start.addr()) };
    // Kept out of line, so that no floating-point register is saved before the unit is on.
    core::hint::black_box(crate::main as fn(&mut [u8]) -> !)(memory)
}

extern "C" fn fault() -> ! {
    crate::fail("the processor faulted")
}
