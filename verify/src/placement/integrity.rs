//! The lengths, checksums and ICRC of a SINC packet, at every depth.

use super::{Located, Wrap, bits};
use crate::episode::Seen;
use crate::finding::{Detail, Mismatch};
use sinckit_wire::{Carrier, Cause, Frame, LayerKind, LinkType, Packet, Profile};
use std::fmt;

/// As [`sinckit_wire::Integrity`], from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Integrity {
    Sound,
    Offloaded,
    Unknown,
    Damaged(Damage),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Damage {
    /// An index into [`FIELDS`].
    field: u8,
    /// It is in the tunnel's headers.
    pub is_outer: bool,
    pub expected: u32,
    pub actual: u32,
}

/// The later one names the cause where several are wrong.
const FIELDS: [&str; 8] = [
    "udp.checksum",
    "tcp.checksum",
    "ip.checksum",
    ICRC,
    "udp.length",
    "ip.len",
    "ipv6.plen",
    "sinc.length",
];
const FIRST_LENGTH: u8 = 4;
const ICRC: &str = "infiniband.invariant.crc";

impl Integrity {
    #[inline]
    pub fn is_damaged(self) -> bool {
        matches!(self, Self::Damaged(_))
    }

    /// Of the outermost IP packet.
    #[inline]
    pub fn of(packet: &Packet, bytes: &[u8]) -> Self {
        use sinckit_wire::Integrity as Wire;
        match packet.integrity(bytes) {
            Wire::Sound => Self::Sound,
            Wire::Offloaded => Self::Offloaded,
            Wire::Unknown => Self::Unknown,
            Wire::Damaged(damage) => {
                Self::damaged(damage.field(), damage.expected.into(), damage.actual.into())
            }
        }
    }

    #[cold]
    fn damaged(name: &str, expected: u32, actual: u32) -> Self {
        let field = FIELDS.iter().position(|&field| field == name).unwrap_or(0) as u8;
        Self::Damaged(Damage { field, is_outer: false, expected, actual })
    }
}

impl Damage {
    pub fn field(&self) -> &'static str {
        FIELDS[usize::from(self.field)]
    }

    pub fn is_length(&self) -> bool {
        self.field >= FIRST_LENGTH
    }

    /// Of an output that has it, although `inputs` did not.
    pub fn detail(&self, inputs: &[Seen], wraps: &[Wrap]) -> Detail {
        let stored = |input: &Seen| match (self.field(), self.is_outer) {
            ("udp.checksum", false) => Some(input.checksum.into()),
            ("udp.checksum", true) => Some(input.wrap(wraps).stored[0]),
            (ICRC, _) => Some(input.wrap(wraps).stored[1]),
            _ => None,
        };
        let is_stale = inputs.iter().any(|input| stored(input) == Some(self.actual));
        let why = match self.field() {
            "udp.checksum" if self.actual == 0 => Some("over IPv6 it must not be zero"),
            _ => is_stale.then_some("it is still the request's"),
        };
        Detail::of("an output is damaged", self.mismatch()).why(why.map(Into::into))
    }

    pub fn mismatch(&self) -> Mismatch {
        let format = |value: u32| match self.field() {
            _ if self.is_length() => value.to_string(),
            ICRC => format!("{value:#010x}"),
            _ => format!("{value:#06x}"),
        };
        let mismatch = Mismatch::new(self.field(), format(self.expected), format(self.actual));
        if self.is_outer { mismatch.outer() } else { mismatch }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mismatch = self.mismatch();
        write!(
            f,
            "{} is {} and should be {}",
            mismatch.subject(),
            mismatch.actual,
            mismatch.expected
        )
    }
}

impl crate::episode::Seen {
    /// The capture lacks a part that a checksum covers, or the ICRC behind a whole message.
    pub fn may_hide_damage(&self) -> bool {
        self.integrity == Integrity::Unknown
            && (self.is_cut() || self.placement.carrier == Carrier::Rocev2)
    }
}

impl Located<'_, '_> {
    pub fn integrity(&self, profile: &Profile) -> Integrity {
        if self.placement.carrier == Carrier::Ethernet {
            return self.length_prefix();
        }
        let Some(tunnel) = self.outer.iter().rfind(|layer| layer.kind.is_ip()) else {
            return self.of_hosts(self.packet, self.bytes);
        };
        let outer = match Integrity::of(self.packet, self.bytes) {
            Integrity::Damaged(damage) => Integrity::Damaged(Damage { is_outer: true, ..damage }),
            Integrity::Unknown if self.packet.udp().is_none() => Integrity::Sound,
            other => other,
        };
        let start = self.inner[0].start();
        let end = self.packet.udp().unwrap_or(tunnel).end();
        let bytes = &self.bytes[start..end.min(self.bytes.len())];
        let wire_len = (end - start) as u32;
        let frame = Frame { bytes, wire_len, link: LinkType::RAW_IP, ..Frame::default() };
        outer.max(self.of_hosts(&Packet::walk_outer(&frame, profile), bytes))
    }

    /// By how many bytes the IP lengths exceed what the UDP lengths need.
    pub fn surplus(&self) -> u16 {
        let surplus = [self.outer, self.inner].map(|layers| {
            let ip = layers.iter().find(|layer| layer.kind.is_ip());
            let udp = layers.iter().find(|layer| layer.kind == LayerKind::Udp);
            ip.zip(udp).map_or(0, |(ip, udp)| ip.end().saturating_sub(udp.end()))
        });
        surplus[0].max(surplus[1]) as u16
    }

    /// The hosts' UDP checksum, as it is stored.
    pub fn checksum(&self) -> u16 {
        self.stored_checksum(self.inner)
    }

    pub(super) fn stored_checksum(&self, layers: &[sinckit_wire::Layer]) -> u16 {
        let udp = layers.iter().find(|layer| layer.kind == LayerKind::Udp);
        udp.map_or(0, |udp| bits!("udp.checksum").get(udp.header(self.bytes)) as u16)
    }

    /// The ICRC's layer, and what it holds in `bytes`.
    pub(super) fn stored_icrc(&self, bytes: &[u8]) -> Option<(usize, u32)> {
        let layers = self.packet.layers();
        let index = layers.iter().position(|layer| layer.kind == LayerKind::Icrc)?;
        Some((index, bits!("infiniband.invariant.crc").get(layers[index].header(bytes)) as u32))
    }

    /// `packet` has the hosts' IP header as its outermost.
    fn of_hosts(&self, packet: &Packet, bytes: &[u8]) -> Integrity {
        match (self.placement.carrier, Integrity::of(packet, bytes)) {
            // Nothing but the IP header has a checksum.
            (Carrier::Ip, Integrity::Unknown) => Integrity::Sound,
            (Carrier::Rocev2, datagram) => datagram.max(self.icrc()),
            (_, datagram) => datagram,
        }
    }

    fn icrc(&self) -> Integrity {
        match (self.packet.icrc_is_right(self.bytes), self.stored_icrc(self.bytes)) {
            (Some(true), _) => Integrity::Sound,
            (Some(false), Some((index, actual))) => {
                let mut mended = self.bytes.to_vec();
                self.packet.mend_layer(index, &mut mended);
                let expected = self.stored_icrc(&mended).map_or(0, |(_, right)| right);
                Integrity::damaged(ICRC, expected, actual)
            }
            _ => Integrity::Unknown,
        }
    }

    fn length_prefix(&self) -> Integrity {
        match self.packet.stop.map(|stop| (stop.layer, stop.cause)) {
            Some((LayerKind::SincLength, Cause::Length { declared, present })) => {
                Integrity::damaged("sinc.length", present as u32, declared as u32)
            }
            _ => Integrity::Sound,
        }
    }
}
