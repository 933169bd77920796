//! TPCA in f64, and training.

use tpca::paper::Model;
use tpca_host::Picture;
use tpca_host::paper::{Dims, Options, Shape, Tpca, train};

use crate::algebra::{assert_orthonormal, convolve, mirror};
use crate::{assert_close, assert_fails, every_shape, floats, neighbourhood, noise, shape};

fn round_trip(tpca: &Tpca, picture: &Picture) -> Vec<f64> {
    tpca.inverse_transform(&tpca.transform(picture).unwrap()).unwrap()
}

/// A t-scalar with its centre at index 0, as the t-algebra has it.
fn extended(picture: &Picture, shape: Shape, pixel: usize) -> Vec<f64> {
    let (side, centre) = (shape.side(), shape.centre());
    neighbourhood(picture, shape, pixel, |i| ((i + centre) % side) as isize - centre as isize)
}

#[test]
fn features_and_reconstruction_are_those_of_literal_convolution() {
    for shape in ["2x2", "3x3", "4x4", "3x3x3x3"].map(shape) {
        let (pictures, sides) = (noise(7, 4, 3, false), vec![shape.side(); 2 * shape.depth()]);
        let (picture, training) = pictures.split_first().unwrap();
        let tpca = Tpca::fit(training, shape, Dims::Count(2)).unwrap();
        assert_orthonormal(&sides, tpca.basis());

        let mean = |pixel| -> Vec<f64> {
            let all: Vec<_> = training.iter().map(|p| extended(p, shape, pixel)).collect();
            (0..shape.entries()).map(|i| all.iter().map(|t| t[i]).sum::<f64>() / 6.0).collect()
        };
        let centred = |pixel| -> Vec<f64> {
            extended(picture, shape, pixel).iter().zip(mean(pixel)).map(|(y, m)| y - m).collect()
        };
        let u = |pixel, k| tpca.basis().get(pixel, k).entries();
        let features = [0, 1].map(|k| {
            convolve(&sides, (0..12).map(|pixel| (mirror(&sides, &u(pixel, k)), centred(pixel))))
        });
        for (k, expected) in features.iter().enumerate() {
            assert_close(&tpca.transform(picture).unwrap().get(k, 0).entries(), expected, 1e-8);
        }

        let centre = |pixel| {
            convolve(&sides, (0..2).map(|k| (u(pixel, k), features[k].clone())))[0] + mean(pixel)[0]
        };
        assert_close(&round_trip(&tpca, picture), &Vec::from_iter((0..12).map(centre)), 1e-8);
    }
}

/// Plain PCA by power iteration: the reconstruction of `picture`, and the variance explained.
fn plain_pca(training: &[Picture], picture: &Picture, dims: usize) -> (Vec<f64>, f64) {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let add =
        |to: &mut [f64], k: f64, x: &[f64]| to.iter_mut().zip(x).for_each(|(t, x)| *t += k * x);
    let energy = |rows: &[Vec<f64>]| rows.iter().map(|row| dot(row, row)).sum::<f64>();

    let mut rows: Vec<_> = training.iter().map(|picture| floats(picture.samples())).collect();
    let mut estimate = vec![0.0; rows[0].len()];
    rows.iter().for_each(|row| add(&mut estimate, 1.0 / training.len() as f64, row));
    let mut centred = floats(picture.samples());
    rows.iter_mut().chain([&mut centred]).for_each(|row| add(row, -1.0, &estimate));

    let total = energy(&rows);
    for _ in 0..dims {
        let mut u = rows[0].clone();
        for _ in 0..3000 {
            let mut next = vec![0.0; u.len()];
            rows.iter().for_each(|row| add(&mut next, dot(row, &u), row));
            u = next.iter().map(|x| x / dot(&next, &next).sqrt()).collect();
        }
        add(&mut estimate, dot(&u, &centred), &u);
        for row in &mut rows {
            let along = dot(row, &u);
            add(row, -along, &u);
        }
    }
    (estimate, 1.0 - energy(&rows) / total)
}

#[test]
fn one_by_one_is_plain_pca() {
    // Fewer images than samples, and more.
    for (count, colour) in [(8, false), (40, false), (9, true)] {
        let pictures = noise(count, 4, 3, colour);
        let (picture, training) = pictures.split_first().unwrap();
        let tpca = Tpca::fit(training, shape("1x1"), Dims::Count(3)).unwrap();
        let (expected, explained) = plain_pca(training, picture, 3);
        assert_close(&round_trip(&tpca, picture), &expected, 1e-6);
        assert_close(&tpca.explained_variance()[2..3], &[explained], 1e-9);
    }
}

#[test]
fn at_full_rank_training_images_come_back() {
    // In the thin pictures some slices have less rank than others, or none.
    for (width, height) in [(5, 4), (6, 1), (1, 2), (1, 1)] {
        for shape in every_shape() {
            let pictures = noise(5, width, height, false);
            let tpca = Tpca::fit(&pictures, shape, Dims::Variance(1.0)).unwrap();
            assert!(tpca.dims() <= usize::from(width * height).min(4));
            assert_close(&round_trip(&tpca, &pictures[2]), &floats(pictures[2].samples()), 1e-6);
        }
    }
}

#[test]
fn d_is_the_least_that_explains_the_variance() {
    let pictures = noise(20, 6, 5, false);
    let tpca = Tpca::fit(&pictures, shape("3x3"), "80%".parse().unwrap()).unwrap();
    let explained = tpca.explained_variance();
    assert!(explained[tpca.dims() - 2] < 0.8 && explained[tpca.dims() - 1] >= 0.8);
    assert_eq!((explained.len(), explained[18]), (19, 1.0));
    for text in ["0", "-1", "0%", "101%", "NaN%", "0.95", ""] {
        assert!(text.parse::<Dims>().is_err(), "{text}");
    }
}

#[test]
fn sets_that_cannot_be_fitted_are_refused_with_the_reason() {
    let fit = |pictures: &[Picture], dims| Tpca::fit(pictures, shape("3x3"), Dims::Count(dims));
    let pictures = noise(4, 5, 5, false);
    assert_fails(fit(&[], 1), "at least 2 images");
    assert_fails(fit(&pictures[..1], 1), "at least 2 images");
    assert_fails(fit(&vec![pictures[0].clone(); 7], 1), "are the same");
    assert_fails(fit(&pictures, 0), "at least 1");
    assert_fails(fit(&pictures, 4), "at most 3");
    assert_fails(fit(&pictures, usize::MAX), "at most 3");
    assert_fails(fit(&[&pictures[..], &pictures[..]].concat(), 4), "only 3 independent");
    assert_fails(fit(&[pictures.clone(), noise(1, 5, 6, false)].concat(), 1), "5×6 grey, not 5×5");

    let (one, two) = (fit(&pictures, 1).unwrap(), fit(&pictures, 2).unwrap());
    assert_fails(one.transform(&noise(1, 5, 5, true)[0]), "5×5 colour, not 5×5 grey");
    assert_fails(one.inverse_transform(&two.transform(&pictures[0]).unwrap()), "1 t-scalars");
}

#[test]
fn training_keeps_to_its_budgets_and_says_what_it_made() {
    let pictures = noise(30, 8, 8, false);
    let trained = train(&pictures, &Options::default()).unwrap();
    let summary = trained.summary.to_string();
    for words in ["30 images", "64 bytes (8×8)", "576 bytes (144 f32)", "19624 bytes (i16)"] {
        assert!(summary.contains(words), "{summary}");
    }

    let within = |flash, ram| train(&pictures, &Options { flash, ram, ..Options::default() });
    assert_eq!(within(Some(trained.bytes.len()), None).unwrap().bytes, trained.bytes);
    assert_fails(within(Some(trained.bytes.len() - 1), None), "d = 15 would fit");
    assert_fails(within(Some(100), None), "smaller t-scalar");
    assert_fails(within(None, Some(2000)), "RAM");
    assert_fails(train(&Vec::new(), &Options::default()), "no images");
}

#[test]
fn one_colour_image_makes_a_colour_model() {
    let pictures = [noise(20, 4, 4, false), noise(1, 4, 4, true)].concat();
    let bytes = train(&pictures, &Options::default()).unwrap().bytes;
    assert!(Model::from_bytes(&bytes).unwrap().size().colour);
}
