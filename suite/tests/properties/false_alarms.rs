use crate::for_each_seed;
use crate::run::{Dice, Run};
use sinckit_verify::{Rule, RuleVerdict, Verdict};
use sinckit_wire::{FrameBuf, Nanos};

/// Whether the rule can only be judged by how many requests happened to fall back.
fn is_about_rates(rule: Rule) -> bool {
    matches!(rule, Rule::Executes | Rule::ReservedIgnored)
}

#[test]
fn a_legal_switch_passes_on_whole_captures() {
    for_each_seed(400, |seed| {
        let mut run = Run::wild(&mut Dice::new(seed), true);
        let report = run.judge(true);
        assert_ne!(report.verdict, Verdict::Fail, "run {seed}\n{}", run.explain(&report));
        // Corruption can turn an operation code into one that is not judged.
        let is_fair = !run.story.contains("mend: true") && report.traffic.sinc_in > 0;
        let open = report.rules.iter().find(|rule| rule.verdict == RuleVerdict::Inconclusive);
        let open = open.map(|rule| rule.id).filter(|&rule| is_fair && !is_about_rates(rule));
        assert_eq!(open, None, "run {seed}\n{}", run.explain(&report));
    });
}

#[test]
fn a_legal_switch_never_fails_on_a_part_of_its_captures() {
    for_each_seed(400, a_part_does_not_fail);
}

#[test]
fn rare_parts_fail_no_legal_switch() {
    a_part_does_not_fail(3372);
}

fn a_part_does_not_fail(seed: u64) {
    let dice = &mut Dice::new(seed);
    let mut run = Run::wild(dice, false);
    let times: Vec<Nanos> = run.inputs.iter().map(|frame| frame.time).collect();
    let mut span = || {
        let (a, b) = (dice.pick(&times), dice.pick(&times));
        [a.min(b)..=a.max(b), a..=Nanos::MAX, 0..=b][dice.below(3)].clone()
    };
    let (first, second) = (span(), span());
    let second = if dice.one_in(2) { first.clone() } else { second };
    run.story += &format!("\nin {first:?}, out {second:?}");
    run.inputs.retain(|frame| first.contains(&frame.time));
    run.outputs.retain(|frame| second.contains(&frame.time));
    let report = run.judge(false);
    assert_ne!(report.verdict, Verdict::Fail, "run {seed}\n{}", run.explain(&report));
}

#[test]
fn a_legal_switch_never_fails_under_a_snap_length() {
    for_each_seed(200, |seed| {
        let dice = &mut Dice::new(seed);
        let mut run = Run::wild(dice, false);
        let lengths = [0, 1].map(|_| dice.pick(&[30, 50, 58, 64, 68, 80, 96, 2000]));
        run.story += &format!("\nsnap {lengths:?}");
        run.inputs.iter_mut().for_each(|frame| frame.bytes.truncate(lengths[0]));
        run.outputs.iter_mut().for_each(|frame| frame.bytes.truncate(lengths[1]));
        let report = run.judge(true);
        assert_ne!(report.verdict, Verdict::Fail, "run {seed}\n{}", run.explain(&report));
    });
}

#[test]
fn a_legal_switch_never_fails_by_another_clock() {
    for_each_seed(100, |seed| {
        let dice = &mut Dice::new(seed);
        let mut run = Run::tame(dice);
        let offset = dice.pick(&[-3_000_000_000, -20_000_000, -40_000, 500_000_000]);
        let shift = |frame: &mut FrameBuf| frame.time = (frame.time + offset) / 1000 * 1000;
        run.outputs.iter_mut().for_each(shift);
        let report = run.judge(false);
        assert_eq!(report.verdict, Verdict::Pass, "run {seed}\n{}", run.explain(&report));
        assert!(report.warnings[0].contains("clock"), "run {seed}: {:?}", report.warnings);
    });
}

#[test]
fn crowded_registers_are_put_in_order() {
    let reordering = vec![sinckit_model::Variation::named("reordering").unwrap()];
    for workload in [
        "sequencer: {sources: 32, requests: 800}",
        "lock: {sources: 16, requests: 1500, keys: 1}",
        "lock: {sources: 16, requests: 1500, keys: 1, shared: 90%}",
        "lock: {sources: 16, requests: 1500, keys: 2, shared: 0%}",
    ] {
        for (variations, latency) in [(reordering.clone(), 0), (Vec::new(), 5_000_000)] {
            let mut run = Run::of("name: plain", &format!("traffic: [{workload}]"), variations, 1);
            run.outputs.iter_mut().for_each(|frame| frame.time += latency);
            let report = run.judge(true);
            assert_eq!(report.verdict, Verdict::Pass, "{latency}\n{}", run.explain(&report));
            assert_eq!(report.rule(Rule::AtomicOrder).checked, run.inputs.len() as u64);
        }
    }
}
