//! When a flow must move, and when it must not.

use super::bench::*;
use crate::ccm_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Outage;
use sinckit_wire::units::{MICROSECOND, Span};

const MOVED: &str = "is CC traffic, but moved from port 2 (to spine1) to port 3 (to spine2)";
const STAYED: &str = "after an upstream AR, although another path was free";

fn moved(before: i64, after: i64) -> Run {
    Run::switch().forwards(before, OUTWARD, true, 2).forwards(after, OUTWARD, true, 3).clone()
}

/// The flow begins at 1 ms. The switch is asked at each time, and keeps it `later` than that.
fn ignoring(times: &[i64], later: i64) -> Run {
    let mut run = Run::switch();
    run.forwards(1000, OUTWARD, false, 2);
    for &time in times {
        run.gets(time, 2, notice(UPSTREAM, [SPINE, DEVICE], OUTWARD));
        run.forwards(time + later, OUTWARD, false, 2);
    }
    run
}

#[test]
fn after_half_a_second_of_silence_cc_traffic_may_take_another_path() {
    turns(CcmCcStays, MOVED, [SECOND / 2, SECOND / 2 - 1], |silence| moved(0, silence));
}

#[test]
fn a_move_that_was_decided_for_cc_0_may_take_react_and_twice_the_latency() {
    turns(CcmCcStays, MOVED, [1002, 1003], |time| {
        moved(100, time).forwards(0, OUTWARD, false, 2).clone()
    });
}

#[test]
fn any_move_is_legal_until_slack_after_an_outage() {
    turns(CcmCcStays, MOVED, [SLACK, SLACK + 1], |later| {
        moved(1000 + later, 1100 + later).mended(SECOND_PATH, 1000)
    });
}

#[test]
fn a_time_that_was_rounded_down_may_lie_just_before_its_outage() {
    turns(CcmCcStays, MOVED, [999, 1000], |nanos| {
        let mut run = moved(0, 100);
        let outage = Outage::new(Span(100 * MICROSECOND + nanos), None);
        run.setup.topology.links[SECOND_PATH - 1].down.push(outage);
        run
    });
}

#[test]
fn packets_that_come_at_once_have_an_order_only_on_one_port() {
    moved(100, 100).breaks(CcmCcStays, MOVED);
    turns(CcmCcStays, MOVED, [102, 103], |time| {
        let mut run = moved(100, time);
        run.sides[0][1].port = 0;
        run
    });
}

#[test]
fn the_order_is_that_of_arrival_and_not_of_sending() {
    let mut tap = Tap::on(AROUND);
    tap.setup.topology.links[1].delay = Some(Span(500 * MICROSECOND));
    let packet = |number, indicator| {
        Data { flow: OUTWARD, tag: Some((1, indicator)), is_marked: false, number }.bytes()
    };
    tap.carries(0, ["side", "device"], packet(1, 2));
    tap.carries(10, ["spine1", "device"], packet(2, 2));
    tap.carries(11, ["device", "spine1"], packet(2, 1));
    let report = tap.carries(501, ["device", "spine2"], packet(1, 1)).report();
    assert_eq!(found(&report), [(CcmCcStays, "device")]);
    assert!(report.findings[0].message.ends_with(MOVED));
}

#[test]
fn two_moves_may_be_closer_than_hold_by_the_latency() {
    let words =
        "to port 3 (to spine2) and on to port 2 (to spine1) within 998us, and `hold` is 1ms";
    turns(CcmDampening, words, [999, 998], |back| {
        let mut run = Run::switch();
        run.forwards(0, OUTWARD, false, 2).forwards(100, OUTWARD, false, 3);
        run.forwards(back, OUTWARD, false, 2).clone()
    });
}

#[test]
fn an_upstream_ar_may_take_react_and_twice_the_latency() {
    turns(CcmReroutes, STAYED, [1002, 1003], |later| ignoring(&[5000], later));
}

#[test]
fn no_path_counts_as_free_until_slack_after_an_outage() {
    turns(CcmReroutes, STAYED, [SLACK, SLACK + 1], |later| {
        ignoring(&[500 + later], 2000).mended(SECOND_PATH, 500)
    });
}

#[test]
fn one_upstream_ar_with_an_excuse_does_not_hide_another_without() {
    for (busy, frame) in [(5000, 4), (10_000, 2)] {
        let mut run = ignoring(&[5000, 10_000], 2000);
        run.queues(busy, (BESIDE, FAR, 1), 3, 5).breaks(CcmReroutes, STAYED);
        // The upstream ARs are the inputs 2 and 4.
        assert_eq!(run.report().findings[0].frames[1].number, frame);
    }
}

#[test]
fn a_path_is_not_known_to_be_free_at_the_end_of_the_capture() {
    shows(CcmReroutes, STAYED, [4999, 5000], |end| {
        ignoring(&[5000], 2000).during(1000, end + horizon())
    });
}
