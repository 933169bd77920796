//! The fixtures, and the test vectors of `docs/format.md`: bytes that have to go on decoding.

use std::fs;
use std::path::PathBuf;

use tpca::Error;
use tpca::codec::{self, BUILT_IN_BYTES};
use tpca::header::VERSION;
use tpca_host::Model;
use tpca_host::packets::{self, Missing};

use crate::scenes::CODECS;

const PAGE: &str = include_str!("../../docs/format.md");
const PIXELS: &str = include_str!("../fixtures/pixels.txt");
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

fn fixture(name: &str) -> Vec<u8> {
    fs::read(PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "tests/fixtures", name])).unwrap()
}

fn kinds() -> impl Iterator<Item = &'static str> {
    CODECS.map(|(kind, _)| kind).into_iter().chain(["paper"])
}

/// The bytes of each fenced block under a heading. On each line, a remark follows `#`.
fn listed(heading: &str) -> Vec<Vec<u8>> {
    let section = PAGE.split_once(&format!("### {heading}\n")).unwrap().1;
    let bytes = |block: &str| {
        let lines = block.lines().skip(1).map(|line| line.split('#').next().unwrap());
        let words = lines.flat_map(str::split_whitespace);
        words.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
    };
    let section = section.split("\n### ").next().unwrap();
    section.split("```").skip(1).step_by(2).map(bytes).collect()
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
            let picture = decoded.unwrap().picture;
            let (width, height, channels) = (picture.width(), picture.height(), picture.channels());
            let hash = CRC.checksum(picture.samples());
            assert_eq!(format!("{hash:08x} {width}x{height}x{channels}"), expected, "{name}");
        }
    }
}

#[test]
fn the_built_in_model_is_the_one_that_stored_streams_were_made_with() {
    assert!(BUILT_IN_BYTES == fixture("built-in/model.tpcm"));
}

#[test]
fn a_newer_version_is_refused_by_name() {
    for kind in kinds() {
        let mut bytes = fixture(&format!("{kind}/model.tpcm"));
        bytes[4] = VERSION + 1;
        let error = <codec::Model<'_>>::from_bytes(&bytes).unwrap_err();
        assert_eq!(error, Error::Version(VERSION + 1));
        let message = Model::new(bytes).unwrap_err().to_string();
        assert!(message.contains(&format!("format version {}", VERSION + 1)), "{message}");
    }
}

#[test]
fn the_page_s_vectors_decode_to_its_pixels() {
    assert!(PAGE.contains(&format!("\nVersion {VERSION}. ")));
    assert_eq!(listed("The model's first bytes"), [&BUILT_IN_BYTES[..39]]);
    for heading in ["A grey stream", "A colour stream"] {
        let [stream, pixels] = &listed(heading)[..] else { panic!("{heading}") };
        assert_eq!(Model::built_in().decode(stream).unwrap().picture.samples(), pixels);
    }
}
