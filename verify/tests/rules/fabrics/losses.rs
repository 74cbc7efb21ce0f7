//! When the fabric excuses a SINC request that never comes out.

use super::net::*;
use crate::lab::{MS, Outcome, batch, fetch_add, total};
use sinckit_verify::Rule::Lost;
use sinckit_wire::Link;
use sinckit_wire::units::Bytes;

/// Whether s may lose a request at 200 ms. It answers one at 0 and one at 400 ms.
fn is_excused(queue: u64, trouble: impl FnOnce(&mut Net)) -> bool {
    let mut net = Net::line(TREES);
    net.lab.setup.congestion.queue = Bytes(queue);
    net.lab.setup.topology.device = Some("s".into());
    for (time, seq) in [(0, 1), (400 * MS, 3)] {
        let request = fetch_add(time, 1, seq, 0);
        net.sinc("a s", &request).sinc("s t", &request.gets(0));
    }
    trouble(net.sinc("a s", &fetch_add(200 * MS, 1, 2, 0)));
    let report = net.report();
    let is_excused = report.findings.is_empty();
    if is_excused {
        report.passes();
    } else {
        report.fails("sinc.lost", "SeqNum 2");
    }
    assert_eq!(report.rule(Lost).unchecked, u64::from(is_excused));
    let note = "s: 1 possible violation went unchecked, since a full queue or a failed link";
    assert_eq!(saying(&report.notes, note), usize::from(is_excused));
    is_excused
}

const ROOMY: u64 = 1_000_000;
const THEN: i64 = 200 * MS + 10;

#[test]
fn a_packet_that_fills_half_a_queue_excuses_unless_it_is_for_the_switch() {
    let sending = |to| {
        move |net: &mut Net| _ = net.send(THEN, "a s", &datagram(["10.0.0.1", to], 9, &[0; 458]))
    };
    assert!(is_excused(1000, sending("10.0.9.9")));
    assert!(!is_excused(1001, sending("10.0.9.9")));
    assert!(!is_excused(1000, sending("10.0.255.1")));
}

#[test]
fn packets_that_fill_half_a_queue_together_excuse() {
    let waiting = |net: &mut Net| {
        for number in [1, 2] {
            let frame = sized(number, 300);
            net.send(THEN, "a s", &frame).send(THEN + i64::from(number), "s t", &frame);
        }
    };
    assert_eq!([1200, 1201].map(|queue| is_excused(queue, waiting)), [true, false]);
}

#[test]
fn a_result_may_have_waited_since_its_port_was_idle_or_its_batch_began() {
    // A frame of 476 bytes holds the link for 4 microseconds, and twice that is no break.
    let behind = |queue, gap: i64, began: i64| {
        is_excused(queue, |net| {
            let sent = batch(THEN + began, 9);
            sent.iter().for_each(|request| _ = net.sinc("a s", request));
            for at in 0..4 {
                let passing = fetch_add(THEN + 9 + gap * at, 1, 20 + at as u32, 0);
                net.sinc("a s t", &passing.result(vec![0; 476 - 58]));
            }
            net.sinc("s t", &total(&sent).with(|it| it.time = THEN + 11 + gap * 4));
        })
    };
    // Three frames and the result's 66 bytes.
    let depth = 3 * 476 + 66;
    assert!(behind(2 * depth, 8, 0));
    assert!(!behind(2 * depth + 1, 8, 0));
    assert!(!behind(2 * depth, 9, 0));
    assert!(!behind(2 * depth, 8, 20));
}

#[test]
fn a_pause_excuses_but_its_end_does_not() {
    let pfc = |quanta| control(&[0x0101, 8, 0, 0, 0, quanta, 0, 0, 0, 0]);
    for (frame, pauses) in [(pause(1), true), (pause(0), false), (pfc(1), true), (pfc(0), false)] {
        assert_eq!(is_excused(ROOMY, |net| _ = net.send(MS, "t s", &frame)), pauses);
    }
}

#[test]
fn a_link_that_changes_excuses_for_slack_and_one_that_cuts_a_host_off_for_ever() {
    for (is_spare, down, excuses) in [
        (true, outage(150 * MS, None), true),
        (true, outage(150 * MS - 1, None), false),
        (true, outage(300 * MS, None), false),
        (false, outage(MS, None), true),
        (false, outage(MS, Some(2 * MS)), false),
    ] {
        let failing = |net: &mut Net| {
            let mut spare: Link = net.link(2).clone();
            spare.name = Some("spare".into());
            net.lab.setup.topology.links.extend(is_spare.then_some(spare));
            net.link(2).down.clone_from(&down);
        };
        assert_eq!(is_excused(ROOMY, failing), excuses, "{down:?}");
    }
}
