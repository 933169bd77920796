//! TPCA on stacks of numbers.

use tpca_host::paper::{Dims, Geometry, Precision, Projection, Shape, Tpca};
use tpca_host::{Model, Picture};

use crate::{assert_close, assert_fails, every_shape, floats, noise, shape};

fn stack(pictures: &[Picture]) -> Vec<f64> {
    pictures.iter().flat_map(|picture| floats(picture.samples())).collect()
}

fn fit(stack: &[f64], geometry: Geometry, shape: Shape) -> anyhow::Result<Projection> {
    Ok(Projection::fit(stack, geometry, shape, Dims::Count(3), &|_, _| {})?.0)
}

#[test]
fn it_computes_what_the_t_algebra_does() {
    // Fewer images than samples, and more. In a smaller image, the largest neighbourhoods would all
    // hold the same pixels, and leave fewer than three directions.
    for (count, colour) in [(9, true), (60, false)] {
        let pictures = noise(count, 7, 6, colour);
        let (picture, training) = pictures.split_first().unwrap();
        for shape in every_shape() {
            let tpca = Tpca::fit(training, shape, Dims::Count(3)).unwrap();
            let projection = fit(&stack(training), picture.size().into(), shape).unwrap();

            let (t_vector, mut expected) = (tpca.transform(picture).unwrap(), Vec::new());
            for t_scalar in (0..3).map(|row| t_vector.get(row, 0)) {
                for (value, slice) in t_scalar.slices().iter().zip(shape.slices()) {
                    expected.extend(&[value.re, value.im][..slice.parts]);
                }
            }
            let features = projection.transform(picture.samples()).unwrap();
            assert_close(&features, &expected, 1e-6);
            let back = projection.inverse_transform(&features).unwrap();
            assert_close(&back, &tpca.inverse_transform(&t_vector).unwrap(), 1e-6);
        }
    }
}

#[test]
fn any_scale_of_samples_gives_the_same_model() {
    let pictures = noise(30, 5, 4, false);
    let geometry = pictures[0].size().into();
    let plain = fit(&stack(&pictures), geometry, shape("3x3")).unwrap();
    let expected = plain.transform(pictures[0].samples()).unwrap();
    for (black, step) in [(0.0, 1e-12), (-20.0, 0.25), (0.0, 1e12)] {
        let scaled: Vec<_> = stack(&pictures).iter().map(|x| black + step * x).collect();
        let projection = fit(&scaled, geometry, shape("3x3")).unwrap();
        let bytes = projection.to_model(Precision::F32, [black, black + 255.0 * step]).unwrap();
        let features = Model::new(bytes).unwrap().features(&pictures[0]).unwrap();
        assert_close(&Vec::from_iter(features.into_iter().map(f64::from)), &expected, 0.01);
    }
    assert_fails(plain.to_model(Precision::I16, [0.0, 1.0]), "not between black, 0, and white, 1");
}

#[test]
fn bad_stacks_are_refused_with_the_reason() {
    let (geometry, shape) = (Geometry { height: 2, width: 2, channels: 2 }, shape("2x2"));
    let mut values = stack(&noise(10, 4, 2, false));
    let projection = fit(&values, geometry, shape).unwrap();
    assert_fails(projection.to_model(Precision::I16, [0.0, 255.0]), "channels, not 2");
    assert_fails(projection.transform(&values[..9]), "not whole images of 8");
    assert_fails(projection.inverse_transform(&[0.0; 13]), "not whole rows of 12");
    assert_fails(fit(&values[..8], geometry, shape), "at least 2 images");
    assert_fails(fit(&[0.1; 80], geometry, shape), "are the same");
    assert_fails(fit(&[], Geometry { width: 0, ..geometry }, shape), "at least one sample");
    values[5] = f64::NAN;
    assert_fails(fit(&values, geometry, shape), "NaN");
    assert_fails(projection.transform(&values), "NaN");
}
