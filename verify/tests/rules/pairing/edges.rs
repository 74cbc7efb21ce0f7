//! What may follow from packets before or after the captures.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::Rule;

#[test]
fn a_lost_contribution_may_be_a_repeat_until_its_group_is_seen_to_have_moved_on() {
    let lost = |time, before: &[Pkt], results: &[Pkt]| {
        excerpt(&all![before, batch(time, 10)[0]], results).tally(Rule::Lost)
    };
    assert_eq!([LATE, MIDWAY].map(|time| lost(time, &[], &[])), [UNCHECKED, VIOLATED]);
    for (seq, tally) in [(9, VIOLATED), (11, UNCHECKED)] {
        assert_eq!(lost(LATE, &batch(MS, seq), &[total(&batch(MS, seq))]), tally);
    }
    // Each repeat from a lone source is a whole batch, so it takes four in a row.
    for (seqs, tally) in
        [(&[1, 2, 3, 4][..], VIOLATED), (&[1, 2, 3], UNCHECKED), (&[1, 2, 3, 5], UNCHECKED)]
    {
        let solos: Vec<Pkt> = seqs.iter().map(|&seq| solo(i64::from(seq) * MS, seq)).collect();
        assert_eq!(lost(LATE, &solos, &solos.each(|it| it.header.done = true)), tally);
    }
}

#[test]
fn an_individual_request_must_come_out_even_if_it_may_be_a_repeat() {
    assert_eq!(excerpt(&[fetch_add(LATE, 1, 1, 1)], &[]).tally(Rule::Lost), VIOLATED);
}

#[test]
fn a_batch_that_vanishes_is_executable_only_if_it_cannot_be_made_of_repeats() {
    let work = |time| excerpt(&batch(time, 1), &[]).work(SUM);
    assert_eq!([LATE, MIDWAY].map(work), [[0; 3], [3, 0, 0]]);
}

#[test]
fn a_result_for_a_part_of_a_batch_may_be_a_saved_one() {
    for (time, present, value, tally) in [
        (LATE, 2, 7, UNCHECKED),
        (LATE, 1, 1, UNCHECKED),
        (LATE, 2, 3, VIOLATED),
        (MIDWAY, 2, 7, VIOLATED),
    ] {
        let sent = &batch(time, 1)[..present];
        let result = sent[present - 1].result(words(&[value, 10 * value]));
        assert_eq!(excerpt(sent, &[result]).tally(Rule::BatchComplete), tally, "{present} {value}");
    }
}

#[test]
fn each_contribution_of_a_group_s_first_batch_may_be_a_repeat_that_is_answered() {
    for (time, results, tally) in [(LATE, 3, UNCHECKED), (LATE, 4, VIOLATED), (MIDWAY, 3, VIOLATED)]
    {
        let sent = batch(time, 1);
        assert_eq!(excerpt(&sent, &vec![total(&sent); results]).tally(Rule::Spurious), tally);
    }
}

#[test]
fn a_fault_is_unchecked_if_one_of_its_outputs_may_have_an_unseen_input() {
    let counted_and_forwarded = |time| {
        let sent = batch(time, 1);
        excerpt(&sent, &[total(&sent), sent[0].after(30 * MS)]).tally(Rule::BatchOnce)
    };
    assert_eq!([50 * MS, 70 * MS].map(counted_and_forwarded), [UNCHECKED, VIOLATED]);
    let early = extra(30 * MS, 1);
    let doubled = excerpt(early.packets(), &all![early, early].later(40 * MS));
    assert_eq!(doubled.tally(Rule::Spurious), VIOLATED);
}

#[test]
fn an_incomplete_batch_is_warned_of_unless_the_rest_may_lie_outside() {
    for (time, warns) in [(55 * MS, false), (LATE, true), (STOP - 5 * MS, false)] {
        let sent = [extra(time, 1)];
        assert_eq!(excerpt(&sent, &sent).warns("not whole in time"), warns, "{time}");
    }
}

#[test]
fn a_source_s_first_result_may_be_a_saved_one_from_before_the_captures() {
    let (first, next) = ((2, 1), (1, 3));
    for ((source, seq), tally) in [(first, UNCHECKED), (next, VIOLATED)] {
        let sent = [cas(200 * MS, 1, 1, 0, 11), cas(LATE, source, seq, 5, 6)];
        let report = excerpt(&sent, &[sent[0].gets(0), sent[1].gets(77)]);
        assert_eq!(report.tally(Rule::AtomicOrder), tally);
        let sent =
            [fetch_add(MS, 1, 1, 1), fetch_add(2 * MS, 1, 2, 1), fetch_add(3 * MS, source, seq, 1)];
        let report = excerpt(&sent, &[sent[0].gets(0), sent[1].gets(1), sent[2].gets(50)]);
        assert_eq!(report.tally(Rule::AtomicOrder), tally);
    }
}

#[test]
fn a_counter_with_a_past_may_be_moved_by_unseen_requests_for_two_waits() {
    for (time, tally) in [(2 * WAIT - 1, UNCHECKED), (2 * WAIT, VIOLATED)] {
        let sent =
            [fetch_add(70 * MS, 1, 1, 1), fetch_add(71 * MS, 1, 2, 1), fetch_add(time, 1, 3, 1)];
        let report = excerpt(&sent, &[sent[0].gets(40), sent[1].gets(41), sent[2].gets(50)]);
        assert_eq!(report.tally(Rule::AtomicOrder), tally);
    }
}

#[test]
fn an_early_result_in_complete_captures_is_one_finding() {
    let sent = fetch_add(10, 1, 1, 1);
    judge(sent.packets(), &[sent.gets(0).after(-6)]).fails("sinc.spurious", "5us before");
}
