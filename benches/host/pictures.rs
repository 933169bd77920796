//! Whole pictures, beside `jpeg-encoder` and `zune-jpeg`.
//!
//! The trained model runs at the default quality. The built-in model and JPEG run at the quality
//! whose PSNR is the nearest to that from below, which favours them. All write into buffers that
//! they are given, and take the test pictures in turn.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::{Bencher, Criterion, SamplingMode};
use jpeg_encoder::{ColorType, Encoder};
use tpca::codec::{self, Quality};
use tpca_host::{Distortion, Model, Picture};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::cameras::{CAMERAS, Scene};

trait Codec {
    fn encode<'o>(&mut self, picture: &Picture, quality: u8, out: &'o mut [u8]) -> &'o [u8];

    fn decode(&mut self, stream: &[u8], picture: &mut Picture);
}

struct Tpca<'m> {
    model: codec::Model<'m>,
    scratch: Vec<u8>,
}

impl<'m> Tpca<'m> {
    fn new(model: &'m Model, scene: &Scene) -> Self {
        let scratch = vec![0; model.scratch_bytes(scene.pictures[0].size())];
        Self { model: model.codec().unwrap(), scratch }
    }
}

impl Codec for Tpca<'_> {
    fn encode<'o>(&mut self, picture: &Picture, quality: u8, out: &'o mut [u8]) -> &'o [u8] {
        let quality = Quality::new(quality).unwrap();
        self.model.encode(picture.frame(), quality, &mut self.scratch, out).unwrap()
    }

    fn decode(&mut self, stream: &[u8], picture: &mut Picture) {
        self.model.decode(stream, &mut self.scratch, picture.frame_mut()).unwrap();
    }
}

/// Both crates with their defaults and their SIMD: baseline, and 4:2:0 below quality 90.
struct Jpeg;

impl Codec for Jpeg {
    fn encode<'o>(&mut self, picture: &Picture, quality: u8, out: &'o mut [u8]) -> &'o [u8] {
        let (size, room, mut rest) = (picture.size(), out.len(), &mut *out);
        let kind = if size.colour { ColorType::Rgb } else { ColorType::Luma };
        let encoder = Encoder::new(&mut rest, quality);
        encoder.encode(picture.samples(), size.width, size.height, kind).unwrap();
        let len = room - rest.len();
        &out[..len]
    }

    fn decode(&mut self, stream: &[u8], picture: &mut Picture) {
        let space = if picture.size().colour { ColorSpace::RGB } else { ColorSpace::Luma };
        let options = DecoderOptions::default().jpeg_set_out_colorspace(space);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(stream), options);
        decoder.decode_into(picture.samples_mut()).unwrap();
    }
}

fn room(picture: &Picture) -> Vec<u8> {
    vec![0; 3 * picture.samples().len() + 1024]
}

fn psnr(codec: &mut dyn Codec, pictures: &[Picture], quality: u8) -> f64 {
    let (mut out, mut decoded) = (room(&pictures[0]), pictures[0].clone());
    let distortion = |picture| {
        let stream = codec.encode(picture, quality, &mut out);
        codec.decode(stream, &mut decoded);
        Distortion::between(picture, &decoded)
    };
    pictures.iter().map(distortion).sum::<Distortion>().psnr()
}

/// The highest quality that does not pass `target`.
fn matching(codec: &mut dyn Codec, pictures: &[Picture], target: f64) -> u8 {
    let qualities: Vec<u8> = (2..=100).collect();
    1 + qualities.partition_point(|&quality| psnr(codec, pictures, quality) <= target) as u8
}

fn encode(bencher: &mut Bencher<'_>, codec: &mut dyn Codec, pictures: &[Picture], quality: u8) {
    let (mut out, mut pictures) = (room(&pictures[0]), pictures.iter().cycle());
    bencher.iter(|| black_box(codec.encode(pictures.next().unwrap(), quality, &mut out)).len());
}

fn decode(bencher: &mut Bencher<'_>, codec: &mut dyn Codec, pictures: &[Picture], quality: u8) {
    let (mut out, mut decoded) = (room(&pictures[0]), pictures[0].clone());
    let streams: Vec<_> =
        pictures.iter().map(|p| codec.encode(p, quality, &mut out).to_vec()).collect();
    let mut streams = streams.iter().cycle();
    bencher.iter(|| codec.decode(streams.next().unwrap(), black_box(&mut decoded)));
}

pub fn bench(criterion: &mut Criterion) {
    let (built_in, default) = (Model::built_in(), Quality::DEFAULT.get());
    for camera in CAMERAS {
        let (scene, pictures) = (|| camera.scene(), || &camera.scene().pictures);
        let (trained, plain) =
            (|| Tpca::new(&scene().model, scene()), || Tpca::new(&built_in, scene()));
        let target = LazyCell::new(|| psnr(&mut trained(), pictures(), default));
        let plain_quality = LazyCell::new(|| matching(&mut plain(), pictures(), *target));
        let jpeg_quality = LazyCell::new(|| matching(&mut Jpeg, pictures(), *target));

        type Time = fn(&mut Bencher<'_>, &mut dyn Codec, &[Picture], u8);
        for (job, peer, time) in
            [("encode", "jpeg-encoder", encode as Time), ("decode", "zune-jpeg", decode)]
        {
            criterion
                .benchmark_group(format!("{job}/{}", camera.name))
                .sampling_mode(SamplingMode::Flat)
                .bench_function("trained", |b| time(b, &mut trained(), pictures(), default))
                .bench_function("built-in", |b| time(b, &mut plain(), pictures(), *plain_quality))
                .bench_function(peer, |b| time(b, &mut Jpeg, pictures(), *jpeg_quality));
        }
    }
}
