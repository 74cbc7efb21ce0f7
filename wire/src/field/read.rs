//! Finds the fields of a walked frame.

use super::{Base, Entry, Field, FieldKind, FieldTable, Place, Slot, layout_index};
use crate::sinc::{self, Message};
use crate::{Bits, Layer, Mac, Note, Packet, text};
use sinckit_ops::{ElementType, Operator};
use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Number(u64),
    /// The element's bit pattern.
    Element(ElementType, u64),
    Mac(Mac),
    Ipv4(Ipv4Addr),
    Ipv6(Ipv6Addr),
    Bytes(&'a [u8]),
}

/// One value of a field in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence<'a> {
    pub value: Value<'a>,
    /// `None` for a computed field.
    pub slot: Option<Slot>,
}

impl Field {
    /// As `tshark -T fields` prints it.
    pub fn format(&self, value: Value<'_>) -> String {
        match (value, self.base) {
            (Value::Number(number), Base::Decimal) => number.to_string(),
            (Value::Number(number), Base::Hex(digits)) => format!("0x{number:00$x}", digits.into()),
            (Value::Element(element, bits), _) => element.format(bits),
            (Value::Mac(address), _) => address.to_string(),
            (Value::Ipv4(address), _) => address.to_string(),
            (Value::Ipv6(address), _) => address.to_string(),
            (Value::Bytes(bytes), _) => text::hex(bytes),
        }
    }
}

/// The occurrences of one entry: `count` slots of one size, each behind the other.
#[derive(Clone, Copy)]
enum Found {
    Slots { first: Slot, count: usize },
    Computed(u64),
}

impl FieldTable {
    /// Visits each occurrence of one field that was captured, in wire order.
    #[inline]
    pub fn values<'a>(
        &self,
        field: &Field,
        packet: &Packet,
        bytes: &'a [u8],
        mut visit: impl FnMut(Value<'a>),
    ) {
        for found in self.found(field, packet, bytes) {
            found.each(field, bytes, |occurrence| visit(occurrence.value));
        }
    }

    /// Visits each occurrence of each field of `packet.layers()[layer]`.
    pub fn visit_layer<'t, 'a>(
        &'t self,
        packet: &Packet,
        layer: usize,
        bytes: &'a [u8],
        mut visit: impl FnMut(&'t Field, Occurrence<'a>),
    ) {
        let entries = self.entries(&packet.layers()[layer]);
        for (index, entry) in entries.iter().enumerate() {
            if let Some(found) = self.find(entries, index, packet, layer, bytes) {
                let field = &self.fields[entry.field];
                found.each(field, bytes, |occurrence| visit(field, occurrence));
            }
        }
    }

    /// Where one occurrence of a field lies in a frame, if it is there and was captured.
    /// Occurrences count from 0 in wire order: tags, hops, or the elements of `sinc.value`.
    pub fn locate(
        &self,
        field: &Field,
        mut occurrence: usize,
        packet: &Packet,
        bytes: &[u8],
    ) -> Option<Slot> {
        for found in self.found(field, packet, bytes) {
            let Found::Slots { first, count } = found else { continue };
            if occurrence < count {
                return Some(first.nth(occurrence));
            }
            occurrence -= count;
        }
        None
    }

    /// Visits the fields of `packet.layers()[index]` that lack the one value which they must have.
    #[inline]
    pub(crate) fn deviations(
        &self,
        packet: &Packet,
        index: usize,
        bytes: &[u8],
        mut visit: impl FnMut(Note),
    ) {
        let layer = &packet.layers()[index];
        let constrained @ [_, ..] = self.constrained(layer) else { return };
        let (header, onward) = (layer.header(bytes), &bytes[layer.start()..]);
        for (position, entry) in constrained {
            let Some((expected, kind)) = entry.must_be else { continue };
            let found = match entry.place {
                Place::Header(bits) => (bits.bytes().end <= header.len())
                    .then(|| bits.load(onward))
                    .filter(|&found| found != expected && holds(entry, header)),
                _ => self.number(*position, packet, index, bytes).filter(|&it| it != expected),
            };
            if let Some(found) = found {
                visit(Note::new(kind, index, found as usize, expected as usize));
            }
        }
    }

    fn number(&self, entry: usize, packet: &Packet, index: usize, bytes: &[u8]) -> Option<u64> {
        match self.find(self.entries(&packet.layers()[index]), entry, packet, index, bytes)? {
            Found::Slots { first, .. } => Some(first.get(bytes) as u64),
            Found::Computed(number) => Some(number),
        }
    }

    #[inline]
    fn found(&self, field: &Field, packet: &Packet, bytes: &[u8]) -> impl Iterator<Item = Found> {
        packet.layers().iter().enumerate().flat_map(move |(index, layer)| {
            let wanted = layout_index(layer);
            let sites = field.sites.iter().filter(move |(layout, _)| *layout == wanted);
            sites.filter_map(move |&(layout, entry)| {
                self.find(&self.layouts[layout], entry, packet, index, bytes)
            })
        })
    }

    #[inline]
    fn find(
        &self,
        entries: &[Entry],
        index: usize,
        packet: &Packet,
        layer_index: usize,
        bytes: &[u8],
    ) -> Option<Found> {
        let (entry, layer) = (&entries[index], &packet.layers()[layer_index]);
        let header = layer.header(bytes);
        if !holds(entry, header) {
            return None;
        }
        let bits = match entry.place {
            Place::Header(bits) => bits,
            Place::Item { mask, width } if layer.items & mask != 0 => {
                Bits::new(taken(&entries[..index], layer, header), width)
            }
            Place::Last { mask, width } if layer.items & mask != 0 => {
                Bits::new((8 * header.len() as u32).checked_sub(width)?, width)
            }
            Place::Item { .. } | Place::Last { .. } => return None,
            Place::Rest => {
                let from = taken(&entries[..index], layer, header);
                let last = entries.iter().map(|entry| match entry.place {
                    Place::Last { mask, width } if layer.items & mask != 0 => width,
                    _ => 0,
                });
                let width = (8 * header.len() as u32).checked_sub(from + last.sum::<u32>())?;
                (width > 0).then_some(Bits::new(from, width))?
            }
            Place::Detail => return Some(Found::Computed(layer.detail.into())),
            Place::IcrcStatus => {
                let (stored, right) = packet.icrc_at(layer_index, bytes)?;
                return Some(Found::Computed((stored == right).into()));
            }
            place => return self.find_in_message(place, layer, bytes),
        };
        let first = Slot::in_header(layer.start(), bits);
        (bits.bytes().end <= header.len()).then_some(Found::Slots { first, count: 1 })
    }

    fn find_in_message(&self, place: Place, layer: &Layer, bytes: &[u8]) -> Option<Found> {
        let (profile, message) = (&self.profile.sinc, Message::of(layer, bytes));
        let header = message.header();
        let data = layer.start() + profile.offset.data_start(header.offset);
        if message.bytes.len() < sinc::HEADER_LEN
            || !(layer.payload()..=layer.end()).contains(&data)
        {
            return None;
        }
        let operation = profile.operations.get(header.op);
        let operator = operation.map(|operation| operation.operator());
        let captured = layer.start() + message.bytes.len();
        // A length on the wire can be gigabytes, which a slot cannot count in bits.
        let kept =
            |range: Range<usize>| (!range.is_empty() && range.end <= captured).then_some(range);
        let first = match place {
            Place::Gap => Slot::of_bytes(kept(layer.payload()..data)?),
            Place::Data => Slot::of_bytes(kept(data..layer.end())?),
            Place::Chunk if matches!(operator?, Operator::GfSum | Operator::RsEncode) => {
                Slot::of_bytes(kept(data + sinc::PARAMETERS_LEN..layer.end())?)
            }
            Place::Parameter(of, bits) if operator? == of => {
                kept(data..data + bits.bytes().end).map(|_| Slot::in_header(data, bits))?
            }
            Place::Operand(operand) => {
                let range = profile.operands_of(operation?).range(operand)?;
                Slot::in_data(kept(data + range.start..data + range.end)?, profile.byte_order, None)
            }
            Place::Elements if !operator?.is_atomic() => {
                let element = operation?.element()?;
                let range = kept(data..data + element.size())?;
                let first = Slot::in_data(range, profile.byte_order, Some(element));
                return Some(Found::Slots { first, count: (captured - data) / element.size() });
            }
            _ => return None,
        };
        Some(Found::Slots { first, count: 1 })
    }
}

#[inline]
fn holds(entry: &Entry, header: &[u8]) -> bool {
    entry.when.is_none_or(|when| {
        when.bits.bytes().end <= header.len()
            && (when.least..=when.most).contains(&when.bits.get(header))
    })
}

/// The bit at which the last of these entries ends.
fn taken(entries: &[Entry], layer: &Layer, header: &[u8]) -> u32 {
    entries.iter().filter(|entry| holds(entry, header)).fold(0, |end, entry| match entry.place {
        Place::Header(bits) => bits.offset + bits.width,
        Place::Item { mask, width } if layer.items & mask != 0 => end + width,
        _ => end,
    })
}

impl Found {
    #[inline]
    fn each<'a>(self, field: &Field, bytes: &'a [u8], mut visit: impl FnMut(Occurrence<'a>)) {
        match self {
            Self::Computed(number) => {
                visit(Occurrence { value: Value::Number(number), slot: None })
            }
            Self::Slots { first, count } => {
                for slot in (0..count).map(|index| first.nth(index)) {
                    visit(Occurrence { value: read(field.kind, slot, bytes), slot: Some(slot) });
                }
            }
        }
    }
}

#[inline]
fn read(kind: FieldKind, slot: Slot, bytes: &[u8]) -> Value<'_> {
    match (kind, slot.element) {
        (FieldKind::Bytes, _) => Value::Bytes(&bytes[slot.bytes()]),
        (FieldKind::Mac, _) => Value::Mac(Mac(slot.bits().array(bytes))),
        (FieldKind::Ipv4, _) => Value::Ipv4(slot.bits().array::<4>(bytes).into()),
        (FieldKind::Ipv6, _) => Value::Ipv6(slot.bits().array::<16>(bytes).into()),
        (_, Some(element)) => Value::Element(element, slot.get(bytes) as u64),
        (_, None) => Value::Number(slot.get(bytes) as u64),
    }
}
