//! `sinckit switch`, as its user runs it.

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use sinckit_model::{Fault, Variation};
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::{Direction, Frame, FrameBuf, Item, LinkType, Nanos, Role, Source, text};
use std::fs;
use tempfile::TempDir;

/// A fetch-add with L=1, and the first of two contributions to a sum. Neither has a UDP checksum.
const TICKET: &str = "020000000002 020000000001 0800 45000038 00000000 4011f6b1 c0000201 c0000202 \
    9c40f230 00240000 01000007 00010003 00000001 10020000 00000005 00000001 00000000";
const LONELY: &str = "020000000002 020000000001 0800 45000030 00000000 4011f6b9 c0000201 c0000202 \
    9c40f230 001c0000 00000007 00020003 00000001 01010000 00000005";

struct Folder(TempDir);

impl Folder {
    /// With `ticket.pcap` and `lonely.pcap`, each of one frame.
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("ticket.pcap", TICKET, &[2000], usize::MAX);
        folder.write("lonely.pcap", LONELY, &[1000], usize::MAX);
        folder
    }

    fn write(&self, name: &str, hex: &str, times: &[Nanos], snap_length: usize) {
        let bytes = text::parse_hex(hex).unwrap();
        let kept = &bytes[..bytes.len().min(snap_length)];
        let mut writer = Writer::create(&self.0.path().join(name)).unwrap();
        for &time in times {
            writer.write(&Frame { bytes: kept, ..Frame::ethernet(time, &bytes) }).unwrap();
        }
        writer.finish(Marks::default()).unwrap();
    }

    fn read(&self, name: &str) -> (Vec<FrameBuf>, Marks) {
        let mut reader = Reader::open(&self.0.path().join(name), 0).unwrap();
        let mut frames = Vec::new();
        while reader.advance().unwrap() {
            let Item::Frame(frame) = reader.item() else { panic!("{name} records drops") };
            frames.push(FrameBuf::from(&frame));
        }
        (frames, reader.summary().marks)
    }

    fn switch(&self, arguments: &str) -> Assert {
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(self.0.path()).arg("switch").args(arguments.split_whitespace()).assert()
    }

    /// Gives standard error.
    fn exits(&self, status: i32, arguments: &str) -> String {
        String::from_utf8(self.switch(arguments).code(status).get_output().stderr.clone()).unwrap()
    }
}

#[test]
fn outputs_have_their_ports_and_times_and_the_timers_run_out() {
    let folder = Folder::new();
    let said = folder.exits(0, "--in lonely.pcap --in ticket.pcap -o out.pcapng --latency 5ns");
    assert_eq!(said, "sinckit: 2 frames in, 2 out\n");
    let (frames, marks) = folder.read("out.pcapng");
    let seen: Vec<_> =
        frames.iter().map(|frame| (frame.time, frame.port, frame.direction)).collect();
    assert_eq!(seen, [(2005, 2, Direction::Out), (10_001_005, 0, Direction::Out)]);
    assert!(marks.complete);
}

#[test]
fn only_a_fault_that_changes_nothing_gets_a_warning() {
    let faults = "--fault timeout-drops --fault carry-16";
    let said = Folder::new().exits(0, &format!("--in lonely.pcap -o out.pcap {faults}"));
    assert!(
        said.contains("`carry-16` changed nothing") && !said.contains("timeout-drops"),
        "{said}"
    );
    assert!(said.ends_with("1 frame in, 0 out\n"), "{said}");
}

#[test]
fn doubtful_input_gets_a_warning() {
    let folder = Folder::new();
    folder.write("snapped.pcap", TICKET, &[1, 2], 60);
    folder.write("backwards.pcap", TICKET, &[9, 3, 9], usize::MAX);
    folder.write("other.pcap", &TICKET.replace("f230", "1388"), &[1], usize::MAX);
    let whole = fs::read(folder.0.path().join("backwards.pcap")).unwrap();
    fs::write(folder.0.path().join("cut.pcap"), &whole[..whole.len() - 1]).unwrap();
    for (name, warning) in [
        ("snapped", "2 frames cut by the snap length"),
        ("backwards", "1 frame earlier than the one before"),
        ("other", "no SINC packet on UDP port 62000"),
        ("cut", "cut.pcap is cut short"),
    ] {
        let said = folder.exits(0, &format!("--in {name}.pcap -o out.pcapng"));
        assert!(said.contains(warning), "{said}");
        assert_eq!(folder.read("out.pcapng").1.complete, name != "cut");
    }
}

#[test]
fn the_proxies_undo_each_other_and_a_role_with_nothing_to_do_gets_a_warning() {
    let folder = Folder::new();
    fs::write(folder.0.path().join("setup.yaml"), "tunnel: {kind: lisp, labels: [100]}").unwrap();
    let wrap = "--role ingress-proxy --setup setup.yaml --tunnel mpls";
    let said = folder.exits(0, &format!("{wrap} --in lonely.pcap -o wrapped.pcap"));
    assert_eq!(said, "sinckit: 1 frame in, 1 out\n");
    let bytes = |name| folder.read(name).0.remove(0).bytes;
    assert_eq!(text::hex(&bytes("wrapped.pcap")[12..22]), "8847000640400f230140");
    folder.exits(0, "--role egress-proxy --in wrapped.pcap -o out.pcap");
    assert_eq!(bytes("out.pcap"), bytes("lonely.pcap"));
    let said = folder.exits(0, "--role egress-proxy --in lonely.pcap -o out.pcap");
    assert!(said.contains("no SINC packet is in a tunnel"), "{said}");
}

#[test]
fn bad_usage_is_refused_and_leaves_no_output() {
    let folder = Folder::new();
    let packet = &text::parse_hex(TICKET).unwrap()[14..];
    let mut raw = Writer::create(&folder.0.path().join("raw.pcap")).unwrap();
    raw.write(&Frame { link: LinkType::RAW_IP, ..Frame::ethernet(0, packet) }).unwrap();
    raw.finish(Marks::default()).unwrap();
    for (arguments, complaint) in [
        ("--in ticket.pcap", "--output"),
        ("--in missing.pcap -o out.pcap", "missing.pcap"),
        ("--in ticket.pcap -o ticket.pcap", "is also an input"),
        ("--in ticket.pcap -o out.pcap --fault stale-slots", "`stale-slot`"),
        ("--in ticket.pcap -o out.pcap --variation rooted", "`routed`"),
        ("--in ticket.pcap -o out.pcap --variation flooding", "write a .pcapng"),
        ("--in ticket.pcap -o out.pcap --latency 5", "needs a unit"),
        ("--list-faults --list-variations", "cannot be used with"),
        ("--in ticket.pcap -o out.pcap --duration 1s", "cannot be used with"),
        ("--in ticket.pcap -o out.pcap --role host", "no node plays the role `host`"),
        ("--in ticket.pcap -o out.pcap --role egress", "`egress-proxy`"),
        ("--in ticket.pcap -o out.pcap --tunnel mpls", "--role ingress-proxy"),
        ("--in ticket.pcap -o out.pcap --role ingress-proxy --tunnel gre", "tunnel"),
        ("--in ticket.pcap -o out.pcap --fault copy-stale", "but for the ingress-proxy"),
        ("--in raw.pcap -o out.pcap --role ingress-proxy", "raw.pcap, frame 1: a proxy needs"),
    ] {
        let said = folder.exits(2, arguments);
        assert!(said.contains(complaint), "{arguments}: {said}");
        assert!(!folder.0.path().join("out.pcap").exists(), "{arguments}");
    }
}

#[test]
fn the_lists_have_one_a_line_and_the_name_first() {
    let names = |option| -> Vec<String> {
        let listed = Folder::new().switch(option).success().get_output().stdout.clone();
        let first_word = |line: &str| line.split(' ').next().unwrap().to_owned();
        String::from_utf8(listed).unwrap().lines().map(first_word).collect()
    };
    assert!(names("--list-faults").iter().eq(Fault::all().iter().map(|fault| fault.name)));
    let own = Fault::of(Role::Destination).iter().map(|fault| fault.name);
    assert!(names("--list-faults --role destination").iter().eq(own));
    assert!(names("--list-variations").iter().eq(Variation::all().iter().map(|legal| legal.name)));
}

#[test]
fn the_manual_lists_what_the_code_has() {
    let manual = include_str!("../docs/faults.md");
    let rows: Vec<&str> = manual.lines().filter(|line| line.starts_with("| `")).collect();
    let faults = Role::ALL
        .iter()
        // Those have a page of their own.
        .filter(|role| !matches!(role, Role::IntSource | Role::IntTransit | Role::IntSink))
        .flat_map(|&role| Fault::of(role))
        .map(|fault| format!("| `{}` | {} | `{}` |", fault.name, fault.summary, fault.rules[0]));
    let variations = Variation::all().iter().map(|legal| {
        let others = [(Role::IngressProxy, "proxies"), (Role::Destination, "destination")];
        let also =
            others.iter().find(|(role, _)| legal.applies_to(*role)).map_or("", |also| also.1);
        format!("| `{}` | {} | {also} |", legal.name, legal.summary)
    });
    let expected: Vec<String> = faults.chain(variations).collect();
    for (row, expected) in rows.iter().zip(&expected) {
        assert_eq!(row, expected);
    }
    assert_eq!(rows.len(), expected.len());
}
