//! Each stage of a `paper` model with d = 16, over one digit of 28×28.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::Criterion;
use tpca::paper::extend::{Channel, Extension};
use tpca::paper::{Model, Shape, project, reconstruct, transform};
use tpca_host::paper::{Options, train};
use tpca_host::samples;

pub fn bench(criterion: &mut Criterion) {
    let digits = samples::digits();
    let (digit, frame) = (&digits.test[0], digits.test[0].frame());
    let (width, pixels) = (digit.width(), digit.samples().len());
    for name in ["1x1", "3x3", "3x3x3x3"] {
        let shape: Shape = name.parse().unwrap();
        let options = Options { shape, ..Options::default() };
        let bytes = LazyCell::new(|| train(&digits.train[..100].to_vec(), &options).unwrap().bytes);
        let model = LazyCell::new(|| Model::from_bytes(&bytes).unwrap());
        let features = LazyCell::new(|| {
            let (scratch, out) = (model.scratch_len(), model.feature_count());
            model.features(frame, &mut vec![0.0; scratch], &mut vec![0.0; out]).unwrap().to_vec()
        });
        let mut spectra = vec![0.0; pixels * shape.spectrum_len()];
        let forward = |spectra: &mut [f32]| {
            for (y, row) in spectra.chunks_mut(width * shape.spectrum_len()).enumerate() {
                let extension = Extension::new(frame, Channel::Luma, shape, 0..width, y);
                transform::forward(&extension, row).unwrap();
            }
        };
        forward(&mut spectra);

        let mut group = criterion.benchmark_group(format!("paper/{name}"));
        // An extension is only a view of the frame, so it has no time of its own.
        group.bench_function("extend-and-transform", |b| {
            b.iter(|| forward(black_box(&mut spectra)))
        });
        group.bench_function("project", |b| {
            let mut sums = features.clone();
            b.iter(|| project::accumulate(&model, 0, &spectra, black_box(&mut sums)).unwrap());
        });
        group.bench_function("reconstruct", |b| {
            let (features, mut out) = (&*features, vec![0.0; pixels]);
            b.iter(|| reconstruct::centres(&model, features, 0, black_box(&mut out)).unwrap());
        });
    }
}
