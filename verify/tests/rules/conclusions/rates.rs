//! How often an operation is performed: `sinc.executes`, `sinc.fallback`, `sinc.reserved-ignored`.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::{Level, Report, Rule, Side};
use sinckit_wire::Role;
use sinckit_wire::units::Share;

/// So many requests are performed (`p`), forwarded (`f`) or lost (`l`). Capitals have a reserved
/// bit set. The groups take turns.
pub fn requests(fates: &[(usize, char)], make: impl Fn(u32) -> Pkt) -> [Vec<Pkt>; 2] {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (fate, seq) in fates.iter().flat_map(|&(number, fate)| vec![fate; number]).zip(0..) {
        let sent = make(seq).with(|it| {
            (it.header.group, it.header.reserved) = (seq % 2, fate.is_uppercase().into())
        });
        match fate.to_ascii_lowercase() {
            'p' => outputs.push(sent.result(sent.body.clone())),
            'f' => outputs.push(sent.after(1)),
            _ => {}
        }
        inputs.push(sent);
    }
    [inputs, outputs]
}

pub fn reads(fates: &[(usize, char)]) -> [Vec<Pkt>; 2] {
    requests(fates, |seq| read(10 * i64::from(seq), seq))
}

fn run(lab: &Lab, fates: &[(usize, char)]) -> Report {
    beyond(lab, reads(fates))
}

/// The output capture runs before and after the requests.
fn beyond(lab: &Lab, [inputs, outputs]: [Vec<Pkt>; 2]) -> Report {
    lab.judge(&inputs, &[outputs, vec![idle(-1), idle(20 * LATER)]].concat())
}

fn usual(fates: &[(usize, char)]) -> Report {
    run(&Lab::new(""), fates)
}

fn lossy() -> Lab {
    lab(|it| it.options.max_loss = Share(1.0))
}

fn inputs_named(report: &Report) -> Vec<u64> {
    let frames = report.findings[0].frames.iter();
    frames.filter(|it| it.side == Side::In).map(|it| it.number).collect()
}

#[test]
fn each_operation_s_requests_are_counted_by_their_fate() {
    let report = run(&lossy(), &[(5, 'p'), (3, 'P'), (2, 'f'), (3, 'F'), (1, 'l'), (1, 'L')]);
    report.passes();
    let [it] = &report.operations[..] else { panic!("{:?}", report.operations) };
    assert_eq!((&*it.operation, it.code), ("fetch-add u32", 0x1002));
    assert_eq!((it.executable, it.performed, it.fallback), (15, 8, 5));
    let rules = [Rule::Executes, Rule::Fallback, Rule::ReservedIgnored];
    assert_eq!(rules.map(|rule| report.rule(rule).checked), [15, 15, 7]);
}

#[test]
fn ten_forwards_and_no_result_show_that_an_operation_is_never_performed() {
    usual(&[(9, 'f')]).is_inconclusive("but had only 9 executable requests; send at least 10");
    usual(&[(6, 'f'), (4, 'F')])
        .fails("sinc.executes", "10 executable requests came out unchanged");
    let report = usual(&[(25, 'f')]);
    assert_eq!(inputs_named(&report), Vec::from_iter(1..=10));
    assert_eq!(report.findings[0].operation.as_deref(), Some("fetch-add u32"));
}

#[test]
fn requests_that_vanish_count_as_unperformed_only_where_loss_is_tolerated() {
    let words = "never performed: of 10 executable requests, 7 never came out";
    run(&lossy(), &[(3, 'f'), (7, 'l')]).fails("sinc.executes", words);
    assert!(run(&lossy(), &[(9, 'l')]).findings.is_empty());
    assert!(!says(&run(&lossy(), &[(9, 'l')]).inconclusive, "never performed"));
    run(&lossy(), &[(1, 'p'), (10, 'l')]).passes();
    assert_eq!(rules_broken(&usual(&[(10, 'l')])), ["sinc.lost"; 10]);
    let dropping = lossy().but(|it| it.drops = [0, 1]);
    assert_eq!(run(&dropping, &[(10, 'l')]).tally(Rule::Executes), (0, 1));
    assert_eq!(run(&dropping, &[(10, 'f')]).tally(Rule::Executes), (1, 0));
}

/// A batch of one source.
fn lone(op: u16, time: i64, seq: u32) -> Pkt {
    request(time, op, 1, seq, words(&[1])).with(|it| it.header.sources = 1)
}

#[test]
fn only_the_profile_asks_for_an_operator_that_the_draft_lacks() {
    for (op, level) in [(SUM, Level::Must), (0x0201, Level::Profile)] {
        for fates in [[(10, 'f'), (0, 'l')], [(9, 'f'), (1, 'l')]] {
            let sides = requests(&fates, |seq| lone(op, i64::from(seq) * LATER, seq));
            assert_eq!(beyond(&lossy(), sides).fails("sinc.executes", "").level, level);
        }
    }
}

#[test]
fn fallback_may_reach_half_of_ten_requests_or_the_given_share_of_any() {
    usual(&[(5, 'p'), (5, 'f')]).passes();
    usual(&[(1, 'p'), (8, 'f')]).passes();
    let words =
        "6 executable requests of fetch-add u32 fell back, 60% of 10; --max-fallback allows 50%";
    let report = usual(&[(3, 'p'), (1, 'P'), (4, 'f'), (2, 'F')]);
    report.fails("sinc.fallback", words);
    assert_eq!(inputs_named(&report), Vec::from_iter(5..=10));
    let strict = lab(|it| it.options.max_fallback = Some(Share(0.25)));
    run(&strict, &[(3, 'p'), (1, 'f')]).passes();
    run(&strict, &[(2, 'p'), (1, 'f')]).fails("sinc.fallback", "of 3; --max-fallback allows 25%");
    run(&Lab::new("").playing(Role::Destination), &[(8, 'p'), (1, 'f')])
        .fails("sinc.fallback", "of 9; a destination must finish them");
}

#[test]
fn reserved_bits_are_blamed_only_if_chance_is_below_one_in_a_thousand() {
    let report = usual(&[(3, 'p'), (12, 'F')]);
    let words =
        "12 requests of fetch-add u32 had reserved bits set and none was performed, while 3";
    report.fails("sinc.reserved-ignored", words);
    assert_eq!(inputs_named(&report), Vec::from_iter((4..=13).chain([1])));
    usual(&[(3, 'p'), (1, 'P'), (2, 'F')]).passes();
    // Six of 24 others fall back: 6.5/25 × 7.5/26 × … is 1 in 900 for six, and 1 in 2,200 for seven.
    usual(&[(18, 'p'), (6, 'f'), (6, 'F')]).is_inconclusive("send more to tell it from chance");
    usual(&[(18, 'p'), (6, 'f'), (7, 'F')]).fails("sinc.reserved-ignored", "7 requests");
}

#[test]
fn requests_that_are_dropped_for_their_reserved_bits_are_one_finding() {
    usual(&[(3, 'p'), (2, 'L')]).fails("sinc.reserved-ignored", "2 requests");
    usual(&[(3, 'p'), (1, 'P'), (1, 'L')]).fails("sinc.lost", "SeqNum 4");
    let dropping = lab(|it| it.drops = [0, 1]);
    assert_eq!(run(&dropping, &[(3, 'p'), (2, 'L')]).tally(Rule::ReservedIgnored), (0, 1));
    run(&dropping, &[(30, 'p'), (2, 'F')]).fails("sinc.reserved-ignored", "2 requests");
}

/// The first `early` come just before, and the others just when, no batch from before the
/// captures can be held any longer.
fn with_table(lab: &Lab, early: u32, fates: &[(usize, char)]) -> Report {
    let [inputs, outputs] = requests(fates, |seq| lone(SUM, WAIT - i64::from(seq < early), seq));
    let [inputs, outputs] = [inputs, outputs].map(|it| [it, vec![idle(0), idle(LATER)]].concat());
    lab.judge(&inputs, &outputs)
}

fn limited() -> Lab {
    Lab::new("limits: {batches: 100}").but(|it| it.options.complete = false)
}

#[test]
fn ten_forwards_must_come_when_no_earlier_batch_can_fill_the_table() {
    let fate = |all| with_table(&limited(), 1, &[(all, 'f')]).tally(Rule::Executes);
    assert_eq!([fate(10), fate(11)], [(0, 1), (1, 0)]);
}

#[test]
fn fallback_must_exceed_its_share_without_what_a_full_table_may_explain() {
    let fate =
        |early, all| with_table(&limited(), early, &[(all, 'f'), (10, 'p')]).tally(Rule::Fallback);
    assert_eq!([fate(1, 11), fate(1, 12)], [(0, 1), (1, 0)]);
}

#[test]
fn less_than_ten_fallbacks_count_if_no_full_table_can_explain_any() {
    with_table(&limited(), 0, &[(6, 'f'), (4, 'p')]).fails("sinc.fallback", "60% of 10");
}

#[test]
fn a_full_table_may_explain_what_reserved_bits_seem_to() {
    let fate =
        |early| with_table(&limited(), early, &[(2, 'F'), (30, 'p')]).tally(Rule::ReservedIgnored);
    assert_eq!([fate(1), fate(2)], [(1, 0), (0, 1)]);
}

#[test]
fn dropped_inputs_may_have_filled_a_table_that_has_a_limit() {
    for (lab, fate) in [(limited(), (0, 1)), (Lab::open(), (1, 0))] {
        let report = with_table(&lab.but(|it| it.drops = [1, 0]), 0, &[(10, 'f')]);
        assert_eq!(report.tally(Rule::Executes), fate);
    }
}

#[test]
fn an_operation_that_vanishes_at_the_end_of_a_whole_run_is_never_performed() {
    let batches: Vec<Vec<Pkt>> = (0..100).map(|seq| batch(10 * i64::from(seq), seq)).collect();
    let lost: Vec<Pkt> = (0..10).map(|seq| read(50 * i64::from(seq), 500 + seq)).collect();
    let outputs: Vec<Pkt> = batches.iter().map(|it| total(it)).collect();
    let lossy = lab(|it| it.options.max_loss = Share(0.05));
    let report = lossy.judge(&[batches.concat(), lost].concat(), &outputs);
    assert_eq!(
        (report.verdict, report.tally(Rule::Executes)),
        (sinckit_verify::Verdict::Fail, (1, 0))
    );
}

#[test]
fn batches_that_vanish_in_a_short_run_are_never_performed_only_if_the_run_is_whole() {
    let reads: Vec<Pkt> = (0..300).map(|seq| read(i64::from(seq), 500 + seq)).collect();
    let answers: Vec<Pkt> = reads.iter().map(|it| it.gets(0)).collect();
    for (batches, complete, broken) in [(4, true, 1), (3, true, 0), (4, false, 0)] {
        let lost = (0..batches).flat_map(|seq| batch(10 * i64::from(seq), seq));
        let lossy = lab(|it| (it.options.max_loss, it.options.complete) = (Share(0.05), complete));
        let report = lossy.judge(&Vec::from_iter(lost.chain(reads.clone())), &answers);
        assert_eq!(report.rule(Rule::Executes).violations, broken, "{batches} {complete}");
    }
}

#[test]
fn batches_that_vanish_in_a_short_run_count_with_the_others_of_their_operation() {
    let run = |max_loss, snap, first: fn(&[Pkt]) -> Vec<Pkt>| {
        let reads: Vec<Pkt> = (0..300).map(|seq| read(i64::from(seq), 500 + seq)).collect();
        let batches = [0, 1, 2, 3].map(|seq| batch(10 * i64::from(seq), seq));
        let inputs = [batches.concat().each(|it| it.snap = snap), reads.clone()].concat();
        let outputs = [first(&batches[0]), reads.each(|it| *it = it.gets(0))].concat();
        let report = lab(|it| it.options.max_loss = Share(max_loss)).judge(&inputs, &outputs);
        report.findings.into_iter().find(|it| it.rule == Rule::Executes).map(|it| it.message)
    };
    let told = run(0.05, usize::MAX, |sent| sent.later(5)).unwrap();
    assert!(told.contains("of 12 executable requests, 9 never came out"), "{told}");
    assert_eq!(run(0.05, usize::MAX, |sent| vec![total(sent)]), None);
    assert_eq!(run(0.0, usize::MAX, |_| Vec::new()), None, "sinc.lost names the cause");
    assert_eq!(run(0.05, 62, |_| Vec::new()), None, "they may have been damaged");
}
