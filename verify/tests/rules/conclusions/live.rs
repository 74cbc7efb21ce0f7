//! Findings that are told while the capture goes on.

use super::bench::*;
use super::rates::reads;
use crate::lab::*;
use sinckit_verify::{Finding, Judges, Level, Report, Rule};
use sinckit_wire::units::Share;

/// The findings that are told once all has been waited for, the violations that are counted then,
/// and the report after `later` more drops.
fn watch(lab: Lab, [inputs, outputs]: &[Vec<Pkt>; 2], [sooner, later]: [u64; 2]) -> Watched {
    let (mut told, mut counted) = (Vec::new(), 0);
    let report = lab.judge_one(&interleaved(inputs, outputs), |judges| {
        judges.drops(sooner);
        told = confirm(judges, 2 * LATER);
        assert!(judges.confirm().is_empty(), "nothing is told twice");
        counted = judges.counts().violations;
        judges.drops(later);
    });
    (told, counted, report)
}

type Watched = (Vec<Finding>, u64, Report);

fn confirm(judges: &mut Judges<'_>, time: i64) -> Vec<Finding> {
    judges.tick(idle(time).frame().time);
    judges.confirm()
}

fn tapped() -> Lab {
    Lab::new("").tapped()
}

#[test]
fn what_was_told_stands_whatever_is_dropped_later() {
    let (told, counted, report) = watch(tapped(), &reads(&[(2, 'p'), (3, 'l')]), [0, 1]);
    assert_eq!((told.len(), counted, report.tally(Rule::Lost)), (3, 3, (3, 0)));
    assert_eq!(told, report.findings);
}

#[test]
fn a_loss_that_may_yet_be_excused_is_not_told() {
    let run = reads(&[(2, 'p'), (1, 'l')]);
    let no_result_seen = reads(&[(3, 'l')]);
    for (told, counted, _) in [
        watch(tapped(), &run, [1, 0]),
        watch(tapped().waiving("rule: sinc.lost"), &run, [0, 0]),
        watch(tapped().but(|it| it.options.max_loss = Share(0.1)), &run, [0, 0]),
        watch(Lab::new(""), &no_result_seen, [0, 0]),
    ] {
        assert_eq!((told.len(), counted), (0, 0));
    }
    let mut run = run;
    run[1][0].header.reserved = 1;
    let (told, ..) = watch(tapped().but(|it| it.options.max_loss = Share(0.1)), &run, [1, 0]);
    assert_eq!(told.iter().map(|it| it.rule).collect::<Vec<_>>(), [Rule::ReservedZero]);
}

#[test]
fn only_the_first_few_are_told_but_the_report_has_one_against_the_draft() {
    const MIN: u16 = 0x0201;
    let (mut told, mut counted) = (Vec::new(), 0);
    let report = tapped().but(|it| it.options.max_findings = 2).judge_one(&[], |judges| {
        for (op, seq) in [MIN, MIN, MIN, SUM, SUM].into_iter().zip(0..) {
            let time = LATER * i64::from(seq);
            let mut sent = batch(time, seq);
            sent.iter_mut().for_each(|it| it.header.op = op);
            let mut result = sent[2].result(words(&[123_456, 99]));
            result.header.reserved = (seq == 0).into();
            interleaved(&sent, &[result]).iter().for_each(|frame| judges.frame(&frame.frame()));
            told.push(confirm(judges, time + LATER - 1).len());
        }
        counted = judges.counts().violations;
    });
    assert_eq!((told, counted), (vec![2, 1, 0, 0, 0], 6));
    let wrong = report.findings.iter().filter(|it| it.rule == Rule::BatchValue);
    let wrong: Vec<_> = wrong.map(|it| (it.level, &it.message[..17])).collect();
    assert_eq!(wrong, [(Level::Profile, "group 7, SeqNum 0"), (Level::Must, "group 7, SeqNum 3")]);
}
