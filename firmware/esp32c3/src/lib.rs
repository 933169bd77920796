//! An ESP32-C3 at 160 MHz. The port is UART0: TX on GPIO21, RX on GPIO20.

#![no_std]

use app::link::Clock;
use embedded_io::{Read, Write};
use esp_hal::clock::CpuClock;
pub use esp_hal::main as entry;
use esp_hal::time::Instant;
use esp_hal::uart::{self, Uart};
use panic_halt as _;

esp_bootloader_esp_idf::esp_app_desc!();

/// The RAM that an application may have, of 400 KB.
pub const MEMORY: usize = 240 * 1024;

/// Sets up the port, at 115200 baud, and a clock.
pub fn init() -> (impl Read + Write, Clock<impl FnMut() -> u32>) {
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    let uart = Uart::new(chip.UART0, uart::Config::default()).unwrap();
    let now = || Instant::now().duration_since_epoch().as_micros() as u32;
    (uart.with_tx(chip.GPIO21).with_rx(chip.GPIO20), Clock { now, megahertz: 1 })
}
