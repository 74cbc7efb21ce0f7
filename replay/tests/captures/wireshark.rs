//! These skip where Wireshark's tools are not installed; `make test` installs them.

use crate::support::{ALL_MARKS, frame, read, write};
use sinckit_replay::{Marks, Writer};
use sinckit_wire::{Direction, Frame, FrameBuf, LinkType};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn is_installed() -> bool {
    let found = Command::new("editcap").arg("-h").output().is_ok()
        && Command::new("tshark").arg("-v").output().is_ok();
    if !found {
        eprintln!("skipped: tshark is not installed");
    }
    found
}

fn tshark(path: &Path, fields: &[&str]) -> (Vec<String>, Output) {
    let mut command = Command::new("tshark");
    command.args(["-n", "-T", "fields", "-r"]).arg(path);
    let output = command.args(fields.iter().flat_map(|field| ["-e", field])).output().unwrap();
    (String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect(), output)
}

fn tshark_without_complaint(path: &Path, fields: &[&str]) -> Vec<String> {
    let (rows, output) = tshark(path, fields);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let complains = stderr.lines().any(|line| !line.starts_with("Running as user"));
    assert!(output.status.success() && !complains, "{}: {stderr}", path.display());
    rows
}

#[test]
fn tshark_reads_what_we_write() {
    if !is_installed() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let inbound = FrameBuf { port: 2, direction: Direction::In, ..frame(1_000_000_001, 61) };
    let outbound = FrameBuf { direction: Direction::Out, wire_len: 99, ..frame(2, 62) };
    for name in ["a.pcap", "a.pcapng"] {
        let path = folder.path().join(name);
        write(&path, &[], ALL_MARKS).unwrap();
        assert!(tshark_without_complaint(&path, &["frame.number"]).is_empty());
        write(&path, &[inbound.clone(), outbound.clone(), frame(3, 262_144)], ALL_MARKS).unwrap();
        assert_eq!(
            tshark_without_complaint(&path, &["frame.time_epoch", "frame.cap_len", "frame.len"]),
            ["1.000000001\t61\t61", "0.000000002\t62\t99", "0.000000003\t262144\t262144"]
        );
    }

    let path = folder.path().join("commented.pcapng");
    let mut writer = Writer::create(&path).unwrap();
    let other_link = FrameBuf { link: LinkType(147), ..outbound };
    writer.write_commented(&inbound.frame(), "10 µs late").unwrap();
    writer.write_commented(&other_link.frame(), &"é".repeat(40_000)).unwrap();
    writer.finish(ALL_MARKS).unwrap();
    let fields = ["frame.interface_name", "frame.packet_flags_direction", "frame.comment"];
    let rows = tshark_without_complaint(&path, &fields);
    assert_eq!(rows[0], "port2\t0x00000001\t10 µs late");
    assert!(rows[1].starts_with("port0\t0x00000002\téé"));
}

#[test]
fn editing_with_wiresharks_tools_loses_the_marks() {
    if !is_installed() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let frames: Vec<_> = (0..6).map(|second| frame(second * 1_000_000_000, 80)).collect();
    write(&folder.path().join("a.pcapng"), &frames, ALL_MARKS).unwrap();
    let edits = [
        ("editcap a.pcapng b.pcapng 6", 5),
        ("editcap -r a.pcapng b.pcapng 2-4", 3),
        ("editcap -s 60 a.pcapng b.pcapng", 6),
        ("editcap -F pcap a.pcapng b.pcapng", 6),
        ("tshark -r a.pcapng -Y frame.number!=3 -w b.pcapng", 5),
        ("tshark -r a.pcapng -c 2 -w b.pcapng", 2),
        ("mergecap -w b.pcapng a.pcapng a.pcapng", 12),
        ("mergecap -a -I none -w b.pcapng a.pcapng a.pcapng", 12),
    ];
    for (edit, frames) in edits {
        let words: Vec<&str> = edit.split(' ').collect();
        let output =
            Command::new(words[0]).args(&words[1..]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{edit}: {output:?}");
        let summary = read(&folder.path().join("b.pcapng")).unwrap().summary;
        assert_eq!((summary.frames, summary.marks), (frames, Marks::default()), "{edit}");
    }
}

#[test]
fn public_captures_read_as_tshark_reads_them() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else {
        return eprintln!("skipped: SINCKIT_CORPUS is not set");
    };
    if !is_installed() {
        return;
    }
    let mut compared = 0;
    for entry in PathBuf::from(corpus).join("public/formats").read_dir().unwrap() {
        compared += compare_with_tshark(&entry.unwrap().path());
    }
    assert!(compared > 0);
}

fn compare_with_tshark(path: &Path) -> usize {
    let name = path.display();
    let fields =
        ["frame.encap_type", "frame.number", "frame.cap_len", "frame.len", "frame.time_epoch"];
    let (mut rows, output) = tshark(path, &fields);
    // Custom blocks have a number but no link type.
    rows.retain(|row| !row.starts_with('\t'));
    let capture = read(path).unwrap();
    assert_eq!(capture.summary.cut.is_none(), output.status.success(), "{name}");
    assert_eq!(capture.frames.len(), rows.len(), "{name}");
    let (mut links, mut untimed) = (Vec::new(), 0);
    for (frame, row) in capture.frames.iter().zip(&rows) {
        let [encapsulation, number, captured, wire_len, time] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{name}: {row}")
        };
        let ours = [frame.origin.number, frame.bytes.len() as u64, frame.wire_len.into()];
        assert_eq!(ours.map(|value| value.to_string()), [number, captured, wire_len], "{name}");
        match time.replace('.', "").parse() {
            Ok(time @ 0..=Frame::LATEST) => assert_eq!(frame.time, time, "{name}: {row}"),
            _ => untimed += 1,
        }
        links.push((encapsulation, frame.link));
    }
    assert_eq!(capture.summary.untimed, untimed, "{name}");
    // Wireshark numbers link types in its own way, but must tell the same frames apart.
    assert!(links.iter().all(|a| links.iter().all(|b| (a.0 == b.0) == (a.1 == b.1))), "{name}");
    rows.len()
}
