//! Counts, kept findings, and the remarks that come with a verdict.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::{Level, Report, Rule, RuleVerdict};
use sinckit_wire::Role;
use sinckit_wire::units::Share;

#[test]
fn loss_is_tolerated_up_to_the_given_share() {
    let sent: Vec<Pkt> = (0..20).map(|seq| read(10 * seq, seq as u32)).collect();
    let results: Vec<Pkt> = sent.iter().map(|it| it.gets(0)).collect();
    let allowing = |share| lab(|it| it.options.max_loss = Share(share));
    let report = allowing(0.1).judge(&sent, &results[2..]);
    report.passes();
    assert_eq!(report.warnings, ["2 requests never came out (10%); --max-loss allows 10%"]);
    assert!(report.findings.is_empty());
    assert_eq!(allowing(0.09).judge(&sent, &results[2..]).tally(Rule::Lost), (2, 0));
    assert!(allowing(0.1).judge(&sent, &results).warnings.is_empty());

    let inputs = [&sent[..], &in_group(9, &sent[..1])].concat();
    let outputs = [&results[1..], &[cas(500, 2, 1, 0, 1)]].concat();
    let report = allowing(0.1).waiving("rule: sinc.lost, group: 9").judge(&inputs, &outputs);
    report.fails("sinc.spurious", "never went in");
    assert_eq!(report.waived[0].group, Some(9));
}

#[test]
fn a_finding_against_the_draft_is_kept_however_many_of_the_profile_came_first() {
    // The draft has `sum` and lacks `min`.
    let kept = |operators: &str| {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (operator, seq) in operators.split(' ').zip(0..) {
            let op = if operator == "sum" { SUM } else { 0x0201 };
            let mut sent = in_group(seq, &batch(100 * i64::from(seq), 1));
            sent.iter_mut().for_each(|it| it.header.op = op);
            outputs.push(sent[2].result(words(&[123_456, 99])));
            inputs.extend(sent);
        }
        let report = lab(|it| it.options.max_findings = 3).judge(&inputs, &outputs);
        assert_eq!(report.rule(Rule::BatchValue).violations as usize, outputs.len());
        let findings = report.findings.iter();
        findings.map(|it| (it.group.unwrap(), it.level == Level::Must)).collect::<Vec<_>>()
    };
    assert_eq!(kept("min min min min sum sum"), [(0, false), (1, false), (4, true)]);
    assert_eq!(kept("sum min min min sum"), [(0, true), (1, false), (2, false)]);
    assert_eq!(kept("min min min min"), [(0, false), (1, false), (2, false)]);
    assert_eq!(kept("sum sum sum sum"), [(0, true), (1, true), (2, true)]);
}

#[test]
fn every_violation_counts_as_checked_and_a_waiver_counts_all_that_it_covers() {
    let run = |groups: &[u32]| {
        let sent =
            |(&group, seq)| read(100 * MS * seq, 1 + seq as u32).with(|it| it.header.group = group);
        let inputs: Vec<Pkt> = groups.iter().zip(0..).map(sent).collect();
        let mut outputs: Vec<Pkt> = inputs.iter().map(|it| it.gets(0)).collect();
        outputs[1..].iter_mut().for_each(|it| it.header.seq += 50);
        Lab::new("").waiving("rule: sinc.header, group: 9").judge(&inputs, &outputs)
    };
    let report = run(&[7, 7, 7, 9, 9, 9]);
    let rule = report.rule(Rule::Header);
    assert_eq!((rule.checked, rule.violations, rule.waived, report.waivers[0].used), (5, 2, 3, 3));
    assert_eq!(
        (rule.verdict, report.findings.len(), report.waived.len()),
        (RuleVerdict::Fail, 2, 3)
    );
    let report = run(&[7, 9]);
    let verdicts = [Rule::Header, Rule::Done, Rule::BatchValue].map(|it| report.rule(it).verdict);
    assert_eq!(verdicts, [RuleVerdict::Waived, RuleVerdict::Pass, RuleVerdict::Unchecked]);
}

#[test]
fn a_batch_of_which_nothing_came_out_is_not_counted_as_checked_for_its_result() {
    let (first, second) = (batch(0, 1), batch(10, 2));
    let report = judge(&[&first[..], &second].concat(), &[total(&first)]);
    let checked =
        [Rule::BatchComplete, Rule::BatchOnce, Rule::Lost].map(|it| report.rule(it).checked);
    assert_eq!((checked, report.tally(Rule::Lost)), ([1, 1, 6], (3, 0)));
}

#[test]
fn registers_with_a_past_are_counted_in_a_note() {
    let sent = [read(0, 1), read(10, 1).with(|it| it.header.group = 8)];
    let run = |change: fn(&mut Lab)| lab(change).judge(&sent, &sent.clone().map(|it| it.gets(4)));
    for change in [
        |lab| lab.options.used_registers = true,
        |lab| lab.evidence.used_registers = true,
        |lab| (lab.options.complete, lab.evidence.inputs_whole) = (false, true),
    ] as [fn(&mut Lab); 3]
    {
        let report = run(change);
        report.passes();
        assert!(says(&report.notes, "the first value of 2 registers was not 0"));
    }
    let report = run(|_| {});
    assert_eq!((report.tally(Rule::AtomicOrder), report.notes.len()), ((2, 0), 0));
}

#[test]
fn a_run_is_inconclusive_if_over_ten_times_as_many_packets_reuse_a_name_as_were_judged() {
    let run = |reuses: i64| {
        let served = [read(0, 1), read(5, 1).with(|it| it.header.group = 8)];
        let reused = (1..=reuses).map(|addend| fetch_add(10 + addend, 1, 1, addend));
        let inputs: Vec<Pkt> = served.iter().cloned().chain(reused).collect();
        Lab::new("").judge(&inputs, &served.map(|it| it.gets(0)))
    };
    run(20).passes();
    assert!(says(&run(20).warnings, "20 packets went unchecked because a host reused"));
    run(21).is_inconclusive("21 packets went unchecked because a host reused");
}

#[test]
fn a_host_that_sent_nothing_sound_has_not_passed() {
    let report = Lab::new("").playing(Role::Host).judge(&[read(0, 1).damaged()], &[]);
    report.is_inconclusive("no packet was a sound request of a host");
}

#[test]
fn only_a_switch_that_was_seen_at_work_is_said_to_have_computed_nothing() {
    let is_told = |report: Report| says(&report.warnings, "no request was executable");
    let unknown = [request(0, 0x7777, 1, 1, words(&[1]))];
    assert!(is_told(judge(&unknown, &unknown)));
    assert!(!is_told(judge(&unknown, &[])));
    assert!(!is_told(Lab::new("").playing(Role::EgressProxy).judge(&unknown, &unknown)));
}

#[test]
fn sides_seem_swapped_if_most_inputs_are_done_and_fewer_outputs() {
    let seems_swapped = |role, done_in: u32, all_in: u32, done_out: u32| {
        let side = |done, all| {
            let packet = |seq| read(seq as i64, seq).with(|it| it.header.done = seq < done);
            (0..all).map(packet).collect::<Vec<_>>()
        };
        let report = Lab::new("").playing(role).judge(&side(done_in, all_in), &side(done_out, 4));
        says(&report.warnings, "are --in and --out swapped?")
    };
    assert!(seems_swapped(Role::Switch, 3, 5, 2));
    assert!(!seems_swapped(Role::Switch, 3, 6, 2));
    assert!(!seems_swapped(Role::Switch, 3, 5, 3));
    assert!(!seems_swapped(Role::Switch, 3, 5, 4));
    assert!(!seems_swapped(Role::Destination, 3, 5, 2));
}
