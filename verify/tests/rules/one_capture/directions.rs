//! Where the side of a frame comes from.

use super::mirror::Mirror;
use sinckit_wire::View;

#[test]
fn whose_the_flags_are_is_inferred_from_nine_in_ten() {
    Mirror::full("").reads(
        "p.in P.out => pass 1/1 | note: from the capture, and are inferred to be the switch's
         p.out P.in => pass 1/1 | note: from the capture, and are inferred to be a tester's
         p.in P.in => pass 1/1 | note: inferred from the traffic
         9x p.in P.out; p.out P.out => fail 9/11 sinc.spurious | note: the switch's
         8x p.in P.out; p.out P.out => pass 9/9 | note: inferred from the traffic
         p.in p@2.out => inconclusive 1/1 | note: inferred to be the switch's
         p.in p@1.out => inconclusive 1/1 | note: inferred from the traffic
         p.in p@0.out.ttl63 => inconclusive 1/1 | note: inferred to be the switch's
         p.in P.out; 2x p.out p@5.in => fail 3/3 sinc.spurious*2 | note: the switch's
         p.in; t.in t@5.out => fail 1/0 sinc.lost | note: inferred from the traffic",
    );
}

#[test]
fn a_view_that_is_given_is_believed() {
    Mirror::full("view: switch").reads(
        "p.in P.out => pass 1/1 | note: from the capture, and are the switch's
         p P        => pass 1/1 | note: inferred from the traffic",
    );
    Mirror::full("view: tester").reads(
        "p.out P.in         => pass 1/1 | note: from the capture, and are a tester's
         .erspan p.in P.out => pass 1/1 | note: ERSPAN's direction bit",
    );
    Mirror::full("view: mirror").reads("p.in P.out => pass 1/1 | note: inferred from the traffic");
    let mut marked = Mirror::full("").named(&["run.pcapng"]);
    marked.ports[0].view = Some(View::Switch);
    marked.reads("p.in P.out => pass 1/1 | note: and are the switch's");
}

#[test]
fn erspan_s_bit_is_the_switch_s_unless_the_traffic_says_otherwise() {
    Mirror::full("").reads(
        ".erspan p.in P.out => pass 1/1 | note: directions come from ERSPAN's direction bit
         .erspan p.out P.in => pass 1/1 | note: inferred to be a neighbour's
         .erspan p.in P.in => pass 1/1 | note: inferred from the traffic
         .erspan p.out P.out => pass 1/1 | note: inferred from the traffic
         .erspan p P => pass 1/1 | note: inferred from the traffic
         .erspan p.in => fail 1/0 sinc.lost | note: ERSPAN's direction bit
         p.out P.in; .erspan p.in P.out => pass 2/2 | note: ERSPAN's direction bit | note: a tester's",
    );
    let notes = Mirror::full("").judge(".erspan p.in P.out").notes;
    assert_eq!(notes, ["directions come from ERSPAN's direction bit"]);
}

#[test]
fn a_cooked_header_has_a_direction_and_the_sender_s_mac() {
    Mirror::full("view: tester").reads(
        ".cooked p.out P.in => pass 1/1 | note: and are a tester's
         .any3 p.out P.in   => pass 1/1 | note: and are a tester's",
    );
    Mirror::full("view: mirror").reads(
        ".cooked p P; .cooked p p.mac9 => pass 2/2 | note: (0 of them
         .any3 p P; .any3 p p.mac9     => pass 2/2 | note: (0 of them
         .any3 p P; p.any3 p.any4      => pass 2/2 | note: (0 of them",
    );
}

#[test]
fn the_setup_names_files_sessions_and_macs() {
    Mirror::full("in: ['*-rx', erspan-7], out: [a-tx, erspan-8]").named(&["a-rx", "a-tx"]).reads(
        "p P.port1           => pass 1/1 | note: directions come from the setup
         p.out P.port1.in    => pass 1/1 | note: from the setup
         p.port1             => inconclusive 0/1
         p.erspan7 P.erspan8 => pass 1/1 | note: from the setup",
    );
    Mirror::full("switch_macs: ['0a:0a:0a:0a:0a:0a']").reads(
        "p.toswitch P.fromswitch => pass 1/1 | note: directions come from the setup
         p.toswitch P.fromswitch; p.fromswitch => fail 1/2 sinc.spurious
         p.toswitch P.fromswitch; .toswitch p p@500 => fail 3/1 sinc.lost*2
         p P => pass 1/1 | note: inferred from the traffic",
    );
}

#[test]
fn frames_that_no_rule_reads_are_counted_on_their_side() {
    Mirror::full("view: switch").reads("p.in P.out; p.in -.out => fail 2/1 sinc.lost");
    let count = |script| {
        let traffic = Mirror::full("view: switch").judge(script).traffic;
        [traffic.frames_in, traffic.frames_out]
    };
    assert_eq!(count("p.in P.out - -.in -.out"), [3, 2]);
    assert_eq!(count("t.in t.out -.out"), [3, 0], "without SINC, all are told of together");
}

#[test]
fn a_path_that_led_one_way_four_times_keeps_that_way() {
    Mirror::full("").reads(
        "4x p P.port1; p.port1                    => fail 4/5 sinc.spurious
         3x p P.port1; p.port1                    => fail 4/3 sinc.lost
         4x p P.port1; P                          => fail 5/4 sinc.lost
         p.port2 P.port3; 4x p p@5.port1; p.port1 => fail 5/6 sinc.spurious
         p.port2 P.port3; 4x p p@1.port1; p.port1 => fail 6/5 sinc.lost
         p.port2 P.port3; 4x p p@1.port1; P       => fail 5/6 sinc.spurious
         4x p P.mac9; p.mac9                      => fail 5/4 sinc.lost
         4x p P.mac9; q q.ttl63; p.mac9           => fail 5/6 sinc.spurious
         4x p*2 P.port1*2; p.port1*2              => fail 5/4 sinc.lost | passes for",
    );
}

#[test]
fn two_copies_at_one_point_are_a_forward_only_on_a_mirror() {
    Mirror::full("").after("q.port1 Q.port2;").reads(
        "p P; p p@500       => pass 2/2
         p p.mac9; p p@500  => pass 2/2
         .l p P; p p@500    => fail 3/1 sinc.lost*2
         p P.port1; p p@500 => fail 3/1 sinc.lost*2
         t t.mac9; p p@500  => fail 2/0 sinc.lost*2",
    );
    Mirror::full("view: mirror").after("q.port1 Q.port2;").reads("p p@500 => pass 1/1");
    Mirror::full("").reads(".l p P; -.port1; p p@500 => pass 2/2");
}

#[test]
fn behind_a_router_two_like_copies_both_went_in() {
    Mirror::full("").after("p P;").reads(
        "p p.ttl63; p p@500       => fail 3/1 sinc.lost*2
         p p@500; p p.ttl63       => fail 3/1 sinc.lost*2
         p p.mac9; p p@500        => pass 2/2
         p p.ttl63.port1; p p@500 => pass 2/2
         p P.ttl63; p p@500       => pass 2/2
         t t.ttl63; p p@500       => pass 1/1",
    );
}
