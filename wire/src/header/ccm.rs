//! Coordinated congestion management: the C-tag and the notification.

use crate::field::row::layouts;
use crate::walk::{Step, Walk};
use crate::{Bits, LayerKind, NoteKind};

/// A tag's `detail`.
const ETHERNET: u8 = 0;
const IPV4_OPTION: u8 = 1;
const IPV6_OPTION: u8 = 2;
/// A tag's `items`, if an EtherType ends it.
const HAS_TYPE: u16 = 1;

layouts! {
    option(2) {
        TYPE = 0 + 8 => hex("ccm.tag.option_type", "Option type", 2),
        LENGTH = 8 + 8 => length("ccm.tag.option_length", "Option length", "bytes"),
    }
    tag(2) {
        RESERVED = 0 + 7 => reserved("ccm.tag.reserved", CcmReserved),
        CC = 7 + 1 => number("ccm.tag.cc", "CC indicator"),
        KIND = 8 + 8 => number("ccm.tag.kind", "Kind of AR indicator")
            .labels(&[(1, "switch ID"), (2, "IPv4 address"), (3, "IPv6 address")]),
        ID = 16 + 32 => number("ccm.tag.ar_id", "AR indicator").when(KIND, 1),
        IPV4 = 16 + 32 => typed("ccm.tag.ar_ipv4", "AR indicator", FieldKind::Ipv4).when(KIND, 2),
        IPV6 = 16 + 128 => typed("ccm.tag.ar_ipv6", "AR indicator", FieldKind::Ipv6).when(KIND, 3);
        hex("ccm.tag.etype", "EtherType", 4).last(HAS_TYPE, 16),
        number("ccm.tag.carrier", "Carrier")
            .labels(&[(0, "ethernet"), (1, "ipv4-option"), (2, "ipv6-option")])
            .at(Place::Detail),
    }
    notification(8) {
        VERSION = 0 + 8 => number("ccm.notify.version", "Version").must_be(1, CcmVersion),
        TYPE = 8 + 8 => number("ccm.notify.type", "Type")
            .labels(&[(1, "CC"), (2, "CC release"), (3, "upstream AR")]),
        FAMILY = 16 + 8 => number("ccm.notify.family", "Address family of the flow"),
        PROTOCOL = 24 + 8 => number("ccm.notify.proto", "Protocol of the flow"),
        SRC_PORT = 32 + 16 => number("ccm.notify.srcport", "Source port of the flow"),
        DST_PORT = 48 + 16 => number("ccm.notify.dstport", "Destination port of the flow"),
        SRC = 64 + 32 => typed("ccm.notify.src", "Source of the flow", FieldKind::Ipv4).when(FAMILY, 4),
        DST = 96 + 32 => typed("ccm.notify.dst", "Destination of the flow", FieldKind::Ipv4).when(FAMILY, 4),
        SRC_V6 = 64 + 128 => typed("ccm.notify.src6", "Source of the flow", FieldKind::Ipv6).when(FAMILY, 6),
        DST_V6 = 192 + 128 => typed("ccm.notify.dst6", "Destination of the flow", FieldKind::Ipv6).when(FAMILY, 6),
    }
}

/// The AR indicator of a kind.
pub(crate) fn indicator(kind: u64) -> Option<Bits> {
    [tag::ID, tag::IPV4, tag::IPV6].get((kind as usize).wrapping_sub(1)).copied()
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn ethernet_tag(&mut self) -> Step {
        let kind = tag::KIND.get(self.header(LayerKind::CcmTag, tag::LEN)?);
        let Some(len) = indicator(kind).map(|bits| bits.bytes().end) else {
            self.take_with(LayerKind::CcmTag, tag::LEN, ETHERNET, 0)?;
            self.note(NoteKind::CcmKind, kind as usize, 0);
            return Ok(());
        };
        let header = self.take_with(LayerKind::CcmTag, len + 2, ETHERNET, HAS_TYPE)?;
        self.ether_type(u16::from_be_bytes([header[len], header[len + 1]]))
    }

    /// Finds tags among the options that run from `start` to where the walk is.
    pub(super) fn option_tags(&mut self, start: usize, is_ipv6: bool) -> Step {
        let (len, ccm) = (self.at - start, &self.profile.ccm);
        self.at = start;
        self.within(len, |walk| {
            loop {
                let (code, len) = match (walk.rest(), is_ipv6) {
                    ([0, ..], true) | ([1, ..], false) => {
                        walk.at += 1;
                        continue;
                    }
                    (&[code, len, ..], true) => (code, option::LEN + usize::from(len)),
                    (&[code @ 1..=u8::MAX, len, ..], false) => (code, usize::from(len)),
                    _ => return Ok(()),
                };
                let fitting = len.clamp(option::LEN, walk.left());
                let is_tag = code == if is_ipv6 { ccm.ipv6_option } else { ccm.ipv4_option };
                walk.within(
                    fitting,
                    |walk| if is_tag { walk.option_tag(len, is_ipv6) } else { Ok(()) },
                )?;
                if fitting != len {
                    return Ok(());
                }
            }
        })
    }

    fn option_tag(&mut self, declared: usize, is_ipv6: bool) -> Step {
        self.take(LayerKind::CcmOption, option::LEN)?;
        let (body, carrier) = (self.rest(), if is_ipv6 { IPV6_OPTION } else { IPV4_OPTION });
        let Some(kind) = tag::KIND.try_get(body) else {
            self.note(NoteKind::CcmLength, declared, option::LEN + tag::ID.bytes().end);
            return Ok(());
        };
        self.take_with(LayerKind::CcmTag, body.len(), carrier, 0)?;
        match indicator(kind).filter(|&bits| is_ipv6 || bits != tag::IPV6) {
            None => self.note(NoteKind::CcmKind, kind as usize, 0),
            Some(bits) if declared != option::LEN + bits.bytes().end => {
                self.note(NoteKind::CcmLength, declared, option::LEN + bits.bytes().end);
            }
            Some(bits) if body.len() < bits.bytes().end => {
                self.note(NoteKind::CcmLength, option::LEN + body.len(), declared);
            }
            Some(_) => {}
        }
        Ok(())
    }

    pub(super) fn notification(&mut self) -> Step {
        use notification::{DST, DST_V6, FAMILY, LEN, TYPE};
        let (header, present) = (self.header(LayerKind::CcmNotification, LEN)?, self.left());
        let len = match FAMILY.get(header) {
            4 => DST.bytes().end,
            6 => DST_V6.bytes().end,
            _ => LEN,
        };
        self.take(LayerKind::CcmNotification, len.min(present))?;
        if !(1..=3).contains(&TYPE.get(header)) {
            self.note(NoteKind::CcmType, TYPE.size(header), 0);
        }
        if len == LEN {
            self.note(NoteKind::CcmFamily, FAMILY.size(header), 0);
        } else if len != present {
            self.note(NoteKind::CcmLength, present, len);
        }
        Ok(())
    }
}
