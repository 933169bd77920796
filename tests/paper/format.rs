//! The test vector of `docs/format-paper.md`.

use tpca::paper::{Model, Precision};
use tpca_host::Picture;
use tpca_host::paper::{Dims, Tpca};

use crate::{assert_close, decode, encode, floats, shape};

const DOC: &str = include_str!("../../docs/format-paper.md");
const EXAMPLE: &[u8] = include_bytes!("../../kernel/src/paper/example.tpcm");

/// The bytes of the first block under a heading. On each line, a remark follows `#`.
fn listed(heading: &str) -> Vec<u8> {
    let block = DOC.split_once(heading).unwrap().1.split("```").nth(1).unwrap();
    let words =
        block.lines().skip(1).flat_map(|line| line.split('#').next().unwrap().split_whitespace());
    words.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

fn picture(pixels: [u8; 4]) -> Picture {
    Picture::grey(2, 2, pixels.to_vec()).unwrap()
}

#[test]
fn the_kernel_gives_the_documented_stream_and_pixels() {
    assert_eq!(listed("### Its model"), EXAMPLE);
    let (model, stream) = (Model::from_bytes(EXAMPLE).unwrap(), listed("### Its stream"));
    assert_eq!(encode(&model, &picture([60, 90, 0, 120])), stream);
    assert_eq!(decode(&model, &stream).unwrap().samples(), listed("### Its pixels"));
}

#[test]
fn the_trainer_writes_the_documented_layout() {
    let pictures = [[10, 200, 30, 90], [50, 100, 70, 250]].map(picture);
    let tpca = Tpca::fit(&pictures, shape("3x3"), Dims::Count(1)).unwrap();
    let bytes = tpca.to_model(Precision::I16).unwrap();
    assert_eq!(
        (bytes.len(), &bytes[..16], &bytes[20..28]),
        (EXAMPLE.len(), &EXAMPLE[..16], &EXAMPLE[20..28])
    );

    // The tables may differ by a basis vector's phase, which leaves the pixels as they are.
    let model = Model::from_bytes(&bytes).unwrap();
    let decoded = decode(&model, &encode(&model, &picture([60, 90, 0, 120]))).unwrap();
    assert_close(&floats(decoded.samples()), &floats(&listed("### Its pixels")), 0.0);
}
