//! Packets of one name that make no one batch, and which of them an output belongs to.

use super::kit::*;
use crate::lab::*;
use crate::wrapped::NSH;

const MISFITS: [fn(&mut Pkt); 4] = [
    |it| it.header.op = MAX,
    |it| it.header.sources = 4,
    |it| it.header.loopback = true,
    |it| it.body.truncate(4),
];

#[test]
fn a_result_belongs_to_the_batch_that_it_is_most_like() {
    for (change, id) in MISFITS.into_iter().zip([0, 4, 0, 4]) {
        let (sent, misfit) =
            (batch(0, 1), extra(0, 4).with(change).with(|it| it.header.source = id));
        let run = |source| {
            let result = total(&sent).with(|it| it.header.source = source);
            judge(&all![sent, misfit], &all![result, misfit])
        };
        run(3).is_clean();
        run(id).fails("sinc.header", &format!("names source {id}, which did not contribute"));
    }
}

#[test]
fn a_result_that_is_like_neither_batch_belongs_to_that_of_its_source() {
    let (sent, misfit) = (batch(0, 1), extra(0, 4).with(MISFITS[0]));
    judge(&all![sent, misfit], &all![total(&sent).with(|it| it.header.op = 0x0201), misfit])
        .fails("sinc.header", "sinc.op is 513, expected 257");
}

#[test]
fn a_result_with_another_operation_and_another_length_is_not_the_batch_s() {
    let sent = batch(0, 1);
    let short = total(&sent).with(MISFITS[3]);
    judge(&sent, short.packets()).fails("batch.value", "4 bytes of data, its contributions 8");
    judge(&sent, &short.each(MISFITS[0]))
        .finds(&[("sinc.lost", "the batch was whole"), ("sinc.spurious", "no request behind it")]);
}

#[test]
fn a_misfit_that_was_counted_is_named() {
    let sent = [extra(0, 1), extra(0, 2).with(MISFITS[1]), extra(0, 3)];
    judge(&sent, &all![total(&sent), sent[1]])
        .fails("batch.complete", "source 2 was counted although it differs from the batch in its");
}

#[test]
fn a_name_with_more_than_eight_shapes_is_unchecked() {
    let shaped = |count: u16| -> Vec<Pkt> {
        (1..=count).map(|id| extra(0, id).with(|it| it.header.sources = 1 + id)).collect()
    };
    judge(&shaped(8), &[]).fails("sinc.lost", "sources 1, 2, 3, 4, 5, 6, 7 and 8");
    judge(&shaped(9), &[]).is_inconclusive("9 packets went unchecked");
}

#[test]
fn a_packet_that_is_not_executable_keeps_its_own_output_beside_a_batch() {
    let (held, malformed) = (extra(0, 1), extra(0, 2).with(|it| it.body.truncate(7)));
    judge(&all![held, malformed], &all![held, malformed.result(malformed.body.clone())])
        .fails("sinc.unchanged", "the packet of source 2 was performed although");
    let sent = [held.clone(), extra(0, 4), extra(0, 5)];
    listed().judge(&sent, &all![held, sent[1].with(|it| it.body[3] = 9)]).finds(&[
        ("sinc.unchanged", "source 4 was forwarded, but changed: sinc.value[0] is 9, expected 8"),
        ("sinc.lost", "the packet of source 5 was dropped"),
    ]);
}

#[test]
fn an_output_without_d_is_a_result_only_if_it_has_the_result_and_looks_done() {
    let changed = "was forwarded, but changed";
    let sent = batch(0, 1);
    judge(&sent, &all![sent[..2], sent[2].with(|it| it.body[3] = 9)])
        .fails("sinc.unchanged", changed);
    let asks = solo(0, 1).looped();
    judge(&asks, &asks.each(|it| it.header.reserved = 1)).fails("sinc.unchanged", changed);
    judge(&asks, &asks[0].result(words(&[1, 10])).each(|it| it.header.done = false))
        .fails("sinc.done", "sinc.done is 0");
}

#[test]
fn a_contribution_of_an_incomplete_batch_is_not_treated_as_done() {
    let asks = extra(0, 1).looped();
    judge(&asks, &asks[0].result(words(&[1, 10])).each(|it| it.header.done = false))
        .fails("sinc.unchanged", "source 1 went back to its source with D=0");
    let tunnelled = extra(0, 1).over(NSH);
    let inner = sinckit_wire::sinc::Header { done: true, ..tunnelled.header };
    judge(tunnelled.packets(), &[tunnelled.rewrap(|it| it.inner = Some(inner))])
        .fails("sinc.unchanged", "source 1 got D=1 in its inner header");
}

#[test]
fn a_batch_of_no_sources_may_be_dropped() {
    let sent = extra(0, 1).each(|it| it.header.sources = 0);
    judge(&sent, &[]).is_clean();
    judge(&sent.looped(), &[]).is_clean();
}
