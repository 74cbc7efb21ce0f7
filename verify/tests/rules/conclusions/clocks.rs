//! When two captures are taken to have different clocks. `slack` is 50 ms and `timeout` 10 ms.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::{Report, Verdict};
use sinckit_wire::FrameBuf;

const SECOND: i64 = 1000 * MS;

fn two_clocks() -> Lab {
    lab(|it| it.options.one_clock = false)
}

/// The offset that is announced, and by how much the time limits widen.
fn announced(report: &Report) -> String {
    let parts = report.warnings.iter().find_map(|text| {
        let (offset, rest) = text.split_once("clock seems to be ")?.1.split_once(" the input's")?;
        Some(format!("{offset} +{}", rest.split_once("limits are ")?.1.split_once(" wider")?.0))
    });
    parts.unwrap_or_default()
}

/// The input starts at 0, and has one exchange a second.
#[derive(Clone)]
struct Run(Vec<Pkt>, Vec<Pkt>);

impl Run {
    fn new() -> Self {
        Self(vec![idle(0)], Vec::new())
    }

    fn of(delays: &[i64], exchange: fn(i64, u32) -> (Vec<Pkt>, Pkt)) -> Self {
        Self::new().and(delays, exchange)
    }

    fn and(mut self, delays: &[i64], exchange: fn(i64, u32) -> (Vec<Pkt>, Pkt)) -> Self {
        for delay in delays {
            let seq = self.1.len() as u32 + 1;
            let time = SECOND * i64::from(seq);
            let (inputs, output) = exchange(time, seq);
            self.0.extend(inputs);
            self.1.push(output.with(|it| it.time = time + delay));
        }
        self
    }

    fn with(&self, inputs: &[Pkt], outputs: &[Pkt]) -> Self {
        Self([&self.0, inputs].concat(), [&self.1, outputs].concat())
    }

    /// A result whose request the input lacks.
    fn with_orphan(&self) -> Self {
        self.with(&[], &[read(0, 99).gets(0)])
    }

    fn clock(&self) -> String {
        announced(&two_clocks().judge(&self.0, &self.1))
    }
}

fn answered(time: i64, seq: u32) -> (Vec<Pkt>, Pkt) {
    (vec![read(time, seq)], read(time, seq).gets(0))
}

fn repeated(time: i64, seq: u32) -> (Vec<Pkt>, Pkt) {
    (vec![read(time, seq), read(time + 10, seq)], read(time, seq).gets(0))
}

fn summed(time: i64, seq: u32) -> (Vec<Pkt>, Pkt) {
    (batch(time - 2, seq), total(&batch(time, seq)))
}

fn summed_wrongly(time: i64, seq: u32) -> (Vec<Pkt>, Pkt) {
    (batch(time - 2, seq), batch(time, seq)[1].result(words(&[3, 30])))
}

fn released(time: i64, seq: u32) -> (Vec<Pkt>, Pkt) {
    (batch(time, seq)[..1].to_vec(), batch(time, seq).remove(0))
}

#[track_caller]
fn announces(cases: &[(&[i64], &str)]) {
    for (delays, clock) in cases {
        assert_eq!(Run::of(delays, answered).clock(), *clock, "{delays:?}");
    }
}

#[test]
fn three_outputs_that_are_all_late_show_a_clock_that_is_ahead() {
    announces(&[
        (&[1000; 3], ""),
        (&[1001; 3], "1ms ahead of +1ms"),
        (&[2000; 2], ""),
        (&[2000, 2000, 5], ""),
        (&[1234, 3000, 4000], "1.23ms ahead of +1.23ms"),
        (&[1235, 3000, 4000], "1.24ms ahead of +1.24ms"),
        (&[120_000; 3], "120ms ahead of +120ms"),
        (&[120_001; 3], "120ms ahead of +20ms"),
    ]);
}

#[test]
fn early_outputs_show_a_clock_that_is_behind_if_they_are_all_or_three_or_slight() {
    announces(&[
        (&[0], ""),
        (&[-1], "1us behind +2ms"),
        (&[-999], "999us behind +2ms"),
        (&[-1000], "1ms behind +20ms"),
        (&[-5000], "5ms behind +20ms"),
        (&[-5000, 0], ""),
        (&[-1, 5, 5], "1us behind +2ms"),
        (&[-1000, 5, 5], "1ms behind +20ms"),
        (&[-1001, 5, 5], ""),
        (&[-5000, -5000, 0, 5, 5], ""),
        (&[-5000, -5000, -4000, 5, 5, 5, 5], "5ms behind +20ms"),
    ]);
}

#[test]
fn an_output_far_ahead_of_the_rest_does_not_set_the_offset() {
    announces(&[
        (&[-10_000, 20_000, 20_000], ""),
        (&[-10_001, 20_000, 20_000], "20ms ahead of +20ms"),
        (&[30_000, 120_000, 120_000], "30ms ahead of +30ms"),
        (&[60_001, 120_001, 120_001], "60ms ahead of +60ms"),
        (&[60_000, 120_001, 120_001], "120ms ahead of +20ms"),
        (&[-160_000, -100_000, -100_000], "160ms behind +20ms"),
        (&[-160_001, -100_000, -100_000], "100ms behind +20ms"),
        (&[-500, -500, 130_000, 130_000, 130_000], "130ms ahead of +20ms"),
    ]);
}

#[test]
fn another_frame_that_passes_within_a_fiftieth_of_slack_shows_one_clock() {
    let (slow, other) = (Run::of(&[20_000; 3], answered), [idle(9), idle(9).after(SECOND)]);
    let passing = |run: &Run, delay| run.with(&other[..1], &[other[0].after(delay)]).clock();
    let is_one_clock = [-1, 0, 1000, 1001].map(|delay| passing(&slow, delay).is_empty());
    assert_eq!(is_one_clock, [false, true, true, false]);
    assert_eq!(slow.with(&other, &other[..1]).clock(), "20ms ahead of +20ms");
    assert_eq!(passing(&Run::of(&[-5000; 2], answered), 5), "");
    assert_eq!(passing(&Run::of(&[-5000; 3], answered), 5), "5ms behind +20ms");
}

#[test]
fn an_early_sum_tells_of_the_clock_only_if_it_has_every_contribution() {
    assert_eq!(Run::of(&[-5000], summed).clock(), "5ms behind +20ms");
    assert_eq!(Run::of(&[-5000; 3], summed_wrongly).clock(), "");
    assert_eq!(Run::of(&[2000; 3], summed_wrongly).clock(), "2ms ahead of +2ms");
    assert_eq!(Run::of(&[2000; 3], summed).and(&[0], summed_wrongly).clock(), "");
}

#[test]
fn what_may_have_been_waiting_tells_only_of_a_clock_that_is_behind() {
    for exchange in [repeated, released] {
        let run = |delays: &[i64]| Run::of(delays, exchange);
        assert_eq!(run(&[20_000; 3]).clock(), "");
        assert_eq!(run(&[-5000; 2]).clock(), "5ms behind +20ms");
        // Beside a result without a request, a few may be those of earlier copies.
        assert_eq!(run(&[-5000; 2]).with_orphan().clock(), "");
        assert_eq!(run(&[-5000; 3]).with_orphan().clock(), "5ms behind +20ms");
        assert_eq!(run(&[-5000; 4]).with_orphan().clock(), "5ms behind +20ms");
        assert_eq!(run(&[-500]).with_orphan().clock(), "500us behind +2ms");
        // Beside a request that was answered at once, only a slight lead counts.
        assert_eq!(run(&[-5000; 3]).and(&[5], answered).clock(), "");
        assert_eq!(run(&[-500]).and(&[5], answered).clock(), "500us behind +2ms");
    }
}

#[test]
fn beside_a_result_without_a_request_it_takes_three_early_ones_or_a_slight_lead() {
    let clock = |delays: &[i64]| Run::of(delays, answered).with_orphan().clock();
    assert_eq!([clock(&[-5000; 2]), clock(&[-1000])], ["", ""]);
    assert_eq!(clock(&[-5000; 3]), "5ms behind +20ms");
    assert_eq!(clock(&[-999]), "999us behind +2ms");
}

#[test]
fn pairs_that_are_fewer_than_the_unpaired_packets_between_them_say_nothing() {
    let run = Run::of(&[20_000; 3], answered);
    for (from, number, is_told) in [(SECOND, 3, true), (SECOND, 4, false), (3 * SECOND, 4, true)] {
        let lone: Vec<Pkt> = (10..10 + number).map(|seq| read(from + 500 * MS, seq)).collect();
        for run in [run.with(&lone, &[]), run.with(&[], &lone)] {
            assert_eq!(run.clock() == "20ms ahead of +20ms", is_told, "{from} {number}");
        }
    }
}

#[test]
fn an_early_output_at_the_very_start_may_be_that_of_an_earlier_copy() {
    let is_behind = |came: i64, others: &[i64]| {
        let sent = request(came + 100, SUM, 1, 50, words(&[1])).with(|it| it.header.sources = 1);
        let run = Run::of(others, answered)
            .with(std::slice::from_ref(&sent), &[sent.result(words(&[1])).after(-101)]);
        run.clock() == "100us behind +2ms"
    };
    assert_eq!([300, 301].map(|came| is_behind(came, &[0, 300])), [false, true]);
    assert_eq!([50_000, 50_001].map(|came| is_behind(came, &[90_000; 2])), [false, true]);
    assert!(is_behind(300, &[300]), "half of the outputs are early");
}

#[test]
fn an_early_result_at_the_very_start_is_its_request_s_if_that_has_no_other() {
    let clock = |lead: i64, further: Option<i64>| {
        let (sent, result) = (read(200 + lead, 50), read(199, 50).gets(0));
        let results = Vec::from_iter([0].into_iter().chain(further).map(|it| result.after(it)));
        Run::of(&[0, 300], answered).with(&[sent], &results).clock()
    };
    assert_eq!([clock(999, None), clock(999, Some(998))], ["999us behind +2ms"; 2]);
    assert_eq!([clock(1000, None), clock(999, Some(999))], [""; 2]);
}

#[test]
fn without_a_pair_another_frame_that_is_slightly_early_shows_the_clock() {
    let other = [idle(500 * MS), idle(500 * MS).after(SECOND)];
    let passing = |run: Run, delay| run.with(&other[..1], &other[..1].later(delay)).clock();
    assert_eq!(passing(Run::new(), -1), "1us behind +2ms");
    assert_eq!(passing(Run::new(), -1000), "1ms behind +20ms");
    assert_eq!([-1001, 0, 5].map(|delay| passing(Run::new(), delay)), [""; 3]);
    assert_eq!(passing(Run::of(&[5], answered), -500), "");
    assert_eq!(Run::new().with(&other, &other.later(-500)).clock(), "", "which copy came out?");
}

#[test]
fn a_far_offset_is_dropped_if_one_clock_explains_more_outputs() {
    let beside = |delays: &[i64]| Run::of(&[-300 * MS; 3], answered).and(delays, repeated);
    let far = "300ms behind +20ms";
    assert_eq!([beside(&[5; 3]).clock(), beside(&[5; 4]).clock()], [far, ""]);
    // The second copy goes in 10us after the first.
    assert_eq!([11, 10].map(|late| beside(&[WAIT + late; 4]).clock()), [far, ""]);
    let and_slight = |lead: i64| beside(&[5; 4]).and(&[-lead], answered).clock();
    assert_eq!([999, 1000].map(and_slight), ["999us behind +2ms", ""]);
}

#[test]
fn only_requests_that_came_once_and_among_the_pairs_make_those_sparse() {
    let is_told = |time: i64, copies: usize| {
        let lone = (10..14).flat_map(|seq| vec![read(time, seq); copies]);
        let run = Run::of(&[20_000; 3], answered).with(&Vec::from_iter(lone), &[]);
        run.clock() == "20ms ahead of +20ms"
    };
    assert_eq!([is_told(SECOND - 1, 1), is_told(SECOND, 1)], [true, false]);
    assert!(is_told(SECOND, 2));
}

#[test]
fn among_sparse_pairs_five_close_together_count_and_so_does_a_prompt_one() {
    let clock = |close: usize, last: i64| {
        let between = close as i64 * SECOND + 500 * MS;
        let lone: Vec<Pkt> = (20..30).map(|seq| read(between, seq)).collect();
        Run::of(&vec![20_000; close], answered).and(&[last], answered).with(&lone, &[]).clock()
    };
    assert_eq!([10_000, 1001, -1000].map(|last| clock(5, last)), ["20ms ahead of +20ms"; 3]);
    assert_eq!([clock(4, 10_000), clock(5, 1000)], [""; 2]);
    assert_eq!(clock(5, -999), "999us behind +2ms");
}

#[test]
fn the_time_limit_holds_on_the_other_clock_with_a_fifth_of_slack_more() {
    for offset in [-400 * MS, 400 * MS] {
        let run = |late| {
            let Run(inputs, outputs) = Run::of(&[offset, offset, offset, offset + late], answered);
            two_clocks().judge(&inputs, &outputs)
        };
        run(WAIT + 10 * MS).passes();
        run(WAIT + 10 * MS + 1).fails("sinc.lost", "came out only after");
    }
}

#[test]
fn the_offset_is_sought_in_the_first_8192_frames_or_8_mib() {
    let early = Run(vec![read(SECOND, 1)], vec![read(SECOND, 1).gets(0).after(-5001)]);
    let large = idle(0).with(|it| it.spoil = |bytes| *bytes = vec![0xFF; 1 << 16]);
    for (filler, most) in [(idle(0).frame(), 8192), (large.frame(), 128)] {
        for (before, clock) in [(most - 1, "5ms behind +20ms"), (most, "")] {
            let inputs = [vec![filler.clone(); before], numbered(0, &early.0)].concat();
            let report = two_clocks().judge_files(&[inputs], &[numbered(1, &early.1)]);
            assert_eq!(
                (&*announced(&report), report.traffic.frames_in),
                (clock, before as u64 + 1)
            );
        }
    }
    assert_eq!(announced(&judge(&early.0, &early.1)), "");
}

#[test]
fn an_output_file_in_microseconds_has_rounded_its_times_down() {
    let passes = |asked: i64, outputs: &[(Pkt, i64)]| {
        let at = |packet: &Pkt, time: i64| FrameBuf { time: 1_000_000 + time, ..packet.frame() };
        let outputs = outputs.iter().map(|(packet, time)| at(packet, *time)).collect();
        let report = Lab::new("").judge_files(&[vec![at(&read(0, 1), asked)]], &[outputs]);
        report.verdict == Verdict::Pass
    };
    let result = |time| (read(0, 1).gets(0), time);
    assert!(passes(999, &[result(0)]) && !passes(1000, &[result(0)]));
    assert!(passes(5, &[result(5)]) && !passes(6, &[result(5)]));
    assert!(!passes(1, &[(idle(0), -7), result(0)]), "one finer time shows a finer file");
}

#[test]
fn one_capture_cannot_be_judged_if_its_outputs_are_on_a_far_clock() {
    let Run(inputs, outputs) = Run::of(&[-40 * MS], answered);
    let report = two_clocks().tapped().judge_one(&interleaved(&inputs[1..], &outputs), |_| {});
    report.is_inconclusive("a clock that is 40ms off");
}
