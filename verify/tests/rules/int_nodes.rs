//! What a packet shows before and after an INT node.

use crate::int_lab::*;
use sinckit_verify::Rule::*;
use sinckit_verify::{Level, Verdict};
use sinckit_wire::Role;

/// A packet of one hop has 100 bytes of IP, and each hop has 8.
const TIGHT: &str = "mtu: 107";

fn source(int: &str, input: Bytes, output: Bytes) -> Judged {
    device(Role::IntSource, Some(int), &[input], &[output])
}

fn transit(int: &str, input: Bytes, output: Bytes) -> Judged {
    device(Role::IntTransit, Some(int).filter(|int| !int.is_empty()), &[input], &[output])
}

fn sink(input: Bytes, output: Bytes) -> Judged {
    device(Role::IntSink, None, &[input], &[output])
}

fn flagged(frame: Bytes, flags: u8) -> Bytes {
    frame.with(HEADER, &[0x20 | flags])
}

const D: u8 = 8;
const E: u8 = 4;
const M: u8 = 2;

#[test]
fn a_source_does_what_the_setup_says() {
    source("", plain(), md(&[1], 7)).keeps(IntSource);
    source("watch: [dst_port: 8]", plain(), plain()).keeps(IntSource);
    source("", plain(), plain()).breaks(IntSource, "left without INT");
    source("watch: [dst_port: 8]", plain(), md(&[1], 7)).breaks(IntSource, "leaves it out");
    source("mode: mx", plain(), md(&[1], 7)).breaks(IntSource, "INT-MD, expected INT-MX");
    transit("", plain(), md(&[1], 7)).breaks(IntSource, "not its source");
    device(Role::IntSource, None, &[plain()], &[md(&[1], 7)]).lacks(IntSource, "--setup");
    assert_eq!(transit("", plain(), plain()).0.verdict, Verdict::Inconclusive);
}

#[test]
fn a_sample_is_near_its_share() {
    let numbered = |frame: Bytes, number: u8| {
        let at = frame.len() - PAYLOAD.len();
        frame.with(at, &[number])
    };
    let taking = |every: u8| {
        let inputs: Vec<_> = (0..99).map(|number| numbered(plain(), number)).collect();
        let sent = |number| if number % every == 0 { md(&[1], 7) } else { plain() };
        let outputs: Vec<_> = (0..99).map(|number| numbered(sent(number), number)).collect();
        device(Role::IntSource, Some("sample: 4"), &inputs, &outputs)
    };
    taking(3).keeps(IntSource);
    taking(1).breaks(IntSource, "99 of 99");
}

#[test]
fn a_source_starts_the_count_and_keeps_to_the_mtu() {
    source("", plain(), md(&[], 8)).keeps(IntHopCount);
    source("", plain(), md(&[1], 8)).breaks(IntHopCount, "is 8, expected 7");
    source("mtu: 99", plain(), flagged(md(&[], 8), M)).keeps(IntMtu);
    source("mtu: 91", plain(), plain()).keeps(IntMtu);
    source("mtu: 99", plain(), md(&[], 8)).breaks(IntMtu, "M is not set");
    source("mtu: 99", plain(), md(&[1], 7)).breaks(IntMtu, "100 bytes");
    source("mtu: 100", plain(), flagged(md(&[], 8), M)).breaks(IntMtu, "fits the MTU");
    source("hops: 1", plain(), flagged(md(&[1], 0), E)).breaks(IntExceeded, "left the source");
    let old = "version: 1.0, signal: dscp";
    let replica = source(old, plain(), v1().with(HEADER, &[0x12])).0;
    assert!(replica.findings.iter().any(|it| it.field.as_deref() == Some("p4int.c")));
}

#[test]
fn only_int_has_its_signal() {
    let (int, marked) = ("signal: dscp, watch: [dst_port: 8]", plain().with(TOS, &[0x5C]));
    source(int, marked.clone(), plain()).keeps(IntSignal);
    source(int, marked.clone(), marked.clone()).breaks(IntSignal, "INT's DSCP, and no INT");
    let both = md(&[1], 7).with(TOS, &[0x5C]);
    source("", marked, both.clone()).keeps(IntOneSignal);
    source("", plain(), both).breaks(IntOneSignal, "DSCP too");
    source("signal: probe", plain(), md(&[1], 7)).breaks(IntOneSignal, "expected probe marker");
}

#[test]
fn a_transit_node_pushes_one_hop_on_top() {
    let came = || md(&[1], 7);
    transit("node_id: 2", came(), md(&[2, 1], 6)).keeps(IntPush);
    transit("node_id: 3", came(), md(&[2, 1], 6)).breaks(IntNodeId, "is 2, expected 3");
    transit("", came(), md(&[3, 2, 1], 5)).breaks(IntPush, "2 hops");
    transit("", came(), md(&[1, 2], 6)).breaks(IntPush, "behind the older");
    transit("", came(), md(&[2, 1], 7)).breaks(IntHopCount, "not counted");
    let idle = transit("", came(), came());
    idle.breaks(IntPush, "no hop was pushed");
    assert_eq!(idle.0.findings[0].level, Level::Profile);
    let full = || md(&(1..=126).collect::<Vec<_>>(), 9);
    transit("", full(), full()).keeps(IntPush);
    transit("", mx(&[]), mx(&[]).with(HEADER + 10, &[1])).keeps(IntUnchanged);
}

#[test]
fn e_is_set_by_who_finds_no_hop_left() {
    transit("", md(&[1], 0), flagged(md(&[1], 0), E)).keeps(IntExceeded);
    transit("", md(&[1], 1), md(&[2, 1], 0)).keeps(IntExceeded);
    transit("", md(&[1], 0), md(&[1], 0)).breaks(IntExceeded, "E is not set");
    transit("", md(&[1], 1), flagged(md(&[2, 1], 0), E)).breaks(IntExceeded, "1 hops left");
    transit("", md(&[1], 0), md(&[2, 1], 0)).breaks(IntExceeded, "allowed 0");
}

#[test]
fn at_the_mtu_a_node_sets_m_or_reports_the_stack() {
    let came = || md(&[1], 7);
    transit(TIGHT, came(), flagged(came(), M)).keeps(IntMtu);
    transit(TIGHT, came(), came()).breaks(IntMtu, "M is not set");
    transit(TIGHT, came(), md(&[2, 1], 6)).breaks(IntMtu, "108 bytes");
    transit("mtu: 108", came(), flagged(came(), M)).breaks(IntMtu, "fits the MTU");
    transit("", came(), flagged(came(), M)).lacks(IntMtu, "`int.mtu`");
    transit("", flagged(came(), M), md(&[2, 1], 6)).breaks(IntMtu, "M was cleared");

    let intermediate = report_of(0, [0x04, 0x30], &[], &came()[14..]);
    let restarting = |outputs: &[Bytes]| {
        let int = "mtu: 107, reports: {collector: 10.0.0.2}";
        device(Role::IntTransit, Some(int), &[came()], outputs)
    };
    restarting(&[intermediate.clone(), md(&[2], 6)]).keeps(ReportIntermediate);
    restarting(&[md(&[2], 6)]).breaks(ReportMissing, "got no report");
    restarting(&[intermediate, flagged(came(), M)]).breaks(ReportIntermediate, "no stack off");
}

#[test]
fn nothing_is_fragmented_for_int() {
    let pieces = |frame: Bytes| {
        let front = ip(17, &[&frame[34..114]]).with(20, &[0x20, 0]);
        [front, ip(17, &[&frame[114..]]).with(20, &[0, 10])]
    };
    let fragmenting = |input: Bytes| {
        device(
            Role::IntTransit,
            Some(TIGHT),
            &[input, mx(&[])],
            &[&pieces(md(&[2, 1], 6))[..], &[mx(&[])]].concat(),
        )
    };
    fragmenting(md(&[1], 7)).breaks(IntFragment, "100 bytes would have fitted");
    fragmenting(md(&[2, 1], 6)).keeps(IntFragment);
}

#[test]
fn what_a_node_does_not_know_is_all_ones() {
    let reserved = |frame: Bytes| frame.with(HEADER + 4, &[0x80, 0x40]);
    let (came, left) = (|| reserved(md(&[1], 7)), || reserved(md(&[2, 1], 6)));
    transit("", came(), left().with(STACK + 4, &[0xFF; 4])).keeps(IntPadding);
    transit("", came(), came()).keeps(IntPush);
    transit("", came(), left()).breaks(IntPadding, "reserved instructions");
    let foreign = |frame: Bytes| frame.with(HEADER + 4, &[0x80, 0, 0, 5, 0x80]);
    let (came, left) = (|| foreign(md(&[1], 7)), || foreign(md(&[2, 1], 6)));
    transit("hops: 8", came(), left()).breaks(IntPadding, "domain 0x0005");
    transit("", came(), left()).lacks(IntPadding, "--setup");
}

#[test]
fn a_checksum_is_updated_and_not_made_anew() {
    let summed = |frame: Bytes, sum: u16| frame.raw(CHECKSUM, &sum.to_be_bytes());
    let (came, left) = (|| md(&[1], 7), || md(&[2, 1], 6));
    transit("", summed(came(), 0), summed(left(), 0)).keeps(IntChecksumUpdate);
    transit("", summed(came(), 0), left()).breaks(IntChecksumUpdate, "came without one");
    transit("", summed(came(), 1), summed(left(), 2)).keeps(IntBadChecksum);
    transit("", summed(came(), 1), left()).breaks(IntBadChecksum, "hides the damage");
    transit("", came(), left().raw(CHECKSUM, &came()[CHECKSUM..SHIM])).breaks(IntChecksum, "stale");
    let asking = |frame: Bytes| frame.with(HEADER + 4, &[0x80, 1]);
    transit("", asking(came()), asking(left()).with(STACK + 4, &[0xFF; 4]))
        .keeps(IntChecksumUpdate);
    transit("", asking(came()), asking(left())).breaks(IntChecksumUpdate, "not all ones");
}

#[test]
fn all_else_is_kept() {
    let changing = |at, bytes| transit("", md(&[1], 7), md(&[2, 1], 6).with(at, bytes));
    changing(TTL, &[9]).keeps(IntUnchanged);
    changing(HEADER + 10, &[0xFF]).keeps(IntUnchanged);
    changing(HEADER + 4, &[0xC0]).breaks(IntUnchanged, "p4int.bitmap is 0xc000");
    changing(HEADER, &[0x28]).breaks(IntUnchanged, "p4int.d is 1");
    changing(STACK + 15, &[9]).breaks(IntUnchanged, "older hops");
    changing(SHIM + 3, &[8]).breaks(IntUnchanged, "saves for the sink");
    changing(STACK + 16, &[0]).breaks(IntUnchanged, "another payload");
    changing(STACK + 63, &[0]).breaks(IntUnchanged, "byte 47 of the payload");
    transit("", md(&[1], 7), plain()).breaks(IntUnchanged, "not its sink");
    transit("", mx(&[7; 8]), mx(&[8; 8])).breaks(IntUnchanged, "source-inserted");
    let with = |nodes, left, other| geneve(&[(1, &stack(nodes, left)), (2, &[other; 4])]);
    transit("", with(&[1], 7, 5), with(&[2, 1], 6, 6)).breaks(IntUnchanged, "destination header");
}

#[test]
fn a_flaw_that_came_in_is_not_the_nodes() {
    let flawed = |frame: Bytes| frame.with(HEADER, &[0x21]);
    transit("", flawed(md(&[1], 7)), flawed(md(&[2, 1], 6))).keeps(IntPush);
    transit("", md(&[1], 7), flawed(md(&[2, 1], 6))).breaks(IntReserved, "reserved bits");
}

#[test]
fn packets_that_look_alike_are_still_held_to_the_format() {
    let (came, flawed) = (md(&[1], 7), md(&[2, 1], 6).with(HEADER, &[0x21]));
    let outputs = [flawed, md(&[2, 1], 6)];
    device(Role::IntTransit, None, &[came.clone(), came], &outputs).breaks(IntReserved, "bits");
}

#[test]
fn a_sink_discards_what_follows_an_unknown_protocol() {
    let delivered = plain().raw(12, &[0, 4]);
    let inputs = [gre(0x18, 4), mx(&[])];
    device(Role::IntSink, None, &inputs, &[plain()]).keeps(IntGreProtocol);
    device(Role::IntSink, None, &inputs, &[delivered, plain()]).breaks(IntGreProtocol, "forwarded");
}

#[test]
fn a_sink_restores_the_packet() {
    for came in [md(&[1], 7), mx(&[]), v1(), v05(), added_udp()] {
        sink(came.clone(), plain()).keeps(IntSinkRestores);
        sink(came.clone(), came.clone()).breaks(IntSinkRestores, "with its INT");
        sink(came, plain().raw(CHECKSUM, &[1, 2]))
            .breaks(IntSinkRestores, "udp.checksum is 0x0102");
    }
    sink(v1(), plain().with(TOS, &[0x5C])).keeps(IntSinkRestores);
    sink(md(&[1], 7), udp(33122, &[PAYLOAD])).breaks(IntSinkRestores, "udp.dstport is 33122");
    sink(md(&[1], 7).raw(CHECKSUM, &[1, 2]), plain().raw(CHECKSUM, &[3, 4])).keeps(IntSinkRestores);
}

#[test]
fn a_sink_discards_a_clone_and_forwards_its_twin() {
    let inputs = [flagged(md(&[1], 7), D), plain()];
    device(Role::IntSink, None, &inputs, &[plain()]).keeps(IntSinkDiscards);
    device(Role::IntSink, None, &inputs, &[plain(), plain()]).breaks(IntSinkDiscards, "D set");
}

#[test]
fn a_sink_removes_just_the_tunnel_that_the_source_added() {
    let tunnelled = || ip(47, &[&[0, 0, 8, 0], &plain()[14..]]);
    sink(gre(0x18, 0x0800), plain()).keeps(IntSinkGre);
    sink(gre(0x10, 0x0800), tunnelled()).keeps(IntSinkGre);
    sink(gre(0x18, 0x0800), tunnelled()).breaks(IntSinkGre, "left on");
    sink(gre(0x10, 0x0800), plain()).breaks(IntSinkGre, "taken off");
}

#[test]
fn a_packet_is_lost_only_for_a_reason() {
    let losing = |lost: Bytes| {
        let other = || mx(&[]).with(34, &[1, 1]);
        device(Role::IntTransit, None, &[lost, other()], &[other()])
    };
    losing(md(&[1], 7)).breaks(IntLost, "did not come out");
    losing(md(&[1], 7).with(TTL, &[1])).keeps(IntLost);
    losing(md(&[1], 7).raw(IP_CHECKSUM, &[0, 0])).keeps(IntLost);
}

#[test]
fn along_a_path_a_flaw_counts_once_and_the_sink_is_held_to_the_original() {
    let stale = |frame: Bytes| frame.raw(CHECKSUM, &plain()[CHECKSUM..SHIM]);
    let path =
        |last: Bytes| at_points(&[&[plain()], &[stale(mx(&[]))], &[stale(mx(&[]))], &[last]]);
    let restored = path(plain());
    restored.breaks(IntChecksum, "stale");
    assert!(restored.0.notes.iter().any(|note| note.contains("restored after the sink")));
    let spoiled = path(plain().raw(CHECKSUM, &[1, 2])).0;
    assert_eq!(spoiled.rule(IntSinkRestores).violations, 1);
    at_points(&[&[md(&[1], 7)], &[md(&[3, 2, 1], 5)], &[md(&[5, 4], 3)]]).keeps(IntPush);
    at_points(&[&[md(&[1], 7)], &[md(&[3, 2, 1], 6)]]).breaks(IntHopCount, "is 6, expected 5");
}
