//! When a mark inside the fabric comes too soon.

use super::bench::*;
use crate::ccm_lab::*;
use sinckit_verify::Level;
use sinckit_verify::Rule::*;

const UNASKED: &str = "on port 2 (to spine1), but the switch had not moved it and sent no upstream";
const UNMOVED: &str = "had not moved it and had a free path";

/// The packet names `SIDE`, and takes a microsecond.
fn marked(run: &mut Run, time: i64) -> Run {
    run.forwards_with([time, time + 1], (OUTWARD, false, 2), |out| out.is_marked = true).clone()
}

/// The flow begins at 0, and the marked packet names no switch to ask.
fn marked_at_first_hop(time: i64) -> Run {
    let mut run = Run::switch();
    let data = run.forwards(0, OUTWARD, false, 2).data(OUTWARD, false, 0);
    let out = Data { tag: Some((0, 1)), is_marked: true, ..data };
    run.gets(time, 1, data.bytes()).sends(time + 1, 2, out.bytes()).clone()
}

/// The switch asks upstream for `flow` at 10 microseconds.
fn asking(flow: Flow) -> Run {
    let asks = notice(UPSTREAM, [DEVICE, SIDE], flow);
    Run::switch().forwards(0, flow, false, 2).sends(10, 1, asks).clone()
}

#[test]
fn an_upstream_ar_covers_the_marks_of_a_second() {
    turns(CcmRerouteFirst, UNASKED, [SECOND - 1, SECOND], |later| {
        marked(&mut asking(OUTWARD), 10 + later)
    });
}

#[test]
fn an_upstream_ar_may_leave_twice_the_latency_after_the_mark() {
    turns(CcmRerouteFirst, UNASKED, [2, 3], |later| {
        let asks = notice(UPSTREAM, [DEVICE, SIDE], OUTWARD);
        marked(&mut Run::switch(), 100).sends(101 + later, 1, asks).clone()
    });
}

#[test]
fn a_try_for_another_flow_in_the_last_second_makes_it_a_matter_of_the_profile() {
    for (later, level) in [(SECOND - 1, Level::Profile), (SECOND, Level::Should)] {
        let run = marked(&mut asking((BESIDE, FAR, 1)), 10 + later);
        run.breaks(CcmRerouteFirst, UNASKED);
        assert_eq!(run.report().findings[0].level, level);
    }
}

#[test]
fn nobody_need_be_asked_until_slack_after_an_outage() {
    turns(CcmRerouteFirst, UNASKED, [SLACK, SLACK + 1], |later| {
        marked(&mut Run::switch(), 1000 + later).mended(SECOND_PATH, 1000)
    });
}

#[test]
fn a_new_flow_need_not_move_within_hold_and_twice_the_latency() {
    turns(CcmRerouteFirst, UNMOVED, [1002, 1003], marked_at_first_hop);
    turns(CcmRerouteFirst, UNMOVED, [SECOND / 2, SECOND / 2 - 1], marked_at_first_hop);
}

#[test]
fn a_flow_need_not_move_to_a_busy_path() {
    marked_at_first_hop(3000).queues(2900, (BESIDE, FAR, 1), 3, 5).keeps(CcmRerouteFirst);
}

#[test]
fn a_try_may_lie_up_to_a_second_before_the_capture() {
    shows(CcmRerouteFirst, UNASKED, [SECOND - 1, SECOND], |later| {
        marked(&mut Run::switch(), 100 + later).during(100, 5 * SECOND)
    });
}
