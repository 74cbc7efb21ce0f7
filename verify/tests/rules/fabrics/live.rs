//! Findings while a run goes on, and the two judges of one capture.

use super::net::*;
use crate::int_lab::{carrying, md, report, udp};
use crate::lab::{Lab, MS, Outcome, Pkt, fetch_add};
use sinckit_verify::{Evidence, Fabric, Judges, Report, Rule::*, RuleVerdict};
use sinckit_wire::units::{MICROSECOND, SECOND};
use sinckit_wire::{Direction, Frame, View};

const LATER: i64 = START + 5 * SECOND;

/// One packet passes, and t sends one that it never got.
fn with_stranger() -> Net {
    let mut net = Net::line(BASELINE);
    net.send(0, "a s t z", &packet(1)).send(10, "t z", &packet(2));
    net
}

#[test]
fn a_finding_is_told_once_as_soon_as_time_has_passed_its_frame() {
    let (net, time) = (with_stranger(), START + 10 * MICROSECOND);
    let mut fabric = net.fed();
    let told = [time, time + 1, LATER].map(|time| {
        fabric.tick(time);
        (fabric.confirm().len(), fabric.counts().violations)
    });
    assert_eq!(told, [(0, 0), (1, 1), (0, 1)]);
    fabric.drops(2);
    assert_eq!((fabric.counts().frames, fabric.counts().drops), (4, 2));
    fabric.finish(&Evidence::default()).fails("transit.unchanged", "none like it went in");
}

#[test]
fn nothing_is_told_that_a_gap_or_an_edge_could_explain() {
    let told = |mut fabric: Fabric<'_>| {
        fabric.tick(LATER);
        fabric.confirm().len()
    };
    let spoilers: [fn(&mut Net); 3] = [
        |net| net.lab.drops[0] = 1,
        |net| net.lab.options.complete = false,
        |net| net.send(5, "a s", &packet(3)).last().bytes.truncate(20),
    ];
    for spoil in spoilers {
        let mut net = with_stranger();
        spoil(&mut net);
        assert_eq!(told(net.fed()), 0);
    }
    let net = with_stranger();
    let mut stepping_back = net.fed();
    stepping_back.tick(LATER);
    stepping_back.frame(&net.frames[0].frame());
    assert_eq!(told(stepping_back), 0);
}

#[test]
fn a_sinc_node_s_finding_is_told_with_its_name() {
    let (mut net, request) = (Net::line(TREES), fetch_add(0, 1, 1, 5));
    net.sinc("a s", &request).sinc("s t z", &request.gets(3));
    let mut fabric = net.fed();
    fabric.tick(LATER);
    let told = Vec::from_iter(fabric.confirm().into_iter().map(|it| (it.rule, it.node)));
    assert_eq!((told, fabric.counts().sinc), (vec![(AtomicOrder, Some("s".into()))], 3));
}

/// Frames of a capture without a topology, with the switch's own directions.
type Seen = Vec<(Direction, Vec<u8>)>;

fn answered(old: i64) -> Seen {
    let (request, bytes) = (fetch_add(0, 1, 1, 5), |packet: &Pkt| packet.frame().bytes);
    vec![(Direction::In, bytes(&request)), (Direction::Out, bytes(&request.gets(old)))]
}

fn other(frame: Vec<u8>) -> Seen {
    vec![(Direction::In, frame)]
}

/// A tagged packet between hosts that use no SINC.
fn aside(flags: u8) -> Vec<u8> {
    tagged(flags, 0, &datagram(["10.1.0.1", "10.1.0.2"], 9, b"data"))
}

/// `meanwhile` is called after each frame.
fn judged(seen: &[Seen], mut meanwhile: impl FnMut(&mut Judges<'_>, i64)) -> Report {
    let mut lab = Lab::new("");
    (lab.setup.capture.view, lab.setup.capture.all_ports) = (Some(View::Switch), true);
    let copy = lab.options.clone();
    let mut judges = Judges::new(&lab.profile, &lab.setup, &mut lab.options, &copy);
    for ((direction, bytes), time) in seen.concat().into_iter().zip((START..).step_by(MS as usize))
    {
        judges.frame(&Frame { direction, ..Frame::ethernet(time, &bytes) });
        meanwhile(&mut judges, time);
    }
    judges.finish(&lab.evidence)
}

/// As a file is read, and live.
fn both_ways(seen: &[Seen]) -> [Report; 2] {
    [judged(seen, |_, _| {}), judged(seen, |judges, time| judges.tick(time + 1))]
}

#[test]
fn tags_beside_sinc_are_judged_too() {
    let with_tag = |flags| both_ways(&[answered(0), other(aside(flags))]);
    for report in with_tag(0) {
        report.passes();
        let verdicts = [AtomicOrder, CcmFormat].map(|rule| report.rule(rule).verdict);
        assert_eq!(verdicts, [RuleVerdict::Pass; 2]);
    }
    with_tag(0x80).iter().for_each(|report| _ = report.fails("ccm.format", "reserved bits"));
    for report in both_ways(&[answered(0)[..1].into(), other(aside(0))]) {
        assert_eq!((report.traffic.sinc_in, report.covers(Lost)), (1, true));
    }
}

#[test]
fn a_capture_without_sinc_is_judged_by_what_it_has() {
    let quoting = report(1, &answered(0)[0].1);
    for (frame, rule) in [(aside(0), CcmFormat), (md(&[1], 7), IntType), (quoting, ReportHeader)] {
        for report in both_ways(&[other(packet(2)), other(frame)]) {
            report.passes();
            assert_eq!((report.traffic.frames_in, report.rule(rule).checked), (2, 1));
            assert!(!report.covers(Lost));
        }
    }
}

#[test]
fn sinc_behind_a_tag_is_not_passed_for_its_tag_alone() {
    for report in both_ways(&[other(tagged(0, 0, &answered(0)[0].1))]) {
        report.is_inconclusive("1 packet had SINC behind a C-tag or INT");
    }
}

#[test]
fn a_chance_datagram_to_a_port_of_the_fabric_is_only_other_traffic() {
    for frame in [udp(62001, &[&[1, 9, 4, 17], &[0; 12]]), carrying(1, &[0x20; 3].repeat(4))] {
        for report in both_ways(&[other(frame)]) {
            report.is_inconclusive("the input has no SINC on UDP port 62000");
        }
    }
}

#[test]
fn both_judges_tell_and_count_their_findings() {
    let (mut told, mut counts) = (Vec::new(), None);
    judged(&[answered(3), other(aside(0x80))], |judges, _| {
        if judges.counts().frames == 3 {
            assert_eq!(judges.fabric.as_ref().unwrap().counts().frames, 1);
            judges.tick(LATER);
            told.extend(judges.confirm().iter().map(|finding| finding.rule));
            judges.drops(4);
            counts = Some(judges.counts()).map(|it| [it.sinc, it.violations, it.drops]);
        }
    });
    assert_eq!((told, counts), (vec![AtomicOrder, CcmFormat], Some([2, 2, 4])));
}

#[test]
fn a_sinc_node_s_violation_is_counted_once_it_is_told() {
    let (mut net, request) = (Net::line(TREES), fetch_add(0, 1, 1, 5));
    net.sinc("a s", &request).sinc("s t z", &request.gets(3));
    let mut fabric = net.fed();
    fabric.tick(2 * START);
    assert_eq!((fabric.confirm().len(), fabric.counts().violations), (1, 1));
}

#[test]
fn nothing_is_told_that_an_unplaced_frame_could_explain() {
    let mut net = Net::line(BASELINE);
    net.at(0, 0, &packet(1)).send(1, "s t z", &packet(1));
    net.report().is_inconclusive("could not be confirmed");
    let mut fabric = net.fed();
    fabric.tick(2 * START);
    assert_eq!(fabric.confirm(), []);
}
