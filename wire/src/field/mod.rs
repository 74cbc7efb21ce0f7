//! The field table: every field's one name, its position, its type and its labels.

mod bits;
mod slot;

pub use bits::Bits;
pub(crate) use bits::{ethernet, ipv4, ipv6, udp, vlan};
pub use slot::Slot;

use crate::sinc::{self, Operand};
use crate::{LayerKind, Packet, Profile, SincProfile, text};
use std::ops::Range;

/// How a field's value is written and shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldKind {
    Number,
    Mac,
    Ipv4,
    Ipv6,
    /// Of the element type that the packet's operation has.
    Element,
    Bytes,
}

/// Where a field lies within its layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    Header(Bits),
    Operand(Operand),
    /// One occurrence for each element of a batch operation's data.
    Elements,
    Gap,
    Data,
}

/// A field that follows from the rest of the packet, unless someone overrides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derived {
    Length,
    Checksum,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// As in a Wireshark filter.
    pub name: &'static str,
    pub title: &'static str,
    pub layer: LayerKind,
    pub place: Place,
    pub kind: FieldKind,
    pub derived: Option<Derived>,
    /// Names for its values.
    pub labels: Vec<(u64, String)>,
}

#[derive(Clone, Debug)]
pub struct FieldTable {
    fields: Vec<Field>,
    sinc: SincProfile,
}

impl FieldTable {
    pub fn compile(profile: &Profile) -> Self {
        let mut fields = Vec::new();
        for &(layer, rows) in HEADERS {
            fields.extend(rows.iter().map(|&(name, title, bits, kind, derived)| Field {
                derived,
                ..Field::new(name, title, layer, Place::Header(bits), kind)
            }));
        }
        let body = |name, title, place, kind| Field::new(name, title, LayerKind::Sinc, place, kind);
        fields.push(body("sinc.gap", "Gap", Place::Gap, FieldKind::Bytes));
        fields.push(body("sinc.data", "Data", Place::Data, FieldKind::Bytes));
        fields.push(body("sinc.value", "Element", Place::Elements, FieldKind::Element));
        let titles = ["Key", "Addend", "Expected value", "New value", "Result"];
        for (operand, title) in Operand::ALL.into_iter().zip(titles) {
            fields.push(body(
                operand.field_name(),
                title,
                Place::Operand(operand),
                FieldKind::Number,
            ));
        }
        for field in fields.iter_mut().filter(|field| field.name == "sinc.op") {
            let operations = profile.sinc.operations.iter();
            field.labels = operations.map(|(code, op)| (code.into(), op.to_string())).collect();
        }
        Self { fields, sinc: profile.sinc.clone() }
    }

    /// In wire order within each layer.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The error names the nearest field.
    pub fn get(&self, name: &str) -> Result<&Field, String> {
        self.fields
            .iter()
            .find(|field| field.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| text::unknown("field", name, self.fields.iter().map(|field| field.name)))
    }

    /// Where one occurrence of a field lies in a frame, if it is there and was captured.
    /// Occurrences count from 0 in wire order: VLAN tags, or the elements of `sinc.value`.
    pub fn locate(
        &self,
        field: &Field,
        occurrence: usize,
        packet: &Packet,
        bytes: &[u8],
    ) -> Option<Slot> {
        let slot = match field.place {
            Place::Header(bits) => {
                let mut layers = packet.layers().iter().filter(|layer| layer.kind == field.layer);
                let layer = layers.nth(occurrence)?;
                let slot = Slot::in_header(layer.start(), bits);
                (slot.bytes().end <= layer.payload()).then_some(slot)?
            }
            place => self.locate_in_body(place, occurrence, packet, bytes)?,
        };
        (slot.bytes().end <= bytes.len()).then_some(slot)
    }

    fn locate_in_body(
        &self,
        place: Place,
        occurrence: usize,
        packet: &Packet,
        bytes: &[u8],
    ) -> Option<Slot> {
        let (layer, message) = (packet.sinc()?, packet.message(bytes)?);
        let header = message.header();
        let data = layer.start() + self.sinc.offset.data_start(header.offset);
        if message.wire_len < sinc::HEADER_LEN || !(layer.payload()..=layer.end()).contains(&data) {
            return None;
        }
        let operation = self.sinc.operations.get(header.op);
        let order = self.sinc.byte_order;
        // A length on the wire can be gigabytes, which a slot cannot count in bits.
        let kept =
            |range: Range<usize>| (range.end <= layer.end().min(bytes.len())).then_some(range);
        match (place, occurrence) {
            (Place::Gap, 0) => kept(layer.payload()..data).map(Slot::of_bytes),
            (Place::Data, 0) => kept(data..layer.end()).map(Slot::of_bytes),
            (Place::Operand(operand), 0) => {
                let range = operand.range(operation?)?;
                Some(Slot::in_data(kept(data + range.start..data + range.end)?, order, None))
            }
            (Place::Elements, index) if index < message.wire_len => {
                let element = operation.filter(|op| !op.operator().is_atomic())?.element()?;
                let start = data + index * element.size();
                Some(Slot::in_data(kept(start..start + element.size())?, order, Some(element)))
            }
            _ => None,
        }
    }
}

impl Field {
    fn new(
        name: &'static str,
        title: &'static str,
        layer: LayerKind,
        place: Place,
        kind: FieldKind,
    ) -> Self {
        Self { name, title, layer, place, kind, derived: None, labels: Vec::new() }
    }
}

type Row = (&'static str, &'static str, Bits, FieldKind, Option<Derived>);

const fn number(name: &'static str, title: &'static str, bits: Bits) -> Row {
    (name, title, bits, FieldKind::Number, None)
}

const fn derived(name: &'static str, title: &'static str, bits: Bits, how: Derived) -> Row {
    (name, title, bits, FieldKind::Number, Some(how))
}

const HEADERS: &[(LayerKind, &[Row])] = &[
    (
        LayerKind::Ethernet,
        &[
            ("eth.dst", "Destination", ethernet::DST, FieldKind::Mac, None),
            ("eth.src", "Source", ethernet::SRC, FieldKind::Mac, None),
            number("eth.type", "EtherType", ethernet::TYPE),
        ],
    ),
    (
        LayerKind::Vlan,
        &[
            number("vlan.priority", "Priority", vlan::PRIORITY),
            number("vlan.dei", "Drop eligible", vlan::DROP_ELIGIBLE),
            number("vlan.id", "VLAN ID", vlan::ID),
            number("vlan.etype", "EtherType", vlan::TYPE),
        ],
    ),
    (
        LayerKind::Ipv4,
        &[
            number("ip.version", "Version", ipv4::VERSION),
            number("ip.ihl", "Header length in words", ipv4::HEADER_WORDS),
            number("ip.dsfield.dscp", "DSCP", ipv4::DSCP),
            number("ip.dsfield.ecn", "ECN", ipv4::ECN),
            derived("ip.len", "Total length", ipv4::LEN, Derived::Length),
            number("ip.id", "Identification", ipv4::ID),
            number("ip.flags.df", "Don't fragment", ipv4::DONT_FRAGMENT),
            number("ip.flags.mf", "More fragments", ipv4::MORE_FRAGMENTS),
            number("ip.frag_offset", "Fragment offset in units of 8", ipv4::FRAGMENT_OFFSET),
            number("ip.ttl", "Time to live", ipv4::TTL),
            number("ip.proto", "Protocol", ipv4::PROTOCOL),
            derived("ip.checksum", "Header checksum", ipv4::CHECKSUM, Derived::Checksum),
            ("ip.src", "Source", ipv4::SRC, FieldKind::Ipv4, None),
            ("ip.dst", "Destination", ipv4::DST, FieldKind::Ipv4, None),
        ],
    ),
    (
        LayerKind::Ipv6,
        &[
            number("ipv6.version", "Version", ipv6::VERSION),
            number("ipv6.tclass.dscp", "DSCP", ipv6::DSCP),
            number("ipv6.tclass.ecn", "ECN", ipv6::ECN),
            number("ipv6.flow", "Flow label", ipv6::FLOW),
            derived("ipv6.plen", "Payload length", ipv6::PAYLOAD_LEN, Derived::Length),
            number("ipv6.nxt", "Next header", ipv6::NEXT_HEADER),
            number("ipv6.hlim", "Hop limit", ipv6::HOP_LIMIT),
            ("ipv6.src", "Source", ipv6::SRC, FieldKind::Ipv6, None),
            ("ipv6.dst", "Destination", ipv6::DST, FieldKind::Ipv6, None),
        ],
    ),
    (
        LayerKind::Udp,
        &[
            number("udp.srcport", "Source port", udp::SRC_PORT),
            number("udp.dstport", "Destination port", udp::DST_PORT),
            derived("udp.length", "Length", udp::LEN, Derived::Length),
            derived("udp.checksum", "Checksum", udp::CHECKSUM, Derived::Checksum),
        ],
    ),
    (
        LayerKind::Sinc,
        &[
            number("sinc.reserved", "Reserved", sinc::RESERVED),
            number("sinc.done", "Done (D)", sinc::DONE),
            number("sinc.loopback", "Loopback (L)", sinc::LOOPBACK),
            number("sinc.group", "Group ID", sinc::GROUP),
            number("sinc.sources", "Number of Data Sources", sinc::SOURCES),
            number("sinc.source", "Data Source ID", sinc::SOURCE),
            number("sinc.seq", "SeqNum", sinc::SEQ),
            number("sinc.op", "Data Operation", sinc::OP),
            number("sinc.offset", "Data Offset", sinc::OFFSET),
        ],
    ),
];
