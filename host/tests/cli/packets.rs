//! `encode --packet-size`, `decode --packets` and `receive`, tried as a user would.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;

use crate::desk::{Desk, PHOTO, assert_says};

/// With `photo.png`, its packets in `sent/`, and in `plain.png` what its stream decodes to.
fn sent(options: &str) -> (Desk, Vec<Vec<u8>>) {
    let desk = Desk::empty();
    desk.save("photo.png", &PHOTO);
    desk.run("tpca encode photo.png -o plain.tpca -q 30; tpca decode plain.tpca -o plain.png");
    desk.run(&format!("tpca encode photo.png -o sent -q 30 {options}"));
    let packets = desk.list("sent").iter().map(|name| desk.read(&format!("sent/{name}"))).collect();
    (desk, packets)
}

fn lines(packets: &[Vec<u8>], line: impl Fn(&[u8]) -> String) -> String {
    packets.iter().map(|packet| line(packet)).collect()
}

fn hex_with(packet: &[u8], before: &str, between: &str) -> String {
    packet.iter().map(|byte| format!("{before}{byte:02X}")).collect::<Vec<_>>().join(between)
}

#[test]
fn a_folder_of_packets_gives_the_stream_s_picture() {
    let (desk, packets) = sent("--packet-size 51");
    assert!(packets.iter().all(|packet| packet.len() <= 51));
    desk.run("cd sent; mv 00000.pkt 'first one.BIN'; cp 00001.pkt again; echo hello > notes.txt");
    desk.write("sent/.DS_Store", &[0; 6000]);
    desk.write("sent/Thumbs.db", &[0; 6000]);
    let printed = desk.exits(0, "tpca decode --packets sent -o out.png");
    assert_says(&printed.out, &[&format!("whole, from {} packets", packets.len())]);
    assert_says(&printed.err, &["Thumbs.db", "1 packet fit no picture"]);
    assert_eq!(desk.load("out.png"), desk.load("plain.png"));
    desk.fails("tpca decode --packets sent -o sent/again", &["is an input"]);
}

#[test]
fn logs_as_people_save_them_give_the_same_picture() {
    let (desk, packets) = sent("--packet-size 51");
    let plain = lines(&packets, |packet| hex::encode(packet) + "\n");
    let utf16 = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let logs = [
        plain.trim_end().into(),
        plain.replace('\n', "\r"),
        format!("\u{feff}# gate\r\n\r\n{}", plain.to_uppercase().replace('\n', " \r\n\r\n\t")),
        lines(&packets, |packet| hex_with(packet, "", " ") + "\n"),
        lines(&packets, |packet| hex_with(packet, "", ":") + "\n"),
        lines(&packets, |packet| hex_with(packet, "0x", ", ") + ",\n"),
        lines(&packets, |packet| BASE64_STANDARD.encode(packet) + "\r\n"),
        lines(&packets, |packet| BASE64_URL_SAFE_NO_PAD.encode(packet) + "\n"),
    ];
    let utf16 = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for log in logs.map(String::into_bytes).into_iter().chain([utf16]) {
        desk.write("radio.log", &log);
        assert_eq!(desk.exits(0, "tpca decode --packets radio.log -o out.png").err, "");
        assert_eq!(desk.load("out.png"), desk.load("plain.png"));
    }

    desk.write("radio.log", format!("\njoined the network!\n{plain}").as_bytes());
    let printed = desk.exits(0, "tpca decode --packets radio.log -o out.png");
    assert_says(&printed.err, &["line 2", "neither hex nor base64"]);
    desk.fails("tpca decode --packets sent/00000.pkt -o out.png", &["holds no packets"]);
}

#[test]
fn missing_parts_are_marked_and_reported_and_repair_brings_them_back() {
    let (desk, packets) = sent("--packet-size 51 --repair 2");
    desk.run("rm sent/00000.pkt sent/00007.pkt");
    let repaired = &desk.json("tpca decode --packets sent -o out.png --json")["each"][0];
    assert_eq!((&repaired["whole"], &repaired["repaired"]), (&true.into(), &true.into()));
    assert_eq!(desk.load("out.png"), desk.load("plain.png"));

    desk.run(&format!("rm sent/{:05}.pkt", packets.len() - 1));
    let is_marked = |name| desk.load(name).samples().chunks(3).any(|pixel| pixel == [255, 0, 255]);
    let printed = desk.exits(3, "tpca decode --packets sent -o marked.png");
    assert_says(&printed.out, &["% is missing, and marked"]);
    let printed = desk.exits(3, "tpca decode --packets sent -o concealed.png --conceal");
    assert_says(&printed.out, &["% is missing, and concealed"]);
    assert!(is_marked("marked.png") && !is_marked("concealed.png"));
}

#[test]
fn several_pictures_go_to_a_folder_or_the_most_complete_to_a_file() {
    let (desk, _) = sent("--packet-size 51");
    desk.run("tpca encode photo.png -o sent/0 -q 40 --packet-size 51; rm sent/0/00004.pkt");
    let printed = desk.exits(0, "tpca decode --packets sent -o out.png");
    assert_says(&printed.err, &["2 pictures", "-o DIR/"]);
    assert_eq!(desk.load("out.png"), desk.load("plain.png"));
    desk.exits(3, "tpca decode --packets sent -o all/");
    assert_eq!(desk.list("all"), ["0000.png", "0001.png"]);
}

#[test]
fn a_batch_is_counted_and_kept_within_its_limit() {
    let desk = Desk::new();
    let encode = "tpca encode -m meter.tpcm later -o sent --packet-size 20 --repair 30% --json";
    desk.run(&format!("{encode} --quality 90"));
    let figures = desk.json(&format!("{encode} --max-bytes 400 --counter 254"));
    for (number, image) in (40..48).zip(figures["each"].as_array().unwrap()) {
        let folder = format!("sent/{number:04}");
        let files = desk.list(&folder);
        let bytes: usize = files.iter().map(|f| desk.read(&format!("{folder}/{f}")).len()).sum();
        assert_eq!((&image["packets"], &image["bytes"]), (&files.len().into(), &bytes.into()));
        assert!((200..=400).contains(&bytes));
    }
    let decoded = desk.json("tpca decode -m meter.tpcm --packets sent -o out/ --json");
    assert_eq!((&decoded["images"], &decoded["each"][2]["counter"]), (&8.into(), &0.into()));

    desk.fails("tpca decode --packets sent -o out.png", &["no picture", "-m"]);
    desk.fails(&format!("{encode} --max-bytes 5"), &["bytes of packets to stay true"]);
    for misuse in ["--packet-size 10", "--repair 2", "--packet-size 51 --repair many"] {
        desk.exits(2, &format!("tpca encode photo.png -o sent {misuse}"));
    }
    desk.exits(2, "tpca decode plain.tpca -o out.png --conceal");
}

#[test]
fn the_gateway_survives_bad_lines_and_never_replaces_a_picture() {
    let (desk, packets) = sent("--packet-size 51");
    desk.write("models/gate.built-in", b"");
    let good = lines(&packets, |packet| format!("gate\t{}\r\n", BASE64_STANDARD.encode(packet)));
    let bad = format!("gate\ngate null!\n../gate 00\n{{gate}}\n\ngate {}\n", "0".repeat(1 << 20));
    desk.write("feed", &[bad.as_bytes(), b"\xff\xfe \0\n", good.as_bytes()].concat());
    for _ in 0..2 {
        let printed = desk.exits(0, "tpca receive --models models -o pictures < feed");
        let record: Value = serde_json::from_str(&printed.out).unwrap();
        assert_eq!((&record["device"], &record["whole"]), (&"gate".into(), &true.into()));
        assert_eq!(desk.load(record["picture"].as_str().unwrap()), desk.load("plain.png"));
        assert_eq!(printed.err.lines().count(), 6, "{}", printed.err);
        assert!(printed.err.len() < 1000);
    }
    assert_eq!(desk.list("pictures/gate").len(), 2);
    desk.fails("tpca receive --models nowhere -o pictures < feed", &["nowhere"]);

    // What is still waiting when the feed ends is written, and a later run can complete it.
    let printed = desk.exits(3, "sed '$d' feed | sed '$d' | tpca receive --models models -o more");
    assert_says(&printed.out, &["\"whole\":false"]);
    let printed = desk.exits(0, "tail -n 2 feed | tpca receive --models models -o more");
    assert_says(&printed.out, &["\"whole\":true", "\"replaces\":true"]);
    assert_eq!(desk.list("more/gate").len(), 1);
}

#[test]
fn the_gateway_writes_a_picture_that_times_out_while_the_feed_is_silent() {
    let (desk, packets) = sent("--packet-size 222");
    desk.write("models/gate.built-in", b"");
    let mut gateway = Command::new(env!("CARGO_BIN_EXE_tpca"))
        .args(["receive", "--models", "models", "-o", "pictures", "--timeout", "0.2"])
        .current_dir(desk.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut feed = gateway.stdin.take().unwrap();
    writeln!(feed, "gate {}", hex::encode(&packets[0])).unwrap();
    let mut line = String::new();
    BufReader::new(gateway.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert_says(&line, &["\"whole\":false"]);
    drop(feed);
    assert_eq!(gateway.wait().unwrap().code(), Some(3));
}

#[test]
fn a_second_log_adds_to_a_folder_and_a_failure_leaves_no_old_picture() {
    let (desk, _) = sent("--packet-size 51");
    desk.run("tpca encode photo.png -o later -q 40 --packet-size 51; cp -r later sent/later");
    desk.run(
        "tpca decode --packets sent -o all/; cp -r all before; tpca decode --packets later -o all/",
    );
    assert_eq!(desk.list("all"), ["0000.png", "0001.png", "0002.png"]);
    desk.run("cmp all/0000.png before/0000.png; cmp all/0001.png all/0002.png");

    desk.run("tpca decode --packets later -o out.png; echo 0102030405 > noise.log");
    desk.fails("tpca decode --packets noise.log -o out.png", &["no picture", ".NAME.old"]);
    assert!(!desk.path("out.png").exists());
}
