//! For each fault, the traffic that its summary says will trigger it.

use crate::bench::*;
use crate::{trees, triggers_beyond_udp};
use sinckit_wire::units::{MILLISECOND, SECOND};

/// The setup, in YAML, and the packets.
pub fn trigger(fault: &str) -> (&'static str, Vec<Sent>) {
    if let Some(trigger) = trees::trigger(fault) {
        return trigger;
    }
    let setup = match fault {
        "setup-ignored" => "groups: {7: {sources: [0]}}",
        "presets-ignored" => "groups: {7: {registers: [{key: 5, type: u32, value: 9}]}}",
        "way-back-ignored" => "way_back: {queue_pair: 17}",
        _ => "{}",
    };
    let packets = of_parser_or_egress(fault)
        .or_else(|| of_arithmetic(fault))
        .or_else(|| of_batches(fault))
        .or_else(|| of_registers(fault))
        .or_else(|| triggers_beyond_udp::of(fault));
    (setup, packets.unwrap_or_else(|| panic!("{fault} needs a trigger")))
}

pub fn tickets(count: u32) -> Vec<Sent> {
    (0..count).map(ticket).collect()
}

/// Plain requests, with a changed one among them.
fn among_tickets(change: impl FnOnce(&mut Sent)) -> Vec<Sent> {
    vec![ticket(1), ticket(2).with(change), ticket(3)]
}

fn ones(sources: usize) -> Vec<Sent> {
    batch(SUM_I32, &vec!["00000001"; sources])
}

fn of_parser_or_egress(fault: &str) -> Option<Vec<Sent>> {
    let twin_batches = |change: fn(&mut Sent)| {
        let other = each(batch(SUM_I32, &["00000010", "00000020"]), change);
        vec![ones(2).remove(0), other[1].clone(), other[0].clone(), ones(2).remove(1)]
    };
    let with_gap = |len: usize| {
        each(rounds(1), |sent| {
            sent.header.offset = len as u16;
            sent.body.splice(..0, vec![0xAA; len]);
        })
    };
    Some(match fault {
        "plain-bridge" | "no-done" | "result-twice" | "count-cleared" | "addend-cleared"
        | "stale-checksum" => tickets(12),
        "bf16-missing" => batch(0x0107, &["3f80"; 12]),
        "ipv6-bypass" | "ipv6-no-checksum" => among_tickets(|sent| sent.ipv6 = true),
        "double-tag-bypass" => among_tickets(|sent| sent.vlans = vec![1, 2]),
        "vlan-stale-checksum" => among_tickets(|sent| sent.vlans = vec![1]),
        "jumbo-bypass" => batch(SUM_I32, &[&"01".repeat(1468)]),
        "top-group-bypass" => among_tickets(|sent| sent.header.group = 0xFF_FFFF),
        "reserved-rejected" | "reserved-copied" => {
            each(tickets(24), |sent| sent.header.reserved = (sent.header.seq % 2) as u8)
        }
        "done-ignored" => among_tickets(|sent| sent.header.done = true),
        "udp-checksum-unchecked" | "damaged-mended" => {
            among_tickets(|sent| sent.patch = Some((UDP_CHECKSUM_AT, [1, 1])))
        }
        "ip-checksum-unchecked" => {
            among_tickets(|sent| sent.patch = Some((IP_CHECKSUM_AT, [1, 1])))
        }
        "ipv6-zero-checksum" => among_tickets(|sent| {
            (sent.ipv6, sent.patch) = (true, Some((UDP_CHECKSUM_AT + 20, [0, 0])));
        }),
        "zero-checksum-dropped" => {
            among_tickets(|sent| sent.patch = Some((UDP_CHECKSUM_AT, [0, 0])))
        }
        "setup-ignored" => among_tickets(|sent| sent.header.source = 1),
        "group-16-bit" => twin_batches(|sent| sent.header.group += 65536),
        "seq-16-bit" => twin_batches(|sent| sent.header.seq += 65536),
        "seq-wrap" => vec![ticket(u32::MAX), ticket(0)],
        "source-bitmap-32" => ones(33),
        "count-8-bit" => ones(300),
        "offset-ignored" | "gap-zeroed" => with_gap(4),
        "offset-8-bit" => with_gap(256),
        "repeat-16-bit" => vec![ticket(1), ticket(65537)],
        "loopback-cleared" | "loopback-ignored" | "wrong-port" => {
            among_tickets(|sent| sent.header.loopback = true)
        }
        "odd-byte-checksum" => batch(XOR, &["010203", "101010"]),
        "unknown-done" | "unknown-dropped" => among_tickets(|sent| sent.header.op = 0x7777),
        "release-clears-reserved" => each(ones(3), |sent| sent.header.reserved = 1)[1..].to_vec(),
        "transit-marked" | "transit-starved" => {
            [tickets(2), each(tickets(5), |sent| sent.dst_port = 62002)].concat()
        }
        _ => return None,
    })
}

fn of_arithmetic(fault: &str) -> Option<Vec<Sent>> {
    Some(match fault {
        "last-element" => batch(SUM_I32, &["00000001 00000002", "00000003 00000004"]),
        "first-64-elements" => batch(SUM_I32, &[&"00000001".repeat(65), &"00000002".repeat(65)]),
        "xor-tail" => batch(XOR, &["0102030405", "1010101010"]),
        "carry-16" => batch(SUM_I32, &["0000ffff", "00000001"]),
        "carry-32" => batch(0x0103, &["00000000ffffffff", "0000000000000001"]),
        "wrong-overflow" => batch(SUM_I32, &["7fffffff", "00000005"]),
        "byte-swapped" => batch(SUM_I32, &["000000ff", "00000001"]),
        "unsigned-compare" => batch(0x0201, &["ffffffff", "00000001"]),
        "float-compare-bits" => batch(0x0205, &["bf800000", "c0000000"]),
        "max-from-zero" => batch(0x0301, &["ffffffff", "fffffffe"]),
        "short-mantissa" => batch(SUM_F32, &["3f8000fe", "3f8000f0"]),
        "floats-truncated" => batch(SUM_F32, &["3f800000", "33e66666"]),
        "subnormals-flushed" => batch(SUM_F32, &["00000001", "00000002"]),
        "nan-as-zero" => batch(SUM_F32, &["7fc00000", "3f800000"]),
        "infinity-clamped" => batch(SUM_F32, &["7f800000", "3f800000"]),
        "stale-slot" | "forwarded-and-counted" => rounds(8),
        "bit-flip" => rounds(50),
        _ => return None,
    })
}

fn of_batches(fault: &str) -> Option<Vec<Sent>> {
    let three = batch(SUM_I32, &["00000001", "00000010", "00000100"]);
    let pick = |indices: &[usize]| indices.iter().map(|&index| three[index].clone()).collect();
    let spaced = |sources, gap| {
        (0..).zip(ones(sources)).map(|(index, sent)| sent.at(index * gap)).collect::<Vec<_>>()
    };
    Some(match fault {
        "duplicate-counted" | "counts-packets" => pick(&[0, 0, 1, 2]),
        "completes-one-short" => ones(17),
        "single-source-waits" => ones(1),
        "mismatch-counted" => vec![ones(2).remove(0), sent(0x0301, 2, 1, "00000005")],
        "fan-out-16" => each(ones(17), |sent| sent.header.loopback = true),
        "small-table" => {
            let mut packets = rounds(17);
            packets.sort_by_key(|sent| sent.header.source);
            packets
        }
        "timeout-partial"
        | "timeout-drops"
        | "timeout-releases-one"
        | "no-timeout"
        | "slow-timeout" => pick(&[0, 1]),
        "early-timeout" => spaced(2, 6 * MILLISECOND),
        "timer-restarts" => spaced(10, 9 * MILLISECOND)[..9].to_vec(),
        "end-drops-held" => vec![three[0].clone(), sent(END, 1, 0, "")],
        _ => return None,
    })
}

fn of_registers(fault: &str) -> Option<Vec<Sent>> {
    let then_read = |op, body: &str, read: &str| {
        let read = sent(op & 0xFF | 0x1000, 1, 2, read);
        vec![sent(op, 1, 0, body), sent(op, 1, 1, body), read]
    };
    let read_u64 = "00000005 0000000000000000 0000000000000000";
    let around = |middle: Sent| vec![ticket(2), middle, ticket(3)];
    Some(match fault {
        "pipeline-hazard" => vec![ticket(1), ticket(2).at(500)],
        "added-twice"
        | "returns-new"
        | "presets-ignored"
        | "fallback-leaves-effect"
        | "mostly-fallback"
        | "request-lost" => tickets(30),
        "counter-carry" => {
            then_read(0x1004, "00000005 0000000080000000 0000000000000000", read_u64)
        }
        "counter-saturates" => {
            then_read(FETCH_ADD, "00000005 80000001 00000000", "00000005 00000000 00000000")
        }
        "cas-always-swaps" => around(sent(CAS, 1, 1, "00000005 00000009 00000020 00000000")),
        "cas-low-half" => then_read(
            0x1104,
            "00000005 0000000100000000 0000000000000007 0000000000000000",
            read_u64,
        ),
        "shared-groups" => among_tickets(|sent| sent.header.group = 8),
        "shared-types" => around(sent(0x1004, 1, 1, read_u64)),
        "key-16-bit" => among_tickets(|sent| sent.body[1] = 1),
        "repeat-unanswered" => vec![ticket(1), ticket(1)],
        "long-memory" => vec![ticket(1), ticket(1).at(2 * SECOND)],
        "end-keeps-registers" => around(sent(END, 1, 0, "")),
        "end-clears-all" => around(sent(END, 1, 0, "").with(|sent| sent.header.group = 8)),
        "start-clears" => around(sent(START, 1, 0, "")),
        _ => return None,
    })
}
