//! The format's versions, and the test vectors of `docs/format.md`.

use tpca::Error;
use tpca::codec::{self, BUILT_IN_BYTES};
use tpca::header::{Header, ModelFile, VERSION};
use tpca_host::Model;

use crate::fixtures::{fixture, kinds};

const PAGE: &str = include_str!("../../docs/format.md");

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

/// The built-in model in another version, with its body changed and a right checksum.
fn resealed(version: u8, change: impl FnOnce(&mut Vec<u8>)) -> Result<(), Error> {
    let ModelFile { header, body, .. } = ModelFile::parse(tpca::codec::BUILT_IN_BYTES)?;
    let mut body = body.to_vec();
    change(&mut body);
    let file = [&Header { version, ..header }.to_bytes(&body)[..], &body].concat();
    <tpca::codec::Model<'_>>::from_bytes(&file).map(drop)
}

#[test]
fn a_part_that_is_not_known_is_refused_by_name() {
    assert_eq!(resealed(2, |_| {}), Ok(()));
    let section = |body: &mut Vec<u8>| body.extend(b"WARP\x01\0\0\0\x07");
    let error = resealed(2, section).unwrap_err();
    assert_eq!(error, Error::UnknownSection(*b"WARP"));
    assert!(error.to_string().contains("\"WARP\""), "{error}");
    assert_eq!(resealed(1, section), Err(Error::DamagedModel));
    assert_eq!(resealed(2, |body| body[0] |= 0x40), Err(Error::UnknownFlags(0x40)));
    assert_eq!(resealed(0, |_| {}), Err(Error::Version(0)));
}
