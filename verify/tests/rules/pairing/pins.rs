//! A profile that pins the fate of repeats.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::{Report, Rule};

fn profile(pin: &str) -> String {
    format!("sinc: {{repeats: {{contribution: {pin}}}}}")
}

/// A batch and its result, and then more.
fn after_batch(pin: &str, inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    let sent = batch(0, 1);
    Lab::new(&profile(pin)).judge(&all![sent, inputs], &all![total(&sent), outputs])
}

fn repeat(time: i64) -> Pkt {
    extra(time, 1)
}

#[test]
fn a_finding_says_what_became_of_the_repeat_and_what_the_profile_wants() {
    for (sent, first) in [(batch(0, 1), 1), (batch(0, 1).looped(), 3)] {
        for pause in [MS, LATE] {
            let again = sent[0].after(pause);
            let (dropped, forwarded, answered) = (&[][..], again.packets(), &again.totals()[..]);
            for (pin, outputs, finding) in [
                ("drop", forwarded, Some(("sinc.spurious", "came out, but the profile says drop"))),
                ("drop", dropped, None),
                ("forward", answered, Some(("sinc.spurious", "was answered, but the profile"))),
                ("forward", dropped, Some(("sinc.lost", "was not forwarded"))),
                ("forward", forwarded, None),
                ("answer", forwarded, Some(("sinc.lost", "was not answered"))),
                ("answer", answered, None),
                ("restart", answered, Some(("sinc.spurious", "was answered, but the profile"))),
                ("restart", dropped, Some(("sinc.lost", "was dropped"))),
                ("restart", forwarded, None),
            ] {
                let outputs = all![sent.totals()[..first], outputs];
                Lab::new(&profile(pin))
                    .judge(&all![sent, again], &outputs)
                    .finds(finding.as_slice());
            }
        }
    }
}

#[test]
fn a_restart_takes_a_whole_batch_for_each_result() {
    let (again, result) = (batch(LATE, 1), total(&batch(LATE, 1)));
    after_batch("restart", &again, result.packets()).is_clean();
    let spare = repeat(LATE + 9);
    after_batch("restart", &all![again, spare], &all![result, spare]).is_clean();
}

#[test]
fn a_repeat_by_the_time_of_the_result_and_a_new_source_are_not_pinned() {
    for pin in ["answer", "restart"] {
        after_batch(pin, &[repeat(3)], &[]).is_clean();
    }
    let new = extra(LATE, 4);
    after_batch("answer", &all![repeat(LATE), new], &all![repeat(LATE).totals(), new]).is_clean();
}

#[test]
fn a_repeat_is_owed_an_answer_only_while_the_result_is_surely_kept() {
    let dropped_at = |time| after_batch("answer", &[repeat(time)], &[]).tally(Rule::Lost);
    assert_eq!([RETAIN - WAIT + 1, RETAIN - WAIT + MS].map(dropped_at), [VIOLATED, (0, 0)]);
    // Neither late repeats nor a steady run of them keep the result for longer.
    for step in [600 * MS, 50 * MS] {
        let repeats: Vec<Pkt> = (1..=1200 * MS / step).map(|at| repeat(at * step)).collect();
        after_batch("answer", &repeats, &repeats[..repeats.len() - 1].totals()).is_clean();
    }
}

#[test]
fn only_a_sound_end_of_its_own_group_releases_a_result() {
    let run = |input: &Pkt, outputs: &[Pkt]| {
        let [other, its_result] = end(800 * MS, 9);
        after_batch("answer", &all![input, other, repeat(810 * MS)], &all![outputs, its_result])
    };
    let ([own, done], [foreign, foreign_done]) = (end(MS, 7), end(MS, 8));
    run(&own, done.packets()).is_clean();
    for report in
        [run(&foreign, &[foreign_done]), run(&own.damaged(), &[]), run(&done, done.packets())]
    {
        report.fails("sinc.lost", "was not answered");
    }
}

#[test]
fn an_end_long_before_the_batch_releases_nothing() {
    let ([old, old_done], [other, other_done]) = (end(-MIDWAY, 7), end(-MS, 8));
    after_batch("answer", &[old, other, repeat(MS)], &[old_done, other_done])
        .fails("sinc.lost", "was not answered");
}

#[test]
fn a_reused_name_or_a_dropped_input_excuses_a_repeat() {
    let reused = extra(2 * MS, 2).with(|it| it.body[3] = 9);
    after_batch("answer", &[repeat(MS), reused], &[]).passes();
    let sent = batch(0, 1);
    let report = lossy(&profile("answer")).judge(&all![sent, repeat(MS)], &[total(&sent)]);
    assert_eq!(report.tally(Rule::Lost), UNCHECKED);
}

#[test]
fn only_a_source_s_last_request_is_answered_from_memory_and_only_within_retain() {
    let lab = Lab::new("sinc: {repeats: {request: answer}}");
    let ticket = |time, seq| fetch_add(time, 1, seq, 1);
    let executes = |sent: &[Pkt]| {
        lab.judge(sent, &sent.iter().zip(0..).map(|(it, old)| it.gets(old)).collect::<Vec<_>>())
    };
    executes(&[ticket(0, 1), ticket(RETAIN - 1, 1)])
        .fails("atomic.order", "the profile says answer: sinc.result is 1, expected 0");
    executes(&[ticket(0, 1), ticket(RETAIN, 1)]).is_clean();
    executes(&[ticket(0, 1), ticket(10, 2), ticket(20, 1)]).is_clean();
    // What fell back has no result to be remembered.
    let sent = [ticket(0, 1), ticket(10, 1), ticket(20, 1)];
    lab.judge(&sent, &all![sent[0], sent[1].gets(0), sent[2].gets(0)]).is_clean();
}

#[test]
fn an_end_before_the_batch_releases_nothing() {
    let ([old, done], sent) = (end(-MIDWAY, 7), batch(0, 1));
    Lab::new("sinc: {repeats: {contribution: answer}}")
        .judge(&all![old, sent, extra(MS, 1)], &[done, total(&sent)])
        .fails("sinc.lost", "was not answered");
}

#[test]
fn a_run_of_repeats_does_not_renew_the_switch_s_result() {
    let sent = batch(0, 1);
    let repeats: Vec<Pkt> = (1..=18).map(|at| extra(at * 50 * MS, 1)).collect();
    let last = extra(1100 * MS, 1);
    Lab::new("sinc: {repeats: {contribution: answer}}")
        .judge(
            &all![sent, repeats, last],
            &all![total(&sent), repeats.totals(), last.after(10 * MS)],
        )
        .passes();
}
