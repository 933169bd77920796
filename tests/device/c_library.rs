//! The C library, linked by CMake and GCC, on the emulated Cortex-M4.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tpca_host::verify::{Core, Options};
use tpca_host::{Kernel, Model, Picture, Rate, export};

use crate::scenes::{BUILT_IN, DIAL, PAPER, camera_log, hex, stored};
use crate::tools::{emulate, examples, folder, project, run, write};

/// Builds the example and `check.c`, with these options for CMake.
fn build(name: &str, options: &[String]) -> PathBuf {
    let folder = folder(name);
    for (name, scene) in [("meter", &DIAL), ("any", &BUILT_IN), ("digits", &PAPER)] {
        write(&folder.join(format!("{name}.h")), export::c(&scene.model, name));
    }
    let frames: Vec<_> = DIAL.images.iter().map(Picture::samples).collect();
    write(&folder.join("frames.raw"), frames.concat());
    let cmake = || Command::new("cmake");
    run(cmake()
        .current_dir(&folder)
        .arg(project("tests/device/c"))
        .arg("--toolchain")
        .arg(project("c/example/cortex-m4.cmake"))
        .arg(format!("-DTABLES={}", folder.display()))
        .args(options));
    run(cmake().arg("--build").arg(&folder));
    folder
}

/// The library with every stage.
static WHOLE: LazyLock<PathBuf> = LazyLock::new(|| build("c", &[]));
/// The library with the stages of the dial's model alone, as Rust's firmware has.
static TRIMMED: LazyLock<PathBuf> = LazyLock::new(|| {
    build("c-trimmed", &[format!("-DTPCA_PARTS={}", DIAL.model.codec().unwrap().parts())])
});

fn emulate_c(folder: &Path, program: &str, arguments: &str) -> String {
    run(Command::new("qemu-system-arm")
        .current_dir(folder)
        .args("-machine mps2-an386 -icount shift=7 -display none -serial none".split(' '))
        .args(["-semihosting", "-kernel", program, "-append", arguments]))
}

/// What `check.c` prints, by name.
fn results(folder: &Path, arguments: &str) -> HashMap<String, String> {
    let printed = emulate_c(folder, "check", arguments);
    let lines = printed.lines().map(|line| line.split_once(' ').unwrap());
    lines.map(|(name, hex)| (name.to_owned(), hex.to_owned())).collect()
}

#[test]
fn the_example_sends_the_packets_that_rust_does() {
    assert_eq!(emulate_c(&WHOLE, "example/camera", ""), camera_log(&DIAL.images));
}

#[test]
fn headers_that_version_1_exported_still_work() {
    let printed = emulate_c(&stored::path(""), WHOLE.join("stored").to_str().unwrap(), "");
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
fn every_function_gives_rust_s_bytes() {
    let (results, image) = (results(&WHOLE, "everything"), &DIAL.images[0]);
    let expect = |name: &str, bytes: &[u8]| assert_eq!(results[name], hex(bytes), "{name}");
    let stream_of = |model: &Model, image, rate| model.encode(image, rate).unwrap();

    let stream = stream_of(&DIAL.model, image, Rate::default());
    let picture = DIAL.model.decode(&stream).unwrap().picture;
    let features = DIAL.model.features(image).unwrap().into_iter();
    expect("stream", &stream);
    expect("picture", picture.samples());
    expect("tiles", picture.samples());
    expect("fitted", &stream_of(&DIAL.model, image, Rate::MaxBytes(200)));
    expect("features", &features.flat_map(|f| (f as i32).to_le_bytes()).collect::<Vec<_>>());
    expect("strips", &stream_of(&BUILT_IN.model, image, Rate::default()));

    let Kernel::Paper(paper) = PAPER.model.kernel() else { unreachable!() };
    let corner = Picture::from_frame(image.frame().window(0, 0, 28, 28).unwrap(), false);
    let stream = stream_of(&PAPER.model, &corner, Rate::default());
    let (features, mut picture) = (PAPER.model.features(&corner).unwrap(), corner.clone());
    paper.reconstruct(&features, picture.frame_mut()).unwrap();
    expect("paper_stream", &stream);
    expect("paper_packet", &stream);
    expect("paper_picture", PAPER.model.decode(&stream).unwrap().picture.samples());
    expect("paper_features", &features.iter().flat_map(|f| f.to_le_bytes()).collect::<Vec<_>>());
    expect("paper_reconstruction", picture.samples());
}

#[test]
fn c_takes_at_most_3_percent_more_instructions_than_rust() {
    let results = results(&TRIMMED, "");
    let rust = emulate(Core::CORTEX_M4, &DIAL.model, Options::default(), &DIAL.images[..1]).total;
    for (name, rust) in [
        ("encode_instructions", rust.encode_instructions.unwrap()),
        ("decode_instructions", rust.decode_instructions.unwrap()),
    ] {
        let c = u64::from(u32::from_str_radix(&results[name], 16).unwrap().swap_bytes());
        println!("{name}: {c} in C, {rust} in Rust");
        assert!((rust / 2..=rust * 103 / 100).contains(&c), "{name}: {c} in C, {rust} in Rust");
    }
}

#[test]
fn the_library_is_built_and_linked_for_the_other_targets() {
    let libraries = run(Command::new("rustc").args(["--print", "target-libdir"]));
    let linker = Path::new(libraries.trim()).with_file_name("bin").join("rust-lld");
    let (folder, library) = (folder("c-targets"), "release/libtpca.a");
    let cores = [Core::CORTEX_M0, Core::CORTEX_M33, Core::RISCV32].map(|core| core.target);
    for target in cores.into_iter().chain(["thumbv7em-none-eabi"]) {
        run(Command::new("cargo")
            .current_dir(project("c"))
            .env_remove("RUSTFLAGS")
            .args(["build", "--release", "--locked", "--target", target, "--target-dir"])
            .arg(&folder));
        // Without --gc-sections, every function has to find all that it calls.
        run(Command::new(&linker).current_dir(folder.join(target)).args([
            "-flavor",
            "gnu",
            "--entry=tpca_encode",
            "--fatal-warnings",
            library,
        ]));
    }
}
