//! What one packet with INT shows.

use crate::int_lab::*;
use proptest::prelude::*;
use sinckit_verify::Rule::{self, *};
use sinckit_verify::Verdict;
use sinckit_wire::Role;

/// `bad` is seen beside `good`, so that the capture is known to have INT.
#[track_caller]
fn tells(rule: Rule, good: Bytes, bad: Bytes, words: &str) {
    seen(std::slice::from_ref(&good)).keeps(rule);
    seen(&[good, bad]).breaks(rule, words);
}

#[test]
fn the_type_and_the_version_are_known() {
    tells(IntType, md(&[1], 7), md(&[1], 7).with(SHIM, &[0x44]), "p4int.shim.type is 4");
    tells(IntType, mx(&[]), md(&[1], 7).with(SHIM, &[0x34]), "before a header of INT-MD");
    let (int, other) = (stack(&[1], 7), [0; 4]);
    tells(IntType, geneve(&[(1, &int), (2, &other)]), geneve(&[(1, &int)]).with(52, &[9]), "is 9");
    tells(IntVersion, md(&[1], 7), md(&[1], 7).with(HEADER, &[0x30]), "p4int.version is 3");
    tells(IntVersion, v1(), v1().with(HEADER, &[0]), "p4int.version is 0, expected 1");
}

#[test]
fn other_traffic_may_have_the_port_or_the_dscp() {
    let others = [udp(33122, &[PAYLOAD]), by_dscp(&[0x44; 4])];
    seen(&[&[md(&[1], 7)], &others[..]].concat()).keeps(IntType);
    // These pass for a destination header and for a report, but nothing else speaks of INT.
    let report = seen(&[udp(33122, &[&[0x20, 0xFF], PAYLOAD]), udp(32766, &[&[0x21], PAYLOAD])]).0;
    assert_eq!((report.verdict, report.findings), (Verdict::Inconclusive, Vec::new()));
}

#[test]
fn the_lengths_agree() {
    tells(IntLength, md(&[], 7), md(&[], 7).with(SHIM + 1, &[2]), "too short");
    tells(IntLength, md(&[1], 7), md(&[1], 7).with(SHIM + 1, &[99]), "makes 400 bytes");
    tells(IntLength, md(&[1], 7), md(&[1], 7).with(38, &[0, 56]), "udp.length is 56");
    tells(IntLength, md(&[1], 7), md(&[1], 7).with(16, &[1, 0]), "a length of 256 bytes");
    let good = md(&[2, 1], 6);
    tells(IntStack, good.clone(), good.with(SHIM + 1, &[8]), "as if it counted the shim");
    tells(IntMxLength, mx(&[]), mx(&[]).with(SHIM + 1, &[4]), "is 4, expected 3");
    tells(IntMxLength, mx(&[7; 8]), mx(&[7; 12]), "is 6, expected 5");
    tells(IntHopLength, md(&[], 7), md(&[], 7).with(HEADER + 2, &[3]), "is 3, expected 2");
}

#[test]
fn a_domain_may_add_words() {
    let of = |domain: [u8; 2], hop_words| {
        let int = [stack(&[1], 7), vec![9; 4]].concat();
        carrying(1, &int)
            .with(HEADER + 2, &[hop_words])
            .with(HEADER + 6, &[domain[0], domain[1], 0x80])
    };
    seen(&[of([0, 5], 3)]).keeps(IntHopLength);
    seen(&[of([0, 5], 2)]).lacks(IntStack, "domain 0x0005");
    seen(&[md(&[], 1), of([0x54, 0x53], 2)]).breaks(IntStack, "3 words");
}

#[test]
fn the_signal_and_the_shim_agree() {
    let int = [&[0x10, 5, 0, 0][..], &stack(&[1], 7)].concat();
    tells(IntNpt, by_dscp(&int), by_dscp(&int).with(SHIM, &[0x14]), "NPT is 1");
    tells(IntNpt, by_dscp(&int).with(PORT, &[0x81, 0x62]), udp(33122, &[&int]), "NPT is 0");
    let probe = udp(9, &[&MARKER, &int, PAYLOAD]);
    tells(IntOneSignal, probe.clone(), probe.with(TOS, &[0x5C]), "DSCP and a probe marker");
    let saved = by_dscp(&int).with(SHIM + 3, &[0x28]);
    tells(IntShimReserved, saved, by_dscp(&int).with(SHIM + 2, &[0x28]), "0x00002800");
}

#[test]
fn reserved_bits_are_zero() {
    let flagged = md(&[1], 0).with(HEADER, &[0x2E]).with(HEADER + 10, &[0xFF]);
    tells(IntReserved, flagged, md(&[1], 7).with(HEADER, &[0x21]), "reserved bits");
    tells(IntReserved, mx(&[]), mx(&[]).with(HEADER + 5, &[1]), "instructions 0x0001");
    tells(IntReserved, mx(&[7; 8]), mx(&[]).with(HEADER + 8, &[1]), "in domain 0");
    tells(IntV1Reserved, v1().with(HEADER, &[0x1C]), v1().with(HEADER + 7, &[1]), "reserved bits");
    tells(
        IntExceeded,
        md(&[1], 0).with(HEADER, &[0x24]),
        md(&[1], 3).with(HEADER, &[0x24]),
        "3 more",
    );
}

#[test]
fn each_tunnel_has_its_own_demands() {
    tells(IntGpe, gpe(0x0C, 3), gpe(0x08, 3), "without P");
    tells(IntGpe, gpe(0x0D, 3), gpe(0x0C, 0x82), "next protocol is 130");
    tells(
        IntGeneve,
        geneve(&[(1, &stack(&[1], 13))]),
        geneve(&[(1, &stack(&[1], 14))]),
        "33 words",
    );
    tells(IntGreProtocol, gre(0x18, 0x0800), gre(0x18, 4), "no EtherType");
}

#[test]
fn checksums_are_right_or_absent() {
    let good = md(&[1], 7);
    tells(
        IntChecksum,
        good.clone().raw(CHECKSUM, &[0, 0]),
        good.clone().raw(CHECKSUM, &[1, 2]),
        "is 0x0102",
    );
    seen(&[good.clone(), v05().raw(CHECKSUM, &[1, 2])]).keeps(IntChecksum);
    tells(IntChecksum, good.clone(), good.raw(IP_CHECKSUM, &[0, 0]), "ip.checksum");
    tells(IntUdpHeader, added_udp(), added_udp().with(0, &[]), "udp.checksum");
    tells(IntUdpHeader, added_udp(), added_udp().raw(34, &[1, 1]), "udp.srcport is 257");
}

#[test]
fn a_node_twice_in_a_row_is_no_loop() {
    tells(IntNodeId, md(&[1, 2, 1], 5), md(&[2, 2, 1], 5), "node ID 2");
    assert!(seen(&[md(&[1, 2, 1], 5)]).0.notes.iter().any(|note| note.contains("a loop")));
}

#[test]
fn version_0_5_counts_and_has_a_tail() {
    tells(
        IntV05Counts,
        v05().with(HEADER + 2, &[1]),
        v05().with(HEADER + 2, &[0]),
        "above the Max",
    );
    tells(IntV05Counts, v05(), v05().with(HEADER + 3, &[2]), "2 hops of 1 words");
    tells(IntV05Tail, v05().with(38, &[0, 56]), v05().with(STACK, &[1]), "p4int.tail.proto is 1");
    tells(IntV05Tail, v05(), v05().with(STACK + 2, &[8]), "p4int.tail.port is 8");
}

#[test]
fn one_point_says_what_more_would_show() {
    let judged = seen(&[md(&[1], 7)]);
    judged.lacks(IntPush, "before and after a node");
    judged.lacks(IntLost, "--in, --out and --role");
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = include_str!("../../../docs/rules-int.md");
    for rule in Rule::ALL.iter().filter(|&&rule| rule >= IntType) {
        let row = format!("| `{rule}` | {} | {} |", rule.level(), rule.section());
        assert!(manual.contains(&row.replace("  ", " ")), "{rule}");
    }
}

fn specimens() -> Vec<Bytes> {
    let tcp = [0, 1, 0, 9, 0, 0, 0, 1, 0, 0, 0, 1, 0x60, 0x10, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1];
    let over_tcp = ip(6, &[&tcp, &[0x10, 5, 0, 0], &stack(&[1], 7), PAYLOAD]).with(TOS, &[0x5C]);
    let mut all = vec![plain(), md(&[2, 1], 6), mx(&[7; 8]), v1(), v05(), added_udp(), over_tcp];
    all.extend([gre(0x18, 0x0800), gpe(0x0C, 3), geneve(&[(1, &stack(&[1], 7))])]);
    let reports: Vec<Bytes> = all.iter().map(|packet| report(0, packet)).collect();
    let old = [0x14, 0x20, 0, 0x40, 0, 0, 0, 7, 0, 0, 0, 1, 0, 0, 0, 0];
    all.push(udp(32766, &[&old, &v1()[14..]]));
    [all, reports].concat()
}

proptest! {
    #[test]
    fn damage_and_cuts_never_stop_the_judge(
        [first, second] in [0..21usize, 0..21usize],
        edits in prop::collection::vec((14..130usize, any::<u8>()), 0..5),
        len in 30..250usize,
    ) {
        let all = specimens();
        let mut damaged = all[second].clone();
        edits.into_iter().for_each(|(at, byte)| damaged.get_mut(at).into_iter().for_each(|it| *it = byte));
        damaged.truncate(len);
        let frames = [all[first].clone(), damaged, all[second].clone()];
        for role in [Role::IntSource, Role::IntTransit, Role::IntSink] {
            for [input, output] in [[0, 1], [1, 2], [2, 1], [1, 1]].map(|pair| pair.map(|at| &frames[at..=at])) {
                let report = device(role, Some("mtu: 200, node_id: 1"), input, output).0;
                prop_assert_eq!(report.verdict == Verdict::Fail, !report.findings.is_empty());
            }
        }
        let report = at_points(&[&frames[..1], &frames[1..2], &frames[2..]]).0;
        prop_assert_eq!(report.verdict == Verdict::Fail, !report.findings.is_empty());
    }
}
