//! Running Rust's tools.

use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

/// Asks the compiler that Cargo will use in `folder`.
pub fn rustc(folder: &Path, arguments: &[&str]) -> Result<String> {
    run(Command::new("rustc").current_dir(folder).args(arguments))
}

/// Runs one of Rust's tools, and returns what it prints.
pub fn run(command: &mut Command) -> Result<String> {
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
