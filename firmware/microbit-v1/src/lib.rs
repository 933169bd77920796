//! A micro:bit v1: an nRF51822 with 16 KB of RAM. The port is the one that its USB socket offers.

#![no_std]

use app::link::Clock;
pub use cortex_m_rt::entry;
use embedded_io::{Read, Write};
use nrf51_hal::gpio::{Level, p0};
use nrf51_hal::pac::{Peripherals, UART0};
use nrf51_hal::uart::{Baudrate, Parity, Pins, Uart};
use nrf51_hal::{Clocks, Timer};
use panic_halt as _;

/// The RAM that an application may have. The stack needs the rest.
pub const MEMORY: usize = 16 * 1024 - app::STACK_BYTES;

/// Sets up the port, at 115200 baud, and a clock.
pub fn init() -> (impl Read + Write, Clock<impl FnMut() -> u32>) {
    let chip = Peripherals::take().unwrap();
    Clocks::new(chip.CLOCK).enable_ext_hfosc();
    let pins = p0::Parts::new(chip.GPIO);
    let txd = pins.p0_24.into_push_pull_output(Level::High).degrade();
    let rxd = pins.p0_25.into_floating_input().degrade();
    let pins = Pins { txd, rxd, cts: None, rts: None };
    let uart = Uart::new(chip.UART0, pins, Parity::EXCLUDED, Baudrate::BAUD115200);
    // The HAL primes the transmitter before it enables the UART, which QEMU ignores.
    // SAFETY: nothing else uses the UART yet, and any byte may be sent.
    unsafe { (*UART0::ptr()).txd.write(|txd| txd.bits(b'\n'.into())) };
    let mut timer = Timer::periodic(chip.TIMER0);
    timer.start(u32::MAX);
    (uart, Clock { now: move || timer.read(), megahertz: 1 })
}
