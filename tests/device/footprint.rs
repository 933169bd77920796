//! Instructions, code and RAM: they stay near the recorded figures, and fit the smallest boards.
//!
//! `scripts/record` writes `footprint.json` again.

use std::collections::BTreeMap;
use std::{env, fs};

use tpca::PixelFormat::Rgb565Be;
use tpca_host::verify::{Core, Options};

use crate::scenes::*;
use crate::tools::{emulate, project};

/// The figures, by core, scene and name.
type Figures = BTreeMap<String, u64>;

fn measure() -> Figures {
    let colour = Options { format: Some(Rgb565Be), ..Options::default() };
    let cases = [
        ("dial", &DIAL, Options::default()),
        ("dial-strips", &DIAL_IN_STRIPS, Options { strips: true, ..colour }),
        ("street", &STREET, colour),
        (
            "street-packets",
            &STREET,
            Options { packets: Some(tpca::packet::Options::new(51)), ..colour },
        ),
        ("swaying", &SWAYING, Options::default()),
        ("digits", &DIGITS, Options::default()),
        ("built-in", &BUILT_IN, colour),
        ("paper", &PAPER, Options::default()),
    ];
    let mut figures = Figures::new();
    for core in [Core::CORTEX_M4, Core::CORTEX_M0] {
        for (scene, Scene { model, images }, options) in cases.map(|(a, b, c)| (a, &**b, c)) {
            let report = emulate(core, model, options, images);
            for (name, figure) in [
                ("encode_instructions", report.total.encode_instructions),
                ("decode_instructions", report.total.decode_instructions),
                ("flash_code", report.flash_code),
                ("flash_code_encoder", report.flash_code_encoder),
                ("ram", report.total.ram),
            ] {
                figures.insert(format!("{} {scene} {name}", core.name), figure.unwrap());
            }
        }
    }
    figures
}

/// The figures that are more than 3% over their record, or have none.
fn grown(figures: &Figures, recorded: &Figures) -> Vec<String> {
    let over = |(name, now): (&String, &u64)| match recorded.get(name) {
        Some(was) => (100 * now > 103 * was).then(|| format!("{name}: {now}, was {was}")),
        None => Some(format!("{name}: {now}, not recorded")),
    };
    figures.iter().filter_map(over).collect()
}

#[test]
fn nothing_has_grown_by_more_than_3_percent() {
    let (path, figures) = (project("tests/device/footprint.json"), measure());
    if env::var_os("TPCA_RECORD").is_some() {
        fs::write(&path, serde_json::to_string_pretty(&figures).unwrap() + "\n").unwrap();
    }
    let recorded = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let over = grown(&figures, &recorded);
    assert!(over.is_empty(), "if this is worth it, run scripts/record: {over:#?}");

    let lower = figures.iter().map(|(name, now)| (name.clone(), now * 96 / 100)).collect();
    assert_eq!(grown(&figures, &lower).len(), figures.len());
}

/// The device has one buffer, which holds the frame and then the decoded picture.
#[test]
fn the_stock_micro_bit_runs_a_scene_of_64_by_64_and_the_built_in_model_at_96_by_96() {
    assert_eq!(Core::MICROBIT.ram_bytes, 16 << 10);
    let dial =
        tpca_host::samples::Dial::new(tpca::Size { width: 64, height: 64, colour: false }, 1);
    let trained = tpca_host::train::train(&dial.frames(0..40), &Default::default(), &|_, _| {});
    let model = tpca_host::Model::new(trained.unwrap().bytes).unwrap();
    emulate(Core::MICROBIT, &model, Options::default(), &dial.frames(40..43));
    emulate(Core::MICROBIT, &BUILT_IN.model, Options::default(), &DIAL.images);
}

#[test]
fn vga_in_colour_goes_through_24_kb_of_ram_in_strips() {
    let mut core = Core::MICROBIT;
    core.ram_bytes = 24 << 10;
    // The device decodes as well, and for that it has to hold the whole stream.
    let rate = tpca_host::Rate::Psnr(32.0);
    let options = Options { format: Some(Rgb565Be), strips: true, rate, ..Options::default() };
    emulate(core, &BUILT_IN.model, options, &[dial_of(640, 480, true)]);
}
