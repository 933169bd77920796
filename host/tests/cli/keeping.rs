//! Nothing is lost, and nothing past a limit is tried.

use std::fs::File;

use tpca::header::MAX_MODEL_BYTES;
use tpca_host::Model;

use crate::desk::{Desk, FRAMES, PHOTO};

#[test]
fn an_input_is_never_replaced() {
    let desk = Desk::new();
    let before = ["photo.png", "meter.tpcm", "frames/0000.png"].map(|name| desk.read(name));
    desk.run("ln -s photo.png link.png; tpca encode photo.png -o a.tpca");
    for command in [
        "encode photo.png -o photo.png",
        "encode photo.png -o later/../photo.png",
        "encode photo.png -o link.png",
        "encode link.png -o photo.png",
        "encode -m meter.tpcm later/0040.png -o meter.tpcm",
        "decode a.tpca -o a.tpca",
        "train frames -o frames/0000.png",
        "eval photo.png --report photo.png",
    ] {
        desk.fails(&format!("tpca {command} --force"), &["is an input"]);
    }
    assert_eq!(["photo.png", "meter.tpcm", "frames/0000.png"].map(|name| desk.read(name)), before);
}

#[test]
fn originals_and_models_are_replaced_only_when_asked() {
    let desk = Desk::new();
    desk.run("tpca encode photo.png -o a.tpca; tpca decode a.tpca -o a.png");
    desk.fails("tpca decode a.tpca -o photo.png", &["did not decode", "--force"]);
    desk.fails("tpca encode photo.png -o meter.tpcm", &["another model", "--force"]);
    assert_eq!(desk.load("photo.png"), *PHOTO);

    let first = desk.read("a.png");
    desk.run("tpca encode photo.png -o a.tpca -q 5; tpca decode a.tpca -o a.png");
    assert_ne!(desk.read("a.png"), first);
    desk.run("tpca decode a.tpca -o photo.png --force");
    assert_eq!(desk.read("photo.png"), desk.read("a.png"));
}

#[test]
fn an_output_replaces_only_its_own_kind() {
    let desk = Desk::new();
    desk.run("tpca train later -o p.tpcm --method paper --dims 2 --t-scalar 1x1");
    let stack = include_bytes!("fixtures/stack.npy");
    for (command, name, own) in [
        ("export -m MODEL -o", "main.rs", &b"fn main() {}\n"[..]),
        ("export -m MODEL -o", "main.h", b"/* Mine. */\n"),
        ("features -m p.tpcm later/IMAGE -o", "frames.npy", stack),
        ("features -m p.tpcm later/IMAGE -o", "readings.csv", b"image,litres\n"),
        ("encode later/IMAGE -o", "notes.txt", b"Notes\n"),
        ("eval later/IMAGE --report", "index.html", b"<!DOCTYPE html><p>Mine"),
    ] {
        let with = |model, image| {
            format!("tpca {} {name}", command.replace("MODEL", model).replace("IMAGE", image))
        };
        desk.write(name, own);
        desk.fails(&with("meter.tpcm", "0040.png"), &[name, "--force"]);
        assert_eq!(desk.read(name), own);
        desk.run(&(with("meter.tpcm", "0040.png") + " --force"));
        let first = desk.read(name);
        desk.run(&with("p.tpcm", "0041.png"));
        assert_ne!(desk.read(name), first, "{name}");
    }
}

#[test]
fn a_stream_that_begins_as_a_bmp_does_is_still_a_stream() {
    let desk = Desk::new();
    let model = Model::read(&desk.path("meter.tpcm")).unwrap();
    let stream = [&b"BM"[..], &tpca::stream::checksum(model.fingerprint(), b"BM")].concat();
    for name in ["a.tpca", "a.bin"] {
        desk.write(name, &stream);
        desk.run(&format!("tpca encode -m meter.tpcm later/0040.png -o {name}"));
        assert_ne!(desk.read(name), stream);
    }
}

#[test]
fn a_failure_sets_the_last_result_aside() {
    let desk = Desk::new();
    desk.run("tpca encode photo.png -o s/a.tpca; tpca decode s -o back");
    desk.run("tpca encode photo.png -o packets --packet-size 2048");
    let stream = desk.read("s/a.tpca");
    desk.fails("tpca decode -m meter.tpcm s -o back", &["another model", ".old"]);
    desk.fails("tpca encode photo.png -o s/a.tpca --max-bytes 9", &["needs", ".old"]);
    desk.fails("tpca encode photo.png -o packets --packet-size 51 --max-bytes 9", &[".old"]);
    assert_eq!([desk.list("s"), desk.list("back")], [[".a.tpca.old"], [".a.png.old"]]);
    assert!(desk.list("packets").iter().all(|name| name.ends_with(".pkt.old")));
    assert_eq!(desk.read("s/.a.tpca.old"), stream);

    desk.fails("tpca encode later/0040.png -o photo.png --max-bytes 9", &["needs"]);
    assert_eq!(desk.load("photo.png"), *PHOTO);
    desk.exits(2, "tpca encode photo.png -o packets --packet-size 2049");
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    let desk = Desk::new();
    desk.run("touch private; chmod 600 private; ln -s private link; tpca encode photo.png -o link");
    assert!(desk.run("test -s private; test -L link; ls -l private").starts_with("-rw-------"));
}

#[test]
fn two_inputs_are_not_merged_into_one_output() {
    let desk = Desk::empty();
    for (name, frame) in ["in/a.png", "in/A.jpg", "in/b.png", "too/b.png"].iter().zip(&*FRAMES) {
        desk.save(name, frame);
    }
    desk.fails("tpca encode in -o s", &["in/a.png", "in/A.jpg", "neither"]);
    assert_eq!(desk.list("s"), ["b.tpca"]);
    desk.fails("tpca encode in/b.png too -o t", &["in/b.png", "too/b.png"]);
    assert!(desk.list("t").is_empty());
}

#[test]
fn a_failed_or_killed_write_keeps_the_old_file() {
    let desk = Desk::empty();
    desk.save("photo.png", &PHOTO);
    desk.write("out/a.tpca", b"\x37old");
    let command = "ulimit -c 0; ulimit -f 1; tpca encode photo.png -o out/a.tpca -q 90";
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    desk.fails(&format!("trap '' XFSZ; {command}"), &["cannot write out/a.tpca"]);
    assert_eq!(desk.list("out"), [".a.tpca.old"]);
    desk.run("mv out/.a.tpca.old out/a.tpca");
    assert_eq!(desk.run(&format!("{command} || kill -l $?")).trim(), "XFSZ");
    assert_eq!(desk.read("out/a.tpca"), b"\x37old");
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_work() {
    let desk = Desk::new();
    for command in ["train frames -o", "eval later --report", "paper --report", "demo -o"] {
        let printed = desk.exits(1, &format!("tpca {command} photo.png/below/out"));
        assert!(printed.err.starts_with("error: cannot write photo.png/"), "{}", printed.err);
        assert_eq!((printed.err.lines().count(), printed.out.as_str()), (1, ""));
    }
}

#[test]
fn standard_output_gets_the_output_alone() {
    let desk = Desk::new();
    desk.run("tpca encode photo.png -o a.tpca; tpca decode a.tpca -o a.png");
    let printed = desk.exits(0, "tpca encode photo.png -o /dev/stdout | cmp - a.tpca");
    assert!(printed.err.contains("PSNR"), "{}", printed.err);
    desk.run("echo kept > log; tpca decode a.tpca -o /dev/stdout >> log");
    assert_eq!(desk.read("log"), [b"kept\n".to_vec(), desk.read("a.png")].concat());
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_past_a_limit_is_refused_in_little_memory() {
    let desk = Desk::empty();
    let sparse = |name, length| File::create(desk.path(name)).unwrap().set_len(length).unwrap();
    sparse("long.jpg", (1 << 30) + 1);
    sparse("long.tpca", (1 << 30) + 1);
    sparse("long.tpcm", MAX_MODEL_BYTES as u64 + 1);
    desk.write("wide.ppm", b"P6 60000 60000 255 ");
    desk.write("many.idx", b"\0\0\x08\x03\0\x01\0\0\0\0\x20\0\0\0\x20\0");
    for (command, why) in [
        ("encode long.jpg -o x", "over the limit"),
        ("decode long.tpca -o x", "over the limit"),
        ("encode -m long.tpcm wide.ppm -o x", "over the limit"),
        ("encode wide.ppm -o x", "1 to 8192"),
        ("train many.idx -o x", "over the limit"),
    ] {
        // Each thread reserves address space, whatever the input.
        desk.fails(&format!("ulimit -v 262144; RAYON_NUM_THREADS=2 tpca {command}"), &[why]);
    }
}
