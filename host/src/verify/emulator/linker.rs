//! Links the runner's library: whole, to run it, and in parts, to measure the kernel's code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use object::{Object, ObjectSection};

use super::Core;
use super::firmware::run;
use crate::verify::Route;

pub struct Linker<'a> {
    program: PathBuf,
    work: &'a Path,
    core: Core,
    library: PathBuf,
}

impl<'a> Linker<'a> {
    /// `host_libraries` is the folder of Rust's own libraries, which has its linker next door.
    pub fn new(host_libraries: &Path, work: &'a Path, core: Core, library: PathBuf) -> Self {
        Self { program: host_libraries.with_file_name("bin").join("rust-lld"), work, core, library }
    }

    /// The ELF file of all that these functions reach.
    pub fn link(&self, roots: &[&str]) -> Result<Vec<u8>> {
        let Core { flash_origin, flash_bytes, ram_origin, ram_bytes, stack_bytes, .. } = self.core;
        let symbols = [
            ("FLASH", flash_origin),
            ("FLASH_BYTES", flash_bytes),
            ("RAM", ram_origin),
            ("RAM_BYTES", ram_bytes),
            ("STACK_BYTES", stack_bytes),
        ];
        let elf = tempfile::NamedTempFile::new_in(self.work)?.into_temp_path();
        run(Command::new(&self.program)
            .current_dir(self.work)
            .args(["-flavor", "gnu", "--gc-sections", "--nmagic", "--threads=1"])
            .args(symbols.map(|(name, value)| format!("--defsym={name}={value}")))
            .args(["--script=runner/link.x", "--entry", roots[0]])
            .args(roots.iter().map(|root| format!("--undefined={root}")))
            .arg(&self.library)
            .arg("-o")
            .arg(&elf))
        .context("cannot link the firmware")?;
        Ok(fs::read(&elf)?)
    }

    /// The bytes of code and constants, the model's aside, of each route's encoder, and of its
    /// encoder and decoder together. The key is the functions' names, joined by `+`.
    pub fn code_sizes(&self, is_paper: bool) -> Result<BTreeMap<String, u64>> {
        let routes = if is_paper { &[Route::Whole] } else { Route::ALL };
        let sets = routes.iter().map(|route| route.functions());
        let sets: Vec<_> = sets.flat_map(|both| [both[..1].to_vec(), both.to_vec()]).collect();
        sets.iter().map(|roots| Ok((roots.join("+"), self.code_size(roots)?))).collect()
    }

    fn code_size(&self, roots: &[&str]) -> Result<u64> {
        let elf = self.link(roots)?;
        let elf = object::File::parse(elf.as_slice())?;
        let code = elf.section_by_name(".code");
        Ok(code.with_context(|| format!("the runner has no function {}", roots[0]))?.size())
    }
}
