//! Which forwarded batches were executable, and so count as fallback.

use super::kit::*;
use crate::lab::*;

const FELL_BACK: [u64; 3] = [3, 0, 3];
const NOT_EXECUTABLE: [u64; 3] = [0; 3];

#[test]
fn a_batch_takes_a_slot_until_all_of_it_is_released() {
    let held = batch(0, 1).each(|it| it.header.op = MAX);
    let (part, ticket) = (&held[..2], fetch_add(0, 1, 1, 1));
    let flooded = all![part[0], part[0].with(|it| it.port = 1)];
    for (inputs, outputs, work) in [
        (part, &part.later(9)[..], FELL_BACK),
        (part, &part[..1], NOT_EXECUTABLE),
        (part, &flooded, NOT_EXECUTABLE),
        (ticket.packets(), &[], FELL_BACK),
    ] {
        let next = batch(MS, 2);
        let lab = Lab::new("limits: {batches: 1}");
        let report = lab.judge(&all![inputs, next], &all![outputs, next.later(9)]);
        assert_eq!(report.work(SUM), work, "{} in, {} out", inputs.len(), outputs.len());
    }
}

#[test]
fn a_batch_that_was_computed_takes_no_slot() {
    let (first, next) = (batch(0, 1), batch(MS, 2));
    let report = Lab::new("limits: {batches: 1}")
        .judge(&all![first, next], &all![total(&first), next.later(9)]);
    assert_eq!(report.work(SUM), [6, 3, 3]);
}

#[test]
fn a_batch_that_never_came_out_takes_no_slot_after_the_wait() {
    let next = batch(LATE, 2);
    let report = Lab::new("limits: {batches: 1}").judge(&all![extra(0, 1), next], &next.later(9));
    assert_eq!(report.work(SUM), FELL_BACK);
}

#[test]
fn a_batch_falls_back_once_however_much_more_is_sent() {
    let sent = batch(0, 1);
    for more in [sent.later(LATE), vec![extra(5, 4)]] {
        let inputs = all![sent, more];
        let report = judge(&inputs, &inputs.later(9));
        assert_eq!(report.work(SUM), FELL_BACK);
        assert!(!report.warns("not whole"), "{:?}", report.warnings);
    }
}

#[test]
fn of_two_batches_with_one_name_only_the_first_is_executable() {
    let rivals = [4, 5, 6].map(|source| extra(5, source)).each(|it| it.header.op = MAX);
    let inputs = all![batch(0, 1), rivals];
    let report = judge(&inputs, &inputs.later(9));
    assert_eq!([report.work(SUM), report.work(MAX)], [FELL_BACK, NOT_EXECUTABLE]);
}

#[test]
fn an_end_excuses_a_batch_only_until_its_last_packet_is_out() {
    let sent = batch(MIDWAY, 1);
    let run = |time, forwarded: &[Pkt]| {
        let [end, done] = end(MIDWAY + time, 7);
        excerpt(&all![sent, end], &all![forwarded.later(MS), done]).work(SUM)
    };
    assert_eq!([run(MS / 2, &sent), run(2 * MS, &sent)], [NOT_EXECUTABLE, FELL_BACK]);
    assert_eq!(run(2 * MS, &sent[..2]), [3, 0, 0]);
}

#[test]
fn a_second_try_is_executable_once_the_first_has_been_released() {
    let (first, again) = (extra(0, 1), batch(20 * MS, 1));
    let run = |held| judge(&all![first, again], &all![first.after(held), again.later(9 * MS)]);
    assert_eq!([20 * MS, 20 * MS + 1].map(|it| run(it).work(SUM)), [FELL_BACK, NOT_EXECUTABLE]);
}
