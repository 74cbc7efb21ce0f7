//! Faults in reading a packet and deciding whether to serve it.

use super::{COMES_EARLY, FALLS_BACK, VANISHES};
use crate::Fault;
use crate::design::Design;
use crate::switch::{Arrival, Reading};
use foldhash::HashSet;
use sinckit_ops::{ElementType, Mode, Operation};
use sinckit_wire::sinc::{Header, MAX_GROUP};
use sinckit_wire::{Integrity, LayerKind};

pub(super) const EXECUTES_DAMAGE: &[&str] = &["sinc.integrity", "sinc.checksum"];
const MISSES_DATA: &[&str] = &["sinc.header", "batch.value", "sinc.fallback", "sinc.executes"];
const MIXES_BATCHES: &[&str] =
    &["batch.value", "batch.complete", "batch.once", "sinc.lost", "batch.timeout", "sinc.fallback"];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "plain-bridge",
        summary: "every request is forwarded and none performed",
        rules: &["sinc.executes", "sinc.fallback"],
        install: |design| decline(design, |_, _| true),
    },
    Fault {
        name: "bf16-missing",
        summary: "operations on bf16 are forwarded unperformed",
        rules: &["sinc.executes", "sinc.fallback"],
        install: |design| {
            decline(design, |arrival, _| {
                arrival.operation.and_then(Operation::element) == Some(ElementType::Bf16)
            });
        },
    },
    Fault {
        name: "ipv6-bypass",
        summary: "requests over IPv6 are forwarded unperformed",
        rules: FALLS_BACK,
        install: |design| decline(design, |arrival, _| layers(arrival, LayerKind::Ipv6) > 0),
    },
    Fault {
        name: "double-tag-bypass",
        summary: "requests behind two or more VLAN tags are forwarded unperformed",
        rules: FALLS_BACK,
        install: |design| {
            decline(design, |arrival, _| {
                layers(arrival, LayerKind::Vlan) + layers(arrival, LayerKind::ServiceVlan) > 1
            })
        },
    },
    Fault {
        name: "jumbo-bypass",
        summary: "requests in frames of more than 1522 bytes are forwarded unperformed",
        rules: FALLS_BACK,
        install: |design| decline(design, |arrival, _| arrival.frame.wire_len > 1522),
    },
    Fault {
        name: "top-group-bypass",
        summary: "Group ID 0xFFFFFF marks an empty slot, so its requests are forwarded unperformed",
        rules: FALLS_BACK,
        install: |design| decline(design, |_, header| header.group == MAX_GROUP),
    },
    Fault {
        name: "reserved-rejected",
        summary: "requests with a reserved bit set are forwarded unperformed",
        rules: &["sinc.reserved-ignored", "sinc.fallback", "sinc.executes"],
        install: |design| decline(design, |_, header| header.reserved != 0),
    },
    Fault {
        name: "done-ignored",
        summary: "a well-formed packet that arrives with D=1 is executed again",
        rules: &["sinc.unchanged", "atomic.order", "sinc.lost"],
        install: |design| design.on_read(|_, reading| reading.header.done = false),
    },
    Fault {
        name: "udp-checksum-unchecked",
        summary: "a request with a wrong UDP checksum is executed",
        rules: EXECUTES_DAMAGE,
        install: |design| overlook(design, "udp.checksum", |_| true),
    },
    Fault {
        name: "ip-checksum-unchecked",
        summary: "a request with a wrong IPv4 header checksum is executed",
        rules: EXECUTES_DAMAGE,
        install: |design| overlook(design, "ip.checksum", |_| true),
    },
    Fault {
        name: "ipv6-zero-checksum",
        summary: "a request over IPv6 with a zero UDP checksum is executed",
        rules: EXECUTES_DAMAGE,
        install: |design| overlook(design, "udp.checksum", |checksum| checksum == 0),
    },
    Fault {
        name: "zero-checksum-dropped",
        summary: "a request over IPv4 with a zero UDP checksum is dropped as damaged",
        rules: VANISHES,
        install: |design| {
            let checksum = design.reader("udp.checksum");
            design.on_read(move |arrival, reading| {
                reading.damaged |= checksum(arrival.frame) == Some(0);
            });
        },
    },
    Fault {
        name: "setup-ignored",
        summary: "a request from a group or a source outside the setup is executed",
        rules: &["sinc.integrity", "sinc.unchanged"],
        install: |design| design.on_read(|_, reading| reading.in_setup = true),
    },
    Fault {
        name: "group-16-bit",
        summary: "two batches of one SeqNum whose Group IDs differ by 65536 share a slot",
        rules: MIXES_BATCHES,
        install: |design| misread(design, Mode::Batch, |header| header.group &= 0xFFFF),
    },
    Fault {
        name: "seq-16-bit",
        summary: "two batches of one group whose SeqNums differ by 65536 share a slot",
        rules: MIXES_BATCHES,
        install: |design| misread(design, Mode::Batch, |header| header.seq &= 0xFFFF),
    },
    Fault {
        name: "seq-wrap",
        summary: "after a group's SeqNum 0xFFFFFFFF, its SeqNums below 256 are dropped as stale",
        rules: VANISHES,
        install: |design| {
            let mut wrapped = HashSet::default();
            design.on_read(move |_, reading| {
                let Header { group, seq, .. } = reading.header;
                if seq == u32::MAX {
                    wrapped.insert(group);
                }
                reading.damaged |= seq < 256 && wrapped.contains(&group);
            });
        },
    },
    Fault {
        name: "source-bitmap-32",
        summary: "a contribution is dropped as a repeat if another's Source ID is equal modulo 32",
        rules: VANISHES,
        install: |design| misread(design, Mode::Batch, |header| header.source %= 32),
    },
    Fault {
        name: "count-8-bit",
        summary: "the source count has 8 bits, so a batch of 300 completes after 44",
        rules: COMES_EARLY,
        install: |design| {
            // The counter holds one less than the count, so it reaches 256.
            misread(design, Mode::Batch, |header| {
                header.sources = header.sources.checked_sub(1).map_or(0, |less| less % 256 + 1);
            });
        },
    },
    Fault {
        name: "offset-ignored",
        summary: "a batch with a gap is read and written straight after the header",
        rules: MISSES_DATA,
        install: |design| {
            let no_gap = design.profile.sinc.offset.field_for_gap(0).unwrap_or(0);
            misread(design, Mode::Batch, move |header| header.offset = no_gap);
        },
    },
    Fault {
        name: "offset-8-bit",
        summary: "a batch whose Data Offset is 256 or more is read and written too early",
        rules: MISSES_DATA,
        install: |design| misread(design, Mode::Batch, |header| header.offset &= 0xFF),
    },
    Fault {
        name: "repeat-16-bit",
        summary: "an atomic request gets the saved result of its source's last one if only their \
                  SeqNums differ, by 65536",
        rules: &["atomic.order"],
        install: |design| misread(design, Mode::Individual, |header| header.seq &= 0xFFFF),
    },
];

fn layers(arrival: &Arrival<'_>, kind: LayerKind) -> usize {
    arrival.packet.layers().iter().filter(|layer| layer.kind == kind).count()
}

pub(super) fn decline(design: &mut Design, when: fn(&Arrival<'_>, &Header) -> bool) {
    design.on_read(move |arrival, reading| reading.supported &= !when(arrival, &reading.header));
}

fn misread(design: &mut Design, mode: Mode, change: impl Fn(&mut Header) + 'static) {
    design.on_read(move |arrival, reading| {
        if arrival.has_mode(mode) {
            change(&mut reading.header);
        }
    });
}

/// Takes a packet for sound if its damage is to `field`, and `when` holds for the field's value.
fn overlook(design: &mut Design, field: &'static str, when: fn(u16) -> bool) {
    design.on_read(move |arrival, Reading { damaged, .. }| {
        if let Integrity::Damaged(damage) = arrival.packet.integrity(arrival.frame.bytes) {
            *damaged &= !(damage.field() == field && when(damage.actual));
        }
    });
}
