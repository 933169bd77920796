//! Any bytes as a stream, with the right checksum, for each kind of model.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tpca::packet::Options;
use tpca::stream;
use tpca_fuzz::{FIXTURES, Pick, decode, is_large};
use tpca_host::Kernel;
use tpca_host::packets;

fuzz_target!(|bytes: &[u8]| {
    // The checksum is made anew, so its place is free to choose the model and the format.
    let Some((content, &[model, format])) = bytes.split_last_chunk() else { return };
    let model = &Pick(model).of(&FIXTURES).model;
    let sealed = [content, &stream::checksum(model.fingerprint(), content)].concat();
    match model.kernel() {
        Kernel::Codec(codec) if codec.stream_size(&sealed).is_ok_and(is_large) => return,
        Kernel::Codec(codec) => drop(decode(&codec, &sealed, Pick(format))),
        Kernel::Paper(_) => drop(model.decode(&sealed)),
    }
    let _ = packets::split(model, &sealed, Options::new(11 + usize::from(format)));
});
