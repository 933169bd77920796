//! The source in `tpca-c.zip`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use super::build::{Build, CORTEX_M4, Machine, RISCV32, XTENSA};
use super::coding::{Results, check_every_kind, kinds};
use crate::tools::{folder, project, run};

/// The package, built and unpacked.
pub static PACKAGE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = folder("c-package");
    _ = fs::remove_dir_all(folder.join("tpca"));
    run(Command::new(project("scripts/packages/c")).arg(&folder));
    run(Command::new("cmake").current_dir(&folder).args(["-E", "tar", "xf", "tpca-c.zip"]));
    folder.join("tpca")
});

/// Stack and scratch together.
const RAM_BYTES: usize = 8 * 1024;

/// Insists on the host's results within the RAM, and returns them.
fn check(name: &str, machine: Machine) -> Vec<Results> {
    let build = machine.build(name, &PACKAGE, &["PROGRAMS=coder;contract;node"]);
    assert_eq!(build.run("contract"), "");
    assert_no_global_state(&build);
    let all = check_every_kind(&build, false);
    for ((kind, model, image), results) in kinds().iter().zip(&all) {
        let Ok(model) = model.codec() else { continue };
        let calls = ["encode", "decode", "cut", "assemble", "fit", "within", "remember"];
        let stack = calls
            .iter()
            .filter_map(|call| results.cost(call))
            .map(|cost| cost.stack_bytes as usize)
            .max()
            .unwrap();
        let scratch = model.scratch_bytes(image.size());
        println!("{name}, {kind}: {stack} bytes of stack, and {scratch} of scratch");
        assert!(stack + scratch <= RAM_BYTES, "{kind}: {stack} + {scratch} bytes");
    }
    all
}

fn assert_no_global_state(build: &Build) {
    let sizes = run(Command::new("size").arg(build.folder.join("tpca/libtpca.a")));
    let data_and_bss: Vec<_> = sizes.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(data_and_bss[1..3], ["0", "0"]);
    assert!(build.exports().iter().all(|name| name.starts_with("tpca_")));
}

/// Compares the source's instructions with those of a static library of portable Rust.
fn assert_nearly_as_fast(source: &[Results], rust: &Build) {
    let rust = check_every_kind(rust, false);
    for (((kind, ..), source), rust) in kinds().iter().zip(source).zip(&rust) {
        for (call, most) in [("encode", 1.3), ("decode", 1.35)] {
            let [c, rust] = [source, rust].map(|results| results.cost(call).unwrap().instructions);
            let ratio = f64::from(c) / f64::from(rust);
            println!("{kind}, {call}: {c} instructions in C, {rust} in Rust: {ratio:.2}");
            assert!((0.5..=most).contains(&ratio), "{kind}, {call}: {ratio:.2} times as many");
        }
    }
}

#[test]
fn xtensa_gives_the_host_s_bytes_and_runs_the_esp32_cam_s_logic() {
    check("source-xtensa", XTENSA);
    super::node::check(XTENSA, &folder("source-xtensa").join("node"));
}

#[test]
fn the_cortex_m4_gives_the_host_s_bytes_nearly_as_fast_as_portable_rust() {
    let machine = Machine { flags: "-mcpu=cortex-m4 -mfloat-abi=softfp", ..CORTEX_M4 };
    // This target has the portable routines, and the compiler may use all that the core has.
    let portable = ["PROGRAMS=coder", "TPCA_TARGET=thumbv7m-none-eabi", "TPCA_CPU=cortex-m4"];
    let rust = machine.build("c-portable", &project("c"), &portable);
    assert_nearly_as_fast(&check("source-m4", machine), &rust);
}

#[test]
fn risc_v_gives_the_host_s_bytes_nearly_as_fast_as_portable_rust() {
    let rust = RISCV32.build("c-riscv", &project("c"), &["PROGRAMS=coder"]);
    assert_nearly_as_fast(&check("source-riscv", RISCV32), &rust);
}

#[test]
fn clang_builds_it_without_warnings_and_it_gives_the_host_s_bytes() {
    // Clang compiles the library, for GCC to link.
    let object = folder("source-clang").join("tpca.o");
    run(Command::new("clang")
        .args("--target=thumbv7em-none-eabihf -mcpu=cortex-m4 -ffreestanding -O2".split(' '))
        .args("-fshort-enums -Wall -Wextra -Wpedantic -Werror -c -o".split(' '))
        .args([&object, &PACKAGE.join("src/tpca.c")]));
    let library = format!("TPCA_OBJECT={}", object.display());
    check_every_kind(
        &CORTEX_M4.build("source-clang", &PACKAGE, &["PROGRAMS=coder", &library]),
        false,
    );
}

#[test]
fn a_pc_is_told_to_use_the_static_library() {
    let mut compile = Command::new("cc");
    let complaint = crate::tools::try_run(
        compile.arg("-E").arg(PACKAGE.join("src/tpca.c")).args(["-o", "/dev/null"]),
    );
    assert!(complaint.unwrap_err().contains("link the static library"));
}
