//! Frames whose lengths and checksums scapy worked out.

use sinckit_wire::{Frame, Packet, Profile, text};
use std::sync::LazyLock;

pub static PROFILE: LazyLock<Profile> = LazyLock::new(Profile::default);

/// L=1, group 0x123456, source 2 of 4, SeqNum 0xDEADBEEF, `sum i32` of 1 and -2.
pub const MESSAGE: &str = "01 123456 0004 0002 deadbeef 0101 0000 00000001 fffffffe";

/// 10.0.0.1:50000 to 10.0.1.2:62000.
pub fn ipv4() -> Vec<u8> {
    carrying("0800 4500003400004000401125b7 0a000001 0a000102 c350f2300020611d")
}

/// VLAN 5, and one more byte of data.
pub fn odd_length() -> Vec<u8> {
    let frame =
        carrying("8100 0005 0800 4500003500004000401125b6 0a000001 0a000102 c350f2300021e21a");
    [frame, vec![0x7F]].concat()
}

/// VLAN 5 with priority 5 and DEI; DSCP 46, ECN 1, ID 0x1234, TTL 9 and a router alert.
pub fn ipv4_options() -> Vec<u8> {
    carrying("8100 b005 0800 46b90038123440000911b4c1 0a000001 0a000102 94040000 c350f2300020611d")
}

const IPV6_ADDRESSES: &str = "20010db8000000000000000000000001 20010db8000000000000000000000002";

/// VLANs 100 and 4095.
pub fn ipv6() -> Vec<u8> {
    carrying(&format!(
        "88a8 0064 8100 0fff 86dd 6000000000201140 {IPV6_ADDRESSES} c350f23000201aab"
    ))
}

/// DSCP 46, ECN 1, flow label 0xABCDE, hop limit 9; hop-by-hop and destination options.
pub fn ipv6_extensions() -> Vec<u8> {
    let extensions = "3c00010400000000 1101010a000000000000000000000100";
    carrying(&format!("86dd 6b9abcde00380009 {IPV6_ADDRESSES} {extensions} c350f23000201aab"))
}

/// On its way to 2001:db8::3, which the checksum covers.
pub fn ipv6_routed() -> Vec<u8> {
    let routing = "1102000100000000 20010db8000000000000000000000003";
    carrying(&format!("86dd 6000000000382b40 {IPV6_ADDRESSES} {routing} c350f23000201aaa"))
}

pub fn tcp() -> Vec<u8> {
    hex("020000000002 020000000001 0800 4500002d00004000400625c9 0a000001 0a000102
         c350f230 00000000 00000000 50022000 81870000 68656c6c6f")
}

pub fn all() -> Vec<Vec<u8>> {
    vec![ipv4(), odd_length(), ipv4_options(), ipv6(), ipv6_extensions(), ipv6_routed(), tcp()]
}

fn carrying(headers: &str) -> Vec<u8> {
    hex(&format!("020000000002 020000000001 {headers} {MESSAGE}"))
}

pub fn hex(digits: &str) -> Vec<u8> {
    text::parse_hex(digits).unwrap()
}

pub fn patched(mut frame: Vec<u8>, at: usize, digits: &str) -> Vec<u8> {
    let patch = hex(digits);
    frame[at..at + patch.len()].copy_from_slice(&patch);
    frame
}

pub fn walk(bytes: &[u8]) -> Packet {
    walk_cut(bytes, bytes.len())
}

/// As a capture with a snap length of `kept` has it.
pub fn walk_cut(bytes: &[u8], kept: usize) -> Packet {
    Packet::walk(&Frame { bytes: &bytes[..kept], ..Frame::ethernet(0, bytes) }, &PROFILE)
}
