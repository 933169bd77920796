//! Links the runner: whole, to run it, and in parts, to measure the kernel's code.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol};

use super::Core;
use super::tools::{run, rustc};
use crate::files::write_whole;

const SCRIPT: &[u8] = include_bytes!("../../../runner/link.x");

/// The linker that comes with Rust.
#[derive(Clone, Debug)]
pub struct Linker {
    program: PathBuf,
    /// Where the runner is kept, as one relocatable object.
    object: PathBuf,
}

impl Linker {
    pub fn new(folder: &Path, object: PathBuf) -> Result<Self> {
        let libraries = PathBuf::from(rustc(folder, &["--print", "target-libdir"])?);
        Ok(Self { program: libraries.with_file_name("bin").join("rust-lld"), object })
    }

    /// Keeps what the runner needs of its static library, which is mostly unused parts of Rust's.
    pub fn keep(&self, library: &Path) -> Result<()> {
        write_whole(&self.object, &self.run(library, ["--relocatable", "--undefined=start"])?)
    }

    /// The ELF file of all that these functions reach.
    pub fn link(&self, core: Core, roots: &[&str]) -> Result<Vec<u8>> {
        let symbols = [
            ("FLASH", core.flash_origin),
            ("FLASH_BYTES", core.flash_bytes),
            ("RAM", core.ram_origin),
            ("RAM_BYTES", core.ram_bytes),
            ("STACK_BYTES", core.stack_bytes),
        ];
        let flags = ["--gc-sections", "--nmagic", "--script=link.x"].map(str::to_owned).into_iter();
        let flags = flags
            .chain(symbols.map(|(name, value)| format!("--defsym={name}={value}")))
            .chain(roots.iter().map(|root| format!("--undefined={root}")))
            .chain([format!("--entry={}", roots[0])]);
        self.run(&self.object, flags)
    }

    /// The bytes of code and constants that these functions reach, the model's aside.
    pub fn code_size(&self, core: Core, roots: &[&str]) -> Result<u64> {
        let elf = self.link(core, roots)?;
        let elf = object::File::parse(elf.as_slice())?;
        for root in roots {
            let symbol = elf.symbol_by_name(root).filter(ObjectSymbol::is_definition);
            symbol.with_context(|| format!("the runner has no function {root}"))?;
        }
        Ok(elf.section_by_name(".code").context("the runner has no code")?.size())
    }

    fn run(&self, input: &Path, flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("link.x"), SCRIPT)?;
        run(Command::new(&self.program)
            .current_dir(&folder)
            .args(["-flavor", "gnu", "--threads=1", "--output=linked"])
            .args(flags)
            .arg(input))
        .context("cannot link the firmware")?;
        Ok(fs::read(folder.path().join("linked"))?)
    }
}
