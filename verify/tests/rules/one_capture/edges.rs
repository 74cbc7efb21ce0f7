//! The first and the last 60.001 ms of a capture that starts and ends mid-run.

use super::mirror::{Mirror, charges, play};
use super::script::moment;
use sinckit_wire::Nanos;

#[test]
fn a_lone_copy_near_the_start_may_be_a_forward() {
    Mirror::full("").open().reads(
        "- p@60000; +99ms p P; -@200ms => pass 1/2 sinc.spurious?
         - p@60001; +99ms p P; -@200ms => fail 2/1 sinc.lost
         p P; p; -@200ms => inconclusive 2/1 sinc.lost? | 1 packet near the start may be forwards
         .seq5 p P; p.seq4; -@200ms => pass 1/2 sinc.spurious?
         q Q; p; -@200ms => pass 1/2 sinc.spurious?
         p; -@200ms => inconclusive 1/0 sinc.lost? | 1 packet near the start
         p p@500 P; -@200ms => pass 1/2 sinc.spurious?
         p P p@500; -@200ms => inconclusive 2/1 sinc.lost? | 1 packet near the start
         a a@500 b@1000 c C; -@200ms => pass 4/1 | 1 packet near the start
         a b C c@500; a b c C; -@200ms => pass 5/3 sinc.spurious? batch.complete?
         q Q; p p@500 p; -@200ms => pass 2/3 sinc.spurious?
         p P; +59001 p p@500 p; -@200ms => inconclusive 2/2 | 1 request and 0 | looks like fallback",
    );
    Mirror::full("view: switch").open().reads("q.in Q.out; p.in; -@200ms => fail 2/1 sinc.lost");
    Mirror::new("").open().reads(
        ".l a b c A B C; q; +99ms p.l P.l q.l Q.l; -@200ms => pass 5/6 sinc.spurious? | forwarded there",
    );
}

#[test]
fn what_is_seen_near_the_end_may_still_be_answered() {
    Mirror::full("").open().after("-; +99ms p P; +99ms;").reads(
        "p p@500 p@1000.id1 -@61000 => pass 2/1 sinc.lost?
         p p@500 p@1000.id1 -@61001 => fail 2/1 sinc.lost | 1 request came again
         p P p -@60002              => pass 2/1 sinc.lost?
         p P p -@60003              => inconclusive 1/1 | 1 request and 0 outputs
         p P@0.bad -@60000          => pass 2/0 sinc.lost?
         p P@0.bad -@60001          => fail 1/1 sinc.checksum
         p p@0.bad -@60000          => pass 2/0 sinc.lost?
         p p@0.bad -@60001          => fail 1/1 sinc.checksum",
    );
}

#[test]
fn a_damaged_packet_near_the_end_says_nothing_of_the_flags() {
    Mirror::full("").open().reads(
        "- p@99ms.in P.out.bad -@200ms => fail 1/1 sinc.checksum | note: inferred to be the switch's
         - p@99ms.in P.out.bad => inconclusive 2/0 sinc.lost? | note: inferred from the traffic",
    );
}

#[test]
fn the_end_is_later_for_outputs_whose_clock_is_behind() {
    Mirror::full("").open().with(|it| it.one_clock = false).after("-; +99ms; 3x P p@500;").reads(
        "p -@60501         => fail 1/0 sinc.lost
         p -@60500         => pass 1/0 sinc.lost?
         P p@500 p -@61100 => inconclusive 1/1 | 1 request and 0 outputs",
    );
}

#[test]
fn a_copy_of_an_early_request_may_be_its_forward_until_every_file_has_begun() {
    let (report, _) = Mirror::full("").open().run(|capture| {
        capture.narrow(moment(200_000), Nanos::MAX);
        play(capture, "p P p@100ms -@400ms");
    });
    assert_eq!([report.traffic.sinc_in, report.traffic.sinc_out], [1, 2]);
}

#[test]
fn only_the_time_that_every_file_covers_is_judged() {
    let judge = |[from, to]: [Nanos; 2], is_known_late: bool| {
        let mirror = Mirror::full("view: switch").open();
        let (report, _) = mirror.run(|capture| {
            if !is_known_late {
                capture.narrow(from, to);
            }
            play(capture, "p.in P.out; -@1100ms");
            capture.narrow(from, to);
            play(capture, "+1200ms p.in.seq2; +99ms P.out.seq3; -@200ms");
        });
        charges(&report)
    };
    for is_known_late in [false, true] {
        let judge = |span| judge(span, is_known_late);
        assert_eq!(judge([moment(0), moment(1_300_000)]), " sinc.lost sinc.spurious");
        assert_eq!(judge([moment(0), moment(1_250_000)]), " sinc.lost? sinc.spurious?");
        assert_eq!(judge([moment(1_220_000), Nanos::MAX]), " sinc.lost? sinc.spurious");
    }
}
