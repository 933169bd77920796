//! The kernel against the f64 reference, and the reference against faults.

use std::sync::LazyLock;

use tpca::codec::WorstTile;
use tpca::header::{Header, ModelFile};
use tpca_host::memory::Remember;
use tpca_host::reference::{Memory, Miscoded, Reconstruction, Reference};
use tpca_host::verify::{Device, Options, verify};
use tpca_host::{Model, Picture, Rate, train};

use crate::changed_scene::{STREET, mishaps};
use crate::fixtures::fixture;
use crate::scenes::{
    BASES, CODECS, FILTER, FILTER_AND_BASES, MEAN, STRIPS, Scene, VERSION_1, dial,
};
use crate::{mapped, noise, quality, sealed, trial};

/// A model of the bounded coder with instructions to spare, so that it has bases.
static BOUNDED: LazyLock<Scene> = LazyLock::new(|| {
    let options = train::Options { instructions: Some(1000), ..Default::default() };
    let scene = Scene::trained(dial(false), options);
    assert!(scene.model.codec().unwrap().summary().bases > 0);
    scene
});

fn outside(exact: &Reconstruction, picture: &Picture) -> usize {
    let bounds = exact.least.samples().iter().zip(exact.greatest.samples());
    bounds.zip(picture.samples()).filter(|((least, greatest), x)| x < least || x > greatest).count()
}

#[test]
fn every_picture_passes_on_its_own_with_every_kind_of_model() {
    for (kind, scene) in CODECS {
        let usual = &scene.pictures[..4];
        let mut pictures = usual.to_vec();
        pictures.extend(mishaps(usual).into_iter().flat_map(|(_, pictures)| pictures));
        pictures.extend([noise(usual[0].size(), 1), mapped(&usual[0], |x| 255 * (x >> 7))]);
        for quality in [0, 20, 40, 55, 70, 85, 100].map(quality) {
            let options = Options { rate: Rate::Quality(quality), ..Options::default() };
            let device = Device::host(&scene.model).unwrap();
            let report = verify(&scene.model, device, options, &pictures).unwrap();
            assert!(report.passed, "{kind} at {quality:?}:\n{report}");
        }
    }
}

#[test]
fn the_bounded_coder_passes_at_every_bound_with_and_without_a_memory() {
    let day_one = Model::day_one();
    for (model, usual) in [
        (&BOUNDED.model, &BOUNDED.pictures),
        (&STREET.model, &STREET.pictures),
        (&day_one, &FILTER.pictures),
        (&day_one, &STRIPS.pictures),
    ] {
        let mut pictures = usual[..5].to_vec();
        pictures.extend(mishaps(&usual[..1]).into_iter().flat_map(|(_, pictures)| pictures));
        pictures.extend([noise(usual[0].size(), 1), mapped(&usual[0], |x| 255 * (x >> 7))]);
        pictures.push(usual[1].clone());
        for (decibels, kept) in [(20, 0), (31, 0), (45, 0), (22, 1), (31, 4), (45, 8)] {
            let rate = Rate::WorstTile(WorstTile::new(decibels).unwrap());
            let remember = (kept > 0).then_some(Remember { every: 1, pictures: kept });
            let options = Options { rate, remember, ..Options::default() };
            let report = verify(model, Device::host(model).unwrap(), options, &pictures).unwrap();
            assert!(report.passed, "{model:?}, {options:?}:\n{report}");
        }
    }
}

#[test]
fn the_format_page_is_enough_to_decode_the_stored_streams() {
    for (kind, scene) in VERSION_1 {
        let reference = Reference::new(scene.model.bytes()).unwrap();
        for name in ["quality-0", "usual", "quality-100", "half-changed", "changed"] {
            let stream = fixture(&format!("{kind}/{name}.tpca"));
            let picture = scene.model.decode(&stream).unwrap().picture;
            assert_eq!(
                outside(&reference.decode(&Memory::default(), &stream).unwrap(), &picture),
                0,
                "{kind}/{name}"
            );
        }
    }
}

#[test]
fn the_tolerance_is_under_one_grey_level_wide() {
    let reference = Reference::new(BASES.model.bytes()).unwrap();
    for number in [0, 55, 100] {
        let trial = trial(&BASES.model, &BASES.pictures[0], quality(number));
        let exact = reference.decode(&Memory::default(), &trial.stream).unwrap();
        let bounds = exact.least.samples().iter().zip(exact.greatest.samples());
        let widths = bounds.map(|(least, greatest)| usize::from(greatest - least));
        assert!(widths.clone().all(|width| width <= 2));
        assert!(widths.clone().sum::<usize>() < widths.len());
        let brighter = mapped(&trial.decoded.picture, |x| x.saturating_add(1));
        assert!(2 * outside(&exact, &brighter) > brighter.samples().len());
    }
}

#[test]
fn a_stream_of_a_slightly_different_picture_is_miscoded() {
    for (kind, scene) in CODECS.into_iter().chain([("bounded", &BOUNDED)]) {
        let (model, picture) = (&scene.model, &scene.pictures[0]);
        let (reference, mut other) = (Reference::new(model.bytes()).unwrap(), picture.clone());
        let middle = picture.samples().len() / 2;
        other.samples_mut()[middle..middle + 3].iter_mut().for_each(|sample| *sample ^= 128);
        let stream = trial(model, &other, quality(70)).stream;
        assert_eq!(
            reference.check_encoder(&Memory::default(), &stream, &other).unwrap(),
            Miscoded::default()
        );
        assert!(
            reference.check_encoder(&Memory::default(), &stream, picture).unwrap().planes > 0,
            "{kind}"
        );
    }
}

/// The model with a byte of one section changed. A section is numbered from 0.
fn changed(model: &Model, section: usize, offset: usize, change: u8) -> Model {
    let mut bytes = model.bytes().to_vec();
    let length = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    let start = (0..section).fold(Header::BYTES + 3, |at, _| at + 4 + length(at)) + 4;
    bytes[start + offset] ^= change;
    let header = ModelFile::parse(model.bytes()).unwrap().header.to_bytes(&bytes[Header::BYTES..]);
    bytes[..Header::BYTES].copy_from_slice(&header);
    Model::new(bytes).unwrap()
}

/// The wrong samples, planes and features of a kernel that reads `faulty` in place of the scene's
/// model. It takes all the pictures, since the bounded coder does without bases that serve one badly.
fn faults(scene: &Scene, faulty: &Model) -> [u64; 3] {
    let (reference, memory) = (Reference::new(scene.model.bytes()).unwrap(), &Memory::default());
    scene.pictures.iter().fold([0; 3], |[samples, planes, features], picture| {
        let trial = trial(faulty, picture, quality(70));
        let stream = sealed(&scene.model, &trial.stream[..trial.stream.len() - 2]);
        let wrong = outside(&reference.decode(memory, &stream).unwrap(), &trial.decoded.picture);
        let miscoded = reference.check_encoder(memory, &stream, picture).unwrap();
        [samples + wrong as u64, planes + miscoded.planes, features + miscoded.features]
    })
}

/// The residual makes up for such a fault, so the picture is good and only the stream is longer.
#[test]
fn a_wrong_projection_is_found_though_the_pixels_are_right() {
    // A filter's first analysis entry, and a band's first `shift_out`.
    let (analysis, shift) = ((5, 1 + 4 * 2 + 2, 8), (6, 5 + 11, 1));
    for (scene, (section, offset, change)) in [
        (&FILTER, analysis),
        (&BOUNDED, shift),
        (&BASES, shift),
        (&STRIPS, shift),
        (&FILTER_AND_BASES, shift),
    ] {
        let faulty = changed(&scene.model, section, offset, change);
        let found = faults(scene, &faulty);
        assert!(matches!(found, [0, 0, (1..)]), "{:?}: {found:?}", scene.model);
    }
}

/// Encoder and decoder agree with each other, so the PSNR does not show it.
#[test]
fn a_wrong_prediction_is_found_in_the_pixels() {
    // A sample of the mean, a filter's synthesis entry, and a basis's gain.
    for (scene, section, offset, change) in [
        (&MEAN, 4, 9, 8),
        (&STREET, 4, 9, 8),
        (&BOUNDED, 6, 5 + 4 + 2, 8),
        (&FILTER, 5, 1 + 4 * 12 + 2, 32),
        (&BASES, 6, 5 + 4 + 2, 8),
    ] {
        let faulty = changed(&scene.model, section, offset, change);
        assert!(faults(scene, &faulty)[0] > 0, "{:?}, section {section}", scene.model);
    }
}

#[test]
fn a_damaged_stream_is_refused() {
    let mut stream = fixture("mean/usual.tpca");
    stream[3] ^= 1;
    let error = Reference::new(MEAN.model.bytes())
        .unwrap()
        .decode(&Memory::default(), &stream)
        .err()
        .unwrap();
    assert_eq!(error.to_string(), "the stream's checksum is wrong");
}
