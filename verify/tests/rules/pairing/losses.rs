//! How much is owed for what never came out.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::Rule;

#[test]
fn a_contribution_is_owed_once_and_an_individual_request_as_often_as_it_came() {
    let twice = |packet: Pkt| all![packet, packet.after(1)];
    assert_eq!(judge(&twice(extra(0, 1)), &[]).tally(Rule::Lost), VIOLATED);
    let beyond = Lab::new("limits: {sources: 2}");
    for lab in [beyond, listed()] {
        lab.judge(&twice(extra(0, 4)), &[extra(0, 4)]).is_clean();
        assert_eq!(lab.judge(&twice(extra(0, 4)), &[]).tally(Rule::Lost), VIOLATED);
    }
    let stranger = twice(fetch_add(0, 4, 1, 1));
    listed().judge(&stranger, &stranger[..1]).fails("sinc.lost", "outside the setup");
}

#[test]
fn a_packet_that_may_be_dropped_is_no_check_of_loss() {
    let sent = [fetch_add(0, 1, 1, 1), fetch_add(9, 1, 2, 1).damaged()];
    assert_eq!(judge(&sent, &[sent[0].gets(0)]).rule(Rule::Lost).checked, 1);
}

#[test]
fn a_dropped_input_excuses_the_loss_of_what_may_be_a_repeat() {
    let lost = |sent: &[Pkt]| lossy("").judge(sent, &[]).tally(Rule::Lost);
    assert_eq!(lost(&batch(0, 1)), (3, 0));
    assert_eq!([lost(&[extra(0, 1)]), lost(&[solo(0, 1)])], [UNCHECKED; 2]);
}

#[test]
fn a_switch_that_drops_reserved_bits_is_charged_for_that_and_for_other_losses() {
    let read = |seq: u32| fetch_add(10 * i64::from(seq), 1, seq, 0);
    let (plain, marked) = ([1, 2, 3].map(read), [4, 5, 6, 7, 8, 9].map(read));
    let inputs = all![plain, marked.each(|it| it.header.reserved = 1), extra(0, 1)];
    excerpt(&inputs.later(MIDWAY), &plain.each(|it| *it = it.gets(0)).later(MIDWAY))
        .finds(&[("sinc.reserved-ignored", "6 requests"), ("sinc.lost", "what source 1 sent")]);
}

#[test]
fn a_contribution_is_late_and_not_lost_for_a_further_retain() {
    let sent = [extra(0, 1)];
    judge(&sent, &sent.later(WAIT + RETAIN - MS)).fails("batch.timeout", "only after 1.06s");
}
