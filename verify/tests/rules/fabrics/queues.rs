//! When a port counts as free or as congested, around the usual CCM switch.

use super::net::{control, datagram, outage, pause, sized, tagged};
use crate::ccm_lab::*;
use crate::int_lab::Edit;
use sinckit_verify::Rule::{self, *};

fn broken(run: &Run) -> Vec<Rule> {
    run.report().findings.iter().map(|finding| finding.rule).collect()
}

/// Whether the switch had to use port 3, between an upstream AR at 2000 and a packet at 3500.
fn is_free(load: impl FnOnce(&mut Run)) -> bool {
    let mut run = Run::switch();
    run.forwards(0, OUTWARD, false, 2).forwards(3500, OUTWARD, false, 2);
    load(run.gets(2000, 2, notice(UPSTREAM, [SPINE, DEVICE], OUTWARD)));
    let rules = broken(&run);
    assert!(rules.iter().all(|&rule| rule == CcmReroutes), "{rules:?}");
    !rules.is_empty()
}

/// They come at once, and leave on port 3.
fn burst(run: &mut Run, frames: impl Iterator<Item = Vec<u8>>) {
    for (frame, at) in frames.zip(0..) {
        run.gets(2500, 1, frame.clone()).sends(2501 + 85 * at, 3, frame);
    }
}

#[test]
fn a_port_is_free_while_no_packet_waits_behind_half_of_low() {
    assert!(is_free(|run| burst(run, (0..2).map(|number| sized(number, 999)))));
    assert!(!is_free(|run| burst(run, (0..3).map(|number| sized(number, 1000)))));
}

#[test]
fn network_control_has_a_queue_of_its_own() {
    for (dscp, is_control) in [(47, false), (48, true)] {
        let v4 = |number| sized(number, 1000).with(15, &[dscp << 2]);
        let v6 = |number: u16| {
            let frame = datagram(["fd00:2::1", "fd00:3::1"], 9, &[number as u8; 1000]);
            frame.raw(14, &[0x60 | dscp >> 2, dscp << 6])
        };
        assert_eq!(is_free(|run| burst(run, (0..3).map(v4))), is_control);
        assert_eq!(is_free(|run| burst(run, (0..3).map(v6))), is_control);
    }
}

#[test]
fn a_pause_holds_a_port_for_its_quanta() {
    // At 100 Mb/s, 100 quanta are 512 microseconds.
    for frame in [pause(100), control(&[0x0101, 0x00FF, 1, 0, 0, 100, 0, 0, 0, 0])] {
        for (time, holds) in [(1487, false), (1488, true), (3500, true), (3501, false)] {
            assert_eq!(is_free(|run| _ = run.gets(time, 3, frame.clone())), !holds, "{time}");
        }
    }
}

#[test]
fn a_port_is_free_between_two_pauses_until_256_newer_ones_blur_that() {
    for (later, is_known) in [(1, true), (255, true), (256, false)] {
        let times = (0..later).map(|at| 4000 + 10 * at).chain([1000]);
        let pausing = |run: &mut Run| times.for_each(|time| _ = run.gets(time, 3, pause(1)));
        assert_eq!(is_free(pausing), is_known, "{later}");
    }
}

#[test]
fn no_release_is_due_while_the_port_stays_congested() {
    let released_late = |pauses| {
        let mut run = Run::switch();
        run.forwards(0, INWARD, false, 0).sends(700, 1, notice(CC, [DEVICE, BESIDE], INWARD));
        // Each lasts for 335 ms.
        (0..pauses).for_each(|at| _ = run.gets(500 + 300_000 * at, 0, pause(u16::MAX)));
        broken(run.sends(2_100_000, 1, notice(RELEASE, [DEVICE, BESIDE], INWARD)))
    };
    assert_eq!([released_late(7), released_late(1)], [vec![], vec![CcmIncast]]);
}

#[test]
fn a_notification_may_be_missing_only_while_some_link_is_down() {
    for (down, rules) in [
        (outage(0, Some(500)), vec![CcmIncast]),
        (outage(0, None), vec![]),
        (outage(5000, Some(6000)), vec![]),
        (outage(900_000, None), vec![CcmIncast]),
    ] {
        let mut run = Run::switch();
        run.setup.topology.links[4].down = down;
        assert_eq!(broken(run.queues(1000, INWARD, 0, 30)), rules);
    }
}

#[test]
fn cc_traffic_may_move_up_to_slack_after_a_link_changes() {
    for (time, rules) in [(51_000, vec![]), (51_001, vec![CcmCcStays])] {
        let mut run = Run::switch();
        run.setup.topology.links[5].down = outage(0, Some(1000));
        run.forwards(time, OUTWARD, true, 2).forwards(time + 99, OUTWARD, true, 3);
        assert_eq!(broken(&run), rules);
    }
}

#[test]
fn a_mark_is_seen_in_ipv6() {
    for (ecn, rules) in [(2, vec![]), (3, vec![CcmRerouteFirst])] {
        let frame = |ecn: u8| datagram(["fd00:2::1", "fd00:3::1"], 9, b"data").raw(15, &[ecn << 4]);
        let mut run = Run::switch();
        run.gets(0, 1, tagged(0, 2, &frame(2))).sends(1, 2, tagged(0, 1, &frame(ecn)));
        assert_eq!(broken(&run), rules);
    }
}
