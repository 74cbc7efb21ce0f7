//! What a batch's results must be, and what a wrong one is put down to.

use super::kit::*;
use crate::lab::*;
use crate::wrapped::NSH;
use sinckit_verify::Rule;

/// A batch, and source 1's contribution again long after the result.
fn with_repeat(lab: &Lab, sent: &[Pkt], first: &[Pkt], then: &[Pkt]) -> sinckit_verify::Report {
    lab.judge(&all![sent, sent[0].after(LATE)], &all![first, then.later(LATE)])
}

#[test]
fn a_right_sum_excuses_no_other_fault() {
    let sent = batch(0, 1);
    let reserved = |it: &mut Pkt| it.header.reserved = 1;
    judge(&sent.each(reserved), &total(&sent).each(reserved)).fails("sinc.reserved-zero", "is 1");
    judge(&sent[..2], &[sent[1].result(words(&[3, 30]))]).fails("batch.complete", "2 of 3");
    judge(&all![sent[0], sent[0], sent[0]], &[sent[0].result(words(&[3, 30]))])
        .fails("batch.complete", "1 of 3 sources had contributed; a repeat was counted");
}

#[test]
fn a_contribution_is_held_from_its_latest_copy_for_timeout_and_slack() {
    let sent = [extra(0, 1), extra(30 * MS, 2), extra(30 * MS, 3)];
    let at = |time| total(&sent).each(|it| it.time = time);
    let too_long = "a contribution was held for 60ms; timeout + slack is 60ms";
    judge(&sent, &at(WAIT + 1)).fails("batch.timeout", too_long);
    let repeated = all![sent, sent[0].after(20 * MS)];
    judge(&repeated, &at(20 * MS + WAIT)).is_clean();
    judge(&repeated, &at(20 * MS + WAIT + 1)).fails("batch.timeout", too_long);
}

#[test]
fn a_result_before_the_first_contribution_is_not_the_batch_s_if_another_follows() {
    let sent = batch(0, 1).each(|it| it.time = 10);
    let at = |times: &[i64]| times.iter().map(|it| total(&sent).after(it - 11)).collect::<Vec<_>>();
    judge(&sent, &at(&[9, 20])).fails("sinc.spurious", "no request behind it");
    judge(&sent, &at(&[10, 20])).fails("sinc.spurious", "more results came out (2)");
    judge(&sent, &at(&[9])).fails("batch.complete", "0 of 3 sources");
}

#[test]
fn a_result_that_comes_too_soon_is_put_down_to_what_it_is_made_of() {
    let sent = [extra(0, 1), extra(0, 2), extra(10, 3)];
    judge(&sent, &[sent[1].result(sent[1].body.clone())])
        .fails("sinc.unchanged", "it is a contribution that was marked done");
    judge(&all![sent[0], sent[2]], &[sent[2].result(sent[2].body.clone()).after(-5)])
        .fails("batch.complete", "1 of 3 sources had contributed; source 3 came 4us later");
    judge(&all![sent[0].damaged(), sent.later(5)], &[sent[0].result(words(&[1, 10]))])
        .fails("sinc.integrity", "0 of 3 sources had contributed; the packet of source 1 was");
}

#[test]
fn only_a_source_that_repeated_is_said_to_stand_in_for_another() {
    let sent = batch(0, 1);
    let result = [sent[2].result(words(&[5, 50]))];
    judge(&sent, &result).fails("batch.value", "the sum without source 2");
    judge(&all![sent, sent[1]], &result)
        .fails("batch.once", "the repeat of source 2 was counted in place of source 3");
}

#[test]
fn a_dropped_input_excuses_a_wrong_sum_only_if_a_contribution_was_forwarded() {
    let (sent, lab) = (batch(0, 1), lossy(""));
    let result = sent[2].result(words(&[14, 140]));
    lab.judge(&sent, result.packets()).fails("batch.value", "is 14, expected 7");
    assert_eq!(lab.judge(&sent, &all![sent[0], result]).tally(Rule::BatchValue), UNCHECKED);
}

#[test]
fn a_saturating_sum_of_many_is_right_in_their_order_of_arrival() {
    let top = i64::from(i32::MAX);
    let values = [top, 1, 2, 40, 3, 4, 5, -100, -8, -16];
    let run = |late: &[i64]| {
        let one = |(&value, source): (&i64, u16)| {
            let time = i64::from(source) + if late.contains(&value) { 20 } else { 0 };
            request(time, SUM, source, 1, words(&[value])).with(|it| it.header.sources = 10)
        };
        let sent: Vec<Pkt> = values.iter().zip(1..).map(one).collect();
        let result = sent[0].result(words(&[top - 124 + 43])).after(99);
        Lab::new("sinc: {overflow: saturate}").judge(&sent, &[result])
    };
    run(&[40, 3]).is_clean();
    run(&[]).is_inconclusive("1 result of saturating sums may be right in some order");
}

#[test]
fn a_bound_that_could_hide_a_contribution_is_noted() {
    let float = |value: f32| value.to_be_bytes().to_vec();
    let sent = [(1, 1e30), (2, 1.0), (3, 1.0)].map(|(id, it)| request(0, 0x0105, id, 1, float(it)));
    let report = judge(&sent, &[sent[0].result(float(1e30))]);
    report.passes();
    assert!(report.notes.concat().contains("in 1 float sum"), "{:?}", report.notes);
}

#[test]
fn with_loopback_each_source_gets_one_result_of_its_own() {
    let sent = batch(0, 1).looped();
    let back = sent.totals();
    judge(&sent, &all![sent[0], back[1..]]).fails("batch.once", "source 1 was both counted");
    judge(&sent, &all![back[0], back[..2]]).fails("sinc.loopback", "source 3 got no result");
    judge(&all![sent, sent[1].after(9)], &all![back, back[0].after(9)])
        .fails("sinc.spurious", "more results came out (4)");
    judge(&sent, &all![back[..2], back[2].with(|it| it.header.source = 9)])
        .fails("sinc.header", "sinc.source is 9, expected sources 1, 2 and 3");
    with_repeat(&Lab::new(""), &sent, &back, &back[..2]).fails("sinc.spurious", "SeqNum 1");
}

#[test]
fn the_answer_to_a_repeat_goes_the_right_way() {
    let (sent, lab) = (batch(0, 1).looped(), Lab::new(""));
    let to_another = sent.totals()[0].with(|it| it.ends = sent.totals()[1].ends);
    lab.judge(&all![sent, sent[..2].later(LATE)], &all![sent.totals(), to_another.after(LATE)])
        .fails("sinc.loopback", "ip.dst is 10.0.0.2, expected 10.0.0.1");
    let sent = batch(0, 1);
    let astray = total(&sent).each(|it| it.ends.dst = [10, 1, 1, 1].into());
    with_repeat(&lab, &sent, &[total(&sent)], &astray).fails("sinc.loopback", "is 10.1.1.1");
}

#[test]
fn a_dropped_input_excuses_a_strange_source_only_beside_a_part_of_the_batch() {
    let (sent, lab) = (batch(0, 1), lossy(""));
    let strange = total(&sent).each(|it| it.header.source = 9);
    lab.judge(&sent, &strange).fails("sinc.header", "sinc.source is 9");
    assert_eq!(with_repeat(&lab, &sent, &[total(&sent)], &strange).tally(Rule::Header), UNCHECKED);
}

#[test]
fn a_saved_result_has_the_gap_and_the_tunnel_of_the_source_that_it_names() {
    let gapped = |it: &mut Pkt| {
        it.header.offset = 1;
        it.body.insert(0, it.header.source as u8);
    };
    let (plain, lab) = (batch(0, 1), Lab::new(""));
    let (sent, saved) = (plain.each(gapped), total(&plain).each(gapped));
    with_repeat(&lab, &sent, &saved, &saved).is_clean();
    with_repeat(&lab, &sent, &saved, &saved.each(|it| it.header.source = 1))
        .fails("sinc.header", "sinc.gap is 03, expected 01");
    let (mixed, saved) = (all![plain[0].over(NSH), plain[1..]], [total(&plain)]);
    with_repeat(&lab, &mixed, &saved, &saved).is_clean();
}

#[test]
fn a_repeat_is_held_to_the_saved_result_only_if_there_was_just_one() {
    let (sent, lab) = (batch(0, 1), Lab::new(""));
    let (right, wrong) = (total(&sent), sent[2].result(words(&[7, 71])).after(1));
    let sent = all![sent, sent[1]];
    with_repeat(&lab, &sent, &all![right, right.after(1)], wrong.packets())
        .fails("batch.value", "a repeat was answered with other data");
    with_repeat(&lab, &sent, &all![right, wrong], right.packets())
        .fails("batch.value", "is 71, expected 70");
}

#[test]
fn a_repeat_may_get_a_result_that_was_lost_but_none_after_a_timeout() {
    let (sent, lab) = (batch(0, 1), Lab::new(""));
    let result = sent[0].totals();
    with_repeat(&lab, &sent, &[], &result).fails("sinc.lost", "the batch was whole");
    with_repeat(&lab, &sent[..2], &sent[..2], &result).fails("batch.complete", "1 of 3");
}

#[test]
fn a_forwarded_damaged_repeat_is_not_blamed_for_a_second_result() {
    let sent = batch(0, 1);
    let repeat = sent[2].damaged().after(9);
    judge(&all![sent, repeat], &all![total(&sent), total(&sent).after(20), repeat])
        .fails("sinc.spurious", "more results came out (2)");
}

#[test]
fn a_result_for_a_source_that_did_not_repeat_is_spurious() {
    let sent = batch(0, 1).looped();
    let back = sent.totals();
    for pause in [MS, LATE] {
        judge(&all![sent, sent[0].after(pause)], &all![back, back[1].after(pause)])
            .fails("sinc.spurious", "");
    }
}

#[test]
fn only_a_source_that_had_its_result_can_get_it_again() {
    let sent = batch(0, 1).looped();
    let (repeat, two_results) = (sent[0].after(LATE), sent[..2].totals().later(LATE));
    let is_told = |inputs: &[Pkt], outputs: &[Pkt]| {
        let report = judge(&all![inputs, repeat], &all![outputs, two_results]);
        assert_eq!(report.verdict, sinckit_verify::Verdict::Fail);
        report.findings.iter().any(|it| it.message.contains("source 2 got a result again"))
    };
    assert!(is_told(&sent, &sent.totals()));
    assert!(!is_told(&[], &[]));
    assert!(!is_told(&sent[..2], &sent[..2].later(10 * MS)));
}
