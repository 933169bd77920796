//! Builds the runner around a model's exported tables, and keeps the result for the next time.
//!
//! ```text
//! CACHE/build/TARGET/{kernel, runner, target}    the unpacked sources, and Cargo's files
//! CACHE/firmware/HASH/{runner.elf, runner.o}     one finished build
//! ```

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tpca::Kind;
use walkdir::WalkDir;

use super::Core;
use super::linker::Linker;
use super::tools::{run, rustc};
use crate::files::write_whole;
use crate::{Model, export};

/// The files of the kernel and the runner.
const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The runner, built for one core and one model.
#[derive(Clone, Debug)]
pub struct Firmware {
    /// What it runs on.
    pub core: Core,
    /// The linked program.
    pub elf: PathBuf,
    linker: Linker,
}

impl Firmware {
    /// Builds the firmware, with or without the code for a `memory`, unless it is in the cache.
    pub fn build(core: Core, model: &Model, memory: bool) -> Result<Self> {
        let cache = env::var_os("TPCA_CACHE").map(PathBuf::from);
        let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("tpca")));
        let cache = cache.context("there is no cache folder to build in; set TPCA_CACHE")?;
        Self::build_in(&cache, core, model, memory)
    }

    /// As [`Self::build`], with the cache in the given folder.
    pub fn build_in(cache: &Path, mut core: Core, model: &Model, memory: bool) -> Result<Self> {
        // The micro:bit has no RAM to spare, so only a model that needs more stack is given it.
        if core.stack_bytes == Core::MICROBIT.stack_bytes
            && model.codec().is_ok_and(|model| model.is_bounded())
        {
            core.stack_bytes += 2560;
        }
        let (name, flash) = (core.name, core.flash_bytes as usize);
        let bytes = model.bytes().len();
        ensure!(bytes < flash, "the model takes {bytes} bytes, but {name} has {flash} of flash");

        let cache = std::path::absolute(cache)?;
        let work = cache.join("build").join(core.target);
        fs::create_dir_all(&work).with_context(|| format!("cannot make {}", work.display()))?;

        let tables = export::rust(model, "tables");
        let feature =
            if model.kind() == Kind::Paper { Some("paper") } else { memory.then_some("memory") };
        // Cargo's own variables, such as CARGO_PROFILE_FIRMWARE_OPT_LEVEL, change the profile.
        let profile: BTreeMap<_, _> = env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_"))
            .collect();
        let mut hasher = DefaultHasher::new();
        (SOURCES, &tables, core, feature, profile, rustc(&work, &["-vV"])?).hash(&mut hasher);
        let done = cache.join("firmware").join(format!("{:016x}", hasher.finish()));
        let (elf, object) = (done.join("runner.elf"), done.join("runner.o"));
        let finished = || elf.exists() && object.exists();
        let linker = Linker::new(&work, object.clone())?;

        if !finished() {
            let lock = File::create(work.join("lock"))?;
            lock.lock()?;
            if !finished() {
                linker.keep(&compile(&work, core, &tables, feature)?)?;
                write_whole(&elf, &linker.link(core, &["start"])?)?;
            }
        }
        Ok(Self { core, elf, linker })
    }

    /// The bytes of code that firmware needs for these functions of the runner's `footprint`.
    pub(in crate::verify) fn code_size(&self, functions: &[&str]) -> Result<u64> {
        self.linker.code_size(self.core, functions)
    }
}

/// Unpacks the sources into `work`, and returns the static library that they compile to.
fn compile(work: &Path, core: Core, tables: &str, feature: Option<&str>) -> Result<PathBuf> {
    let target = core.target;
    let libraries = rustc(work, &["--print", "target-libdir", "--target", target])?;
    ensure!(
        Path::new(&libraries).is_dir(),
        "the Rust target {target} is not installed; install it with `rustup target add {target}`"
    );

    unpack(work, tables)?;

    let machine = format!("--cfg=machine=\"{}\"", core.machine);
    let cpu = core.cpu.map(|cpu| format!("\x1f-Ctarget-cpu={cpu}")).unwrap_or_default();
    run(Command::new("cargo")
        .current_dir(work.join("runner"))
        .env("CARGO_ENCODED_RUSTFLAGS", machine + &cpu)
        // An incremental build inlines less, and would give other counts.
        .env("CARGO_INCREMENTAL", "0")
        .args(["build", "--quiet", "--profile=firmware", "--target-dir=../target"])
        .args(["--target", target])
        .args(feature.map(|feature| format!("--features={feature}"))))
    .context("cannot build the firmware")?;
    Ok(work.join("target").join(target).join("firmware/libtpca_runner.a"))
}

/// Makes the sources in `work` those of this release. Cargo rebuilds whatever has been written to,
/// so a file that is right is left alone.
fn unpack(work: &Path, tables: &str) -> Result<()> {
    let files = SOURCES.iter().copied().chain([("runner/tables.rs", tables.as_bytes())]);
    let files: BTreeMap<_, _> = files.map(|(name, bytes)| (work.join(name), bytes)).collect();
    for (path, bytes) in &files {
        if fs::read(path).ok().as_deref() != Some(bytes) {
            write_whole(path, bytes)?;
        }
    }
    // A module of another release could clash with one of this.
    for entry in WalkDir::new(work.join("kernel")) {
        let path = entry?.into_path();
        if path.is_file() && !files.contains_key(&path) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
