//! The trainer: its choices, its budgets, and the poorest sets of frames.

use tpca::Size;
use tpca::codec::{Quality, WorstTile, parts};
use tpca_host::samples::Dial;
use tpca_host::train::{self, Options};
use tpca_host::{Model, Picture, Rate};

use crate::changed_scene::STREET;
use crate::scenes::{self, BUILT_IN, Scene, flash};
use crate::{drawn, quality, score, trial};

fn try_train(frames: &[Picture], options: Options) -> anyhow::Result<Model> {
    Ok(Model::new(train::train(&frames.to_vec(), &options, &|_, _| {})?.bytes)?)
}

fn trained(frames: &[Picture]) -> Model {
    try_train(frames, Options::default()).unwrap()
}

fn dial(width: u16, height: u16, colour: bool) -> Dial {
    Dial::new(Size { width, height, colour }, 1)
}

/// The mean bytes that it takes for every tile of a picture to reach 31 dB.
fn cost(model: &Model, pictures: &[Picture]) -> usize {
    let bytes = |picture| model.encode(picture, Rate::WorstTile(WorstTile::DEFAULT)).unwrap().len();
    pictures.iter().map(bytes).sum::<usize>() / pictures.len()
}

/// The number that an error ends with.
fn least(error: anyhow::Error) -> usize {
    error.to_string().rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn each_scene_gets_the_kind_of_model_that_suits_it() {
    for (kind, frames, options) in [
        ("mean", scenes::corner(), Options { projection: false, ..flash(16) }),
        ("bases", scenes::dial(false), flash(36)),
        ("strips", scenes::dial(true), Options { strips: true, ..flash(36) }),
        ("pixels", tpca_host::samples::digits(), flash(16)),
    ] {
        let scene = Scene::trained(frames, options);
        let model = scene.model.codec().unwrap();
        let stages = model.parts() & (parts::BOUNDED | parts::MEAN | parts::BASES | parts::PIXELS);
        let suits = match kind {
            "mean" => stages == parts::BOUNDED | parts::MEAN,
            "pixels" => stages == parts::PIXELS,
            _ => stages == parts::BOUNDED | parts::MEAN | parts::BASES,
        };
        assert_eq!(model.summary().strips, kind == "strips");
        assert!(suits, "{kind}: {:?}", model.summary());
        let [own, plain] = [&scene, &BUILT_IN].map(|s| cost(&s.model, &scene.pictures));
        assert!(3 * own < 2 * plain, "{kind}: {own} bytes against {plain}");
    }
}

#[test]
fn the_bases_earn_their_place_on_a_real_meter() {
    let [with, without] = [true, false].map(|projection| {
        let options = Options { projection, ..Options::default() };
        let scene = Scene::trained(tpca_host::samples::meter(), options);
        assert_eq!(scene.model.codec().unwrap().summary().bases > 0, projection);
        cost(&scene.model, &scene.pictures)
    });
    assert!(10 * with < 9 * without, "{with} bytes against {without}");
}

#[test]
fn the_same_frames_give_the_same_model_on_any_number_of_threads() {
    let digits = tpca_host::samples::digits().train;
    for frames in [dial(32, 24, true).frames(0..40), digits[..200].to_vec()] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| trained(&frames))
        });
        assert!(one.bytes() == three.bytes());
    }
}

#[test]
fn a_model_keeps_within_its_flash_down_to_the_smallest() {
    let (frames, later) = (dial(40, 40, false).frames(0..40), dial(40, 40, false).frames(40..50));
    let within = |flash| try_train(&frames, Options { flash: Some(flash), ..Options::default() });
    let smallest = least(within(0).unwrap_err());
    assert!(smallest <= 5000 && within(smallest - 1).is_err());
    let costs = [smallest, smallest + 1, smallest + 100, 5000, smallest + 1700, 8192, 40_000].map(
        |flash| {
            let model = within(flash).unwrap();
            assert!(model.bytes().len() <= flash, "{} of {flash}", model.bytes().len());
            cost(&model, &later)
        },
    );
    let never_much_worse =
        (1..costs.len()).all(|n| costs[..n].iter().all(|&less| 10 * costs[n] <= 11 * less));
    assert!(never_much_worse, "{costs:?}");
    assert!(costs[0] <= cost(&BUILT_IN.model, &later) && 2 * costs[6] < costs[0], "{costs:?}");
}

#[test]
fn a_model_keeps_within_its_ram_down_to_the_smallest() {
    let frames = dial(40, 40, false).frames(0..40);
    let within = |ram| try_train(&frames, Options { ram: Some(ram), ..Options::default() });
    let smallest = least(within(0).unwrap_err());
    assert!(within(smallest - 1).is_err());
    for ram in [smallest, smallest + 500, smallest + 1000] {
        assert!(within(ram).unwrap().ram_bytes(frames[0].size()) <= ram);
    }
}

#[test]
fn one_frame_gives_a_useful_model_and_twenty_a_better_one() {
    let (street, plain) = (scenes::corner(), &BUILT_IN.model);
    let dial = dial(48, 48, false);
    for (frames, later) in [(street.train, street.test), (dial.frames(0..20), dial.frames(20..40))]
    {
        let costs = [1, 2, 3, 20].map(|count| cost(&trained(&frames[..count]), &later));
        let plain = cost(plain, &later);
        assert!(costs.iter().all(|&cost| 10 * cost < 9 * plain), "{costs:?} against {plain}");
        assert!(costs[3] < costs[0], "{costs:?}");
    }
}

#[test]
fn identical_and_flat_frames_give_a_model_that_still_shows_other_pictures() {
    let (scene, other) = (dial(24, 24, false).frame(0), dial(24, 24, false).frame(3));
    for frame in
        [scene, drawn(24, 24, |_, _| 0), drawn(24, 24, |_, _| 128), drawn(24, 24, |_, _| 255)]
    {
        for count in [1, 40] {
            let model = trained(&vec![frame.clone(); count]);
            let same = trial(&model, &frame, Quality::DEFAULT);
            assert!(same.stream.len() <= 12, "{count} frames: {} bytes", same.stream.len());
            assert!(same.distortion.psnr() > 36.0, "{count} frames: {} dB", same.distortion.psnr());
            let psnr = trial(&model, &other, Quality::DEFAULT).distortion.worst_tile_psnr();
            assert!(psnr >= 31.0, "{count} frames: {psnr} dB");
        }
    }
}

#[test]
fn frames_of_one_pixel_and_of_odd_sizes_are_learned() {
    for (width, height) in [(1, 1), (17, 1), (1, 9), (19, 16)] {
        for (colour, strips) in [(false, false), (true, false), (false, true)] {
            let dial = dial(width, height, colour);
            let model = try_train(&dial.frames(0..36), Options { strips, ..Options::default() });
            let (_, psnr) = score(&model.unwrap(), &dial.frames(36..46), quality(90));
            assert!(psnr > 40.0, "{width}×{height}, colour {colour}, strips {strips}: {psnr} dB");
        }
    }
}

#[test]
fn frames_that_came_through_the_built_in_model_are_good_to_train_on() {
    let received = |frame| trial(&BUILT_IN.model, frame, quality(70)).decoded.picture;
    let street = tpca_host::samples::street();
    let model = trained(&street.train.iter().map(received).collect::<Vec<_>>());
    let [second_hand, direct] = [&model, &STREET.model].map(|model| cost(model, &street.test));
    assert!(4 * second_hand < 5 * direct, "{second_hand} bytes against {direct}");
}

#[test]
fn a_budget_of_instructions_takes_the_bases_away_first() {
    let frames = scenes::dial(false).train;
    let bases = |instructions| {
        let model = try_train(&frames, Options { instructions, ..flash(36) }).unwrap();
        model.codec().unwrap().summary().bases
    };
    assert!(bases(None) > 0 && bases(Some(500)) > 0);
    assert_eq!(bases(Some(10)), 0);
}

#[test]
fn no_frames_and_frames_of_two_sizes_are_refused() {
    let error = |frames: &[Picture]| try_train(frames, Options::default()).unwrap_err().to_string();
    assert!(error(&[]).contains("no images"));
    let mixed = error(&[dial(16, 8, false).frame(0), dial(8, 16, false).frame(0)]);
    assert!(mixed.contains("8×16") && mixed.contains("16×8"), "{mixed}");
}
