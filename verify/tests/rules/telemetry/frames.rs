//! More packets, and changes to them.

use crate::int_lab::*;
use sinckit_wire::{Frame, Packet, Profile};

/// The flags of an MD header.
pub const D: u8 = 8;
pub const E: u8 = 4;
pub const M: u8 = 2;
/// Where things lie in a frame of IPv4 and TCP.
pub const TCP_CHECKSUM: usize = 50;
pub const INT_DSCP: [u8; 1] = [0x5C];
pub const ONES: u32 = u32::MAX;

pub fn flagged(frame: Bytes, flags: u8) -> Bytes {
    frame.with(HEADER, &[0x20 | flags])
}

/// With every checksum right.
pub fn mended(mut frame: Bytes) -> Bytes {
    Packet::walk(&Frame::ethernet(0, &frame), &Profile::default()).mend_checksums(&mut frame);
    frame
}

pub fn summed(frame: Bytes, checksum: u16) -> Bytes {
    frame.raw(CHECKSUM, &checksum.to_be_bytes())
}

pub fn with_wrong_ip_checksum(frame: Bytes) -> Bytes {
    frame.raw(IP_CHECKSUM, &[0, 1])
}

/// The end of a message on the checksum at `at`, which is `wrong` and not that of `right`.
pub fn wrong_sum(field: &str, wrong: u16, right: &[u8], at: usize) -> String {
    format!("{field}.checksum is {wrong:#06x}, expected 0x{:02x}{:02x}", right[at], right[at + 1])
}

pub fn of_flow(frame: Bytes, src_port: u16) -> Bytes {
    frame.with(34, &src_port.to_be_bytes())
}

pub fn to_host(frame: Bytes, host: u8) -> Bytes {
    frame.with(33, &[host])
}

/// A UDP packet, grown to so many bytes of IP.
pub fn sized(mut frame: Bytes, len: u16) -> Bytes {
    frame.resize(14 + usize::from(len), 0);
    frame.raw(16, &len.to_be_bytes()).with(38, &(len - 20).to_be_bytes())
}

pub fn over_ipv6(frame: Bytes) -> Bytes {
    let [high, low] = (frame.len() as u16 - 34).to_be_bytes();
    let header =
        [0x86, 0xDD, 0x60 | frame[TOS] >> 4, frame[TOS] << 4, 0, 0, high, low, frame[23], 64];
    let address = |at: usize| [&[0xFD; 15][..], &[frame[at]]].concat();
    mended([&frame[..12], &header, &address(29), &address(33), &frame[34..]].concat())
}

/// `parts` lie between the fixed header and the payload, and `options` of their words are options.
pub fn tcp(options: u8, parts: &[&[u8]]) -> Bytes {
    let header =
        [0x13, 0x88, 0, 9, 0, 0, 0, 1, 0, 0, 0, 2, (5 + options) << 4, 0x10, 1, 0, 0, 0, 0, 0];
    mended(ip(6, &[&header, &parts.concat(), PAYLOAD]))
}

/// The same, with INT's DSCP.
pub fn marked_tcp(options: u8, parts: &[&[u8]]) -> Bytes {
    tcp(options, parts).with(TOS, &INT_DSCP)
}

/// Behind a shim of type MD that saves nothing.
pub fn shimmed(int: &[u8]) -> Bytes {
    [&[0x10, (int.len() / 4) as u8, 0, 0], int].concat()
}

pub fn probed(int: &[u8]) -> Bytes {
    udp(9, &[&MARKER, &shimmed(int), PAYLOAD])
}

/// A packet behind a UDP header that the source added.
pub fn behind_udp(int: &[u8], packet: &[u8]) -> Bytes {
    summed(udp(33122, &[&[0x18, (int.len() / 4) as u8, 0, packet[23]], int, &packet[34..]]), 0)
}

/// A packet in a tunnel that the source added.
pub fn in_gre(int: &[u8], packet: &[u8]) -> Bytes {
    ip(47, &[&[0, 0, 0x88, 0xB5, 0x18, (int.len() / 4) as u8, 8, 0], int, &packet[14..]])
}

pub fn in_gpe(shims: &[&[u8]], packet: &[u8]) -> Bytes {
    udp(4790, &[&[0x0C, 0, 0, 0x82, 0, 0, 1, 0], &shims.concat(), packet])
}

fn bytes_of(words: &[u32]) -> Bytes {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// An MD header's Hop ML, its bitmap, its domain and its DS Instruction.
#[derive(Clone, Copy)]
pub struct Asking(pub u8, pub u16, pub u16, pub u16);

impl Asking {
    pub fn md(self, left: u8, words: &[u32]) -> Bytes {
        carrying(1, &self.int(left, words))
    }

    /// Hop ML is not sent.
    pub fn mx(self, words: &[u32]) -> Bytes {
        carrying(3, &Self(0, self.1, self.2, self.3).int(0, words))
    }

    fn int(self, left: u8, words: &[u32]) -> Bytes {
        let fields = [self.1, self.2, self.3, 0].map(u16::to_be_bytes).concat();
        [vec![0x20, 0, self.0, left], fields, bytes_of(words)].concat()
    }
}

/// INT 1.0 that asks for the node ID.
pub fn first(nodes: &[u32], left: u8) -> Bytes {
    let headers = [1, 0, 3 + nodes.len() as u8, 0, 0x10, 0, 1, left, 0x80, 0, 0, 0];
    by_dscp(&[&headers[..], &bytes_of(nodes)].concat())
}

/// INT 0.5 that asks for the node ID, and allows eight hops.
pub fn oldest(nodes: &[u32]) -> Bytes {
    let hops = nodes.len() as u8;
    let headers = [1, 0, 4 + hops, 0, 0, 1, 8, hops, 0x80, 0, 0, 0];
    by_dscp(&[&headers[..], &bytes_of(nodes), &[17, 0, 9, 0]].concat())
}

/// INT's destination header, and no other.
pub fn for_the_sink() -> Bytes {
    carrying(2, &[5; 4])
}

pub fn pause() -> Bytes {
    [&[1, 0x80, 0xC2, 0, 0, 1][..], &[2; 6], &[0x88, 8, 0, 1, 0, 9], &[0; 42]].concat()
}

/// A datagram to the collector.
pub fn datagram(parts: &[&[u8]]) -> Bytes {
    udp(32766, parts).with(20, &[0x40])
}

/// A report 1.0 of node 7 on an IPv4 packet. `flags` are the header's third and fourth byte.
pub fn first_report(sequence: u8, flags: [u8; 2], packet: &[u8]) -> Bytes {
    datagram(&[&[0x14, 0x20], &flags, &[0, 0, 0, 7, 0, 0, 0, sequence], &[0; 4], &packet[14..]])
}

/// A report 0.5 with F. `more` is the header that `next` names.
pub fn oldest_report(sequence: u8, next: u8, more: &[u8], packet: &[u8]) -> Bytes {
    datagram(&[&[next, 0x20, 0, 0, 0, 0, 0, sequence], &[0; 4], more, packet])
}
