//! The kernel against the definitions and against f64.

use tpca::header::ModelFile;
use tpca::paper::extend::{Channel, Extension};
use tpca::paper::transform::{self, Complex32};
use tpca::paper::{Model, Precision, project, reconstruct};
use tpca::{Error, Frame, FrameMut, PixelFormat};
use tpca_host::paper::{Dims, Tpca};
use tpca_host::samples::digits;
use tpca_host::{Distortion, Picture};

use crate::{assert_close, decode, encode, every_shape, floats, neighbourhood, noise, shape};

fn model_of(pictures: &[Picture], name: &str, precision: Precision) -> Vec<u8> {
    Tpca::fit(pictures, shape(name), Dims::Count(3)).unwrap().to_model(precision).unwrap()
}

/// What the model makes of `picture` in f64, neither rounded nor clamped.
fn reference(model: &[u8], picture: &Picture) -> Vec<f64> {
    let tpca = Tpca::from_model(model).unwrap();
    tpca.inverse_transform(&tpca.transform(picture).unwrap()).unwrap()
}

fn features(model: &Model<'_>, frame: Frame<'_>) -> Result<Vec<f32>, Error> {
    let (mut scratch, mut out) = (vec![1.0; model.scratch_len()], vec![1.0; model.feature_count()]);
    model.features(frame, &mut scratch, &mut out).map(<[f32]>::to_vec)
}

/// The kernel's reconstruction of a grey picture, before it is rounded.
fn centres(model: &Model<'_>, picture: &Picture) -> Vec<f64> {
    let mut centres = vec![0.0; model.samples()];
    let features = features(model, picture.frame()).unwrap();
    reconstruct::centres(model, &features, 0, &mut centres).unwrap();
    floats(&centres)
}

#[test]
fn extension_is_as_defined_and_the_inverse_fft_gives_it_back() {
    let picture = &noise(1, 11, 3, false)[0];
    for (shape, y) in every_shape().flat_map(|shape| [(shape, 0), (shape, 2)]) {
        let extension = Extension::new(picture.frame(), Channel::Luma, shape, 1..11, y);
        let mut spectra = vec![0.0; 10 * shape.spectrum_len()];
        transform::forward(&extension, &mut spectra).unwrap();

        for (i, spectrum) in spectra.chunks(shape.spectrum_len()).enumerate() {
            let offset = |index| index as isize - shape.centre() as isize;
            let expected = neighbourhood(picture, shape, 11 * y + 1 + i, offset);
            assert_eq!(Vec::from_iter(extension.t_scalar(i).map(f64::from)), expected);

            let mut entries = vec![Complex32::ZERO; shape.entries()];
            transform::inverse(shape, spectrum, &mut entries).unwrap();
            assert_close(&Vec::from_iter(entries.iter().map(|z| z.re.into())), &expected, 1e-3);
            assert!(entries.iter().all(|entry| entry.im.abs() < 1e-3));
        }
    }
}

#[test]
fn every_shape_size_and_precision_agrees_with_f64() {
    let sizes = [(13, 7, false), (70, 2, false), (1, 15, false), (9, 8, true)];
    for (shape, (width, height, colour)) in every_shape().flat_map(|s| sizes.map(|size| (s, size)))
    {
        let pictures = noise(7, width, height, colour);
        let (picture, training) = pictures.split_first().unwrap();
        let tpca = Tpca::fit(training, shape, Dims::Count(3)).unwrap();
        let exact = tpca.transform(picture).unwrap();
        let mut expected = Vec::new();
        for feature in (0..3).map(|k| exact.get(k, 0)) {
            for (slice, value) in shape.slices().zip(feature.slices()) {
                expected.extend(&[value.re, value.im][..slice.parts]);
            }
        }
        let samples = tpca.inverse_transform(&exact).unwrap();
        let clamped: Vec<_> = samples.iter().map(|sample| sample.clamp(0.0, 255.0)).collect();

        for (precision, tolerance) in [(Precision::F32, 1e-3), (Precision::I16, 0.25)] {
            let bytes = tpca.to_model(precision).unwrap();
            let model = Model::from_bytes(&bytes).unwrap();
            let actual = floats(&features(&model, picture.frame()).unwrap());
            assert_close(&actual, &expected, tolerance * shape.entries() as f64);
            assert_close(&reference(&bytes, picture), &samples, tolerance);
            let decoded = decode(&model, &encode(&model, picture)).unwrap();
            assert_close(&floats(decoded.samples()), &clamped, 0.5 + tolerance);
        }
    }
}

#[test]
fn digits_lose_nothing_to_the_tables_or_to_f32() {
    let digits = digits();
    for (name, dims) in [("3x3", 16), ("3x3", 140), ("3x3x3x3", 16)] {
        let training: Vec<_> = digits.train.iter().step_by(4).cloned().collect();
        let tpca = Tpca::fit(&training, shape(name), Dims::Count(dims)).unwrap();
        let psnr = |reconstruct: &dyn Fn(&Picture) -> Vec<f64>| {
            let error = |picture| Distortion::between_exact(picture, &reconstruct(picture));
            digits.test.iter().map(error).sum::<Distortion>().psnr()
        };
        let exact = psnr(&|p| tpca.inverse_transform(&tpca.transform(p).unwrap()).unwrap());
        for precision in [Precision::I16, Precision::F32] {
            let bytes = tpca.to_model(precision).unwrap();
            let model = Model::from_bytes(&bytes).unwrap();
            assert_close(&[psnr(&|picture| centres(&model, picture))], &[exact], 0.005);
        }
    }
}

#[test]
fn the_farthest_pictures_from_the_mean_do_not_wrap() {
    let pattern = |pixel: fn(usize) -> bool| {
        Picture::grey(12, 12, (0..144).map(|i| 255 * u8::from(pixel(i))).collect()).unwrap()
    };
    let patterns: [fn(usize) -> bool; 4] =
        [|_| true, |_| false, |i| (i + i / 12) % 2 == 0, |i| i % 3 == 0];
    for (shape, picture) in every_shape().flat_map(|shape| patterns.map(|p| (shape, pattern(p)))) {
        // The mean is all but the picture's negative.
        let mut training = noise(3, 12, 12, false);
        for (sample, far) in
            training.iter_mut().flat_map(|t| t.samples_mut().iter_mut().zip(picture.samples()))
        {
            *sample = !far ^ u8::from(*sample < 20);
        }
        let tpca = Tpca::fit(&training, shape, Dims::Count(2)).unwrap();
        let bytes = tpca.to_model(Precision::I16).unwrap();
        let actual = centres(&Model::from_bytes(&bytes).unwrap(), &picture);
        assert_close(&actual, &reference(&bytes, &picture), 0.3);
    }
}

#[test]
fn layout_in_memory_makes_no_difference() {
    let pictures = noise(5, 7, 6, false);
    let bytes = model_of(&pictures, "3x3", Precision::I16);
    let model = Model::from_bytes(&bytes).unwrap();
    let stream = encode(&model, &pictures[0]);

    let shifted = [&[0], &bytes[..], &[0xff; 3]].concat();
    assert_eq!(encode(&Model::from_bytes(&shifted[1..]).unwrap(), &pictures[0]), stream);

    // A window's neighbours are outside the picture, so they count as zeros.
    let large = &noise(1, 12, 9, true)[0];
    let window = large.frame().window(2, 1, 7, 6).unwrap();
    assert_eq!(
        features(&model, window),
        features(&model, Picture::from_frame(window, false).frame())
    );

    let mut rgb = [0; 7 * 6 * 3];
    let frame = FrameMut::new(PixelFormat::Rgb888, &mut rgb, 7, 6).unwrap();
    model.decode(&stream, &mut vec![0.0; model.scratch_len()], frame).unwrap();
    let grey = Tpca::from_model(&bytes).unwrap().round_trip(&pictures[0]).unwrap();
    let expected = Picture::from_frame(grey.frame(), true);
    assert_close(&floats(&rgb), &floats(expected.samples()), 1.0);
}

#[test]
fn colours_come_back_in_every_format() {
    use PixelFormat::{Bgr888, Grey, Rgb565Be, Rgb565Le, Rgb888};
    let pictures = noise(4, 5, 3, true);
    let bytes = model_of(&pictures, "3x3", Precision::I16);
    let model = Model::from_bytes(&bytes).unwrap();
    let features = features(&model, pictures[0].frame()).unwrap();

    for (format, tolerance) in
        [(Grey, 0.0), (Rgb888, 0.0), (Bgr888, 0.0), (Rgb565Be, 5.0), (Rgb565Le, 5.0)]
    {
        let mut buffer = [0; 20 * 3];
        model
            .reconstruct(&features, FrameMut::with_stride(format, &mut buffer, 5, 3, 20).unwrap())
            .unwrap();
        let written = Frame::with_stride(format, &buffer, 5, 3, 20).unwrap();
        let [actual, expected] = [written, pictures[0].frame()]
            .map(|frame| floats(Picture::from_frame(frame, format != Grey).samples()));
        assert_close(&actual, &expected, tolerance);
    }
}

#[test]
fn wrong_frames_and_short_buffers_are_named() {
    let pictures = noise(5, 4, 4, false);
    let bytes = model_of(&pictures, "3x3", Precision::I16);
    let model = Model::from_bytes(&bytes).unwrap();
    let (frame, needed) = (pictures[0].frame(), model.scratch_len());
    let (mut scratch, mut out) = (vec![0.0; needed], [0; 111]);

    let result = model.encode(frame, &mut scratch[1..], &mut out);
    assert_eq!(result, Err(Error::ScratchTooSmall { len: needed - 1, needed }));
    let result = model.encode(frame, &mut scratch, &mut out[1..]);
    assert_eq!(result, Err(Error::OutputTooSmall { len: 110, needed: 111 }));

    let mut other = noise(1, 4, 5, false).remove(0);
    let wrong_size = Error::FrameSize { actual: (4, 5), expected: (4, 4) };
    assert_eq!(model.encode(other.frame(), &mut scratch, &mut out), Err(wrong_size));
    assert_eq!(model.reconstruct(&[0.0; 27], other.frame_mut()), Err(wrong_size));
    let result = reconstruct::centres(&model, &[0.0; 26], 0, &mut []);
    assert_eq!(result, Err(Error::InputTooShort { len: 26, needed: 27 }));

    assert_eq!(model.encode(frame, &mut scratch, &mut out).unwrap(), encode(&model, &pictures[0]));
}

#[test]
fn stages_ignore_what_lies_outside_the_picture() {
    let pictures = noise(5, 4, 4, false);
    let bytes = model_of(&pictures, "3x3", Precision::I16);
    let model = Model::from_bytes(&bytes).unwrap();
    for far in [16, 1000, usize::MAX - 1] {
        for (columns, y) in [(far..far + 1, 0), (0..1, far)] {
            let extension =
                Extension::new(pictures[0].frame(), Channel::Red, model.shape(), columns, y);
            assert!(extension.t_scalar(0).eq([0; 9]));
        }
        let mut out = [0.0; 27];
        project::accumulate(&model, far, &[1.0; 900], &mut out).unwrap();
        assert_eq!(out, [0.0; 27]);
        reconstruct::centres(&model, &[1.0; 27], far, &mut out).unwrap();
        assert_eq!(out, [0.0; 27]);
    }
}

#[test]
fn damaged_and_foreign_streams_are_refused() {
    let pictures = noise(6, 4, 4, false);
    let [bytes, other] = [1, 0].map(|from| model_of(&pictures[from..], "3x3", Precision::I16));
    let model = Model::from_bytes(&bytes).unwrap();
    let stream = encode(&model, &pictures[0]);
    let refused = |stream: &[u8]| decode(&model, stream) == Err(Error::DamagedStream);

    assert!(refused(&encode(&Model::from_bytes(&other).unwrap(), &pictures[0])));
    for at in 0..stream.len() {
        let mut flipped = stream.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(refused(&flipped) && refused(&stream[..at]));
    }

    let signed = |parts: &[&[u8]]| {
        let bytes = parts.concat();
        [&bytes[..], &tpca::stream::checksum(model.fingerprint(), &bytes)].concat()
    };
    let (lead, payload) = stream[..stream.len() - 2].split_at(1);
    assert_eq!(signed(&[lead, payload]), stream);
    assert!(refused(&signed(&[&[50], payload])));
    assert!(refused(&signed(&[lead, &payload[4..]])) && refused(&signed(&[lead, payload, &[0]])));
    assert!(refused(&signed(&[lead, &f32::NAN.to_le_bytes(), &payload[4..]])));
}

#[test]
fn a_right_checksum_does_not_make_a_model_right() {
    let pictures = noise(5, 8, 8, false);
    for precision in [Precision::I16, Precision::F32] {
        let bytes = model_of(&pictures, "3x3", precision);
        let ModelFile { header, body, .. } = ModelFile::parse(&bytes).unwrap();
        let signed = |body: &[u8]| [&header.to_bytes(body)[..], body].concat();
        let damaged =
            |body: &[u8]| Model::from_bytes(&signed(body)).err() == Some(Error::DamagedModel);

        assert!([0, 7, 8, body.len() - 1].iter().all(|&len| damaged(&body[..len])));
        for (at, value) in (0..8).flat_map(|at| [0, 1, 2, 9, 255].map(|value| (at, value))) {
            let mut changed = body.to_vec();
            changed[at] = value;
            assert!(changed == body || damaged(&changed), "byte {at} as {value}");
        }

        // Extreme tables give features or an error, and never overflow.
        for (fill, finite) in
            [([0xff; 4], false), ([0x00, 0x80, 0x00, 0x80], false), ([0x3c; 4], true)]
        {
            let tables = fill.into_iter().cycle().take(body.len() - 8);
            let bytes = signed(&Vec::from_iter(body[..8].iter().copied().chain(tables)));
            let model = Model::from_bytes(&bytes).unwrap();
            match features(&model, pictures[0].frame()) {
                Ok(features) => assert!(features.iter().all(|feature| feature.is_finite())),
                Err(error) => assert!(error == Error::DamagedModel && !finite),
            }
        }
    }
}
