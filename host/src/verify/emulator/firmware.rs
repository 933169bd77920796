//! Builds the runner around a model's exported tables, and keeps the result for the next time.
//!
//! ```text
//! CACHE/build/TARGET/{kernel, runner, target}    the unpacked sources, and Cargo's files
//! CACHE/firmware/HASH/{runner.elf, code.json}    one finished build
//! ```

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, bail, ensure};
use tpca::header::Kind;

use super::Core;
use super::linker::Linker;
use crate::export;
use crate::files::write_whole;
use crate::model::Model;

/// The files of the kernel and the runner.
const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The runner, built for one core and one model.
#[derive(Clone, Debug)]
pub struct Firmware {
    /// What it runs on.
    pub core: Core,
    /// The linked program.
    pub elf: PathBuf,
    /// The bytes of code that each use of the model takes: see [`Linker::code_sizes`].
    pub(in crate::verify) code: BTreeMap<String, u64>,
}

impl Firmware {
    /// Builds the firmware, unless it is in the cache: the folder `TPCA_CACHE`, or else `tpca` in
    /// the user's cache folder.
    pub fn build(core: Core, model: &Model) -> Result<Self> {
        let cache = env::var_os("TPCA_CACHE").map(PathBuf::from);
        let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("tpca")));
        let cache = cache.context("there is no cache folder to build in; set TPCA_CACHE")?;
        Self::build_in(&cache, core, model)
    }

    /// As [`Self::build`], with the cache in the given folder.
    pub fn build_in(cache: &Path, core: Core, model: &Model) -> Result<Self> {
        let (name, flash) = (core.name, core.flash_bytes as usize);
        let bytes = model.bytes().len();
        ensure!(bytes < flash, "the model takes {bytes} bytes, but {name} has {flash} of flash");

        let cache = std::path::absolute(cache)?;
        let work = cache.join("build").join(core.target);
        fs::create_dir_all(&work).with_context(|| format!("cannot make {}", work.display()))?;

        let tables = export::rust(model, "tables")?;
        // Cargo's own variables, such as CARGO_PROFILE_FIRMWARE_OPT_LEVEL, change the profile.
        let profile: BTreeMap<_, _> = env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_"))
            .collect();
        let mut hasher = DefaultHasher::new();
        (SOURCES, &tables, core, profile, rustc(&work, &["-vV"])?).hash(&mut hasher);
        let done = cache.join("firmware").join(format!("{:016x}", hasher.finish()));
        let (elf, sizes) = (done.join("runner.elf"), done.join("code.json"));
        let finished = || elf.exists() && sizes.exists();

        if !finished() {
            let lock = File::create(work.join("lock"))?;
            lock.lock()?;
            if !finished() {
                let is_paper = model.kind() == Kind::Paper;
                let library = compile(&work, core, &tables, is_paper)?;
                let tools = PathBuf::from(rustc(&work, &["--print", "target-libdir"])?);
                let linker = Linker::new(&tools, &work, core, library);
                write_whole(&elf, &linker.link(&["start"])?)?;
                write_whole(&sizes, &serde_json::to_vec(&linker.code_sizes(is_paper)?)?)?;
            }
        }
        Ok(Self { core, elf, code: serde_json::from_slice(&fs::read(sizes)?)? })
    }
}

/// Unpacks the sources into `work`, and returns the static library that they compile to.
fn compile(work: &Path, core: Core, tables: &str, is_paper: bool) -> Result<PathBuf> {
    let target = core.target;
    let libraries = rustc(work, &["--print", "target-libdir", "--target", target])?;
    ensure!(
        Path::new(&libraries).is_dir(),
        "the Rust target {target} is not installed; install it with `rustup target add {target}`"
    );

    for &(name, bytes) in SOURCES.iter().chain(&[("runner/tables.rs", tables.as_bytes())]) {
        // Cargo rebuilds what has been written to, so a file that is right is left alone.
        let path = work.join(name);
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            write_whole(&path, bytes)?;
        }
    }

    let machine = format!("--cfg=machine=\"{}\"", core.machine);
    let cpu = core.cpu.map(|cpu| format!("\x1f-Ctarget-cpu={cpu}")).unwrap_or_default();
    run(Command::new("cargo")
        .current_dir(work.join("runner"))
        .env("CARGO_ENCODED_RUSTFLAGS", machine + &cpu)
        .args(["build", "--quiet", "--profile=firmware", "--target-dir=../target"])
        .args(["--target", target])
        .args(is_paper.then_some("--features=paper")))
    .context("cannot build the firmware")?;
    Ok(work.join("target").join(target).join("firmware/libtpca_runner.a"))
}

/// Asks the compiler that Cargo will use in `folder`.
fn rustc(folder: &Path, arguments: &[&str]) -> Result<String> {
    run(Command::new("rustc").current_dir(folder).args(arguments))
}

/// Runs one of Rust's tools, and returns what it prints.
pub(super) fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = match command.output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("{program} is not installed; building firmware takes Rust, from rustup.rs")
        }
        output => output.with_context(|| format!("cannot run {program}"))?,
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed:\n{}", complaint.trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
