//! What version 1 wrote goes on opening: models, streams, packets and exported tables.

use std::fs;

use tpca::Size;
use tpca::codec::{self, BUILT_IN_BYTES, Quality};
use tpca_host::packets::{self, Missing};
use tpca_host::{Model, Picture};

use crate::scenes::{VERSION_1, path};

const PIXELS: &str = include_str!("../fixtures/pixels.txt");
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

mod any {
    include!("../fixtures/built-in/any.rs");
}
mod street {
    include!("../fixtures/filter-and-bases/street.rs");
}
mod digits {
    include!("../fixtures/pixels/digits.rs");
}
mod paper {
    include!("../fixtures/paper/paper.rs");
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

pub fn kinds() -> impl Iterator<Item = &'static str> {
    VERSION_1.map(|(kind, _)| kind).into_iter().chain(["paper"])
}

/// The picture as `pixels.txt` describes it.
fn described(picture: &Picture) -> String {
    let (width, height, channels) = (picture.width(), picture.height(), picture.channels());
    format!("{:08x} {width}x{height}x{channels}", CRC.checksum(picture.samples()))
}

/// If this fails, restore the files. The numbers here never change.
#[test]
fn no_fixture_has_changed() {
    // The CRC-32 of each file's name and then its bytes, in the order of the names.
    let pinned = [
        ("built-in", 0x7956_ca7b),
        ("mean", 0xe832_48d5),
        ("filter", 0x5b13_d828),
        ("bases", 0xcfc2_5de1),
        ("bases-alone", 0x22c9_eca1),
        ("filter-and-bases", 0x73bc_1927),
        ("strips", 0xf0c0_4aa8),
        ("pixels", 0x594b_dcea),
        ("paper", 0xa022_2345),
    ];
    assert!(kinds().eq(pinned.map(|(kind, _)| kind)));
    for (kind, hash) in pinned {
        let entries = fs::read_dir(path(kind)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        let mut digest = CRC.digest();
        for name in names {
            digest.update(name.as_bytes());
            digest.update(&fixture(&format!("{kind}/{name}")));
        }
        assert_eq!(digest.finalize(), hash, "a file in tests/fixtures/{kind} has changed");
    }
    assert_eq!(CRC.checksum(PIXELS.as_bytes()), 0x4a7a_295e, "pixels.txt has changed");
}

#[test]
fn stored_streams_and_packets_give_the_same_pixels() {
    for kind in kinds() {
        let model = Model::new(fixture(&format!("{kind}/model.tpcm"))).unwrap();
        let lines = PIXELS.lines().map(|line| line.rsplit_once(' ').unwrap());
        let files: Vec<_> =
            lines.filter(|(_, name)| name.starts_with(&format!("{kind}/"))).collect();
        assert!(files.len() >= 2, "{kind}");
        for (expected, name) in files {
            let decoded = if name.ends_with(".hex") {
                let log = String::from_utf8(fixture(name)).unwrap();
                // The first is lost, so the repair packet is read too.
                let rest = log.lines().skip(1).map(|line| packets::parse_payload(line).unwrap());
                let received = packets::reassemble(&model, &rest.collect::<Vec<_>>()).pictures;
                received[0].decode(&model, Missing::Mark)
            } else {
                model.decode(&fixture(name))
            };
            assert_eq!(described(&decoded.unwrap().picture), expected, "{name}");
        }
    }
}

#[test]
fn the_built_in_model_is_the_one_that_stored_streams_were_made_with() {
    assert!(BUILT_IN_BYTES == fixture("built-in/model.tpcm"));
}

/// Decodes a stored stream as firmware does, checks its pixels, and encodes those again.
fn use_tables<const PARTS: u32>(model: codec::Model<'_, PARTS>, name: &str, scratch: &mut [u8]) {
    let stream = fixture(name);
    let mut picture = Picture::blank(model.stream_size(&stream).unwrap());
    model.decode(&stream, scratch, picture.frame_mut()).unwrap();
    assert!(PIXELS.contains(&format!("{} {name}\n", described(&picture))), "{name}");

    let out = &mut vec![0; model.max_stream_bytes(picture.size())];
    let again = model.encode(picture.frame(), Quality::DEFAULT, scratch, out).unwrap();
    let whole = Model::new(fixture(&name.replace("usual.tpca", "model.tpcm"))).unwrap();
    assert_eq!(again, whole.encode(&picture, Default::default()).unwrap(), "{name}");
}

#[test]
fn stored_rust_tables_compile_and_work() {
    const SIZE: Size = Size { width: 53, height: 37, colour: false };
    use_tables(any::MODEL, "built-in/usual.tpca", &mut [0; any::MODEL.scratch_bytes(SIZE)]);
    use_tables(street::MODEL, "filter-and-bases/usual.tpca", &mut [0; street::SCRATCH_BYTES]);
    use_tables(digits::MODEL, "pixels/usual.tpca", &mut [0; digits::SCRATCH_BYTES]);

    let (stream, mut picture) = (fixture("paper/usual.tpca"), Picture::blank(paper::SIZE));
    paper::MODEL.decode(&stream, &mut [0.0; paper::SCRATCH_LEN], picture.frame_mut()).unwrap();
    assert!(PIXELS.contains(&format!("{} paper/usual.tpca\n", described(&picture))));
    assert_eq!(stream.len(), paper::STREAM_BYTES);
}
