//! Folders, programs and firmware.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tpca_host::verify::{Core, Device, Firmware, Options, Report, verify};
use tpca_host::{Model, Picture};

/// A file of the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder that lasts from one run of the tests to the next, so that builds in it are quick.
pub fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("device").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Writes a file, unless it is so already.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    if fs::read(path).ok().as_deref() != Some(contents.as_ref()) {
        fs::write(path, contents).unwrap();
    }
}

/// Runs a program, and returns what it prints or, if it fails, all that it has said.
pub fn try_run(command: &mut Command) -> Result<String, String> {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/setup"));
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    if output.status.success() { Ok(out) } else { Err(format!("{command:?} failed:\n{out}{err}")) }
}

pub fn run(command: &mut Command) -> String {
    try_run(command).unwrap_or_else(|error| panic!("{error}"))
}

/// The fenced blocks in this language on a page of the manual.
pub fn examples(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(project(page)).unwrap();
    let blocks = page.split("```").skip(1).step_by(2);
    let blocks = blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let blocks: Vec<_> = blocks.map(str::to_owned).collect();
    assert!(!blocks.is_empty(), "the page has no {language}");
    blocks
}

pub fn firmware(core: Core, model: &Model) -> Firmware {
    Firmware::build_in(&folder("cache"), core, model, false).unwrap()
}

/// Checks `images` in the emulator, and insists on the host's results and on the reference's.
pub fn emulate(core: Core, model: &Model, options: Options, images: &[Picture]) -> Report {
    let firmware = Firmware::build_in(&folder("cache"), core, model, options.remember.is_some());
    let device = Device::boot(firmware.unwrap()).unwrap();
    let report = verify(model, device, options, images);
    let report = report.unwrap_or_else(|error| panic!("{model:?}, {options:?}: {error:#}"));
    assert!(report.total.identical && report.passed, "{model:?}, {options:?}:\n{report}");
    report
}

/// The message of an error, with its causes.
pub fn complaint<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("it should have failed"))
}
