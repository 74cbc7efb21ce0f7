//! Stalls of known cause, and look-alikes that are none.

use crate::lab::*;
use sinckit_monitor::{
    EventKind, Explainer, Snapshot, SourceState, Stall, StallCause, StallEnd, TroubleKind,
};
use sinckit_wire::units::{MICROSECOND, MILLISECOND};
use sinckit_wire::{Direction, FrameBuf, Profile, Setup};

const REDUCE: &str =
    "traffic: [reduce: {group: 7, sources: 4, seq: 4000, rounds: 200, rate: 20kpps}]";

fn only(snapshot: &Snapshot) -> (&Stall, (u32, StallCause, Vec<u16>)) {
    let [stall] = &snapshot.stalls.rows[..] else { panic!("{:#?}", snapshot.stalls) };
    (stall, (stall.seq, stall.cause, stall.suspects.iter().map(|it| it.source).collect()))
}

fn find(frames: &[FrameBuf], source: u16, seq: u32) -> &FrameBuf {
    let is_it =
        |frame: &&FrameBuf| header(frame).is_some_and(|it| (it.source, it.seq) == (source, seq));
    frames.iter().find(is_it).unwrap()
}

fn pause(time: i64, port: u32, quanta: u8) -> FrameBuf {
    let mut bytes = vec![1, 0x80, 0xC2, 0, 0, 1, 2, 0, 0, 0, 9, 9, 0x88, 8, 1, 1, 0, 8];
    bytes.resize(60, 0);
    bytes[24] = quanta;
    FrameBuf { bytes, wire_len: 60, time, port, direction: Direction::Out, ..FrameBuf::default() }
}

#[test]
fn a_silent_source_is_named_on_every_tap() {
    for (tap, source) in TAPS.into_iter().flat_map(|tap| [(tap, 0), (tap, 3)]) {
        let frames = capture(&without(REDUCE, |it| it.source == source && it.seq >= 4112), tap);
        let snapshot = watch(&frames);
        let (stall, facts) = only(&snapshot);
        assert_eq!(facts, (4112, StallCause::Silent, vec![source]), "{tap:?}");
        assert_eq!(
            stall.suspects[0].last.unwrap().frame,
            find(&frames, source, 4111).origin.number
        );
        assert_eq!((stall.batches, stall.end), (88, StallEnd::Ongoing));
        let row = group(&snapshot, 7);
        let fallen_back = if tap == Tap::Inputs { 0 } else { 88 };
        assert_eq!((row.batches.timed_out, row.batches.fallen_back), (88, fallen_back), "{tap:?}");
        assert_eq!((row.stalled, row.repeats), (true, 0), "{tap:?}");
        let silent = row.sources.rows.iter().filter(|it| it.state == SourceState::Silent);
        assert_eq!(silent.map(|it| (it.source, it.missed)).collect::<Vec<_>>(), [(source, 88)]);
    }
}

#[test]
fn a_pause_is_blamed_only_on_the_port_of_the_silent_source() {
    let frames = capture(&without(REDUCE, |it| it.source == 3 && it.seq >= 4112), Tap::Ports);
    let last = find(&frames, 3, 4111).time;
    let with = |pauses: &[FrameBuf]| numbered([&frames[..], pauses].concat());

    let paused = with(&[pause(last - 40 * MICROSECOND, 4, 0xFF)]);
    let mut explainer = Explainer::new(&Profile::default(), &Setup::default());
    paused.iter().for_each(|frame| explainer.frame(&frame.frame()));
    let first = explainer.finish(false, None).troubles.remove(0);
    let seen = find(&paused, 3, 4111).origin.number;
    let expected = format!(
        "group 7 stalled at SeqNum 4112: source 3 was last seen in frame {seen}, 40 µs after a PFC pause on its port"
    );
    assert!(first.text.starts_with(&expected), "{}", first.text);
    // Three contributions, in and out, the last of source 3, and the pause.
    assert_eq!(selected(&first.selector, &paused).len(), 8);

    let elsewhere = [pause(last - 40 * MICROSECOND, 2, 0xFF)];
    let lifted = [pause(last - 2 * MILLISECOND, 4, 0xFF), pause(last - MILLISECOND, 4, 0)];
    for pauses in [&elsewhere[..], &lifted] {
        assert_eq!(only(&watch(&with(pauses))).0.suspects[0].signal, None);
    }
}

#[test]
fn a_lost_contribution_is_skipped_and_the_group_goes_on() {
    for tap in TAPS {
        let frames = capture(&without(REDUCE, |it| (it.source, it.seq) == (1, 4100)), tap);
        let (snapshot, events) = finished(monitor(&Setup::default()), &frames);
        let (stall, facts) = only(&snapshot);
        assert_eq!(facts, (4100, StallCause::Skipped, vec![1]), "{tap:?}");
        assert!(matches!(stall.end, StallEnd::Resumed { seq: 4101, .. }));
        assert_eq!(stall.suspects[0].then.unwrap().frame, find(&frames, 1, 4101).origin.number);
        assert!(
            matches!(&events[..], [a, b] if matches!((&a.kind, &b.kind), (EventKind::Stall(_), EventKind::Resumed(_))))
        );
        assert!(group(&snapshot, 7).sources.rows.iter().all(|it| it.state == SourceState::Ok));
    }
}

#[test]
fn a_stall_that_runs_into_another_ends_with_it() {
    let lost = [(1, 4100), (2, 4101)];
    let frames = capture(&without(REDUCE, |it| lost.contains(&(it.source, it.seq))), Tap::Ports);
    let (snapshot, events) = finished(monitor(&Setup::default()), &frames);
    assert_eq!((snapshot.stalls.total, events.len()), (2, 4));
    for stall in &snapshot.stalls.rows {
        assert!(matches!(stall.end, StallEnd::Resumed { seq: 4102, .. }), "{stall:?}");
    }
}

#[test]
fn a_straggler_is_late_whether_or_not_the_switch_waits() {
    for (delay, timed_out) in [("5ms", 0), ("20ms", 1), ("200ms", 1)] {
        let impair = format!("impair: {{straggler: {{source: 2, round: 50, delay: {delay}}}}}");
        let inputs = generate(&REDUCE.replace("rate", &format!("{impair}, rate")));
        for tap in TAPS {
            let snapshot = watch(&capture(&inputs, tap));
            assert_eq!(only(&snapshot).1, (4050, StallCause::Late, vec![2]), "{delay} {tap:?}");
            assert_eq!(group(&snapshot, 7).batches.timed_out, timed_out, "{delay} {tap:?}");
        }
    }
}

#[test]
fn a_straggler_that_stays_late_is_named_from_its_first_batch() {
    let mut inputs = generate(&REDUCE.replace("20kpps", "200kpps"));
    for frame in &mut inputs {
        let is_late = header(frame).is_some_and(|it| it.source == 2 && it.seq >= 4040);
        frame.time += i64::from(is_late) * MILLISECOND;
    }
    let snapshot = watch(&capture(&numbered(inputs), Tap::Ports));
    assert_eq!(only(&snapshot).1, (4040, StallCause::Late, vec![2]));
}

#[test]
fn a_damaged_or_differing_contribution_is_named() {
    let flaws = [
        ("field: sinc.value", StallCause::Damaged, "has a wrong checksum"),
        ("field: sinc.loopback, mend: true", StallCause::Mismatch, "the others in its L flag."),
    ];
    for ((flaw, cause, words), source) in flaws.into_iter().flat_map(|flaw| [(flaw, 0), (flaw, 2)])
    {
        let impair = format!("impair: {{corrupt: {{source: {source}, round: 9, {flaw}}}}}");
        let inputs = generate(&REDUCE.replace("rate", &format!("{impair}, rate")));
        for tap in TAPS {
            let snapshot = watch(&capture(&inputs, tap));
            let (stall, facts) = only(&snapshot);
            assert_eq!(facts, (4009, cause, vec![source]), "{tap:?}");
            assert!(stall.text.contains(words), "{}", stall.text);
        }
    }
}

#[test]
fn a_missing_result_blames_no_source() {
    let mut frames = capture(&generate(REDUCE), Tap::Mirror);
    frames.retain(|frame| header(frame).is_some_and(|it| !(it.done && it.seq == 4020)));
    assert_eq!(only(&watch(&frames)).1, (4020, StallCause::NoResult, vec![]));
}

#[test]
fn the_edges_and_drops_of_a_capture_are_no_stalls() {
    let frames = capture(&generate(&REDUCE.replace("rate", "window: 4, rate")), Tap::Mirror);
    for cut in 1..20 {
        let mut monitor = monitor(&Setup::default());
        feed(&mut monitor, &frames[cut..frames.len() - cut]);
        monitor.finish();
        assert_eq!(monitor.snapshot().stalls.rows, [], "{cut}");
    }
    let frames = capture(&without(REDUCE, |it| (it.source, it.seq) == (1, 4100)), Tap::Inputs);
    let mut dropping = monitor(&Setup::default());
    feed(&mut dropping, &frames[..404]);
    dropping.drops(1);
    let (snapshot, _) = finished(dropping, &frames[404..]);
    assert_eq!(
        (snapshot.stalls.total, group(&snapshot, 7).batches.unseen, snapshot.totals.drops),
        (0, 1, 1)
    );
}

#[test]
fn a_whole_run_has_no_edges() {
    for seq in [4000, 4199] {
        let frames = capture(&without(REDUCE, |it| (it.source, it.seq) == (1, seq)), Tap::Inputs);
        let (at, _, suspects) = only(&watch(&frames)).1;
        assert_eq!((at, suspects), (seq, vec![1]));
    }
}

#[test]
fn interfaces_that_are_written_in_turns_make_no_stall() {
    let mut frames = capture(&generate(&REDUCE.replace("20kpps", "2kpps")), Tap::Ports);
    let start = frames[0].time;
    // The first turn is short, and shows that the file is out of order.
    frames.sort_by_key(|it| (((it.time - start) / (40 * MILLISECOND) + 1).ilog2(), it.port));
    let snapshot = watch(&frames);
    assert_eq!((&snapshot.stalls.rows[..], group(&snapshot, 7).requests), (&[][..], 800));
}

#[test]
fn ticks_alone_show_a_source_late_and_then_silent() {
    let frames = capture(
        &without(REDUCE, |it| it.seq > 4100 || (it.source, it.seq) == (2, 4100)),
        Tap::Inputs,
    );
    let mut monitor = monitor(&Setup::default());
    feed(&mut monitor, &frames);
    for (wait, state, open) in
        [(0, SourceState::Ok, true), (3, SourceState::Late, true), (99, SourceState::Silent, false)]
    {
        monitor.tick(frames.last().unwrap().time + wait * MILLISECOND);
        let snapshot = monitor.snapshot();
        let row = group(&snapshot, 7);
        assert_eq!((row.sources.rows[2].state, row.batches.open > 0), (state, open));
        assert_eq!(row.sources.rows[1].state, SourceState::Ok);
    }
}

#[test]
fn a_source_that_never_sends_is_named_by_the_setup() {
    let inputs = without(REDUCE, |it| it.source == 3);
    let setup = Setup::parse("setup", b"groups: {7: {sources: [0, 1, 2, 3]}}").unwrap();
    let (snapshot, _) = finished(monitor(&setup), &capture(&inputs, Tap::Ports));
    assert_eq!(only(&snapshot).1, (4000, StallCause::Silent, vec![3]));
    assert_eq!(only(&watch(&capture(&inputs, Tap::Ports))).0.unnamed, 1);

    let mut explainer = Explainer::new(&Profile::default(), &setup);
    inputs.iter().for_each(|frame| explainer.frame(&frame.frame()));
    let first = explainer.finish(true, None).troubles.remove(0);
    assert_eq!(first.kind, TroubleKind::MissingSources);
    assert!(first.text.contains("Either source 3 never sent"), "{}", first.text);
}

#[test]
fn stalls_in_a_simulated_tree_name_the_host() {
    let cases = [
        ("silent: {h5: {from: 40}}, patience: 30ms", StallCause::Silent),
        ("late: {h5: {from: 40, until: 42, by: 2ms}}", StallCause::Late),
    ];
    for (trouble, cause) in cases {
        let recording = simulate(&format!(
            "fabric: {{leaf_spine: {{leaves: 3, spines: 2, hosts: 3}}}}
traffic: [reduce: {{group: 7, from: h1..h8, to: h9, rounds: 80, loopback: true, {trouble}}}]"
        ));
        for setup in [&recording.setup, &Setup::default()] {
            let (snapshot, _) = watch_fabric(&recording, setup);
            let first = &snapshot.stalls.rows[0];
            let suspects: Vec<u16> = first.suspects.iter().map(|it| it.source).collect();
            assert_eq!((first.seq, first.cause, suspects), (40, cause, vec![5]), "{}", first.text);
        }
    }
}
