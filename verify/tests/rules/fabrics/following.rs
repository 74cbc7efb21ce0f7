//! Which input an output belongs to.

use super::net::*;
use crate::int_lab::{CHECKSUM, Edit, TTL, md, plain};
use crate::lab::{Lab, MS, Outcome};
use sinckit_verify::{Evidence, Report, Rule::*};
use sinckit_wire::Frame;

/// The frames that show the damage, if s gets `inputs` and sends `output` with a wrong checksum.
fn blamed(inputs: &[&Vec<u8>], output: &[u8]) -> Option<Vec<u64>> {
    let mut net = Net::line(BASELINE);
    inputs.iter().for_each(|input| _ = net.send(0, "a s", input));
    let tag_len = if output[12] == 0x88 { 8 } else { 0 };
    let report = net.send(1, "s t", &output.to_vec().raw(CHECKSUM + tag_len, &[0, 1])).report();
    report.findings.iter().find(|finding| finding.rule == TransitUnchanged).map(numbers)
}

#[test]
fn of_inputs_that_start_alike_the_best_fit_is_the_true_one() {
    for (right, other) in [
        (packet(1), packet(1).with(42 + 40, &[9])),
        (packet(1), sized(1, 92)),
        (packet(1), packet(1).with(18, &[7, 7])),
        (tagged(1, 0, &packet(1)), tagged(0, 0, &packet(1))),
        (plain(), md(&[9], 7)),
    ] {
        assert_eq!(blamed(&[&right, &other], &right), Some(vec![3, 1]));
        assert_eq!(blamed(&[&other, &other, &right], &right), Some(vec![4, 3]));
        assert_eq!(blamed(&[&right, &right, &other], &right), None);
    }
}

#[test]
fn a_packet_is_waited_for_a_second() {
    let leaving = |time| {
        Net::line(BASELINE).send(0, "a s", &packet(1)).send(time, "s t z", &packet(1)).report()
    };
    leaving(1000 * MS).passes();
    let late = leaving(1000 * MS + 1);
    late.fails("transit.unchanged", "none like it went in");
    assert_eq!(saying(&late.notes, "1 packet went into a switch and did not come out"), 1);
}

#[test]
fn frames_that_are_a_little_out_of_order_are_sorted() {
    let mut net = Net::line(BASELINE);
    net.send(0, "a s t z", &packet(1));
    let mut fabric = net.judge();
    [2, 0, 1].into_iter().for_each(|at| fabric.frame(&net.frames[at].frame()));
    let report = fabric.finish(&Evidence::default());
    assert_eq!((counts(&report, TransitUnchanged), report.warnings), ([2, 0, 0], vec![]));
}

#[test]
fn a_further_copy_is_known_among_the_last_8192_packets() {
    let (mut net, packet) = (Net::line(BASELINE), |number| sized(number, 60));
    net.lab.setup.topology.device = Some("s".into());
    for (time, way) in [(0, "a s"), (1, "s t")] {
        (0..8192).for_each(|number| _ = net.send(time, way, &packet(number)));
    }
    // Passing again makes it the newest.
    net.send(2, "s a", &packet(0)).send(3, "a s t", &packet(0)).send(5, "s a", &packet(0));
    let report = net.report();
    assert_eq!((counts(&report, TransitUnchanged), report.not_judged), ([8195, 0, 0], vec![]));
}

/// Whether 194 frames of a megabyte are too many for s, if it hands each on or none. Small ones pass.
fn is_overrun(hands_on: bool) -> bool {
    let mut net = Net::line(BASELINE);
    net.lab.setup.topology.device = Some("s".into());
    net.send(0, if hands_on { "a s t" } else { "a s" }, &packet(1)).send(2, "a s t", &packet(2));
    net.frames[0].bytes.resize(1 << 20, 0);
    net.frames[0].wire_len = 1 << 20;
    let mut fabric = net.judge();
    for (frame, time) in net.frames.iter().cycle().take(194 * net.frames.len()).zip(START..) {
        fabric.frame(&Frame { time, ..frame.frame() });
        fabric.tick(time + 1);
    }
    saying(&reasons(&fabric.finish(&Evidence::default())), "more packets waited") > 0
}

#[test]
fn past_192_mb_of_waiting_packets_the_report_says_that_some_were_not_followed() {
    assert!(is_overrun(false));
}

#[test]
fn packets_that_have_left_do_not_count_towards_that_limit() {
    assert!(!is_overrun(true));
}

/// With no topology. Each sighting has a capture point.
fn sighted(lab: Lab, sightings: &[(u32, Vec<u8>)]) -> Report {
    let mut net = Net::of(lab);
    sightings.iter().zip(0..).for_each(|((port, bytes), time)| _ = net.at(time, *port, bytes));
    net.report()
}

#[test]
fn a_sighting_is_a_step_only_with_fewer_hops_left_or_at_a_new_point() {
    let v4 = |left| tagged(0, 0, &packet(1).with(TTL, &[left]));
    let v6 = |left| tagged(0, 0, &datagram(A_TO_Z_V6, 9, b"data").raw(21, &[left]));
    for (sightings, steps) in [
        (&[(1, 64), (1, 63)][..], 1),
        (&[(1, 64), (2, 64)], 1),
        (&[(1, 64), (1, 64)], 0),
        (&[(1, 63), (2, 64)], 0),
        (&[(1, 64), (2, 64), (1, 64)], 1),
        (&[(1, 64), (1, 63), (1, 63)], 1),
    ] {
        for frame in [v4, v6] {
            let frames = Vec::from_iter(sightings.iter().map(|&(port, left)| (port, frame(left))));
            let report = sighted(Lab::new(""), &frames);
            assert_eq!(counts(&report, CcmTagKept), [steps, 0, 0], "{sightings:?}");
        }
    }
}

#[test]
fn a_sighting_with_another_tail_may_be_of_a_packet_from_before_the_capture() {
    let flipped = |later: Vec<u8>| {
        let sightings = [(0, tagged(0, 0, &packet(1))), (1, tagged(1, 0, &later))];
        counts(&sighted(Lab::open(), &sightings), CcmTagKept)
    };
    assert_eq!(flipped(packet(1)), [1, 1, 0]);
    assert_eq!(flipped(packet(1).with(42 + 40, &[9])), [0, 0, 1]);
}

fn cut(frame: &[u8], snap: usize) -> Report {
    let mut net = Net::line(BASELINE);
    net.send(0, "a s t z", frame).frames.iter_mut().for_each(|it| it.bytes.truncate(snap));
    net.send(5, "a s t z", &sized(2, 44)).report()
}

#[test]
fn a_snap_length_must_leave_32_bytes_of_payload() {
    cut(&packet(1), 42 + 32).passes();
    let report = cut(&packet(1), 42 + 31);
    report.is_inconclusive("snap length");
    assert_eq!(saying(&reasons(&report), "too little payload to follow each packet"), 1);
}

#[test]
fn an_unreadable_frame_forbids_a_pass_only_if_the_cut_header_is_judged() {
    let words = "3 frames could not be read far enough to judge (frame 1 of in";
    cut(&tagged(0, 0, &packet(1)), 16).is_inconclusive(words);
    let report = cut(&packet(1), 20);
    report.passes();
    assert_eq!(saying(&report.warnings, words), 1);
    assert_eq!(
        reasons(&report),
        ["frames that could not be read cannot be followed through a node"]
    );
}
