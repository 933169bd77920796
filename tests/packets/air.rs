//! Cameras, and ways to send and receive their pictures.

use std::sync::LazyLock;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tpca::codec::Quality;
use tpca::packet::{MAX_BYTES, Options, Repair};
use tpca_host::packets::{self, Missing, Received};
use tpca_host::{Model, Picture, Rate, paper, samples, train};

pub struct Camera {
    pub name: &'static str,
    pub model: Model,
    pub frames: Vec<Picture>,
}

fn trained(name: &'static str, split: samples::Split, strips: bool) -> Camera {
    let options = train::Options { strips, ..Default::default() };
    let images = split.train[..split.train.len().min(200)].to_vec();
    let model = Model::new(train::train(&images, &options, &|_, _| {}).unwrap().bytes).unwrap();
    // Two frames are unlike the scene, one only in its lower half, so some bands go unpredicted.
    let mut frames = split.test;
    for (frame, from) in [(3, 1), (4, 0)] {
        let samples = frames[frame].samples_mut();
        let start = samples.len() * from / 2;
        samples[start..].iter_mut().for_each(|sample| *sample /= 8);
    }
    Camera { name, model, frames }
}

fn short_dial(colour: bool) -> samples::Split {
    let mut split = samples::dial(colour);
    split.train.truncate(40);
    split
}

pub static ANY: LazyLock<Camera> = LazyLock::new(|| Camera {
    name: "built-in",
    model: Model::built_in(),
    frames: samples::street().test,
});
pub static STREET: LazyLock<Camera> =
    LazyLock::new(|| trained("street", samples::street().grey(), false));
pub static DIAL: LazyLock<Camera> = LazyLock::new(|| trained("dial", short_dial(true), false));
pub static STRIPS: LazyLock<Camera> = LazyLock::new(|| trained("strips", short_dial(false), true));
pub static DIGITS: LazyLock<Camera> = LazyLock::new(|| trained("digits", samples::digits(), false));
pub static PAPER: LazyLock<Camera> = LazyLock::new(|| {
    let split = samples::digits();
    let trained = paper::train(&split.train[..40].to_vec(), &Default::default()).unwrap();
    Camera { name: "paper", model: Model::new(trained.bytes).unwrap(), frames: split.test }
});

/// Those whose pictures are cut into segments.
pub fn tiled() -> [&'static Camera; 4] {
    [&ANY, &STREET, &DIAL, &STRIPS]
}

pub fn all() -> impl Iterator<Item = &'static Camera> {
    tiled().into_iter().chain([&*DIGITS, &*PAPER])
}

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn with_repair(size: usize, repair: Repair) -> Options {
    Options { repair, ..Options::new(size) }
}

impl Camera {
    pub fn stream(&self, frame: usize, quality: u8) -> Vec<u8> {
        let rate = Rate::Quality(Quality::new(quality).unwrap());
        self.model.encode(&self.frames[frame], rate).unwrap()
    }

    /// The first stream of this frame that has at least so many bytes.
    pub fn stream_of(&self, frame: usize, bytes: usize) -> Vec<u8> {
        let mut streams = (0..=100).map(|quality| self.stream(frame, quality));
        streams.find(|stream| stream.len() >= bytes).unwrap()
    }

    pub fn split(&self, stream: &[u8], options: Options) -> Vec<Vec<u8>> {
        packets::split(&self.model, stream, options).unwrap()
    }

    /// Asks for each packet at the next of `sizes`, and checks that it fits.
    pub fn split_at(
        &self,
        stream: &[u8],
        options: Options,
        mut sizes: impl FnMut() -> usize,
    ) -> Vec<Vec<u8>> {
        let codec = self.model.codec().unwrap();
        let mut scratch = vec![0; codec.scratch_bytes(codec.stream_size(stream).unwrap())];
        let mut blocks = vec![0; codec.packet_bytes(stream, options, &mut scratch).unwrap()];
        let mut packets = codec.packets(stream, options, &mut scratch, &mut blocks).unwrap();
        let mut out = [0; MAX_BYTES];
        std::iter::from_fn(|| packets.next(&mut out[..sizes()]).unwrap().map(<[u8]>::to_vec))
            .collect()
    }

    pub fn marks_copies(&self) -> bool {
        self.model.codec().is_ok_and(|codec| codec.marks_copies())
    }

    /// The one picture that these packets make, if they make any.
    pub fn receive(&self, packets: &[Vec<u8>]) -> Option<Received> {
        let mut pictures = packets::reassemble(&self.model, packets).pictures;
        if self.marks_copies() {
            // A duplicate of a one-packet picture is then a picture of its own.
            pictures.dedup_by(|a, b| a.packets == 1 && a.is_whole() && a.stream() == b.stream());
        }
        assert!(pictures.len() <= 1, "{}: {} pictures", self.name, pictures.len());
        pictures.pop()
    }

    #[track_caller]
    pub fn assert_whole(&self, packets: &[Vec<u8>], stream: &[u8]) {
        let received = self.receive(packets);
        let got = received.as_ref().and_then(Received::stream);
        assert!(got == Some(stream), "{}: {} bytes did not come back", self.name, stream.len());
    }

    /// Whether every pixel is that of `stream`, but for missing tiles and the two pixels around
    /// them that the decoder smooths.
    pub fn is_true_to(&self, received: &Received, stream: &[u8]) -> bool {
        let mut sent = self.model.decode(stream).unwrap().picture;
        let got = received.decode(&self.model, Missing::Mark).unwrap().picture;
        let (width, height, channels) = (got.width(), got.height(), got.channels());
        for (xs, ys) in received.missing_tiles() {
            for y in ys.start.saturating_sub(2)..height.min(ys.end + 2) {
                let at = |x: usize| (y * width + x) * channels;
                let row = at(xs.start.saturating_sub(2))..at(width.min(xs.end + 2));
                sent.samples_mut()[row.clone()].copy_from_slice(&got.samples()[row]);
            }
        }
        sent == got
    }
}

pub fn without(packets: &[Vec<u8>], lost: impl Fn(usize) -> bool) -> Vec<Vec<u8>> {
    (0..packets.len()).filter(|&at| !lost(at)).map(|at| packets[at].clone()).collect()
}
