//! IPv4 and IPv6 with their options and extensions, and what a protocol number announces.

use super::ethernet::{IPV4, IPV6};
use crate::field::row::layouts;
use crate::field::row::{Row, number};
use crate::walk::{Step, Walk};
use crate::{Cause, LayerKind};

pub(crate) const HOP_BY_HOP: u8 = 0;
pub(crate) const IP_IN_IP: u8 = 4;
pub(crate) const TCP: u8 = 6;
pub(crate) const UDP: u8 = 17;
pub(crate) const IPV6_IN_IP: u8 = 41;
pub(crate) const ROUTING: u8 = 43;
const FRAGMENT: u8 = 44;
pub(crate) const GRE: u8 = 47;
const AUTHENTICATION: u8 = 51;
pub(crate) const DESTINATION: u8 = 60;
pub(crate) const MPLS: u8 = 137;
pub(crate) const ETHERNET: u8 = 143;

/// An extension's `items` has the one bit that says which it is.
const IS_HOP_BY_HOP: u16 = 1;
const IS_DESTINATION: u16 = 2;
pub(crate) const IS_ROUTING: u16 = 4;
pub(crate) const IS_FRAGMENT: u16 = 8;

const fn byte(name: &'static str, title: &'static str, extension: u16) -> Row {
    number(name, title).item(extension, 8)
}

layouts! {
    ipv4(20) {
        VERSION = 0 + 4 => number("ip.version", "Version"),
        HEADER_WORDS = 4 + 4 => number("ip.ihl", "Header length").unit("words"),
        DSCP = 8 + 6 => number("ip.dsfield.dscp", "DSCP"),
        ECN = 14 + 2 => number("ip.dsfield.ecn", "ECN"),
        TOTAL_LEN = 16 + 16 => length("ip.len", "Total length", "bytes"),
        ID = 32 + 16 => hex("ip.id", "Identification", 4),
        DONT_FRAGMENT = 49 + 1 => number("ip.flags.df", "Don't fragment"),
        MORE_FRAGMENTS = 50 + 1 => number("ip.flags.mf", "More fragments"),
        FRAGMENT_OFFSET = 51 + 13 => number("ip.frag_offset", "Fragment offset in units of 8"),
        TTL = 64 + 8 => number("ip.ttl", "Time to live"),
        PROTOCOL = 72 + 8 => number("ip.proto", "Protocol"),
        CHECKSUM = 80 + 16 => checksum("ip.checksum", "Header checksum", 4),
        SRC = 96 + 32 => typed("ip.src", "Source", FieldKind::Ipv4),
        DST = 128 + 32 => typed("ip.dst", "Destination", FieldKind::Ipv4),
    }
    ipv6(40) {
        VERSION = 0 + 4 => number("ipv6.version", "Version"),
        DSCP = 4 + 6 => number("ipv6.tclass.dscp", "DSCP"),
        ECN = 10 + 2 => number("ipv6.tclass.ecn", "ECN"),
        FLOW = 12 + 20 => hex("ipv6.flow", "Flow label", 6),
        PAYLOAD_LEN = 32 + 16 => length("ipv6.plen", "Payload length", "bytes"),
        NEXT_HEADER = 48 + 8 => number("ipv6.nxt", "Next header"),
        HOP_LIMIT = 56 + 8 => number("ipv6.hlim", "Hop limit"),
        SRC = 64 + 128 => typed("ipv6.src", "Source", FieldKind::Ipv6),
        DST = 192 + 128 => typed("ipv6.dst", "Destination", FieldKind::Ipv6),
    }
    extension(8) {;
        byte("ipv6.hopopts.nxt", "Next header", IS_HOP_BY_HOP),
        byte("ipv6.hopopts.len", "Length in units of 8, less one", IS_HOP_BY_HOP),
        byte("ipv6.dstopts.nxt", "Next header", IS_DESTINATION),
        byte("ipv6.dstopts.len", "Length in units of 8, less one", IS_DESTINATION),
        byte("ipv6.routing.nxt", "Next header", IS_ROUTING),
        byte("ipv6.routing.len", "Length in units of 8, less one", IS_ROUTING),
        byte("ipv6.routing.type", "Routing type", IS_ROUTING),
        byte("ipv6.routing.segleft", "Segments left", IS_ROUTING),
        byte("ipv6.fraghdr.nxt", "Next header", IS_FRAGMENT),
        hex("ipv6.fraghdr.reserved_octet", "Reserved", 2).item(IS_FRAGMENT, 8),
        number("ipv6.fraghdr.offset", "Fragment offset in units of 8").item(IS_FRAGMENT, 13),
        number("ipv6.fraghdr.reserved_bits", "Reserved").item(IS_FRAGMENT, 2),
        number("ipv6.fraghdr.more", "More fragments").item(IS_FRAGMENT, 1),
        hex("ipv6.fraghdr.ident", "Identification", 8).item(IS_FRAGMENT, 32),
    }
    authentication(12) {
        NEXT_HEADER = 0 + 8 => number("ah.next_header", "Next header"),
        WORDS = 8 + 8 => number("ah.length", "Length, less two").unit("words"),
        SPI = 32 + 32 => hex("ah.spi", "Security parameters index", 8),
        SEQ = 64 + 32 => number("ah.sequence", "Sequence number"),
    }
}

/// Whether an IPv6 extension is a routing header with hops left.
pub(crate) fn reroutes(items: u16, extension: &[u8]) -> bool {
    items == IS_ROUTING && extension[3] != 0
}

/// What an IP header announces.
struct Contents {
    protocol: u8,
    is_fragment: bool,
    is_rerouted: bool,
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    #[inline]
    pub(super) fn ip(&mut self, ether_type: u16) -> Step {
        let is_outermost = !DEEP || self.packet.ip.is_none();
        let contents = if ether_type == IPV4 { self.ipv4()? } else { self.ipv6()? };
        if is_outermost {
            self.packet.transport = Some((contents.protocol, self.at));
            (self.packet.fragment, self.packet.rerouted) =
                (contents.is_fragment, contents.is_rerouted);
        }
        if contents.is_fragment { Ok(()) } else { self.ip_payload(contents.protocol) }
    }

    #[inline]
    pub(super) fn ip_payload(&mut self, protocol: u8) -> Step {
        match protocol {
            UDP => self.udp(),
            _ if !DEEP => Ok(()),
            _ if protocol == self.profile.sinc.ip_protocol => self.sinc(crate::Carrier::Ip),
            TCP => self.tcp(),
            GRE => self.gre(),
            IP_IN_IP => self.ip(IPV4),
            IPV6_IN_IP => self.ip(IPV6),
            MPLS => self.mpls(),
            ETHERNET => self.ethernet(),
            AUTHENTICATION => {
                let header = self.header(LayerKind::Authentication, authentication::LEN)?;
                let len = 4 * (authentication::WORDS.size(header) + 2);
                self.take(LayerKind::Authentication, len.max(authentication::LEN))?;
                self.ip_payload(authentication::NEXT_HEADER.u8(header))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn ipv4(&mut self) -> Step<Contents> {
        let kind = LayerKind::Ipv4;
        let header = self.header(kind, ipv4::LEN)?;
        self.version(kind, header, 4)?;
        let len = 4 * ipv4::HEADER_WORDS.size(header);
        if len < ipv4::LEN {
            return Err(self.stop(kind, Cause::Short { needed: ipv4::LEN, present: len }));
        }
        self.header(kind, len)?;
        let (declared, protocol) = (ipv4::TOTAL_LEN.size(header), ipv4::PROTOCOL.u8(header));
        // Segmentation offload and BIG TCP leave the length to the frame.
        if declared != 0 || protocol != TCP {
            self.limit(kind, declared, len);
        }
        let index = self.push(kind, len, 0, 0)?;
        self.packet.ip.get_or_insert(index);
        if DEEP {
            self.dscp = ipv4::DSCP.u8(header);
            if len > ipv4::LEN {
                self.option_tags(self.at - len + ipv4::LEN, false)?;
            }
        }
        let is_fragment =
            ipv4::MORE_FRAGMENTS.is_set(header) || ipv4::FRAGMENT_OFFSET.is_set(header);
        Ok(Contents { protocol, is_fragment, is_rerouted: false })
    }

    fn ipv6(&mut self) -> Step<Contents> {
        let header = self.header(LayerKind::Ipv6, ipv6::LEN)?;
        self.version(LayerKind::Ipv6, header, 6)?;
        let (declared, protocol) = (ipv6::PAYLOAD_LEN.size(header), ipv6::NEXT_HEADER.u8(header));
        let is_jumbo = protocol == HOP_BY_HOP && self.left() > ipv6::LEN + usize::from(u16::MAX);
        if declared != 0 || !(protocol == TCP || is_jumbo) {
            self.limit(LayerKind::Ipv6, ipv6::LEN + declared, ipv6::LEN);
        }
        let index = self.push(LayerKind::Ipv6, ipv6::LEN, 0, 0)?;
        self.packet.ip.get_or_insert(index);
        self.dscp = ipv6::DSCP.u8(header);
        let mut contents = Contents { protocol, is_fragment: false, is_rerouted: false };
        while !contents.is_fragment {
            let items = match contents.protocol {
                HOP_BY_HOP => IS_HOP_BY_HOP,
                DESTINATION => IS_DESTINATION,
                ROUTING => IS_ROUTING,
                FRAGMENT => IS_FRAGMENT,
                _ => break,
            };
            let header = self.header(LayerKind::Ipv6Extension, extension::LEN)?;
            contents.is_fragment = items == IS_FRAGMENT;
            contents.is_rerouted |= reroutes(items, header);
            let units = if contents.is_fragment { 1 } else { 1 + usize::from(header[1]) };
            self.take_with(LayerKind::Ipv6Extension, 8 * units, 0, items)?;
            if DEEP && items == IS_HOP_BY_HOP {
                self.option_tags(self.at - 8 * units + 2, true)?;
            }
            contents.protocol = header[0];
        }
        Ok(contents)
    }

    #[inline]
    fn version(&self, kind: LayerKind, header: &[u8], expected: u8) -> Step {
        match ipv4::VERSION.u8(header) {
            version if version == expected => Ok(()),
            version => Err(self.stop(kind, Cause::Version(version))),
        }
    }
}
