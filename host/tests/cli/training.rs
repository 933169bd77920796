//! `train`, for both kinds of model.

use tpca::Size;
use tpca_host::samples::Dial;
use tpca_host::{Distortion, Picture};

use crate::desk::{Desk, PHOTO, assert_says};

/// Twelve small frames in `frames/`.
fn small(colour: bool) -> (Desk, Vec<Picture>) {
    let frames = Dial::new(Size { width: 32, height: 24, colour }, 2).frames(0..12);
    let desk = Desk::empty();
    frames.iter().enumerate().for_each(|(n, frame)| desk.save(&format!("frames/{n}.png"), frame));
    (desk, frames)
}

#[test]
fn the_flags_reach_the_model() {
    let (desk, _) = small(true);
    let printed = desk.exits(0, "tpca train frames -o m.tpcm --flash 12K --strips --no-projection");
    assert!(!printed.err.is_empty(), "no progress");
    assert_says(&printed.out, &["worst tile", "wrote m.tpcm"]);
    assert!(desk.read("m.tpcm").len() <= 12 << 10);
    let model = desk.json("tpca info m.tpcm --json");
    assert_eq!([&model["channels"], &model["features"]], [&3.into(), &model["derived"]]);
    assert_eq!(model["strips"], true);
    let printed = desk.run("tpca train frames -o plain.tpcm --ram 4K");
    assert_says(&printed, &["no room to learn the scene", "--ram"]);
    desk.fails("tpca features -m plain.tpcm frames -o f.csv", &["no features"]);
    desk.fails("tpca train frames -o tiny.tpcm --flash 10", &["flash"]);
    desk.exits(2, "tpca train frames -o x.tpcm --dims 4");
    desk.exits(2, "tpca train frames -o x.tpcm --method paper --strips");
}

#[test]
fn a_different_model_is_replaced_only_when_asked() {
    let (desk, _) = small(false);
    desk.run("tpca train frames -o m.tpcm; tpca train frames -o m.tpcm");
    let first = desk.read("m.tpcm");
    desk.fails("tpca train frames/1*.png -o m.tpcm", &["only key", "--force"]);
    assert_eq!(desk.read("m.tpcm"), first);
    desk.run("tpca train frames/1*.png -o m.tpcm --force");
    assert_ne!(desk.read("m.tpcm"), first);
}

#[test]
fn clutter_and_bad_frames_leave_the_model_as_it_would_be() {
    let (desk, frames) = small(false);
    desk.run("tpca train frames -o clean.tpcm");
    desk.save("frames/3.png", &Picture::from_frame(frames[3].frame(), true));
    desk.write("frames/Thumbs.db", b"?");
    desk.write("frames/5b.png", b"?");
    desk.save("frames/00.png", &PHOTO);
    let words = ["frames/5b.png", "frames/00.png", "160×120", "without 2 of 14"];
    desk.fails("tpca train frames -o untidy.tpcm", &words);
    assert_eq!(desk.read("untidy.tpcm"), desk.read("clean.tpcm"));
    desk.fails("tpca train frames/5b.png -o x.tpcm", &["none of the images"]);
}

#[test]
fn a_paper_model_goes_through_the_same_commands() {
    let (desk, frames) = small(false);
    desk.run("tpca train frames -o p.tpcm --method paper --t-scalar 3x3 --dims 11 --tables f32");
    desk.run("tpca encode -m p.tpcm frames -o s; tpca decode -m p.tpcm s -o back");
    // Eleven directions span twelve images.
    assert!(Distortion::between(&frames[7], &desk.load("back/7.png")).psnr() > 50.0);

    let model = desk.json("tpca info p.tpcm --json");
    assert_eq!([&model["kind"], &model["t_scalar"], &model["tables"]], ["paper", "3x3", "f32"]);
    assert_eq!(model["stream_bytes"], desk.read("s/7.tpca").len());
    assert_eq!(desk.json("tpca info s/7.tpca --json")["kind"], "paper");
    desk.run("tpca features -m p.tpcm frames -o f.csv");
    assert!(desk.text("f.csv").lines().all(|row| row.split(',').count() == 1 + 9 * 11));
    desk.fails("tpca encode -m p.tpcm frames -o s --quality 50", &["no --quality"]);
    desk.fails("tpca encode -m p.tpcm frames -o s --max-bytes 20", &["needs"]);
}
