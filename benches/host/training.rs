//! Training with the defaults, on all cores.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use tpca_host::{paper, train};

use crate::cameras::{DIAL, DIGITS, STREET};

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("train");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.measurement_time(Duration::from_secs(15));
    for camera in [&DIGITS, &DIAL, &STREET] {
        let (frames, options) = (LazyCell::new(camera.frames), train::Options::default());
        group.bench_function(camera.name, |b| {
            let frames = &frames.train;
            b.iter(|| train::train(frames, &options, &|_, _| {}).unwrap());
        });
    }
    let (frames, options) = (LazyCell::new(DIGITS.frames), paper::Options::default());
    group.bench_function(format!("paper/{}", DIGITS.name), |b| {
        let frames = &frames.train;
        b.iter(|| paper::train(frames, &options).unwrap());
    });
}
