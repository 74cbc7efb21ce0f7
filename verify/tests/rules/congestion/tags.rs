//! What a switch may do to a C-tag, and who answers for a malformed one.

use super::bench::*;
use crate::ccm_lab::*;
use sinckit_verify::Rule::*;
use sinckit_verify::Verdict;
use sinckit_wire::{CongestionMode, Role};

/// In a tag before the EtherType.
const KIND_AT: usize = 15;

fn outward(flags: u8, indicator: u8) -> Vec<u8> {
    tagged(untagged(OUTWARD), flags, indicator)
}

/// The tag is in an IPv4 option.
fn in_option(kind: u8, indicator: u8) -> Vec<u8> {
    let mut bytes = untagged(OUTWARD);
    bytes.splice(34..34, [0x1E, 8, 0, kind, 0, 0, 0, indicator]);
    (bytes[14], bytes[17]) = (0x47, bytes[17] + 8);
    bytes
}

fn turning(input: Vec<u8>, output: Vec<u8>) -> Run {
    Run::switch().gets(0, 1, input).sends(1, 2, output).clone()
}

#[test]
fn the_kind_of_indicator_is_kept() {
    turning(outward(0, 2), changed(outward(0, 1), KIND_AT, 2))
        .breaks(CcmFormat, "one kind of AR indicator: ccm.tag.kind is 2, expected 1");
}

#[test]
fn a_tag_that_was_made_unreadable_is_malformed_and_not_also_removed() {
    turning(in_option(1, 2), in_option(1, 1)).keeps(CcmTagKept);
    turning(in_option(1, 2), in_option(9, 1)).breaks(CcmFormat, "kind is 9");
}

#[test]
fn a_tag_of_unknown_kind_may_be_forwarded_but_not_made() {
    let garbled = changed(outward(0, 2), KIND_AT, 9);
    turning(garbled.clone(), garbled.clone()).forwards(9, INWARD, false, 0).passes();
    turning(outward(0, 2), garbled).breaks(CcmFormat, "kind is 9");
}

#[test]
fn a_second_tag_needs_a_tunnel() {
    turning(outward(0, 2), tagged(outward(0, 2), 0, 1)).breaks(CcmFormat, "more than one C-tag");
    let vxlan = [&[8, 0, 0, 0, 0, 0, 1, 0][..], &outward(0, 0)].concat();
    let tunnelled = tagged(udp(OUTWARD, 4789, &vxlan), 0, 0);
    let report = Tap::bare(Role::Switch).sees(0, tunnelled).report();
    assert_eq!((report.verdict, report.rule(CcmFormat).checked), (Verdict::Pass, 1));
}

#[test]
fn a_tag_is_short_if_the_frame_ends_in_it_but_not_if_the_capture_does() {
    let mut run = turning(outward(0, 2), outward(0, 1)[..18].to_vec());
    run.breaks(CcmFormat, "needs 8 bytes");
    run.sides[1][0].wire_len = 150;
    let report = run.report();
    assert_eq!((report.verdict, found(&report)), (Verdict::Inconclusive, vec![]));
}

#[test]
fn a_notification_needs_a_right_checksum() {
    let sound = notice(RELEASE, [DEVICE, BESIDE], OUTWARD);
    let mut run = turning(outward(0, 2), outward(0, 1));
    run.sends(9, 1, changed(sound.clone(), 41, !sound[41]));
    run.breaks(CcmFormat, "the notification's udp.checksum is wrong");
}

#[test]
fn a_switch_need_not_understand_a_tag_with_reserved_bits() {
    for output in [outward(0x80, 2), outward(0x81, 1), untagged(OUTWARD)] {
        turning(outward(0x80, 2), output).passes();
    }
}

#[test]
fn a_flaw_behind_a_sound_tag_excuses_no_wrong_indicator() {
    let bytes = tagged(junk(BESIDE), 0, 2);
    turning(bytes.clone(), bytes).breaks(CcmArIndicator, "ccm.tag.ar_id is 2, expected 1");
}

#[test]
fn a_switch_without_an_id_must_write_something_new() {
    let writing = |indicator| {
        let mut run = turning(outward(0, 2), outward(0, indicator));
        run.setup.topology.nodes.get_mut("device").unwrap().id = None;
        run
    };
    writing(77).keeps(CcmArIndicator);
    writing(2).breaks(CcmArIndicator, "ccm.tag.ar_id is 2, expected its own");
    writing(0).breaks(CcmArIndicator, "ccm.tag.ar_id is 0, expected its own");
}

#[test]
fn a_path_that_came_back_may_go_unused_for_slack() {
    turns(CcmArIndicator, "has 2 paths", [SLACK, SLACK + 1], |later| {
        let mut run = Run::switch();
        run.gets(1000 + later, 1, outward(0, 2)).sends(1001 + later, 2, outward(0, 2));
        run.mended(SECOND_PATH, 1000)
    });
}

#[test]
fn on_a_single_path_another_indicator_can_only_be_that_of_a_twin() {
    let leaving = |inputs: &[u8], output| {
        let (mut run, packet) = (Run::switch(), |id| tagged(untagged(INWARD), 0, id));
        for &indicator in inputs {
            run.gets(0, 1, packet(indicator));
        }
        run.sends(1, 0, packet(output)).clone()
    };
    leaving(&[2, 3], 3).keeps(CcmArIndicator);
    leaving(&[2], 3).breaks(CcmArIndicator, "ccm.tag.ar_id is 3, expected 2");
    leaving(&[2, 3], 1).breaks(CcmArIndicator, "ccm.tag.ar_id is 1, expected 2");
}

#[test]
fn in_another_mode_only_the_tag_is_judged() {
    let mut run = turning(outward(0, 2), outward(0, 2));
    run.setup.congestion.mode = CongestionMode::Ecmp;
    run.keeps(CcmTagKept);
    let [limit] = &run.report().not_judged[..] else { panic!("not one limit") };
    assert_eq!(limit.reason, "the setup's `congestion.mode` is ecmp, not coordinated");
}

#[test]
fn an_option_that_was_made_too_long_is_malformed() {
    turning(in_option(1, 2), changed(in_option(1, 1), 35, 12)).breaks(CcmFormat, "12");
}

#[test]
fn a_tagged_notification_that_was_damaged_in_transit_is_malformed() {
    let sound = notice(RELEASE, [SIDE, FAR], (FAR, NEAR, 1));
    let damaged = changed(sound.clone(), 41, !sound[41]);
    turning(tagged(sound, 0, 2), tagged(damaged, 0, 1)).breaks(CcmFormat, "udp.checksum is wrong");
}
