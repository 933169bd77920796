//! Models with a view, through every command: regions, scale, grey, and deep sensors.

use tpca::Size;
use tpca_host::samples::Dial;

use crate::desk::{Desk, assert_says};

/// A `.npy` file of frames of 32×24.
fn stack(dtype: &str, count: usize, samples: Vec<u8>) -> Vec<u8> {
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({count}, 24, 32), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), &samples].concat()
}

/// The temperature of a sample of a stack: a wall at 20 °C, and a pipe that warms up to 60 °C.
fn celsius(at: usize) -> f32 {
    let (frame, x, y) = (at / 768, at % 32, at / 32 % 24);
    if (8..16).contains(&y) && x > 4 { 41.0 + frame as f32 } else { 20.0 }
}

fn floats(file: &[u8]) -> Vec<f32> {
    file[128..].as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

#[test]
fn every_command_takes_the_whole_frame_of_a_model_with_a_view() {
    let (desk, dial) =
        (Desk::empty(), Dial::new(Size { width: 160, height: 120, colour: true }, 1));
    (0..8).for_each(|number| desk.save(&format!("frames/{number}.png"), &dial.frame(number)));
    desk.save("now.png", &dial.frame(8));
    let flags = "--region 60x60+50+34 --region 16x16+0+0 --scale 2 --grey --strips";
    let trained = desk.run(&format!("tpca train frames -o m.tpcm {flags}"));
    assert_says(&trained, &["160×120 grey", "16x16+0+0, 64x64+48+32", "80×60"]);
    let info = desk.json("tpca info m.tpcm --json");
    assert_eq!((&info["width"], &info["view"]["picture_width"]), (&160.into(), &80.into()));

    let encoded = desk.exits(0, "tpca encode -m m.tpcm now.png -o now.tpca --psnr 36");
    assert_says(&encoded.err, &["colour is lost from now.png"]);
    desk.run("tpca decode -m m.tpcm now.tpca -o back.png");
    let back = desk.load("back.png");
    assert_eq!(back.size(), Size { width: 80, height: 60, colour: false });
    assert!(back.samples()[8..80] == [0; 72] && back.samples()[..8] != [0; 8]);

    desk.run("tpca encode -m m.tpcm now.png -o sent/ --psnr 36 --packet-size 20");
    desk.run("tpca decode -m m.tpcm --packets sent/ -o received.png");
    assert_eq!(desk.load("received.png"), back);

    desk.run("tpca eval -m m.tpcm now.png --report report.html");
    assert_says(&desk.text("report.html"), &["Regions", "64x64+48+32"]);
    for format in ["rgb565be", "yuyv-limited --strips", "nv12 --strips", "bayer-grbg"] {
        desk.run(&format!("tpca verify -m m.tpcm now.png --pixel-format {format}"));
    }
    desk.run("tpca export -m m.tpcm -o m.h");
    assert_says(&desk.text("m.h"), &["M_WIDTH 160", "M_PICTURE_WIDTH 80", "M_STRIP_ROWS 16"]);
}

#[test]
fn a_thermal_camera_s_degrees_come_back_and_its_faults_are_counted() {
    let desk = Desk::empty();
    let mut values: Vec<_> = (0..20 * 768).map(celsius).collect();
    values[768..768 + 30].fill(f32::NAN);
    values[5 * 768..5 * 768 + 8].fill(2000.0);
    desk.write("t.npy", &stack("<f4", 20, values.iter().flat_map(|v| v.to_le_bytes()).collect()));

    let faults = ["8 above it, 0 below it and 30 NaN, in t.npy[1], t.npy[5]"];
    assert_says(&desk.exits(0, "tpca train t.npy -o t.tpcm").err, &faults);
    assert_eq!(desk.json("tpca info t.tpcm --json")["view"]["range"], "15.00:65.00");
    assert_says(&desk.exits(0, "tpca encode -m t.tpcm t.npy -o s/ -q 90").err, &faults);
    // The second time, it replaces its own output.
    desk.run("tpca encode -m t.tpcm t.npy -o s/ -q 70; tpca decode -m t.tpcm s/ -o back/");
    desk.run("tpca encode -m t.tpcm t.npy -o s/ -q 90; tpca decode -m t.tpcm s/ -o back/");
    for frame in [5, 19] {
        let back = floats(&desk.read(&format!("back/t-{frame:02}.npy")));
        assert_eq!(back.len(), 768);
        for (decoded, value) in back.iter().zip(&values[frame * 768..]) {
            assert!((decoded - value.min(65.0)).abs() < 1.5, "{value} is {decoded}");
        }
    }
    desk.run("tpca verify -m t.tpcm back/t-19.npy; tpca decode -m t.tpcm s/t-19.tpca -o look.png");
    assert!(desk.load("look.png").samples()[0].abs_diff(25) < 5);
    desk.fails("tpca decode -m t.tpcm s/t-19.tpca -o t.npy", &["--force"]);
    desk.fails("tpca encode -m t.tpcm t.npy -o s/ --range 0:100", &["15.00:65.00"]);
    desk.fails("tpca encode -m t.tpcm look.png -o s/", &["8-bit", "15.00:65.00"]);
}

#[test]
fn a_day_one_camera_s_counts_come_back_in_a_16_bit_png() {
    let desk = Desk::empty();
    let counts = (0..768).map(|at| (100.0 * (273.15 + celsius(at))) as u16);
    desk.write("dump.raw", &counts.clone().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    desk.write("same.npy", &stack("<u2", 1, counts.flat_map(u16::to_le_bytes).collect()));
    desk.run("tpca train --day-one 32x24 --range 29000:32000 -o m.tpcm");
    desk.run("tpca encode -m m.tpcm dump.raw --raw grey16be:32x24 -o dump.tpca -q 100");
    desk.run("tpca encode -m m.tpcm same.npy -o s/ -q 100; cmp dump.tpca s/same-0.tpca");
    desk.run(
        "tpca decode -m m.tpcm dump.tpca -o back.png; tpca decode -m m.tpcm dump.tpca -o back.npy",
    );
    let first = u16::from_le_bytes(*desk.read("back.npy")[128..].first_chunk().unwrap());
    assert!(first.abs_diff(29_315) < 25, "{first}");
    desk.run("tpca encode -m m.tpcm back.png -o a.tpca; tpca encode -m m.tpcm back.npy -o b.tpca");
    assert_eq!(desk.read("a.tpca"), desk.read("b.tpca"));
}

#[test]
fn limited_range_black_and_white_decode_as_black_and_white() {
    let desk = Desk::empty();
    let luma = (0..16 * 8).map(|at| if at % 16 < 8 { 16 } else { 235 });
    desk.write("yuyv.raw", &luma.clone().flat_map(|y| [y, 128]).collect::<Vec<_>>());
    desk.write("nv12.raw", &luma.chain([128; 64]).collect::<Vec<_>>());
    for format in ["yuyv", "nv12"] {
        desk.run(&format!("tpca encode {format}.raw --raw {format}-limited:16x8 -o a.tpca -q 100"));
        desk.run("tpca decode a.tpca -o a.png");
        let row = desk.load("a.png").samples()[..16].to_vec();
        assert_eq!((row[2], row[13]), (0, 255), "{format}");
    }
}
