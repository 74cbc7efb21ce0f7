//! Locks and sequencers.

use crate::lab::*;
use sinckit_monitor::{EventKind, GroupKind, StallCause};
use sinckit_wire::{FrameBuf, Packet, Profile, Setup};

const TICKETS: &str =
    "traffic: [sequencer: {group: 8, sources: 4, requests: 50, addend: 2, key: 5}]";

fn is_result(frame: &FrameBuf) -> bool {
    header(frame).is_some_and(|it| it.done)
}

/// Its value, tickets, gaps and duplicates.
fn sequencer(frames: &[FrameBuf]) -> [u64; 4] {
    let snapshot = watch(frames);
    let row = &group(&snapshot, 8).sequencers.rows[0];
    assert_eq!((row.key, group(&snapshot, 8).kind), (5, GroupKind::Sequencer));
    [row.value, row.issued, row.gaps, row.duplicates]
}

#[test]
fn a_sequencer_has_gaps_only_where_results_lack() {
    let frames = capture(&generate(TICKETS), Tap::Mirror);
    assert_eq!(sequencer(&frames), [400, 200, 0, 0]);
    assert_selectors_select(&watch(&frames), &frames);

    let mut results: Vec<FrameBuf> = frames.into_iter().filter(is_result).collect();
    results.chunks_mut(5).for_each(|few| few.reverse());
    assert_eq!(sequencer(&results), [400, 200, 0, 0]);
    results.drain(20..22);
    results.remove(100);
    assert_eq!(sequencer(&results), [400, 197, 2, 0]);
}

#[test]
fn a_value_given_twice_is_a_duplicate_but_a_repeated_result_is_not() {
    let mut frames = capture(&generate(TICKETS), Tap::Mirror);
    let mut again = frames.last().unwrap().clone();
    frames.push(again.clone());
    assert_eq!(sequencer(&frames), [400, 200, 0, 0]);

    let packet = Packet::walk(&again.frame(), &Profile::default());
    sinckit_wire::sinc::SEQ.set(&mut again.bytes[packet.sinc().unwrap().start()..], 999);
    packet.mend_checksums(&mut again.bytes);
    frames.push(again);
    assert_eq!(sequencer(&frames), [400, 201, 0, 1]);
    let (_, events) = finished(monitor(&Setup::default()), &frames);
    assert!(matches!(events[0].kind, EventKind::Duplicate { group: 8, key: 5, value: 398, .. }));
}

#[test]
fn a_request_without_its_result_is_a_stall_unless_none_has_one() {
    let mut frames = capture(&generate(TICKETS), Tap::Mirror);
    frames.retain(|it| header(it).is_none_or(|it| (it.done, it.source, it.seq) != (true, 2, 30)));
    let stalls = watch(&frames).stalls.rows;
    assert_eq!((stalls.len(), stalls[0].cause), (1, StallCause::NoResult));
    assert_eq!((stalls[0].suspects[0].source, stalls[0].seq), (2, 30));
    assert_eq!(watch(&capture(&generate(TICKETS), Tap::Inputs)).stalls.total, 0);
}

#[test]
fn a_lock_shows_its_holder_and_who_waits() {
    let frames =
        capture(&generate("traffic: [lock: {sources: 4, requests: 40, shared: 0%}]"), Tap::Ports);
    let snapshot = watch(&frames[..8]);
    let lock = &group(&snapshot, 1).locks.rows[0];
    assert_eq!((lock.holder, &lock.waiting[..], lock.contention), (Some(0), &[1, 2, 3][..], 0.75));
    let snapshot = watch(&frames);
    let row = group(&snapshot, 1);
    assert_eq!((row.kind, row.locks.rows[0].holder, row.stalls), (GroupKind::Lock, None, 0));
}

#[test]
fn a_lock_that_is_never_released_is_a_stall_and_a_slow_one_is_not() {
    let scenario = "traffic: [lock: {sources: 4, requests: 60, shared: 0%, rate: 1kpps}]";
    let crashed = without(scenario, |it| it.source == 0 && it.seq > 0);
    let snapshot = watch(&capture(&crashed, Tap::Ports));
    let stall = &snapshot.stalls.rows[0];
    assert_eq!((stall.cause, stall.suspects[0].source), (StallCause::LockHeld, 0));
    assert!(group(&snapshot, 1).stalled);
    let slow = generate(&scenario.replace("1kpps", "10pps"));
    assert_eq!(watch(&capture(&slow, Tap::Ports)).stalls.total, 0);
}
