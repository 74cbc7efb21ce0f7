//! Whole frames, written out from the figures of the specifications.

use crate::bench::*;
use sinckit_wire::text::parse_hex;

const MACS: &str = "020000000002 020000000001 0800";
const HOSTS: &str = "0a000001 0a000002";
const IP: usize = 14;
const TRANSPORT: usize = 34;

fn hex(text: &str) -> Vec<u8> {
    parse_hex(&text.split_whitespace().collect::<String>()).unwrap()
}

/// That of RFC 1071.
fn checksum(bytes: &[u8]) -> [u8; 2] {
    let words = bytes.chunks(2).map(|pair| u32::from(pair[0]) << 8 | u32::from(pair[1]));
    let sum = words.fold(0, |sum, word| (sum + word) % 0x1_0000 + (sum + word) / 0x1_0000);
    (!(sum as u16)).to_be_bytes()
}

fn with_ip_checksum(text: &str) -> Vec<u8> {
    let mut bytes = hex(text);
    let sum = checksum(&bytes[IP..TRANSPORT]);
    bytes[IP + 10..][..2].copy_from_slice(&sum);
    bytes
}

fn transport_checksum(bytes: &[u8]) -> [u8; 2] {
    let len = (bytes.len() - TRANSPORT) as u16;
    let (addresses, protocol) = (&bytes[IP + 12..TRANSPORT], [0, bytes[IP + 9]]);
    checksum(&[addresses, &protocol, &len.to_be_bytes(), &bytes[TRANSPORT..]].concat())
}

/// Both checksums are zero in `text`.
fn sealed(text: &str) -> Vec<u8> {
    let mut bytes = with_ip_checksum(text);
    let (sum, at) = (transport_checksum(&bytes), if bytes[IP + 9] == 6 { 16 } else { 6 });
    bytes[TRANSPORT + at..][..2].copy_from_slice(&sum);
    bytes
}

/// `front` is the TOS byte and the IP length.
fn udp(front: &str, datagram: &str) -> Vec<u8> {
    sealed(&format!("{MACS} 45 {front} 0000 4000 40 11 0000 {HOSTS} {datagram}"))
}

/// From port 1000 to 2000, with DSCP 10.
fn plain() -> Vec<u8> {
    udp("28 0020", "03e8 07d0 000c 0000 deadbeef")
}

/// The source's node ID and ports are `00000001 0000 0001`.
fn from_source(int: &str) -> Frames {
    source(&format!("instructions: 0xC000, {int}")).packets(&[plain()])
}

#[test]
fn a_packet_crosses_source_transit_and_sink() {
    let first = udp(
        "28 0038",
        "03e8 8162 0024 0000  14 05 07d0  2000 02 07 c000 0000 0000 0000
         00000001 0000 0001  deadbeef",
    );
    let second = udp(
        "28 0040",
        "03e8 8162 002c 0000  14 07 07d0  2000 02 06 c000 0000 0000 0000
         00000002 0000 0001  00000001 0000 0001  deadbeef",
    );
    let quote: String = second[IP..].iter().map(|byte| format!("{byte:02x}")).collect();
    let report = sealed(&format!(
        "020000000002 02fa00000003 0800  4500 0074 0000 4000 40 11 0000 c0000201 c00002c8
         7ffe 7ffe 0060 0000  20000000 00000003  14 13 01 20  4000 0000 0000 0000  0000 0001
         {quote}"
    ));
    assert_eq!(from_source(""), std::slice::from_ref(&first));
    assert_eq!(transit("node_id: 2").run(&[first]), (vec![second.clone()], vec![]));
    assert_eq!(sink("node_id: 3").run(&[second]), (vec![plain()], vec![report]));
}

#[test]
fn each_version_mode_and_signal_has_its_own_bytes() {
    for (int, front, datagram) in [
        (
            "mode: mx, signal: dscp",
            "5c 0030",
            "07d0 001c 0000  30 03 0028  20000000 c000 0000 0000 0000",
        ),
        (
            "signal: probe, hops: 3",
            "28 0040",
            "07d0 002c 0000  1122334455667788  10 05 0000  2000 02 02 c000 0000 0000 0000
             00000001 0000 0001",
        ),
        (
            "domain: 0x5453, ds_instruction: 0x8000",
            "28 0040",
            "8162 002c 0000  14 07 07d0  2000 02 07 c000 5453 8000 0000
             00000001 0000 0001  00000000 00000000",
        ),
        (
            "version: 1.0, signal: dscp",
            "5c 0034",
            "07d0 0020 0000  01 00 05 28  1000 02 07 c000 0000  00000001 0000 0001",
        ),
        (
            "version: 0.5, signal: dscp",
            "5c 0038",
            "07d0 0024 0000  01 00 06 00  00 02 08 01 c000 0000  00000001 0000 0001  11 07d0 0a",
        ),
    ] {
        let expected = [udp(front, &format!("03e8 {datagram} deadbeef"))];
        assert_eq!(from_source(int), expected, "{int}");
        assert_eq!(sink("").packets(&expected), [plain()], "{int}");
    }
}

#[test]
fn a_clone_follows_its_packet_and_ends_at_the_sink() {
    let clone = udp(
        "28 0038",
        "03e8 8162 0024 0000  14 05 07d0  2800 02 07 c000 0000 0000 0000
         00000001 0000 0001  deadbeef",
    );
    let sent = from_source("clone: true");
    assert_eq!(sent, [plain(), clone]);
    let (packets, reports) = sink("").run(&sent);
    assert_eq!((packets, column(&reports, "p4int.d")), (vec![plain()], vec![1]));
}

#[test]
fn tcp_gets_a_udp_header_without_a_checksum_and_keeps_its_own() {
    let segment = "03e8 07d0 00000001 00000000 5018 1000 0000 0000 deadbeef";
    let tcp = sealed(&format!("{MACS} 4500 002c 0000 4000 40 06 0000 {HOSTS} {segment}"));
    let sent = source("instructions: 0x8000").packets(std::slice::from_ref(&tcp));
    let port = values(&sent[0], "udp.srcport")[0];
    let mut expected = with_ip_checksum(&format!(
        "{MACS} 4500 0048 0000 4000 40 11 0000 {HOSTS}  {port:04x} 8162 0034 0000
         18 04 0006  2000 01 07 8000 0000 0000 0000  00000001"
    ));
    expected.extend(&tcp[TRANSPORT..]);
    assert_eq!(sent, [expected]);
    assert_eq!(sink("").packets(&sent), [tcp]);
}

#[test]
fn every_item_has_its_place_and_the_complement_keeps_the_checksum() {
    let sent = source("instructions: 0xFF81").packets(&[plain()]).remove(0);
    let block = hex("00000001  0000 0001  00000000  00 000000  0000000102030405  0000000102030405
                     00000000 00000001  00000000  00 000000");
    assert_eq!(sent[TRANSPORT + 8..][..16], hex("14 10 07d0 2000 0d 07 ff81 0000 0000 0000"));
    assert_eq!(sent[TRANSPORT + 24..][..block.len()], block);
    let later = transit("").packets(std::slice::from_ref(&sent)).remove(0);
    for bytes in [sent, later] {
        assert_eq!(bytes[TRANSPORT + 6..][..2], plain()[TRANSPORT + 6..][..2]);
        assert_eq!(transport_checksum(&bytes), [0, 0]);
    }
}

#[test]
fn a_reserved_instruction_and_an_unknown_domain_get_ones() {
    let header =
        |length: &str, left: &str| format!("14 {length} 07d0  2000 03 {left} 8040 0007 8000 0000");
    let came = udp("00 0030", &format!("03e8 8162 001c 0000 {} deadbeef", header("03", "08")));
    let hop = "00000001 ffffffff ffffffff";
    let left = format!("03e8 8162 0028 0000 {} {hop} deadbeef", header("06", "07"));
    assert_eq!(transit("").packets(&[came]), [udp("00 003c", &left)]);
}
