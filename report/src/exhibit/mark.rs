//! Finds the bytes of the field that a finding names.

use serde::{Deserialize, Serialize};
use sinckit_verify::Finding;
use sinckit_wire::units::{parse_float, parse_integer};
use sinckit_wire::{Field, FieldKind, FieldTable, LayerKind, Packet, Slot, Value, text};
use std::net::IpAddr;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub field: String,
    pub start: usize,
    pub end: usize,
    /// What the field has in this frame.
    pub value: String,
    /// The finding's, if this is the field at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// The same in hex, if it is one value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_bytes: Option<String>,
}

/// Somewhere that a field's name may stand for.
enum Place<'a> {
    Byte(usize),
    Slot(&'a Field, Slot, Value<'a>),
}

impl Mark {
    /// No mark is better than a wrong one: a field is at fault only if it has the finding's actual
    /// value, and of several with one name only one with a value of the finding's is taken.
    pub fn find(
        finding: &Finding,
        is_first: bool,
        table: &FieldTable,
        packet: &Packet,
        bytes: &[u8],
    ) -> Option<Self> {
        let (field, expected) = (finding.field.as_ref()?, finding.expected.as_ref()?);
        let (actual, places) = (finding.actual.as_ref()?, places(field, table, packet, bytes));
        let with = |value| places.iter().find(|place| place.has(value, bytes));
        // A finding on a tunnel's copy of the header may use the header's own names.
        let copies = self::places(&field.replacen("sinc.", "sinc.copy.", 1), table, packet, bytes);
        let at_fault =
            places.iter().chain(&copies).find(|place| is_first && place.has(actual, bytes));
        let only = places.first().filter(|_| places.len() == 1 && !is_first);
        let place = at_fault.or_else(|| with(expected)).or(only)?;
        let (range, value) = match *place {
            Place::Byte(at) => (at..at + 1, text::hex(&bytes[at..=at])),
            Place::Slot(field, slot, value) => (slot.bytes(), field.format(value)),
        };
        let right = at_fault.and_then(|place| place.encode(expected, bytes));
        Some(Self {
            field: field.clone(),
            start: range.start,
            end: range.end,
            value,
            expected: at_fault.map(|_| expected.clone()),
            expected_bytes: right.map(|right| text::hex(&right)),
        })
    }
}

fn places<'a>(
    name: &str,
    table: &'a FieldTable,
    packet: &Packet,
    bytes: &'a [u8],
) -> Vec<Place<'a>> {
    if let Some(at) = byte_of_payload(name) {
        let carries = |kind: LayerKind| match name.ends_with("IP payload") {
            true => kind.is_ip(),
            false => matches!(kind, LayerKind::Udp | LayerKind::Tcp),
        };
        let layers = packet.layers().iter().filter(|layer| carries(layer.kind));
        let places = layers.map(|layer| layer.payload() + at);
        return places.filter(|&at| at < bytes.len()).map(Place::Byte).collect();
    }
    let indexed = name.strip_suffix(']').and_then(|name| name.split_once('['));
    let (name, index) = indexed.map_or((name, None), |(name, index)| (name, index.parse().ok()));
    let mut all = Vec::new();
    for layer in 0..packet.layers().len() {
        table.visit_layer(packet, layer, bytes, |field, found| {
            all.extend(
                found.slot.filter(|_| field.name == name).map(|slot| (field, slot, found.value)),
            );
        });
    }
    let each = all.into_iter().enumerate().filter_map(|(nth, (field, slot, value))| match index {
        Some(index) if field.kind == FieldKind::Bytes => slot.bytes().nth(index).map(Place::Byte),
        Some(index) if index != nth => None,
        _ => Some(Place::Slot(field, slot, value)),
    });
    each.collect()
}

/// Of a name like "byte 7 of the payload".
fn byte_of_payload(name: &str) -> Option<usize> {
    let (number, whose) = name.strip_prefix("byte ")?.split_once(' ')?;
    number.parse::<u32>().ok().filter(|_| whose.ends_with("payload")).map(|at| at as usize)
}

impl Place<'_> {
    fn has(&self, value: &str, bytes: &[u8]) -> bool {
        let (range, is_spelt_so) = match *self {
            Self::Byte(at) => (at..at + 1, false),
            Self::Slot(field, slot, own) => (slot.bytes(), field.format(own) == value),
        };
        is_spelt_so || self.encode(value, bytes).is_some_and(|encoded| encoded == bytes[range])
    }

    /// The bytes that it touches, as they would be with this value.
    fn encode(&self, value: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        let Self::Slot(field, slot, _) = *self else {
            return text::parse_hex(value).ok().filter(|byte| byte.len() == 1);
        };
        let whole = match field.kind {
            FieldKind::Mac | FieldKind::Bytes => text::parse_hex(value).ok()?,
            FieldKind::Ipv4 | FieldKind::Ipv6 => match value.parse().ok()? {
                IpAddr::V4(address) => address.octets().into(),
                IpAddr::V6(address) => address.octets().into(),
            },
            _ => {
                let mut frame = bytes.to_vec();
                slot.set(&mut frame, number(value, slot)?);
                frame[slot.bytes()].into()
            }
        };
        (whole.len() == slot.bytes().len()).then_some(whole)
    }
}

/// The bits of a value that fits the slot.
fn number(value: &str, slot: Slot) -> Option<u128> {
    let Some(element) = slot.element else {
        let number = u128::try_from(parse_integer(value)?).ok()?;
        return (number.checked_shr(slot.width()).unwrap_or(0) == 0).then_some(number);
    };
    let bits = match element.float() {
        // Any NaN will do, so no bytes are the right ones.
        Some(float) => float.nearest(parse_float(value).filter(|value| !value.is_nan())?),
        None => element.wrap(parse_integer(value)?),
    };
    (element.format(bits) == value).then_some(bits.into())
}
