//! Which input a forwarded packet is, and which copies are flooding.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::Rule;

fn declined(time: i64, body: &[i64]) -> Pkt {
    request(time, UNKNOWN, 1, 1, words(body))
}

fn flooded(packet: &Pkt) -> Vec<Pkt> {
    all![packet, packet.with(|it| it.port = 1)]
}

#[test]
fn a_flooded_copy_stands_for_one_repeat_of_the_same_packet_at_most() {
    let sent = declined(0, &[1]);
    judge(&all![sent, sent], &flooded(&sent)).is_clean();
    assert_eq!(judge(&all![sent, sent, sent], &flooded(&sent)).tally(Rule::Lost), VIOLATED);
    let other = declined(0, &[2]);
    judge(&all![sent, other], &flooded(&other)).fails("sinc.lost", "the packet was dropped");
}

#[test]
fn of_flooded_copies_the_damaged_one_is_judged() {
    let sent = declined(0, &[1]);
    judge(sent.packets(), &all![sent, flooded(&sent)[1].damaged().after(1)])
        .fails("sinc.checksum", "an output is damaged");
}

#[test]
fn a_sound_and_a_damaged_twin_each_leave_as_they_came() {
    let sound = declined(0, &[1]);
    let readdressed = sound.damaged().with(|it| it.ends.src_port = 5);
    for twin in [sound.damaged(), sound.damaged().after(10), readdressed] {
        judge(&all![sound, twin], &all![sound, twin.after(1)]).is_clean();
    }
}

#[test]
fn a_forward_has_the_addresses_of_any_of_its_copies() {
    let sent = [declined(0, &[1]), declined(1, &[1]).with(|it| it.ends.src_port = 5)];
    judge(&sent, &sent.later(9)).is_clean();
    judge(&sent[..1], &sent[1..])
        .fails("sinc.unchanged", "astray: udp.srcport is 5, expected 50001");
}

#[test]
fn a_contribution_with_loopback_is_forwarded_onward() {
    let sent = extra(0, 1).looped();
    judge(&sent, &sent.later(10 * MS)).is_clean();
}

#[test]
fn each_of_many_packets_of_one_name_finds_its_forward() {
    let many = |count, body: fn(i64) -> [i64; 2]| -> Vec<Pkt> {
        (0..count).map(|at| declined(0, &body(at))).collect()
    };
    let cut = |packets: &[Pkt]| packets.each(|it| it.snap = 62);
    let (unlike, alike) = (many(200, |at| [at, 0]), many(64, |at| [0, at]));
    judge(&unlike, &unlike).is_clean();
    for report in [judge(&cut(&unlike), &cut(&unlike)), judge(&alike, &cut(&alike))] {
        report.is_inconclusive("the snap length cut the data");
        assert!(report.rules.iter().all(|rule| rule.unchecked == 0), "{:?}", report.inconclusive);
    }
}

#[test]
fn a_packet_that_came_with_d_may_equal_a_result_but_comes_out_once() {
    let sent = batch(0, 1);
    let done = total(&sent).after(9);
    judge(&all![sent, done], &all![total(&sent), done]).is_clean();
    let answer = fetch_add(0, 1, 1, 1).looped()[0].gets(0);
    judge(answer.packets(), &all![answer, answer.after(1)])
        .fails("sinc.spurious", "source 1 sent 1 of this packet, and more came out");
}

#[test]
fn a_snap_length_hides_a_fault_only_where_packets_could_be_confused() {
    let sent = batch(0, 1).looped();
    let back = sent.totals().each(|it| it.header.reserved = 1);
    let cut = |packets: &[Pkt]| packets.each(|it| it.snap = 60);
    assert_eq!(judge(&sent, &cut(&back)).tally(Rule::ReservedZero), VIOLATED);
    assert_eq!(
        judge(&sent, &all![cut(&back[..1]), back[1..]]).tally(Rule::ReservedZero),
        UNCHECKED
    );
}
