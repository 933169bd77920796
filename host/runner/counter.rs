//! Counts instructions.
//!
//! RISC-V has a register for it. On Arm, `-icount shift=7` makes each instruction last 128 ns of
//! emulated time, and a timer that ticks more than twice in that time gives the exact count.

pub use hardware::instructions;

/// The ticks that `call` takes, with a constant overhead, or `None` if the counter wrapped.
#[inline(always)]
pub fn ticks(call: &mut dyn FnMut()) -> Option<u32> {
    hardware::restart();
    let start = hardware::now();
    call();
    let ticks = hardware::now().wrapping_sub(start);
    (!hardware::wrapped()).then_some(ticks)
}

#[cfg(target_arch = "arm")]
mod hardware {
    pub use timer::{now, restart, wrapped};

    pub fn instructions(ticks: u32) -> u32 {
        let per_thousand = timer::MHZ * 128;
        ((u64::from(ticks) * 1000 + per_thousand / 2) / per_thousand) as u32
    }

    fn read(register: usize) -> u32 {
        // SAFETY: the timer's registers are at these addresses, and nothing else uses them.
        unsafe { ((timer::BASE + register) as *const u32).read_volatile() }
    }

    fn write(register: usize, value: u32) {
        // SAFETY: as for `read`.
        unsafe { ((timer::BASE + register) as *mut u32).write_volatile(value) }
    }

    /// The CMSDK timer, which counts down.
    #[cfg(not(machine = "microbit"))]
    mod timer {
        use super::{read, write};

        const AN505: bool = cfg!(machine = "mps2-an505");
        pub const BASE: usize = if AN505 { 0x5000_0000 } else { 0x4000_0000 };
        pub const MHZ: u64 = if AN505 { 20 } else { 25 };
        const CTRL: usize = 0x0;
        const VALUE: usize = 0x4;
        const RELOAD: usize = 0x8;
        const INTSTATUS: usize = 0xc;
        const ENABLE_AND_FLAG_WRAPS: u32 = 0b1001;

        pub fn restart() {
            write(RELOAD, u32::MAX);
            write(VALUE, u32::MAX);
            write(INTSTATUS, 1);
            write(CTRL, ENABLE_AND_FLAG_WRAPS);
        }

        pub fn now() -> u32 {
            !read(VALUE)
        }

        pub fn wrapped() -> bool {
            read(INTSTATUS) != 0
        }
    }

    /// The nRF51's TIMER0.
    #[cfg(machine = "microbit")]
    mod timer {
        use super::{read, write};

        pub const BASE: usize = 0x4000_8000;
        pub const MHZ: u64 = 16;
        const TASKS_START: usize = 0x000;
        const TASKS_CLEAR: usize = 0x00c;
        const TASKS_CAPTURE_0: usize = 0x040;
        const EVENTS_COMPARE_1: usize = 0x144;
        const BITMODE: usize = 0x508;
        const PRESCALER: usize = 0x510;
        const CC_0: usize = 0x540;
        const CC_1: usize = 0x544;
        const BITS_32: u32 = 3;

        pub fn restart() {
            write(BITMODE, BITS_32);
            write(PRESCALER, 0);
            write(CC_1, u32::MAX);
            write(TASKS_START, 1);
            write(TASKS_CLEAR, 1);
            write(EVENTS_COMPARE_1, 0);
        }

        pub fn now() -> u32 {
            write(TASKS_CAPTURE_0, 1);
            read(CC_0)
        }

        pub fn wrapped() -> bool {
            read(EVENTS_COMPARE_1) != 0
        }
    }
}

#[cfg(target_arch = "riscv32")]
mod hardware {
    use core::arch::asm;

    pub fn restart() {
        // SAFETY: only the count of retired instructions changes.
        unsafe { asm!("csrw minstret, zero", "csrw minstreth, zero") }
    }

    pub fn now() -> u32 {
        let low;
        // SAFETY: reading the count has no effect.
        unsafe { asm!("csrr {}, minstret", out(reg) low) };
        low
    }

    pub fn wrapped() -> bool {
        let high: u32;
        // SAFETY: as for `now`.
        unsafe { asm!("csrr {}, minstreth", out(reg) high) };
        high != 0
    }

    pub fn instructions(ticks: u32) -> u32 {
        ticks
    }
}
