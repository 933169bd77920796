//! The test vectors in `docs/format-packets.md`.

use tpca::codec::Quality;
use tpca::packet::receiving::{Address, Extent, Role};
use tpca::packet::{Options, Repair};
use tpca_host::{Picture, Rate};

use crate::air::{ANY, without};

const PAGE: &str = include_str!("../../docs/format-packets.md");

/// The first fenced block under this heading.
fn block(heading: &str) -> &'static str {
    let section = PAGE.split_once(&format!("### {heading}\n")).unwrap().1;
    section.split_once("```text\n").unwrap().1.split_once("```").unwrap().0
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// The page's picture at this size.
fn stream(width: usize, height: usize) -> Vec<u8> {
    let samples = (0..height).flat_map(|y| (0..width).map(move |x| (x * y + 40) as u8));
    let picture = Picture::grey(width, height, samples.collect()).unwrap();
    ANY.model.encode(&picture, Rate::Quality(Quality::new(20).unwrap())).unwrap()
}

#[test]
fn the_page_s_packets_are_those_that_are_sent() {
    let mut stale = String::new();
    for (heading, stream, size, later) in [
        ("Segments", stream(48, 16), 28, 28),
        ("A payload that shrinks", stream(48, 16), 51, 28),
        ("A payload that grows", stream(48, 16), 11, 28),
        ("An uncut stream", stream(16, 16), 11, 11),
    ] {
        let options = Options { size, counter: 7, repair: Repair::Packets(1) };
        let mut sizes = [size].into_iter();
        let packets = ANY.split_at(&stream, options, || sizes.next().unwrap_or(later));
        assert!(packets[0] != stream, "{heading}: it fits one packet");
        ANY.assert_whole(&without(&packets, |at| at == 0), &stream);

        let mut text = format!("model   {:08x}\n", ANY.model.fingerprint());
        text.extend(stream.chunks(28).map(|bytes| format!("stream  {}\n", hex(bytes))));
        text.extend(packets.iter().map(|packet| format!("packet  {}\n", hex(packet))));
        if block(heading) != text {
            stale += &format!("\n### {heading}\n{text}");
        }
    }
    assert!(stale.is_empty(), "the format has changed; if that is meant, the page needs:\n{stale}");
}

#[test]
fn the_page_s_addresses_mean_what_it_says() {
    for line in block("Addresses").lines() {
        let (bytes, meaning) = line.split_once("  ").unwrap();
        let bytes: Vec<_> = bytes.split(' ').map(|b| u8::from_str_radix(b, 16).unwrap()).collect();
        let Some((Address { role, block, offset, extent }, [])) = Address::parse(&bytes) else {
            panic!("{line}");
        };
        let role = match role {
            Role::Data => format!("data block {block}"),
            Role::Last => format!("data block {block}, LAST"),
            Role::Repair(data) => format!("repair block {block}, k = {data}"),
        };
        let offset = if offset == 0 { String::new() } else { format!(", from byte {offset}") };
        let extent = match extent {
            Extent::Cut => ", CUT".into(),
            Extent::End => String::new(),
            Extent::Run(bytes) => format!(", RUN with B = {bytes}"),
        };
        assert_eq!(meaning.trim(), role + &offset + &extent);
    }
}
