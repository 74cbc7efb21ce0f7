//! The pseudo-header, and the checksums that cover one.

use super::sum::{AddBytes, adds_up, checksum_without, never_zero};
use super::{DamagedField, Integrity, damaged};
use crate::header::ip::{self, ipv4, ipv6};
use crate::header::{tcp::tcp, udp::udp};
use crate::{Bits, Layer, LayerKind};
use etherparse::checksum::Sum16BitWords;

/// What an IP packet carries: mostly a UDP datagram or a TCP segment.
pub(super) struct Segment {
    pub protocol: u8,
    pub start: usize,
    pub end: usize,
}

impl Segment {
    #[inline]
    pub fn of(layer: &Layer) -> Self {
        let protocol = if layer.kind == LayerKind::Udp { ip::UDP } else { ip::TCP };
        Self { protocol, start: layer.start(), end: layer.end() }
    }

    #[inline]
    pub fn checksum(&self) -> Bits {
        if self.protocol == ip::UDP { udp::CHECKSUM } else { tcp::CHECKSUM }
    }

    #[inline(always)]
    pub fn pseudo_header(&self, bytes: &[u8], ip: &Layer) -> Sum16BitWords {
        let addresses = match ip.kind {
            LayerKind::Ipv4 if ip.payload() - ip.start() == ipv4::LEN => Sum16BitWords::new()
                .add_bytes(&bytes[ip.start()..][ipv4::SRC.bytes().start..ipv4::LEN]),
            _ => self.routed_addresses(bytes, ip),
        };
        addresses
            .add_2bytes([0, self.protocol])
            .add_4bytes(((self.end - self.start) as u32).to_be_bytes())
    }

    fn routed_addresses(&self, bytes: &[u8], ip: &Layer) -> Sum16BitWords {
        let src = if ip.kind == LayerKind::Ipv4 { ipv4::SRC } else { ipv6::SRC };
        Sum16BitWords::new()
            .add_bytes(&bytes[ip.start()..][src.bytes()])
            .add_bytes(self.destination(bytes, ip).unwrap_or_default())
    }

    /// The address at the end of any source route. `None` for a route that we cannot read.
    #[inline]
    pub fn destination<'a>(&self, bytes: &'a [u8], ip: &Layer) -> Option<&'a [u8]> {
        let header = &bytes[ip.start()..ip.payload()];
        match ip.kind {
            LayerKind::Ipv4 if header.len() == ipv4::LEN => Some(&header[ipv4::DST.bytes()]),
            LayerKind::Ipv4 => {
                Some(end_of_route(&header[ipv4::LEN..]).unwrap_or(&header[ipv4::DST.bytes()]))
            }
            _ => ipv6_destination(header, bytes.get(ip.start() + ipv6::LEN..self.start)?),
        }
    }

    #[inline(always)]
    pub fn integrity(&self, bytes: &[u8], ip: &Layer, is_rerouted: bool) -> Integrity {
        // Without options, the addresses lie right before the segment, and are summed with it.
        if ip.kind == LayerKind::Ipv4
            && self.start == ip.start() + ipv4::LEN
            && self.start + self.checksum().bytes().end <= self.end
            && !is_rerouted
            && let Some(covered) = bytes.get(ip.start() + ipv4::SRC.bytes().start..self.end)
            && adds_up(covered, usize::from(self.protocol) + self.end - self.start)
        {
            return Integrity::Sound;
        }
        self.examine(bytes, ip, is_rerouted)
    }

    fn examine(&self, bytes: &[u8], ip: &Layer, is_rerouted: bool) -> Integrity {
        let captured = &bytes[self.start..self.end.min(bytes.len())];
        let Some(&[high, low]) = captured.get(self.checksum().bytes()) else {
            return Integrity::Unknown;
        };
        let (actual, is_udp) = (u16::from_be_bytes([high, low]), self.protocol == ip::UDP);
        let absent = actual == 0 && is_udp;
        if absent && ip.kind == LayerKind::Ipv4 {
            return Integrity::Sound;
        }
        let pseudo = self.pseudo_header(bytes, ip);
        let offloaded = actual == !pseudo.ones_complement().to_be();
        let sum = pseudo.add_bytes(captured);
        let checkable = self.end <= bytes.len() && !is_rerouted;
        if checkable && !absent && sum.ones_complement() == 0 {
            Integrity::Sound
        } else if offloaded {
            Integrity::Offloaded
        } else if checkable || absent {
            let right = checksum_without(sum, actual);
            match is_udp {
                true => damaged(DamagedField::UdpChecksum, never_zero(right), actual),
                false => damaged(DamagedField::TcpChecksum, right, actual),
            }
        } else {
            Integrity::Unknown
        }
    }
}

/// The last address of an IPv4 source route that has hops left.
fn end_of_route(mut options: &[u8]) -> Option<&[u8]> {
    const LOOSE: u8 = 131;
    const STRICT: u8 = 137;
    loop {
        options = match *options {
            [1, ..] => &options[1..],
            [LOOSE | STRICT, len @ 7..=u8::MAX, pointer, ..] if pointer < len => {
                return options.get(usize::from(len) - 4..len.into());
            }
            [2..=u8::MAX, len @ 2..=u8::MAX, ..] => options.get(len.into()..)?,
            _ => return None,
        };
    }
}

fn ipv6_destination<'a>(header: &'a [u8], mut extensions: &'a [u8]) -> Option<&'a [u8]> {
    const SOURCE_ROUTE: u8 = 0;
    const MOBILE: u8 = 2;
    const SEGMENTS: u8 = 4;
    let mut protocol = ipv6::NEXT_HEADER.u8(header);
    while let (ip::HOP_BY_HOP | ip::DESTINATION | ip::ROUTING, &[next, units, kind, left, ..]) =
        (protocol, extensions)
    {
        let (extension, rest) = extensions.split_at_checked(8 + 8 * usize::from(units))?;
        if protocol == ip::ROUTING && left > 0 {
            let mut addresses = extension[8..].chunks_exact(16);
            return match kind {
                SOURCE_ROUTE | MOBILE => addresses.next_back(),
                SEGMENTS => addresses.next(),
                _ => None,
            };
        }
        (protocol, extensions) = (next, rest);
    }
    Some(&header[ipv6::DST.bytes()])
}
