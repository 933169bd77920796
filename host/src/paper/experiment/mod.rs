//! The paper's experiment: reconstruct test images from d features, with seven shapes of t-scalar.

mod page;
mod published;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par, c64};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::extend::Filter;
use super::method::{MAX_SAMPLES, check_size, training_set};
use super::pca::{Pca, TrainingSet, subtract};
use super::stack::columns;
use super::{Geometry, Shape, rounded};
use crate::samples::{Split, digits};
use crate::{Distortion, Images, Picture, Progress};

/// The side and depth of each shape, in the order of the paper's table.
const SHAPES: [(u8, u8); 7] = [(1, 1), (3, 1), (3, 2), (3, 3), (5, 1), (7, 1), (9, 1)];
/// The most samples in all test images, whose reconstructions are held for every d at once.
const MAX_TEST_SAMPLES: usize = 1 << 22;
/// The rows of a basis that are multiplied at once, which fit in the cache.
const ROWS_AT_ONCE: usize = 192;

/// The paper's experiment: test images reconstructed from d features, with seven shapes of t-scalar.
/// It displays as the paper's table.
#[derive(Clone, Debug)]
pub struct Experiment {
    dims: Vec<usize>,
    methods: Vec<Method>,
    training_images: usize,
    test: Vec<Picture>,
    bundled: bool,
}

/// The results for one shape.
#[derive(Clone, Debug)]
struct Method {
    shape: Shape,
    /// The error of each test image, for each d.
    errors: BTreeMap<usize, Vec<Distortion>>,
    /// The test images as reconstructed with the middle d.
    pictures: Vec<Picture>,
}

impl Experiment {
    /// Runs it on the bundled MNIST digits: 600 to train on and 100 to test.
    pub fn bundled(progress: Progress<'_>) -> Result<Self> {
        let Split { train, test } = digits();
        Ok(Self { bundled: true, ..Self::run(&train, &test, progress)? })
    }

    /// Runs it on any pictures of one size. d goes from 50 to 500 as in the paper, or in smaller
    /// steps if there are too few pictures or pixels for that.
    pub fn run(train: &dyn Images, test: &dyn Images, progress: Progress<'_>) -> Result<Self> {
        progress("reading images", 0.0);
        let mut train = load(train, "training", MAX_SAMPLES)?;
        let mut test = load(test, "test", MAX_TEST_SAMPLES)?;
        if train.iter().chain(&test).any(|picture| picture.size().colour) {
            for picture in train.iter_mut().chain(&mut test) {
                *picture = Picture::from_frame(picture.frame(), true);
            }
        }
        let set = training_set(&train)?;
        check_count(test.len(), &test[0], "test", MAX_TEST_SAMPLES)?;
        for (index, picture) in test.iter().enumerate() {
            check_size(picture, train[0].size()).with_context(|| {
                format!("test image {} is unlike the training images", index + 1)
            })?;
        }
        // A repeated picture adds no direction, and to look for one that is not there takes an SVD.
        let most = set.most_dims().min(HashSet::<_>::from_iter(&train).len() - 1);
        let step = (most / 10).clamp(1, 50);
        let dims: Vec<_> = (step..=most).step_by(step).take(10).collect();

        let shapes = SHAPES.map(|(side, depth)| Shape::new(side, depth).expect("a known shape"));
        let slices: usize = shapes.iter().map(|shape| shape.slices().count()).sum();
        let done = Mutex::new(0);
        let tick = |shape: Shape| {
            let mut done = done.lock().expect("no thread panics");
            *done += 1;
            progress(&format!("decomposing the {shape} slices"), *done as f32 / slices as f32);
        };
        let methods =
            shapes.iter().map(|&shape| Method::run(&set, &test, shape, &dims, &|| tick(shape)));
        let methods = methods.collect::<Result<_>>()?;
        Ok(Self { dims, methods, training_images: train.len(), test, bundled: false })
    }
}

impl Serialize for Experiment {
    /// `dims`, and `psnr` with a list for each shape. `equal_storage` has, for each shape, the d
    /// and the PSNR with which it keeps as many real numbers as PCA does at each of `dims`.
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let psnr = |method: &Method, dims: &[usize]| -> Vec<_> {
            dims.iter().map(|&d| (method.psnr(d) * 1e4).round() / 1e4).collect()
        };
        let each = |value: &dyn Fn(&Method) -> serde_json::Value| -> serde_json::Map<_, _> {
            self.methods.iter().map(|method| (method.shape.to_string(), value(method))).collect()
        };
        json!({
            "dims": self.dims,
            "psnr": each(&|method| json!(psnr(method, &self.dims))),
            "equal_storage": each(&|method| {
                let dims = self.dims.iter().map(|&kept| dims_to_keep(kept, method.shape));
                let dims = Vec::from_iter(dims);
                json!({ "dims": dims, "psnr": psnr(method, &dims) })
            }),
        })
        .serialize(to)
    }
}

impl fmt::Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tested, trained) = (self.test.len(), self.training_images);
        writeln!(f, "PSNR in dB of {tested} test images, after training on {trained}\n")?;
        let names: Vec<_> = self.methods.iter().map(|method| method.shape.to_string()).collect();
        let width = |name: &str| name.len().max(7) + 2;
        write!(f, "  d")?;
        names.iter().try_for_each(|name| write!(f, "{name:>0$}", width(name)))?;
        for &d in &self.dims {
            write!(f, "\n{d:>3}")?;
            for (method, name) in self.methods.iter().zip(&names) {
                write!(f, "{:>1$.3}", method.psnr(d), width(name))?;
            }
        }
        Ok(())
    }
}

impl Method {
    fn run(
        train: &TrainingSet,
        test: &[Picture],
        shape: Shape,
        dims: &[usize],
        tick: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let all: BTreeSet<_> = dims.iter().flat_map(|&d| [d, dims_to_keep(d, shape)]).collect();
        let (all, geometry) = (Vec::from_iter(all), Geometry::from(test[0].size()));
        let mut method = Self { shape, errors: BTreeMap::new(), pictures: Vec::new() };
        for (&d, centres) in all.iter().zip(reconstruct(train, test, shape, &all, tick)?) {
            let samples = centres.col_iter().map(|column| geometry.interleave(|row| column[row]));
            let pairs: Vec<_> = test.iter().zip(samples).collect();
            let errors = pairs.iter().map(|(picture, x)| Distortion::between_exact(picture, x));
            method.errors.insert(d, errors.collect());
            if d == middle(dims) {
                method.pictures = pairs.into_iter().map(|(like, x)| rounded(like, x)).collect();
            }
        }
        Ok(method)
    }

    fn psnr(&self, d: usize) -> f64 {
        self.errors[&d].iter().copied().sum::<Distortion>().psnr()
    }
}

/// The test pictures as reconstructed from each number of features in `dims`, which rise.
///
/// This is what [`super::Tpca`] computes, but a slice's basis is dropped as soon as it is used, and
/// each d is the one before plus what its further features gain.
fn reconstruct(
    train: &TrainingSet,
    test: &[Picture],
    shape: Shape,
    dims: &[usize],
    tick: &(dyn Fn() + Sync),
) -> Result<Vec<Mat<f64>>> {
    let mut centred = columns(test);
    subtract(&mut centred, &train.mean);
    let mut gains = vec![Mat::<f64>::zeros(train.samples(), test.len()); dims.len()];
    gains[0].col_iter_mut().for_each(|mut column| column.copy_from(train.mean.col(0)));
    let gains = Mutex::new(gains);

    Filter::all(shape, test[0].size().into()).par_iter().try_for_each(|filter| {
        let Pca { basis, .. } = Pca::fit(train, filter, dims[dims.len() - 1])?;
        let features = basis.adjoint() * filter.apply(&centred);

        // The centre entry takes only real parts, and Re(u·f) = Re u·Re f − Im u·Im f.
        let f = split(features.adjoint().to_owned().as_ref());
        for top in (0..basis.nrows()).step_by(ROWS_AT_ONCE) {
            let rows = top..basis.nrows().min(top + ROWS_AT_ONCE);
            let u = split(basis.get(rows.clone(), ..));
            let mut gains = gains.lock().expect("no thread panics");
            for ((&from, &to), gain) in [0].iter().chain(dims).zip(dims).zip(&mut *gains) {
                let (u, f) = (u.get(.., 2 * from..2 * to), f.get(.., 2 * from..2 * to));
                let gain = gain.get_mut(rows.clone(), ..);
                matmul(gain, Accum::Add, u, f.transpose(), filter.share, Par::Seq);
            }
        }
        tick();
        anyhow::Ok(())
    })?;

    let mut sums = gains.into_inner().expect("no thread panics");
    for next in 1..sums.len() {
        sums[next] = &sums[next] + &sums[next - 1];
    }
    Ok(sums)
}

/// Each column of `matrix` as two: its real part, and then its imaginary part.
fn split(matrix: MatRef<'_, c64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), 2 * matrix.ncols(), |i, j| {
        let entry = matrix[(i, j / 2)];
        if j % 2 == 0 { entry.re } else { entry.im }
    })
}

/// The least d with which `shape` keeps so many real numbers. Rounding up favours TPCA over PCA.
fn dims_to_keep(numbers: usize, shape: Shape) -> usize {
    numbers.div_ceil(shape.spectrum_len())
}

/// The d of the paper's single digit: 250 of 50 to 500.
fn middle(dims: &[usize]) -> usize {
    dims[(dims.len() - 1) / 2]
}

/// Loads all of `images`, unless the first shows that they have more than `limit` samples.
fn load(images: &dyn Images, role: &str, limit: usize) -> Result<Vec<Picture>> {
    let count = images.count();
    ensure!(count > 0, "there are no {role} images");
    check_count(count, &images.load(0)?, role, limit)?;
    (0..count).into_par_iter().map(|index| images.load(index)).collect()
}

fn check_count(count: usize, like: &Picture, role: &str, limit: usize) -> Result<()> {
    let most = limit / like.samples().len();
    ensure!(count <= most, "there are {count} {role} images, but at this size the limit is {most}");
    Ok(())
}
