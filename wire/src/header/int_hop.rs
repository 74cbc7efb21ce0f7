//! The metadata that one hop pushes, in each version of INT and in a profile's own layout.

use crate::field::row::{Place, Row, bytes, hex, number};
use crate::{Bits, HopLayout};

pub(super) const NODE: u16 = 0x8000;
const PREFIX: &str = "p4int.hop.";

const NODE_ID: Row = number("p4int.hop.node_id", "Node ID");
const IN_PORT: Row = number("p4int.hop.ingress_port", "Ingress port");
const OUT_PORT: Row = number("p4int.hop.egress_port", "Egress port");
const LATENCY: Row = number("p4int.hop.latency", "Hop latency");
const QUEUE: Row = number("p4int.hop.queue_id", "Queue ID");
const OCCUPANCY: Row = number("p4int.hop.queue_occupancy", "Queue occupancy");
const IN_TIME: Row = number("p4int.hop.ingress_ts", "Ingress timestamp");
const OUT_TIME: Row = number("p4int.hop.egress_ts", "Egress timestamp");
const L2_IN: Row = number("p4int.hop.l2_ingress_port", "Level 2 ingress port");
const L2_OUT: Row = number("p4int.hop.l2_egress_port", "Level 2 egress port");
const CONGESTED: Row = number("p4int.hop.congestion_queue_id", "Congested queue's ID");
const CONGESTION: Row = number("p4int.hop.congestion", "Queue congestion status");
const TX: Row = number("p4int.hop.tx_utilization", "Egress port's utilisation");
const BUFFER: Row = number("p4int.hop.buffer_id", "Buffer ID");
const BUFFERED: Row = number("p4int.hop.buffer_occupancy", "Buffer occupancy");
const RESERVED: Row = number("p4int.hop.reserved", "Reserved");
const COMPLEMENT: Row = hex("p4int.hop.checksum_complement", "Checksum complement", 8);
const DOMAIN: Row = bytes("p4int.hop.ds", "Domain-specific metadata");

/// The versions agree on bits 0 to 3, 7, and 9 to 14.
macro_rules! hop {
    ([$($middle:expr),*], [$($eighth:expr),*], [$($last:expr),*]) => {&[
        NODE_ID.item(NODE, 32),
        IN_PORT.item(0x4000, 16),
        OUT_PORT.item(0x4000, 16),
        LATENCY.item(0x2000, 32),
        QUEUE.item(0x1000, 8),
        OCCUPANCY.item(0x1000, 24),
        $($middle,)*
        TX.item(0x0100, 32),
        $($eighth,)*
        RESERVED.item(0x0040, 32),
        RESERVED.item(0x0020, 32),
        RESERVED.item(0x0010, 32),
        RESERVED.item(0x0008, 32),
        RESERVED.item(0x0004, 32),
        RESERVED.item(0x0002, 32),
        $($last,)*
    ]};
}

pub(crate) const V2: &[Row] = hop!(
    [
        IN_TIME.item(0x0800, 64),
        OUT_TIME.item(0x0400, 64),
        L2_IN.item(0x0200, 32),
        L2_OUT.item(0x0200, 32)
    ],
    [BUFFER.item(0x0080, 8), BUFFERED.item(0x0080, 24)],
    [DOMAIN, COMPLEMENT.last(0x0001, 32)]
);

pub(crate) const V1: &[Row] = hop!(
    [
        IN_TIME.item(0x0800, 32),
        OUT_TIME.item(0x0400, 32),
        L2_IN.item(0x0200, 32),
        L2_OUT.item(0x0200, 32)
    ],
    [RESERVED.item(0x0080, 32)],
    [COMPLEMENT.last(0x0001, 32)]
);

pub(crate) const V05: &[Row] = hop!(
    [
        IN_TIME.item(0x0800, 32),
        OUT_TIME.item(0x0400, 32),
        CONGESTED.item(0x0200, 8),
        CONGESTION.item(0x0200, 24)
    ],
    [RESERVED.item(0x0080, 32)],
    [RESERVED.item(0x0001, 32)]
);

/// Every known producer starts with the node ID.
pub(crate) const UNKNOWN: &[Row] =
    &[NODE_ID.item(NODE, 32), bytes("p4int.hop.unknown", "Metadata of unknown layout")];

fn numbers() -> impl Iterator<Item = (&'static str, &'static Row)> {
    let rows = V2.iter().chain(V05).filter(|row| row.place != Place::Rest);
    rows.map(|row| (&row.name[PREFIX.len()..], row))
}

/// What a profile's layout can name.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let is_first = |&(index, (name, _)): &(usize, _)| {
        numbers().position(|(other, _)| other == name) == Some(index)
    };
    numbers().enumerate().filter(is_first).map(|(_, (name, _))| name)
}

pub(crate) fn custom_rows(layout: &HopLayout) -> Vec<Row> {
    let mut offset = 0;
    let placed = layout.fields().iter().filter_map(|(name, width)| {
        let bits = Bits::new(offset, *width);
        offset += width;
        numbers().find(|(known, _)| known == name).map(|(_, row)| row.at(Place::Header(bits)))
    });
    placed.chain([DOMAIN]).collect()
}
