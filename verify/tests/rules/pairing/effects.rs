//! What a request without a plain result may have done to its register.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::{Finding, Report, Rule, Side};
use sinckit_wire::Role;

/// Source 1 draws tickets, each at a time and with a value, among other packets.
fn around(lab: &Lab, drawn: &[(i64, i64)], inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    let ask = |&(time, _): &(i64, i64)| fetch_add(time, 1, time as u32, 1);
    let asked: Vec<Pkt> = drawn.iter().map(ask).collect();
    let got: Vec<Pkt> = asked.iter().zip(drawn).map(|(it, &(_, old))| it.gets(old)).collect();
    lab.judge(&all![asked, inputs], &all![got, outputs])
}

fn among(drawn: &[(i64, i64)], inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    around(&Lab::new(""), drawn, inputs, outputs)
}

/// Adds 5.
fn other(time: i64) -> Pkt {
    fetch_add(time, 4, 1, 5)
}

fn frames(finding: &Finding) -> Vec<(Side, u64)> {
    finding.frames.iter().map(|frame| (frame.side, frame.number)).collect()
}

#[test]
fn a_lost_request_may_take_effect_until_the_wait_for_its_last_copy_ends() {
    let sent = [other(10), other(50 * MS)];
    among(&[(0, 0), (90 * MS, 1), (105 * MS, 7)], &sent, &[]).fails("sinc.lost", "source 4");
    among(&[(0, 0), (115 * MS, 1), (120 * MS, 7)], &sent, &[])
        .finds(&[("sinc.lost", "source 4"), ("atomic.order", "got 7, but the register held 2")]);
}

#[test]
fn an_altered_request_may_have_taken_effect() {
    among(&[(0, 0), (20, 6)], &[other(10)], &other(10).each(|it| it.header.reserved = 1))
        .fails("sinc.unchanged", "forwarded, but changed");
}

#[test]
fn a_repeat_may_show_a_result_that_was_lost_cut_or_given_earlier() {
    let drawn = [(0, 0), (20, 6)];
    among(&drawn, &[other(10), other(LATE)], &[other(LATE).gets(1)]).fails("sinc.lost", "neither");
    let cut = other(10).gets(1).with(|it| it.snap = 66);
    among(&drawn, &[other(10), other(30)], &[cut, other(30).gets(1)])
        .is_inconclusive("snap length");
    let sent = [other(10), other(30), other(LATE)];
    let run = |second, third| {
        among(&drawn, &sent, &[sent[0].gets(1), sent[1].gets(second), sent[2].gets(third)])
    };
    run(7, 1).is_clean();
    run(1, 99).fails("atomic.order", "got 99, but the register held 7");
}

#[test]
fn a_packet_that_must_have_no_effect_is_named_with_the_reason() {
    let (drawn, done) = ([(0, 0), (20, 6)], other(10).gets(1));
    let finding = around(&listed(), &drawn, &[other(10)], &[other(11)])
        .fails("sinc.integrity", "source 4 (SeqNum 1) is outside the setup, yet had an effect");
    let (inward, out) = (Side::In, Side::Out);
    assert_eq!(
        frames(&finding),
        [(out, 3), (inward, 3), (out, 2), (inward, 2), (out, 1), (inward, 1)]
    );
    let run = |role| around(&Lab::new("").playing(role), &drawn, done.packets(), done.packets());
    run(Role::Switch).fails("sinc.unchanged", "came with D=1, yet had an effect");
    run(Role::Destination).is_clean();
}

#[test]
fn a_request_that_was_answered_or_had_left_long_before_is_not_blamed_as_fallback() {
    let report = among(&[(0, 0), (20, 1), (30, 7)], &[other(10)], &[other(11)]);
    assert_eq!(report.fails("atomic.order", "got 7, but the register held 2").why, None);
    among(&[(0, 0), (20, 11)], &[other(10).offloaded()], &[other(10).gets(1)])
        .fails("atomic.order", "source 4 (SeqNum 1) was applied twice");
}

#[test]
fn a_result_without_a_request_explains_what_it_shows_until_it_came_out() {
    for (drawn, time, old, broken) in [
        (&[(0, 0), (20, 6)][..], 30, 1, 0),
        (&[(0, 0), (20, 6)], 10, 50, 1),
        (&[(0, 0), (20, 1), (30, 7)], 10, 2, 1),
    ] {
        let report = among(drawn, &[], &[other(time).gets(old)]);
        assert_eq!(report.tally(Rule::Spurious), VIOLATED);
        assert_eq!(report.tally(Rule::AtomicOrder), (broken, 0), "{old}");
    }
    let report = among(&[(0, 0), (20, 99)], &[], &[other(10).gets(1)]);
    let finding = report.findings.iter().find(|it| it.rule == Rule::AtomicOrder).unwrap();
    assert_eq!(frames(finding), [(Side::Out, 3), (Side::In, 2), (Side::Out, 2)]);
}

#[test]
fn a_doubled_result_may_be_that_of_an_unseen_copy_up_to_one_wait_before() {
    for (time, is_in_order) in [(50 * MS, true), (LATE, false)] {
        let result = other(time).gets(1);
        let report = among(&[(0, 0), (20, 6)], &[other(time)], &all![result, result.after(1)]);
        assert_eq!(report.tally(Rule::Spurious), VIOLATED);
        assert_eq!(report.tally(Rule::AtomicOrder) == (0, 0), is_in_order);
    }
}
