//! A camera and its receiver, with any answers, any streams, and any damage to what each has stored.

#![no_main]

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use tpca::codec::Quality;
use tpca::memory::{Camera, Link, Options, Storage};
use tpca::{Size, stream};
use tpca_fuzz::{Pick, is_large};
use tpca_host::memory::Memory;
use tpca_host::{Model, Picture};

#[derive(Arbitrary, Debug)]
struct Input {
    colour: bool,
    pictures: Pick,
    /// The downlinks a day and the patience, or the interval and the refresh.
    link: (bool, u8, u8),
    steps: Vec<Step>,
}

#[derive(Arbitrary, Debug)]
enum Step {
    Shoot {
        pixels: [u8; 5],
        wait: u32,
    },
    /// The receiver gets one of the streams so far, counting back from the latest.
    Uplink(Pick),
    /// The camera gets one of the answers so far.
    Downlink(Pick),
    Delivered,
    AnyDownlink(Vec<u8>),
    /// Any bytes, with the checksum's seed of one of the streams so far.
    AnyUplink(Pick, Vec<u8>),
    DamageStorage {
        at: u16,
        to: u8,
    },
    /// The receiver saves and loads its memory. A change in between gets the right checksum.
    Reload(Option<(u16, u8)>),
}

fuzz_target!(|input: Input| {
    let model = Model::day_one();
    let (codec, size) =
        (model.codec().unwrap(), Size { width: 12, height: 9, colour: input.colour });
    let link = match input.link {
        (true, a_day, patience) => Link::Answered { downlinks_a_day: a_day.into(), patience },
        (false, interval, refresh) => {
            Link::Unanswered { interval: interval.into(), refresh: refresh.into() }
        }
    };
    let options = Options { size, pictures: *input.pictures.of(&[1, 2, 4, 8]), link };
    let (mut ram, scratch) =
        (vec![0; options.storage_bytes(1)], &mut vec![0; codec.scratch_bytes(size)]);
    let (mut memory, mut now, mut is_honest) = (Memory::default(), 0_u32, true);
    let (mut sent, mut answers) = (Vec::<(Vec<u8>, Picture)>::new(), Vec::<Vec<u8>>::new());

    for step in input.steps.into_iter().take(200) {
        let mut camera = Camera::new(&codec, options, Storage::ram(&mut ram)).unwrap();
        let back = |Pick(pick), len: usize| len.checked_sub(1 + usize::from(pick));
        match step {
            Step::Shoot { pixels, wait } => {
                now = now.wrapping_add(wait);
                let (mut picture, out) = (Picture::blank(size), &mut [0; 4096]);
                picture
                    .samples_mut()
                    .iter_mut()
                    .zip(pixels.iter().cycle())
                    .for_each(|(a, b)| *a = *b);
                let round_trip = |model: &tpca::codec::Model<'_>| {
                    let stream = model.encode(picture.frame(), Quality::DEFAULT, scratch, out)?;
                    model.decode(stream, scratch, picture.frame_mut()).map(|_| stream.to_vec())
                };
                let mut stream = camera.with_model(now, round_trip).unwrap();
                camera.offer(&mut stream, now, scratch).unwrap();
                sent.push((stream, picture));
            }
            Step::Uplink(pick) => {
                let Some(id) = back(pick, sent.len()) else { continue };
                let reception = memory.receive_stream(&model, &sent[id].0, id as u64);
                answers.extend(reception.answer);
                for got in reception.picture.into_iter().chain(reception.released) {
                    assert!(!is_honest || got.decoded.picture == sent[got.id as usize].1);
                }
            }
            Step::Downlink(pick) => {
                let Some(place) = back(pick, answers.len()) else { continue };
                camera.answer(&answers[place]).unwrap();
            }
            Step::Delivered => _ = camera.delivered().unwrap(),
            Step::AnyDownlink(bytes) => _ = camera.answer(&bytes).unwrap(),
            Step::AnyUplink(pick, mut bytes) => {
                let Some(id) = back(pick, sent.len()) else { continue };
                let seed = stream::seed_of(&sent[id].0).unwrap();
                bytes.extend(stream::checksum(seed.into(), &bytes));
                if !codec.stream_size(&bytes).is_ok_and(is_large) {
                    answers.extend(memory.receive_stream(&model, &bytes, 0).answer);
                    is_honest = false;
                }
            }
            Step::DamageStorage { at, to } => {
                let at = usize::from(at) % ram.len();
                ram[at] = to;
            }
            Step::Reload(change) => {
                let mut bytes = memory.save();
                let (content, check) = bytes.split_last_chunk_mut().unwrap();
                if let Some((at, to)) = change {
                    content[usize::from(at) % content.len()] = to;
                    *check = crc32fast::hash(content).to_le_bytes();
                    is_honest = false;
                }
                let loaded = Memory::load(&bytes);
                assert!(loaded.is_ok() || !is_honest);
                memory = loaded.unwrap_or_default();
            }
        }
    }
});
