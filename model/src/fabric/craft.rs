//! Writes the frames that a node sends of its own accord, into a buffer that it already has.

use super::headers::{
    CONTROL_DSCP, FlowKey, HOP_BY_HOP, IPV4, IPV6, ROCE_PORT, Tag, UDP, fold, sum,
};
use sinckit_wire::{ArIndicator, CTag, CcmProfile, IndicatorKind, TagCarrier};
use std::net::IpAddr;

const HOP_LIMIT: u8 = 64;
pub(super) const ICRC_LEN: usize = 4;

/// A UDP packet in the making: [`Self::start`], then the payload, then [`Self::finish`].
pub(super) struct Datagram {
    flow: FlowKey,
    ip: usize,
    udp: usize,
    pub tag: Option<Tag>,
}

impl Datagram {
    /// One that overtakes data.
    pub fn control(bytes: &mut Vec<u8>, flow: &FlowKey) -> Self {
        Self::start(bytes, flow, CONTROL_DSCP << 2, None)
    }

    /// `class` is DSCP and ECN. A tag has this CC indicator, and no AR indicator yet. The MACs are
    /// left to the port.
    pub fn start(
        bytes: &mut Vec<u8>,
        flow: &FlowKey,
        class: u8,
        tag: Option<(&CcmProfile, bool)>,
    ) -> Self {
        let is_ipv4 = flow.src.is_ipv4();
        // A flow takes the option of its own IP version, if the indicator fits in that.
        let option = tag.filter(|(ccm, _)| {
            ccm.carrier != TagCarrier::Ethernet && !(is_ipv4 && ccm.kind == IndicatorKind::Ipv6)
        });
        let mut written = None;
        bytes.resize(12, 0);
        if let Some((ccm, cc)) = tag.filter(|_| option.is_none()) {
            bytes.extend(ccm.ether_type.to_be_bytes());
            written = push_tag(bytes, ccm, cc, false);
        }
        bytes.extend(if is_ipv4 { IPV4 } else { IPV6 }.to_be_bytes());
        let ip = bytes.len();
        if is_ipv4 {
            bytes.extend([0x45, class, 0, 0, 0, 0, 0x40, 0, HOP_LIMIT, UDP, 0, 0]);
        } else {
            let next = if option.is_some() { HOP_BY_HOP } else { UDP };
            bytes.extend([0x60 | class >> 4, class << 4, 0, 0, 0, 0, next, HOP_LIMIT]);
        }
        push_address(bytes, flow.src);
        push_address(bytes, flow.dst);
        if let Some((ccm, cc)) = option {
            let body = ccm.tag.shape(ccm.kind.code().into()).map_or(0, |(_, len)| len as u8);
            let padded = (4 + body).next_multiple_of(8);
            if is_ipv4 {
                bytes[ip] += (2 + body).div_ceil(4);
                bytes.extend([ccm.ipv4_option, 2 + body]);
            } else {
                bytes.extend([UDP, padded / 8 - 1, ccm.ipv6_option, body]);
            }
            written = push_tag(bytes, ccm, cc, true);
            if !is_ipv4 && let Some(zeros) = padded.checked_sub(body + 6) {
                // PadN. A zero by itself pads too.
                bytes.extend([1, zeros]);
            }
            let len = if is_ipv4 { 4 * (bytes[ip] & 15) } else { 40 + padded };
            bytes.resize(ip + usize::from(len), 0);
        }
        let udp = bytes.len();
        bytes.extend(flow.src_port.to_be_bytes());
        bytes.extend(flow.dst_port.to_be_bytes());
        bytes.extend([0; 4]);
        Self { flow: *flow, ip, udp, tag: written }
    }

    /// Adds the ICRC to RoCEv2, and fills in lengths and checksums.
    pub fn finish(&self, bytes: &mut Vec<u8>) {
        let (ip, udp, is_ipv4) = (self.ip, self.udp, self.flow.src.is_ipv4());
        let is_roce = self.flow.dst_port == ROCE_PORT;
        let end = bytes.len() + if is_roce { ICRC_LEN } else { 0 };
        put(bytes, udp + 4, (end - udp) as u16);
        if is_ipv4 {
            put(bytes, ip + 2, (end - ip) as u16);
            let checksum = !fold(sum(&bytes[ip..udp]));
            put(bytes, ip + 10, checksum);
        } else {
            put(bytes, ip + 4, (end - ip - 40) as u16);
        }
        if is_roce {
            let icrc = self.icrc(bytes);
            bytes.extend(icrc.to_le_bytes());
        }
        // Over IPv4, RoCEv2 leaves the UDP checksum out.
        if !(is_roce && is_ipv4) {
            let addresses = if is_ipv4 { ip + 12..ip + 20 } else { ip + 8..ip + 40 };
            let pseudo_header = sum(&bytes[addresses]) + u64::from(UDP) + (end - udp) as u64;
            let checksum = !fold(pseudo_header + sum(&bytes[udp..]));
            put(bytes, udp + 6, if checksum == 0 { u16::MAX } else { checksum });
        }
    }

    fn icrc(&self, bytes: &[u8]) -> u32 {
        let (udp, len) = (self.udp - self.ip, self.udp - self.ip + 20);
        let mut masked = [0xFF; 112];
        let headers = &mut masked[8..8 + len];
        headers.copy_from_slice(&bytes[self.ip..self.ip + len]);
        let is_ipv4 = self.flow.src.is_ipv4();
        let of_ip = if is_ipv4 { [1, 8, 10, 11] } else { [1, 2, 3, 7] };
        for at in of_ip.into_iter().chain([udp + 6, udp + 7, udp + 12]) {
            headers[at] = 0xFF;
        }
        headers[0] |= if is_ipv4 { 0 } else { 0x0F };
        let mut crc = crc32fast::Hasher::new();
        crc.update(&masked[..8 + len]);
        crc.update(&bytes[self.ip + len..]);
        crc.finalize()
    }
}

fn push_tag(bytes: &mut Vec<u8>, ccm: &CcmProfile, cc: bool, is_option: bool) -> Option<Tag> {
    let at = bytes.len();
    ccm.tag.write(CTag { cc, indicator: ArIndicator::blank(ccm.kind) }, bytes).ok()?;
    Tag::read(bytes, at, is_option, &ccm.tag)
}

#[inline]
fn push_address(bytes: &mut Vec<u8>, address: IpAddr) {
    match address {
        IpAddr::V4(address) => bytes.extend(address.octets()),
        IpAddr::V6(address) => bytes.extend(address.octets()),
    }
}

#[inline]
fn put(bytes: &mut [u8], at: usize, value: u16) {
    bytes[at..at + 2].copy_from_slice(&value.to_be_bytes());
}
