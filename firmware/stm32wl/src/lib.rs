//! An STM32WLE5, as in the Wio-E5, at 48 MHz. The port is USART1: TX on PB6, RX on PB7.

#![no_std]

use app::Blocking;
use app::link::Clock;
use cortex_m::peripheral::DWT;
pub use cortex_m_rt::entry;
use embassy_stm32::pac::FLASH;
use embassy_stm32::rcc::MSIRange;
use embassy_stm32::usart::{self, Uart};
use embedded_io::{Read, Write};
use panic_halt as _;

/// The RAM that an application may have, of 64 KB.
pub const MEMORY: usize = 58 * 1024;
const _: () = assert!(
    MEMORY >= app::camera::ram_bytes(&app::tpca::codec::DAY_ONE),
    "a 96×96 grey camera has to be able to remember four pictures"
);

/// Sets up the port, at 115200 baud, and a clock.
pub fn init() -> (impl Read + Write, Clock<impl FnMut() -> u32>) {
    let mut core = cortex_m::Peripherals::take().unwrap();
    core.DCB.enable_trace();
    core.DWT.enable_cycle_counter();

    // Changing the flash's wait states while it prefetches can crash the chip, and embassy-stm32
    // 0.6.0 does so (its pull request 6008). Set first, as 48 MHz needs them, they never change.
    FLASH.acr().modify(|acr| acr.set_latency(2));
    while FLASH.acr().read().latency() != 2 {}

    let mut config = embassy_stm32::Config::default();
    config.rcc.msi = Some(MSIRange::RANGE48M);
    let chip = embassy_stm32::init(config);
    let uart = Uart::new_blocking(chip.USART1, chip.PB7, chip.PB6, usart::Config::default());
    (Blocking(uart.unwrap()), Clock { now: DWT::cycle_count, megahertz: 48 })
}
