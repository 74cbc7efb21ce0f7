//! What can be said while the capture goes on.

use super::mirror::{Mirror, charges, play};
use super::script::{frames, moment};
use crate::int_lab::{CHECKSUM, Edit, plain, report, seen};
use crate::lab::MS;
use sinckit_verify::{OneCapture, Rule};
use sinckit_wire::FrameBuf;

const FAULT: &str = "p.in P.out.other";

fn confirmed(capture: &mut OneCapture<'_>) -> Vec<&'static str> {
    capture.confirm().iter().map(|finding| finding.rule.id()).collect()
}

fn flagged() -> Mirror {
    Mirror::full("view: switch")
}

#[test]
fn frames_are_counted_as_they_come() {
    flagged().run(|capture| {
        play(capture, "p.in P.out t -");
        capture.drops(2);
        capture.drops(3);
        let counts = capture.counts();
        assert_eq!([counts.frames, counts.sinc, counts.drops, counts.violations], [4, 2, 5, 0]);
    });
}

#[test]
fn a_result_may_go_to_any_port_that_asked_for_one() {
    for (script, sinc) in [
        (".udp53 p.l P.l", 2),
        (".udp53 p.l p.l P.l p P.l", 5),
        (".udp53 p P.l", 1),
        (".udp53 p.l.d P.l", 1),
        (".udp53 p.l t.back", 1),
    ] {
        flagged().run(|capture| {
            play(capture, script);
            assert_eq!(capture.counts().sinc, sinc, "{script}");
        });
    }
}

#[test]
fn findings_come_once_after_the_first_second_of_sinc() {
    flagged().run(|capture| {
        play(capture, &format!("-; +499ms {FAULT}; {FAULT}"));
        capture.tick(moment(1500 * MS));
        assert_eq!(confirmed(capture), [""; 0]);
        capture.tick(moment(1500 * MS + 1));
        assert_eq!(confirmed(capture), ["sinc.header"; 2]);
        assert_eq!((confirmed(capture), capture.counts().violations), (vec![], 2));
    });
}

/// An LLDP frame of 64 KiB.
fn jumbo() -> FrameBuf {
    let mut frame = frames("+200ms -").remove(0);
    frame.bytes.resize(1 << 16, 0);
    FrameBuf { wire_len: 1 << 16, ..frame }
}

/// A fault is not told of after a `few` fillers, and is after some `more`.
fn is_told_after(filler: &FrameBuf, [few, more]: [usize; 2]) {
    flagged().run(|capture| {
        play(capture, FAULT);
        for (count, expected) in [(few, 0), (more, 1)] {
            (0..count).for_each(|_| capture.frame(&filler.frame()));
            capture.tick(filler.time);
            assert_eq!(confirmed(capture).len(), expected, "{count}");
        }
    });
}

#[test]
fn findings_come_sooner_after_16384_sinc_frames() {
    is_told_after(&frames("+200ms P.in.bad")[0], [16_381, 1]);
}

#[test]
fn findings_come_sooner_after_32_mib() {
    is_told_after(&jumbo(), [500, 12]);
}

#[test]
fn a_request_still_waits_for_its_forward_after_many_bytes_have_passed() {
    let (report, _) = Mirror::full("").run(|capture| {
        let jumbo = jumbo();
        (0..2600).for_each(|_| capture.frame(&jumbo.frame()));
        play(capture, "+300ms p p@500");
    });
    assert_eq!([report.traffic.sinc_in, report.traffic.sinc_out], [1, 1]);
}

#[test]
fn only_what_nothing_excuses_is_confirmed() {
    let mut lossy = flagged();
    lossy.lab.drops[0] = 1;
    let used = flagged().with(|it| it.used_registers = true);
    for (mirror, script, expected) in [
        (flagged(), "p.in", "sinc.lost"),
        (lossy, "p.in", ""),
        (flagged(), "p.in q.in.cut44", ""),
        (flagged(), "p.in.cut60", ""),
        (flagged(), "p.in P.out.old5", "atomic.order"),
        (used, "p.in P.out.old5", ""),
        (flagged().open(), "- p@100ms.in P.out.old5", ""),
        (flagged(), "P.out", "sinc.spurious"),
        (flagged().open(), "P.out", ""),
        (flagged().open(), "- P@100ms.out", "sinc.spurious"),
        (flagged(), "p.in.reserved", ""),
        (Mirror::new(""), "p", ""),
    ] {
        mirror.run(|capture| {
            play(capture, script);
            capture.tick(moment(5000 * MS));
            assert_eq!(confirmed(capture).concat(), expected, "{script}");
        });
    }
}

#[test]
fn a_short_file_or_a_step_back_in_time_keeps_a_loss_open() {
    let cases: [fn(&mut OneCapture<'_>); 3] = [
        |capture| capture.narrow(moment(0), moment(110 * MS)),
        |capture| capture.narrow(moment(300 * MS), moment(9000 * MS)),
        |capture| play(capture, "-@50ms"),
    ];
    for excuse in cases {
        let (report, _) = flagged().open().run(|capture| {
            play(capture, "p.in P.out; p@100ms.in P@200ms.out.seq9");
            excuse(capture);
            capture.tick(moment(5000 * MS));
            assert_eq!(confirmed(capture), [""; 0]);
        });
        assert_eq!(charges(&report), " sinc.lost? sinc.spurious?");
    }
}

#[test]
fn a_reporter_is_remembered_among_8192() {
    let first = report(5, &plain()).raw(CHECKSUM, &[0, 0]);
    let report =
        |node: u32, latency| first.clone().raw(46, &node.to_be_bytes()).raw(65, &[latency]);
    let others: Vec<_> = (1..=8192).map(|node| report(node, 7)).collect();
    for (between, reuses) in [(8191, 1), (8192, 0)] {
        let all = [&[report(0, 7)], &others[..between], &[report(0, 8)]].concat();
        assert_eq!(seen(&all).0.rule(Rule::ReportSequence).violations, reuses, "{between}");
    }
}
