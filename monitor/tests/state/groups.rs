//! A healthy group counts the same on every kind of evidence.

use crate::lab::*;
use sinckit_monitor::{GroupKind, SourceState};
use sinckit_wire::{Direction, FrameBuf, Setup};

#[test]
fn every_carrier_and_tunnel_counts_alike_on_every_tap() {
    let carriers = ["udp", "ip", "ethernet", "rocev2"].map(|it| format!("carrier: {it}"));
    let tunnels = ["nsh", "nsh-ethernet", "mpls", "geneve", "geneve-ethernet", "lisp"];
    for placement in carriers.into_iter().chain(tunnels.map(|it| format!("tunnel: {it}"))) {
        for (tap, loopback) in TAPS.into_iter().flat_map(|tap| [(tap, true), (tap, false)]) {
            let entry =
                format!("group: 7, sources: 4, rounds: 30, loopback: {loopback}, {placement}");
            let snapshot =
                watch(&capture(&generate(&format!("traffic: [reduce: {{{entry}}}]")), tap));
            let (row, case) = (group(&snapshot, 7), format!("{entry} on {tap:?}"));
            let done = if tap == Tap::Inputs { 0 } else { 30 };
            let batches = row.batches;
            assert_eq!((row.kind, row.requests, row.repeats), (GroupKind::Batch, 120, 0), "{case}");
            assert_eq!((batches.done, batches.unanswered), (done, 30 - done), "{case}");
            assert_eq!(batches.open + batches.timed_out + batches.fallen_back + batches.unseen, 0);
            assert_eq!(
                row.latency.map(|it| (it.p50, it.max)),
                (done > 0).then_some((DELAY, DELAY))
            );
            assert_eq!(row.spread.unwrap().p99, 3000, "{case}");
            assert!(
                row.sources.rows.iter().all(|it| (it.requests, it.state) == (30, SourceState::Ok))
            );
            assert_eq!((row.sources.total, snapshot.stalls.total), (4, 0), "{case}");
        }
    }
}

#[test]
fn one_link_does_not_blame_the_sources_that_it_cannot_see() {
    for loopback in [true, false] {
        let scenario =
            format!("traffic: [reduce: {{rounds: 50, rate: 2kpps, loopback: {loopback}}}]");
        let mut frames = capture(&generate(&scenario), Tap::Ports);
        frames.retain(|frame| frame.port == 2);
        let snapshot = watch(&frames);
        let batches = group(&snapshot, 1).batches;
        assert_eq!([batches.done, batches.unseen], if loopback { [50, 0] } else { [0, 50] });
        assert_eq!((batches.timed_out, snapshot.stalls.total), (0, 0));
    }
}

#[test]
fn a_repeat_is_no_new_request_however_late() {
    for delay in ["5us", "5ms", "300ms"] {
        let impair = format!("duplicate: {{source: 1, round: [3, 4], delay: {delay}}}");
        let inputs = generate(&format!("traffic: [reduce: {{rounds: 20, impair: {{{impair}}}}}]"));
        for tap in TAPS {
            let snapshot = watch(&capture(&inputs, tap));
            let row = group(&snapshot, 1);
            assert_eq!(
                (row.requests, row.repeats, snapshot.stalls.total),
                (80, 2, 0),
                "{delay} {tap:?}"
            );
            assert_eq!(row.batches.done + row.batches.unanswered, 20, "{delay} {tap:?}");
        }
    }
}

#[test]
fn seqnums_may_wrap_and_start_over() {
    let entry = "reduce: {rounds: 20, seq: 4294967290, start: START}";
    let scenario =
        format!("traffic: [{}, {}]", entry.replace("START", "0s"), entry.replace("START", "3s"));
    let snapshot = watch(&capture(&generate(&scenario), Tap::Mirror));
    let row = group(&snapshot, 1);
    assert_eq!((row.requests, row.repeats, row.batches.done, row.stalls), (160, 0, 40, 0));
}

#[test]
fn a_switch_that_only_forwards_has_fallen_back() {
    let inputs = generate("traffic: [reduce: {rounds: 10}]");
    let passed =
        |it: &FrameBuf| FrameBuf { time: it.time + DELAY, direction: Direction::Out, ..it.clone() };
    let snapshot = watch(&numbered(inputs.iter().map(passed).chain(inputs.clone()).collect()));
    let row = group(&snapshot, 1);
    assert_eq!((row.requests, row.repeats, row.batches.fallen_back, row.stalls), (40, 0, 10, 0));
}

#[test]
fn a_tree_in_a_fabric_counts_each_packet_once_with_or_without_its_setup() {
    let recording = simulate(
        "fabric: {leaf_spine: {leaves: 3, spines: 2, hosts: 3}}
traffic: [reduce: {group: 7, from: h1..h8, to: h9, rounds: 60, loopback: true}]",
    );
    for setup in [&recording.setup, &Setup::default()] {
        let (snapshot, _) = watch_fabric(&recording, setup);
        let row = group(&snapshot, 7);
        let sources: Vec<u16> = row.sources.rows.iter().map(|it| it.source).collect();
        assert_eq!(sources, [1, 2, 3, 4, 5, 6, 7, 8]);
        // Each source also sends a `start` and an `end`, which are no batches.
        assert_eq!((row.requests, row.repeats, row.batches.done), (8 * 62, 0, 60));
        assert_eq!((row.spread.unwrap().samples, snapshot.stalls.total), (60, 0));
        assert_selectors_select(&snapshot, &recording.frames);
    }
}

#[test]
fn the_rate_and_its_history_follow_the_traffic() {
    let mut monitor = monitor(&Setup::default());
    feed(&mut monitor, &generate("traffic: [reduce: {rounds: 2000, rate: 100kpps}]"));
    let snapshot = monitor.snapshot();
    let row = group(&snapshot, 1);
    assert!((row.rate / 1e5 - 1.0).abs() < 0.01, "{}", row.rate);
    assert_eq!(row.history.iter().sum::<f32>(), 8000.0);
    assert!((row.history[30] - snapshot.step as f32 / 1e4).abs() <= 1.0);
    monitor.tick(snapshot.now + 60_000_000_000);
    assert_eq!(group(&monitor.snapshot(), 1).rate, 0.0);
}

#[test]
fn an_empty_view_says_what_was_seen_instead() {
    assert_eq!(watch(&[]).why_empty.groups.unwrap(), "No frames have come.");
    let snapshot = watch(&generate("traffic: [reduce: {rounds: 5, fields: {udp.dstport: 5000}}]"));
    let why = snapshot.why_empty.groups.unwrap();
    assert!(why.starts_with("No SINC in 20 frames") && why.contains("port 5000"), "{why}");
    assert_eq!(watch(&generate("traffic: [reduce: {}]")).why_empty.groups, None);
}

#[test]
fn a_group_says_whether_it_had_other_operations() {
    let snapshot = watch(&capture(
        &generate(
            "traffic:
  - reduce: {group: 1, op: sum, rounds: 2, control: [start, end]}
  - reduce: {group: 2, op: sum, rounds: 2}
  - reduce: {group: 2, op: max, rounds: 2, seq: 9, start: 1ms}
  - lock: {group: 3, requests: 8}",
        ),
        Tap::Ports,
    ));
    assert_eq!([1, 2, 3].map(|id| group(&snapshot, id).other_operations), [false, true, false]);
    assert!(snapshot.to_string().contains(" and other operations, "));
}
