//! Who owes a report, and what settles it.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Role;

const MISSING: &str = "a packet from 10.0.0.1 to 10.0.0.2 got no report; it is this one, or an \
                       earlier one of the same hosts";
const NO_STACK: &str = "a report has I set, and its node took no stack off a packet in transit";

/// A sink that owes one report.
fn owing() -> Run {
    sink(COLLECTOR, md(&[1], 7), plain())
}

fn and_collector(int: &str) -> String {
    format!("{int}, {COLLECTOR}")
}

/// From an address of its own, so that it is no host's packet changed.
fn of_a_switch(report: Bytes) -> Bytes {
    report.with(29, &[77])
}

#[test]
fn the_mode_and_the_role_say_who_reports() {
    let at_s2 = |int, frame: Bytes| Run::line(&and_collector(int)).along(1, [frame.clone(), frame]);
    for (int, frame) in
        [("mode: xd", plain()), ("mode: mx", mx(&[])), ("sources: [s2], sinks: [s2]", plain())]
    {
        assert_eq!(named(&at_s2(int, frame).breaks(ReportMissing, MISSING)), [1]);
    }
    for (int, frame) in [
        ("mode: xd, sample: 2", plain()),
        ("mode: xd, watch: [dst_port: 8]", plain()),
        ("mode: xd, bystanders: [s2]", plain()),
        ("mode: mx, bystanders: [s2]", mx(&[])),
        ("sinks: [s2]", plain()),
    ] {
        at_s2(int, frame).spares(ReportMissing);
    }
    source(&and_collector("mode: mx"), plain(), mx(&[])).breaks(ReportMissing, MISSING);
    source(COLLECTOR, plain(), md(&[1], 7)).spares(ReportMissing);
    transit(COLLECTOR, md(&[1], 7), md(&[2, 1], 6)).spares(ReportMissing);
    Run::device(Role::IntSink, COLLECTOR)
        .gets(flagged(md(&[1], 7), D))
        .breaks(ReportMissing, MISSING);
    let nested = in_gre(&mx(&[])[HEADER..STACK], &mx(&[])).with(38, &[0x38]);
    source("", mx(&[]), nested.clone()).judged().lacks(ReportMissing, "collector");
    transit(COLLECTOR, nested.clone(), nested).breaks(ReportMissing, MISSING);
}

#[test]
fn a_report_stands_for_one_packet_of_the_hosts_that_it_quotes() {
    sink(COLLECTOR, over_ipv6(md(&[1], 7)), over_ipv6(plain()))
        .sends(report_of(1, [0x15, 0x20], LATENCY, &over_ipv6(plain())[14..]))
        .keeps(ReportMissing);
    owing().sends(report(1, &to_host(plain(), 3))).breaks(ReportMissing, MISSING);
    owing()
        .sends(report_of(1, [0x14, 0xA0], LATENCY, &plain()[14..]))
        .breaks(ReportMissing, MISSING);
    let packet = |flow| [md(&[1], 7), plain()].map(|frame| of_flow(frame, flow));
    // With no quote, it may be any packet's. It may also leave before the packet.
    for early in [report(1, &plain()), report_of(1, [0x10, 0x20], LATENCY, &[])] {
        let one = Run::device(Role::IntSink, COLLECTOR).sends(early).along(0, packet(1));
        one.keeps(ReportMissing);
        assert_eq!(named(&one.along(0, packet(2)).breaks(ReportMissing, MISSING)), [4]);
    }
}

#[test]
fn a_report_and_its_packet_are_at_most_three_seconds_apart() {
    let late = |delay: i64| owing().at(SECOND + delay).sends(report(1, &plain()));
    late(3 * SECOND).keeps(ReportMissing);
    late(3 * SECOND + 1).breaks(ReportMissing, MISSING);
    let early = |delay: i64| {
        let run = Run::device(Role::IntSink, COLLECTOR).sends(report(1, &plain()));
        run.at(SECOND + delay).along(0, [md(&[1], 7), plain()])
    };
    early(3 * SECOND).keeps(ReportMissing);
    early(3 * SECOND + 1).breaks(ReportMissing, MISSING);
}

#[test]
fn a_datagram_that_is_no_report_counts_only_on_its_way_to_the_collector() {
    let garbage = || datagram(&[&[0x30; 16]]);
    owing().sends(garbage()).breaks(ReportHeader, "with 0x30, and no whole header of any version");
    let headless = datagram(&[&[0x20, 0, 0, 1, 0, 0, 0, 7], &plain().raw(0, &[0x66])]);
    owing().sends(headless).breaks(ReportHeader, "with no individual report header");
    let over_tcp = mended(tcp(0, &[]).raw(PORT, &[0x7F, 0xFE]));
    for other in [to_host(garbage(), 3), garbage().with(PORT, &[0, 8]), over_tcp] {
        owing().sends(other).breaks(ReportMissing, MISSING);
    }
    owing().sends(report(1, &plain())).snapped(46).doubts(ReportMissing);
}

#[test]
fn a_burst_of_its_own_reports_may_have_filled_a_nodes_queue() {
    // Each has 142 bytes, and with the gap of a shortest frame holds the link for 2 microseconds.
    let of_a_drop = |number| {
        let frame = report_of(number, [0x14, 0xA0], LATENCY, &plain()[14..]);
        of_a_switch(frame).with(49, &[2]).with(TOS, &[48 << 2])
    };
    let bursting = |queue: u32, gap: i64| {
        let run = Run::line(&and_collector("mode: xd"));
        let run = run.with_setup(&format!("congestion: {{queue: {queue}}}"));
        let run = run.on(2, of_a_drop(1)).at(SECOND + gap).on(2, of_a_drop(2));
        run.along(1, [plain(), plain()])
    };
    bursting(568, 2000).spares(ReportMissing);
    bursting(569, 2000).breaks(ReportMissing, MISSING);
    bursting(568, 2001).breaks(ReportMissing, MISSING);
    owing().gets(pause()).spares(ReportMissing);
}

#[test]
fn i_is_set_only_by_a_node_that_may_have_taken_a_stack_off() {
    let intermediate = |packet: Bytes| of_a_switch(report_of(1, [0x04, 0x30], &[], &packet[14..]));
    let after = |run: Run| run.sends(intermediate(md(&[1], 7)));
    let (dying, garbled) =
        (|frame: Bytes| frame.with(TTL, &[1]), || md(&[1], 7).with(HEADER + 2, &[1]));
    let device = |role| Run::device(role, "");
    after(device(Role::IntTransit).gets(dying(md(&[1], 7)))).keeps(ReportIntermediate);
    after(transit("", garbled(), garbled())).keeps(ReportIntermediate);
    after(transit("", md(&[3, 2, 1], 5), md(&[2, 1], 5))).breaks_all(&[IntPush]);
    for run in [
        device(Role::IntSink).gets(dying(md(&[1], 7))),
        device(Role::IntTransit).gets(plain()),
        sink("", garbled(), plain()),
    ] {
        after(run).breaks(ReportIntermediate, NO_STACK);
    }
    after(device(Role::IntTransit)).with_drops().doubts(ReportIntermediate);
    device(Role::IntTransit).sends(intermediate(mx(&[]))).breaks(ReportIntermediate, "has INT-MX");
}

#[test]
fn each_version_has_the_node_id_in_its_own_place() {
    let id = [0, 0, 0, 7].repeat(4);
    for frame in [
        first_report(1, [0, 0x40], &plain()),
        oldest_report(1, 1, &id[..12], &plain()),
        oldest_report(1, 2, &id, &plain()),
    ] {
        let run = Run::device(Role::IntSink, "node_id: 8").sends(frame);
        run.breaks(ReportNodeId, "to 10.0.0.2: p4report.node_id is 7, expected 8");
    }
}

#[test]
fn a_flaw_in_a_quote_is_a_finding_unless_the_wire_has_shown_it() {
    let (reserved, good) = (|| md(&[1], 7).with(HEADER, &[0x21]), || md(&[1], 7));
    let quoting = |came, quoted: Bytes| sink("", came, plain()).sends(report(1, &quoted));
    quoting(good(), reserved())
        .breaks(IntReserved, "report: the header has the reserved bits 0x1000000");
    quoting(good(), reserved()).with_drops().doubts(IntReserved);
    quoting(reserved(), reserved()).keeps(ReportTracked);
    quoting(good().with(HEADER + 2, &[1]), reserved()).keeps(ReportTracked);
    path([report(1, &reserved())]).with_drops().breaks_all(&[IntReserved]);
    path([reserved(), report(1, &reserved())]).breaks_all(&[IntReserved]);
    let left = md(&[2, 1], 6).with(HEADER, &[0x21]);
    transit("", good(), left.clone()).sends(report(1, &left)).breaks_all(&[IntReserved]);

    let spoilt = || with_wrong_ip_checksum(good());
    quoting(spoilt(), spoilt()).keeps(ReportTracked);
    for came in [good(), summed(good(), 1), with_wrong_ip_checksum(plain())] {
        quoting(came, spoilt()).breaks(IntChecksum, &wrong_sum("ip", 1, &good(), IP_CHECKSUM));
    }
}
