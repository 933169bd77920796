//! `eval` and `demo`.

use crate::desk::{Desk, FRAMES, assert_says};

#[test]
fn the_figures_are_those_of_encode_and_the_peers_are_at_equal_psnr() {
    let desk = Desk::new();
    let encoded = desk.json("tpca encode -m meter.tpcm later -o s --json");
    let evaluation = desk.json("tpca eval -m meter.tpcm later --json");
    assert_eq!(evaluation["each"], encoded["each"]);
    assert_eq!(evaluation["in_training_set"], 0);

    let [ours, jpeg, webp, less] = &evaluation["comparison"].as_array().unwrap()[..] else {
        panic!()
    };
    assert_eq!([&ours["codec"], &jpeg["codec"], &webp["codec"]], ["tpca", "JPEG", "WebP"]);
    assert_eq!([&ours["bytes"], &ours["psnr"]], [&encoded["bytes_mean"], &encoded["psnr"]]);
    let sent = desk.json("tpca encode -m meter.tpcm later -o packets --packet-size 51 --json");
    assert_eq!(ours["messages"][0], sent["packets"].as_f64().unwrap() / 8.0);
    assert_eq!([&jpeg["psnr"], &webp["psnr"]], [&ours["psnr"]; 2]);
    let [ours, jpeg, webp, less] =
        [ours, jpeg, webp, less].map(|entry| entry["bytes"].as_f64().unwrap());
    assert!(ours.max(less) < webp && webp < jpeg, "{ours} {less} {webp} {jpeg}");
}

#[test]
fn the_page_is_whole_in_itself_and_names_stay_text() {
    let desk = Desk::new();
    desk.save("odd/<script>&.png", &FRAMES[40]);
    desk.write("odd/bad.png", b"?");
    desk.write("<i>.tpcm", &desk.read("meter.tpcm"));
    desk.fails("tpca eval -m '<i>.tpcm' odd --report r.html", &["odd/bad.png"]);
    let page = desk.text("r.html");
    assert_says(
        &page,
        &["&lt;script&gt;&amp;", "&lt;i&gt;.tpcm", "SSIM against bytes", "variance"],
    );
    assert!(!page.contains("<script") && !page.contains("<i>") && !page.contains("Warning"));
    assert_eq!(page.matches("src=").count(), page.matches("src=\"data:").count());
}

#[test]
fn training_images_are_noticed() {
    let desk = Desk::new();
    let printed = desk.exits(0, "tpca eval -m meter.tpcm frames/000[0-3].png --report r.html");
    assert_says(&printed.err, &["training set"]);
    assert_says(&desk.text("r.html"), &["training set"]);
}

#[test]
fn the_built_in_model_is_evaluated_on_pictures_of_any_size_and_kind() {
    let desk = Desk::new();
    desk.write("dot.pgm", b"P5 1 1 255 \x80");
    let said = desk.run("tpca eval photo.png later/0040.png dot.pgm --report r.html");
    assert_says(&said, &["JPEG 4:4:4", "WebP", "flash"]);
    desk.run("tpca eval dot.pgm --report dot.html");
    assert!(!desk.text("r.html").contains(">NaN") && !desk.text("dot.html").contains(">NaN"));
}

#[test]
fn the_demo_leaves_what_the_commands_would() {
    let desk = Desk::empty();
    let said = desk.run("tpca demo");
    assert_says(&said, &["paper model", "codec model", "synthetic", "real"]);
    assert!(said.trim_end().ends_with("tpca-demo/street/report.html"));
    for scene in ["digits", "dial", "street"] {
        let folder = format!("tpca-demo/{scene}");
        for file in [format!("{scene}.rs"), format!("{scene}.h"), "report.html".into()] {
            assert!(desk.list(&folder).contains(&file), "{folder}/{file}");
        }
        desk.run(&format!(
            "cd {folder}; tpca encode -m {scene}.tpcm test -o s; diff -r s streams
             tpca decode -m {scene}.tpcm s -o p; diff -r p decoded"
        ));
    }
    assert_says(&desk.text("tpca-demo/dial/report.html"), &["synthetic"]);
    assert_ne!(desk.json("tpca info tpca-demo/dial/dial.tpcm --json")["features"], 0);
}
