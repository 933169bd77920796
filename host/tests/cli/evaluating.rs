//! `eval` and `demo`.

use serde_json::{Value, json};
use tpca_host::Picture;

use crate::desk::{Desk, FRAMES, PHOTO, assert_says};

#[test]
fn the_figures_are_those_of_encode_and_the_peers_are_at_equal_worst_tile() {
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
    let tile = "worst_tile_psnr";
    assert_eq!([&jpeg[tile], &webp[tile]], [&encoded[tile]; 2]);
    assert_eq!([&evaluation["equal"], &evaluation["refused"]], [&json!(tile), &json!(0)]);
    let [ours, jpeg, webp, less] =
        [ours, jpeg, webp, less].map(|entry| entry["bytes"].as_f64().unwrap());
    assert!(ours.max(less) < webp && webp < jpeg, "{ours} {less} {webp} {jpeg}");
}

#[test]
fn the_peers_are_at_equal_psnr_if_that_is_asked_for_or_there_is_no_scene() {
    let desk = Desk::new();
    for flags in ["-m meter.tpcm --psnr 36", ""] {
        let evaluation = desk.json(&format!("tpca eval {flags} later/004[01].png --json"));
        assert_eq!(evaluation["equal"], "psnr");
        assert_eq!(evaluation["comparison"][1]["psnr"], evaluation["psnr"]);
    }
}

#[test]
fn refused_images_are_counted_in_the_text_the_page_and_the_json() {
    let desk = Desk::new();
    for name in ["a", "b"] {
        let street = PHOTO.frame().window(0, 0, 96, 96).unwrap();
        desk.save(&format!("later/{name}.png"), &Picture::from_frame(street, false));
    }
    desk.write("later/bad.png", b"?");
    let eval = |flags: &str| desk.exits(1, &format!("tpca eval -m meter.tpcm later {flags}")).out;
    let counts = |flags: &str| {
        let figures: Value = serde_json::from_str(&eval(&format!("{flags} --json"))).unwrap();
        (["images", "refused", "failed"].map(|field| figures[field].as_u64().unwrap()), figures)
    };

    let (numbers, figures) = counts("--max-bytes 400");
    assert_eq!((numbers, &figures["refusals"][0]["image"]), ([8, 2, 1], &json!("later/a.png")));
    let needed = &figures["refusals"][0]["needed_bytes"];
    assert_eq!(counts(&format!("--max-bytes {needed}")).0, [10, 0, 1]);
    assert_eq!(counts("--max-bytes 3").0, [0, 10, 1]);

    for text in [eval("--max-bytes 400 --report r.html"), desk.text("r.html")] {
        let limit = format!("largest needs {needed} bytes");
        assert_says(&text, &["2 of the 11 images were refused", "the 8 of 11 images", &limit]);
    }
    assert_says(&desk.text("r.html"), &["later/b.png"]);
}

#[test]
fn the_page_enlarges_the_image_in_which_something_new_appears() {
    let desk = Desk::new();
    let mut picture = FRAMES[44].clone();
    picture.samples_mut().chunks_mut(96).take(14).for_each(|row| row[82..].fill(255));
    desk.save("later/lamp.png", &picture);
    desk.run("tpca eval -m meter.tpcm later --report r.html");
    let page = desk.text("r.html");
    let section = page.split("<h2>").find(|part| part.starts_with("What changed")).unwrap();
    assert_says(section, &["later/lamp.png", "Usual scene", "width=\"32\"", "% of the change"]);
}

#[test]
fn a_memory_is_evaluated_with_the_bytes_that_encode_gives_with_and_without_it() {
    let desk = Desk::new();
    let flags = "later --remember 3 --memory 2 --worst-tile 33 --json";
    let encoded = desk.json(&format!("tpca encode -o s {flags}"));
    let evaluation = desk.json(&format!("tpca eval --report r.html {flags}"));
    assert_eq!(evaluation["each"], encoded["each"]);
    assert_eq!(evaluation["comparison"][0]["bytes"], encoded["bytes_mean"]);
    let [with, without] =
        [&evaluation["each"][7]["bytes"], &evaluation["memory"]["bytes_without"][7]];
    assert!(2 * with.as_u64().unwrap() < without.as_u64().unwrap(), "{with} and {without}");
    assert_says(&desk.text("r.html"), &["Bytes over time", "with memory", "The image before"]);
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
        &["&lt;script&gt;&amp;", "&lt;i&gt;.tpcm", "SSIM against bytes", "model learned"],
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
    assert_says(&said, &["paper model", "codec model", "day one", "real water meter"]);
    assert!(said.trim_end().ends_with("tpca-demo/meter/report.html"));
    for scene in ["digits", "street", "meter"] {
        let folder = format!("tpca-demo/{scene}");
        for file in [format!("{scene}.rs"), format!("{scene}.h"), "report.html".into()] {
            assert!(desk.list(&folder).contains(&file), "{folder}/{file}");
        }
        desk.run(&format!(
            "cd {folder}; tpca encode -m {scene}.tpcm test -o s; diff -r s streams
             tpca decode -m {scene}.tpcm s -o p; diff -r p decoded"
        ));
    }
    for page in ["report", "day-one"] {
        assert_says(
            &desk.text(&format!("tpca-demo/meter/{page}.html")),
            &["Suutari", "At equal bytes"],
        );
    }
    assert_ne!(desk.json("tpca info tpca-demo/meter/meter.tpcm --json")["features"], 0);
}
