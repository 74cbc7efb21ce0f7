//! Which copies of a packet went in, where no frame has a direction.

use super::mirror::{Mirror, WORKING};

fn mirror() -> Mirror {
    Mirror::full("").after(WORKING)
}

#[test]
fn a_second_copy_is_the_forward() {
    mirror().reads(
        "p p@500                              => pass 1/1 | note: (1 of them by order alone)
         p p.mac9                             => pass 1/1 | note: (0 of them
         p p.ttl63                            => pass 1/1 | note: (0 of them
         p p.port1                            => pass 1/1 | note: (0 of them
         p p@60001                            => pass 1/1
         p p@60002                            => fail 2/0 sinc.lost*2
         p p@500 p@1000                       => fail 2/1 sinc.lost
         p p@200 p@400 p@600                  => pass 2/2 | note: (2 of them
         p p@500 P                            => fail 2/1 sinc.lost
         p P@60ms p@60005 p@61ms              => pass 2/2
         p.mac9 p@0 p@500 P                   => pass 2/2
         p p@200.mac9 p@400 p@600             => fail 3/1 sinc.lost*2
         a b@30ms b@31ms a@70ms a@71ms a@72ms => pass 4/2",
    );
}

#[test]
fn a_copy_with_another_ip_id_may_be_a_retransmission() {
    mirror().reads(
        "p p@500.id1 => inconclusive 1/1 | 1 request came again with another IP ID | note: (1 of
         a a@500.id1 => inconclusive 1/1 | 1 request came again
         p P p@500.id1 p@900.id2 => inconclusive 2/2 | 1 request came again
         a b c C a@500.id1 a@900.id2 => pass 4/2
         p p@200.id1 p@400 p@600.id1 => inconclusive 2/2 | 1 request came again",
    );
}

#[test]
fn an_output_may_overtake_its_input_by_the_jitter() {
    mirror().reads(
        "P p@100           => pass 1/1
         P p@101           => fail 1/1 sinc.spurious
         p.ttl63 p@100     => pass 1/1
         p.ttl63 p@101     => fail 1/1 sinc.spurious
         a b C c@102       => pass 3/1
         a b C c@103       => fail 3/1 batch.complete
         P.port1 p@5.port2 => pass 1/1
         P P@300 p@350     => fail 1/2 sinc.spurious | frames: [1, 3, 2]",
    );
    Mirror::full("jitter: 1ms").reads("P p@1000 => pass 1/1");
    Mirror::full("view: switch").reads(
        "P.out p@5.in               => fail 1/1 sinc.spurious
         P.out.erspan p@5.in.erspan => pass 1/1
         P.out.cooked p@5.in.cooked => pass 1/1",
    );
}

#[test]
fn outputs_that_were_put_back_are_kept_in_order_of_time() {
    Mirror::full("").reads("P Q q p@100 => pass 2/2");
}

#[test]
fn a_counted_contribution_that_comes_again_may_have_leaked() {
    mirror().reads(
        "a b c C a@500 => inconclusive 4/1 | 1 contribution that had been counted came again
         a b c C a@500.id1 => pass 4/1
         a a@500 b@598 c C => inconclusive 4/1 | 1 contribution that
         a a@500 b@599 c C => pass 4/1
         a b c C a@500.mac9 => fail 3/2 batch.once
         p P p@500 => fail 2/1 sinc.lost
         .l a b c A B C b@500 B => pass 4/4
         .l a b c A B b@500 => fail 4/2 sinc.loopback | 1 contribution that",
    );
    Mirror::full("duplicates: false")
        .reads("a a b@500 c C => inconclusive 4/1 | 1 contribution that");
    Mirror::full("").reads("a b c C.port1 a@500 => pass 4/1");
}

#[test]
fn a_source_s_own_result_answers_its_repeat_only_without_l() {
    Mirror::full("").reads(
        "a b c C a@500 A          => pass 4/2
         .l a b c A b@200 B@500 C => inconclusive 4/3 | 1 contribution that",
    );
}

#[test]
fn a_changed_copy_is_what_became_of_a_request() {
    mirror().reads(
        "p p.other                     => fail 1/1 sinc.unchanged | frames: [2, 1]
         p.other p                     => fail 1/1 sinc.unchanged | frames: [2, 1]
         p p.bad                       => fail 1/1 sinc.checksum
         p.bad p                       => fail 1/1 sinc.checksum
         p.bad p.other                 => fail 2/0 sinc.lost
         p.port1 p.port2.other         => fail 1/1 sinc.unchanged
         p.port1 p.port1.other         => inconclusive 2/0 | 1 packet had the name and source
         a b@30ms b@31ms a@60001.other => fail 2/2 sinc.unchanged
         a b@30ms b@31ms a@60002.other => inconclusive 3/1 | 1 packet had the name",
    );
    Mirror::full("view: switch").after("p.in P.out;").reads("p.in p.in.other => pass 2/0");
}

#[test]
fn a_name_with_two_sets_of_bytes_is_left_open() {
    mirror().reads(
        "p P p@500.other => inconclusive 2/1 | 1 packet had the name and source of a request
         p P p@500.other P.other => pass 2/2
         p.other P.other p@500 P => pass 2/2
         p p@200 p@400.other P.other => pass 2/2
         p.other p@200.other p@400 P => pass 2/2
         p p@200 p@400.other p@600.other2 => inconclusive 3/1 | 1 packet had the name
         p P p@500.other.bad => pass 2/1
         p.bad p@200 P => pass 2/1
         p.bad P => fail 1/1 sinc.integrity
         p.bad p@200.bad P => fail 2/1 sinc.integrity",
    );
}

#[test]
fn d_marks_a_result_unless_the_packet_passes_through() {
    mirror().reads(
        "P               => fail 0/1 sinc.spurious
         P P@500         => pass 1/1
         p P P@500       => fail 1/2 sinc.spurious
         a b C           => fail 2/1 batch.complete
         a a@200 C C@500 => pass 2/2
         a b A C C@500   => fail 3/2 batch.complete",
    );
    Mirror::full("view: switch").after("p.in P.out; p P;").reads(
        "p.in p.out P.in P.out => pass 2/2
         p.out P P@500         => fail 1/2 sinc.spurious",
    );
}

#[test]
fn a_damaged_packet_with_d_is_a_result_only_where_one_is_due() {
    mirror().reads(
        "p P.bad            => fail 1/1 sinc.checksum
         P.bad              => pass 1/0
         p P P.bad          => pass 2/1
         a b c C A.bad      => pass 4/1
         .l a b c A B C.bad => fail 3/3 sinc.checksum
         a a@200 C.bad      => pass 2/1
         a b c C.bad        => fail 3/1 sinc.checksum",
    );
}

#[test]
fn a_request_with_l_that_goes_back_to_its_source_came_out() {
    mirror().reads(
        ".l p p.back       => fail 1/1 sinc.done | note: (0 of them
         .l p p@500        => pass 1/1 | note: (1 of them
         .l.dst1 p p@500   => pass 1/1 | note: (1 of them
         .l p P p.back.bad => pass 2/1
         .l p P p@500.back => fail 1/2 sinc.spurious
         p P p@500.back    => fail 2/1 sinc.lost",
    );
}

#[test]
fn damage_cannot_be_blamed_where_frames_are_missing() {
    let mut lossy = mirror();
    lossy.lab.drops[0] = 1;
    lossy.reads(
        "p p.bad => inconclusive 1/1 sinc.checksum? | 1 damaged or changed packet may have gone in
         2x p P.bad => inconclusive 2/2 sinc.checksum?*2 | 2 damaged or changed packets
         p P.other => fail 1/1 sinc.header",
    );
    lossy.lab.setup = Mirror::full("view: switch").lab.setup;
    lossy.reads("p.in P.out.bad => fail 1/1 sinc.checksum");
    let mut cut = mirror();
    cut.lab.evidence.limits.push(sinckit_verify::Limit::gap(true, true, "a file".into()));
    cut.reads("p p.bad => inconclusive 1/1 sinc.checksum? | a file | 1 damaged");
    Mirror::new("").reads(
        "p.l P.l; p p.bad.dst5 => inconclusive 2/2 sinc.unchanged? sinc.checksum? | towards 10.0.9.9 | 1 damaged
         .of2 p P; p p.bad => fail 2/2 sinc.checksum | only 1 of group 8",
    );
}

#[test]
fn other_traffic_is_paired_by_its_ip_id() {
    mirror().reads(
        "t t                 => pass 0/0
         t                   => fail 0/0 transit.lost
         t t.id1             => inconclusive 0/0 transit.lost?*2 | may change their IP IDs
         t t; 2x t           => fail 0/0 transit.lost*2
         p p@500; 2x t       => inconclusive 1/1 transit.lost?*2 | may change their IP IDs
         t t@200 t@400 t@600 => pass 0/0 | sent again just the same",
    );
    Mirror::full("view: switch").reads("p.in P.out; 2x t.in => fail 1/1 transit.lost*2");
}

#[test]
fn what_is_sent_without_a_pause_is_read_in_parts() {
    mirror().reads(
        "20x +49ms .seq1 q Q; +9015 - => pass 20/20
         20x +49ms .seq1 q Q; +9016 - => pass 20/20 | one group and SeqNum was sent without a pause
         20x +49ms .seq1 t t.mac9; +9016 - => pass 0/0 | one packet was sent over and over",
    );
    Mirror::full("view: switch").reads("21x +49ms .seq1 q.in Q.out => pass 21/21");
}
