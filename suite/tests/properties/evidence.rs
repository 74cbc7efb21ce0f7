//! Imperfect captures: never `fail` for a legal switch, and never `pass` for a faulty one.

use crate::for_each_seed;
use crate::run::{Dice, Run};
use crate::taking::{Taking, Way};
use sinckit_verify::{Rule, Side, Verdict};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{FrameBuf, Origin};
use std::cell::Cell;

fn never_fails(usual: u64, ways: &[Way]) {
    for_each_seed(usual, |seed| does_not_fail(seed, ways));
}

fn does_not_fail(seed: u64, ways: &[Way]) {
    let dice = &mut Dice::new(seed);
    let mut run = Run::wild(dice, false);
    if dice.one_in(2) {
        run.pad();
    }
    let mut taking = Taking::new(run, dice.pick(ways));
    let way = taking.way;
    if dice.one_in(2) {
        taking.cut(dice, None);
    }
    if way != Way::TwoCaptures && dice.one_in(4) {
        taking.narrow(dice);
    }
    if way.is_mirror() && dice.one_in(3) {
        taking.duplicate(dice);
    }
    if dice.one_in(3) {
        taking.drop_frames(dice, |_| false);
    }
    if dice.one_in(5) {
        taking.snap(dice);
    }
    if dice.one_in(4) {
        taking.shift(dice);
    }
    let report = taking.judge();
    assert_ne!(report.verdict, Verdict::Fail, "run {seed}\n{}", taking.run.explain(&report));
}

#[test]
fn rare_runs_fail_no_legal_switch() {
    for seed in [631, 960, 1076, 1819, 2948, 3488, 4147, 5274, 9068, 9286, 11581] {
        does_not_fail(seed, &Way::OF_ONE);
    }
    for seed in [1262, 1846, 2568, 3220, 3578, 6400, 6518, 7275, 10565, 11038] {
        does_not_fail(seed, &[Way::TwoCaptures]);
    }
}

#[test]
fn a_legal_switch_never_fails_on_two_imperfect_captures() {
    never_fails(300, &[Way::TwoCaptures]);
}

#[test]
fn a_legal_switch_never_fails_on_one_imperfect_capture() {
    never_fails(500, &Way::OF_ONE);
}

#[test]
fn a_clean_run_passes_however_it_is_captured() {
    for_each_seed(150, |seed| {
        let dice = &mut Dice::new(seed);
        let mut run = Run::tame(dice);
        let sent = run.inputs.len() as u64;
        run.pad();
        let mut taking = Taking::new(run, dice.pick(&Way::OF_ONE));
        let report = taking.judge();
        let story = format!("run {seed}\n{}", taking.run.explain(&report));
        assert_eq!(report.verdict, Verdict::Pass, "{story}");
        assert_eq!(report.traffic.sinc_in, sent, "{story}");
    });
}

fn never_passes(usual: u64, ways: &[Way]) {
    let (tried, failed) = (Cell::new(0), Cell::new(0));
    for_each_seed(usual, |seed| {
        let dice = &mut Dice::new(seed);
        // Most faults show only on some traffic.
        let shown = (0..20).find_map(|_| {
            let mut run = Run::faulty(dice);
            run.pad();
            let report = run.judge(false);
            report.findings.first().cloned().map(|finding| (run, finding))
        });
        let Some((run, finding)) = shown else { return };
        let named = finding.frames.iter().map(|frame| {
            let side = if frame.side == Side::In { &run.inputs } else { &run.outputs };
            &side[frame.number as usize - 1]
        });
        let origins: Vec<Origin> = named.clone().map(|frame| frame.origin).collect();
        let times = named.map(|frame| frame.time);
        // A repeat is told by what came within `retain`, and a loss by a quiet `timeout` + `slack`.
        let needed = times.clone().min().unwrap() - 1300 * MILLISECOND
            ..=times.max().unwrap() + 300 * MILLISECOND;
        let mut taking = Taking::new(run, dice.pick(ways));
        if dice.one_in(2) {
            taking.cut(dice, Some(needed));
        }
        if dice.one_in(3) {
            taking.drop_frames(dice, |frame: &FrameBuf| origins.contains(&frame.origin));
        }
        // Other traffic is compared only if it is whole.
        if dice.one_in(5) && !matches!(finding.rule, Rule::TransitUnchanged | Rule::TransitLost) {
            taking.snap(dice);
        }
        let report = taking.judge();
        // Without directions, nothing is left to show that other traffic was altered.
        let is_admitted = finding.rule == Rule::TransitUnchanged
            && report.not_judged.iter().any(|limit| limit.rules.contains(&finding.rule));
        let story = format!("run {seed}: {finding:?}\n{}", taking.run.explain(&report));
        assert!(report.verdict != Verdict::Pass || is_admitted, "{story}");
        tried.set(tried.get() + 1);
        failed.set(failed.get() + u64::from(report.verdict == Verdict::Fail));
    });
    assert!(2 * failed.get() + 1 >= tried.get(), "only {failed:?} of {tried:?} runs failed");
}

#[test]
fn a_faulty_switch_never_passes_on_two_imperfect_captures() {
    never_passes(150, &[Way::TwoCaptures]);
}

#[test]
fn a_faulty_switch_never_passes_on_one_imperfect_capture() {
    never_passes(250, &Way::OF_ONE);
}
