//! Memory together with packets and strips.

use tpca::Frame;
use tpca::codec::WorstTile;
use tpca::memory::{Camera, Link, Offer, Storage};
use tpca_host::memory::{Memory, Remember, Sequence};
use tpca_host::packets::{Missing, Options, reassemble};
use tpca_host::{Model, samples, train};

use crate::rig::{HOUR, MISSING, MODEL, RATE, SIZE, options, scene, scratch, shoot};

fn models() -> [Model; 2] {
    let frames = samples::street().train[..8].to_vec();
    let trained = train::train(&frames, &train::Options::default(), &|_, _| {}).unwrap();
    [MODEL.clone(), Model::new(trained.bytes).unwrap()]
}

#[test]
fn packets_give_the_very_stream_back_without_the_memory_and_a_loss_costs_only_its_tiles() {
    let frames = samples::street().test;
    for model in models() {
        let (mut camera, mut memory) =
            (Sequence::new(&model, Remember::default()), Memory::default());
        for (frame, size) in frames.iter().zip([51, 11, 51, 222, 51]) {
            let mut sent = camera.send(frame, RATE, Options::new(size)).unwrap();
            let whole = reassemble(&model, &sent.packets).pictures.remove(0);
            assert_eq!(whole.stream(), Some(&sent.trial.stream[..]));

            if size == 51 {
                sent.packets.remove(sent.packets.len() / 2);
                let part = reassemble(&model, &sent.packets).pictures.remove(0);
                let reception = memory.receive(&model, part.clone(), 0, Missing::Conceal);
                assert!(!part.is_whole() && !reception.changed, "a part is never remembered");
                let (got, expected) = (reception.picture.unwrap().decoded, &sent.trial.decoded);
                let pairs = got.picture.samples().iter().zip(expected.picture.samples());
                let changed = pairs.filter(|(a, b)| a != b).count() as f64;
                let share = changed / got.picture.samples().len() as f64;
                assert!(share <= 2.0 * part.missing_share() && share < 0.5, "{share}");
            }
            let delivered = memory.receive(&model, whole, 0, Missing::Mark).picture.unwrap();
            assert_eq!(delivered.decoded.picture, sent.trial.decoded.picture);
            assert_eq!(delivered.received.size, frame.size());
        }
    }
}

#[test]
fn a_picture_with_holes_waits_for_its_memory_too() {
    let (frames, mut camera) = (samples::street().test, Sequence::new(&MODEL, Remember::default()));
    let first = camera.trial(&frames[0], RATE).unwrap().stream;
    let mut packets = camera.send(&frames[5], RATE, Options::new(51)).unwrap().packets;
    packets.remove(2);
    let (part, mut memory) = (reassemble(&MODEL, &packets).pictures.remove(0), Memory::default());
    assert_eq!(memory.receive(&MODEL, part.clone(), 0, Missing::Mark).picture.err(), Some(MISSING));
    let mut memory = Memory::load(&memory.save()).unwrap();
    assert_eq!(memory.receive_stream(&MODEL, &first, 1).released[0].received, part);
}

#[test]
fn strips_give_the_stream_that_a_whole_frame_does() {
    let link = Link::Unanswered { interval: 0, refresh: u32::MAX };
    let model = Model::new(train::day_one(SIZE, &Default::default(), true).unwrap()).unwrap();
    let (model, options) = (model.codec().unwrap(), tpca::memory::Options { link, ..options(2) });
    let mut rams = [(); 2].map(|()| vec![0; options.storage_bytes(1)]);
    let [mut whole, mut strips] =
        rams.each_mut().map(|ram| Camera::new(&model, options, Storage::ram(ram)).unwrap());
    for number in 0..5 {
        let (picture, now, scratch) = (scene(number), number * HOUR, &mut scratch());
        let encode = |model: &tpca::codec::Model<'_>| {
            let mut encoder = model.strip_encoder_within(SIZE, WorstTile::DEFAULT, scratch)?;
            let (mut stream, width) = (Vec::new(), picture.width());
            for rows in picture.samples().chunks(8 * width) {
                let strip = Frame::new(tpca::PixelFormat::Grey, rows, width, rows.len() / width)?;
                stream.extend(encoder.push(strip, &mut [0; 1024])?);
            }
            Ok(stream)
        };
        let mut stream = strips.with_model(now, encode).unwrap();
        assert_eq!(strips.offer(&mut stream, now, scratch), Ok(Offer::Made));
        assert_eq!(stream, shoot(&mut whole, number, now).0);
        assert_eq!((whole.delivered(), strips.delivered()), (Ok(true), Ok(true)));
    }
}
