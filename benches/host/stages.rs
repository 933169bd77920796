//! Each stage of the codec, over one picture at the default quality.

use std::hint::black_box;

use criterion::Criterion;
use tpca::codec::{self, MAX_FEATURES, Quality, TILE, training};
use tpca::packet::{Options, Repair};
use tpca::{Frame, PixelFormat};
use tpca_host::{Model, Picture, Rate, packets};

use crate::cameras::{Camera, DIAL, STREET};

pub fn bench(criterion: &mut Criterion) {
    let street = (STREET.frames)().test.remove(0);
    extend(criterion, &street);
    residual(criterion, &Picture::from_frame(street.frame(), false));
    projection(criterion, &DIAL);
    radio(criterion, &street);
}

fn tiles(picture: &Picture) -> impl Iterator<Item = (usize, usize)> + Clone {
    let columns = picture.width() / TILE;
    (0..columns * (picture.height() / TILE)).map(move |tile| (tile % columns, tile / columns))
}

fn extend(criterion: &mut Criterion, picture: &Picture) {
    use PixelFormat::*;
    let mut group = criterion.benchmark_group("stage/street-160x120/extend");
    for format in [Grey, Rgb565Be, Rgb888, Yuyv] {
        // The time does not depend on what the bytes mean.
        let frame =
            Frame::new(format, picture.samples(), picture.width(), picture.height()).unwrap();
        let read =
            |(column, row)| _ = black_box(training::planes(&frame, column, row, format != Grey));
        group.bench_function(format!("{format:?}"), |b| b.iter(|| tiles(picture).for_each(read)));
    }
}

/// The stages that every model has, as the built-in one runs them.
fn residual(criterion: &mut Criterion, picture: &Picture) {
    let (model, size, quality) = (Model::built_in(), picture.size(), Quality::DEFAULT);
    let (codec, stream) = (model.codec().unwrap(), model.encode(picture, Rate::default()).unwrap());
    let (scratch, grey) = (&mut vec![0; model.scratch_bytes(size)], &[128; 64]);
    let plane = |(column, row)| training::planes(&picture.frame(), column, row, false)[0];
    let planes: Vec<_> = tiles(picture).map(plane).collect();
    let slices: Vec<_> = planes.iter().map(|plane| training::transform(plane, grey)).collect();
    let mut levels: Vec<_> = slices.iter().map(|_| training::Quantised::default()).collect();
    training::quantise(&slices, quality, &mut levels);

    criterion
        .benchmark_group("stage/street-160x120")
        .bench_function("transform", |b| {
            b.iter(|| planes.iter().for_each(|p| _ = black_box(training::transform(p, grey))));
        })
        .bench_function("quantise", |b| {
            b.iter(|| training::quantise(&slices, quality, black_box(&mut levels)))
        })
        .bench_function("entropy-code", |b| {
            let out = &mut vec![0; stream.len()];
            b.iter(|| codec.write_levels(size, quality, &mut levels, scratch, black_box(out)));
        })
        .bench_function("entropy-decode", |b| {
            b.iter(|| codec.bands_predicted(&stream, scratch, &mut |_| {}).unwrap());
        })
        .bench_function("inverse-transform", |b| {
            b.iter(|| slices.iter().for_each(|s| _ = black_box(training::inverse(s, grey))));
        })
        .bench_function("deblock", |b| {
            b.iter(|| training::deblock(size, quality, &planes, scratch))
        })
        .bench_function("checksum", |b| b.iter(|| codec.stream_size(black_box(&stream)).unwrap()));
}

fn projection(criterion: &mut Criterion, camera: &'static Camera) {
    let parts = || (camera.scene().model.codec().unwrap(), &camera.scene().pictures[0]);
    criterion
        .benchmark_group(format!("stage/{}", camera.name))
        .bench_function("open-model", |b| {
            let bytes = camera.scene().model.bytes();
            b.iter(|| <codec::Model<'_>>::from_bytes(black_box(bytes)).unwrap());
        })
        .bench_function("project", |b| {
            let ((model, picture), out) = (parts(), &mut [0; MAX_FEATURES]);
            b.iter(|| black_box(model.features(picture.frame(), out).unwrap()).len());
        })
        .bench_function("project-and-predict", |b| {
            let (model, picture) = parts();
            let out = &mut vec![[0; 64]; tiles(picture).count()];
            b.iter(|| model.prediction(&picture.frame(), black_box(out)).unwrap());
        });
}

/// Packets of 51 bytes with a quarter more for repair, of which the first is lost.
fn radio(criterion: &mut Criterion, picture: &Picture) {
    let (model, options) =
        (Model::built_in(), Options { repair: Repair::Percent(25), ..Options::new(51) });
    let stream = model.encode(picture, Rate::default()).unwrap();
    let sent = packets::split(&model, &stream, options).unwrap();
    criterion
        .benchmark_group(format!("stage/{}", STREET.name))
        .bench_function("cut-into-packets", |b| b.iter(|| packets::split(&model, &stream, options)))
        .bench_function("reassemble", |b| b.iter(|| packets::reassemble(&model, &sent[1..])));
}
