//! Whether a packet's lengths and checksums are right, and making them so.

mod fcs;
mod follow;
mod segment;
mod sum;

pub use follow::{Checksum, ChecksumState};

use crate::header::ip::{self, ipv4, ipv6};
use crate::header::{gre, roce::icrc, udp::udp};
use crate::{Cause, Layer, LayerKind, Packet};
use etherparse::checksum::Sum16BitWords;
use segment::Segment;
use std::fmt;
use sum::{AddBytes, adds_up, checksum_without, never_zero};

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
            if !is_right_ipv4(header) {
                let sum = Sum16BitWords::new().add_bytes(header);
                let actual = ipv4::CHECKSUM.get(header) as u16;
                return damaged(DamagedField::IpChecksum, checksum_without(sum, actual), actual);
            }
        }
        let segment = match (self.udp(), self.transport) {
            (Some(layer), _) => Segment::of(layer),
            (None, Some((ip::TCP, start))) if !self.fragment => {
                Segment { protocol: ip::TCP, start, end: ip.end() }
            }
            _ => return Integrity::Unknown,
        };
        segment.integrity(bytes, ip, self.rerouted)
    }

    /// Whether the first ICRC is right. `None` if there is none, or it was not captured.
    pub fn icrc_is_right(&self, bytes: &[u8]) -> Option<bool> {
        let index = self.layers.iter().position(|layer| layer.kind == LayerKind::Icrc)?;
        self.icrc_at(index, bytes).map(|(stored, right)| stored == right)
    }

    /// Whether the checksum of one layer is seen to be wrong.
    #[inline]
    pub(crate) fn has_wrong_checksum(&self, index: usize, bytes: &[u8]) -> bool {
        let layer = &self.layers[index];
        match layer.kind {
            LayerKind::Ipv4 => !is_right_ipv4(layer.header(bytes)),
            LayerKind::Udp | LayerKind::Tcp => self.has_wrong_segment(index, bytes),
            LayerKind::Icrc => {
                self.icrc_at(index, bytes).is_some_and(|(stored, right)| stored != right)
            }
            _ => false,
        }
    }

    fn has_wrong_segment(&self, index: usize, bytes: &[u8]) -> bool {
        let (layers, Some(ip)) = (self.layers(), self.ip_before(index)) else { return false };
        let layer = &layers[index];
        let is_rerouted = layers[ip + 1..index].iter().any(|between| {
            between.kind == LayerKind::Ipv6Extension
                && ip::reroutes(between.items, between.header(bytes))
        });
        // INT 0.5 need not update the checksum, and a UDP header that INT adds has none.
        let excuses = |behind: &Layer| {
            behind.kind == LayerKind::IntV05 && behind.start() <= layer.payload() + 4
                || behind.kind == LayerKind::IntShim
                    && layer.kind == LayerKind::Udp
                    && !udp::CHECKSUM.is_set(layer.header(bytes))
        };
        layer.whole(bytes).is_some()
            && Segment::of(layer).integrity(bytes, &layers[ip], is_rerouted).is_damaged()
            && !layers[index + 1..].iter().take(2).any(excuses)
            // Behind an impossible length there is no telling what a checksum covers.
            && !self.stop.is_some_and(|stop| matches!(stop.cause, Cause::Length { .. }))
    }

    /// As it is stored.
    #[inline]
    pub fn udp_checksum(&self, bytes: &[u8]) -> Option<u16> {
        self.udp().map(|layer| udp::CHECKSUM.get(&bytes[layer.start()..]) as u16)
    }

    /// Recomputes every checksum and ICRC, from the inside out.
    #[inline]
    pub fn mend_checksums(&self, bytes: &mut [u8]) {
        (0..self.layers.len()).rev().for_each(|index| self.mend_layer(index, bytes));
    }

    #[inline]
    pub fn mend_ip_checksum(&self, bytes: &mut [u8]) {
        self.ip.into_iter().for_each(|index| self.mend_layer(index.into(), bytes));
    }

    #[inline]
    pub fn mend_udp_checksum(&self, bytes: &mut [u8]) {
        self.udp.into_iter().for_each(|index| self.mend_layer(index.into(), bytes));
    }

    /// Recomputes the checksum of `layers()[index]`, if it has one and all that it covers is there.
    #[inline]
    pub fn mend_layer(&self, index: usize, bytes: &mut [u8]) {
        let layer = &self.layers[index];
        let (field, sum) = match (layer.kind, layer.whole(bytes)) {
            (LayerKind::Ipv4, _) => {
                (ipv4::CHECKSUM, Sum16BitWords::new().add_bytes(layer.header(bytes)))
            }
            (LayerKind::Gre, Some(covered)) if layer.items & gre::HAS_CHECKSUM != 0 => {
                (gre::CHECKSUM, Sum16BitWords::new().add_bytes(covered))
            }
            (LayerKind::Udp | LayerKind::Tcp, Some(covered)) => {
                let (segment, Some(ip)) = (Segment::of(layer), self.ip_before(index)) else {
                    return;
                };
                if segment.destination(bytes, &self.layers[ip]).is_none() {
                    return;
                }
                (
                    segment.checksum(),
                    segment.pseudo_header(bytes, &self.layers[ip]).add_bytes(covered),
                )
            }
            (LayerKind::Icrc, _) => {
                let Some((_, right)) = self.icrc_at(index, bytes) else { return };
                return icrc::STORED.set(&mut bytes[layer.start()..], right.into());
            }
            _ => return,
        };
        let stored = &mut bytes[layer.start() + field.bytes().start..][..2];
        let right = checksum_without(sum, u16::from_be_bytes([stored[0], stored[1]]));
        let right = if layer.kind == LayerKind::Udp { never_zero(right) } else { right };
        stored.copy_from_slice(&right.to_be_bytes());
    }

    /// Leaves only the pseudo-header's sum in the UDP checksum, as a host does for its NIC.
    pub fn offload_udp_checksum(&self, bytes: &mut [u8]) {
        self.udp.into_iter().for_each(|index| self.offload_layer(index.into(), bytes));
    }

    /// The same for `layers()[index]`, if that is UDP or TCP.
    pub fn offload_layer(&self, index: usize, bytes: &mut [u8]) {
        let layer = &self.layers[index];
        if let (LayerKind::Udp | LayerKind::Tcp, Some(ip)) = (layer.kind, self.ip_before(index)) {
            let segment = Segment::of(layer);
            let sum = !segment.pseudo_header(bytes, &self.layers[ip]).ones_complement().to_be();
            segment.checksum().set(&mut bytes[layer.start()..], sum.into());
        }
    }

    #[inline]
    fn length_damage(&self) -> Option<Damage> {
        let stop = self.stop?;
        let Cause::Length { declared, present } = stop.cause else { return None };
        let (field, header) = match stop.layer {
            LayerKind::Ipv4 => (DamagedField::IpLength, 0),
            LayerKind::Ipv6 => (DamagedField::Ipv6Length, ipv6::LEN),
            LayerKind::Udp => (DamagedField::UdpLength, 0),
            _ => return None,
        };
        if self.udp().or(self.ip()).is_some_and(|innermost| stop.offset > innermost.start()) {
            return None;
        }
        let value = |len: usize| u16::try_from(len - header).unwrap_or(u16::MAX);
        Some(Damage { field, expected: value(present), actual: value(declared) })
    }
}

/// The usual length is spelled out, which saves the loop.
#[inline(always)]
fn is_right_ipv4(header: &[u8]) -> bool {
    match <&[u8; ipv4::LEN]>::try_from(header) {
        Ok(plain) => adds_up(plain, 0),
        Err(_) => adds_up(header, 0),
    }
}

fn damaged(field: DamagedField, expected: u16, actual: u16) -> Integrity {
    Integrity::Damaged(Damage { field, expected, actual })
}
