use crate::support::{Layout, assert_says, read, read_bytes};
use sinckit_replay::Marks;

const LAYOUT: Layout = Layout::Little;

#[test]
fn a_missing_file_and_a_folder_are_named() {
    let folder = tempfile::tempdir().unwrap();
    assert_says(read(folder.path()).unwrap_err(), &["cannot read", "it is a folder"]);
    let error = read(&folder.path().join("no\x1B[2Jne.pcap")).unwrap_err();
    assert!(std::error::Error::source(&error).is_none());
    assert_says(error, &["cannot read", "no\\u{1b}[2Jne.pcap", "os error 2"]);
}

#[test]
fn a_foreign_file_is_described() {
    let samples: [(&[u8], &str); 8] = [
        (b"seed: 1\ntraffic:\n", "looks like text: `seed: 1`"),
        (b"hi", "looks like text: `hi`"),
        ("\u{202E}größe".as_bytes(), "looks like text: `\\u{202e}größe`"),
        (b"\xFF\xFEs\0e\0", "UTF-16 text"),
        (b"\xFD7zXZ\0", "`xz -dc FILE | sinckit"),
        (b"BZh91AY", "`bzip2 -dc FILE | sinckit"),
        (b"\x7FELF\x02\x01", "starts with 0x7f454c46"),
        (&[0; 100], "starts with 0x00000000"),
    ];
    for (bytes, description) in samples {
        assert_says(read_bytes(bytes).unwrap_err(), &["sample: ", description]);
    }
}

#[test]
fn an_empty_file_and_a_bare_header_are_empty_captures() {
    let empty = read_bytes(b"").unwrap();
    assert!(empty.frames.is_empty());
    assert_says(empty.summary.cut.unwrap(), &["sample is empty"]);
    for header in [LAYOUT.pcap_header(0xA1B2_C3D4, 0, 1), LAYOUT.section(), LAYOUT.start(&[])] {
        let summary = read_bytes(&header).unwrap().summary;
        assert_eq!((summary.frames, summary.cut, summary.marks), (0, None, Marks::default()));
    }
}

#[test]
fn a_file_cut_at_any_byte_keeps_its_whole_frames() {
    let (record, packet) = (LAYOUT.record(1, 2, b"hello"), LAYOUT.packet(0, 1, b"hello", &[]));
    let pcap = vec![LAYOUT.pcap_header(0xA1B2_C3D4, 99, 1), record.clone(), record];
    let pcapng = vec![LAYOUT.section(), LAYOUT.interface(1, 0, &[]), packet.clone(), packet];
    for (parts, headers) in [(pcap, 1), (pcapng, 2)] {
        let file = parts.concat();
        let ends: Vec<usize> =
            (1..=parts.len()).map(|count| parts[..count].concat().len()).collect();
        for length in 1..=file.len() {
            let capture = read_bytes(&file[..length]).unwrap();
            let whole = ends[headers..].iter().filter(|&&end| end <= length).count();
            assert_eq!(capture.each(|frame| frame.bytes.clone()), vec![b"hello"; whole]);
            assert_eq!(capture.summary.cut.is_none(), ends.contains(&length), "at {length}");
        }
        let warning = read_bytes(&file[..file.len() - 1]).unwrap().summary.cut.unwrap();
        let place = format!("at byte {}, after frame 1", ends[headers]);
        assert_says(warning, &["sample is cut short", &place, "1 whole frame"]);
    }
}

#[test]
fn a_corrupt_block_is_placed_and_explained() {
    let good = [LAYOUT.start(&[]), LAYOUT.packet(0, 0, b"good", &[])].concat();
    let samples = [
        (LAYOUT.words(&[6, 8, 8]), "claims 8 bytes"),
        (LAYOUT.words(&[6, 0xFFFF_FFFC, 0]), "claims 4294967292 bytes"),
        (LAYOUT.words(&[9, 16, 0, 20]), "16 at its start but 20 at its end"),
        (LAYOUT.block(6, &[&[0; 16]]), "has 28 bytes, but needs at least 32"),
        (LAYOUT.block(6, &[&LAYOUT.words(&[0, 0, 0, 5, 5, 0])]), "5 bytes, but its block leaves 4"),
        (LAYOUT.block(3, &[&LAYOUT.words(&[9, 0])]), "9 bytes, but its block leaves 4"),
        (LAYOUT.packet(1, 0, b"x", &[]), "interface 1, which is not described"),
        (LAYOUT.statistics(7, &[]), "interface 7, which is not described"),
        (LAYOUT.packet(0, 0, b"x", &LAYOUT.halves(1, 40)), "option 1 claims 40 bytes"),
        (LAYOUT.block(0x0A0D_0D0A, &[&[0; 16]]), "no byte-order mark"),
        (LAYOUT.block(0x0A0D_0D0A, &[&LAYOUT.words(&[0x1A2B_3C4D, 2, 0, 0])]), "version 2.0"),
    ];
    for (block, cause) in samples {
        let error = read_bytes(&[&good[..], &block].concat()).unwrap_err();
        assert_says(error, &["sample: it is corrupt at byte 84, after frame 1: ", cause]);
    }
}

#[test]
fn a_corrupt_record_is_not_taken_for_a_cut_file() {
    let file = [LAYOUT.pcap_header(0xA1B2_C3D4, 1500, 1), LAYOUT.words(&[0, 0, 1 << 20, 60])];
    assert_says(read_bytes(&file.concat()).unwrap_err(), &["at byte 24", "claims 1048576 bytes"]);
}

#[test]
fn interfaces_cannot_fill_the_memory() {
    let file = [LAYOUT.section(), LAYOUT.interface(1, 0, &[]).repeat(65_537)].concat();
    assert_says(read_bytes(&file).unwrap_err(), &["more than 65536 interfaces"]);
}

#[test]
fn a_frame_with_an_impossible_time_gets_that_of_the_one_before() {
    let in_the_past = LAYOUT.interface(1, 0, &LAYOUT.counter(14, -5i64 as u64));
    let packets = [(1, 0), (0, 7), (0, u64::MAX), (1, 0), (0, 8)];
    let packets = packets.map(|(interface, ticks)| LAYOUT.packet(interface, ticks, b"x", &[]));
    let capture = read_bytes(&[LAYOUT.start(&[]), in_the_past, packets.concat()].concat()).unwrap();
    assert_eq!(capture.each(|frame| frame.time), [0, 7000, 7000, 7000, 8000]);
    assert_eq!(capture.summary.untimed, 3);
}
