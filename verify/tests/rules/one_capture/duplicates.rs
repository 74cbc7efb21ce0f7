//! Frames that a mirror delivers more than once.

use super::mirror::{Mirror, WORKING};
use sinckit_wire::Profile;

#[test]
fn a_mirror_that_repeats_every_frame_is_found_out() {
    Mirror::full("").reads(
        "4x p p P P => pass 4/4 | passes for a mirror's duplicate | note: left out: 8 SINC frames
         3x p p P P => pass 6/6
         4x p*3 P*3 => pass 4/4 | passes for | note: 16 SINC frames
         4x p*4 P*4 => pass 4/4 | passes for | note: 24 SINC frames
         6x p p P P; 2x p P => pass 8/8 | passes for
         5x p p P P; 2x p P => pass 12/12
         4x p p P P; 2x p p@500 => pass 6/6 | passes for
         4x p p@100 P P@201 => pass 4/4 | passes for
         4x p p.id1 P P.id1 => pass 8/8
         4x p p P => inconclusive 4/4 | 4 requests and 0 outputs were seen twice",
    );
    Mirror::full("duplicates: false").reads("4x p p P P => pass 8/8");
}

#[test]
fn copies_beyond_the_jitter_teach_nothing_of_the_mirror() {
    Mirror::full("").reads("4x p p@101 P P@203; p p P P => pass 10/10");
}

#[test]
fn such_a_mirror_still_shows_retransmissions() {
    Mirror::full("").after("4x p p P P;").reads(
        "p*4 P*4               => pass 2/2 | passes for
         p p@101 P P@203       => pass 2/2 | passes for
         p p.id1 p p.id1 P*4   => pass 2/2 | passes for
         p.id1 p*12 p.id1 P*14 => pass 7/7 | passes for
         p p.port1 P P         => pass 1/1 | passes for",
    );
    Mirror::full("view: switch")
        .after("4x p.in*2 P.out*2;")
        .reads("p.in p.out => pass 1/1 | passes for");
}

#[test]
fn duplicates_of_both_kinds_are_a_mirror_s_from_8_in_100() {
    Mirror::full("").reads(
        "10x p p P; 10x p P P; 105x p P => pass 125/125 | passes for | note: 20 SINC frames
         10x p p P; 10x p P P; 106x p P => inconclusive 126/126 | 10 requests and 10 outputs",
    );
}

#[test]
fn ten_duplicates_of_each_kind_are_needed_and_neither_twice_the_other() {
    Mirror::full("").reads(
        "10x p p P; 9x p P P  => inconclusive 19/19 | 10 requests and 9 outputs
         20x p p P; 10x p P P => pass 30/30 | passes for | note: 30 SINC frames
         21x p p P; 10x p P P => inconclusive 31/31 | 21 requests and 10 outputs",
    );
}

#[test]
fn one_more_copy_in_ten_is_the_doing_of_a_mirror_that_repeats_all() {
    Mirror::full("").reads(
        "9x p p P P; p*3 P P => pass 10/10 | passes for | note: 21 SINC frames
         8x p p P P; p*3 P P => inconclusive 9/9 | 1 request and 0 outputs | note: 18 SINC frames
         9x p P; p p P       => inconclusive 10/10 | 1 request and 0 outputs",
    );
    assert_eq!(Mirror::full("").judge("p p P").notes.len(), 1, "only that on the directions");
}

#[test]
fn the_setup_may_say_whether_the_mirror_doubles() {
    Mirror::full("duplicates: true").reads(
        "p P => pass 1/1
         p p P => pass 1/1 | passes for | note: left out: 1 SINC frame
         p P P => pass 1/1 | passes for | note: left out: 1 SINC frame
         p p P; p P P => pass 2/2 | passes for | note: left out: 2 SINC frames
         p p P.other => fail 1/1 sinc.header | passes for | frames: [3, 1]
         p p.id1*7 p P*7 P.other => fail 8/8 sinc.header | passes for \
            | frames: [17, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16]",
    );
    Mirror::full("duplicates: false").reads(
        "p p P => fail 2/1 sinc.lost
         p P P => fail 1/2 sinc.spurious",
    );
}

#[test]
fn a_spare_request_is_a_duplicate_only_beside_its_like() {
    Mirror::full("").after(WORKING).reads(
        "p p@100 P => inconclusive 1/1 | 1 request and 0 outputs
         p p@101 P => fail 2/1 sinc.lost
         p p.id1 P => fail 2/1 sinc.lost
         p p@500 p => inconclusive 1/1 | 1 request and 0 | mirror doubled looks like fallback
         a a b@500 c C => inconclusive 3/1 | 1 request and 0 outputs
         a a a => pass 2/1
         p p.id1*7 p P*8 => inconclusive 8/8 | 1 request and 0 outputs
         p p.id1*8 p P*9 => fail 10/9 sinc.lost
         p P p.id1*7 P*7 p => inconclusive 8/8 | 1 request and 0 outputs
         p P p.id1*8 P*8 p => fail 10/9 sinc.lost",
    );
    Mirror::full("view: switch").reads(
        "p.in*2 P.out                            => fail 2/1 sinc.lost
         p.in P.out*2                            => fail 1/2 sinc.spurious
         .erspan p.in*2 P.out                    => inconclusive 1/1 | 1 request and 0 outputs
         .erspan a.in*2 b.in c.in C.out          => pass 4/1
         p.in.erspan1 p.in.erspan2 P.out.erspan1 => fail 2/1 sinc.lost",
    );
}

#[test]
fn a_spare_output_is_a_duplicate_only_beside_its_like() {
    Mirror::full("").after(WORKING).reads(
        "a b c C C => inconclusive 3/1 | 0 requests and 1 output
         a b c C*3 => inconclusive 3/1 | 0 requests and 2 outputs
         a b c C C@200 => fail 3/2 sinc.spurious
         a b c C c@500 C C => inconclusive 4/2 | 0 requests and 1 output
         a b c C a@500 C C => inconclusive 4/2 | 0 requests and 1 output | 1 contribution that
         .l a b c A A B C b@500 => inconclusive 4/3 | 0 requests and 1 output | 1 contribution that
         p p@200 P P p.mac9 => inconclusive 2/2 | 0 requests and 1 output
         p p@200 p@400 P P p.mac9 => pass 3/3
         p p.mac9*2 => inconclusive 1/1 | 0 requests and 1 output
         p p.mac9 p@200.mac9 => fail 1/2 sinc.spurious
         p p p.mac9*2 => pass 2/2
         p p@200 P*3 => inconclusive 2/2 | 0 requests and 1 output
         a b@200 c C a C => inconclusive 4/2 | 1 contribution that",
    );
}

#[test]
fn a_result_that_no_request_of_its_source_precedes_may_be_doubled_too() {
    Mirror::full("view: switch")
        .reads(".erspan a.in b.in C.out*2 => fail 2/1 batch.complete | 0 requests and 1 output");
}

#[test]
fn with_l_each_source_s_results_are_counted_by_themselves() {
    Mirror::full("").reads(".l a b c c A B C C => pass 4/4");
}

#[test]
fn parities_come_in_whole_sets() {
    Mirror::full("").reads(
        "e f E F => pass 2/2
         e f E F f@500 E F => pass 3/4
         e f E f@500 E => fail 3/2 sinc.lost
         e f E F f@500 => inconclusive 3/2 | 1 contribution that
         e f E F f@500 f@900 E F => inconclusive 4/4 | 1 contribution that
         e f f E F E F => pass 3/4
         e f E E F F => inconclusive 2/2 | 0 requests and 2 outputs
         e f E E F f@500 => inconclusive 3/2 | 0 requests and 1 output | 1 contribution that
         e f E F f@500 E E F F => inconclusive 3/4 | 0 requests and 2 outputs",
    );
}

#[test]
fn requests_that_are_all_seen_at_two_points_prove_no_leak() {
    Mirror::full("").reads(
        "p p.port1 P.port1 => inconclusive 1/2 sinc.spurious? | is seen at two points
         9x p p.port1 P.port1; p P.port1 => inconclusive 10/19 sinc.fallback? sinc.spurious?*9 | at two points
         8x p p.port1 P.port1; p P.port1 => fail 9/17 sinc.spurious*8
         p p.port1.mac9 P.port1 => fail 1/2 sinc.spurious",
    );
    Mirror::full("view: switch").reads("p.in p.out P.out => fail 1/2 sinc.spurious");
}

#[test]
fn a_pinned_repeat_is_not_judged_where_it_looks_like_a_forward() {
    for pin in ["request: answer", "contribution: drop"] {
        let mut mirror = Mirror::full("view: switch");
        let profile = format!("sinc: {{repeats: {{{pin}}}}}");
        mirror.lab.profile = Profile::parse("profile", profile.as_bytes()).unwrap();
        mirror.reads(
            "p P                  => pass 1/1 | the profile pins
         p P p@200 p@400      => pass 2/2 | the profile pins
         p.in P.out           => pass 1/1
         p.port1 P.port2      => pass 1/1
         .erspan p.in*2 P.out => inconclusive 1/1 | seen twice | the profile pins
         .erspan p.in P.out*2 => inconclusive 1/1 | seen twice | the profile pins",
        );
    }
}

#[test]
fn cut_requests_of_one_name_from_two_hosts_are_two_requests() {
    let inputs = |script| Mirror::full("duplicates: true").judge(script).traffic.sinc_in;
    assert_eq!(inputs("p.cut60 p.cut60.src5 P.cut60"), 2);
    assert_eq!([inputs("p.cut60 p.cut60 P.cut60"), inputs("p p.src5 P")], [1, 1]);
}
