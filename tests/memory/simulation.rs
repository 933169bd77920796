//! Months of one camera, its link and its receiver, with every fault at random.

use std::collections::HashMap;
use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tpca::codec::WorstTile;
use tpca::memory::{Camera, Heard, Link, Options};
use tpca::packet::{self, Repair};
use tpca_host::Picture;
use tpca_host::packets::{Delivery, Receiver};

use crate::flash::{Chip, PAGE};
use crate::rig::{
    HOUR, MISSING, MODEL, SIZE, assert_true_to, names, options, scene, scratch, shoot,
};

/// Each month of hourly pictures has faults until this hour, and none after it.
const MONTH: u32 = 30 * 24;
const CALM_FROM: u32 = 25 * 24;
/// Nothing is held up for longer than this many pictures.
const LONGEST_DELAY: u32 = 12;

/// What happened, to show that each fault was met.
#[derive(Debug, Default)]
struct Tally {
    whole: u32,
    used_memory: u32,
    partial: u32,
    refused: u32,
    /// Whole pictures that came out together with a later one.
    released: u32,
    power_cuts: u32,
    forgot: u32,
}

struct World {
    random: ChaCha8Rng,
    options: Options,
    /// The number of the picture that is being taken.
    number: u32,
    chip: Chip,
    /// What the receiver has on its disk, and an older copy of that.
    disk: Vec<u8>,
    backup: Vec<u8>,
    /// Each with the number of the picture after which it arrives.
    uplinks: Vec<(u32, Vec<u8>)>,
    downlinks: Vec<(u32, Vec<u8>)>,
    /// The samples that each picture has to decode to, and its number.
    truth: HashMap<Vec<u8>, u32>,
    tally: Tally,
}

fn new_disk() -> Vec<u8> {
    Receiver::new(Arc::new(MODEL.clone())).state()
}

/// What the camera's next picture decodes to against the camera's own memory.
fn round_trip(camera: &Camera<'_>, number: u32) -> Picture {
    let (mut decoded, scratch, out) = (Picture::blank(SIZE), &mut scratch(), &mut [0; 2048]);
    let work = |model: &tpca::codec::Model<'_>| {
        let stream =
            model.encode_within(scene(number).frame(), WorstTile::DEFAULT, scratch, out)?;
        model.decode(stream, scratch, decoded.frame_mut())
    };
    camera.with_model(number * HOUR, work).unwrap();
    decoded
}

impl World {
    fn new(seed: u64, options: Options) -> Self {
        let (disk, chip) = (new_disk(), Chip::new(options.storage_bytes(PAGE)));
        let (random, backup) = (ChaCha8Rng::seed_from_u64(seed), disk.clone());
        let (uplinks, downlinks, truth, tally) = Default::default();
        Self { random, options, number: 0, chip, disk, backup, uplinks, downlinks, truth, tally }
    }

    fn fault(&mut self, chance: f64) -> bool {
        self.number % MONTH < CALM_FROM && self.random.random_bool(chance)
    }

    /// When a message arrives, which may be never or twice.
    fn arrivals(&mut self, chance_of_loss: f64) -> Vec<u32> {
        let copies = u32::from(!self.fault(chance_of_loss)) + u32::from(self.fault(0.05));
        let arrival = |_| match () {
            () if self.fault(0.08) => self.number + self.random.random_range(2..=LONGEST_DELAY),
            () => self.number + u32::from(self.fault(0.3)),
        };
        (0..copies).map(arrival).collect()
    }

    fn wake<T>(&mut self, work: impl FnOnce(&mut Camera<'_>) -> T) -> Option<T> {
        if self.fault(0.1) {
            let most = if self.random.random() { 1 } else { 18 };
            self.chip.operations_left.set(self.random.random_range(0..most));
        }
        let result = self.chip.wake(self.options, work);
        self.tally.power_cuts += u32::from(result.is_none());
        result
    }

    fn take_picture(&mut self) {
        if self.fault(0.002) {
            self.chip = Chip::new(self.options.storage_bytes(PAGE));
        }
        let (number, size) = (self.number, [11, 51, 222][self.random.random_range(0..3)]);
        let has_answers = matches!(self.options.link, Link::Answered { .. });
        let sent = self.wake(|camera| {
            let decoded = round_trip(camera, number);
            let (stream, _) = shoot(camera, number, number * HOUR);
            let options =
                packet::Options { size, counter: number as u8, repair: Repair::Percent(20) };
            let (blocks, out) = (&mut [0; 4096], &mut [0; 222]);
            // After a power cut in mid-offer, the camera does not get this far.
            let mut packets = camera.packets(&stream, options, &mut scratch(), blocks).ok()?;
            let next = || packets.next(&mut out[..size]).unwrap().map(<[u8]>::to_vec);
            let packets = Vec::from_iter(std::iter::from_fn(next));
            _ = (!has_answers).then(|| camera.delivered());
            Some((decoded, packets, names(&stream).used != 0))
        });
        let Some(sent) = sent else { return };
        let (decoded, packets, uses_memory) = sent.unwrap();
        assert_true_to(number, &decoded);
        self.truth.insert(decoded.into_samples(), number);
        self.tally.used_memory += u32::from(uses_memory);
        for due in self.arrivals(0.02) {
            for packet in &packets {
                let is_astray = self.fault(0.15);
                let dues = if is_astray { self.arrivals(0.7) } else { vec![due] };
                self.uplinks.extend(dues.into_iter().map(|due| (due, packet.clone())));
            }
        }
    }

    /// Starts the receiver from its disk, and returns the numbers of the whole pictures that it gives.
    fn receive(&mut self, packets: &[(u32, Vec<u8>)]) -> Vec<u32> {
        match () {
            () if self.fault(0.004) => self.disk = new_disk(),
            () if self.fault(0.004) => self.disk = self.backup.clone(),
            () if self.fault(0.02) => self.backup = self.disk.clone(),
            () => {}
        }
        let mut receiver = Receiver::restore(Arc::new(MODEL.clone()), &self.disk).unwrap();
        let (mut pictures, mut answers) = (Vec::<Delivery>::new(), Vec::new());
        for (_, packet) in packets {
            let got = receiver.push(packet).inspect_err(|&error| assert_eq!(error, MISSING));
            self.tally.refused += u32::from(got.is_err());
            self.tally.released += got.iter().flatten().skip(1).count() as u32;
            pictures.extend(got.unwrap_or_default());
            answers.extend(receiver.take_answer());
        }
        pictures.extend(receiver.flush());
        answers.extend(receiver.take_answer());
        // The receiver may be reset before it has saved, and so before it answers.
        if !self.fault(0.02) {
            self.disk = receiver.state();
            // Every fourth week, no downlink gets through at all.
            let loss = if self.number / (7 * 24) % 4 == 2 { 1.0 } else { 0.25 };
            for answer in answers {
                let arrivals = self.arrivals(loss);
                self.downlinks.extend(arrivals.into_iter().map(|due| (due, answer.clone())));
            }
        }
        let (whole, partial): (Vec<_>, Vec<_>) = pictures.iter().partition(|it| it.arrival.whole);
        self.tally.whole += whole.len() as u32;
        self.tally.partial += partial.len() as u32;
        let number =
            |it: &Delivery| *self.truth.get(it.picture.samples()).expect("a wrong picture");
        whole.into_iter().map(number).collect()
    }

    /// Runs for so many months. In each calm, every picture has to be decoded after `recovery` hours.
    fn run(mut self, months: u32, recovery: u32) -> Tally {
        for number in 0..months * MONTH {
            self.number = number;
            self.take_picture();
            let uplinks = Vec::from_iter(self.uplinks.extract_if(.., |(due, ..)| *due <= number));
            let is_decoded = self.receive(&uplinks).contains(&number);
            assert!(is_decoded || number % MONTH < CALM_FROM + recovery, "stuck at {number}");
            let downlinks =
                Vec::from_iter(self.downlinks.extract_if(.., |(due, _)| *due <= number));
            for (_, downlink) in downlinks {
                let heard = self.wake(|camera| camera.answer(&downlink));
                self.tally.forgot += u32::from(heard == Some(Ok(Heard::Forgot)));
            }
        }
        self.tally
    }
}

#[test]
fn with_answers_no_picture_is_wrong_and_the_camera_is_never_stuck() {
    for (seed, pictures) in [(1, 1), (2, 2), (3, 4), (4, 8)] {
        let tally = World::new(seed, options(pictures)).run(6, 24);
        println!("{tally:?}");
        let Tally { whole, used_memory, partial, refused, power_cuts, forgot, .. } = tally;
        assert!(whole > 4 * MONTH && used_memory > 3 * MONTH, "{tally:?}");
        assert!([partial, refused, power_cuts, forgot].iter().all(|&n| n > 5), "{tally:?}");
    }
}

#[test]
fn without_answers_no_picture_is_wrong_and_a_refresh_ends_every_outage() {
    for (seed, interval) in [(5, HOUR), (6, 12 * HOUR)] {
        let link = Link::Unanswered { interval, refresh: 12 * HOUR };
        let tally = World::new(seed, Options { link, ..options(4) }).run(6, LONGEST_DELAY + 12);
        println!("{tally:?}");
        let Tally { whole, used_memory, refused, released, power_cuts, .. } = tally;
        assert!(whole > MONTH && used_memory > 3 * MONTH, "{tally:?}");
        assert!([refused, released, power_cuts].iter().all(|&n| n > 5), "{tally:?}");
    }
}
