use crate::support::{ALL_MARKS, Layout, assert_says, frame, read, read_bytes, write, written};
use pcap_file::pcap::PcapReader;
use pcap_file::pcapng::{Block, PcapNgReader};
use sinckit_replay::Marks;
use sinckit_wire::{Direction, Frame, FrameBuf, LinkType, text};

fn round_trip(name: &str, frames: &[FrameBuf]) -> Vec<FrameBuf> {
    read_bytes(&written(name, frames, Marks::default()).unwrap()).unwrap().without_origins()
}

#[test]
fn the_bytes_of_both_formats() {
    let frames = [FrameBuf { wire_len: 60, direction: Direction::Out, ..frame(0x1_0000_0002, 1) }];
    let pcap = "4d3cb2a1 02000400 00000000 00000000 00000400 01000000
                04000000 02d89411 01000000 3c000000 02";
    assert_eq!(written("a.PCAP", &frames, ALL_MARKS).unwrap(), text::parse_hex(pcap).unwrap());
    let pcapng = "0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffff ffffffff 1c000000
                  01000000 2c000000 01000000 00000400
                      02000500 706f7274 30000000 09000100 09000000 00000000 2c000000
                  06000000 30000000 00000000 01000000 02000000 01000000 3c000000 02000000
                      02000400 02000000 00000000 30000000";
    let bytes = written("a.PcapNG", &frames, Marks::default()).unwrap();
    assert_eq!(bytes, text::parse_hex(pcapng).unwrap());
}

#[test]
fn another_library_reads_both_formats() {
    let frames: Vec<_> =
        (60..70).map(|n| frame(1_766_361_926_167_647_291 + n, n as usize)).collect();
    let expected: Vec<_> = frames.iter().map(|f| (f.time as u128, f.bytes.clone())).collect();

    let (file, mut found) = (written("a.pcap", &frames, ALL_MARKS).unwrap(), Vec::new());
    let mut reader = PcapReader::new(&file[..]).unwrap();
    while let Some(packet) = reader.next_packet() {
        let packet = packet.unwrap();
        found.push((packet.timestamp().as_nanos(), packet.data().to_vec()));
    }
    assert_eq!(found, expected);

    let (file, mut found) = (written("a.pcapng", &frames, ALL_MARKS).unwrap(), Vec::new());
    let mut reader = PcapNgReader::new(&file[..]).unwrap();
    while let Some(block) = reader.next_block() {
        if let (Block::EnhancedPacket(packet), _) = block.unwrap() {
            found.push((packet.timestamp.as_nanos(), packet.data.to_vec()));
        }
    }
    assert_eq!(found, expected);
}

#[test]
fn frames_of_every_size_cross_the_buffers_edges() {
    let lengths = [0, 1, 9014, 262_144, 60].into_iter().chain((0..3000).map(|n| n % 211));
    let frames: Vec<_> = (0..).zip(lengths).map(|(time, length)| frame(time, length)).collect();
    for name in ["a.pcap", "a.pcapng"] {
        assert!(round_trip(name, &frames) == frames, "{name}");
        assert_eq!(round_trip(name, &[]), []);
    }
}

#[test]
fn small_ports_keep_their_numbers_and_other_pairs_get_new_ones() {
    let on = |(port, link)| FrameBuf { port, link: LinkType(link), ..frame(0, 20) };
    let frames = [(3, 1), (0, 1), (5, 101), (3, 101), (u32::MAX, 1), (3, 101), (1, 1)].map(on);
    let expected = [(3, 1), (0, 1), (5, 101), (6, 101), (7, 1), (6, 101), (1, 1)].map(on);
    assert_eq!(round_trip("a.pcapng", &frames), expected);
}

#[test]
fn what_a_format_cannot_hold_is_an_error_and_leaves_no_file() {
    let raw = FrameBuf { link: LinkType::RAW_IP, ..frame(0, 20) };
    let samples = [
        ("a.pcap", frame(4_294_967_296_000_000_000, 20), "frame 2: a pcap holds no time after"),
        ("a.pcap", raw, "frame 2: a pcap holds one link type"),
        ("a.pcap", frame(-1, 20), "frame 2: its time is outside"),
        ("a.pcapng", frame(Frame::LATEST + 1, 20), "frame 2: its time is outside"),
        ("a.pcapng", frame(0, 262_145), "frame 2: it has 262145 bytes"),
        ("a.pcap.gz", frame(0, 20), "must end in .pcap or .pcapng"),
        ("a", frame(0, 20), "must end in .pcap or .pcapng"),
        ("none/a.pcap", frame(0, 20), "its folder does not exist"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (name, second, cause) in samples {
        let error =
            write(&folder.path().join(name), &[frame(0, 20), second], ALL_MARKS).unwrap_err();
        assert!(!error.is_broken_pipe());
        assert_says(error, &["cannot write", name, cause]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn every_set_of_marks_comes_back() {
    for bits in 0..8 {
        let [complete, excerpt, switch_directions] = [1, 2, 4].map(|bit| bits & bit != 0);
        let marks = Marks { complete, excerpt, switch_directions };
        for frames in [vec![], vec![frame(1, 60), frame(2, 61)]] {
            let file = written("a.pcapng", &frames, marks).unwrap();
            assert_eq!(read_bytes(&file).unwrap().summary.marks, marks);
        }
    }
}

#[test]
fn marks_do_not_survive_cutting_or_joining() {
    let file = written("a.pcapng", &[frame(1, 60), frame(2, 61)], ALL_MARKS).unwrap();
    let packet = Layout::Little.packet(0, 3, b"late", &[]);
    let cut = (0..file.len()).map(|length| file[..length].to_vec());
    let joined = [&file[..], &file[..1], &packet, &Layout::Little.section()]
        .map(|tail| [&file, tail].concat());
    for edited in cut.chain(joined) {
        assert_eq!(read_bytes(&edited).unwrap().summary.marks, Marks::default());
    }
}

#[test]
fn names_drops_and_used_registers_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lab.pcapng");
    let mut writer = sinckit_replay::Writer::create(&path).unwrap();
    writer.name_ports(&["eth1", "eth2"]);
    writer.write(&FrameBuf { port: 1, ..frame(5, 60) }.frame()).unwrap();
    writer.drops(1, 3);
    writer
        .describe_ports([("late", LinkType::NULL); 2].into_iter().chain([("", LinkType::RAW_IP)]));
    writer.write(&FrameBuf { port: 2, link: LinkType::RAW_IP, ..frame(6, 60) }.frame()).unwrap();
    [(1, 4), (0, 0), (3, 1)].into_iter().for_each(|(port, count)| writer.drops(port, count));
    writer.mark_used_registers();
    writer.finish(ALL_MARKS).unwrap();

    let capture = read(&path).unwrap();
    assert_eq!(capture.summary.interfaces, ["eth1", "eth2", "port2", "port3"]);
    assert_eq!(Vec::from_iter(capture.summary.links.iter().map(|link| link.0)), [1, 1, 101, 1]);
    assert_eq!(capture.each(|frame| frame.port), [1, 2]);
    assert_eq!(capture.drops, [(1, 1, 3), (2, 1, 4), (2, 3, 1)]);
    assert!(capture.summary.used_registers && capture.summary.marks == ALL_MARKS);

    let unmarked = read_bytes(&written("plain.pcapng", &[], ALL_MARKS).unwrap()).unwrap();
    assert!(!unmarked.summary.used_registers);
}
