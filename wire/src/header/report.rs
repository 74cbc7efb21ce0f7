//! The fields of Telemetry Reports 2.0, 1.0 and 0.5.

use super::int_shim::SIGNALS;
use crate::NoteKind;
use crate::field::row::{Place, Row, bytes, hex, layouts, length, number, reserved};

const SIGNAL: Row = number("p4report.signal", "Signalled by").labels(SIGNALS).at(Place::Detail);
const VER: Row = number("p4report.version", "Version");
const SUBSYSTEM: Row = number("p4report.hw_id", "Hardware ID");
const SEQUENCE: Row = number("p4report.seq", "Sequence number");
const NODE_ID: Row = number("p4report.node_id", "Node ID");
const WORDS: Row = length("p4report.length", "Length", "words");
const DROPPED: Row = number("p4report.d", "Dropped (D)");
const CONGESTED: Row = number("p4report.q", "Congested queue (Q)");
const TRACKED: Row = number("p4report.f", "Tracked flow (F)");
const UNUSED: Row = reserved("p4report.reserved", NoteKind::ReportReserved);
const MD_BITS: Row = hex("p4report.md_bits", "RepMdBits", 4);
const FOLLOWS: Row = number("p4report.next_proto", "Next protocol");
const IN_PORT: Row = number("p4report.ingress_port", "Ingress port");
const OUT_PORT: Row = number("p4report.egress_port", "Egress port");
const LATENCY: Row = number("p4report.latency", "Hop latency");
const QUEUE: Row = number("p4report.queue_id", "Queue ID");
const OCCUPANCY: Row = number("p4report.queue_occupancy", "Queue occupancy");
const IN_TIME: Row = number("p4report.ingress_ts", "Ingress timestamp");
const OUT_TIME: Row = number("p4report.egress_ts", "Egress timestamp");
const TX: Row = number("p4report.tx_utilization", "Egress port's utilisation");
const DROP_QUEUE: Row = number("p4report.drop_queue_id", "Dropping queue's ID");
const DROP_REASON: Row = number("p4report.drop_reason", "Drop reason");
const PADDING: Row = number("p4report.padding", "Padding");
const OPAQUE: Row = bytes("p4report.data", "Data");

pub(crate) const DATA: &[Row] = &[OPAQUE];
/// The bits of RepMdBits 2.0 that have no meaning.
pub(super) const RESERVED_BITS: u16 = 0x807E;
/// The Report Length of a report that runs to the end of the datagram.
pub(crate) const TO_THE_END: usize = 0xFF;

layouts! {
    group(8) {
        VERSION = 0 + 4 => VER.must_be(2, ReportVersion),
        HW_ID = 4 + 6 => SUBSYSTEM,
        SEQ = 10 + 22 => SEQUENCE,
        NODE = 32 + 32 => NODE_ID;
        SIGNAL,
    }
    individual(4) {
        REP_TYPE = 0 + 4 => number("p4report.rep_type", "Report type")
            .labels(&[(0, "inner only"), (1, "INT"), (2, "IOAM")]),
        IN_TYPE = 4 + 4 => number("p4report.in_type", "Inner type").labels(&[
            (0, "none"), (1, "TLVs"), (2, "domain-specific"), (3, "Ethernet"), (4, "IPv4"), (5, "IPv6"),
        ]),
        LENGTH = 8 + 8 => WORDS,
        MD_LENGTH = 16 + 8 => length("p4report.md_length", "MD Length", "words"),
        D = 24 + 1 => DROPPED,
        Q = 25 + 1 => CONGESTED,
        F = 26 + 1 => TRACKED,
        I = 27 + 1 => number("p4report.i", "Intermediate (I)"),
        RESERVED = 28 + 4 => UNUSED,
    }
    metadata(8) {
        BITS = 0 + 16 => MD_BITS,
        DOMAIN = 16 + 16 => hex("p4report.domain", "Domain Specific ID", 4),
        DS_BITS = 32 + 16 => hex("p4report.ds_md_bits", "DSMdBits", 4),
        DS_STATUS = 48 + 16 => hex("p4report.ds_md_status", "DSMdstatus", 4);
        IN_PORT.item(0x4000, 16),
        OUT_PORT.item(0x4000, 16),
        LATENCY.item(0x2000, 32),
        QUEUE.item(0x1000, 8),
        OCCUPANCY.item(0x1000, 24),
        IN_TIME.item(0x0800, 64),
        OUT_TIME.item(0x0400, 64),
        number("p4report.l2_ingress_port", "Level 2 ingress port").item(0x0200, 32),
        number("p4report.l2_egress_port", "Level 2 egress port").item(0x0200, 32),
        TX.item(0x0100, 32),
        number("p4report.buffer_id", "Buffer ID").item(0x0080, 8),
        number("p4report.buffer_occupancy", "Buffer occupancy").item(0x0080, 24),
        DROP_QUEUE.item(0x0001, 8),
        DROP_REASON.item(0x0001, 8),
        PADDING.item(0x0001, 16),
        bytes("p4report.ds", "Domain-specific or unknown metadata"),
    }
    tlv(4) {
        TYPE = 0 + 4 => number("p4report.tlv.type", "Type")
            .labels(&[(0, "domain-specific"), (1, "Ethernet"), (2, "IPv4"), (3, "IPv6")]),
        RESERVED = 4 + 4 => UNUSED,
        LENGTH = 8 + 8 => length("p4report.tlv.length", "Length", "words"),
        TEMPLATE = 16 + 16 => number("p4report.tlv.template", "Data template");
        OPAQUE,
    }
    v1(16) {
        VERSION = 0 + 4 => VER,
        LENGTH = 4 + 4 => WORDS,
        NEXT = 8 + 3 => FOLLOWS,
        BITS = 11 + 6 => MD_BITS,
        RESERVED = 17 + 6 => UNUSED,
        D = 23 + 1 => DROPPED,
        Q = 24 + 1 => CONGESTED,
        F = 25 + 1 => TRACKED,
        HW_ID = 26 + 6 => SUBSYSTEM,
        NODE = 32 + 32 => NODE_ID,
        SEQ = 64 + 32 => SEQUENCE,
        TIME = 96 + 32 => IN_TIME;
        IN_PORT.item(0x20, 16),
        OUT_PORT.item(0x20, 16),
        LATENCY.item(0x10, 32),
        QUEUE.item(0x08, 8),
        OCCUPANCY.item(0x08, 24),
        OUT_TIME.item(0x04, 32),
        DROP_QUEUE.item(0x02, 8),
        DROP_REASON.item(0x02, 8),
        PADDING.item(0x02, 16),
        TX.item(0x01, 32),
        OPAQUE,
        SIGNAL,
    }
    v05(12) {
        VERSION = 0 + 4 => VER,
        NEXT = 4 + 4 => FOLLOWS,
        D = 8 + 1 => DROPPED,
        Q = 9 + 1 => CONGESTED,
        F = 10 + 1 => TRACKED,
        RESERVED = 11 + 15 => UNUSED,
        HW_ID = 26 + 6 => SUBSYSTEM,
        SEQ = 32 + 32 => SEQUENCE,
        TIME = 64 + 32 => IN_TIME;
        SIGNAL,
    }
    drop(12) {
        NODE = 0 + 32 => NODE_ID,
        INGRESS = 32 + 16 => IN_PORT,
        EGRESS = 48 + 16 => OUT_PORT,
        QUEUE_ID = 64 + 8 => DROP_QUEUE,
        REASON = 72 + 8 => DROP_REASON,
        PAD = 80 + 16 => PADDING,
    }
    local(16) {
        NODE = 0 + 32 => NODE_ID,
        INGRESS = 32 + 16 => IN_PORT,
        EGRESS = 48 + 16 => OUT_PORT,
        QUEUE_ID = 64 + 8 => QUEUE,
        DEPTH = 72 + 24 => OCCUPANCY,
        TIME = 96 + 32 => OUT_TIME,
    }
}
