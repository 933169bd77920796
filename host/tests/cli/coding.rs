//! `encode`, `decode`, `info` and `features`.

use tpca_host::{Distortion, Model, Picture};

use crate::desk::{Desk, FRAMES, PHOTO, assert_says};

#[test]
fn one_file_in_gives_one_file_out_and_true_figures() {
    let desk = Desk::new();
    let figures = desk.json("tpca encode photo.png -o a.tpca --quality 60 --json");
    desk.run("tpca decode a.tpca -o a.png");
    let error = Distortion::between(&PHOTO, &desk.load("a.png"));
    assert!(error.psnr() > 30.0);
    assert!((figures["psnr"].as_f64().unwrap() - error.psnr()).abs() < 1e-9);
    assert!((figures["worst_tile_psnr"].as_f64().unwrap() - error.worst_tile_psnr()).abs() < 1e-9);
    assert_eq!(figures["each"][0]["bytes"], desk.read("a.tpca").len());
    assert_eq!(figures["each"][0]["quality"], 60);
}

#[test]
fn a_folder_in_gives_a_folder_of_the_same_shape_out() {
    let desk = Desk::new();
    desk.save("later/día 2/12.30.PNG", &FRAMES[0]);
    let said = desk.run("tpca encode -m meter.tpcm later -o s && tpca decode -m meter.tpcm s -o p");
    assert_says(&said, &["9 images", "worst tile", "9 pictures", "the model fits"]);
    assert_eq!(desk.list("s/día 2"), ["12.30.tpca"]);
    assert_eq!(desk.list("p"), desk.list("later"));
    assert!(Distortion::between(&FRAMES[0], &desk.load("p/día 2/12.30.png")).psnr() > 33.0);

    desk.run("tpca encode photo.png -o new/ && tpca encode photo.png -o s");
    assert_eq!(desk.read("new/photo.tpca"), desk.read("s/photo.tpca"));
}

#[test]
fn bad_frames_are_named_and_the_others_are_done() {
    let desk = Desk::new();
    desk.write("later/cut.png", &desk.read("photo.png")[..200]);
    desk.save("later/wide.png", &PHOTO);
    let words = ["later/cut.png", "later/wide.png", "160×120", "96×96", "--crop", "2 of 10 failed"];
    desk.fails("tpca encode -m meter.tpcm later -o s", &words);
    assert_eq!(desk.list("s").len(), 8);

    desk.write("s/0041.tpca", &desk.read("s/0041.tpca")[1..]);
    desk.fails("tpca decode -m meter.tpcm s -o p", &["s/0041.tpca", "damaged"]);
    assert_eq!(desk.list("p").len(), 7);
}

#[test]
fn mistakes_are_explained() {
    let desk = Desk::new();
    desk.run("mkdir none; tpca encode photo.png -o any.tpca");
    desk.run("tpca encode -m meter.tpcm later/0040.png -o dial.tpca");
    desk.fails("tpca decode dial.tpca -o x.png", &["dial.tpca", "name that with -m"]);
    desk.fails("tpca decode -m meter.tpcm any.tpca -o x.png", &["leave out -m"]);
    desk.fails("tpca encode -m photo.png later -o x", &["photo.png: this is not a tpca model"]);
    desk.fails("tpca encode none -o x", &["none: there are no images"]);
    desk.fails("tpca encode missing.png -o x", &["missing.png"]);
    desk.fails("tpca encode later -o photo.png", &["has to be a folder"]);
    desk.fails("tpca decode any.tpca -o x.jpg", &["should end in .png"]);
    desk.fails("tpca info photo.png", &["neither"]);
    for flags in ["--quality 101", "--psnr nan", "--psnr 30 --quality 5", "--raw rgb565:9x9"] {
        desk.exits(2, &format!("tpca encode photo.png -o x {flags}"));
    }
    assert!(!desk.path("x").exists() && !desk.path("x.png").exists());
}

#[test]
fn psnr_is_reached_on_each_image_or_refused() {
    let desk = Desk::new();
    for target in [28.0, 34.5, 41.0] {
        desk.run(&format!("tpca encode -m meter.tpcm later -o s --psnr {target}"));
        desk.run("tpca decode -m meter.tpcm s -o p");
        for (number, frame) in FRAMES.iter().enumerate().skip(40) {
            let psnr = Distortion::between(frame, &desk.load(&format!("p/{number:04}.png"))).psnr();
            assert!(psnr >= target && (target < 40.0 || psnr < target + 1.0), "{psnr}");
        }
    }
    desk.fails("tpca encode photo.png -o x.tpca --psnr 90", &["90 dB cannot be reached"]);
    assert!(!desk.path("x.tpca").exists());
}

#[test]
fn a_byte_limit_is_filled_or_refused_with_one_that_would_do() {
    let desk = Desk::new();
    let said = desk.run("tpca encode photo.png -o a.tpca --max-bytes 2K");
    assert_says(&said, &["at quality", "PSNR", "worst tile"]);
    assert!((1850..=2048).contains(&desk.read("a.tpca").len()));

    let command = "tpca encode -m meter.tpcm photo.png --crop 96x96+0+0 -o b.tpca --max-bytes";
    let refusal = desk.exits(1, &format!("{command} 11")).err;
    assert!(!desk.path("b.tpca").exists());
    let needed = refusal.split("needs ").nth(1).unwrap().split(' ').next().unwrap();
    desk.run(&format!("{command} {needed}"));
}

#[test]
fn decoding_says_when_the_scene_has_changed() {
    let desk = Desk::new();
    desk.run("tpca encode -m meter.tpcm later -o usual");
    assert!(!desk.run("tpca decode -m meter.tpcm usual -o p").contains("train again"));
    desk.run("tpca encode -m meter.tpcm photo.png --crop 96x96+30+0 -o other.tpca");
    assert_says(&desk.run("tpca decode -m meter.tpcm other.tpca -o other.png"), &["train again"]);
}

#[test]
fn grey_saved_as_rgb_and_a_window_of_a_dump_give_the_same_stream() {
    let desk = Desk::new();
    desk.save("rgb.png", &Picture::from_frame(FRAMES[40].frame(), true));
    let rows = FRAMES[40].samples().chunks(96).flat_map(|row| [&[7; 3], row, &[9]].concat());
    desk.write("dumps/0.bin", &[vec![0; 200], rows.collect()].concat());
    desk.write("dumps/notes.txt", b"kitchen");
    for model in ["", "-m meter.tpcm"] {
        desk.run(&format!("tpca encode {model} later/0040.png rgb.png -o s"));
        desk.run(&format!("tpca encode {model} dumps --raw grey:100x98 --crop 96x96+3+2 -o s"));
        assert_eq!(desk.read("s/rgb.tpca"), desk.read("s/0040.tpca"));
        assert_eq!(desk.read("s/0.tpca"), desk.read("s/0040.tpca"));
    }
}

#[test]
fn pipes_work_at_both_ends() {
    let desk = Desk::new();
    desk.run("tpca encode photo.png -o a.tpca; tpca decode a.tpca -o a.png");
    desk.run("cat photo.png | tpca encode /dev/stdin -o b.tpca");
    assert_eq!(desk.read("a.tpca"), desk.read("b.tpca"));
    desk.run("mkfifo pipe; cat pipe > b.png & tpca decode a.tpca -o pipe; wait; test -p pipe");
    assert_eq!(desk.read("a.png"), desk.read("b.png"));
}

#[test]
fn info_explains_models_and_streams() {
    let desk = Desk::new();
    let model = desk.json("tpca info meter.tpcm --json");
    assert_eq!([&model["file"], &model["kind"]], ["model", "codec"]);
    assert_eq!([&model["width"], &model["channels"]], [96, 1]);
    assert_eq!(model["flash_bytes"], desk.read("meter.tpcm").len());

    desk.run("tpca encode photo.png -o a.tpca; tpca encode -m meter.tpcm later -o s -q 42");
    assert_says(&desk.run("tpca info a.tpca"), &["160×120 colour"]);
    for (flag, checked) in [("", false), ("-m meter.tpcm", true)] {
        let stream = desk.json(&format!("tpca info s/0040.tpca --json {flag}"));
        assert_eq!((&stream["quality"], &stream["checked"]), (&42.into(), &checked.into()));
    }
}

#[test]
fn features_keep_each_image_to_its_row() {
    let desk = Desk::new();
    let expected = Model::read(&desk.path("meter.tpcm")).unwrap().features(&FRAMES[40]).unwrap();
    desk.write("bad.png", b"?");
    desk.save("=1,2.png", &FRAMES[40]);
    for out in ["f.csv", "f.npy"] {
        desk.fails(&format!("tpca features -m meter.tpcm bad.png =1,2.png -o {out}"), &["bad.png"]);
    }

    let mut csv = csv::Reader::from_path(desk.path("f.csv")).unwrap();
    let rows: Vec<(String, Vec<f32>)> = csv.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows, [("./=1,2.png".into(), expected.clone())]);

    let npy = desk.read("f.npy");
    let npy = npyz::NpyFile::new(&npy[..]).unwrap();
    assert_eq!(npy.shape(), [2, expected.len() as u64]);
    let values: Vec<f32> = npy.into_vec().unwrap();
    assert!(values[0].is_nan() && values.ends_with(&expected));
}

#[test]
fn reconstruct_is_the_inverse_of_features() {
    let desk = Desk::new();
    desk.run("tpca train frames/ -o p.tpcm --method paper --dims 2 --crop 16x16+8+8");
    desk.save("a.png", &FRAMES[40]);
    desk.save("b.png", &FRAMES[41]);
    desk.run("tpca encode -m p.tpcm b.png -o b.tpca --crop 16x16+8+8");
    desk.run("tpca decode -m p.tpcm b.tpca -o decoded.png");
    for format in ["csv", "npy"] {
        desk.run(&format!("tpca features -m p.tpcm a.png b.png -o f.{format} --crop 16x16+8+8"));
        desk.run(&format!("tpca reconstruct -m p.tpcm f.{format} -o {format}/"));
        assert_eq!(desk.load(&format!("{format}/00001.png")), desk.load("decoded.png"));
    }

    let (npy, csv) = (desk.read("f.npy"), String::from_utf8(desk.read("f.csv")).unwrap());
    desk.write("short.npy", &npy[..npy.len() - 1]);
    desk.write("nan.csv", format!("{csv}c.png{}\n", ",NaN".repeat(18)).as_bytes());
    desk.write("narrow.csv", b"image,f0\na.png,1\n");
    desk.fails("tpca reconstruct -m p.tpcm short.npy -o x/", &["short.npy", "cut short"]);
    desk.fails("tpca reconstruct -m p.tpcm nan.csv -o x/", &["row 2", "not a finite number"]);
    desk.fails("tpca reconstruct -m p.tpcm narrow.csv -o x/", &["f0 to f17"]);
    desk.fails("tpca reconstruct -m meter.tpcm f.csv -o x/", &["is a codec model"]);
}
