//! A picture's packets, lost, reordered, changed and invented, each with the right seal.

#![no_main]

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use tpca::packet::receiving::Tag;
use tpca::packet::{MIN_BYTES, Options, Packets};
use tpca_fuzz::{FIXTURES, Pick, is_large, packet_options};
use tpca_host::packets::{Missing, reassemble};
use tpca_host::{Kernel, Model};

#[derive(Arbitrary, Debug)]
struct Input {
    fixture: Pick,
    stream: Pick,
    #[arbitrary(with = packet_options)]
    options: Options,
    /// What the radio allows for each packet, where that is not the size in the options.
    payloads: Vec<u8>,
    conceal: bool,
    mishaps: Vec<(u8, Mishap)>,
}

#[derive(Arbitrary, Debug)]
enum Mishap {
    Lose(u8),
    Swap(u8),
    Repeat,
    Set { at: u8, to: u8 },
    Resize(u8),
    Invent(Vec<u8>),
}

fuzz_target!(|input: Input| {
    let fixture = input.fixture.of(&FIXTURES);
    let (model, stream) = (&fixture.model, input.stream.of(&fixture.streams));
    let Some(mut packets) = send(model, stream, &input) else { return };
    let mut is_honest = true;
    for (place, mishap) in &input.mishaps {
        let Some(place) = usize::from(*place).checked_rem(packets.len()) else { break };
        is_honest &= !befall(&mut packets, place, mishap, model.fingerprint());
    }

    let received = reassemble(model, &packets).pictures;
    assert!(!input.mishaps.is_empty() || received.iter().any(|picture| picture.is_whole()));
    for picture in received.iter().filter(|picture| !is_large(picture.size)) {
        assert!(!is_honest || picture.stream().is_none_or(|whole| whole == stream));
        let decoded =
            picture.decode(model, if input.conceal { Missing::Conceal } else { Missing::Mark });
        assert!(!is_honest || decoded.is_ok());
    }
});

fn send(model: &Model, stream: &[u8], input: &Input) -> Option<Vec<Vec<u8>>> {
    let mut blocks = vec![0; 8 * stream.len() + 1024];
    let mut packets: Packets<'_> = match model.kernel() {
        Kernel::Codec(codec) => {
            let mut scratch = vec![0; codec.scratch_bytes(codec.stream_size(stream).unwrap())];
            codec.packets(stream, input.options, &mut scratch, &mut blocks).ok()?
        }
        Kernel::Paper(paper) => paper.packets(stream, input.options).ok()?,
    };
    let mut sizes = input.payloads.iter().map(|&size| usize::from(size).max(MIN_BYTES));
    let next = || {
        let mut out = vec![0; sizes.next().unwrap_or(input.options.size)];
        packets.next(&mut out).unwrap().map(<[u8]>::to_vec)
    };
    Some(std::iter::from_fn(next).collect())
}

/// Returns whether a packet now says something that the sender did not.
fn befall(packets: &mut Vec<Vec<u8>>, place: usize, mishap: &Mishap, fingerprint: u32) -> bool {
    let count = packets.len();
    let Some((tag, bytes)) = Tag::unseal(fingerprint, &packets[place]) else { return false };
    let mut bytes = bytes.to_vec();
    match *mishap {
        Mishap::Lose(more) => drop(packets.drain(place..count.min(place + 1 + usize::from(more)))),
        Mishap::Swap(other) => packets.swap(place, usize::from(other) % count),
        Mishap::Repeat => packets.push(packets[place].clone()),
        Mishap::Set { at, to } => bytes.iter_mut().skip(at.into()).take(1).for_each(|b| *b = to),
        Mishap::Resize(len) => bytes.resize(len.into(), 0),
        Mishap::Invent(ref invented) => {
            packets.insert(place, Vec::new());
            bytes.clone_from(invented);
        }
    }
    let is_forged = matches!(mishap, Mishap::Set { .. } | Mishap::Resize(_) | Mishap::Invent(_));
    if is_forged {
        packets[place] = [&bytes[..], &tag.seal(fingerprint, &bytes)].concat();
    }
    is_forged
}
