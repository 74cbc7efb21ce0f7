//! Whether a packet's lengths and checksums are right, and making them so.

use crate::field::{ipv4, ipv6, udp};
use crate::{Cause, Layer, LayerKind, Packet};
use etherparse::IpNumber;
use etherparse::checksum::Sum16BitWords;
use std::fmt;

const TCP_CHECKSUM_AT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrity {
    /// Right, or a zero UDP checksum over IPv4, which means "none".
    Sound,
    /// Only the pseudo-header was summed: the rest was left to a NIC. It counts as right.
    Offloaded,
    /// Nothing is seen to be wrong, but the bytes that would show it were not captured.
    Unknown,
    Damaged(Damage),
}

impl Integrity {
    #[inline]
    pub fn is_damaged(self) -> bool {
        matches!(self, Self::Damaged(_))
    }
}

/// A length or a checksum that is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    field: DamagedField,
    pub expected: u16,
    pub actual: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DamagedField {
    IpChecksum,
    UdpChecksum,
    TcpChecksum,
    IpLength,
    Ipv6Length,
    UdpLength,
}

impl Damage {
    /// The field's name.
    pub fn field(&self) -> &'static str {
        ["ip.checksum", "udp.checksum", "tcp.checksum", "ip.len", "ipv6.plen", "udp.length"]
            [self.field as usize]
    }

    pub fn is_length(&self) -> bool {
        self.field as u8 >= DamagedField::IpLength as u8
    }

    /// One of the two values, as Wireshark shows that field.
    pub fn format(&self, value: u16) -> String {
        if self.is_length() { value.to_string() } else { format!("{value:#06x}") }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (actual, expected) = (self.format(self.actual), self.format(self.expected));
        write!(f, "{} is {actual} and should be {expected}", self.field())
    }
}

impl Packet {
    /// Checks the IP and UDP lengths, and the IPv4, UDP and TCP checksums.
    #[inline]
    pub fn integrity(&self, bytes: &[u8]) -> Integrity {
        if let Some(damage) = self.length_damage() {
            return Integrity::Damaged(damage);
        }
        let Some(ip) = self.ip() else { return Integrity::Unknown };
        if ip.kind == LayerKind::Ipv4 {
            let header = &bytes[ip.start()..ip.payload()];
            let sum = Sum16BitWords::new().add_slice(header);
            if sum.ones_complement() != 0 {
                let actual = ipv4::CHECKSUM.get(header) as u16;
                return damaged(DamagedField::IpChecksum, checksum_without(sum, actual), actual);
            }
        }
        match (self.udp(), self.transport) {
            (Some(layer), _) => {
                let at = udp::CHECKSUM.bytes().start;
                self.transport_integrity(bytes, ip, layer.start(), layer.end(), at)
            }
            (None, Some((protocol, start))) if protocol == IpNumber::TCP.0 && !self.fragment => {
                self.transport_integrity(bytes, ip, start, ip.end(), TCP_CHECKSUM_AT)
            }
            _ => Integrity::Unknown,
        }
    }

    /// As it is stored.
    #[inline]
    pub fn udp_checksum(&self, bytes: &[u8]) -> Option<u16> {
        self.udp().map(|layer| udp::CHECKSUM.get(&bytes[layer.start()..]) as u16)
    }

    /// Recomputes the IPv4 and UDP checksums of a frame that was captured whole.
    #[inline]
    pub fn mend_checksums(&self, bytes: &mut [u8]) {
        self.mend_ip_checksum(bytes);
        self.mend_udp_checksum(bytes);
    }

    #[inline]
    pub fn mend_ip_checksum(&self, bytes: &mut [u8]) {
        if let Some(ip) = self.ip().filter(|ip| ip.kind == LayerKind::Ipv4) {
            let header = &mut bytes[ip.start()..ip.payload()];
            let sum = Sum16BitWords::new().add_slice(header);
            ipv4::CHECKSUM
                .set(header, checksum_without(sum, ipv4::CHECKSUM.get(header) as u16).into());
        }
    }

    #[inline]
    pub fn mend_udp_checksum(&self, bytes: &mut [u8]) {
        let (Some(ip), Some(layer)) = (self.ip(), self.udp()) else { return };
        if let Some(datagram) = bytes.get(layer.start()..layer.end()) {
            let sum = pseudo_header(bytes, ip, IpNumber::UDP.0, datagram.len()).add_slice(datagram);
            let checksum = never_zero(checksum_without(sum, udp::CHECKSUM.get(datagram) as u16));
            udp::CHECKSUM.set(&mut bytes[layer.start()..], checksum.into());
        }
    }

    /// Leaves only the pseudo-header's sum in the UDP checksum, as a host does for its NIC.
    pub fn offload_udp_checksum(&self, bytes: &mut [u8]) {
        let (Some(ip), Some(layer)) = (self.ip(), self.udp()) else { return };
        let sum = pseudo_header(bytes, ip, IpNumber::UDP.0, layer.end() - layer.start());
        udp::CHECKSUM.set(&mut bytes[layer.start()..], (!sum.ones_complement().to_be()).into());
    }

    #[inline]
    fn length_damage(&self) -> Option<Damage> {
        let stop = self.stop?;
        let Cause::Length { declared, present } = stop.cause else { return None };
        let (field, header) = match stop.layer {
            LayerKind::Ipv4 => (DamagedField::IpLength, 0),
            LayerKind::Ipv6 => (DamagedField::Ipv6Length, etherparse::Ipv6Header::LEN),
            _ => (DamagedField::UdpLength, 0),
        };
        let value = |len: usize| u16::try_from(len - header).unwrap_or(u16::MAX);
        Some(Damage { field, expected: value(present), actual: value(declared) })
    }

    #[inline]
    fn transport_integrity(
        &self,
        bytes: &[u8],
        ip: &Layer,
        start: usize,
        end: usize,
        checksum_at: usize,
    ) -> Integrity {
        let captured = &bytes[start..end.min(bytes.len())];
        let Some(&[high, low]) = captured.get(checksum_at..checksum_at + 2) else {
            return Integrity::Unknown;
        };
        let actual = u16::from_be_bytes([high, low]);
        let (protocol, field) = match self.udp() {
            Some(_) => (IpNumber::UDP, DamagedField::UdpChecksum),
            None => (IpNumber::TCP, DamagedField::TcpChecksum),
        };
        let absent = actual == 0 && protocol == IpNumber::UDP;
        if absent && ip.kind == LayerKind::Ipv4 {
            return Integrity::Sound;
        }
        let pseudo = pseudo_header(bytes, ip, protocol.0, end - start);
        let offloaded = actual == !pseudo.ones_complement().to_be();
        let sum = pseudo.add_slice(captured);
        let checkable = end <= bytes.len() && !self.rerouted;
        if checkable && !absent && sum.ones_complement() == 0 {
            Integrity::Sound
        } else if offloaded {
            Integrity::Offloaded
        } else if checkable || absent {
            let right = checksum_without(sum, actual);
            damaged(
                field,
                if protocol == IpNumber::UDP { never_zero(right) } else { right },
                actual,
            )
        } else {
            Integrity::Unknown
        }
    }
}

fn damaged(field: DamagedField, expected: u16, actual: u16) -> Integrity {
    Integrity::Damaged(Damage { field, expected, actual })
}

/// The checksum of bytes that were summed with `stored` still in their checksum field.
#[inline]
fn checksum_without(sum: Sum16BitWords, stored: u16) -> u16 {
    sum.add_2bytes((!stored).to_be_bytes()).ones_complement().to_be()
}

#[inline]
fn never_zero(checksum: u16) -> u16 {
    if checksum == 0 { u16::MAX } else { checksum }
}

#[inline]
fn pseudo_header(bytes: &[u8], ip: &Layer, protocol: u8, len: usize) -> Sum16BitWords {
    let (src, dst) = match ip.kind {
        LayerKind::Ipv4 => (ipv4::SRC, ipv4::DST),
        _ => (ipv6::SRC, ipv6::DST),
    };
    Sum16BitWords::new()
        .add_slice(&bytes[ip.start()..][src.bytes().start..dst.bytes().end])
        .add_2bytes([0, protocol])
        .add_4bytes((len as u32).to_be_bytes())
}
