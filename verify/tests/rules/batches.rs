//! `batch.complete`, `batch.once`, `batch.timeout`, and repeats of contributions.

use crate::lab::*;
use sinckit_wire::units::Share;

fn without_fallback(profile: &str) -> Lab {
    let mut lab = Lab::new(profile);
    lab.options.max_fallback = Some(Share(0.0));
    lab
}

#[test]
fn complete() {
    let mut sent = batch(0, 1);
    let partial = sent[1].result(words(&[3, 30]));
    judge(&sent[..2], &[partial.after(10 * MS)]).fails("batch.complete", "partial result");
    judge(&sent[..2], &sent[..2].later(10 * MS)).passes();
    sent[2].time = 500;
    judge(&sent, &[partial]).fails("batch.complete", "source 3 came 498us later");
    let repeated = [sent[0].clone(), sent[0].after(1), sent[1].after(1)];
    judge(&repeated, &[sent[1].result(words(&[4, 40])).after(1)])
        .fails("batch.complete", "a repeat was counted");
}

#[test]
fn a_contribution_of_another_shape_does_not_count() {
    let mut sent = batch(0, 1);
    sent[1].header.op = 0x0301;
    without_fallback("").judge(&sent, &sent.later(10 * MS)).passes();
    judge(&sent, &[total(&sent), sent[1].after(0)]).fails("batch.complete", "source 2 was counted");
}

#[test]
fn once() {
    let sent = batch(0, 1);
    judge(&sent, &[sent[0].after(1), total(&sent)])
        .fails("batch.once", "source 1 was both counted and forwarded");
    judge(&sent, &[total(&sent), sent[0].after(200 * MS)])
        .fails("batch.once", "after it had been counted");
    let repeated = [&sent[..], &[sent[1].after(0)]].concat();
    judge(&repeated, &[sent[2].result(words(&[9, 90]))])
        .fails("batch.once", "source 2 was counted twice");
    judge(&repeated, &[sent[1].after(1), total(&sent)]).passes();
    judge(&repeated, &[total(&sent)]).passes();
}

#[test]
fn timeout() {
    let sent = batch(0, 1);
    judge(&sent[..1], &sent[..1].later(60 * MS)).passes();
    judge(&sent[..1], &sent[..1].later(60 * MS + 2))
        .fails("batch.timeout", "timeout + slack is 60ms");
    judge(&sent[..2], &sent[..2].later(700 * MS)).fails("batch.timeout", "700ms");
    judge(&sent[..2], &[]).fails("sinc.lost", "2 of 3 sources sent");
    let trickle = [sent[0].clone(), sent[1].after(40 * MS), sent[2].after(80 * MS)];
    judge(&trickle, &[total(&trickle)]).fails("batch.timeout", "held for 80ms");
    let straggler = [sent[0].clone(), sent[1].clone(), sent[2].after(200 * MS)];
    judge(&straggler, &[total(&straggler)]).fails("batch.timeout", "200ms");
    let lazy = [sent[0].clone(), sent[1].clone(), sent[2].after(30 * MS)];
    judge(&lazy, &[total(&lazy)]).passes();
}

#[test]
fn only_a_batch_that_came_within_the_timeout_can_fall_back() {
    let (lab, sent) = (without_fallback(""), batch(0, 1));
    let run = |delay| {
        let sent = [sent[0].clone(), sent[1].clone(), sent[2].after(delay)];
        lab.judge(&sent, &sent.later(10 * MS))
    };
    run(9 * MS).fails("sinc.fallback", "3 executable requests");
    run(10 * MS).passes();
    let end = request(1, 0xF100, 1, 9, Vec::new());
    lab.judge(
        &[&sent[..], std::slice::from_ref(&end)].concat(),
        &[&sent.later(5)[..], &[end.result(Vec::new())]].concat(),
    )
    .passes();
}

#[test]
fn a_full_table_declines() {
    let (first, second) = (batch(0, 1), batch(10, 2));
    let held = [&first[..1], &second[..]].concat();
    let outputs = [&first[..1].later(10 * MS)[..], &second].concat();
    without_fallback("limits: {batches: 1}").judge(&held, &outputs).passes();
    without_fallback("limits: {batches: 2}")
        .judge(&held, &outputs)
        .fails("sinc.fallback", "sum i32");
}

#[test]
fn a_batch_that_timed_out_and_is_sent_again_in_full_is_executable() {
    for pause in [20 * MS, 300 * MS] {
        let (first, again) = (batch(0, 1), batch(pause, 1));
        let (sent, released) = ([&first[..2], &again[..]].concat(), first[..2].later(10 * MS));
        judge(&sent, &[&released[..], &[total(&again)]].concat()).passes();
        judge(&sent, &[&released[..], &[again[2].after(10 * MS)]].concat())
            .fails("sinc.lost", "sources 1 and 2");
    }
}

#[test]
fn a_repeat_after_the_result() {
    for pause in [MS, 300 * MS] {
        let sent = batch(0, 1);
        let repeat = sent[0].after(pause);
        let inputs = [&sent[..], std::slice::from_ref(&repeat)].concat();
        let fates = [
            ("drop", vec![]),
            ("forward", vec![repeat.after(1)]),
            ("answer", vec![repeat.result(words(&[7, 70]))]),
        ];
        for (fate, outputs) in &fates {
            let outputs = [&[total(&sent)], &outputs[..]].concat();
            judge(&inputs, &outputs).passes();
            for (pin, _) in &fates {
                let report = Lab::new(&format!("sinc: {{repeats: {{contribution: {pin}}}}}"))
                    .judge(&inputs, &outputs);
                assert_eq!(report.findings.len(), usize::from(pin != fate), "{pin} {fate} {pause}");
            }
        }
        judge(&inputs, &[total(&sent), repeat.result(words(&[7, 71]))]).fails("batch.value", "");
    }
}

#[test]
fn a_saved_result_does_not_outlast_retain() {
    let sent = batch(0, 1);
    let run = |pause| {
        let repeat = sent[0].after(pause);
        judge(
            &[&sent[..], std::slice::from_ref(&repeat)].concat(),
            &[total(&sent), repeat.result(words(&[7, 70]))],
        )
    };
    run(999 * MS).passes();
    run(1010 * MS).fails("batch.complete", "1 of 3");
}

#[test]
fn a_reused_name_is_unchecked() {
    let first = batch(0, 1);
    let run = |pause| {
        let other: Vec<Pkt> =
            batch(pause, 1).iter().map(|p| p.with(|p| p.body = words(&[5, 5]))).collect();
        judge(&[&first[..], &other].concat(), &[total(&first), total(&other)])
    };
    for pause in [MS, 500 * MS] {
        run(pause).passes();
        assert!(run(pause).warnings[0].contains("reused"));
    }
    run(1010 * MS).fails("batch.value", "expected 15");
}

#[test]
fn a_source_too_many_is_forwarded() {
    let sent = batch(0, 1);
    let extra = request(9, SUM, 4, 1, words(&[8, 80]));
    let inputs = [&sent[..], std::slice::from_ref(&extra)].concat();
    judge(&inputs, &[total(&sent), extra.after(1)]).passes();
    judge(&inputs, &[sent[0].after(1), extra.result(words(&[14, 140]))]).passes();
    judge(&inputs, &[total(&sent)]).fails("sinc.lost", "source 4");
}

#[test]
fn a_source_too_many_hides_no_fault() {
    let sent = batch(0, 1);
    for delay in [0, 5 * MS, 300 * MS] {
        let extra = request(2 + delay, SUM, 4, 1, words(&[8, 80]));
        let inputs = [&sent[..], std::slice::from_ref(&extra)].concat();
        judge(&inputs, &[sent[2].result(words(&[7, 0])), extra.after(1)]).fails("batch.value", "");
        judge(&inputs, &[total(&sent), extra.result(words(&[7, 70]))])
            .fails("sinc.header", "names source 4");
    }
}

#[test]
fn a_damaged_repeat_gets_no_saved_result() {
    let sent = batch(0, 1);
    let repeat = sent[0].after(MS).damaged();
    let outputs = [total(&sent), repeat.result(words(&[7, 70]))];
    judge(&[&sent[..], &[repeat]].concat(), &outputs).fails("sinc.integrity", "it is damaged");
}

#[test]
fn the_shortcut_for_plain_batches_books_what_a_trial_does() {
    let (first, second) = (batch(0, 1), batch(10, 2));
    let repeat = first[0].after(300 * MS);
    let plain = [&first[..], &second, std::slice::from_ref(&repeat)].concat();
    // A checksum left to the NIC changes nothing, but takes the long way.
    let offloaded: Vec<Pkt> = plain.iter().map(Pkt::offloaded).collect();
    for data in [[7, 70], [14, 140]] {
        let outputs = [total(&first), second[2].result(words(&data)), repeat.result(words(&data))];
        assert_eq!(judge(&plain, &outputs), judge(&offloaded, &outputs));
    }
}
