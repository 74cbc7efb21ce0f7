//! When requests that the captures lack could explain a register's value.

use super::history::*;
use crate::lab::*;
use sinckit_verify::{Report, Rule, Verifier};
use sinckit_wire::{FrameBuf, Recorded};

/// Violations, and possible ones that went unchecked.
fn counts(report: &Report) -> [u64; 2] {
    let rule = report.rule(Rule::AtomicOrder);
    [rule.violations, rule.unchecked]
}

const FAULT: [u64; 2] = [1, 0];
const EXCUSED: [u64; 2] = [0, 1];

/// The captures begin mid-run at 0, and their last input comes at 3 s.
#[track_caller]
fn check_excerpt(history: &str, outcome: [u64; 2]) {
    let history = format!("+1 0-1 =0 k2, +1 3000-3001 =1 k2, {history}");
    assert_eq!(counts(&play(&Lab::open(), &history)), outcome, "{history}");
}

#[test]
fn soon_after_the_start_unseen_requests_may_move_a_counter_that_has_a_past() {
    let skips = |first: i64, at: i64| {
        format!("+1 70-71 ={first} s9, +1 80-81 ={} s9, +1 {at}-{at} =77 s9", first + 1)
    };
    check_excerpt(&skips(40, 100), EXCUSED);
    check_excerpt(&skips(40, 130), FAULT);
    check_excerpt(&skips(0, 100), FAULT);
}

#[test]
fn within_retain_of_the_start_a_first_request_may_get_a_saved_answer() {
    for (last, outcome) in [
        ("+1 500-501 =30", EXCUSED),
        ("+1 500-501 =30 s9", FAULT),
        ("+1 500-501 =77", FAULT),
        ("+1 1100-1101 =30", FAULT),
        ("1>2 500-501 =77", EXCUSED),
        ("1>2 500-501 =77 s9", FAULT),
        ("1>2 1100-1101 =77", FAULT),
    ] {
        check_excerpt(&format!("+1 300-301 =40 s9, +1 310-311 =41 s9, {last}"), outcome);
    }
    // The register's first value may itself have been a saved one.
    check_excerpt("+1 300-301 =40 s9, +1 310-311 =77 s9", EXCUSED);
    check_excerpt("+1 1100-1101 =40 s9, +1 1110-1111 =77 s9", FAULT);
}

#[test]
fn a_ticket_that_the_captures_show_twice_is_never_excused() {
    check_excerpt("+1 2000-2001 =40, +1 2999-3002 =77", EXCUSED);
    check_excerpt("+1 2000-2001 =40, +1 2999-3002 =40", FAULT);
    let tickets = each(0..140, |at| format!("+1 {0}-{0} ={1} s9", 300 + at, 40 + at));
    check_excerpt(&format!("{tickets}, +1 500-501 =40"), FAULT);
}

#[test]
fn a_cut_or_dropped_request_may_have_moved_any_register() {
    for history in ["+1 0-1 =0, +1 2-3 cut, +1 4-5 =2", "+1 2-3 cut, +1 4-5 =1"] {
        let report = play(&Lab::new(""), history);
        report.is_inconclusive("snap length");
        assert_eq!(counts(&report), EXCUSED);
    }
    let report = play(&Lab { drops: [1, 0], ..Lab::new("") }, "+1 0-1 =0, +1 4-5 =2");
    report.is_inconclusive("1 dropped frame");
    assert_eq!(counts(&report), EXCUSED);
}

#[test]
fn a_register_may_move_unseen_once_one_of_two_input_files_has_ended() {
    for (end, outcome) in [(2050, EXCUSED), (2200, FAULT)] {
        let [long, outputs] =
            packets("+1 0-1 k2, +1 2000-2001 =0, +1 2100-2101 =5, +1 3000-3001 k3");
        let [short, more] = packets(&format!("+1 0-1 g8, +1 {end}-{end} g9"));
        let files = [long, short, [outputs, more].concat()].map(|mut packets| {
            packets.sort_by_key(|packet| packet.time);
            Vec::<FrameBuf>::from_iter(packets.iter().map(Pkt::frame))
        });
        let [long, short, outputs] = files.each_ref().map(|frames| Recorded::new(frames));
        let Lab { profile, setup, options, evidence, .. } = Lab::open();
        let verifier = Verifier::read(vec![long, short], vec![outputs], &profile, &setup, &options);
        assert_eq!(counts(&verifier.unwrap().finish(&evidence)), outcome);
    }
}

#[test]
fn a_first_value_must_be_0_unless_a_request_with_no_result_or_no_input_came_before() {
    let mut lab = used();
    lab.options.used_registers = false;
    assert_eq!(accused(&play(&lab, "+1 0-1 =1")), [1]);
    assert_eq!(accused(&play(&lab, "+1 0-1 =1, +1 1 lost")), [0; 0]);
    assert_eq!(accused(&play(&lab, "+1 0-1 =1, +1 2 lost")), [1]);
    play(&lab, "+1 0-1 =0 unasked, +1 2-3 =1").fails("sinc.spurious", "");
}
