//! At every setting, a change comes back nearer to the truth than to what the camera usually sees.

use std::ops::Range;
use std::path::PathBuf;

use rand::Rng;
use tpca::codec::{TILE, WorstTile};
use tpca_host::files::{ImageFiles, ReadOptions};
use tpca_host::{Error, Images, Model, Picture, Rate, train};

use crate::panel::{GREEN, Light, Panel, RED};
use crate::{quality, random};

const DAY: Light = Light { gain: 1.0, noise: 1.5 };
const NIGHT: Light = Light { gain: 0.3, noise: 1.0 };

/// The coarsest setting of each kind, and the default.
fn rates() -> [Rate; 7] {
    [
        Rate::default(),
        Rate::Quality(quality(0)),
        Rate::WorstTile(WorstTile::MIN),
        Rate::Psnr(30.0),
        Rate::Psnr(34.0),
        Rate::MaxBytes(11),
        Rate::MaxBytes(222),
    ]
}

fn trained(frames: &dyn Images, strips: bool) -> Model {
    let options = train::Options { strips, ..Default::default() };
    Model::new(train::train(frames, &options, &|_, _| {}).unwrap().bytes).unwrap()
}

/// What comes back at each setting. A limit that is refused gives way to the one that its error names.
fn decoded(model: &Model, picture: &Picture) -> Vec<(String, Picture)> {
    let whole = rates().map(|rate| {
        let stream = match model.encode(picture, rate) {
            Err(Error::StreamOverLimit { needed, .. }) => {
                model.encode(picture, Rate::MaxBytes(needed))
            }
            stream => stream,
        };
        (format!("{rate:?}"), stream.unwrap())
    });
    let has_strips = model.codec().unwrap().summary().strips;
    let strips = has_strips.then(|| ("strip by strip".to_owned(), in_strips(model, picture)));
    let streams = whole.into_iter().chain(strips);
    streams.map(|(name, stream)| (name, model.decode(&stream).unwrap().picture)).collect()
}

/// The stream at the lowest bound, from an encoder that sees eight rows at a time.
fn in_strips(model: &Model, picture: &Picture) -> Vec<u8> {
    let (codec, size) = (model.codec().unwrap(), picture.size());
    let scratch = &mut vec![0; codec.scratch_bytes(size)];
    let mut encoder = codec.strip_encoder_within(size, WorstTile::MIN, scratch).unwrap();
    let (mut stream, mut out) = (Vec::new(), vec![0; codec.max_stream_bytes(size)]);
    for top in (0..picture.height()).step_by(TILE) {
        let strip = picture.frame().window(0, top, picture.width(), TILE).unwrap();
        stream.extend(encoder.push(strip, &mut out).unwrap());
    }
    stream
}

fn numbers(picture: &Picture) -> Vec<f64> {
    picture.samples().iter().map(|&sample| sample.into()).collect()
}

/// How far `shown` is along the way from `usual` to `truth`. Under a half, it is nearer to `usual`.
fn share(usual: &[f64], truth: &[f64], shown: &[f64]) -> f64 {
    let along = |to: &[f64]| -> f64 {
        (0..usual.len()).map(|at| (to[at] - usual[at]) * (truth[at] - usual[at])).sum()
    };
    along(shown) / along(truth)
}

/// Trains on a panel of which only the needle moves, and then changes one thing at a time.
fn check_panel(light: Light, strips: bool, seed: u64) {
    let random = &mut random(seed);
    let offset = [(); 2].map(|()| random.random_range(0.0..8.0));
    let usual = Panel { offset, degrees: 30.0, reading: [0, 4, 8, 0], lamp: RED };
    let frames = (0..40).map(|at| Panel { degrees: f64::from(at * 37 % 90), ..usual });
    let frames: Vec<_> = frames.map(|panel| panel.photograph(light, random)).collect();
    let model = trained(&frames, strips);

    let readings = [[8, 4, 8, 0], [0, 9, 8, 0], [0, 4, 9, 0], [0, 4, 0, 0], [0, 4, 8, 8]];
    let changed = readings.map(|reading| Panel { reading, ..usual }).into_iter();
    let changed = changed.chain([200.0, 290.0].map(|degrees| Panel { degrees, ..usual }));
    let (before, mut stale) = (usual.exact(light), Vec::new());
    for panel in changed.chain([Panel { lamp: GREEN, ..usual }]) {
        for (setting, shown) in decoded(&model, &panel.photograph(light, random)) {
            let share = share(&before, &panel.exact(light), &numbers(&shown));
            stale.extend((share < 0.5).then(|| format!("{share:.2} at {setting} of {panel:?}")));
        }
    }
    assert!(stale.is_empty(), "{stale:#?}");
}

#[test]
fn a_digit_a_needle_and_a_lamp_come_back_by_day() {
    check_panel(DAY, false, 1);
}

#[test]
fn a_digit_a_needle_and_a_lamp_come_back_by_night() {
    check_panel(NIGHT, false, 2);
}

#[test]
fn a_digit_a_needle_and_a_lamp_come_back_in_strips() {
    check_panel(DAY, true, 3);
    check_panel(NIGHT, true, 4);
}

fn meter(part: &str) -> Vec<Picture> {
    let folder = PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "tests/codec/meter", part]);
    let files = ImageFiles::open(&[folder], ReadOptions::default()).unwrap();
    (0..files.count()).map(|index| files.load(index).unwrap()).collect()
}

/// The samples of each tile of an RGB picture.
fn tiles(picture: &Picture) -> Vec<Vec<f64>> {
    let along = |side: usize| (0..side).step_by(TILE);
    let places = along(picture.height()).flat_map(|y| along(picture.width()).map(move |x| (x, y)));
    let tile = |(x, y)| picture.frame().window(x, y, TILE, TILE).unwrap();
    places.map(|place| numbers(&Picture::from_frame(tile(place), true))).collect()
}

/// The RMS difference of a tile in which a needle has moved.
const MOVED: f64 = 16.0;

/// The share of the change in some tiles that is shown, if a needle has moved in any of them.
fn share_of_tiles(tiles: Range<usize>, pictures: [&[Vec<f64>]; 3]) -> Option<f64> {
    let [usual, truth, _] = pictures;
    let has_moved = |&at: &usize| {
        let squares = usual[at].iter().zip(&truth[at]).map(|(a, b)| (a - b).powi(2));
        squares.sum::<f64>() > MOVED * MOVED * usual[at].len() as f64
    };
    let moved: Vec<_> = tiles.filter(has_moved).collect();
    let [usual, truth, shown]: [Vec<_>; 3] =
        pictures.map(|picture| moved.iter().flat_map(|&at| picture[at].clone()).collect());
    (!moved.is_empty()).then(|| share(&usual, &truth, &shown))
}

/// Each tile is held against the usual scene. Each dial is held against every training frame too,
/// since the bases can draw a needle wherever it has been.
#[test]
fn a_real_meter_s_needles_are_never_where_they_once_were() {
    let (frames, mut stale) = (meter("train"), Vec::new());
    let mut median = frames[0].clone();
    for (at, sample) in median.samples_mut().iter_mut().enumerate() {
        let mut seen: Vec<_> = frames.iter().map(|frame| frame.samples()[at]).collect();
        *sample = *seen.select_nth_unstable(frames.len() / 2).1;
    }
    let (usual, earlier) = (tiles(&median), Vec::from_iter(frames.iter().map(tiles)));
    let dials = [0..usual.len() / 2, usual.len() / 2..usual.len()];
    for strips in [false, true] {
        let model = trained(&frames, strips);
        for (number, picture) in meter("test").iter().enumerate() {
            for (setting, shown) in decoded(&model, picture) {
                let (truth, shown) = (&tiles(picture), &tiles(&shown));
                let each_tile = (0..usual.len()).map(|at| (at..at + 1, &usual));
                let each_dial =
                    earlier.iter().flat_map(|frame| dials.clone().map(|it| (it, frame)));
                let places = each_tile.chain(each_dial);
                let shares = places.filter_map(|(at, was)| share_of_tiles(at, [was, truth, shown]));
                let least = shares.reduce(f64::min).expect("a needle that has moved");
                let fault = format!("{least:.2} at {setting} of frame {number}, strips {strips}");
                stale.extend((least < 0.5).then_some(fault));
            }
        }
    }
    assert!(stale.is_empty(), "{stale:#?}");
}
