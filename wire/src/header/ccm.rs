//! Coordinated congestion management: the C-tag and the notification.

use crate::field::row::{FieldKind, Place, Row, hex, layouts, number, reserved, typed};
use crate::profile::parts;
use crate::walk::{Step, Walk};
use crate::{Bits, CcmProfile, IndicatorKind, LayerKind, NoteKind};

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
}

/// The rows of a tag or a notification, which lie where the profile puts them.
pub(crate) fn rows(kind: LayerKind, ccm: &CcmProfile) -> Option<Vec<Row>> {
    match kind {
        LayerKind::CcmTag => {
            let shapes = (1..=3).filter_map(|code| Some((code, ccm.tag.shape(code)?.0.width)));
            let mut rows = place(&ccm.tag.parts, ccm.tag.kind, shapes, tag_row);
            rows.push(hex("ccm.tag.etype", "EtherType", 4).last(HAS_TYPE, 16));
            let carriers = &[(0, "ethernet"), (1, "ipv4-option"), (2, "ipv6-option")];
            rows.push(number("ccm.tag.carrier", "Carrier").labels(carriers).at(Place::Detail));
            Some(rows)
        }
        LayerKind::CcmNotification => {
            let layout = &ccm.notification;
            let shapes = [(4, 32), (6, 128)].into_iter();
            let shapes = shapes.filter(|&(family, _)| layout.len_for(family).is_some());
            Some(place(&layout.parts, layout.family, shapes, notification_row))
        }
        _ => None,
    }
}

/// A shape is a value of `selector`, and the width that it gives the parts that have none.
fn place(
    parts: &[parts::Part],
    selector: Option<Bits>,
    shapes: impl Iterator<Item = (u64, u32)>,
    row: fn(&str, u64) -> Row,
) -> Vec<Row> {
    let mut rows = Vec::new();
    for (index, (code, open)) in shapes.enumerate() {
        let own = parts::placed(parts, open).filter(|(part, _)| index == 0 || part.bits.is_none());
        rows.extend(own.map(|(part, bits)| {
            let row = row(part.name, code).at(Place::Header(bits));
            let is_selected = row.kind != FieldKind::Number || row.name == "ccm.tag.ar_id";
            selector.filter(|_| is_selected).map_or(row, |selector| row.when(selector, code))
        }));
    }
    rows
}

fn tag_row(part: &str, kind: u64) -> Row {
    match (part, kind) {
        (parts::RESERVED, _) => reserved("ccm.tag.reserved", NoteKind::CcmReserved),
        ("cc", _) => number("ccm.tag.cc", "CC indicator"),
        ("kind", _) => number("ccm.tag.kind", "Kind of AR indicator").labels(&[
            (1, "switch ID"),
            (2, "IPv4 address"),
            (3, "IPv6 address"),
        ]),
        (_, 1) => number("ccm.tag.ar_id", "AR indicator"),
        (_, 2) => typed("ccm.tag.ar_ipv4", "AR indicator", FieldKind::Ipv4),
        _ => typed("ccm.tag.ar_ipv6", "AR indicator", FieldKind::Ipv6),
    }
}

fn notification_row(part: &str, family: u64) -> Row {
    match (part, family) {
        (parts::RESERVED, _) => reserved("ccm.notify.reserved", NoteKind::CcmReserved),
        ("version", _) => number("ccm.notify.version", "Version").must_be(1, NoteKind::CcmVersion),
        ("type", _) => number("ccm.notify.type", "Type").labels(&[
            (1, "CC"),
            (2, "CC release"),
            (3, "upstream AR"),
        ]),
        ("family", _) => number("ccm.notify.family", "Address family of the flow"),
        ("proto", _) => number("ccm.notify.proto", "Protocol of the flow"),
        ("srcport", _) => number("ccm.notify.srcport", "Source port of the flow"),
        ("dstport", _) => number("ccm.notify.dstport", "Destination port of the flow"),
        ("src", 4) => typed("ccm.notify.src", "Source of the flow", FieldKind::Ipv4),
        (_, 4) => typed("ccm.notify.dst", "Destination of the flow", FieldKind::Ipv4),
        ("src", _) => typed("ccm.notify.src6", "Source of the flow", FieldKind::Ipv6),
        _ => typed("ccm.notify.dst6", "Destination of the flow", FieldKind::Ipv6),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn ethernet_tag(&mut self) -> Step {
        let tag = &self.profile.ccm.tag;
        let kind = tag.kind_code(self.header(LayerKind::CcmTag, tag.least_len())?).unwrap_or(0);
        let Some((_, len)) = tag.shape(kind) else {
            self.take_with(LayerKind::CcmTag, tag.least_len(), ETHERNET, 0)?;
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
        let tag = &self.profile.ccm.tag;
        let len_of = |kind| tag.shape(kind).map(|(_, len)| len);
        let Some(kind) = tag.kind_code(body) else {
            let usual = len_of(tag.first_kind().code().into()).unwrap_or(0);
            self.note(NoteKind::CcmLength, declared, option::LEN + usual);
            return Ok(());
        };
        self.take_with(LayerKind::CcmTag, body.len(), carrier, 0)?;
        match len_of(kind).filter(|_| is_ipv6 || kind != u64::from(IndicatorKind::Ipv6.code())) {
            None => self.note(NoteKind::CcmKind, kind as usize, 0),
            Some(len) if declared != option::LEN + len => {
                self.note(NoteKind::CcmLength, declared, option::LEN + len);
            }
            Some(len) if body.len() < len => {
                self.note(NoteKind::CcmLength, option::LEN + body.len(), declared);
            }
            Some(_) => {}
        }
        Ok(())
    }

    pub(super) fn notification(&mut self) -> Step {
        let (layout, kind) = (&self.profile.ccm.notification, LayerKind::CcmNotification);
        let (header, present) = (self.header(kind, layout.least_len())?, self.left());
        let family = layout.family_of(header);
        let len = layout.len_for(family);
        self.take(kind, len.unwrap_or(layout.least_len()).min(present))?;
        if !(1..=3).contains(&layout.kind.get(header)) {
            self.note(NoteKind::CcmType, layout.kind.size(header), 0);
        }
        match len {
            None => self.note(NoteKind::CcmFamily, family as usize, 0),
            Some(len) if len != present => self.note(NoteKind::CcmLength, present, len),
            Some(_) => {}
        }
        Ok(())
    }
}
