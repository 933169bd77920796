//! The same picture gives the same result however it was saved, or a message that says why not.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use tpca::view::Range;
use tpca_host::files::{self, Background, ImageFiles, ReadOptions};
use tpca_host::{Distortion, Images, Picture};

use crate::desk::{Desk, assert_says};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/fixtures").join(name)
}

/// What every fixture shows.
fn pattern(colour: bool) -> Picture {
    let pixels = (0..7).flat_map(|y| (0..10).map(move |x| (20 * x + 9 * y + 3, 30 * y)));
    match colour {
        true => Picture::rgb(10, 7, pixels.flat_map(|(a, b)| [a, 255 - a, b]).collect()),
        false => Picture::grey(10, 7, pixels.map(|(a, _)| a).collect()),
    }
    .unwrap()
}

fn open(path: &Path) -> ImageFiles {
    ImageFiles::open(&[path], ReadOptions::default()).unwrap()
}

/// Reads `bytes` as a file called `name`.
fn read(name: &str, bytes: &[u8], options: ReadOptions) -> Result<Picture, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    ImageFiles::open(&[path], options).unwrap().load(0).map_err(|error| format!("{error:#}"))
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], why: &str) {
    let error = read(name, bytes, ReadOptions::default()).unwrap_err();
    assert!(error.contains(name) && error.contains(why), "{error}");
}

fn idx(shape: &[u32], samples: &[u8]) -> Vec<u8> {
    let shape_bytes = shape.iter().flat_map(|length| length.to_be_bytes());
    [0, 0, 8, shape.len() as u8].into_iter().chain(shape_bytes).chain(samples.to_vec()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_lossless_form_gives_the_same_picture() {
    for (folder, colour) in [("grey", false), ("colour", true)] {
        let images = open(&fixture(folder));
        assert_eq!(images.count(), fs::read_dir(fixture(folder)).unwrap().count());
        for index in 0..images.count() {
            assert_eq!(images.load(index).unwrap(), pattern(colour), "{}", images.label(index));
        }
    }
}

#[test]
fn jpegs_are_upright_however_they_were_coded() {
    let [baseline, progressive, turned] = ["baseline", "progressive", "turned"]
        .map(|name| open(&fixture(&format!("jpeg/{name}.jpg"))).load(0).unwrap());
    assert_eq!(baseline, progressive);
    for picture in [baseline, turned] {
        assert!(Distortion::between(&pattern(true), &picture).psnr() > 45.0);
    }
}

#[test]
fn the_bytes_tell_the_format_and_not_the_extension() {
    let bmp = fs::read(fixture("colour/plain.bmp")).unwrap();
    assert_eq!(read("a.jpg", &bmp, ReadOptions::default()), Ok(pattern(true)));
}

#[test]
fn what_would_lose_something_is_refused_by_name() {
    for (name, why) in [
        ("deep.png", "16-bit"),
        ("float.tif", "floating-point"),
        ("float.npy", "floating-point"),
        ("dark.tif", "16-bit, from 3 to 237"),
        ("negative.npy", "outside 0 to 255, from -"),
        ("animated.gif", "several pictures"),
        ("animated.png", "several pictures"),
        ("animated.webp", "several pictures"),
        ("pages.tif", "several pictures"),
        ("transparent.png", "--background"),
    ] {
        assert_refused(name, &fs::read(fixture("refused").join(name)).unwrap(), why);
    }
}

#[test]
fn a_camera_s_odd_files_give_the_control_s_picture() {
    let load = |name: &str| open(&fixture("camera").join(name)).load(0).unwrap();
    for (name, control) in [
        ("no-end-marker.jpg", "control.jpg"),
        ("dummy-bytes-first.jpg", "control.jpg"),
        ("ten-bit.pgm", "control-grey.png"),
    ] {
        assert_eq!(load(name), load(control), "{name}");
    }
}

#[test]
fn a_camera_s_damaged_and_unsupported_files_are_named() {
    for (name, why) in [
        ("bytes-lost.jpg", "the JPEG is damaged"),
        ("cut-then-end-marker.jpg", "cut short"),
        ("cut-then-next-frame.jpg", "cut short"),
        ("five-frames.mjpeg", "ffmpeg -i"),
        ("palette.tif", "with a palette"),
        ("tiled-planar.tif", "tiled planar"),
    ] {
        assert_refused(name, &fs::read(fixture("camera").join(name)).unwrap(), why);
    }
    assert_refused("a.mp4", b"\0\0\0\x20ftypisom", "ffmpeg -i");
}

#[test]
fn a_range_says_how_bright_deep_samples_are() {
    let range = Range::counts(0, 255);
    let options = ReadOptions { range, ..Default::default() };
    let dark = fs::read(fixture("refused/dark.tif")).unwrap();
    assert_eq!(read("a.tif", &dark, options), Ok(pattern(false)));
    let error = read("a.png", &files::png(&pattern(false)), options).unwrap_err();
    assert!(error.contains("the samples are 8-bit"), "{error}");
}

#[test]
fn many_failures_with_one_cause_give_one_message() {
    let desk = Desk::empty();
    (0..40).for_each(|number| desk.write(&format!("in/{number}.png"), b""));
    desk.write("in/other.png", b"text");
    for command in ["encode in -o out", "train in -o m.tpcm"] {
        let printed = desk.exits(1, &format!("tpca {command}")).err;
        assert_says(
            &printed,
            &["in/0.png: the file is empty", "39 more: in/1.png", "in/other.png"],
        );
        assert_eq!(printed.lines().count(), 4, "{printed}");
    }
}

#[test]
fn a_file_cut_anywhere_gives_the_whole_picture_or_an_error() {
    for folder in ["grey", "colour", "jpeg"] {
        for entry in fs::read_dir(fixture(folder)).unwrap() {
            let path = entry.unwrap().path();
            let (whole, bytes) = (open(&path).load(0).unwrap(), fs::read(&path).unwrap());
            let name = path.file_name().unwrap().to_str().unwrap();
            // Nothing tells a text PGM's last number from the start of it.
            let end = bytes.len() - if name == "text.pgm" { 3 } else { 0 };
            for length in 0..end {
                if let Ok(picture) = read(name, &bytes[..length], ReadOptions::default()) {
                    assert_eq!(picture, whole, "{folder}/{name} cut to {length}");
                }
            }
        }
    }
}

#[test]
fn what_is_under_transparent_pixels_does_not_show() {
    let bytes = fs::read(fixture("refused/transparent.png")).unwrap();
    for (background, level) in [(Background::Black, 0), (Background::White, 255)] {
        let options = ReadOptions { background: Some(background), ..Default::default() };
        let mut expected = pattern(false);
        expected.samples_mut().chunks_mut(10).for_each(|row| row[5..].fill(level));
        assert_eq!(read("a.png", &bytes, options), Ok(expected));
    }
}

#[test]
fn arrays_hold_many_images() {
    let images = open(&fixture("stack.npy"));
    assert_eq!(images.count(), 3);
    assert!(images.label(2).ends_with("stack.npy[2]"));
    let mut halved = pattern(true);
    halved.samples_mut().iter_mut().for_each(|sample| *sample /= 2);
    assert_eq!(images.load(2).unwrap(), halved);

    let desk = Desk::empty();
    let samples: Vec<u8> = (0..240).collect();
    for (name, range) in [("a.idx.gz", 0..120), ("b.idx.gz", 120..240)] {
        desk.write(name, &gzip(&idx(&[12, 2, 5], &samples[range])));
    }
    desk.write("labels-idx1-ubyte", &idx(&[12], &[0; 12]));
    let images = open(&desk.path(""));
    assert_eq!(images.count(), 24);
    assert_eq!(images.load(13).unwrap().samples(), &samples[130..140]);
    desk.run("tpca encode . -o streams");
    assert_eq!(desk.list("streams")[13], "b-01.tpca");
}

#[test]
fn headers_that_claim_too_much_are_refused() {
    assert_refused("a.pgm", b"P5 8193 1 255 ", "1 to 8192");
    assert_refused("a.idx", &idx(&[1, 9000, 9000], &[]), "1 to 8192");
    assert_refused("a.idx", &idx(&[u32::MAX, 28, 28], &[]), "4294967295 images");
    assert_refused("a.idx.gz", &gzip(&idx(&[900, 8000, 8000], &[])), "over the limit");
    assert_refused("a.idx.gz", &gzip(&idx(&[9, 8000, 8000], &[])), "cut short");
    assert_refused("a.idx", &idx(&[1, 5, 5], &[0; 50]), "goes on after");
    assert_refused("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "over the limit");
    assert_refused("a.png", b"", "empty");
}

#[test]
fn folders_give_their_frames_in_time_order_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let frames = ["day 2/Frame9.PNG", "day 2/frame010.png", "day 2/frame11.é.Png", "day 10/1.png"];
    let clutter = ["Thumbs.db", ".DS_Store", "day 2/._Frame9.PNG", "notes.txt", ".git/a.png"];
    for name in frames.iter().chain(&clutter) {
        files::write_whole(&folder.path().join(name), &files::png(&pattern(false))).unwrap();
    }
    let images = open(folder.path());
    let names: Vec<_> = (0..images.count()).map(|index| images.label(index)).collect();
    assert_eq!(names, frames.map(|name| folder.path().join(name).display().to_string()));
}

#[test]
fn dumps_are_read_in_the_layout_that_is_named() {
    let red_then_blue: [(&str, &[u8]); 4] = [
        ("rgb565be", &[0xf8, 0, 0, 0x1f]),
        ("RGB565-LE", &[0, 0xf8, 0x1f, 0]),
        ("rgb888", &[255, 0, 0, 0, 0, 255]),
        ("bgr888", &[0, 0, 255, 255, 0, 0]),
    ];
    let raw = |text: &str| ReadOptions { raw: Some(text.parse().unwrap()), ..Default::default() };
    for (format, bytes) in red_then_blue {
        let picture = read("a.raw", bytes, raw(&format!("{format}:2x1"))).unwrap();
        assert_eq!(picture.samples(), [255, 0, 0, 0, 0, 255], "{format}");
    }
    for (layout, bytes) in [("yuyv:2x1", [9, 128, 70, 128]), ("uyvy:2x1", [128, 9, 128, 70])] {
        assert_eq!(read("a", &bytes, raw(layout)).unwrap().samples(), [9, 70]);
    }
    let error = read("a.raw", &[0; 4], raw("grey:2x1")).unwrap_err();
    assert!(error.contains("has 4 bytes") && error.ends_with("has 2"), "{error}");
}

#[test]
fn a_crop_is_a_window_inside_the_picture() {
    let crop = |text: &str| {
        let options = ReadOptions { crop: Some(text.parse().unwrap()), ..Default::default() };
        read("a.png", &files::png(&pattern(false)), options)
    };
    assert_eq!(crop("2x2+8+5").unwrap().samples(), [208, 228, 217, 237]);
    assert!(crop("2x2+9+5").unwrap_err().contains("outside the 10×7 frame"));
}
