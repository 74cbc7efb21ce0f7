//! What is remembered of a name, for whom, and for how long.

use super::kit::*;
use crate::lab::*;
use crate::wrapped::IP;
use sinckit_verify::Rule;

const REUSED: &str = "went unchecked because a host reused";

#[test]
fn a_result_is_saved_for_retain_and_less_than_two_milliseconds_more() {
    for (sent, results) in [(batch(890, 1), 1), (batch(890, 1).looped(), 3)] {
        let run = |time| {
            let repeat = sent[0].with(|it| it.time = time);
            judge(&all![sent, repeat], &all![sent.totals()[..results], repeat.totals()])
        };
        run(RETAIN + 2 * MS - 1).is_clean();
        run(RETAIN + 2 * MS).fails("batch.complete", "1 of 3");
    }
}

#[test]
fn each_of_a_long_run_of_requests_is_remembered() {
    let sent: Vec<Pkt> = (0..900).map(|at| fetch_add(1500 * at, 1, at as u32, 1)).collect();
    let results: Vec<Pkt> = sent.iter().zip(0..).map(|(it, old)| it.gets(old)).collect();
    let pause = RETAIN - 10;
    judge(&all![sent, sent.later(pause)], &all![results, results.later(pause)]).is_clean();
}

#[test]
fn a_name_is_free_again_after_each_retain() {
    let sent: Vec<Pkt> = (0..8).map(|at| cas(at * 1100 * MS, 1, 1, 5, at)).collect();
    judge(&sent, &sent.each(|it| *it = it.gets(0))).is_clean();
}

#[test]
fn a_seqnum_is_free_in_another_group_for_another_source_and_for_a_batch() {
    let first = fetch_add(0, 0, 1, 0);
    let other = cas(LATE, 0, 1, 5, 6);
    let run = |then: Pkt| judge(&all![first, then], &[first.gets(0), then.gets(0)]);
    assert!(run(other.clone()).warns(&format!("1 packet {REUSED}")));
    run(other.with(|it| it.header.group = 8)).is_clean();
    run(other.with(|it| it.header.source = 1)).is_clean();
    let sum = solo(LATE, 1).with(|it| it.header.source = 0);
    judge(&all![first, sum], &[first.gets(0), sum.result(words(&[1, 10]))]).is_clean();
}

#[test]
fn a_name_is_judged_up_to_the_moment_of_its_reuse() {
    let (sent, reuse) = (batch(0, 1), extra(10, 1).with(|it| it.header.op = MAX));
    let run =
        |time: i64| judge(&all![sent, reuse], &[sent[2].result(words(&[7, 0])).after(time - 3)]);
    run(9).fails("batch.value", "is 0, expected 70");
    run(10).is_inconclusive(&format!("1 packet {REUSED}"));
    assert_eq!(run(9).rule(Rule::BatchComplete).checked, 1);
}

#[test]
fn a_reused_name_stays_unchecked_for_every_source() {
    let (sent, reuse, repeat) =
        (batch(0, 1), extra(10, 1).with(|it| it.body[3] = 9), extra(LATE, 2));
    let report =
        judge(&all![sent, reuse, repeat], &[total(&sent), repeat.result(words(&[15, 70]))]);
    report.passes();
    assert!(report.warns(&format!("2 packets {REUSED}")));
}

#[test]
fn a_copy_on_a_carrier_beyond_the_limits_is_no_reuse() {
    let sent = fetch_add(0, 1, 1, 1);
    let (declined, result) = (sent.after(10).over(IP), sent.gets(0));
    Lab::new("limits: {carriers: [udp]}")
        .judge(&all![sent, declined, sent.after(20)], &all![result, declined, result.after(20)])
        .is_clean();
}

#[test]
fn a_name_that_is_never_quiet_keeps_no_other_from_being_forgotten() {
    let busy: Vec<Pkt> = (0..40).map(|at| request(at * 30 * MS, UNKNOWN, 9, 1, vec![])).collect();
    let (old, new) = (fetch_add(MS, 1, 1, 1), fetch_add(1100 * MS, 1, 1, 2));
    judge(&all![busy, old, new], &all![busy, old.gets(0), new.gets(1)]).is_clean();
}

#[test]
fn an_output_under_another_name_waits_for_the_batch_that_misses_it() {
    let sent = [extra(0, 1), extra(5 * MS, 2), idle(WAIT + 3 * MS)];
    judge(&sent, &all![sent[0].after(MS).with(|it| it.header.seq = 2), sent[1]])
        .fails("sinc.unchanged", "under another name: sinc.seq is 2, expected 1");
}

#[test]
fn an_output_without_an_input_is_told_from_one_that_comes_again() {
    let sent = fetch_add(0, 1, 1, 1);
    let run = |then: &Pkt| judge(sent.packets(), &[sent.gets(0), then.after(LATE)]);
    run(&sent).fails("sinc.spurious", "a packet came out again, with no repeat behind it");
    run(&fetch_add(0, 1, 1, 2)).fails("sinc.spurious", "a packet came out that never went in");
}
