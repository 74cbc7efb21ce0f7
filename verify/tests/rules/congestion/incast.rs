//! When a CC notification and its release are due.

use super::bench::*;
use crate::ccm_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Outage;
use sinckit_wire::units::{MICROSECOND, Span};

const UNTOLD: &str =
    "behind 14kB on port 0 (to near), and `high` is 10kB, but its source got no CC";

fn to_source(kind: u8) -> Vec<u8> {
    notice(kind, [DEVICE, BESIDE], INWARD)
}

/// Four packets find 14,700 bytes or more before them. The first comes 15 microseconds after
/// `time`, and leaves 1276 after it.
fn congested(run: &mut Run, time: i64) -> Run {
    run.queues(time, INWARD, 0, 19).clone()
}

#[test]
fn it_takes_four_packets_in_a_congested_queue() {
    turns(CcmIncast, UNTOLD, [18, 19], |count| Run::switch().queues(0, INWARD, 0, count).clone());
}

#[test]
fn what_the_link_carries_in_the_latency_of_the_switch_is_no_queue() {
    // 9/8 of 10 kB, two frames of 1050 bytes and 108 microseconds at 100 Mbit/s are 14,700 bytes.
    turns(CcmIncast, UNTOLD, [109, 108], |latency| {
        congested(Run::switch().forwards_with([0, latency], (INWARD, false, 0), |_| {}), 1000)
    });
}

#[test]
fn no_notification_is_due_within_hold_of_a_release() {
    turns(CcmIncast, UNTOLD, [1010, 1011], |first| {
        let mut run = Run::switch();
        congested(run.forwards(0, INWARD, false, 0).sends(10, 1, to_source(RELEASE)), first - 15)
    });
}

#[test]
fn a_link_that_fails_while_the_notification_may_still_come_excuses_it() {
    turns(CcmIncast, UNTOLD, [0, 1], |later| {
        let mut run = congested(&mut Run::switch(), 0);
        let from = Span((1276 + horizon() + later) * MICROSECOND);
        run.setup.topology.links[SECOND_PATH].down.push(Outage::new(from, None));
        run
    });
}

#[test]
fn a_notification_may_lie_up_to_hold_before_the_capture() {
    shows(CcmIncast, UNTOLD, [4016, 4015], |start| {
        congested(&mut Run::switch(), 5000).during(start, 5 * SECOND)
    });
}

#[test]
fn a_release_is_due_after_hold_and_release() {
    let words = "the queue of port 2 (to spine1) cleared, but no release followed";
    shows(CcmIncast, words, [3999, 4000], |end| {
        let mut run = Run::switch();
        run.forwards(0, OUTWARD, false, 2).sends(2000, 1, notice(CC, [DEVICE, BESIDE], OUTWARD));
        run.during(0, end + horizon())
    });
}

#[test]
fn only_a_release_that_ends_a_notification_counts_as_a_check() {
    let mut run = Run::switch();
    run.forwards(0, INWARD, false, 0);
    for (time, kind) in [(10, CC), (2000, CC), (4000, RELEASE), (6000, RELEASE)] {
        run.sends(time, 1, to_source(kind));
    }
    run.passes();
    assert_eq!(run.report().rule(CcmIncast).checked, 1);
}
