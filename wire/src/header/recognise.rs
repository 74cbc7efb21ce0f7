//! Recognition by structure. Each test takes the captured bytes, and `len`, their length on the
//! wire; it says no on any doubt.

use super::ethernet::{self, frame, vlan};
use super::int::{self, Format, md, mx, v1, v05};
use super::int_shim::{Host, MX, SHIM_LEN, Shim};
use super::ip::{self, ipv4, ipv6};
use super::report::{self, TO_THE_END, group, individual, metadata};
use super::report_walk::{self, CONTENTS_V05, FIRST_IN_TYPE};
use crate::LayerKind;

/// The EtherType of the IP header that the bytes start with.
pub(super) fn ip_type(bytes: &[u8]) -> Option<u16> {
    match ipv4::VERSION.try_get(bytes)? {
        4 if bytes.len() >= ipv4::LEN => {
            let header_len = 4 * ipv4::HEADER_WORDS.size(bytes);
            (ipv4::LEN..=ipv4::TOTAL_LEN.size(bytes))
                .contains(&header_len)
                .then_some(ethernet::IPV4)
        }
        6 if bytes.len() >= ipv6::LEN => Some(ethernet::IPV6),
        _ => None,
    }
}

/// An Ethernet header and at most two VLAN tags, before ARP or the IP header that they announce.
pub(super) fn is_ethernet(bytes: &[u8]) -> bool {
    let Some(mut ether_type) = frame::TYPE.try_get(bytes).map(|code| code as u16) else {
        return false;
    };
    let mut rest = &bytes[frame::LEN..];
    for _ in 0..2 {
        if ethernet::is_vlan(ether_type) && rest.len() >= vlan::LEN {
            (ether_type, rest) = (vlan::TYPE.u16(rest), &rest[vlan::LEN..]);
        }
    }
    const ARP_FOR_IPV4: [u8; 6] = [0, 1, 8, 0, 6, 4];
    ip_type(rest) == Some(ether_type)
        || ether_type == ethernet::ARP && rest.starts_with(&ARP_FOR_IPV4)
}

/// A shim and a header whose reserved bits are zero and whose lengths agree with each other.
#[inline]
pub(super) fn is_int(bytes: &[u8], len: usize, host: Host) -> bool {
    Shim::read(bytes, host).is_some_and(|shim| is_sound(&shim, &bytes[SHIM_LEN..], len))
}

fn is_sound(shim: &Shim<'_>, header: &[u8], len: usize) -> bool {
    let Some(format) = shim.format.filter(|format| header.len() >= format.len()) else {
        return false;
    };
    let Some(stack) = shim.len.checked_sub(SHIM_LEN + format.len()) else { return false };
    let (words, bitmap) = (stack / 4, int::BITMAP.u16(header));
    if shim.len > len
        || bitmap == 0
        || bitmap & format.reserved_bits() != 0
        || !has_clean_shim(shim)
    {
        return false;
    }
    let bits = bitmap.count_ones() as usize;
    let has_domain = !format.is_old() && md::DS_INSTRUCTION.is_set(header);
    let has_hops = |hop_words: usize| match has_domain {
        true => hop_words >= bits,
        false => (bits..=2 * bits).contains(&hop_words) && words.is_multiple_of(hop_words),
    };
    match format {
        _ if has_domain && !md::DOMAIN.is_set(header) => false,
        Format::Md => !md::RESERVED.is_set(header) && has_hops(md::HOP_ML.size(header)),
        Format::Mx => {
            !mx::RESERVED.is_set(header)
                && (has_domain || words.is_multiple_of(format.words(bitmap)))
        }
        Format::V1 => {
            shim.int_type != MX && !v1::RESERVED.is_set(header) && has_hops(v1::HOP_ML.size(header))
        }
        Format::V05 => {
            let (stack, hop_words, has_tail) = int::split_v05(shim, header, words);
            let total = v05::TOTAL_HOPS.size(header);
            !v05::RESERVED.is_set(header)
                && v05::COUNT.size(header) == bits
                && total <= v05::MOST_HOPS.size(header)
                && stack == total * hop_words
                && (has_tail == shim.has_tail() || shim.int_type == MX)
        }
    }
}

/// Only the first reserved run counts: some producers keep the DSCP in the second.
fn has_clean_shim(shim: &Shim<'_>) -> bool {
    use super::int_shim::{geneve, gpe, gre, transport, transport_v1};
    let reserved = match shim.kind {
        LayerKind::IntShim if transport::NPT.get(shim.bytes) == 3 => return false,
        LayerKind::IntShim => transport::RESERVED,
        LayerKind::IntShimGre => gre::RESERVED,
        LayerKind::IntShimGpe => gpe::RESERVED,
        LayerKind::IntShimGeneve => geneve::RESERVED,
        _ => transport_v1::RESERVED,
    };
    !reserved.is_set(shim.bytes)
}

/// A sound report header before a packet; or, in 2.0, reports that fill the datagram exactly.
#[inline]
pub(super) fn is_report(bytes: &[u8], len: usize) -> bool {
    use report::{v1, v05};
    match bytes.first().copied().and_then(report_walk::layout) {
        Some(LayerKind::ReportV05) if bytes.len() >= v05::LEN => {
            let (_, before, quoted) = CONTENTS_V05[v05::NEXT.size(bytes)];
            !v05::RESERVED.is_set(bytes)
                && [v05::D, v05::Q, v05::F].iter().any(|flag| flag.is_set(bytes))
                && quotes(bytes, v05::LEN + before, quoted)
        }
        Some(LayerKind::ReportV1) if bytes.len() >= v1::LEN => {
            let header_len = v1::LEN + 4 * v1::BITS.get(bytes).count_ones() as usize;
            let quoted = report_walk::QUOTED.get(v1::NEXT.size(bytes));
            4 * v1::LENGTH.size(bytes) == header_len
                && quoted.is_some_and(|&quoted| quotes(bytes, header_len, quoted))
        }
        Some(LayerKind::ReportGroup) if bytes.len() >= group::LEN + individual::LEN => {
            let is_second = group::VERSION.get(bytes) == 2;
            let reports = &bytes[group::LEN..];
            // With no header to test, only the INT inside tells it from any tunnel.
            is_second
                && report_walk::lacks_header(reports)
                && !group::SEQ.is_set(bytes)
                && has_dscp(reports)
                || is_individual(reports, len - group::LEN, is_second)
        }
        _ => false,
    }
}

fn has_dscp(frame: &[u8]) -> bool {
    frame::TYPE.u16(frame) == ethernet::IPV4 && ipv4::DSCP.is_set(&frame[frame::LEN..])
}

fn quotes(bytes: &[u8], at: usize, ether_type: u16) -> bool {
    let rest = bytes.get(at..).unwrap_or_default();
    if ether_type == ethernet::BRIDGED {
        is_ethernet(rest)
    } else {
        ip_type(rest) == Some(ether_type) && is_everyday_ip(rest)
    }
}

/// With no EtherType to confirm it, a version and a length are too little to go by.
fn is_everyday_ip(header: &[u8]) -> bool {
    const ICMP: u8 = 1;
    const ICMP_V6: u8 = 58;
    let (protocol, is_alive) = match ipv4::VERSION.get(header) {
        4 => (ipv4::PROTOCOL, ipv4::TTL.is_set(header) && !ipv4::FRAGMENT_OFFSET.is_set(header)),
        _ => (ipv6::NEXT_HEADER, ipv6::HOP_LIMIT.is_set(header)),
    };
    is_alive && matches!(protocol.u8(header), ICMP | ip::TCP | ip::UDP | ip::GRE | ICMP_V6)
}

fn is_individual(bytes: &[u8], len: usize, is_second: bool) -> bool {
    let (in_type, words) = (individual::IN_TYPE.size(bytes), individual::MD_LENGTH.size(bytes));
    let main = &bytes[individual::LEN..];
    let inner = match individual::REP_TYPE.get(bytes) {
        0 if words == 0 && in_type >= FIRST_IN_TYPE => individual::LEN,
        1 if main.len() >= metadata::LEN => {
            let baseline = report_walk::baseline_words(main);
            if words < baseline || words > baseline && !metadata::DS_BITS.is_set(main) {
                return false;
            }
            individual::LEN + metadata::LEN + 4 * words
        }
        _ => return false,
    };
    let declared = individual::LEN + 4 * individual::LENGTH.size(bytes);
    if individual::RESERVED.is_set(bytes) || declared > len {
        return false;
    }
    match report_walk::QUOTED.get(in_type.wrapping_sub(FIRST_IN_TYPE)) {
        Some(&quoted) => {
            (declared == individual::LEN || declared > inner)
                && (quotes(bytes, inner, quoted) || quotes(bytes, inner, ethernet::BRIDGED))
        }
        None => {
            is_second
                && in_type < FIRST_IN_TYPE
                && (declared == inner) == (in_type == 0)
                && declared >= inner
                && metadata::BITS.is_set(main)
                && metadata::BITS.u16(main) & report::RESERVED_BITS == 0
                && fills(bytes, len)
        }
    }
}

fn fills(bytes: &[u8], len: usize) -> bool {
    let mut at = 0;
    while let Some(words) = bytes.get(at..).and_then(|rest| individual::LENGTH.try_get(rest)) {
        at += individual::LEN + 4 * words as usize;
        if words as usize == TO_THE_END {
            return at <= len;
        }
    }
    at == len
}
