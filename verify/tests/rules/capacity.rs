//! More than the verifier holds gives neither a pass nor a false alarm.

use crate::lab::*;
use sinckit_verify::{Report, Verdict};
use sinckit_wire::units::Share;

const CAPACITY: u32 = 10;
/// By then, what came at the start has been judged.
const LATER: i64 = 200 * MS;

fn small_lab() -> Lab {
    let mut lab = Lab::new("");
    lab.options.capacity = CAPACITY as usize;
    lab
}

/// After the earlier inputs and outputs, batches that all open before the first has its result.
fn crowd(lab: &Lab, batches: u32, [mut inputs, mut outputs]: [Vec<Pkt>; 2]) -> Report {
    for seq in 100..100 + batches {
        let sent = batch(LATER + 10 * i64::from(seq), seq);
        outputs.push(total(&sent).after(MS));
        inputs.extend(sent);
    }
    lab.judge(&inputs, &outputs)
}

#[test]
fn one_open_batch_too_many_is_inconclusive() {
    crowd(&small_lab(), CAPACITY, Default::default()).passes();
    let report = crowd(&small_lab(), CAPACITY + 1, Default::default());
    report
        .is_inconclusive("over 10 batches and requests were open at once, so the last 44 packets");
}

#[test]
fn a_fault_from_before_still_fails() {
    let sent = batch(0, 1);
    let wrong = sent[2].result(words(&[7, 71]));
    crowd(&small_lab(), CAPACITY + 1, [sent, vec![wrong]]).fails("batch.value", "SeqNum 1");
}

#[test]
fn a_ticket_that_went_unchecked_is_no_skipped_one() {
    // The first is sent again, and so is still open when the second is judged.
    let first = fetch_add(LATER - 100 * MS, 1, 1, 1);
    let (second, again) = (fetch_add(first.time + MS, 2, 1, 1), first.after(50 * MS));
    let outputs = vec![first.gets(0), second.gets(1), again.gets(0)];
    let report = crowd(&small_lab(), CAPACITY + 1, [vec![first, second, again], outputs]);
    report.is_inconclusive("open at once");
}

#[test]
fn the_share_of_lost_requests_is_not_taken_from_a_part() {
    let mut lab = small_lab();
    (lab.options.max_loss, lab.profile.sinc.retain.0) = (Share(0.5), 10_000_000);
    // It gives the verifier a moment at which the loss is certain.
    let middle = fetch_add(LATER / 2, 1, 1, 1);
    let inputs = [batch(0, 1), vec![middle.clone()]].concat();
    crowd(&lab, CAPACITY + 1, [inputs, vec![middle.gets(0)]]).is_inconclusive("open at once");
}

/// Two tickets from each register, in turns. The first register's second ticket is `again`.
fn tickets(registers: u32, again: i64) -> Report {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for seq in 0..2 * registers {
        let (key, round) = (seq % registers, i64::from(seq / registers));
        let sent = fetch_add(i64::from(seq) * LATER, 1, seq, 1);
        let sent = sent.with(|packet| packet.body = words(&[key.into(), 1, 0]));
        outputs.push(sent.gets(if seq == registers { again } else { round }));
        inputs.push(sent);
    }
    small_lab().judge(&inputs, &outputs)
}

#[test]
fn the_first_registers_are_still_followed() {
    tickets(CAPACITY, 1).passes();
    tickets(CAPACITY + 1, 1).is_inconclusive("the order of 2 requests went unchecked");
    assert_eq!(tickets(CAPACITY + 1, 0).verdict, Verdict::Fail);
}

#[test]
fn a_group_that_has_ended_takes_room_too() {
    let after_ends = |groups: u32| {
        let ends = (0..groups).map(|at| <(Pkt, Pkt)>::from(end(i64::from(at) * LATER, 100 + at)));
        let (mut inputs, mut outputs): (Vec<Pkt>, Vec<Pkt>) = ends.unzip();
        let ticket = fetch_add(i64::from(groups) * LATER, 1, 1, 1);
        outputs.push(ticket.gets(0));
        inputs.push(ticket);
        small_lab().judge(&inputs, &outputs)
    };
    after_ends(CAPACITY - 1).passes();
    after_ends(CAPACITY).is_inconclusive("the order of 1 request went unchecked");
}
