//! Faults in lengths, checksums and the MTU, which several roles can have.

use super::{IPV4, RESIZED, after, keep, update};
use crate::Fault;
use crate::design::{Design, every};
use crate::int::{Deed, Editor, Outgoing};

const GROWN: &[Deed] = &[Deed::Added, Deed::Pushed];
const CHECKSUMS: &[&str] = &["tcp.checksum", "udp.checksum"];
/// Of a fragment's offset.
const UNIT: usize = 8;

pub(super) const OF_ALL: &[Fault] = &[
    Fault {
        name: "checksum-left-stale",
        summary: "the TCP or UDP checksum stays as it came, with no complement to make up for it",
        rules: &["int.checksum", "int.sink-restores"],
        install: |design| keep(design, RESIZED, CHECKSUMS),
    },
    Fault {
        name: "ip-checksum-left-stale",
        summary: "the IPv4 header checksum stays as it came, though the length changes",
        rules: &["int.checksum", "int.sink-restores"],
        install: |design| keep(design, RESIZED, &["ip.checksum"]),
    },
    Fault {
        name: "udp-length-left-stale",
        summary: "the UDP length stays as it came",
        rules: &["int.length", "int.sink-restores"],
        install: |design| keep(design, RESIZED, &["udp.length"]),
    },
    Fault {
        name: "payload-changed",
        summary: "the last byte of each packet whose INT changes is flipped",
        rules: &["int.unchanged", "int.sink-restores"],
        install: |design| {
            after(design, RESIZED, |output| {
                let end = output.after.walk().ip().map(|ip| ip.end());
                if let Some(end) = end.filter(|&end| end <= output.after.bytes.len()) {
                    output.after.edit(|bytes| bytes[end - 1] ^= 0xFF);
                }
            });
        },
    },
    Fault {
        name: "int-dropped",
        summary: "every 5th packet whose INT changes is lost",
        rules: &["int.lost"],
        install: |design| {
            let mut is_due = every(5);
            after(design, RESIZED, move |output| {
                if is_due() {
                    output.after.bytes.clear();
                }
            });
        },
    },
];

pub(super) const OF_PUSHERS: &[Fault] = &[
    Fault {
        name: "other-node-id",
        summary: "the hop's node ID is the next higher one",
        rules: &["int.node-id"],
        install: |design| update(design, GROWN, "p4int.hop.node_id", |id| id + 1),
    },
    Fault {
        name: "mtu-ignored",
        summary: "INT makes packets longer than the MTU",
        rules: &["int.mtu"],
        install: ignore_mtu,
    },
    Fault {
        name: "m-not-set",
        summary: "a hop that does not fit the MTU is left out without the M flag",
        rules: &["int.mtu", "int.push"],
        install: |design| update(design, &[Deed::Added, Deed::Skipped], "p4int.m", |_| 0),
    },
    Fault {
        name: "fragments-for-int",
        summary: "an IPv4 packet that INT makes longer than the MTU is sent in two fragments",
        rules: &["int.fragment"],
        install: |design| {
            ignore_mtu(design);
            after(design, GROWN, fragment);
        },
    },
    Fault {
        name: "zero-checksum-filled",
        summary: "a UDP checksum of zero is computed",
        rules: &["int.checksum-update"],
        install: |design| {
            after(design, GROWN, |output| {
                if output.before.get("udp.checksum") == Some(0) {
                    output.after.walk().mend_udp_checksum(output.after.bytes);
                }
            });
        },
    },
    Fault {
        name: "complement-0",
        summary: "the checksum is rewritten, and a checksum complement is zero and not all ones",
        rules: &["int.checksum-update"],
        install: |design| {
            design.on_int_passage(|passage| passage.by_complement = false);
            update(design, GROWN, "p4int.hop.checksum_complement", |_| 0);
        },
    },
    Fault {
        name: "bad-checksum-mended",
        summary: "checksums are computed afresh, so a damaged packet leaves as a sound one",
        rules: &["int.bad-checksum"],
        install: |design| {
            after(design, GROWN, |output| output.after.walk().repair_checksums(output.after.bytes));
        },
    },
];

fn ignore_mtu(design: &mut Design) {
    design.on_int_passage(|passage| passage.mtu = u16::MAX.into());
}

fn fragment(output: &mut Outgoing<'_>) {
    let Editor { profile, table, .. } = output.after;
    let (packet, is_ipv4) = (output.after.walk(), output.after.get("eth.type") == Some(IPV4));
    let Some(ip) = packet.ip().filter(|ip| is_ipv4 && ip.end() - ip.start() > output.mtu) else {
        return;
    };
    let (whole, header_len) = (std::mem::take(output.after.bytes), ip.payload() - ip.start());
    let split = output.mtu.saturating_sub(header_len) / UNIT * UNIT;
    let payload = &ip.bytes(&whole)[header_len..];
    let (front, back) = payload.split_at(split.min(payload.len()));
    let [first, second] = [(front, 1, 0), (back, 0, split / UNIT)].map(|(piece, more, offset)| {
        let mut bytes = [&whole[..ip.payload()], piece].concat();
        let frame = Editor { bytes: &mut bytes, profile, table };
        let values = [
            ("ip.len", header_len + piece.len()),
            ("ip.flags.df", 0),
            ("ip.flags.mf", more),
            ("ip.frag_offset", offset),
        ];
        for (slot, value) in values.map(|(name, value)| (frame.locate(name), value as u128)) {
            slot.into_iter().for_each(|slot| slot.set(&mut bytes, value));
        }
        packet.mend_ip_checksum(&mut bytes);
        bytes
    });
    *output.after.bytes = first;
    output.following.push(second);
}
