//! What is judged with how much of a fabric in view, and how soon.

use super::bench::*;
use crate::ccm_lab::*;
use sinckit_verify::Rule::{self, *};
use sinckit_verify::{Evidence, Fabric, Judges, Options, Verdict};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Frame, Profile, Recorded, Role, Setup, Topology};

fn misdirected() -> Vec<u8> {
    notice(CC, [DEVICE, NEAR], INWARD)
}

/// The rules of the findings that are certain at `time`, while the captures go on.
fn certain_at(run: &Run, time: i64) -> Vec<Rule> {
    let profile = Profile::parse("profile", b"ccm: {high: 10kB, low: 4kB}").unwrap();
    let sides = run.sides.each_ref().map(|frames| vec![Recorded::new(frames)]);
    let Ok(mut fabric) = Fabric::read(sides, &[], &profile, &run.setup, &run.options);
    fabric.tick(time * MICROSECOND);
    fabric.confirm().iter().map(|finding| finding.rule).collect()
}

#[test]
fn one_link_shows_a_misdirected_notification() {
    let report = Tap::bare(Role::Switch).sees(0, misdirected()).report();
    assert_eq!(found(&report), [(CcmCcTarget, "")]);
    let report = Tap::on(&["device-side"]).carries(0, ["device", "side"], misdirected()).report();
    assert_eq!(found(&report), [(CcmCcTarget, "device")]);
}

#[test]
fn a_stray_datagram_to_the_port_of_notifications_is_no_congestion_management() {
    let (profile, setup) = (Profile::default(), Setup::default());
    let (mut options, copy) = (Options::default(), Options::default());
    let mut judges = Judges::new(&profile, &setup, &mut options, &copy);
    judges.frame(&Frame::ethernet(0, &junk(DEVICE)));
    let report = judges.finish(&Evidence::default());
    assert_eq!(report.verdict, Verdict::Inconclusive);
    assert!(report.inconclusive[0].contains("no SINC"), "{:?}", report.inconclusive);
}

#[test]
fn such_a_datagram_is_malformed_where_tags_the_role_or_its_sender_make_it_a_notification() {
    let (sound, tag) = (notice(CC, [DEVICE, BESIDE], INWARD), tagged(untagged(INWARD), 0, 0));
    for (role, before, violations) in
        [(Role::Switch, &sound, 0), (Role::Switch, &tag, 1), (Role::CcmSwitch, &sound, 1)]
    {
        let report = Tap::bare(role).sees(0, before.clone()).sees(9, junk(DEVICE)).report();
        assert_eq!(report.rule(CcmFormat).violations, violations, "{role:?}");
    }
    let report = Tap::on(AROUND).carries(0, ["device", "spine1"], junk(DEVICE)).report();
    assert_eq!(found(&report), [(CcmFormat, "device")]);
}

#[test]
fn what_a_tester_sends_puts_no_rule_to_the_test() {
    let mut run = Run::switch();
    run.setup.topology = Topology::default();
    let report = run.gets(0, 1, misdirected()).report();
    assert_eq!((report.verdict, report.rule(CcmFormat).checked), (Verdict::Inconclusive, 0));
}

#[test]
fn paths_are_judged_only_at_a_switch_with_all_its_links() {
    for (links, expected) in [(AROUND, vec![(CcmCcStays, "device")]), (&AROUND[1..], vec![])] {
        let mut tap = Tap::on(links);
        for (number, next) in [(1, "spine1"), (2, "spine2")] {
            let packet = |id| Data { flow: OUTWARD, tag: Some((1, id)), is_marked: false, number };
            let time = 100 * i64::from(number);
            tap.carries(time, ["side", "device"], packet(2).bytes());
            tap.carries(time + 1, ["device", next], packet(1).bytes());
        }
        assert_eq!(found(&tap.report()), expected);
    }
}

#[test]
fn the_report_names_the_rules_that_need_more_links() {
    let cases: [(&[&str], _); 4] = [
        (&["device-side"], [true, true]),
        (&["device-side", "device-near"], [true, false]),
        (&["device-spine1", "spine1-leaf", "device-side"], [false, true]),
        (AROUND, [false, false]),
    ];
    for (links, expected) in cases {
        let packet = tagged(untagged(INWARD), 0, 2);
        let report = Tap::on(links).carries(0, ["side", "device"], packet).report();
        let limits = || report.not_judged.iter().filter(|it| it.reason.contains("all links"));
        let is_named = |rule| limits().any(|limit| limit.rules.contains(&rule));
        assert_eq!([CcmCcStays, CcmHostFollows].map(is_named), expected, "{links:?}");
    }
}

#[test]
fn a_forbidden_move_is_certain_at_once() {
    let mut run = Run::switch();
    run.forwards(0, OUTWARD, true, 2).forwards(100, OUTWARD, true, 3);
    assert_eq!(certain_at(&run, 102), [CcmCcStays]);
}

#[test]
fn what_rests_on_a_queue_is_certain_after_a_second_and_a_tenth() {
    let (mut marking, mut ignoring, mut silent) = (Run::switch(), Run::switch(), Run::switch());
    marking.forwards_with([0, 1], (OUTWARD, false, 2), |out| out.is_marked = true);
    ignoring.forwards(0, OUTWARD, false, 2);
    ignoring.gets(2000, 2, notice(UPSTREAM, [SPINE, DEVICE], OUTWARD));
    ignoring.forwards(4000, OUTWARD, false, 2);
    silent.queues(0, INWARD, 0, 19);
    for (run, rule, time) in
        [(marking, CcmRerouteFirst, 1), (ignoring, CcmReroutes, 4000), (silent, CcmIncast, 1276)]
    {
        assert_eq!(certain_at(&run, time + 1_100_000), []);
        assert_eq!(certain_at(&run, time + 1_100_001), [rule]);
    }
}
