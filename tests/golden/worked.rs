//! The vectors, read as a test bench reads them, against bytes worked out from docs/profile.md.

use crate::making::made;
use sinckit_wire::text::parse_hex;

#[derive(Debug, PartialEq)]
struct Record {
    port: u16,
    time: u32,
    bytes: Vec<u8>,
}

/// As `$readmemh` fills a memory of bytes, with no regard to lines.
fn read(name: &str) -> Vec<Record> {
    let text = str::from_utf8(&made()[name]).unwrap();
    let words = text.lines().flat_map(|line| line.split("//").next().unwrap().split_whitespace());
    let memory: Vec<u8> = words.map(|word| u8::from_str_radix(word, 16).unwrap()).collect();
    let (mut rest, mut records) = (&memory[..], Vec::new());
    loop {
        let (&[l0, l1, p0, p1, t0, t1, t2, t3], after) = rest.split_first_chunk().unwrap();
        let (bytes, after) = after.split_at(u16::from_be_bytes([l0, l1]).into());
        if bytes.is_empty() {
            assert!(after.is_empty(), "{name} goes on after its end");
            return records;
        }
        let (port, time) = (u16::from_be_bytes([p0, p1]), u32::from_be_bytes([t0, t1, t2, t3]));
        records.push(Record { port, time, bytes: bytes.to_vec() });
        rest = after;
    }
}

fn hex(text: &str) -> Vec<u8> {
    parse_hex(text).unwrap()
}

#[test]
fn every_vector_has_records_in_order_of_time() {
    let names: Vec<_> = made().keys().filter(|name| name.ends_with(".hex")).collect();
    assert!(!names.is_empty());
    for name in names {
        let records = read(name);
        assert!(!records.is_empty() && records.is_sorted_by_key(|record| record.time), "{name}");
    }
}

#[test]
fn the_requests_are_laid_out_as_the_profile_says() {
    let requests = read("vectors/operations-worked.sinc.in.hex");
    // Flags, group, sources, source, SeqNum, operation, offset; then the data.
    let expected = [
        (0, "00 000007 0002 0000 00000005 0101 0000  00000001 fffffffe 7fffffff"),
        (3, "00 000008 0002 0001 00000000 0106 0000  3400 3c00 4200"),
        (6, "01 00000a 0002 0000 00000000 1002 0000  00000003 00000005 00000000"),
        (12, "00 00000c 0004 0002 00000000 2100 0000  03 02 0000 deadbeef"),
    ];
    for (nth, message) in expected {
        assert_eq!((requests[nth].port, &requests[nth].bytes), (1, &hex(message)), "request {nth}");
    }
}

#[test]
fn the_results_are_those_worked_out_by_hand() {
    let expected = [
        // 1 + 10, -2 + 20, and 2^31 - 1 + 1, which wraps.
        (0, "02 000007 0002 0001 00000005 0101 0000  0000000b 00000012 80000000"),
        // 1.75; 2049 and 2051 lie halfway, and go to the even 2048 and 2052.
        (0, "02 000008 0002 0001 00000000 0106 0000  3f00 6800 6802"),
        (0, "02 000009 0002 0001 00000000 0201 0000  ffffffff 00000003"),
        // Key, addend and the old value. With L, they go back.
        (1, "03 00000a 0002 0000 00000000 1002 0000  00000003 00000005 00000000"),
        (1, "03 00000a 0002 0001 00000000 1002 0000  00000003 00000005 00000005"),
        // Key, expected, new and the old value: the first swaps, and the second finds 9.
        (0, "02 00000b 0001 0000 00000000 1102 0000  00000004 00000000 00000009 00000000"),
        (0, "02 00000b 0001 0000 00000001 1102 0000  00000004 00000000 00000008 00000009"),
        // Parity i is the XOR over j of chunk j / (i XOR j), in GF(2^8) under 0x11D.
        (0, "02 00000c 0004 0003 00000000 2100 0000  03 04 0000 379f584c"),
        (0, "02 00000c 0004 0003 00000000 2100 0000  03 05 0000 940bdf41"),
        (0, "02 00000c 0004 0003 00000000 2100 0000  03 06 0000 9f46e7ec"),
    ];
    let results = read("vectors/operations-worked.sinc.out.hex");
    let found: Vec<_> = results.into_iter().map(|record| (record.port, record.bytes)).collect();
    assert_eq!(found, expected.map(|(port, message)| (port, hex(message))));
}

#[test]
fn a_whole_frame_is_as_worked_out_by_hand() {
    let frame = "020000ff0001 020000000002 0800
                 45 00 0038 0000 4000 40 11 ae8e c6120002 c613fffe
                 c351 f230 0024 3acf
                 02 000007 0002 0001 00000005 0101 0000  0000000b 00000012 80000000";
    // The second source sends at 1 us, and the switch takes 1 us.
    let expected = Record { port: 0, time: 2000, bytes: hex(frame) };
    assert_eq!(read("vectors/operations-worked.out.hex")[0], expected);
}
