//! The mistake that a register's wrong value is put down to.

use super::history::*;
use crate::lab::*;
use sinckit_verify::Level::{self, Must, Profile};
use sinckit_verify::Side;

/// Of the first finding on key 1 of group 7. An empty text stands for no cause.
#[track_caller]
fn check(start: i64, history: &str, cause: &str, level: Level) {
    let report = play(&holding(start), history);
    let finding = report.findings.iter().find(|it| it.message.starts_with("group 7, key 1:"));
    let found = finding.map(|it| (it.why.as_deref().unwrap_or_default(), it.level));
    assert_eq!(found, Some((cause, level)), "{history}");
}

#[test]
fn another_byte_order_or_overflow_rests_on_the_profile() {
    let swapped = "the value is byte-swapped, against the profile's byte order";
    check(0x0102_0304, "+1 0-1 =0x04030201", swapped, Profile);
    let adds = "it adds in the other byte order than the profile's";
    check(0xFF00_0000, "+0x01000000 0-1 =0xFF000000, +1 2-3 =0x00010000", adds, Profile);
    let saturated = "it saturated, but registers wrap";
    check(0xFFFF_FFF0, "+100 0-1 =0xFFFFFFF0, +1 2-3 =0xFFFFFFFF", saturated, Profile);
    check(0xFFFF_FFF0, "+100 0-1 =0xFFFFFFF0, +1 2-3 =1000", "", Must);
    check(50, "+100 0-1 =50, +1 2-3 =0xFFFFFFFF", "", Must);
    check(50, "+0 0-1 =50, +1 2-3 =0xFFFFFFFF", "", Must);
}

#[test]
fn a_zero_is_put_down_to_the_start_or_to_a_clearing() {
    check(50, "+1 0-1 =0", "it did not start with the setup's value", Must);
    check(50, "+1 0-1 =50, +1 2-3 =0", "the register was cleared", Must);
    check(0xFF, "+1 0-1 =0xFF, +1 2-3 =0", "the register was cleared", Must);
}

#[test]
fn lost_bits_are_named_only_where_they_explain_the_value() {
    let wide = |seen| format!("+0x300000005 0-1 =0 u64, +1 2-3 ={seen} u64");
    check(0, &wide(5), "only the low 32 bits were kept", Must);
    check(0, &wide(9), "", Must);
    check(50, "+1 0-1 =54", "bit 2 differs", Must);
    // No carry was due in either.
    check(0x30005, "+1 0-1 =0x30005, +1 2-3 =0x20006", "bit 16 differs", Must);
    check(0x10005, "+0x20000 0-1 =0x10005, +1 2-3 =0x20005", "bit 16 differs", Must);
    check(0xFFFF, "+2 0-1 =0xFFFF, +1 2-3 =77", "", Must);
}

#[test]
fn a_switch_that_returns_the_new_value_is_named_whatever_the_addends() {
    let new = "that is the value after the request, not the one before";
    check(50, "+10 0-1 =50, +3 2-3 =53", new, Must);
}

#[test]
fn a_request_that_was_served_after_a_later_one_is_named() {
    let follows = "it follows the request of source 2 (SeqNum 2), which went in only afterwards";
    check(50, "+1 0-1 =60, +10 2-3 =50", follows, Must);
    check(50, "+1 0-1 =60, +10 2-3 =50 k2", "", Must);
    check(50, "+1 0-1 =60, +11 2-3 =50", "", Must);
    check(50, "+1 0-1 =60, +11 2-3 =49", "", Must);
    // The second went in as the first came out, so only the third is later.
    let history = "+1 0-1 =60, +1 1-2 =61, +10 2-3 =50";
    check(50, history, &follows.replace('2', "3"), Must);
}

#[test]
fn registers_are_called_shared_only_if_each_takes_over_from_the_other() {
    for (other, with, level) in [
        ("k2", "key 2", Profile),
        ("u64", "the u64 register of that key", Profile),
        ("g8", "group 8", Must),
    ] {
        let history = format!("+1 0-1 =50, +9 2-3 =51 {other}, +1 4-5 =60");
        check(50, &history, &format!("the register seems to be shared with {with}"), level);
    }
    check(50, "+1 0-1 =50, +8 2-3 =52 k2, +1 4-5 =60", "", Must);
    check(50, "+1 0-1 =50, +1 2-3 =51 k2, +0 4-5 =60 k2, +1 6-7 =60", "", Must);
}

#[test]
fn what_happened_to_another_key_is_no_cause() {
    check(50, "+1 0-1 =50, +9 2-3 k2 forwarded, +1 4-5 =60", "", Must);
    check(50, "+1 0-1 =40 k2, +1 2-3 =50, +1 4-5 =40", "", Must);
}

#[test]
fn a_cause_is_found_128_results_back_in_a_long_run() {
    let others = |range| each(range, |at| format!("+1 {at}-{at} ={at} k2"));
    let [before, between, after] = [0..140, 140..267, 267..400].map(others);
    let history = format!("{before}, +9 139 forwarded, {between}, +1 266-267 =59, {after}");
    let cause =
        "the request of source 141 (SeqNum 141) was forwarded unperformed, yet had an effect";
    check(50, &history, cause, Must);
}

#[test]
fn a_finding_names_no_frame_for_a_result_that_never_came() {
    let [mut inputs, outputs] = packets("+1 0-1 =0, +9 2 lost, +1 4-5 =10");
    inputs[1] = inputs[1].damaged();
    let finding = judge(&inputs, &outputs).fails("sinc.integrity", "was damaged");
    let frames = Vec::from_iter(finding.frames.iter().map(|frame| (frame.side, frame.number)));
    assert_eq!(
        frames,
        [(Side::Out, 2), (Side::In, 3), (Side::In, 2), (Side::Out, 1), (Side::In, 1)]
    );
}
