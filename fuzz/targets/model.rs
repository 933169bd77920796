//! Any bytes as a model of either kind. One that parses has to decode what it encodes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tpca::codec::Quality;
use tpca::header::{Header, ModelFile};
use tpca::packet::{Options, Repair};
use tpca::stream;
use tpca::{Kind, Size};
use tpca_fuzz::{Pick, decode, is_large};
use tpca_host::{Kernel, Model, Picture, Rate, packets};

fuzz_target!(|bytes: &[u8]| {
    let _ = ModelFile::parse(bytes);
    let Some((fields, body)) = bytes.split_first_chunk::<{ Header::BYTES }>() else { return };
    // The checksum is made anew, so its place is free to say what to do with the model.
    let [_, _, _, _, _, kind, _, channels, w0, w1, h0, h1, _, _, _, _, job @ ..] = *fields;
    let kind = *Pick(kind).of(&[Kind::Codec, Kind::Paper]);
    let (width, height) = (u16::from_le_bytes([w0, w1]), u16::from_le_bytes([h0, h1]));
    let header =
        Header { version: tpca::header::VERSION, kind, channels, width, height }.to_bytes(body);
    if let Ok(model) = Model::new([&header, body].concat()) {
        exercise(&model, job);
    }
});

fn exercise(model: &Model, [quality, pattern, format, packet]: [u8; 4]) {
    let size = model.size().unwrap_or(Size { width: 21, height: 11, colour: format >= 128 });
    model.ram_bytes(size);
    if is_large(size) {
        return;
    }
    let mut picture = Picture::blank(size);
    for (at, sample) in picture.samples_mut().iter_mut().enumerate() {
        let bit = at >> (pattern % 8) & 1;
        *sample = if pattern < 128 { 255 * bit as u8 } else { (at * usize::from(pattern)) as u8 };
    }
    let quality = Quality::new(quality % 101).unwrap();
    if model.features(&picture).is_err() {
        // Only floating-point tables can give numbers that are not finite, which are refused.
        return assert_eq!(model.kind(), Kind::Paper);
    }
    let sent = model.encode(&picture, Rate::Quality(quality)).unwrap();

    match model.kernel() {
        Kernel::Codec(codec) => {
            assert!(sent.len() <= codec.max_stream_bytes(size));
            decode(&codec, &sent, Pick(format)).unwrap();
            // The model's own tail serves as a stream that no encoder would write.
            let lead = &sent[..if model.size().is_some() { 1 } else { 5 }];
            let mut noise = [lead, &model.bytes()[model.bytes().len() - 64..]].concat();
            noise.extend(stream::checksum(model.fingerprint(), &noise));
            decode(&codec, &noise, Pick(format)).unwrap();
        }
        Kernel::Paper(_) => drop(model.decode(&sent)),
    }

    let options = Options { size: 11 + usize::from(packet), counter: 0, repair: Repair::NONE };
    if let Ok(packets) = packets::split(model, &sent, options) {
        let received = packets::reassemble(model, &packets).pictures;
        assert_eq!(received.first().and_then(|picture| picture.stream()), Some(&sent[..]));
    }
}
