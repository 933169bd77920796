//! Every core gives the host's bytes and pixels, for every kind of model and every way to use it.

use tpca::PixelFormat::{self, *};
use tpca::codec::{Quality, WorstTile, parts};
use tpca::packet::{self, Repair};
use tpca_host::memory::Remember;
use tpca_host::verify::{Core, Device, Options, verify};
use tpca_host::{Model, Picture, Rate};

use crate::scenes::*;
use crate::tools::emulate;

const FORMATS: [PixelFormat; 7] = [Grey, Rgb565Be, Rgb565Le, Rgb888, Bgr888, Yuyv, Uyvy];

fn at(quality: u8) -> Options {
    Options { rate: Rate::Quality(Quality::new(quality).unwrap()), ..Options::default() }
}

fn within(decibels: u8) -> Options {
    Options { rate: Rate::WorstTile(WorstTile::new(decibels).unwrap()), ..Options::default() }
}

fn in_packets(size: usize, repair: Repair) -> Options {
    Options { packets: Some(packet::Options { size, counter: 0, repair }), ..Options::default() }
}

/// Noise, and hard edges between black and white, which take the arithmetic to its limits.
fn harsh(like: &Picture) -> [Picture; 2] {
    let (mut noise, mut squares) = (like.clone(), like.clone());
    let (row, channels) = (like.width() * like.channels(), like.channels());
    for (at, sample) in noise.samples_mut().iter_mut().enumerate() {
        *sample = ((at as u32).pow(2).wrapping_mul(0x9e37_79b9) >> 24) as u8;
    }
    for (at, sample) in squares.samples_mut().iter_mut().enumerate() {
        *sample = 255 * ((at % row / channels / 3 + at / row / 5) % 2) as u8;
    }
    [noise, squares]
}

fn check_codec_models(core: Core) {
    for scene in [&DIAL, &DIAL_IN_STRIPS, &STREET, &SWAYING, &DIGITS, &BUILT_IN] {
        let check = |options, images: &[_]| emulate(core, &scene.model, options, images);
        let (images, few) = (&scene.images, &scene.images[..2]);
        for quality in [0, 45, 100] {
            check(at(quality), images);
            check(at(quality), &harsh(&images[0]));
        }
        let strips = scene.model.codec().unwrap().summary().strips;
        for decibels in [20, 45] {
            check(within(decibels), few);
            check(Options { strips, ..within(decibels) }, &harsh(&images[0]));
        }
        for format in FORMATS.map(Some) {
            check(Options { format, ..Options::default() }, few);
            if strips {
                check(Options { format, strips, ..Options::default() }, few);
            }
        }

        let limit = 2 * check(Options::default(), few).bytes_mean as usize + 100;
        let rate = Rate::MaxBytes(limit);
        for options in [Options::default(), in_packets(51, Repair::Packets(1))] {
            let report = check(Options { rate, ..options }, few);
            assert!(report.each.iter().all(|image| image.figures.bytes <= limit as u64));
        }
        let report = check(Options { rate: Rate::Psnr(33.0), ..Options::default() }, few);
        assert!(report.total.device.psnr() >= 33.0);
        check(Options { strips, ..in_packets(11, Repair::Percent(30)) }, few);
        check(in_packets(222, Repair::NONE), few);
    }
}

/// Each core has its own routines to mix pictures. The M33 has the M4's.
#[test]
fn a_memory_gives_the_host_s_streams_and_remembered_pictures() {
    let remember = Some(Remember { every: 2, pictures: 2 });
    for core in [Core::CORTEX_M4, Core::CORTEX_M0] {
        let check = |options, images: &[_]| {
            emulate(core, &Model::day_one(), Options { remember, ..options }, images)
        };
        let report = check(Options::default(), &STREET.images);
        assert!(2 * report.each[1].figures.bytes < report.each[0].figures.bytes, "{report}");
        check(within(40), &[&DIAL.images[..], &harsh(&DIAL.images[0])].concat());
        check(in_packets(51, Repair::Packets(1)), &DIAL.images);
    }
    let options = Options { remember, strips: true, ..within(28) };
    emulate(Core::CORTEX_M4, &DIAL_IN_STRIPS.model, options, &DIAL_IN_STRIPS.images);
}

/// The models that are in the field. The M33 runs the M4's code, so it is left out.
#[test]
fn stored_version_1_models() {
    for (kind, scene) in &stored::VERSION_1[1..] {
        let strips = *kind == "strips";
        let images = [&scene.pictures[..3], &harsh(&scene.pictures[0])].concat();
        for core in [Core::CORTEX_M4, Core::CORTEX_M0, Core::RISCV32] {
            let packets = Options { strips, ..in_packets(51, Repair::Packets(1)) };
            for options in [at(0), at(100), within(31), packets] {
                emulate(core, &scene.model, options, &images);
            }
        }
    }
}

fn check_odd_sizes(core: Core) {
    let sizes = [(1, 1), (15, 16), (19, 16), (17, 1), (324, 244)];
    let images = sizes.map(|(width, height)| dial_of(width, height, true));
    for (format, strips) in [(Grey, false), (Rgb565Be, true), (Yuyv, false), (Bgr888, true)] {
        let options = Options { format: Some(format), strips, ..Options::default() };
        emulate(core, &BUILT_IN.model, options, &images);
    }
}

/// The `paper` tests have the other shapes.
fn check_paper_model(core: Core) {
    let options = Options { format: Some(Rgb565Le), ..in_packets(51, Repair::Packets(2)) };
    emulate(core, &PAPER.model, options, &PAPER.images[..2]);
}

macro_rules! on_each_core {
    ($($name:ident: $core:ident),*) => {$(
        #[test]
        fn $name() {
            check_codec_models(Core::$core);
            check_odd_sizes(Core::$core);
            check_paper_model(Core::$core);
        }
    )*};
}

on_each_core!(cortex_m4: CORTEX_M4, cortex_m0: CORTEX_M0, cortex_m33: CORTEX_M33, riscv32: RISCV32);

#[test]
fn the_models_between_them_use_every_stage() {
    let scenes = [&DIAL, &DIAL_IN_STRIPS, &STREET, &SWAYING, &DIGITS, &BUILT_IN, &VIEWING];
    let stored = stored::VERSION_1.iter().map(|(_, scene)| &scene.model);
    let models = scenes.iter().map(|scene| &scene.model).chain(stored);
    let used = models.fold(0, |used, model| used | model.codec().unwrap().parts());
    assert_eq!(used | parts::MEMORY | parts::DEAD_ZONE, parts::ALL);
}

/// Host and device would agree on a picture that `verify` itself had packed wrongly.
#[test]
fn each_pixel_format_carries_the_same_picture() {
    let model = &DIAL_IN_STRIPS.model;
    let bytes = |format| {
        let options = Options { format: Some(format), ..at(40) };
        let images = &DIAL_IN_STRIPS.images;
        verify(model, Device::host(model).unwrap(), options, images).unwrap().bytes_mean
    };
    for format in &FORMATS[1..] {
        assert!(bytes(*format) < 1.5 * bytes(Rgb888), "the model does not know it as {format:?}");
    }
}
