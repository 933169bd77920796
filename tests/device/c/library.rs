//! The static library.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use tpca_host::Model;
use tpca_host::verify::{Core, Options};

use super::build::{Build, CORTEX_M4, Machine, XTENSA, with_tables};
use super::coding::{Results, check_every_kind};
use crate::scenes::{DIAL, hex, stored};
use crate::tools::{emulate, examples, folder, project, run, try_run};

static WHOLE: LazyLock<Build> = LazyLock::new(|| {
    CORTEX_M4.build("c", &project("c"), &["PROGRAMS=coder;contract;maths;stored"])
});

#[test]
fn the_example_sends_the_packets_that_rust_does() {
    let folder = folder("c-example");
    run(Command::new("cmake")
        .current_dir(&folder)
        .arg(project("c/example"))
        .args(["--toolchain".into(), project("c/example/cortex-m4.cmake")]));
    run(Command::new("cmake").arg("--build").arg(&folder));
    super::node::check(CORTEX_M4, &folder.join("camera"));
}

#[test]
fn headers_that_version_1_exported_still_work() {
    let printed = run(&mut WHOLE.command("stored", &stored::path("")));
    let line = |kind: &str| {
        let read = |name| fs::read(stored::path(kind).join(name)).unwrap();
        let decoded = Model::new(read("model.tpcm")).unwrap().decode(&read("usual.tpca")).unwrap();
        format!("{kind} {}\n", hex(decoded.picture.samples()))
    };
    assert_eq!(printed, ["built-in", "filter-and-bases", "pixels", "paper"].map(line).concat());
}

#[test]
fn the_manual_shows_the_example_s_cmake() {
    let example = fs::read_to_string(project("c/example/CMakeLists.txt")).unwrap();
    let shown = examples("docs/c.md", "cmake").concat().replace("path/to/tpca/c", "..");
    assert!(example.contains(&shown));
}

#[test]
fn the_header_s_promises_hold() {
    assert_eq!(WHOLE.run("contract"), "");
}

#[test]
fn every_kind_of_model_gives_rust_s_bytes_with_no_unaligned_access_to_the_frame() {
    check_every_kind(&WHOLE, true);
}

#[test]
fn with_no_unaligned_access_in_the_flags_there_is_none_at_all() {
    let flags = "-mcpu=cortex-m4 -mfloat-abi=hard -mno-unaligned-access";
    let build =
        Machine { flags, ..CORTEX_M4 }.build("c-strict", &project("c"), &["PROGRAMS=coder"]);
    check_every_kind(&build, true);
}

#[test]
fn c_takes_at_most_3_percent_more_instructions_than_rust() {
    let parts = format!("TPCA_PARTS={}", DIAL.model.codec().unwrap().parts());
    let build = CORTEX_M4.build("c-trimmed", &project("c"), &["PROGRAMS=coder", &parts]);
    let results = Results::of(&build, &DIAL.model, &DIAL.images[0], false);
    let rust = emulate(Core::CORTEX_M4, &DIAL.model, Options::default(), &DIAL.images[..1]).total;
    for (call, rust) in [("encode", rust.encode_instructions), ("decode", rust.decode_instructions)]
    {
        let (c, rust) = (u64::from(results.cost(call).unwrap().instructions), rust.unwrap());
        assert!((rust / 2..=rust * 103 / 100).contains(&c), "{call}: {c} in C, {rust} in Rust");
    }
}

fn assert_exports_only_the_header(build: &Build) {
    let header = fs::read_to_string(project("c/include/tpca.h")).unwrap();
    let exports = build.exports();
    assert!(exports.iter().any(|name| name == "tpca_encode"));
    for name in exports {
        assert!(name.starts_with("tpca_") && header.contains(&format!("{name}(")), "{name}");
    }
}

#[test]
fn it_replaces_nothing_of_the_firmware_s_own() {
    assert_exports_only_the_header(&WHOLE);
    assert_eq!(WHOLE.run("maths"), "264\n");
}

#[test]
fn two_copied_folders_link_into_a_pc_program_that_uses_libm() {
    let (copy, build) = (tempfile::tempdir().unwrap(), folder("c-pc"));
    let files = run(Command::new("git").current_dir(project("")).args(["ls-files", "c", "kernel"]));
    for file in files.lines() {
        fs::create_dir_all(copy.path().join(file).parent().unwrap()).unwrap();
        fs::copy(project(file), copy.path().join(file)).unwrap();
    }
    run(Command::new("cmake")
        .current_dir(&build)
        .args(["--fresh", "-DPROGRAMS=maths", "-DTPCA_PARTS=0"])
        .arg(format!("-DTPCA={}", copy.path().join("c").display()))
        .arg(project("tests/device/c")));
    run(Command::new("cmake").arg("--build").arg(&build));
    assert_eq!(run(&mut Command::new(build.join("maths"))), "264\n");
}

#[test]
fn the_compiler_s_flags_choose_a_target_that_links() {
    // They share a folder, so that cargo builds once for each target, and with the fewest parts.
    let folder = with_tables("c-targets");
    for (flags, target) in [
        ("-mcpu=cortex-m0plus", "thumbv6m-none-eabi"),
        ("-mcpu=cortex-m23", "thumbv6m-none-eabi"),
        ("-mcpu=cortex-m3", "thumbv7m-none-eabi"),
        ("-mcpu=cortex-m33+nodsp", "thumbv7m-none-eabi"),
        ("-mcpu=cortex-m4 -mfloat-abi=softfp -mfpu=fpv4-sp-d16", "thumbv7em-none-eabi"),
        ("-mcpu=cortex-m33 -mfloat-abi=soft", "thumbv7em-none-eabi"),
        ("-mcpu=cortex-m7 -mfloat-abi=hard", "thumbv7em-none-eabihf"),
        ("-mcpu=cortex-m33 -mfloat-abi=hard", "thumbv8m.main-none-eabihf"),
    ] {
        let mut cmake = Machine { flags, ..CORTEX_M4 }.configure(&folder, &project("c"));
        let printed = run(cmake.args(["-DPROGRAMS=maths", "-DTPCA_PARTS=0"]));
        assert!(printed.contains(&format!("tpca: building for {target}\n")), "{flags}: {printed}");
        run(Command::new("cmake").arg("--build").arg(&folder));
    }
}

#[test]
fn a_processor_that_rust_lacks_is_sent_to_the_source() {
    let complaint =
        try_run(&mut XTENSA.configure(&folder("c-unknown"), &project("c"))).unwrap_err();
    assert!(complaint.contains("tpca-c.zip"), "{complaint}");
}
