//! Frames that a capture dropped, cut or put out of order.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::{Limit, Report, Rule, RuleVerdict};

/// One request is served, one is lost, and one output has no request.
fn faulty() -> [Vec<Pkt>; 2] {
    [vec![read(0, 1), read(10, 2)], vec![read(0, 1).gets(0), cas(20, 2, 9, 0, 1)]]
}

/// The rules that are still broken, when the others are left open for this reason.
#[track_caller]
fn left(report: Report, reason: &str) -> Vec<&'static str> {
    let broken = rules_broken(&report);
    let open = ["2 possible violations", "1 possible violation"][broken.len()];
    let [text] = &report.inconclusive[..] else { panic!("{:?}", report.inconclusive) };
    assert!(text.starts_with(&format!("{open} could not be confirmed: {reason}")), "{text}");
    assert!(!text.contains("; the") && !text.contains("; one"), "{text}");
    for rule in [Rule::Lost, Rule::Spurious].into_iter().filter(|it| !broken.contains(&it.id())) {
        assert_eq!(report.rule(rule).verdict, RuleVerdict::Inconclusive);
        assert_eq!(report.tally(rule), (0, 1));
    }
    broken
}

#[test]
fn a_gap_excuses_what_is_missing_on_its_side_and_is_named() {
    let [inputs, outputs] = faulty();
    let run = |change: fn(&mut Lab)| lab(change).judge(&inputs, &outputs);
    let hidden = "the capture does not show enough";
    assert_eq!(left(run(|it| it.drops = [2, 0]), "the input capture records 2"), ["sinc.lost"]);
    assert_eq!(
        left(run(|it| it.drops = [0, 3]), "the output capture records 3"),
        ["sinc.spurious"]
    );
    assert!(left(run(|it| it.evidence.untimed = 4), "4 frames had no time").is_empty());
    let lacks_a_file = run(|it| it.evidence.limits.push(Limit::gap(true, false, "ring".into())));
    assert_eq!(left(lacks_a_file, hidden), ["sinc.lost"]);
}

#[test]
fn the_drops_of_one_capture_may_be_of_either_side() {
    let [inputs, outputs] = faulty();
    let frames = interleaved(&inputs, &outputs);
    let report = Lab::new("").tapped().judge_one(&frames, |it| it.drops(5));
    assert!(left(report, "the capture records 5 dropped frames").is_empty());
}

#[test]
fn a_frame_that_is_cut_before_it_shows_sinc_is_a_gap() {
    for (side, file, broken) in [(0, "in", "sinc.lost"), (1, "out", "sinc.spurious")] {
        let mut sides = faulty();
        sides[side].push(read(30, 3).with(|it| it.snap = 20));
        let reason = format!("1 frame could not be read far enough to judge (frame 3 of {file}:");
        assert_eq!(left(Lab::new("").judge(&sides[0], &sides[1]), &reason), [broken]);
    }
}

#[test]
fn a_time_that_steps_far_back_is_a_gap() {
    let [inputs, outputs] = faulty();
    let mut inputs = numbered(0, &[&inputs[..], &[idle(MS), idle(41 * MS)]].concat());
    inputs[3].time += 49_999;
    inputs.swap(2, 3);
    let (inputs, outputs) = ([inputs], [numbered(1, &outputs)]);
    let report = Lab::new("").judge_files(&inputs, &outputs);
    assert!(left(report, "time steps back by 40ms at frame 3 of in").is_empty());
}

#[test]
fn a_gap_excuses_a_batch_however_many_of_its_contributions_are_missing() {
    for missing in 1..=3 {
        let report = lab(|it| it.drops = [0, 1]).judge(&batch(0, 1)[..missing], &[]);
        assert_eq!(report.tally(Rule::Lost), (0, missing as u64));
    }
}

#[test]
fn a_gap_that_excuses_nothing_is_only_a_warning() {
    let [inputs, outputs] = faulty();
    let report = lab(|it| it.drops = [0, 1]).judge(&inputs[..1], &outputs[..1]);
    report.passes();
    assert_eq!(report.warnings, ["the output capture records 1 dropped frame"]);
    assert!(judge(&inputs[..1], &outputs[..1]).warnings.is_empty());
}

#[test]
fn a_waived_violation_is_not_left_open_by_a_gap() {
    let [inputs, outputs] = faulty();
    let lab = lab(|it| it.drops = [0, 1]).waiving("rule: sinc.lost");
    let report = lab.judge(&inputs, &outputs[..1]);
    report.passes();
    assert_eq!(report.rule(Rule::Lost).waived, 1);
}

#[test]
fn a_request_that_is_cut_short_may_have_been_damaged() {
    let inputs = [read(0, 1), read(10, 2).with(|it| it.snap = 66)];
    let report = Lab::new("").judge(&inputs, &[inputs[0].gets(0)]);
    report.is_inconclusive("1 possible violation could not be confirmed: the snap length hides");
}

#[test]
fn a_capture_that_is_cut_short_breaks_the_promise_of_a_whole_run() {
    let [inputs, outputs] = faulty();
    let cut = lab(|it| it.evidence.cut = vec!["out ends in a frame".into()]);
    cut.judge(&inputs[..1], &outputs[..1]).is_inconclusive("--complete was given, but");
    let report = cut.but(|it| it.options.complete = false).judge(&inputs[..1], &outputs[..1]);
    report.passes();
    assert_eq!(report.warnings, ["out ends in a frame"]);
}

#[test]
fn sinc_that_cannot_be_read_is_not_said_to_be_absent() {
    let tagged = read(5, 2).with(|it| {
        it.spoil = |bytes| drop(bytes.splice(12..12, [0x88, 0xB6, 0, 1, 0, 0, 0, 2]));
    });
    let result = read(0, 1).gets(0);
    let only_outputs = numbered(0, std::slice::from_ref(&result));
    for (report, reason) in [
        (judge(&[read(0, 1).with(|it| it.snap = 20)], &[]), "1 frame could not be read far"),
        (judge(std::slice::from_ref(&tagged), &[]), "1 packet had SINC behind a C-tag or INT"),
        (judge(&[], std::slice::from_ref(&tagged)), "the input has no frames"),
        (Lab::new("").judge_one(&only_outputs, |_| {}), "came out of the switch, but no request"),
    ] {
        report.is_inconclusive(reason);
        assert_eq!(report.inconclusive.len(), 1, "{:?}", report.inconclusive);
    }
    judge(&[read(0, 1)], &[result, tagged]).passes();
}
