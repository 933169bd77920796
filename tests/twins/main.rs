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

/// Counts the lines of assembly in the kernel for the Cortex-M4, built with these features.
fn assembly_with(features: &str) -> usize {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("twins");
    let listing = folder.join(format!("kernel-{features}.ll"));
    let status = Command::new("cargo")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env_remove("RUSTFLAGS")
        .args(["rustc", "--package=tpca", "--locked", "--target=thumbv7em-none-eabihf"])
        .args(["--features", features, "--target-dir"])
        .arg(&folder)
        .args(["--", "-Copt-level=0", "-Clink-dead-code", "-Ccodegen-units=1"])
        .arg(format!("--emit=llvm-ir={}", listing.display()))
        .status();
    assert!(status.unwrap().success());
    let listing = std::fs::read_to_string(listing).unwrap();
    listing.lines().filter(|line| line.contains(" asm ") && !line.contains(" \"\", ")).count()
}

#[test]
fn the_feature_portable_leaves_out_all_assembly() {
    assert!(assembly_with("") > 20);
    assert_eq!(assembly_with("portable"), 0);
}
