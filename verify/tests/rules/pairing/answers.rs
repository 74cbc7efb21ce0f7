//! Which request an individual result answers.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::Rule;

fn ticket() -> Pkt {
    fetch_add(0, 1, 1, 1)
}

#[test]
fn a_result_keeps_all_but_the_result_field() {
    let sent = ticket().with(|it| it.header.reserved = 2);
    judge(sent.packets(), sent.gets(0).with(|it| it.header.reserved = 2).packets())
        .fails("sinc.reserved-zero", "sinc.reserved is 2, expected 0");
    for (body, what) in
        [(&[2, 1, 0][..], "sinc.key is 2, expected 1"), (&[1, 1], "udp.length is 32")]
    {
        judge(&[ticket()], &[ticket().result(words(body))]).fails("sinc.header", what);
    }
    let lab = Lab::new("sinc: {operands: {fetch-add: [key: 32, result, addend]}}");
    let sent = request(0, 0x1002, 1, 1, words(&[1, 0, 5]));
    lab.judge(sent.packets(), &[sent.result(words(&[1, 0, 6]))])
        .fails("sinc.header", "sinc.addend is 6, expected 5");
}

#[test]
fn a_result_that_names_a_batch_operation_is_under_another_name() {
    judge(&[ticket()], &[ticket().gets(0).with(|it| it.header.op = SUM)])
        .fails("sinc.header", "under another name: sinc.op is 257, expected 4098");
}

#[test]
fn without_d_only_a_change_of_the_result_field_makes_a_result() {
    let changed = "the packet was forwarded, but changed";
    judge(&[ticket()], &[ticket().with(|it| it.body[7] = 2)]).fails("sinc.unchanged", changed);
    let asks = ticket().looped();
    judge(&asks, &asks.each(|it| it.header.reserved = 1)).fails("sinc.unchanged", changed);
    judge(&asks, &asks[0].gets(0).each(|it| it.header.done = false)).fails("sinc.done", "is 0");
}

#[test]
fn a_request_is_answered_or_forwarded_once() {
    let (sent, result) = ([ticket()], ticket().gets(0));
    judge(&sent, &all![result, result.after(1)])
        .fails("sinc.spurious", "more results came out than its 1 request");
    judge(&sent, &all![sent, result]).fails("sinc.spurious", "both forwarded and answered");
}

#[test]
fn a_late_answer_beside_that_of_the_repeat_is_not_spurious() {
    let (repeat, result) = (ticket().after(LATE), ticket().gets(0).after(LATE));
    judge(&[ticket(), repeat], &all![result, result.after(1)]).fails("sinc.lost", "neither");
}

#[test]
fn among_too_many_results_the_one_that_suits_is_the_request_s() {
    let right = ticket().gets(0);
    for other in
        [right.with(|it| it.body[3] = 2), right.with(|it| it.ends.dst = [10, 1, 1, 1].into())]
    {
        let finding = judge(&[ticket()], &[other, right.after(1)])
            .fails("sinc.spurious", "no request behind it");
        assert_eq!((finding.frames[0].file.as_str(), finding.frames[0].number), ("out", 1));
    }
}

#[test]
fn a_result_belongs_to_the_twin_that_came_in_time_has_its_operands_and_is_still_open() {
    let performed = "the packet was performed although it is damaged";
    let (sound, result) = (ticket(), ticket().gets(0));
    judge(&all![sound, sound.damaged().after(10)], result.packets()).is_clean();
    judge(&all![sound, sound.damaged()], &all![result, result.after(1)])
        .fails("sinc.integrity", performed);
    for key in 2..6 {
        let twin = sound.with(|it| it.body[3] = key).damaged();
        judge(&all![sound, twin], result.packets()).is_clean();
        judge(&all![sound, twin], &all![twin.gets(0), result.after(1)])
            .fails("sinc.integrity", performed);
    }
}

#[test]
fn a_sound_request_is_found_among_many_damaged_ones() {
    let mut sent: Vec<Pkt> = (2..100).map(|addend| fetch_add(0, 1, 1, addend).damaged()).collect();
    sent.push(ticket().after(1));
    judge(&sent, &[ticket().gets(0).after(1)]).is_clean();
}

#[test]
fn a_damaged_request_is_not_performed_even_if_its_result_is_damaged_too() {
    judge(&[ticket().damaged()], &[ticket().gets(0).damaged()]).fails("sinc.integrity", "damaged");
    let sent = batch(0, 1);
    judge(&sent.each(|it| *it = it.damaged()), &[total(&sent).damaged()])
        .fails("sinc.integrity", "source 3 was performed although it is damaged");
}

#[test]
fn a_checksum_left_to_a_nic_on_the_way_in_excuses_no_wrong_one() {
    judge(&[ticket().offloaded()], &[ticket().gets(0).damaged()])
        .fails("sinc.checksum", "udp.checksum");
}

#[test]
fn an_early_result_is_its_request_s_unless_it_may_be_that_of_one_before_the_captures() {
    let run = |time| excerpt(&[ticket().after(time)], &[ticket().gets(0).after(time - 6)]);
    run(MIDWAY).fails("sinc.spurious", "came out 5us before its request went in");
    run(10).fails("sinc.lost", "neither answered nor forwarded");
    assert_eq!(run(10).tally(Rule::Spurious), UNCHECKED);
}

#[test]
fn an_early_result_is_one_finding_whoever_says_that_the_captures_are_whole() {
    let mut marked = Lab::open();
    (marked.evidence.inputs_whole, marked.evidence.outputs_whole) = (true, true);
    for lab in [marked, Lab::new("")] {
        lab.judge(&[idle(0), ticket().after(10), idle(STOP)], &[ticket().gets(0).after(4)])
            .fails("sinc.spurious", "came out 5us before its request went in");
    }
}

#[test]
fn a_cut_result_without_a_checksum_is_not_taken_for_whole() {
    let cut =
        |it: &mut Pkt| (it.snap, it.spoil) = (66, |bytes: &mut Vec<u8>| bytes[40..42].fill(0));
    judge(&ticket().each(cut), &ticket().gets(0).each(cut)).is_inconclusive("data of 1 output");
}
