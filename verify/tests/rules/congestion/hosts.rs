//! What a host must make of its notifications.

use super::bench::*;
use crate::ccm_lab::*;
use sinckit_verify::Level;
use sinckit_verify::Rule::*;
use sinckit_wire::Role;

const FLOW: Flow = (NEAR, FAR, 5000);

fn from_spine(kind: u8) -> Vec<u8> {
    notice(kind, [SPINE, NEAR], FLOW)
}

/// Adds packets, a microsecond apart.
fn sending(mut run: Run, time: i64, cc: bool, packets: i64) -> Run {
    for at in 0..packets {
        let data = run.data(FLOW, cc, 0);
        run.sends(time + at, 0, data.bytes());
    }
    run
}

/// The flow has a packet with CC=0 at 100 microseconds.
fn started() -> Run {
    sending(Run::of(Role::CcmHost), 100, false, 1)
}

/// It is told at 1 ms, and follows at 2 ms.
fn slowed() -> Run {
    sending(started().gets(1000, 0, from_spine(CC)).clone(), 2000, true, 1)
}

#[test]
fn four_old_values_later_than_react_are_too_many() {
    let told = || started().gets(1000, 0, from_spine(CC)).clone();
    let words = "had its CC notification 1ms ago, and `react` is 1ms: ccm.tag.cc is 0, expected 1";
    turns(CcmHostFollows, words, [2000, 2001], |time| sending(told(), time, false, 4));
}

#[test]
fn a_notification_that_is_malformed_misdirected_or_early_may_be_ignored() {
    let bad_checksum = changed(from_spine(CC), 41, !from_spine(CC)[41]);
    let for_another = notice(CC, [SPINE, BESIDE], FLOW);
    for (time, bytes) in [(1000, bad_checksum), (1000, for_another), (50, from_spine(CC))] {
        sending(started().gets(time, 0, bytes).clone(), 3000, false, 4).passes();
    }
}

#[test]
fn only_a_release_from_the_switch_that_sent_the_cc_binds() {
    let after = |bytes, cc| sending(slowed().gets(3000, 0, bytes).clone(), 5000, cc, 4);
    after(from_spine(RELEASE), true).breaks(CcmHostFollows, "had its release 2ms ago");
    for cc in [false, true] {
        after(notice(RELEASE, [SIDE, NEAR], FLOW), cc).passes();
    }
    for to in [NEAR, BESIDE] {
        after(notice(UPSTREAM, [SPINE, to], FLOW), false).breaks(CcmHostFollows, "had its CC");
    }
}

#[test]
fn a_release_after_half_a_second_of_silence_may_be_ignored() {
    turns(CcmHostFollows, "had its release 300ms ago", [SECOND / 2, SECOND / 2 - 1], |silence| {
        let released = slowed().gets(2000 + silence, 0, from_spine(RELEASE)).clone();
        sending(released, 802_000, true, 4)
    });
}

#[test]
fn a_flow_that_was_never_released_may_resume_with_either_value() {
    turns(CcmHostFollows, "had its CC notification", [SECOND / 2, SECOND / 2 - 1], |silence| {
        sending(slowed(), 2000 + silence, false, 4)
    });
    sending(slowed(), 20 * SECOND, true, 4).passes();
    sending(started(), SECOND, true, 1).breaks(CcmHostFollows, "has had no CC notification");
}

#[test]
fn a_flow_may_have_been_told_before_the_capture_unless_it_was_seen_with_cc_0() {
    shows(CcmHostFollows, "has had no CC notification", [0, 1], |plain| {
        let run = sending(Run::of(Role::CcmHost), 100, false, plain);
        sending(run, 2 * SECOND, true, 1).during(0, 3 * SECOND)
    });
}

#[test]
fn an_ar_indicator_is_reported_once_until_the_flow_is_silent_for_ten_seconds() {
    for (silence, violations) in [(10 * SECOND - 1, 1), (10 * SECOND, 2)] {
        let mut run = Run::of(Role::CcmHost);
        for time in [100, 100 + silence] {
            let data = run.data(FLOW, false, 7);
            run.sends(time, 0, data.bytes());
        }
        let report = run.report();
        assert_eq!(report.rule(CcmHostFollows).violations, violations);
        assert_eq!(report.findings[0].level, Level::Profile);
        assert!(report.findings[0].message.ends_with("ccm.tag.ar_id is 7, expected all zeros"));
    }
}

#[test]
fn a_host_answers_for_its_tags_and_for_nothing_else_that_it_sends() {
    started().sends(200, 0, junk(NEAR)).passes();
    let stub = tagged(untagged(FLOW), 0, 0)[..15].to_vec();
    started().sends(200, 0, stub).breaks(CcmFormat, "needs 2 bytes");
}

#[test]
fn on_an_unknown_link_only_the_role_makes_the_sender_a_host() {
    for (role, expected) in [(Role::CcmHost, vec![(CcmHostFollows, "")]), (Role::Switch, vec![])] {
        let report = Tap::bare(role).sees(0, tagged(untagged(FLOW), 1, 0)).report();
        assert_eq!(found(&report), expected);
    }
}

#[test]
fn a_switch_is_no_host_for_its_own_packets() {
    let own = tagged(untagged((DEVICE, FAR, 1)), 1, 1);
    let report = Tap::on(AROUND).carries(0, ["device", "spine1"], own).report();
    assert_eq!((found(&report), report.rule(CcmFormat).checked), (vec![], 1));
}

#[test]
fn a_release_from_one_of_two_switches_that_sent_a_cc_may_be_ignored() {
    let mut run = slowed();
    run.gets(2500, 0, notice(CC, [SIDE, NEAR], FLOW)).gets(3000, 0, from_spine(RELEASE));
    sending(run, 5000, true, 4).passes();
}
