//! What a mirror adds and what it leaves out.

use crate::support::{Run, TRAFFIC, bare, is_input};
use sinckit_replay::Marks;
use sinckit_wire::FrameBuf;

#[test]
fn a_mirrors_duplicates_are_left_out_but_a_doubled_result_is_not() {
    let run = Run::new(TRAFFIC, "");
    for (every, left_out) in [(1, "left out: 900 SINC frames"), (5, "left out: 1")] {
        run.save("twice.pcap", &[], run.doubled(|at, _| at % every == 0).iter().map(bare));
        assert_eq!(run.verify("twice.pcap", 0).has(left_out).sinc()[0].as_u64().unwrap() / 30, 20);
    }
    run.save("results.pcap", &[], run.doubled(|_, frame| !is_input(frame)).iter().map(bare));
    assert!(
        run.verify("results.pcap", 3)
            .has("300 outputs were seen twice")
            .not_judged("sinc.spurious")
    );
    run.verify("results.pcap --duplicates yes", 0);
    run.verify("results.pcap --duplicates no", 1).has("FAIL: sinc.spurious");
}

#[test]
fn a_retransmission_is_no_duplicate_and_its_loss_is_a_finding() {
    let mut run =
        Run::new(&format!("impair: {{duplicate: {{share: 20%, delay: 20ms}}}}\n{TRAFFIC}"), "");
    run.save_where("all.pcap", |_| true);
    let apart = run.verify("--in sent.pcapng --out came.pcapng", 0);
    assert_eq!(run.verify("all.pcap", 0).sinc(), apart.sinc());

    let is_ticket = |frame: &FrameBuf| !is_input(frame) && frame.bytes[42..46] == [3, 0, 0, 8];
    let same_name = |a: &FrameBuf, b: &FrameBuf| a.bytes[42..54] == b.bytes[42..54];
    let is_second = |&at: &usize| {
        is_ticket(&run.frames[at])
            && run.frames[..at].iter().any(|earlier| same_name(earlier, &run.frames[at]))
    };
    let victim = (300..).find(is_second).unwrap();
    run.frames.remove(victim);
    run.save_where("lost.pcap", |_| true);
    run.verify("lost.pcap", 1).has("a repeated request never came out");
}

#[test]
fn a_one_way_mirror_is_not_loss() {
    let run = Run::new(TRAFFIC, "");
    type Kept = fn(&FrameBuf) -> bool;
    let views: [(Kept, &str, &str); 5] = [
        (is_input, "one-way", "sinc.lost"),
        (|frame| !is_input(frame), "no request", "batch.value"),
        (|frame| frame.port != 0, "nothing was seen leaving towards 198.19.255.254", "sinc.lost"),
        (|frame| frame.port != 2, "group 7 lack a source's request", "batch.complete"),
        (|frame| frame.port == 1, "only 2 of group 8's 4 sources", "atomic.order"),
    ];
    for (is_kept, words, rule) in views {
        run.save_where("part.pcap", is_kept);
        assert!(
            run.verify("part.pcap", 3).has(words).has("not judged: ").not_judged(rule),
            "{words}"
        );
    }
    run.save_where("part.pcap", is_input);
    run.verify("part.pcap --all-ports", 1).has("FAIL: sinc.lost");

    let run = Run::new(TRAFFIC, "--fault request-lost");
    run.save_where("all.pcap", |_| true);
    assert!(!run.verify("all.pcap", 1).has("FAIL: sinc.lost").not_judged("sinc.lost"));
}

#[test]
fn a_plain_bridge_fails_once_its_forwards_cannot_be_the_mirrors_doing() {
    let run = Run::new(TRAFFIC, "--fault plain-bridge");
    run.save_where("all.pcap", |_| true);
    assert!(run.verify("all.pcap", 3).not_judged("sinc.executes"));
    run.verify("all.pcap --all-ports", 1).has("FAIL: sinc.executes");
    run.save("flags.pcapng", &[], run.frames.clone());
    run.verify("flags.pcapng", 1).has("FAIL: sinc.executes");
}

/// Type III, cut to `snap` bytes by the session.
fn erspan(frame: &FrameBuf, seq: u32, snap: usize) -> FrameBuf {
    let inner = &frame.bytes[..frame.bytes.len().min(snap)];
    let (truncated, egress) =
        (u8::from(inner.len() < frame.bytes.len()), u8::from(!is_input(frame)));
    let header = [0x20, 0, truncated << 2, 1, 0, 0, 0, 0, 0, 0, 0, egress << 3];
    let [high, low] = (40 + inner.len() as u16).to_be_bytes();
    let outer = [
        8, 0, 0x45, 0, high, low, 0, 0, 0, 0, 9, 47, 0, 0, 10, 0, 0, 1, 10, 0, 0, 2, 0x10, 0, 0x22,
        0xEB,
    ];
    let bytes = [&[2; 12][..], &outer, &seq.to_be_bytes(), &header, inner].concat();
    (&bare(frame).frame().with_bytes(&bytes)).into()
}

#[test]
fn erspan_gives_direction_drops_and_a_snap_length() {
    let run = Run::new(TRAFFIC, "");
    let victim = 400 + run.frames[400..].iter().position(|frame| !is_input(frame)).unwrap();
    let session =
        |snap| run.frames.iter().zip(7..).map(move |(frame, seq)| erspan(frame, seq, snap));
    run.save("whole.pcap", &[], session(2000));
    assert_eq!(run.verify("whole.pcap", 0).has("ERSPAN's direction bit").sinc(), [600, 300]);

    run.save(
        "gap.pcap",
        &[],
        session(2000).enumerate().filter(|&(at, _)| at != victim).map(|(_, frame)| frame),
    );
    run.verify("gap.pcap", 3).has("the capture records 1 dropped frame");
    let rest = run.frames[..victim].iter().chain(&run.frames[victim + 1..]);
    run.save("lost.pcap", &[], rest.zip(7..).map(|(frame, seq)| erspan(frame, seq, 2000)));
    run.verify("lost.pcap", 1).has("FAIL: sinc.lost");

    run.save("cut.pcap", &[], session(64));
    run.verify("cut.pcap", 3).has("the snap length cut the data");
}

#[test]
fn recorded_drops_excuse_what_is_missing_and_nothing_else() {
    for (fault, status, words) in
        [("request-lost", 3, "records 2 dropped frames"), ("bit-flip", 1, "FAIL: batch.value")]
    {
        let run = Run::new(TRAFFIC, &format!("--fault {fault}"));
        let outputs = run.frames.iter().filter(|frame| !is_input(frame));
        for (name, frames) in
            [("all.pcapng", run.frames.clone()), ("out.pcapng", outputs.cloned().collect())]
        {
            let mut writer = run.writer(name, &[], frames);
            writer.drops(1, 2);
            writer.finish(Marks::default()).unwrap();
        }
        run.verify("all.pcapng", status).has(words);
        run.verify("--in sent.pcapng --out out.pcapng", status).has(words);
    }
}

#[test]
fn only_a_few_batches_near_the_start_can_be_repeats_from_before_it() {
    // Source 0 is its group's only one. SeqNum 2 and 9 were first sent before the capture began.
    let packet = |seq: &str, count: u32, start: u32| {
        format!(
            "reduce: {{sources: 1, seq: {seq}, rounds: {count}, elements: 4, start: {start}ms}}"
        )
    };
    let entries = [packet("2", 1, 0), packet("9", 1, 70), packet("20", 30, 140)];
    let run = Run::new(&format!("traffic: [{}]", entries.join(", ")), "");
    let verify_without = |is_gone: fn(u8) -> bool, status| {
        run.save_where("in.pcap", is_input);
        run.save_where("out.pcap", |frame| !is_input(frame) && !is_gone(frame.bytes[53]));
        run.verify("--in in.pcap --out out.pcap", status)
    };
    verify_without(|seq| seq == 9, 0).has("1 packet at the edges");
    verify_without(|seq| seq == 30, 1).has("FAIL: sinc.lost (1 violation)");
    verify_without(|seq| seq >= 20, 1).has("FAIL: sinc.lost");
}

#[test]
fn lost_packets_that_look_alike_are_not_passed_in_silence() {
    for (fields, code, is_open) in [("{}", 0, true), ("{ip.id: {increment: {}}}", 1, false)] {
        let other = format!("packet: {{payload: 50, count: 100, interval: 3ms, fields: {fields}}}");
        let run = Run::new(&format!("{TRAFFIC}\n  - {other}"), "");
        let mut frames = run.frames.clone();
        for _ in 0..2 {
            let last = frames.iter().rposition(|frame| !is_input(frame) && frame.bytes.len() == 92);
            frames.remove(last.unwrap());
        }
        run.save("mirror.pcap", &[], frames.iter().map(bare));
        assert_eq!(run.verify("mirror.pcap", code).not_judged("transit.lost"), is_open);
    }
}

#[test]
fn the_one_source_of_start_and_end_leaves_no_register_in_doubt() {
    let traffic = "traffic:
  - reduce: {group: 17, rounds: 5, control: [start, end], rate: 10kpps}
  - sequencer: {group: 20, requests: 30, rate: 10kpps}";
    for (fault, status) in [("", 0), ("--fault added-twice", 1)] {
        let run = Run::new(traffic, fault);
        run.save_where("mirror.pcap", |_| true);
        assert!(!run.verify("mirror.pcap", status).not_judged("atomic.order"));
    }
}
