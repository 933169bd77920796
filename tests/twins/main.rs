//! Each target's own inner loops give the bits of their portable twins.

use std::path::Path;
use std::process::Command;

/// Runs `program`, on the host or in the emulator that its configuration names.
fn compare_on(target: &str) {
    let output = Command::new("cargo")
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/twins/program"))
        .env_remove("RUSTFLAGS")
        .args(["run", "--release", "--locked", "--target", target, "--target-dir"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("twins"))
        .output()
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && said.contains("the twins agree"), "{said}");
}

#[test]
fn on_the_host() {
    compare_on("host-tuple");
}

#[test]
fn on_the_cortex_m4() {
    compare_on("thumbv7em-none-eabihf");
}

#[test]
fn on_the_cortex_m0() {
    compare_on("thumbv6m-none-eabi");
}
