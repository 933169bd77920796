//! The processors that can be emulated.

const KB: u32 = 1024;
const MB: u32 = 1024 * KB;

/// An emulated processor, with its board's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Core {
    /// What `--device` calls it.
    pub name: &'static str,
    /// The Rust target.
    #[doc(hidden)]
    pub target: &'static str,
    /// The processor, where the target leaves out instructions that it has.
    pub(super) cpu: Option<&'static str>,
    /// QEMU's name for the board.
    pub(super) machine: &'static str,
    pub(super) flash_origin: u32,
    pub(super) flash_bytes: u32,
    pub(super) ram_origin: u32,
    /// All the RAM that the firmware has: stack, frame, scratch and stream.
    #[doc(hidden)]
    pub ram_bytes: u32,
    /// How much of that is the stack.
    #[doc(hidden)]
    pub stack_bytes: u32,
}

impl Core {
    /// Cortex-M4F, on Arm's MPS2 board.
    pub const CORTEX_M4: Self = Self {
        name: "cortex-m4",
        target: "thumbv7em-none-eabihf",
        cpu: None,
        machine: "mps2-an386",
        flash_origin: 0,
        flash_bytes: 4 * MB,
        ram_origin: 0x2100_0000,
        ram_bytes: 16 * MB,
        stack_bytes: 32 * KB,
    };

    /// Cortex-M0, on a micro:bit whose memories are made as large as the other boards'.
    pub const CORTEX_M0: Self = Self {
        name: "cortex-m0",
        target: "thumbv6m-none-eabi",
        machine: "microbit",
        ram_origin: 0x2000_0000,
        ..Self::CORTEX_M4
    };

    /// Cortex-M0, on the micro:bit v1 as it is sold.
    pub const MICROBIT: Self = Self {
        name: "microbit",
        flash_bytes: 256 * KB,
        ram_bytes: 16 * KB,
        stack_bytes: 4 * KB + 512,
        ..Self::CORTEX_M0
    };

    /// Cortex-M33 with its DSP instructions, on Arm's MPS2 board.
    pub const CORTEX_M33: Self = Self {
        name: "cortex-m33",
        target: "thumbv8m.main-none-eabihf",
        cpu: Some("cortex-m33"),
        machine: "mps2-an505",
        flash_origin: 0x1000_0000,
        ram_origin: 0x8000_0000,
        ..Self::CORTEX_M4
    };

    /// RV32IMC, as in the ESP32-C3, on QEMU's generic board.
    pub const RISCV32: Self = Self {
        name: "riscv32",
        target: "riscv32imc-unknown-none-elf",
        machine: "virt",
        flash_origin: 0x8000_0000,
        ram_origin: 0x8100_0000,
        ..Self::CORTEX_M4
    };

    /// Every core that `--device` knows.
    pub(crate) const ALL: [Self; 5] =
        [Self::CORTEX_M4, Self::CORTEX_M0, Self::CORTEX_M33, Self::RISCV32, Self::MICROBIT];

    fn is_arm(&self) -> bool {
        self.target.starts_with("thumb")
    }

    pub(super) fn qemu(&self) -> &'static str {
        if self.is_arm() { "qemu-system-arm" } else { "qemu-system-riscv32" }
    }

    pub(super) fn qemu_package(&self) -> &'static str {
        if self.is_arm() { "qemu-system-arm" } else { "qemu-system-misc" }
    }

    /// The runner's counter relies on these values of `-icount`, and checks them when it starts.
    pub(super) fn qemu_arguments(&self) -> Vec<String> {
        let board = match self.machine {
            "virt" => "-bios none -icount shift=0".to_owned(),
            "microbit" => format!(
                "-icount shift=7 -global nrf51-soc.flash-size={} -global nrf51-soc.sram-size={}",
                self.flash_bytes, self.ram_bytes
            ),
            _ => "-icount shift=7".to_owned(),
        };
        format!("-machine {} {board}", self.machine).split(' ').map(str::to_owned).collect()
    }
}
