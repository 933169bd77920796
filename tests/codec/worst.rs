//! The worst pictures and tables. Tests are built with overflow checks, so these show any overflow.

use std::ops::Range;

use rand::Rng;
use tpca::codec::{self, Quality};
use tpca::header::{Header, ModelFile};
use tpca::{Error, Size};
use tpca_host::{Model, Picture};

use crate::scenes::CODECS;
use crate::{drawn, mapped, noise, quality, random, sealed, trial};

// The sections of a model's body that hold numbers of any value.
const TABLES: Range<usize> = 1..3;
const USUAL_BYTES: usize = 0;
const CLASSES: usize = 3;
const MEAN: usize = 4;
const FILTER: usize = 5;
const BASES: usize = 6;
const PALETTES: usize = 7;

/// Black and white: flat, as checkerboards and stripes of each period, and at random.
pub fn extremes(size: Size) -> Vec<Picture> {
    let (width, height) = (usize::from(size.width), usize::from(size.height));
    let periods = [(1, 1), (2, 2), (4, 4), (8, 8), (1, 999), (999, 1), (3, 5), (999, 999)];
    let board =
        |(across, down)| drawn(width, height, |x, y| 255 * ((x / across + y / down) % 2) as u8);
    let mut pictures = periods.map(|p| Picture::from_frame(board(p).frame(), size.colour)).to_vec();
    if size.colour {
        // Green against magenta, and red against blue, are the extremes of the two chroma planes.
        for channel in 0..2 {
            let mut picture = pictures[0].clone();
            picture.samples_mut().iter_mut().skip(channel).step_by(3).for_each(|s| *s = !*s);
            pictures.push(picture);
        }
    }
    pictures.push(mapped(&noise(size, 1), |sample| 255 * (sample % 2)));
    pictures.iter().flat_map(|picture| [picture.clone(), mapped(picture, |s| !s)]).collect()
}

/// The model with one section changed in place, and a checksum to match.
fn edited(model: &Model, section: usize, edit: impl FnOnce(&mut [u8])) -> Model {
    Model::new(edited_file(model, section, edit)).unwrap()
}

fn edited_file(model: &Model, section: usize, edit: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let ModelFile { header, body, .. } = ModelFile::parse(model.bytes()).unwrap();
    let length = |at: usize| u32::from_le_bytes(*body[at..].first_chunk().unwrap()) as usize;
    let start = (0..section).fold(3, |at, _| at + 4 + length(at));
    let mut body = body.to_vec();
    edit(&mut body[start + 4..][..length(start)]);
    let header: [u8; Header::BYTES] = header.to_bytes(&body);
    [&header[..], &body].concat()
}

/// Takes each picture there and back, within the bound on a stream's size.
fn survive(model: &Model, pictures: &[Picture]) {
    for (picture, level) in pictures.iter().zip([100, 0, 55].into_iter().cycle()) {
        model.features(picture).unwrap();
        let stream = trial(model, picture, quality(level)).stream;
        assert!(stream.len() <= model.codec().unwrap().max_stream_bytes(picture.size()));
        let lead = &stream[..if model.size().is_some() { 1 } else { 5 }];
        model.decode(&sealed(model, &[lead, &[0xff; 200]].concat())).unwrap();
    }
}

#[test]
fn black_and_white_clamp_and_never_wrap_round() {
    for (kind, scene) in CODECS {
        for (number, picture) in extremes(scene.pictures[1].size()).iter().enumerate() {
            for (level, bound) in [(40, 110), (55, 60), (100, 8)] {
                let decoded = trial(&scene.model, picture, quality(level)).decoded.picture;
                let errors = picture.samples().iter().zip(decoded.samples());
                let worst = errors.map(|(a, b)| a.abs_diff(*b)).max().unwrap();
                assert!(
                    worst <= bound,
                    "{kind}, picture {number}, quality {level}: {worst} levels"
                );
            }
        }
    }
}

#[test]
fn a_table_in_which_an_answer_has_no_share_is_refused() {
    let edits: [fn(&mut [u8]); 4] = [
        |table| table[0] = 0,
        |table| table[table.iter().position(|&byte| byte == 0).unwrap()] = 1,
        |table| table[table.len() / 2] = table[table.len() / 2 - 1],
        |table| table[table.len() - 1] = table[table.len() - 2],
    ];
    for edit in edits {
        let file = edited_file(&Model::built_in(), TABLES.start, edit);
        assert_eq!(<codec::Model<'_>>::from_bytes(&file).unwrap_err(), Error::DamagedModel);
    }
}

/// Sets every chance of a table, and gives every symbol the least share.
fn starve(table: &mut [u8], chance: u8) {
    let mut start = None;
    for byte in table {
        start = if *byte == 0 { Some(0) } else { start.map(|start| start + 1) };
        *byte = start.unwrap_or(chance);
    }
}

#[test]
fn the_bound_on_a_stream_holds_under_the_worst_probabilities() {
    for (_, scene) in CODECS {
        for chance in [1, 255] {
            let fill = |model: &Model, table| edited(model, table, |bytes| starve(bytes, chance));
            let model = fill(&fill(&scene.model, TABLES.start), TABLES.end - 1);
            survive(&model, &extremes(scene.pictures[1].size()));
        }
    }
}

#[test]
fn noise_takes_under_a_quarter_of_the_bound() {
    for (kind, scene) in CODECS {
        let size = scene.pictures[1].size();
        let bytes = trial(&scene.model, &noise(size, 3), Quality::MAX).stream.len();
        assert!(4 * bytes < scene.model.codec().unwrap().max_stream_bytes(size), "{kind}: {bytes}");
    }
}

#[test]
fn extreme_tables_overflow_nothing() {
    let mut random = random(4);
    for (_, scene) in CODECS {
        let mut pictures = extremes(scene.pictures[1].size());
        pictures.extend_from_slice(&scene.pictures[..3]);
        for section in [USUAL_BYTES, CLASSES, MEAN, FILTER, BASES, PALETTES] {
            // The counts at the start of bases and palettes are kept, or the rest would not be read.
            let kept = if section < BASES {
                0
            } else if section == BASES {
                5
            } else {
                10
            };
            for (values, share) in [&[0][..], &[0x7f], &[0x80], &[0xff], &[0, 0x7f, 0x80, 0xff]]
                .into_iter()
                .flat_map(|values| [(values, 1.0), (values, 0.02)])
            {
                let model = edited(&scene.model, section, |bytes| {
                    for byte in bytes.iter_mut().skip(kept) {
                        if random.random_bool(share) {
                            *byte = values[random.random_range(..values.len())];
                        }
                    }
                });
                if model.bytes() != scene.model.bytes() {
                    survive(&model, &pictures);
                }
            }
        }
    }
}

#[test]
fn a_picture_comes_back_from_a_mean_that_is_its_negative() {
    for (kind, scene) in CODECS {
        let size = scene.pictures[1].size();
        for (mean, sample) in [(0, 255), (255, 0)] {
            let model = edited(&scene.model, MEAN, |bytes| bytes.fill(mean));
            let picture = mapped(&Picture::blank(size), |_| sample);
            let psnr = trial(&model, &picture, quality(80)).distortion.worst_tile_psnr();
            assert!(psnr > 38.0, "{kind}: {psnr} dB");
        }
    }
}
