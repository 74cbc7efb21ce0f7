//! The node that removes INT, and the packet that must come through.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Role;

#[test]
fn a_sink_leaves_no_part_of_its_int_and_all_of_anothers() {
    let (int, part) = (stack(&[1], 7), "it left the sink with a part of its INT");
    sink("", probed(&int), plain()).keeps(IntSinkRestores);
    sink("", probed(&int), udp(9, &[&MARKER, PAYLOAD])).breaks(IntSinkRestores, part);
    let both = geneve(&[(1, &int), (2, &[5; 4])]);
    sink("", both.clone(), geneve(&[])).keeps(IntSinkRestores);
    sink("", both, geneve(&[(2, &[5; 4])])).breaks(IntSinkRestores, part);
    for inner in [md(&[5], 7), probed(&stack(&[5], 7))] {
        sink("", in_gre(&int, &inner), inner).keeps(IntSinkRestores);
    }
}

#[test]
fn a_sink_forwards_no_copy() {
    let clone = || flagged(md(&[1], 7), D);
    let forwarded = |flag| format!("it has {flag} set, and the sink forwarded it");
    sink("", clone(), clone()).breaks(IntSinkDiscards, &forwarded("D"));
    sink("", v1().with(HEADER, &[0x12]), plain()).breaks(IntSinkDiscards, &forwarded("C"));
    // The output may be that of the clone's twin.
    sink("", clone(), plain()).with_drops().doubts(IntSinkDiscards);
    path([clone(), plain()]).spares(IntSinkDiscards);
    sink("", clone(), clone()).with_drops().breaks_all(&[IntSinkDiscards]);
    sink("", md(&[1], 7), udp(8, &[PAYLOAD])).with_drops().breaks_all(&[IntSinkRestores]);
}

#[test]
fn what_differs_from_the_hosts_packet_is_named() {
    let int = stack(&[1], 7);
    let (segment, other) = (tcp(0, &[]), ip(1, &[PAYLOAD]));
    let by_port = v05().with(PORT, &[0x81, 0x62]);
    sink("", by_port.clone(), plain()).keeps(IntSinkRestores);
    for (came, left, words) in [
        (behind_udp(&int, &other), ip(2, &[PAYLOAD]), "the IP protocol is 2, expected 1"),
        (
            behind_udp(&int, &segment),
            mended(segment.raw(PORT, &[0, 8])),
            "tcp.dstport is 8, expected 9",
        ),
        (by_port, udp(33122, &[PAYLOAD]), "udp.dstport is 33122, expected 9"),
        (md(&[1], 7), sized(plain(), 80), "the payload's length is 52, expected 48"),
        (md(&[1], 7), plain().with(89, b"a"), "byte 47 of the payload is 0x61, expected 0x65"),
    ] {
        sink("", came, left).breaks(IntSinkRestores, words);
    }
    source("", plain(), md(&[1], 7).with(SHIM + 3, &[8]))
        .breaks(IntUnchanged, "10.0.0.1:5000 to 10.0.0.2:9: p4int.shim.port is 8, expected 9");
    source("", plain(), v1().with(PORT, &[0, 8]))
        .breaks(IntUnchanged, "udp.dstport is 8, expected 9");
}

#[test]
fn the_tcp_header_and_its_options_come_through() {
    let (int, options) = (shimmed(&stack(&[1], 7)), [1; 12]);
    for came in [marked_tcp(3, &[&int, &options]), marked_tcp(3, &[&options, &int])] {
        sink("", came.clone(), tcp(3, &[&options])).keeps(IntSinkRestores);
        for at in [48, 53, 54] {
            sink("", came.clone(), mended(tcp(3, &[&options]).raw(at, &[9])))
                .breaks(IntSinkRestores, "the TCP header is different, expected the same");
        }
    }
}

#[test]
fn roce_marks_padding_and_what_was_not_captured_are_no_difference() {
    let roce = || udp(4791, &[&[4, 0, 0xFF, 0xFF, 0, 0, 0, 1, 0, 0, 0, 1], PAYLOAD, &[0; 4]]);
    let came = || udp(33122, &[&[0x14, 5, 0x12, 0xB7], &stack(&[1], 7), &roce()[42..]]);
    sink("", came(), roce().with(46, &[0x80])).keeps(IntSinkRestores);
    sink("", came(), roce().with(101, b"a"))
        .breaks(IntSinkRestores, "byte 59 of the payload is 0x61, expected 0x65");
    let padded = |frame: Bytes, byte| [frame, vec![byte; 4]].concat();
    sink("", padded(md(&[1], 7), 1), padded(plain(), 2)).keeps(IntSinkRestores);
    sink("", md(&[1], 7), plain()).snapped(80).keeps(IntSinkRestores);
}

#[test]
fn along_a_path_a_tunnel_may_end_and_the_restored_packets_are_counted() {
    path([gre(0x10, 0x0800), plain()]).spares(IntSinkGre);
    let journey = |flow, last| [plain(), md(&[1], 7), last].map(|frame| of_flow(frame, flow));
    let run = path(journey(1, plain())).along(0, journey(2, plain()));
    let run = run.along(0, journey(3, udp(8, &[PAYLOAD]))).along(1, [md(&[1], 7), plain()]);
    let note = "restored after the sink, as before the source: 2 packets";
    assert_eq!(notes(&run.breaks_all(&[IntSinkRestores]), "restored"), [note]);
    assert_eq!(notes(&path([md(&[1], 7), plain()]).is_clean(), "restored"), [""; 0]);
}

#[test]
fn in_a_fabric_the_setup_says_who_is_the_sink() {
    let journey = [plain(), md(&[1], 7), md(&[2, 1], 6), plain()];
    let report = Run::line("hops: 8").along(0, journey.clone()).keeps(IntSinkRestores);
    assert_eq!([IntLost, IntFragment].map(|rule| report.rule(rule).checked), [3, 2]);
    Run::line("hops: 8").playing(Role::IntTransit).along(0, journey).keeps(IntPush);
    let early = |int| Run::line(int).along(1, [md(&[1], 7), plain()]);
    early("sinks: [s2]").keeps(IntSinkRestores);
    let report = early("hops: 8").breaks(IntUnchanged, "and the node is not its sink");
    assert_eq!((report.findings[0].node.as_deref(), named(&report)), (Some("s2"), vec![2, 1]));
}

#[test]
fn a_sink_is_held_to_discard_a_payload_that_can_be_told_again() {
    let payload = |number, len| vec![number; len];
    let came =
        |payload: &[u8]| ip(47, &[&[0, 0, 0x88, 0xB5, 0x18, 5, 0, 4], &stack(&[1], 7), payload]);
    let forwarding = |role, len| {
        let inputs = [1, 2].map(|number| came(&payload(number, len)));
        Run::device(role, "")
            .all_on(0, inputs)
            .sends([&[2; 12][..], &[0, 4], &payload(1, len)].concat())
    };
    let report = forwarding(Role::IntSink, 20).breaks(IntGreProtocol, "and the sink forwarded it");
    assert_eq!(named(&report), [3, 1]);
    forwarding(Role::IntSink, 19).spares(IntGreProtocol);
    forwarding(Role::IntTransit, 20).spares(IntGreProtocol);
}
