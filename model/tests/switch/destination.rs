//! The destination gives its application one result for each batch or request.

use crate::bench::*;
use crate::triggers::tickets;
use sinckit_wire::Role;
use sinckit_wire::units::{MILLISECOND, SECOND};

fn destination() -> Bench {
    Bench::default().playing(Role::Destination)
}

fn done(sent: Sent, body: &str) -> Sent {
    sent.with(|sent| (sent.header.done, sent.body) = (true, bytes(body)))
}

#[test]
fn the_application_gets_the_same_results_whatever_the_switch_left_undone() {
    let stripe = each(batch(RS_ENCODE, &["02000000 01020304", "02010000 10203040"]), |sent| {
        sent.header.seq = 99;
    });
    let packets = [rounds(60), stripe].concat();
    let mut expected = Bench::default().messages(&packets);
    expected.iter_mut().for_each(|message| message[6..8].fill(0));
    expected.sort();
    for switch in [
        Bench::default(),
        Bench::default().fault("plain-bridge"),
        Bench::default().variation("fallback"),
        Bench::with_profile("sinc: {timeout: 1us}"),
    ] {
        let mut got = destination().messages_of(&destination().run_frames(&switch.run(&packets)));
        // A result may be built from the packet of any source.
        got.iter_mut().for_each(|message| message[6..8].fill(0));
        got.sort();
        assert_eq!(got, expected);
    }
}

#[test]
fn it_waits_for_a_straggler_but_never_hands_on_a_part() {
    let late = |time| vec![rounds(1).remove(0), rounds(1).remove(1).at(time)];
    assert_eq!(destination().values(&late(900 * MILLISECOND)), [3]);
    assert_eq!(destination().run(&late(SECOND)), []);
}

#[test]
fn limits_and_the_setup_s_lists_do_not_bind_it() {
    let setup = Bench::with_setup("groups: {9: {}}").setup;
    let bench = Bench { setup, ..Bench::with_profile("limits: {sources: 1, carriers: [ip]}") };
    assert_eq!(bench.playing(Role::Destination).values(&rounds(1)), [3]);
}

#[test]
fn a_result_is_delivered_once_whoever_computed_it() {
    let [first, second] = [0, 1].map(|index| rounds(1).remove(index));
    let (result, recalled) = (done(second.clone(), "00000003"), done(first.clone(), "00000003"));
    for packets in [
        vec![first.clone(), result.clone(), recalled.clone(), second.clone()],
        vec![first.clone(), second.clone(), first, recalled],
    ] {
        assert_eq!(destination().values(&packets), [3]);
    }
    assert_eq!(destination().values(&[result.clone(), result.at(SECOND)]), [3, 3]);
}

#[test]
fn a_repeated_request_has_no_second_effect_and_only_its_source_is_answered_again() {
    assert_eq!(destination().values(&[tickets(2), tickets(3)].concat()), [0, 1, 2]);
    let looped = destination().run(&[ticket(1).looped(), ticket(1).looped()]);
    assert_eq!(looped.iter().map(|answer| answer.port).collect::<Vec<_>>(), [1, 1]);
    assert_eq!(looped[0].bytes, looped[1].bytes);
}

#[test]
fn an_end_that_the_switch_executed_frees_names_and_registers() {
    let packets = [tickets(2), vec![done(sent(END, 1, 0, ""), "")], tickets(2)].concat();
    let messages = destination().messages(&packets);
    assert_eq!(messages[2], packets[2].message());
    assert_eq!(messages[..2], messages[3..]);
}

#[test]
fn only_results_and_other_traffic_come_out() {
    let packets = [
        ticket(1).with(|sent| sent.header.op = 0x7777),
        sent(SUM_I32, 1, 0, "00"),
        done(ticket(2), "00000005 00000001 00000009").set("udp.checksum", 1),
        ticket(3).with(|sent| sent.dst_port = 53),
    ];
    let outputs = destination().run(&packets);
    assert_eq!(outputs.len(), 1);
    assert_eq!(outputs[0].bytes, frames(&packets)[3].bytes);
}
