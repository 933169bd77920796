//! Streams and models that are damaged, cut short, or not each other's.

use rand::Rng;
use tpca::codec::{self, Quality};
use tpca::header::{Header, ModelFile};
use tpca::{Error, Kind, PixelFormat};
use tpca_host::Model;

use crate::scenes::{BASES, CODECS, MEAN, PAPER};
use crate::{encode, noise, quality, random, sealed};

const TRIALS: usize = 100_000;
/// 16 bits let 1.5 of [`TRIALS`] pass on average, and more than this once in 5,000 runs.
const BY_CHANCE: usize = 7;

/// How many streams still pass after `harm` has changed them.
fn passing(mut harm: impl FnMut(&mut Vec<u8>, usize)) -> usize {
    let mut streams = Vec::new();
    for (_, scene) in CODECS {
        let model = scene.model.codec().unwrap();
        for picture in &scene.pictures[..10] {
            streams.extend((0..=100).map(|q| (model, encode(&model, picture.frame(), quality(q)))));
        }
    }
    let harmed = streams.iter().cycle().enumerate().filter_map(|(number, (model, stream))| {
        let mut harmed = stream.clone();
        harm(&mut harmed, number / streams.len());
        (harmed != *stream).then(|| model.stream_size(&harmed))
    });
    harmed.take(TRIALS).filter(Result::is_ok).count()
}

#[test]
fn no_stream_passes_with_a_burst_of_up_to_16_bits() {
    let mut random = random(1);
    let passed = passing(|stream, _| {
        let at = random.random_range(..stream.len() - 1);
        stream[at..at + 2].iter_mut().for_each(|byte| *byte ^= random.random::<u8>());
    });
    assert_eq!(passed, 0);
}

#[test]
fn no_more_damaged_streams_pass_than_16_bits_predict() {
    let mut random = random(2);
    let passed = passing(|stream, _| {
        for _ in 0..4 {
            let at = random.random_range(..stream.len());
            stream[at] = random.random();
        }
    });
    assert!(passed <= BY_CHANCE, "{passed}");
}

#[test]
fn no_more_truncated_or_padded_streams_pass_than_16_bits_predict() {
    // Streams of one picture begin alike, so only their ends are cut: each trial is then a new one.
    let cut = passing(|stream, round| stream.truncate(stream.len().saturating_sub(round + 1)));
    let padded = passing(|stream, round| stream.resize(stream.len() + round + 1, 0));
    assert!(cut <= BY_CHANCE && padded == 0, "{cut} and {padded}");
}

#[test]
fn no_more_wrong_models_take_a_stream_than_16_bits_predict() {
    // These models differ only in the hashes of their training images.
    let ModelFile { header, body, .. } = ModelFile::parse(MEAN.model.bytes()).unwrap();
    let mut random = random(3);
    let mut other = || {
        let mut body = body.to_vec();
        random.fill(body.last_chunk_mut::<8>().unwrap());
        let header: [u8; Header::BYTES] = header.to_bytes(&body);
        Model::new([&header[..], &body].concat()).unwrap()
    };
    // Whether a stream passes depends on the pair of models alone, and 448 make 100,128 pairs.
    let models: Vec<_> = (0..448).map(|_| other()).collect();
    let (models, mut passed) = (models.iter().map(|m| m.codec().unwrap()).collect::<Vec<_>>(), 0);
    for (number, model) in models.iter().enumerate() {
        let stream = encode(model, MEAN.pictures[number % 10].frame(), Quality::DEFAULT);
        passed += models[..number].iter().filter(|m| m.stream_size(&stream).is_ok()).count();
    }
    assert!(passed <= BY_CHANCE, "{passed}");
}

#[test]
fn a_bad_stream_draws_nothing() {
    for (kind, scene) in CODECS {
        let (model, picture) = (scene.model.codec().unwrap(), &scene.pictures[0]);
        let stream = encode(&model, picture.frame(), Quality::DEFAULT);
        // The last four have the right checksum, and a lead that cannot be.
        let other_lead: &[u8] = if model.size().is_some() { &[0x80, 0, 0, 0, 0] } else { &[0] };
        let leads =
            [&[][..], &[101], &[0x80, 0, 0, 0, 0x08], other_lead].map(|l| sealed(&scene.model, l));
        for bad in
            [&[], &stream[..stream.len() - 1]].into_iter().chain(leads.iter().map(|l| &l[..]))
        {
            let (mut shown, scratch) = (noise(picture.size(), 1), &mut [0; 2000]);
            assert_eq!(model.decode(bad, scratch, shown.frame_mut()), Err(Error::DamagedStream));
            assert!(shown == noise(picture.size(), 1), "{kind}");
            let drawn = model.decode_with(bad, scratch, PixelFormat::Grey, &mut |_, _, _| panic!());
            assert_eq!(drawn, Err(Error::DamagedStream));
        }
    }
}

#[test]
fn a_model_that_is_cut_or_changed_anywhere_is_refused() {
    let bytes = BASES.model.bytes();
    let parse = |bytes: &[u8]| <codec::Model<'_>>::from_bytes(bytes).map(|m| m.fingerprint());
    for at in (0..64).chain((64..bytes.len()).step_by(101)).chain([bytes.len() - 1]) {
        let mut changed = bytes.to_vec();
        changed[at] ^= 1 << (at % 8);
        assert!(parse(&changed).is_err() && parse(&bytes[..at]).is_err(), "byte {at}");
    }
    assert_eq!(parse(&[bytes, &[0xff; 100]].concat()), Ok(BASES.model.fingerprint()));
    assert_eq!(parse(&[0xff; 100]), Err(Error::NotAModel));
    assert_eq!(parse(PAPER.model.bytes()), Err(Error::ModelKind(Kind::Paper)));
}
