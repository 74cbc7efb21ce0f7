//! The format of one datagram of reports.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Level;
use sinckit_verify::Rule::*;
use sinckit_wire::Role;

const GROUP: &[u8] = &[0x20, 0, 0, 1, 0, 0, 0, 7];

fn alone(frame: Bytes) -> Run {
    Run::device(Role::IntSink, "").sends(frame)
}

/// A report with RepMdBits, a domain and DSMdBits, and these words of metadata.
fn with_items(flags: u8, bits: [u16; 3], words: &[u32], packet: &[u8]) -> Bytes {
    let bits = bits.into_iter().chain([0]).flat_map(u16::to_be_bytes);
    let main: Bytes = bits.chain(words.iter().flat_map(|word| word.to_be_bytes())).collect();
    report_of(1, [0x14, flags], &main, &packet[14..])
}

#[test]
fn a_header_that_is_not_whole_breaks_the_rule_of_its_place() {
    let one = &report(1, &plain())[42..];
    for (parts, rule) in [
        (&[GROUP, &[0x14, 0]][..], ReportHeader),
        (&[one, &[0x14, 0]], ReportLength),
        (&[GROUP, &[0x14, 1, 0, 0x20], &[0; 4]], ReportType),
        (&[GROUP, &[0x01, 0xFF, 0, 0x20], &[0, 254, 0, 0], &[0; 1016], &[0; 2]], ReportInner),
        (&[&[0x01, 0x20], &[0; 10], &[0; 8]], ReportOldHeader),
        (&[GROUP, &[0x04, 5, 0, 0x20], &[0x75; 20]], ReportInner),
    ] {
        alone(datagram(parts)).breaks_all(&[rule]);
    }
    // A packet that came too short is quoted as it is.
    alone(report(1, &ip(17, &[&[0; 4]]))).keeps(ReportHeader);
    alone(report(1, &udp(6081, &[&[0x40; 8]]))).keeps(ReportInner);
}

#[test]
fn a_wrong_length_or_type_breaks_the_rule_of_its_header() {
    let (packet, zero) = (plain(), [0x04, 0, 0, 0x20]);
    let of = |header: &[u8], more: &[u8]| alone(datagram(&[GROUP, header, &packet[14..], more]));
    of(&zero, &[]).breaks(ReportLength, "Report Length is 0, and 76 bytes follow");
    of(&zero, &[0]).breaks(ReportLength, "77 bytes follow, which are no whole number of words");
    of(&[0x04, 20, 0, 0x20], &[]).breaks(ReportLength, "makes 80 bytes, where 76 are possible");
    of(&[0x04, 19, 1, 0x20], &[]).breaks(ReportReserved, "has 1 words where its bits ask for 0");
    of(&[0x06, 19, 0, 0x20], &[]).breaks(ReportType, "type 6 is reserved");
    of(&[0x00, 19, 0, 0x20], &[]).breaks(ReportType, "InType is 0, and inner contents follow");
    of(&[0x20, 19, 0, 0x20], &[]).keeps(ReportType);
    of(&[0x02, 19, 0, 0x20], &[]).keeps(ReportType);
}

#[test]
fn the_packet_inside_starts_with_the_header_that_is_announced() {
    let (four, six) = (plain(), over_ipv6(plain()));
    let packets = [("Ethernet", &four[..88]), ("IPv4", &four[14..]), ("IPv6", &six[14..])];
    for (number, found) in [(0, 0), (1, 1), (2, 2), (1, 0), (2, 1), (1, 2)] {
        let (announced, (name, packet)) = (packets[usize::from(number)].0, packets[found]);
        let tlv = [&[(number + 1) << 4, packet.len() as u8 / 4, 0, 0], packet].concat();
        for frame in [
            report_of(1, [0x13 + number, 0x20], LATENCY, packet),
            report_of(1, [0x11, 0x20], LATENCY, &tlv),
            datagram(&[&[0x14, number << 5, 0, 0x40], &[0; 12], packet]),
        ] {
            let text = format!("announces an {announced} header, and an {name} header follows");
            match name == announced {
                true => alone(frame).keeps(ReportInner),
                false => alone(frame).breaks(ReportInner, &text),
            };
        }
    }
}

#[test]
fn each_version_has_f_for_a_packet_with_int() {
    let (int, text) = (v1(), "it quotes INT, and F is not set");
    alone(first_report(1, [0, 0x40], &int)).keeps(ReportTracked);
    alone(first_report(1, [1, 0xBF], &int)).breaks(ReportTracked, text);
    alone(oldest_report(1, 0, &[], &int)).keeps(ReportTracked);
    alone(oldest_report(1, 0, &[], &int).with(43, &[0xC0])).breaks(ReportTracked, text);
    alone(first_report(1, [0, 0x40], &int)).spares(ReportIntermediate);
    alone(first_report(1, [0, 0x40], &int)).spares(ReportHeader);
    let two = [&report(1, &plain())[42..], &report_of(1, [0x04, 0x40], &[], &int[14..])[50..]];
    alone(datagram(&two)).breaks(ReportTracked, text);
}

#[test]
fn an_item_of_all_ones_gets_a_note() {
    for (bits, words, count) in [
        ([0x2800, 0, 0], &[1, 2, ONES][..], 1),
        ([0x2001, 0, 0], &[1, ONES], 1),
        ([0x2800, 0, 0], &[1, 2, ONES - 1], 0),
        ([0x2000, 5, 0x8000], &[1, ONES], 0),
    ] {
        let report = alone(with_items(0xA0, bits, words, &plain())).keeps(ReportMdBits);
        assert_eq!(notes(&report, "an item of all ones").len(), count, "{words:?}");
    }
}

#[test]
fn a_report_has_only_the_items_that_are_asked_for() {
    let packet = Asking(2, 0xA000, 5, 0xC000).md(7, &[]);
    let of = |bits, words: &[u32]| alone(with_items(0x20, bits, words, &packet));
    of([0x2000, 5, 0x4000], &[1, 2]).keeps(ReportInstructions);
    of([0, 6, 0], &[]).keeps(ReportInstructions);
    of([0, 5, 0x2000], &[1]).breaks(ReportInstructions, "0x2000, and DS Instruction is 0xc000");
    of([0, 6, 0x4000], &[1]).breaks(ReportInstructions, "domain is 0x0006, expected 0x0005");
    let queue = |flags| with_items(flags, [0x1000, 0, 0], &[1], &plain());
    let report = Run::path("mode: xd").gets(queue(0x20));
    let report = report.breaks(ReportInstructions, "is 0x1000, and the instructions are 0xa000");
    assert_eq!(report.findings[0].level, Level::Profile);
    for (int, flags) in [("mode: xd", 0xA0), ("mode: xd", 0x60), ("mode: md", 0x20)] {
        Run::path(int).gets(queue(flags)).keeps(ReportInstructions);
    }
}

#[test]
fn source_inserted_items_are_reported_each_as_it_came() {
    let of = |asked, bits, words: &[u32]| {
        let inserted = if asked == 0x2000 { &[2, 3, 4][..] } else { &[1, 2, 3, 4] };
        let packet = Asking(0, 0xE000, 7, asked).mx(inserted);
        alone(with_items(0x20, [0x6000, 7, bits], &[&[8, 9], words].concat(), &packet))
    };
    of(0xA000, 0xA000, &[1, 2, 3, 4]).keeps(ReportSourceData);
    of(0xA000, 0x8000, &[1]).keeps(ReportSourceData);
    of(0xA000, 0x2000, &[2, 3, 4]).keeps(ReportSourceData);
    of(0x2000, 0x2000, &[2, 3, 4]).keeps(ReportSourceData);
    of(0x2000, 0x2000, &[2, 3, 9]).breaks_all(&[ReportSourceData]);
    of(0xA000, 0x2000, &[1, 2, 3]).breaks(ReportSourceData, "metadata is not the packet's");
    of(0xA000, 0x2000, &[2, 3])
        .breaks(ReportSourceData, "stands for 3 source-inserted words, and the report has 2");
    // The profile does not say where the item of bit 1 ends.
    of(0x6000, 0x2000, &[7, 7, 7]).keeps(ReportSourceData);
    of(0x6000, 0x4000, &[7]).spares(ReportSourceData);
    let other = |packet: Bytes| alone(with_items(0x20, [0, 7, 0], &[], &packet));
    other(Asking(2, 0xA000, 7, 0x8000).md(7, &[1])).spares(ReportSourceData);
    other(Asking(0, 0xA000, 7, 0).mx(&[])).spares(ReportSourceData);
}

#[test]
fn a_checksum_that_was_not_captured_is_not_judged() {
    alone(report(1, &plain())).snapped(130).spares(ReportChecksum);
}
