//! The format's versions, and the test vectors of `docs/format.md`.

use tpca::Error;
use tpca::codec::{self, BUILT_IN_BYTES};
use tpca::header::VERSION;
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
