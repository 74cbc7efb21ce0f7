//! More packets have a batch's name than may count in it.

use super::kit::*;
use crate::lab::*;

const TOO_MANY: &str = "went unchecked because more sources sent than their batch has";

fn from(sources: u16) -> Vec<Pkt> {
    (1..=sources).map(|source| extra(source.into(), source)).collect()
}

fn sum(of: &Pkt, value: i64) -> Pkt {
    of.result(words(&[value, 10 * value])).with(|it| it.time = 20)
}

#[test]
fn the_result_tells_which_source_was_one_too_many() {
    let sent = from(4);
    for (value, left_out) in [(14, 1), (13, 2), (11, 3), (7, 4)] {
        judge(&sent, &[sum(&sent[left_out % 4], value)])
            .fails("sinc.lost", &format!("what source {left_out} sent"));
    }
}

#[test]
fn the_one_too_many_is_looked_for_among_up_to_512_sources() {
    let run = |sources: u16| {
        let one = |id: u16| request(id.into(), SUM, id, 1, words(&[id.min(1).into()]));
        let sent =
            (0..=sources).map(one).collect::<Vec<_>>().each(|it| it.header.sources = sources);
        judge(&sent, &[sent[1].result(words(&[sources.into()])).after(MS)])
    };
    run(512).fails("sinc.lost", "what source 0 sent");
    run(513).is_inconclusive(&format!("514 packets {TOO_MANY}"));
}

#[test]
fn sources_that_were_forwarded_leave_no_doubt_of_the_batch() {
    let sent = from(6);
    judge(&sent, &all![sum(&sent[0], 7), sent[3..]]).is_clean();
    judge(&sent, &all![sum(&sent[0], 99), sent[3..]]).fails("batch.value", "is 99, expected 7");
    let just_in_time = all![sent[..3].each(|it| it.time = 20), sent[3..]];
    judge(&just_in_time, &all![sum(&sent[0], 7), sent[3..]]).is_clean();
}

#[test]
fn two_batches_of_one_name_or_two_sources_too_many_are_unchecked() {
    let sent = from(6);
    judge(&sent, &[sum(&sent[0], 7), sum(&sent[5], 56)]).is_inconclusive(TOO_MANY);
    judge(&sent[..5], &[sum(&sent[4], 28)]).is_inconclusive(TOO_MANY);
}

#[test]
fn a_source_that_came_after_the_result_is_not_in_it() {
    let sent = all![from(3), extra(30, 4)];
    judge(&sent, &all![sum(&sent[2], 7), sent[0]])
        .finds(&[("sinc.lost", "source 4"), ("batch.once", "source 1 was both")]);
}

#[test]
fn a_packet_that_must_not_count_is_named_where_it_gives_the_sum() {
    let (sent, stranger) =
        (from(4), "source 4 was counted although its group or source is outside");
    listed().judge(&sent, &[sum(&sent[2], 15)]).fails("sinc.integrity", stranger);
    listed().judge(&sent, &all![sent[0], sum(&sent[2], 14)]).fails("sinc.integrity", stranger);
    let sent = all![sent[..3], sent[3].with(|it| it.header.done = true)];
    judge(&sent, &[sum(&sent[2], 15)]).fails("sinc.unchanged", "although it came with D=1");
}

#[test]
fn a_node_that_counts_a_source_that_is_no_child_owes_no_other() {
    let greedy = partial(20).with(|it| it.body = words(&[7, 70]));
    leaf().judge(&from(4), &[greedy]).fails("sinc.integrity", "source 3 was counted although");
}

#[test]
fn a_partial_that_comes_by_again_is_forwarded() {
    let (sent, again) = (from(2), partial(MS));
    let inputs = all![sent, again];
    leaf().judge(&inputs, &all![partial(20), again.with(|it| it.port = 1)]).is_clean();
    leaf().judge(&inputs, &[partial(20)]).fails("sinc.lost", "source 100 was dropped");
    let older = partial(0).with(|it| it.body[3] = 9);
    leaf().judge(&all![older, sent], &all![older, partial(20)]).is_clean();
}

#[test]
fn a_new_source_after_the_result_is_forwarded() {
    let (sent, new) = (batch(0, 1), extra(LATE, 4));
    judge(&all![sent, new], &all![total(&sent), new]).is_clean();
    judge(&all![sent, new], &[total(&sent)]).fails("sinc.lost", "source 4");
}
