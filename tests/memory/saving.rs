//! The receiver's memory as bytes.

use tpca_host::Error;
use tpca_host::memory::{Memory, Remember, Sequence};

use crate::rig::{MODEL, RATE, assert_true_to, scene};

/// A memory of ten pictures, of which one waits, and the stream that would come next.
fn saved() -> (Vec<u8>, Vec<u8>) {
    let (mut camera, mut memory) = (Sequence::new(&MODEL, Remember::default()), Memory::default());
    let mut streams =
        Vec::from_iter((0..11).map(|n| camera.trial(&scene(n), RATE).unwrap().stream));
    let next = streams.remove(9);
    streams.iter().for_each(|stream| _ = memory.receive_stream(&MODEL, stream, 10));
    (memory.save(), next)
}

#[test]
fn a_saved_memory_holds_each_picture_once_and_goes_on_where_it_was() {
    let (bytes, next) = saved();
    assert_eq!(bytes.len() / (32 * 24), 4 + 3);
    let mut memory = Memory::load(&bytes).unwrap();
    assert_eq!(memory.save(), bytes);
    assert_eq!(memory.fingerprint_for(&next), Some(MODEL.fingerprint()));
    assert_true_to(10, &memory.receive_stream(&MODEL, &next, 9).released[0].decoded.picture);
}

#[test]
fn damage_is_refused_and_a_forged_index_cannot_cause_a_panic() {
    let (bytes, next) = saved();
    let mut loaded = 0;
    for (at, change) in (0..400).flat_map(|at| [(at, 1), (at, 0x80)]) {
        let mut bytes = bytes.clone();
        bytes[at] ^= change;
        assert_eq!(Memory::load(&bytes).err(), Some(Error::DamagedState));
        assert_eq!(Memory::load(&bytes[..at]).err(), Some(Error::DamagedState));

        let (content, check) = bytes.split_last_chunk_mut().unwrap();
        *check = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(content).to_le_bytes();
        if let Ok(mut memory) = Memory::load(&bytes) {
            memory.receive_stream(&MODEL, &next, 0);
            loaded += 1;
        }
    }
    assert!((100..800).contains(&loaded), "{loaded}");
}
