//! Telemetry Reports.

use crate::int_lab::*;
use sinckit_verify::Rule::{self, *};
use sinckit_wire::Role;

const GROUP: usize = 42;
const FIRST: usize = 50;
const MAIN: usize = 54;

fn good() -> Bytes {
    report(1, &md(&[1], 7))
}

#[track_caller]
fn tells(rule: Rule, legal: Bytes, bad: Bytes, words: &str) {
    seen(&[legal]).keeps(rule);
    seen(&[report(0, &plain()), bad]).breaks(rule, words);
}

#[test]
fn a_datagram_has_a_group_header_and_whole_reports() {
    tells(ReportHeader, good(), good().with(GROUP, &[0x10]), "version is 1");
    tells(ReportHeader, good(), udp(32766, &[&good()[GROUP..FIRST]]), "individual report");
    let two = udp(32766, &[&good()[GROUP..], &good()[FIRST..]]);
    tells(ReportLength, two, good().with(FIRST + 1, &[0]), "Report Length is 0");
    let long = [&plain()[14..], &[0; 1001]].concat();
    let to_the_end = report_of(1, [0x14, 0x20], LATENCY, &long).with(FIRST + 1, &[0xFF]);
    tells(ReportLength, to_the_end, good().with(FIRST + 1, &[0xFF]), "makes 1020 bytes");
    let absent = good().raw(CHECKSUM, &[0, 0]);
    tells(ReportChecksum, absent, good().raw(IP_CHECKSUM, &[0, 0]), "ip.checksum is 0x0000");
}

#[test]
fn the_types_fit_the_contents() {
    let bare = report_of(1, [0x10, 0x20], LATENCY, &[]);
    tells(ReportType, bare, good().with(FIRST, &[0x10]), "InType is 0");
    tells(ReportType, good(), good().with(FIRST, &[0x34]), "type 3 is reserved");
    let of_frame = |types| report_of(1, [types, 0x20], LATENCY, &plain()[..88]);
    tells(ReportInner, of_frame(0x13), of_frame(0x14), "an Ethernet header follows");
    let tlv = |header: [u8; 4]| {
        report_of(1, [0x11, 0x20], LATENCY, &[&header[..], &plain()[14..]].concat())
    };
    tells(ReportInner, tlv([0x20, 19, 0, 0]), tlv([0x20, 20, 0, 0]), "makes 80 bytes");
    tells(ReportInner, tlv([0, 19, 0, 1]), tlv([0x40, 19, 0, 0]), "type 4");
    tells(ReportReserved, tlv([0, 19, 0, 1]), tlv([0x20, 19, 0, 1]), "template is 1");
    tells(ReportReserved, good(), good().with(FIRST + 3, &[0x21]), "reserved bits");
}

#[test]
fn the_metadata_is_what_its_bits_say() {
    let of = |main: &[u8]| report_of(1, [0x14, 0x20], main, &plain()[14..]);
    let with_domain = |domain, words: usize| {
        of(&[&[0, 0, 0, domain, 0x80, 0, 0, 0], &vec![1; 4 * words][..]].concat())
    };
    tells(ReportMdLength, with_domain(5, 2), with_domain(5, 0), "has 0 words");
    tells(ReportMdLength, of(LATENCY), of(LATENCY).with(MAIN, &[0x08]), "ask for 2");
    tells(ReportMdBits, with_domain(5, 1), with_domain(0, 1), "in domain 0");
    tells(ReportMdBits, good(), good().with(MAIN, &[0xA0]), "reserved bits");
}

#[test]
fn the_flags_and_the_items_go_with_the_packet() {
    let flagged = |packet: Bytes, flags| report(1, &packet).with(FIRST + 3, &[flags]);
    seen(&[good(), flagged(plain(), 0x40).with(GROUP + 3, &[2])]).keeps(ReportTracked);
    tells(ReportTracked, good(), flagged(md(&[1], 7), 0x40), "F is not set");
    tells(ReportIntermediate, flagged(md(&[1], 7), 0x30), flagged(mx(&[]), 0x30), "INT-MX");
    let queue = |flags| flagged(mx(&[]), flags).with(MAIN, &[0x10]);
    tells(ReportInstructions, queue(0x60), queue(0x20), "instructions are 0xa000");
    let reason = |flags| flagged(mx(&[]), flags).with(MAIN, &[0, 1]);
    tells(ReportInstructions, reason(0xA0), reason(0x20), "D is not set");
}

#[test]
fn source_inserted_metadata_is_reported_as_it_came() {
    let with = |bits: u8, data: &[u8]| {
        let main = [&[0, 0, 0x54, 0x53, bits, 0, 0, 0], data].concat();
        report_of(1, [0x14, 0x20], &main, &mx(&[7; 8])[14..])
    };
    tells(ReportSourceData, with(0x80, &[7; 8]), with(0x80, &[8; 8]), "not the packet's");
    tells(ReportSourceData, with(0, &[]), with(0x80, &[7; 4]), "stands for 2");
}

#[test]
fn an_old_header_names_what_follows() {
    let first = |start: [u8; 2], items: &[u8]| {
        udp(32766, &[&start, &[0, 0x40, 0, 0, 0, 8, 0, 0, 0, 1, 0, 0, 0, 0], items, &v1()[14..]])
    };
    tells(ReportOldHeader, first([0x15, 0x21], &[0; 4]), first([0x15, 0x20], &[0; 4]), "1 words");
    tells(ReportOldHeader, first([0x14, 0x20], &[]), first([0x14, 0x60], &[]), "type 3");
    let oldest = |next: u8, rest: &[u8]| udp(32766, &[&[next, 0x20], &[0; 10], rest]);
    tells(ReportOldHeader, oldest(0, &v05()), oldest(2, &[0; 8]), "needs 16 bytes");
}

#[test]
fn datagrams_are_numbered() {
    let numbered = |numbers: &[u8]| {
        let reports =
            numbers.iter().zip(1..).map(|(&number, node)| report(number, &md(&[node], 7)));
        reports.collect::<Vec<_>>()
    };
    let lossy = seen(&numbered(&[1, 3, 2, 6]));
    lossy.keeps(ReportSequence);
    assert!(lossy.0.notes.iter().any(|note| note.contains("2 datagrams")), "{:?}", lossy.0.notes);
    seen(&numbered(&[1, 1])).breaks(ReportSequence, "that of an earlier one");
    seen(&[good(), good(), report(2, &plain())]).keeps(ReportSequence);
    seen(&[good(), report(1, &plain()).with(GROUP + 1, &[0x40])]).keeps(ReportHeader);

    let with_ids = |ids: [u8; 2]| {
        let reports = numbered(&[1, 2]).into_iter().zip(ids);
        seen(&reports.map(|(report, id)| report.with(18, &[0, id, 0, 0])).collect::<Vec<_>>())
    };
    with_ids([4, 5]).keeps(ReportIpId);
    with_ids([4, 4]).breaks(ReportIpId, "IP ID 4");
}

#[test]
fn a_device_reports_each_packet_under_its_own_id() {
    let sink = |int: &str, reports: &[Bytes]| {
        device(Role::IntSink, Some(int), &[md(&[1], 7)], &[reports, &[plain()]].concat())
    };
    let collector = "reports: {collector: 10.0.0.2}";
    sink(collector, &[good()]).keeps(ReportMissing);
    sink(collector, &[]).breaks(ReportMissing, "from 10.0.0.1 to 10.0.0.2");
    sink(collector, &[good().with(GROUP, &[0x30])]).breaks(ReportHeader, "starts with 0x30");
    sink("", &[]).lacks(ReportMissing, "collector");
    sink("node_id: 7", &[good()]).keeps(ReportNodeId);
    sink("node_id: 8", &[good()]).breaks(ReportNodeId, "is 7, expected 8");
}

#[test]
fn the_int_in_a_report_is_judged_but_for_its_checksum() {
    let cut = report(1, &md(&[1], 7).raw(CHECKSUM, &[1, 2])[..66]);
    let wide = md(&[], 7).with(HEADER + 2, &[3]);
    tells(IntHopLength, cut, report(1, &wide), "the packet in a report");
    let outputs = [report(0, &wide), plain()];
    device(Role::IntSink, None, &[wide], &outputs).keeps(ReportHeader);
}
