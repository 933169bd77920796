//! An STM32F405 on its internal 16 MHz clock. The port is USART1: TX on PA9, RX on PA10.

#![no_std]

use app::Blocking;
use app::link::Clock;
pub use cortex_m_rt::entry;
use embedded_io::{Read, Write};
use panic_halt as _;
use stm32f4xx_hal::pac::Peripherals;
use stm32f4xx_hal::prelude::*;

/// The RAM that an application may have, of 128 KB.
pub const MEMORY: usize = 112 * 1024;

/// Sets up the port, at 115200 baud, and a clock.
pub fn init() -> (impl Read + Write, Clock<impl FnMut() -> u32>) {
    let chip = Peripherals::take().unwrap();
    let mut rcc = chip.RCC.constrain();
    let pins = chip.GPIOA.split(&mut rcc);
    let uart = chip.USART1.serial::<u8>((pins.pa9, pins.pa10), 115_200.bps(), &mut rcc).unwrap();
    let mut timer = chip.TIM2.counter_us(&mut rcc);
    timer.start(u32::MAX.micros()).unwrap();
    (Blocking(uart), Clock { now: move || timer.now().ticks(), megahertz: 1 })
}
