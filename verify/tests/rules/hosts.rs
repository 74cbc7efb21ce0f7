//! The roles `host` and `destination`.

use crate::lab::*;
use crate::wrapped::{IP, ROCE};
use sinckit_verify::Report;
use sinckit_wire::Role;

fn sends(packets: &[Pkt]) -> Report {
    Lab::new("").playing(Role::Host).judge(packets, &[])
}

fn finishes(inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    Lab::new("limits: {sources: 2}").playing(Role::Destination).judge(inputs, outputs)
}

#[test]
fn a_host_sends_no_done_bit_and_no_reserved_bit() {
    for request in [fetch_add(0, 1, 1, 1), batch(0, 1)[0].over(ROCE)] {
        sends(std::slice::from_ref(&request)).passes();
        sends(&[request.with(|it| it.header.done = true)])
            .fails("host.done-clear", "source 1: a request was sent with D=1");
        sends(&[request.with(|it| it.header.reserved = 5)])
            .fails("host.reserved-zero", "sinc.reserved is 5");
    }
}

#[test]
fn the_answers_that_a_host_gets_are_not_its_doing() {
    let plain = fetch_add(0, 1, 1, 1).with(|it| it.header.loopback = true);
    for request in [plain.clone(), plain.over(IP)] {
        sends(&[request.clone(), request.gets(0).with(|it| it.header.reserved = 1)]).passes();
        sends(&[request.clone(), request.after(1).with(|it| it.header.done = true)])
            .fails("host.done-clear", "D=1");
    }
    sends(&[plain.gets(0)]).is_inconclusive("capture what the sources send");
    sends(&[plain.with(|it| it.header.done = true).damaged()]).is_inconclusive("no packet");
}

#[test]
fn the_application_gets_one_right_answer() {
    let sent = batch(0, 1);
    let result = total(&sent);
    finishes(&sent, std::slice::from_ref(&result)).passes();
    finishes(&sent, &[]).fails("sinc.lost", "the application got no answer");
    finishes(&sent, &[result.clone(), result.after(20 * MS)])
        .fails("sinc.spurious", "more results");
    finishes(&sent, &[result.with(|it| it.body[3] = 3)]).fails("batch.value", "expected 7");
    let handed_on: Vec<Pkt> = sent.iter().map(|it| it.after(MS)).collect();
    finishes(&sent, &handed_on).fails("sinc.fallback", "a destination must finish them");
}

#[test]
fn a_destination_finishes_a_batch_that_timed_out() {
    let mut sent = batch(0, 1);
    sent[2].time = 400 * MS;
    finishes(&sent, &[total(&sent)]).passes();
    finishes(&sent, &[]).fails("sinc.lost", "sources 1, 2 and 3");
    let early = sent[1].result(words(&[3, 30])).after(10 * MS);
    finishes(&sent, &[early]).fails("batch.complete", "2 of 3");
    sent[2].time = 1500 * MS;
    let whole = batch(0, 2);
    finishes(&[sent, whole.clone()].concat(), &[total(&whole)]).passes();
}

#[test]
fn a_result_of_the_switch_reaches_the_application() {
    let result = total(&batch(0, 1));
    let (delivered, twice) = ([result.after(MS)], [result.clone(), result.after(9)]);
    finishes(&twice, &delivered).passes();
    finishes(&twice, &[]).fails("sinc.lost", "never reached the application");
    finishes(&twice[..1], &[delivered[0].with(|it| it.body[3] = 3)])
        .fails("sinc.unchanged", "sinc.value[0]");
    // Every source sends again, and the switch forwards the repeats.
    finishes(&[vec![result], batch(2 * MS, 1)].concat(), &delivered).passes();
}

#[test]
fn tickets_are_in_one_order_whoever_gave_them() {
    let sent = [fetch_add(0, 1, 1, 1), fetch_add(MS, 2, 1, 1), fetch_add(2 * MS, 2, 1, 1)];
    finishes(&sent, &[sent[0].gets(0), sent[1].gets(1)]).passes();
    finishes(&sent, &[sent[0].gets(0), sent[1].gets(0)])
        .fails("atomic.order", "a duplicate ticket");
    finishes(&sent, &[sent[0].gets(0)]).fails("sinc.lost", "source 2");
}

#[test]
fn a_destination_owes_nothing_for_what_is_not_executable() {
    let request = fetch_add(0, 1, 1, 1);
    let others = [
        request.with(|it| (it.header.seq, it.header.op) = (2, 0x7777)),
        request.with(|it| (it.header.seq, it.ends.dst_port) = (3, 53)),
        batch(0, 4)[0].clone(),
    ];
    finishes(&[&others[..], std::slice::from_ref(&request)].concat(), &[request.gets(0)]).passes();
}
