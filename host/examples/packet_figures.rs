//! Measures the tables of `docs/packets.md`: what packets cost, and what is left after losses.
//!
//! `cargo run --release --example packet_figures -- MODEL.tpcm IMAGES`

use anyhow::{Result, bail};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tpca::codec::Quality;
use tpca_host::files::{ImageFiles, ReadOptions};
use tpca_host::packets::{self, Missing, Options, Repair};
use tpca_host::{Distortion, Images, Model, Picture, Rate, Trial};

const TARGET_DB: f64 = 34.0;
/// How many times each picture is sent.
const ROUNDS: usize = 25;

struct Set {
    model: Model,
    pictures: Vec<Picture>,
    streams: Vec<Vec<u8>>,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [model, images] = &arguments[..] else { bail!("usage: packet_figures MODEL.tpcm IMAGES") };
    let model = Model::read(model.as_ref())?;
    let images = ImageFiles::open(&[images], ReadOptions::default())?;
    let pictures = (0..images.count()).map(|index| Ok(model.prepare(&images.load(index)?)?));
    let pictures = pictures.collect::<Result<_>>()?;
    let mut set = Set { model, pictures, streams: Vec::new() };
    set.encode()?;

    let plain = set.mean(set.streams.concat().len());
    println!("\n| packet size | packets | bytes | over the stream |\n|---|---|---|---|");
    for size in [11, 51, 115, 222] {
        let packets = set.split(Options::new(size))?.concat();
        let (count, bytes) = (set.mean(packets.len()), set.mean(packets.concat().len()));
        println!("| {size} | {count:.1} | {bytes:.0} | {:.1}% |", 100.0 * (bytes / plain - 1.0));
    }
    println!(
        "\n| packet size | repair | bytes | loss | whole | no picture | missing | dB, marked | dB, concealed |"
    );
    println!("{}|", "|---".repeat(9));
    for (size, percent) in [(51, 0), (51, 25), (51, 75), (222, 0), (222, 100)] {
        let sent = set.split(Options { repair: Repair::Percent(percent), ..Options::new(size) })?;
        let bytes = set.mean(sent.concat().concat().len());
        for loss in [0, 10, 30] {
            println!("| {size} | {percent}% | {bytes:.0} | {loss}% | {} |", set.lose(&sent, loss)?);
        }
    }
    Ok(())
}

impl Set {
    /// Encodes at the lowest quality at which the whole set reaches the target.
    fn encode(&mut self) -> Result<()> {
        for quality in 0..=100 {
            let rate = Rate::Quality(Quality::new(quality)?);
            let trials = self.pictures.iter().map(|picture| self.model.trial(picture, rate));
            let trials: Vec<Trial> = trials.collect::<Result<_, _>>()?;
            let psnr = trials.iter().map(|trial| trial.distortion).sum::<Distortion>().psnr();
            if psnr >= TARGET_DB {
                self.streams = trials.into_iter().map(|trial| trial.stream).collect();
                let bytes = self.mean(self.streams.concat().len());
                println!("quality {quality}: {psnr:.1} dB in streams of {bytes:.0} bytes");
                return Ok(());
            }
        }
        bail!("no quality reaches {TARGET_DB} dB")
    }

    fn mean(&self, sum: usize) -> f64 {
        sum as f64 / self.pictures.len() as f64
    }

    fn split(&self, options: Options) -> Result<Vec<Vec<Vec<u8>>>, tpca::Error> {
        self.streams.iter().map(|stream| packets::split(&self.model, stream, options)).collect()
    }

    /// Drops each packet with this chance in a hundred, and sums up the pictures that are left.
    fn lose(&self, sent: &[Vec<Vec<u8>>], loss: u32) -> Result<String> {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let (mut whole, mut missing, mut errors) = (0, 0.0, [Vec::new(), Vec::new()]);
        let tries = ROUNDS * sent.len();
        for (picture, sent) in self.pictures.iter().zip(sent).cycle().take(tries) {
            let arrived: Vec<_> = sent.iter().filter(|_| !random.random_ratio(loss, 100)).collect();
            let Some(received) = packets::reassemble(&self.model, &arrived).pictures.pop() else {
                continue;
            };
            whole += usize::from(received.is_whole());
            missing += received.missing_share();
            for (shown, errors) in [Missing::Mark, Missing::Conceal].into_iter().zip(&mut errors) {
                let decoded = received.decode(&self.model, shown)?;
                errors.push(Distortion::between(picture, &decoded.picture));
            }
        }
        let written = errors[0].len();
        let [whole, none] =
            [whole, tries - written].map(|count| 100.0 * count as f64 / tries as f64);
        let missing = 100.0 * missing / written as f64;
        let [marked, concealed] = errors.map(|each| each.into_iter().sum::<Distortion>().psnr());
        Ok(format!("{whole:.1}% | {none:.1}% | {missing:.1}% | {marked:.1} | {concealed:.1}"))
    }
}
