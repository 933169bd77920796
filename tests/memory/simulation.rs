//! Months of one camera, its link and its receiver, with every fault at random.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tpca::memory::{Camera, Heard, Link, Options};
use tpca::packet::{self, Repair};
use tpca_host::Picture;
use tpca_host::memory::{Memory, Sender};
use tpca_host::packets::{Missing, Received, reassemble};

use crate::flash::{Chip, PAGE};
use crate::rig::{
    HOUR, MISSING, MODEL, RATE, SIZE, assert_true_to, names, options, scratch, shoot,
};

/// Each month of hourly pictures has faults until this hour, and none after it.
const MONTH: u32 = 30 * 24;
const CALM_FROM: u32 = 25 * 24;
/// Nothing is held up for longer than this many pictures.
const LONGEST_DELAY: u32 = 12;

static FIRST: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let blank = Picture::blank(SIZE);
    Sender::new(&MODEL, 1, Link::LORAWAN).trial(&blank, RATE, 0).unwrap().stream
});

/// What happened, to show that each fault was met.
#[derive(Debug, Default)]
struct Tally {
    whole: u32,
    used_memory: u32,
    partial: u32,
    refused: u32,
    released: u32,
    dropped: u32,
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
    uplinks: Vec<(u32, u64, Received)>,
    downlinks: Vec<(u32, Vec<u8>)>,
    tally: Tally,
}

impl World {
    fn new(seed: u64, options: Options) -> Self {
        let (disk, chip) = (Memory::default().save(), Chip::new(options.storage_bytes(PAGE)));
        let (random, backup) = (ChaCha8Rng::seed_from_u64(seed), disk.clone());
        let (uplinks, downlinks, tally) = Default::default();
        Self { random, options, number: 0, chip, disk, backup, uplinks, downlinks, tally }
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
            let (stream, _) = shoot(camera, number, number * HOUR);
            let options =
                packet::Options { size, counter: number as u8, repair: Repair::Percent(20) };
            let (blocks, out) = (&mut [0; 4096], &mut [0; 222]);
            // After a power cut in mid-offer, the camera does not get this far.
            let mut packets = camera.packets(&stream, options, &mut scratch(), blocks).ok()?;
            let next = || packets.next(&mut out[..size]).unwrap().map(<[u8]>::to_vec);
            let packets = Vec::from_iter(std::iter::from_fn(next));
            _ = (!has_answers).then(|| camera.delivered());
            Some((packets, names(&stream).used != 0))
        });
        let Some(sent) = sent else { return };
        let (mut packets, uses_memory) = sent.unwrap();
        self.tally.used_memory += u32::from(uses_memory);
        packets.retain(|_| !self.fault(0.1));
        // This stands for the camera's earlier pictures, without which a lone packet is noise.
        packets.insert(0, FIRST.clone());
        for received in reassemble(&MODEL, &packets).pictures.into_iter().skip(1) {
            for due in self.arrivals(0.02) {
                self.uplinks.push((due, number.into(), received.clone()));
            }
        }
    }

    /// Returns the ids of the whole pictures that were decoded.
    fn receive(&mut self, id: u64, received: Received) -> Vec<u64> {
        match () {
            () if self.fault(0.004) => self.disk = Memory::default().save(),
            () if self.fault(0.004) => self.disk = self.backup.clone(),
            () if self.fault(0.02) => self.backup = self.disk.clone(),
            () => {}
        }
        let mut memory = Memory::load(&self.disk).unwrap();
        let reception = memory.receive(&MODEL, received, id, Missing::Mark);
        assert!(reception.changed || memory.save() == self.disk);
        // The receiver may be reset before it has saved, and so before it answers.
        if !self.fault(0.02) {
            self.disk = memory.save();
            // Every fourth week, no downlink gets through at all.
            let loss = if self.number / (7 * 24) % 4 == 2 { 1.0 } else { 0.25 };
            for answer in reception.answer.iter() {
                let arrivals = self.arrivals(loss);
                self.downlinks.extend(arrivals.into_iter().map(|due| (due, answer.clone())));
            }
        }
        self.tally.released += reception.released.len() as u32;
        self.tally.dropped += reception.dropped.len() as u32;
        let own = reception.picture.inspect_err(|&error| assert_eq!(error, MISSING)).ok();
        self.tally.refused += u32::from(own.is_none());
        let (whole, partial): (Vec<_>, Vec<_>) =
            own.into_iter().chain(reception.released).partition(|it| it.received.is_whole());
        whole.iter().for_each(|it| assert_true_to(it.id as u32, &it.decoded.picture));
        self.tally.whole += whole.len() as u32;
        self.tally.partial += partial.len() as u32;
        whole.iter().map(|it| it.id).collect()
    }

    /// Runs for so many months. In each calm, every picture has to be decoded after `recovery` hours.
    fn run(mut self, months: u32, recovery: u32) -> Tally {
        for number in 0..months * MONTH {
            self.number = number;
            self.take_picture();
            let uplinks = Vec::from_iter(self.uplinks.extract_if(.., |(due, ..)| *due <= number));
            let decoded =
                uplinks.into_iter().flat_map(|(_, id, picture)| self.receive(id, picture));
            let is_decoded = BTreeSet::from_iter(decoded).contains(&number.into());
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
        let Tally { whole, used_memory, partial, refused, dropped, power_cuts, forgot, .. } = tally;
        assert!(whole > 4 * MONTH && used_memory > 3 * MONTH, "{tally:?}");
        assert!(
            [partial, refused, dropped, power_cuts, forgot].iter().all(|&n| n > 5),
            "{tally:?}"
        );
    }
}

#[test]
fn without_answers_no_picture_is_wrong_and_a_refresh_ends_every_outage() {
    for (seed, interval) in [(5, HOUR), (6, 12 * HOUR)] {
        let link = Link::Unanswered { interval, refresh: 12 * HOUR };
        let tally = World::new(seed, Options { link, ..options(4) }).run(6, LONGEST_DELAY + 12);
        println!("{tally:?}");
        let Tally { whole, used_memory, refused, released, dropped, power_cuts, .. } = tally;
        assert!(whole > MONTH && used_memory > 3 * MONTH, "{tally:?}");
        assert!([refused, released, dropped, power_cuts].iter().all(|&n| n > 5), "{tally:?}");
    }
}
