//! What a call costs, in instructions and in stack.

use core::arch::asm;
use core::hint::black_box;

use tpca::link::{Board, Cost};

use crate::{counter, fail};

/// Fills the free stack before a call; the lowest word that has changed shows how deep it went.
const PAINT: u32 = 0x5a17_c0de;

unsafe extern "C" {
    static mut stack_bottom: u32;
}

pub struct Meter {
    /// The instructions counted for a call that does nothing.
    overhead: u32,
}

impl Meter {
    /// Stops the emulator unless it counts a loop of known length exactly.
    pub fn calibrated() -> Self {
        let spin_cost = |turns| cost(black_box(&mut || spin(black_box(turns)))).time;
        if spin_cost(6000).wrapping_sub(spin_cost(1000)) != 2 * 5000 {
            fail("this QEMU does not count instructions as expected");
        }
        Self { overhead: cost(black_box(&mut || ())).time }
    }
}

impl Board for Meter {
    fn measure(&mut self, call: &mut dyn FnMut()) -> Cost {
        let cost = cost(call);
        Cost { time: cost.time - self.overhead, ..cost }
    }
}

#[inline(never)]
fn cost(call: &mut dyn FnMut()) -> Cost {
    let (bottom, top) = (&raw mut stack_bottom, stack_pointer());
    let mut word = bottom;
    while word < top {
        // SAFETY: the stack below its pointer is free, and there are no interrupts.
        unsafe { word.write_volatile(PAINT) };
        word = word.wrapping_add(1);
    }
    let Some(ticks) = counter::ticks(call) else { fail("the call is too long to count") };
    word = bottom;
    // SAFETY: as above.
    while word < top && unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    Cost { time: counter::instructions(ticks), stack: (top.addr() - word.addr()) as u32 }
}

#[inline(always)]
fn stack_pointer() -> *mut u32 {
    let pointer;
    // SAFETY: this only copies a register.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mov {}, sp", out(reg) pointer);
        #[cfg(target_arch = "riscv32")]
        asm!("mv {}, sp", out(reg) pointer);
    }
    pointer
}

/// Takes two instructions a turn.
fn spin(turns: u32) {
    // SAFETY: this only counts a register down.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("2: subs {0}, #1", "bne 2b", inout(reg) turns => _);
        #[cfg(target_arch = "riscv32")]
        asm!("2: addi {0}, {0}, -1", "bnez {0}, 2b", inout(reg) turns => _);
    }
}
