//! `encode --remember`, and `decode` of what that writes, tried as a user would.

use crate::desk::{Desk, FRAMES, PHOTO, assert_says};
use tpca_host::Distortion;

/// With twelve of the dial's frames in `in/`.
fn desk() -> Desk {
    let desk = Desk::empty();
    FRAMES[..12].iter().zip(0..).for_each(|(frame, n)| desk.save(&format!("in/{n:04}.png"), frame));
    desk
}

#[track_caller]
fn assert_decoded(desk: &Desk, folder: &str, count: usize) {
    assert_eq!(desk.list(folder).len(), count);
    for name in desk.list(folder) {
        let original = &FRAMES[name[..4].parse::<usize>().unwrap()];
        let psnr = Distortion::between(original, &desk.load(&format!("{folder}/{name}"))).psnr();
        assert!(psnr > 32.0, "{name}: {psnr}");
    }
}

#[test]
fn remembered_pictures_save_bytes_and_decode_with_no_flag() {
    let desk = desk();
    desk.run("tpca encode in -o plain; tpca encode in -o s --remember 3 --memory 2");
    let bytes = |folder| desk.read(&format!("{folder}/0011.tpca")).len();
    assert!(2 * bytes("s") < bytes("plain"), "{} and {}", bytes("s"), bytes("plain"));
    desk.run("tpca decode s -o out; tpca decode s/0000.tpca plain/0001.tpca -o both");
    assert_says(
        &desk.run("tpca info s/0000.tpca; tpca info s/0005.tpca"),
        &["96×96", "earlier pictures"],
    );
    assert_decoded(&desk, "both", 2);
    assert_decoded(&desk, "out", 12);
    desk.run("tpca decode $(ls -r s/*) -o reversed");
    assert_decoded(&desk, "reversed", 12);
}

#[test]
fn a_stream_whose_memory_is_missing_is_refused_with_that_reason() {
    let desk = desk();
    desk.run("tpca encode in -o s --remember 3; rm s/0001.tpca s/0006.tpca");
    desk.fails("tpca decode s -o out", &["0007.tpca", "earlier pictures", "5 of 10 failed"]);
    assert_decoded(&desk, "out", 5);
    desk.fails("tpca decode s/0002.tpca -o one.png", &["earlier pictures", "the whole folder"]);
}

#[test]
fn a_log_of_packets_decodes_with_no_flag() {
    let desk = desk();
    desk.run("tpca encode in -o p --remember 1 --packet-size 51");
    desk.run(
        "for p in p/*/*; do base64 -w0 $p; echo; done >log; tpca decode --packets log -o out/",
    );
    assert_decoded(&desk, "out", 12);
}

#[test]
fn a_picture_of_another_size_fails_alone_and_bad_flags_are_refused() {
    let desk = desk();
    desk.save("in/0005.png", &PHOTO);
    desk.fails("tpca encode in -o s --remember 1", &["0005.png", "160×120", "96×96"]);
    desk.run("tpca decode s -o out");
    assert_decoded(&desk, "out", 11);
    for (flags, word) in [
        ("--remember 0", "--remember"),
        ("--memory 2", "--remember"),
        ("--remember 1 --memory 9", "1..=8"),
    ] {
        assert_says(&desk.exits(2, &format!("tpca encode in -o s {flags}")).err, &[word]);
    }
}
