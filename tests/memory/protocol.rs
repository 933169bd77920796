//! The two state machines, case by case.

use std::collections::HashMap;

use tpca::memory::protocol::{Answer, Hash};
use tpca::stream::{self, Lead, Names};
use tpca_host::memory::{Heard, Link, Memory, Remember, Sender, Sequence};

use crate::rig::{HOUR, MISSING, MODEL, RATE, assert_true_to, hourly, is_offer, names, scene};

/// A camera and its receiver after two days with no faults, and with no offer open.
fn settled(link: Link) -> (Sender, Memory) {
    let (mut camera, mut memory) = (Sender::new(&MODEL, 4, link), Memory::default());
    for number in 0..48 {
        let reception = memory.receive_stream(&MODEL, &hourly(&mut camera, number), 0);
        assert_true_to(number, &reception.picture.unwrap().decoded.picture);
        camera.answer(&reception.answer.unwrap_or_default()).unwrap();
    }
    assert_eq!(memory.pictures(), 4);
    (camera, memory)
}

#[test]
fn the_bytes_are_those_of_the_format_page() {
    let names = Names { used: 0, offered: 1, capacity: 4, answers: true };
    let first = Lead { names: Some(names), ..Lead::plain(56, Some(crate::rig::SIZE)) };
    let names = Names { used: 1, offered: 2, ..Names::default() };
    let later = Lead { quality: 56, any_size: true, size: None, names: Some(names) };
    for (lead, bytes) in
        [(first, &[0xf3, 0x01, 0x84, 0x1b, 0x60, 0x02, 0][..]), (later, &[0xf3, 0x12])]
    {
        assert_eq!(Vec::from_iter(lead.bytes()), bytes);
        assert_eq!(Lead::parse(bytes), Ok((lead, &[][..])));
    }
    // These four bytes spell "foob", so this is FNV's own test vector for "foobar".
    let hash = Hash::of_model(0x626f_6f66).then(b"ar");
    assert_eq!((hash.0, hash.check()), (0x8594_4171_f739_67e8, 0x5434));
    let stored = [0xa2, 0xe8, 0x67, 0x39, 0xf7, 0x71, 0x41, 0x94, 0x85];
    let missing = Answer::Missing { name: 2, seed: 0x1234 };
    for (answer, bytes) in
        [(Answer::Stored { name: 2, hash }, &stored[..]), (missing, &[0xb2, 0x34, 0x12])]
    {
        assert_eq!(
            (Vec::from_iter(answer.bytes()), Answer::parse(bytes)),
            (bytes.into(), Some(answer))
        );
    }
}

#[test]
fn a_stream_tells_the_seed_of_its_checksum() {
    for seed in (0..=u16::MAX).step_by(251) {
        let bytes = &scene(seed.into()).into_samples()[..usize::from(seed % 9)];
        let stream = [bytes, &stream::checksum(seed.into(), bytes)].concat();
        assert_eq!(stream::seed_of(&stream), Some(seed));
    }
}

#[test]
fn errors_do_not_build_up_over_ten_thousand_pictures() {
    let (mut camera, mut memory) = (Sequence::new(&MODEL, Remember::default()), Memory::default());
    for number in 0..10_000 {
        let trial = camera.trial(&scene(number), RATE).unwrap();
        assert_eq!(names(&trial.stream).used == 0, number == 0);
        let reception = memory.receive_stream(&MODEL, &trial.stream, 0);
        let picture = reception.picture.unwrap().decoded.picture;
        assert!(picture == trial.decoded.picture && reception.answer.is_none());
        assert_true_to(number, &picture);
    }
}

#[test]
fn an_answer_that_comes_one_uplink_late_still_counts() {
    let (mut camera, mut memory) = (Sender::new(&MODEL, 4, Link::LORAWAN), Memory::default());
    let (mut queued, mut offers, mut remembered) = (None::<Vec<u8>>, 0, 0);
    for number in 0..200 {
        let stream = hourly(&mut camera, number);
        let answer = memory.receive_stream(&MODEL, &stream, 0).answer;
        let heard = camera.answer(&std::mem::replace(&mut queued, answer).unwrap_or_default());
        offers += usize::from(is_offer(&stream));
        remembered += usize::from(heard.unwrap() == Heard::Remembered);
    }
    assert!(offers > 40 && remembered + 1 >= offers, "{remembered} of {offers}");
}

#[test]
fn downlinks_stay_within_their_bound_and_gather_after_a_knock() {
    let link = Link::Answered { downlinks_a_day: 6, patience: 3 };
    let (mut camera, mut memory) = (Sender::new(&MODEL, 4, link), Memory::default());
    // A picture every ten minutes of a still scene, which is knocked at noon on the third day.
    let answered = (0..4 * 144).filter(|&step| {
        let picture = scene(if step < 360 { 0 } else { 300 });
        let stream = camera.trial(&picture, RATE, step * 600).unwrap().stream;
        let answer = memory.receive_stream(&MODEL, &stream, 0).answer;
        answer.inspect(|answer| _ = camera.answer(answer).unwrap()).is_some()
    });
    let answered: Vec<_> = answered.collect();
    assert!(answered.chunk_by(|a, b| a / 144 == b / 144).all(|day| day.len() <= 6), "{answered:?}");
    assert!(answered.iter().any(|step| (360..363).contains(step)), "{answered:?}");
}

#[test]
fn a_receiver_that_lost_everything_has_pictures_again_after_one_downlink() {
    let (mut camera, _) = settled(Link::LORAWAN);
    let mut memory = Memory::default();
    let reception = memory.receive_stream(&MODEL, &hourly(&mut camera, 48), 0);
    assert_eq!((reception.picture.err(), memory.waiting()), (Some(MISSING), 1));
    let answer = reception.answer.unwrap();
    assert_eq!(camera.answer(&answer), Ok(Heard::Forgot));

    let reception = memory.receive_stream(&MODEL, &hourly(&mut camera, 49), 0);
    assert_true_to(49, &reception.picture.unwrap().decoded.picture);
    assert_eq!(camera.answer(&reception.answer.unwrap()), Ok(Heard::Remembered));
    assert_eq!(camera.answer(&answer), Ok(Heard::Nothing), "a repeat is out of date");
}

#[test]
fn with_no_downlink_the_camera_falls_back_after_as_many_offers_as_it_is_told() {
    for patience in [1, 3, 20] {
        let (mut camera, _) = settled(Link::Answered { downlinks_a_day: 10, patience });
        let (mut memory, mut offers, mut downlinks) = (Memory::default(), 0, 0);
        let mut decodes = |number| {
            let stream = hourly(&mut camera, number);
            let reception = memory.receive_stream(&MODEL, &stream, 0);
            if reception.picture.is_err() {
                offers += u8::from(is_offer(&stream));
                downlinks += u8::from(reception.answer.is_some());
            }
            reception.picture.is_ok()
        };
        let first = (48..300).find(|&number| decodes(number)).unwrap();
        assert!((first + 1..first + 100).all(decodes));
        assert_eq!(offers, patience);
        assert!(downlinks <= offers + 1);
    }
}

#[test]
fn without_answers_a_loss_costs_the_pictures_until_the_next_refresh() {
    let link = Link::Unanswered { interval: HOUR, refresh: 10 * HOUR };
    let (mut camera, mut memory) = (Sender::new(&MODEL, 4, link), Memory::default());
    let refused = (0..30).filter(|&number| {
        let stream = hourly(&mut camera, number);
        camera.delivered().unwrap();
        let reception = (number != 13).then(|| memory.receive_stream(&MODEL, &stream, 0));
        reception.is_some_and(|reception| {
            assert_eq!(reception.answer, None);
            reception.picture.is_err()
        })
    });
    assert_eq!(Vec::from_iter(refused), Vec::from_iter(14..20));
}

#[test]
fn pictures_are_kept_until_the_one_that_they_need_comes() {
    let mut camera = Sequence::new(&MODEL, Remember { every: 2, pictures: 2 });
    let streams = Vec::from_iter((0..40).map(|n| camera.trial(&scene(n), RATE).unwrap().stream));
    let mut memory = Memory::default();
    for (id, stream) in streams.iter().enumerate().skip(1).take(20).rev() {
        assert_eq!(memory.receive_stream(&MODEL, stream, id as u64).picture.err(), Some(MISSING));
        memory = Memory::load(&memory.save()).unwrap();
    }
    let released = memory.receive_stream(&MODEL, &streams[0], 0).released;
    released.iter().for_each(|it| assert_true_to(it.id as u32, &it.decoded.picture));
    assert_eq!(Vec::from_iter(released.iter().map(|it| it.id)), Vec::from_iter(1..=20));
}

#[test]
fn a_picture_is_given_up_before_its_name_comes_round_again() {
    let (mut camera, mut memory) = settled(Link::LORAWAN);
    let (mut stranger, _) = settled(Link::Answered { downlinks_a_day: 5, patience: 3 });
    assert!(memory.receive_stream(&MODEL, &hourly(&mut stranger, 48), 77).picture.is_err());
    let mut dropped = Vec::new();
    for number in 48..120 {
        let reception = memory.receive_stream(&MODEL, &hourly(&mut camera, number), 0);
        dropped.extend(
            reception.answer.inspect(|it| _ = camera.answer(it)).map(|_| reception.dropped),
        );
    }
    assert_eq!(dropped.iter().position(|ids| ids == &[77]), Some(7));
}

/// A camera whose first answered offer is of a picture of its own, and has this name.
struct Twin {
    camera: Sender,
    offer: Vec<u8>,
    hash: Hash,
}

impl Twin {
    fn new(name: u8, number: u32) -> Self {
        let mut camera = Sender::new(&MODEL, 4, Link::LORAWAN);
        let streams = (0..).map(|day| camera.trial(&scene(number), RATE, day * 24 * HOUR).unwrap());
        let offer = streams.map(|it| it.stream).find(|it| names(it).offered == name).unwrap();
        let hash = Hash::of_model(MODEL.fingerprint()).then(&offer);
        let answer = Vec::from_iter(Answer::Stored { name, hash }.bytes());
        assert_eq!(camera.answer(&answer), Ok(Heard::Remembered));
        Self { camera, offer, hash }
    }

    /// Two with these names whose states differ, but seed their streams' checksums alike.
    fn colliding(names: [u8; 2]) -> [Self; 2] {
        let mut seen = HashMap::new();
        let find = |number| {
            let (first, second) = (Self::new(names[0], number), Self::new(names[1], number + 5000));
            seen.insert(first.hash.check(), first);
            let first = seen.remove(&second.hash.check()).filter(|first| first.hash != second.hash);
            Some([first?, second])
        };
        (0..5000).find_map(find).unwrap()
    }
}

#[test]
fn states_with_one_seed_are_told_apart_by_their_names() {
    let (mut twins, mut memory) = (Twin::colliding([1, 2]), Memory::default());
    for twin in &twins {
        assert!(memory.receive_stream(&MODEL, &twin.offer, 0).answer.is_some());
    }
    for twin in &mut twins {
        let reception = memory.receive_stream(&MODEL, &hourly(&mut twin.camera, 100), 0);
        assert_true_to(100, &reception.picture.unwrap().decoded.picture);
    }
}

#[test]
fn states_with_one_seed_and_one_name_are_both_refused_and_the_camera_starts_afresh() {
    let ([mut old, mut new], mut memory) = (Twin::colliding([1, 1]), Memory::default());
    let answer = memory.receive_stream(&MODEL, &old.offer, 0).answer.unwrap();
    let mut reset = Sender::new(&MODEL, 4, Link::LORAWAN);
    hourly(&mut reset, 9999);
    assert_eq!(reset.answer(&answer), Ok(Heard::Nothing), "the answer has the whole hash");

    for offer in [&new.offer, &new.offer, &old.offer] {
        assert_eq!(memory.receive_stream(&MODEL, offer, 0).answer, None);
        memory = Memory::load(&memory.save()).unwrap();
    }
    let answers = [&mut old, &mut new].map(|twin| {
        let reception = memory.receive_stream(&MODEL, &hourly(&mut twin.camera, 100), 0);
        assert_eq!(reception.picture.err(), Some(MISSING));
        reception.answer.unwrap()
    });
    assert_eq!(new.camera.answer(&answers[1]), Ok(Heard::Forgot));
    assert!(memory.receive_stream(&MODEL, &hourly(&mut new.camera, 101), 0).picture.is_ok());
}
