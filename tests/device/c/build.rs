//! Building the C programs of this folder, and running them.

use std::path::{Path, PathBuf};
use std::process::Command;

use tpca_host::{Picture, export};

use crate::scenes::{BUILT_IN, DIAL, PAPER};
use crate::tools::{folder, project, run, write};

/// A C toolchain, and the emulator that runs what it builds.
#[derive(Clone, Copy)]
pub struct Machine {
    pub compiler: &'static str,
    pub flags: &'static str,
    pub link_flags: &'static str,
    /// A command, which the program's path completes.
    pub emulator: &'static str,
}

pub const CORTEX_M4: Machine = Machine {
    compiler: "arm-none-eabi-gcc",
    flags: "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
    link_flags: "--specs=rdimon.specs -Wl,--section-start=.vectors=0,-u,vectors,-z,noexecstack",
    emulator: "qemu-system-arm -machine mps2-an386 -icount shift=7 -display none -serial none \
               -semihosting -kernel",
};

pub const RISCV32: Machine = Machine {
    compiler: "riscv64-unknown-elf-gcc",
    flags: "-march=rv32imac -mabi=ilp32 --specs=picolibc.specs",
    link_flags: "--oslib=semihost --crt0=semihost -Wl,--defsym=__stack_size=0x10000,\
                 --defsym=__flash=0x80000000,--defsym=__flash_size=0x100000,\
                 --defsym=__ram=0x80100000,--defsym=__ram_size=0x800000",
    emulator: "qemu-system-riscv32 -machine virt -bios none -icount shift=0 -display none \
               -serial none -semihosting -kernel",
};

/// The ESP8266's core, which faults on unaligned access as the ESP32's does.
pub const XTENSA: Machine = Machine {
    compiler: "xtensa-lx106-elf-gcc",
    flags: "-mlongcalls -mtext-section-literals -isystem /usr/lib/xtensa-lx106-elf/include",
    link_flags: "-nostartfiles -L/usr/lib/xtensa-lx106-elf/lib -Wl,-Ttext-segment=0x400000",
    emulator: "qemu-xtensa -cpu lx106",
};

/// Programs that have been built for a machine.
pub struct Build {
    pub folder: PathBuf,
    machine: Machine,
}

impl Machine {
    /// CMake's command to prepare the tests of the library in the folder `tpca`.
    pub fn configure(self, folder: &Path, tpca: &Path) -> Command {
        let mut cmake = Command::new("cmake");
        cmake.current_dir(folder).arg(project("tests/device/c")).args([
            "-DCMAKE_SYSTEM_NAME=Generic".to_owned(),
            "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY".to_owned(),
            format!("-DCMAKE_C_COMPILER={}", self.compiler),
            // As Arduino and Zephyr optimise.
            format!("-DCMAKE_C_FLAGS=-Os {}", self.flags),
            format!("-DCMAKE_EXE_LINKER_FLAGS={}", self.link_flags),
            format!("-DTPCA={}", tpca.display()),
        ]);
        cmake
    }

    /// `settings` are for CMake, and name the `PROGRAMS`.
    pub fn build(self, name: &str, tpca: &Path, settings: &[&str]) -> Build {
        let folder = with_tables(name);
        run(self.configure(&folder, tpca).args(settings.iter().map(|each| format!("-D{each}"))));
        run(Command::new("cmake").arg("--build").arg(&folder));
        Build { folder, machine: self }
    }

    pub fn command(self, program: &Path, folder: &Path) -> Command {
        let mut command = Command::new("timeout");
        command.current_dir(folder).arg("300").args(self.emulator.split(' ')).arg(program);
        command
    }
}

impl Build {
    /// The command that runs a program, with its files in `folder`.
    pub fn command(&self, program: &str, folder: &Path) -> Command {
        self.machine.command(&self.folder.join(program), folder)
    }

    /// Runs a program where it was built, and returns what it prints.
    pub fn run(&self, program: &str) -> String {
        run(&mut self.command(program, &self.folder))
    }

    /// The name of each global symbol that the library defines.
    pub fn exports(&self) -> Vec<String> {
        let library = self.folder.join("tpca/libtpca.a");
        let listing = run(Command::new("nm").args(["-P", "-g", "--defined-only"]).arg(library));
        let symbols = listing.lines().filter_map(|line| line.split_once(' '));
        symbols.map(|(name, _)| name.to_owned()).collect()
    }
}

/// A folder with exported models, and the dial's frames.
pub fn with_tables(name: &str) -> PathBuf {
    let folder = folder(name);
    for (name, scene) in [("meter", &DIAL), ("any", &BUILT_IN), ("digits", &PAPER)] {
        write(&folder.join(format!("{name}.h")), export::c(&scene.model, name));
    }
    let frames: Vec<_> = DIAL.images.iter().map(Picture::samples).collect();
    write(&folder.join("frames.raw"), frames.concat());
    folder
}
