//! The little that a router reads of a frame, and its edits in place.
//!
//! The full walk looks for tunnels, INT and SINC, which costs more than all the rest of a hop.

use super::plan::mix;
use sinckit_wire::{CcmProfile, Frame, Packet, Profile, TagLayout};
use std::hash::{Hash, Hasher};
use std::net::IpAddr;
use std::ops::Range;

pub(super) const IPV4: u16 = 0x0800;
pub(super) const IPV6: u16 = 0x86DD;
pub(super) const MAC_CONTROL: u16 = 0x8808;
pub(super) const HOP_BY_HOP: u8 = 0;
const TCP: u8 = 6;
pub(super) const UDP: u8 = 17;
pub(super) const ROCE_PORT: u16 = 4791;
/// Of notifications, CNPs and acknowledgements, which overtake data.
pub(super) const CONTROL_DSCP: u8 = 48;
pub(super) const ECT: u8 = 0b10;
pub(super) const CE: u8 = 0b11;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FlowKey {
    pub src: IpAddr,
    pub dst: IpAddr,
    pub protocol: u8,
    pub src_port: u16,
    pub dst_port: u16,
}

impl FlowKey {
    #[inline]
    pub fn digest(&self, salt: u64) -> u64 {
        let fold = |address| match address {
            IpAddr::V4(address) => u64::from(address.to_bits()),
            IpAddr::V6(address) => mix((address.to_bits() >> 64) as u64) ^ address.to_bits() as u64,
        };
        let ports = u64::from(self.src_port) << 16 | u64::from(self.dst_port);
        let addresses = mix(salt ^ fold(self.src)) ^ fold(self.dst);
        mix(mix(addresses) ^ ports ^ u64::from(self.protocol) << 32)
    }
}

impl Hash for FlowKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest(0));
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag {
    /// Where its body starts.
    pub at: usize,
    pub len: u8,
    pub kind: u8,
    pub cc: bool,
    pub is_option: bool,
}

impl Tag {
    #[inline(always)]
    pub fn read(bytes: &[u8], at: usize, is_option: bool, layout: &TagLayout) -> Option<Self> {
        let body = bytes.get(at..)?;
        let kind = layout.kind_code(body)?;
        let body = body.get(..layout.shape(kind)?.1)?;
        let (len, cc) = (body.len() as u8, layout.cc().get(body) == 1);
        Some(Self { at, len, kind: kind as u8, cc, is_option })
    }

    #[inline]
    pub fn body(&self) -> Range<usize> {
        self.at..self.at + usize::from(self.len)
    }

    /// Changes its body. An option lies under the IP checksum and the ICRC, which follow.
    #[inline(always)]
    pub fn edit(&self, bytes: &mut [u8], profile: &Profile, change: impl FnOnce(&mut [u8])) {
        if self.is_option {
            let change = |bytes: &mut [u8]| change(&mut bytes[self.body()]);
            Packet::walk(&Frame::ethernet(0, bytes), profile).edit(bytes, change);
        } else {
            change(&mut bytes[self.body()]);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Headers {
    /// As it was before any INT.
    pub flow: FlowKey,
    pub ip: usize,
    /// Of the IP packet.
    pub len: usize,
    pub dscp: u8,
    pub ecn: u8,
    pub hops_left: u8,
    pub tag: Option<Tag>,
    /// Where the payload of the flow's UDP starts.
    udp_payload: Option<usize>,
}

impl Headers {
    /// There are none of a frame that is not IP, or whose IP header is damaged.
    pub fn read(bytes: &[u8], profile: &Profile) -> Option<Self> {
        Self::read_inline(bytes, profile)
    }

    /// For the one caller whose time it is worth.
    #[inline(always)]
    pub fn read_inline(bytes: &[u8], profile: &Profile) -> Option<Self> {
        let (mut ether_type, mut at, mut tag) = (word(bytes, 12)?, 14, None);
        while ether_type != IPV4 && ether_type != IPV6 {
            if ether_type == profile.ccm.ether_type && tag.is_none() {
                tag = Tag::read(bytes, at, false, &profile.ccm.tag);
                at = tag?.body().end;
            } else if matches!(ether_type, 0x8100 | 0x88A8 | 0x9100) {
                at += 2;
            } else {
                return None;
            }
            (ether_type, at) = (word(bytes, at)?, at + 2);
        }
        let (mut headers, transport) = match ether_type {
            IPV4 => Self::ipv4(bytes, at, profile)?,
            _ => Self::ipv6(bytes, at, profile)?,
        };
        headers.tag = tag.or(headers.tag);
        if let Some(at) = transport {
            headers.read_ports(bytes, at, profile);
        }
        Some(headers)
    }

    #[inline]
    fn of(ip: usize, len: usize, class: u8, hops_left: u8, flow: (IpAddr, IpAddr, u8)) -> Self {
        let flow = FlowKey { src: flow.0, dst: flow.1, protocol: flow.2, src_port: 0, dst_port: 0 };
        let (dscp, ecn) = (class >> 2, class & 3);
        Self { flow, ip, len, dscp, ecn, hops_left, tag: None, udp_payload: None }
    }

    /// Also gives where the transport starts, unless the packet is a fragment.
    #[inline(always)]
    fn ipv4(bytes: &[u8], ip: usize, profile: &Profile) -> Option<(Self, Option<usize>)> {
        let fixed @ [0x45..=0x4F, ..] = array::<20>(bytes, ip)? else { return None };
        let end = ip + 4 * usize::from(fixed[0] & 15);
        let options = bytes.get(ip + 20..end)?;
        if fold(sum(&fixed) + if options.is_empty() { 0 } else { sum(options) }) != u16::MAX {
            return None;
        }
        let address = |at| array::<4>(&fixed, at).map(IpAddr::from);
        let flow = (address(12)?, address(16)?, fixed[9]);
        let mut headers = Self::of(ip, word(&fixed, 2)?.into(), fixed[1], fixed[8], flow);
        if !options.is_empty() {
            headers.tag = option_tag(&bytes[..end], ip + 20, false, &profile.ccm);
        }
        Some((headers, (word(&fixed, 6)? & 0x3FFF == 0).then_some(end)))
    }

    fn ipv6(bytes: &[u8], ip: usize, profile: &Profile) -> Option<(Self, Option<usize>)> {
        const ROUTING: u8 = 43;
        const DESTINATION: u8 = 60;
        let fixed @ [0x60..=0x6F, ..] = array::<40>(bytes, ip)? else { return None };
        let address = |at| array::<16>(&fixed, at).map(IpAddr::from);
        let (len, class) = (40 + usize::from(word(&fixed, 4)?), (word(&fixed, 0)? >> 4) as u8);
        let mut headers = Self::of(ip, len, class, fixed[7], (address(8)?, address(24)?, fixed[6]));
        let mut at = ip + 40;
        while let extension @ (HOP_BY_HOP | ROUTING | DESTINATION) = headers.flow.protocol {
            let [next, units] = array(bytes, at)?;
            let end = at + 8 * (usize::from(units) + 1);
            if extension == HOP_BY_HOP {
                headers.tag = option_tag(bytes.get(..end)?, at + 2, true, &profile.ccm);
            }
            (headers.flow.protocol, at) = (next, end);
        }
        Some((headers, Some(at)))
    }

    #[inline(always)]
    fn read_ports(&mut self, bytes: &[u8], at: usize, profile: &Profile) -> Option<()> {
        self.take_ports(bytes, at)?;
        if self.flow.protocol != UDP || self.flow.dst_port != profile.int.udp_port {
            return Some(());
        }
        // An INT shim says what its port or its whole UDP header took the place of.
        let [kind, words, high, low] = array(bytes, at + 8)?;
        let behind = at + 12 + 4 * usize::from(words);
        match kind >> 2 & 3 {
            1 => {
                self.flow.dst_port = u16::from_be_bytes([high, low]);
                self.udp_payload = Some(behind);
            }
            2 => {
                self.flow = FlowKey { protocol: low, src_port: 0, dst_port: 0, ..self.flow };
                self.udp_payload = None;
                self.take_ports(bytes, behind)?;
            }
            _ => {}
        }
        Some(())
    }

    #[inline(always)]
    fn take_ports(&mut self, bytes: &[u8], at: usize) -> Option<()> {
        matches!(self.flow.protocol, TCP | UDP).then_some(())?;
        (self.flow.src_port, self.flow.dst_port) = (word(bytes, at)?, word(bytes, at + 2)?);
        self.udp_payload = (self.flow.protocol == UDP).then_some(at + 8);
        Some(())
    }

    /// What was captured of the payload, if this is UDP to `port`.
    #[inline]
    pub fn udp_to<'a>(&self, port: u16, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let start = self.udp_payload.filter(|_| self.flow.dst_port == port)?;
        bytes.get(start..bytes.len().min(self.ip + self.len))
    }

    #[inline]
    pub fn lower_hops(&self, bytes: &mut [u8]) {
        let at = if self.flow.src.is_ipv4() { 8 } else { 7 };
        self.set(bytes, at, self.hops_left.saturating_sub(1));
    }

    pub fn mark(&self, bytes: &mut [u8]) {
        let bits = if self.flow.src.is_ipv4() { CE } else { CE << 4 };
        self.set(bytes, 1, bytes[self.ip + 1] | bits);
    }

    /// Sets a byte of the IP header, and mends its checksum as RFC 1624 does.
    #[inline(always)]
    fn set(&self, bytes: &mut [u8], at: usize, value: u8) {
        let header = &mut bytes[self.ip..self.ip + 20];
        let word_at = |header: &[u8], at: usize| u16::from_be_bytes([header[at], header[at + 1]]);
        let old = word_at(header, at & !1);
        header[at] = value;
        if self.flow.src.is_ipv4() {
            let terms = [!word_at(header, 10), !old, word_at(header, at & !1)];
            let checksum = !fold(terms.into_iter().map(u64::from).sum());
            header[10..12].copy_from_slice(&checksum.to_be_bytes());
        }
    }
}

/// Finds a well-formed tag among the options from `at` to the end of `bytes`.
#[inline]
fn option_tag(bytes: &[u8], mut at: usize, is_ipv6: bool, ccm: &CcmProfile) -> Option<Tag> {
    let code = if is_ipv6 { ccm.ipv6_option } else { ccm.ipv4_option };
    loop {
        let (found, len) = match (bytes.get(at..)?, is_ipv6) {
            ([0, ..], true) | ([1, ..], false) => (None, 1),
            (&[found, len, ..], true) => (Some(found), 2 + usize::from(len)),
            (&[found @ 1..=u8::MAX, len @ 2..=u8::MAX, ..], false) => (Some(found), len.into()),
            _ => return None,
        };
        if found == Some(code) {
            return Tag::read(bytes, at + 2, true, &ccm.tag)
                .filter(|tag| tag.body().end == at + len);
        }
        at += len;
    }
}

#[inline]
pub(super) fn array<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

#[inline]
pub(super) fn word(bytes: &[u8], at: usize) -> Option<u16> {
    array(bytes, at).map(u16::from_be_bytes)
}

/// Of 16-bit words, for [`fold`].
#[inline]
pub(super) fn sum(bytes: &[u8]) -> u64 {
    let (pairs, rest) = bytes.as_chunks();
    let last =
        rest.iter().zip([8, 0, 8]).map(|(&byte, shift)| u64::from(byte) << shift).sum::<u64>();
    pairs.iter().map(|&pair| u64::from(u32::from_be_bytes(pair))).sum::<u64>() + last
}

#[inline]
pub(super) fn fold(sum: u64) -> u16 {
    // An addition to its own rotation carries one half into the other, end around.
    let half = (sum.wrapping_add(sum.rotate_left(32)) >> 32) as u32;
    (half.wrapping_add(half.rotate_left(16)) >> 16) as u16
}
