//! Coordinated congestion management, around one device.

use crate::ccm_lab::*;
use sinckit_verify::Rule::*;
use sinckit_verify::{RuleVerdict, Verdict};
use sinckit_wire::units::{MICROSECOND, Span};
use sinckit_wire::{CongestionMode, Outage, Role, Topology};

fn once(flow: Flow, port: u32, change: impl FnOnce(&mut Data)) -> Run {
    Run::switch().forwards_with([0, 1], (flow, false, port), change).clone()
}

fn fail_link(run: &mut Run, link: usize, time: i64) -> &mut Run {
    run.setup.topology.links[link].down.push(Outage::new(Span(time * MICROSECOND), None));
    run
}

#[test]
fn a_malformed_tag_is_the_fault_of_who_made_it() {
    once(OUTWARD, 2, |out| out.tag = Some((0x80, 1))).breaks(CcmFormat, "reserved bits");
    let mut run = Run::switch();
    let data = Data { tag: Some((0x80, 2)), ..run.data(INWARD, false, 2) };
    run.gets(0, 1, data.bytes()).sends(1, 0, data.bytes()).keeps(CcmFormat);
}

#[test]
fn a_malformed_notification_is_named() {
    let sending = |body: &[u8]| {
        let bytes = udp((DEVICE, BESIDE, 1), 62001, body);
        once(INWARD, 0, |_| {}).sends(2, 1, bytes).clone()
    };
    sending(&[1, 9, 4, 17, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2]).breaks(CcmFormat, "of type 9");
    sending(&[1, 1, 4]).breaks(CcmFormat, "needs 8 bytes");
}

#[test]
fn the_tag_and_its_cc_indicator_are_kept() {
    once(OUTWARD, 2, |out| out.tag = None).breaks(CcmTagKept, "without its C-tag");
    once(OUTWARD, 2, |out| out.tag = Some((1, 1))).breaks(CcmTagKept, "ccm.tag.cc is 1");
    // Of two packets that differ only in the indicator, the first is dropped.
    let mut run = Run::switch();
    let plain = run.data(INWARD, false, 2);
    let cc = Data { tag: Some((1, 2)), ..plain };
    run.gets(0, 1, plain.bytes()).gets(1, 1, cc.bytes()).sends(2, 0, cc.bytes()).keeps(CcmTagKept);
}

#[test]
fn only_a_switch_with_a_choice_writes_itself_in() {
    once(OUTWARD, 2, |_| {}).forwards(5, INWARD, false, 0).keeps(CcmArIndicator);
    let mut unwritten = once(OUTWARD, 2, |out| out.tag = Some((0, 2)));
    unwritten.breaks(CcmArIndicator, "has 2 paths");
    fail_link(&mut unwritten, 3, 0).keeps(CcmArIndicator);
    once(INWARD, 0, |out| out.tag = Some((0, 1))).breaks(CcmArIndicator, "no choice");
}

#[test]
fn a_cc_notification_goes_to_the_source_of_a_known_flow() {
    let telling = |to, flow| {
        let mut run = once(INWARD, 0, |_| {});
        run.sends(2, 1, notice(CC, [DEVICE, to], flow));
        run.sends(2000, 1, notice(RELEASE, [DEVICE, BESIDE], INWARD)).clone()
    };
    telling(BESIDE, INWARD).keeps(CcmCcTarget);
    telling(NEAR, INWARD).breaks(CcmCcTarget, "ip.dst is 10.0.1.1, expected 10.0.2.1");
    let mut unknown = telling(BESIDE, OUTWARD);
    unknown.breaks(CcmCcTarget, "never entered");
    unknown.options.complete = false;
    unknown.keeps(CcmCcTarget);
}

#[test]
fn an_upstream_ar_goes_to_the_switch_in_the_indicator() {
    let asking =
        |to| once(OUTWARD, 2, |_| {}).sends(9, 1, notice(UPSTREAM, [DEVICE, to], OUTWARD)).clone();
    asking(SPINE).breaks(CcmUpstreamTarget, "does not go to side");
    // A packet with another indicator came in while the notification was being made.
    let mut run = asking(SIDE);
    let other = run.data(OUTWARD, false, 3);
    run.gets(5, 1, other.bytes()).keeps(CcmUpstreamTarget);
}

#[test]
fn cc_traffic_stays_on_its_path() {
    let moved = |first_cc| {
        Run::switch().forwards(0, OUTWARD, first_cc, 2).forwards(99, OUTWARD, true, 3).clone()
    };
    moved(true).breaks(CcmCcStays, "moved from port 2 (to spine1) to port 3 (to spine2)");
    moved(false).keeps(CcmDampening);
    let mut run = moved(true);
    fail_link(&mut run, 2, 50).keeps(CcmCcStays);
}

#[test]
fn cc_traffic_is_named_in_no_upstream_ar() {
    let asking = |time| {
        let mut run = Run::switch();
        run.forwards(0, OUTWARD, false, 2).forwards(time, OUTWARD, true, 2);
        run.sends(time + 9, 1, notice(UPSTREAM, [DEVICE, SIDE], OUTWARD)).clone()
    };
    asking(5000).breaks(CcmCcStays, "names CC traffic");
    asking(100).keeps(CcmCcStays);
}

#[test]
fn an_upstream_ar_is_followed_where_a_path_is_free() {
    let asked = |time, port| {
        let mut run = Run::switch();
        run.forwards(0, OUTWARD, false, 2).gets(
            time,
            2,
            notice(UPSTREAM, [SPINE, DEVICE], OUTWARD),
        );
        run.forwards(time + 500, OUTWARD, false, 2)
            .forwards(time + 1500, OUTWARD, false, port)
            .clone()
    };
    asked(2000, 3).keeps(CcmReroutes);
    asked(2000, 2).breaks(CcmReroutes, "another path was free");
    asked(2000, 2).queues(1900, (BESIDE, FAR, 1), 3, 30).keeps(CcmReroutes);
    asked(500, 2).keeps(CcmReroutes);
}

#[test]
fn a_reroute_is_tried_before_a_mark() {
    let marked = |flow, cc, port| {
        let mut run = Run::switch();
        run.forwards(0, OUTWARD, false, 2);
        run.forwards_with([3000, 3001], (flow, cc, port), |out| out.is_marked = true).clone()
    };
    marked(OUTWARD, false, 2).breaks(CcmRerouteFirst, "sent no upstream AR");
    let asks = notice(UPSTREAM, [DEVICE, SIDE], OUTWARD);
    marked(OUTWARD, false, 2).sends(9, 1, asks).keeps(CcmRerouteFirst);
    marked(OUTWARD, false, 3).keeps(CcmRerouteFirst);
    marked(OUTWARD, true, 2).keeps(CcmRerouteFirst);
    marked(INWARD, false, 0).keeps(CcmRerouteFirst);
}

#[test]
fn a_dropped_packet_hides_no_reroute() {
    let after_drop = |time| {
        let mut run = Run::switch();
        let dropped = run.data(OUTWARD, false, 2);
        run.gets(time, 1, dropped.bytes()).clone()
    };
    let mark = |run: &mut Run| {
        run.forwards_with([3000, 3001], (OUTWARD, false, 3), |out| out.is_marked = true).clone()
    };
    // Both moves come to light only when the drop does.
    let mut run = after_drop(10);
    run.forwards(0, OUTWARD, false, 2).forwards(2900, OUTWARD, false, 3);
    mark(&mut run).forwards(5000, OUTWARD, false, 2).keeps(CcmRerouteFirst);
    // The flow may have begun on the other port.
    mark(after_drop(0).forwards(2900, OUTWARD, false, 3)).keeps(CcmRerouteFirst);
    let mut stayed = after_drop(10);
    mark(stayed.forwards(0, OUTWARD, false, 3)).breaks(CcmRerouteFirst, "had not moved it");
}

#[test]
fn incast_is_notified_and_released() {
    let mut run = Run::switch();
    run.queues(0, INWARD, 0, 30).breaks(CcmIncast, "no CC notification");
    let mut baseline = run.clone();
    baseline.setup.congestion.mode = CongestionMode::Cc;
    baseline.keeps(CcmTagKept);
    run.sends(700, 1, notice(CC, [DEVICE, BESIDE], INWARD)).breaks(CcmIncast, "no release");
    let mut cut = run.clone();
    cut.options.complete = false;
    cut.keeps(CcmIncast);
    run.sends(4000, 1, notice(RELEASE, [DEVICE, BESIDE], INWARD)).keeps(CcmIncast);
    Run::switch().queues(0, INWARD, 0, 12).keeps(CcmTagKept);
}

#[test]
fn a_flow_moves_once_in_hold() {
    let moving = |back| {
        let mut run = Run::switch();
        // The first packet is still queued on the old port when the second leaves on the new one.
        run.forwards(0, (BESIDE, FAR, 1), false, 2).forwards_with(
            [0, 90],
            (OUTWARD, false, 2),
            |_| {},
        );
        run.forwards(10, OUTWARD, false, 3).forwards(back, OUTWARD, false, 2).clone()
    };
    moving(500).breaks(CcmDampening, "within 500us");
    moving(1010).keeps(CcmDampening);
}

/// It is told at 1 ms, released at 4 ms, and sends CC=1 in `window`.
fn host(window: std::ops::Range<i64>) -> Run {
    let (mut run, flow) = (Run::of(Role::CcmHost), (NEAR, FAR, 5000));
    for (time, kind) in [(1000, CC), (4000, RELEASE)] {
        run.gets(time, 0, notice(kind, [SPINE, NEAR], flow));
    }
    for time in (50..7000).step_by(100) {
        let data = run.data(flow, window.contains(&time), 0);
        run.sends(time, 0, data.bytes());
    }
    run
}

#[test]
fn a_host_follows_its_notifications() {
    host(1000..4000).keeps(CcmHostFollows);
    host(2000..5000).keeps(CcmHostFollows);
    host(0..0).breaks(CcmHostFollows, "had its CC notification");
    host(1000..9000).breaks(CcmHostFollows, "had its release");
    let mut early = host(0..4000);
    early.breaks(CcmHostFollows, "has had no CC notification");
    early.options.complete = false;
    early.keeps(CcmHostFollows);
}

#[test]
fn a_rule_that_needs_the_topology_says_so() {
    let mut run = once(OUTWARD, 2, |out| out.tag = Some((0, 2)));
    run.setup.topology = Topology::default();
    let report = run.report();
    assert_eq!(
        (report.verdict, report.rule(CcmArIndicator).verdict),
        (Verdict::Pass, RuleVerdict::Unchecked)
    );
    let [limit] = &report.not_judged[..] else { panic!("{:?}", report.not_judged) };
    assert!(limit.reason.contains("`topology`"));
    assert_eq!(limit.rules, [CcmArIndicator, CcmReroutes, CcmRerouteFirst, CcmIncast]);
}

#[test]
fn too_little_is_no_pass() {
    assert_eq!(Run::switch().report().verdict, Verdict::Inconclusive);
    let mut run = Run::switch();
    let data = run.data(INWARD, false, 2);
    assert_eq!(run.gets(0, 1, data.bytes()).report().verdict, Verdict::Inconclusive);
    let plain = Data { tag: None, ..data }.bytes();
    let report = Run::switch().gets(0, 1, plain.clone()).sends(1, 0, plain).report();
    assert!(report.inconclusive[0].contains("no C-tag"));
}

#[test]
fn other_bytes_are_not_altered() {
    let altered = |at: usize| {
        let mut run = once(OUTWARD, 2, |_| {});
        run.sides[1][0].bytes[at] ^= 1;
        run
    };
    altered(500).breaks(TransitUnchanged, "was altered");
    altered(55).breaks(TransitUnchanged, "none like it went in");
    altered(30).keeps(TransitUnchanged);
}

#[test]
fn another_clock_is_allowed_for() {
    let mut run = once(OUTWARD, 2, |out| out.tag = None);
    run.sides[0][0].time += 5_000_000_000;
    run.options.one_clock = false;
    run.breaks(CcmTagKept, "without its C-tag");
    assert!(run.report().warnings[0].contains("5s behind"));
}

#[test]
fn no_cut_or_flipped_byte_causes_a_panic() {
    let mut run = once(OUTWARD, 2, |_| {});
    run.sends(9, 1, notice(UPSTREAM, [DEVICE, SIDE], OUTWARD));
    for (side, frame, at) in (0..70).flat_map(|at| [(0, 0, at), (1, 0, at), (1, 1, at % 58)]) {
        let (mut flipped, mut cut) = (run.clone(), run.clone());
        flipped.sides[side][frame].bytes[at] ^= 0x42;
        flipped.report();
        cut.sides[side][frame].bytes.truncate(at);
        assert_ne!(cut.report().verdict, Verdict::Fail, "{side} {frame} {at}");
    }
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = include_str!("../../../docs/rules-ccm.md");
    for rule in sinckit_verify::Rule::ALL.iter().filter(|rule| rule.id().starts_with("ccm.")) {
        let row = format!("| `{rule}` | {} | {} |", rule.level(), rule.section());
        assert!(manual.contains(&row.replace("  ", " ")), "{rule}");
    }
}
