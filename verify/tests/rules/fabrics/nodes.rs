//! The SINC nodes of a fabric, and the sum of their reports.

use super::net::*;
use crate::int_lab::{Edit, stack};
use crate::lab::{MS, Outcome, batch, fetch_add, total, words};
use sinckit_verify::{Level, Limit, Rule::*, RuleVerdict};
use sinckit_wire::Graph;
use sinckit_wire::units::{MILLISECOND, Span};

#[derive(Clone, Copy)]
enum Sum {
    Right,
    Wrong,
    /// Saturated, where the profile wraps.
    Dialect,
    FellBack,
}
use Sum::*;

/// Group 7 has the first batches, at s, and group 8 the second, at t.
fn summing(batches: [&[Sum]; 2]) -> Net {
    let mut net = Net::line(TREES);
    let ways = [(7, "a s", "s t z"), (8, "a s t", "t z")];
    for ((group, there, onward), sums) in ways.into_iter().zip(batches) {
        for (&sum, seq) in sums.iter().zip(1..) {
            let mut sent = batch(100 * i64::from(seq), seq);
            for request in &mut sent {
                request.header.group = group;
                request.body = words(&[1 << 30 | i64::from(request.header.source)]);
                net.sinc(if matches!(sum, FellBack) { "a s t z" } else { there }, request);
            }
            let value = match sum {
                Right => (3 << 30) + 6,
                Wrong => 99,
                Dialect => i32::MAX.into(),
                FellBack => continue,
            };
            net.sinc(onward, &sent[2].result(words(&[value])).after(5));
        }
    }
    net
}

#[test]
fn the_counts_of_all_nodes_are_added() {
    let report = summing([&[Right, FellBack], &[Right, Right, FellBack]]).report();
    report.passes();
    let [sum] = &report.operations[..] else { panic!("{:?}", report.operations) };
    assert_eq!([sum.executable, sum.performed, sum.fallback], [15, 9, 6]);
    assert_eq!(counts(&report, BatchValue), [3, 0, 0]);
    assert_eq!([report.traffic.frames_in, report.traffic.sinc_in], [37, 37]);
    assert_eq!(report.rule(BatchValue).verdict, RuleVerdict::Pass);
    assert_eq!(counts(&report, TransitUnchanged), [0; 3]);
}

#[test]
fn a_rule_that_several_nodes_break_gets_a_note() {
    let one = summing([&[Right], &[Wrong]]).report();
    assert_eq!(one.fails("batch.value", "group 8").node.as_deref(), Some("t"));
    assert_eq!(one.notes, [""; 0]);
    let both = summing([&[Wrong], &[Wrong]]).report();
    assert_eq!(both.notes, ["batch.value is violated at nodes s and t"]);
}

#[test]
fn a_waiver_counts_at_every_node() {
    let report = summing([&[Wrong], &[Wrong, Wrong]]).waive(BatchValue).report();
    report.passes();
    assert_eq!([report.rule(BatchValue).waived, report.waivers[0].used], [3, 3]);
}

#[test]
fn past_the_limit_only_a_node_s_first_finding_and_the_first_against_the_draft_are_kept() {
    let (must, ours) = (Level::Must, Level::Profile);
    for (at_s, at_t, kept) in [
        (&[Wrong; 3][..], &[Wrong; 2][..], vec![("s", must), ("s", must), ("t", must)]),
        (&[Wrong], &[Wrong; 2], vec![("s", must), ("t", must)]),
        (&[], &[Wrong; 3], vec![("t", must), ("t", must)]),
        (&[Dialect], &[Dialect; 2], vec![("s", ours), ("t", ours)]),
        (&[Dialect], &[Dialect, Wrong], vec![("s", ours), ("t", ours), ("t", must)]),
    ] {
        let mut net = summing([at_s, at_t]);
        net.lab.options.max_findings = 2;
        let findings = net.report().findings;
        let found = findings.iter().map(|it| (it.node.as_deref().unwrap(), it.level));
        assert_eq!(Vec::from_iter(found), kept);
    }
}

#[test]
fn what_a_node_leaves_open_has_its_name_and_what_all_share_is_said_once() {
    let mut net = summing([&[Right], &[Right]]);
    net.lab.drops[0] = 1;
    net.lab.evidence.limits.push(Limit::gap(false, true, "a file is missing".into()));
    let report = net.sinc("a s", &fetch_add(500, 1, 9, 5)).report();
    report.is_inconclusive("s: 1 possible violation could not be confirmed");
    assert_eq!(
        (report.rule(Lost).verdict, report.rule(Lost).unchecked),
        (RuleVerdict::Inconclusive, 1)
    );
    assert_eq!(report.warnings, ["the capture records 1 dropped frame"]);
    assert_eq!(reasons(&report), ["a file is missing"]);
}

#[test]
fn a_node_with_a_link_missing_is_not_judged_and_says_so() {
    let mut net = summing([&[Right], &[Wrong]]);
    net.names[2].clear();
    net.frames.retain(|frame| frame.port != 2);
    let report = net.report();
    report.passes();
    assert_eq!(reasons(&report), ["t serves SINC (4 frames); capture all of its links"]);
}

#[test]
fn a_request_counts_from_its_arrival() {
    let mut net = Net::line(TREES);
    net.link(0).delay = Some(Span(200 * MILLISECOND));
    let request = fetch_add(0, 1, 1, 5);
    net.sinc("a s", &request).sinc("s t z", &request.gets(0).after(200 * MS)).report().passes();
}

#[test]
fn a_result_may_be_flooded_although_one_interface_has_all_links() {
    let flooding = |ways: [[&str; 2]; 3]| {
        let (mut net, request) = (Net::line(TREES), fetch_add(0, 1, 1, 5));
        let graph = Graph::new(&net.lab.setup.topology);
        (net.lab.setup.topology.device, net.lab.setup.capture.all_ports) = (Some("s".into()), true);
        net.names.clear();
        for ([from, to], packet) in
            ways.into_iter().zip([request.clone(), request.gets(0), request.gets(0)])
        {
            let macs = [to, from].map(|name| graph.mac(graph.index(name).unwrap()).0).concat();
            net.at(packet.time, 0, &packet.frame().bytes.raw(0, &macs));
        }
        net.report()
    };
    flooding([["a", "s"], ["s", "t"], ["s", "a"]]).passes();
    flooding([["a", "s"], ["s", "t"], ["s", "t"]]).fails("sinc.spurious", "");
}

#[test]
fn sinc_is_judged_without_the_tag_or_the_int_that_the_fabric_put_in() {
    let int = |shim: [u8; 4], rest: &[u8]| [&shim[..], &stack(&[9], 7), rest].concat();
    let request = fetch_add(0, 1, 1, 5).with(|it| it.ends.src_port = 5000);
    let v6 = request.with(|it| {
        [it.ends.src, it.ends.dst] = A_TO_Z_V6.map(|address| address.parse().unwrap());
    });
    let (bytes, v6_bytes) = (request.frame().bytes, v6.frame().bytes);
    let optioned = request.over("ip, tag, udp");
    let in_ip = request.over("ip");
    let ip_payload = &in_ip.frame().bytes[34..];
    for (case, (input, request)) in [
        (datagram(A_TO_Z, 33122, &int([0x18, 5, 0, 253], ip_payload)).raw(40, &[0, 0]), &in_ip),
        (tagged(0, 0, &bytes), &request),
        (optioned.frame().bytes, &optioned),
        (datagram(A_TO_Z, 33122, &int([0x14, 5, 0xF2, 0x30], &bytes[42..])), &request),
        (datagram(A_TO_Z, 33122, &int([0x18, 5, 0, 17], &bytes[34..])).raw(40, &[0, 0]), &request),
        (datagram(A_TO_Z_V6, 33122, &int([0x18, 5, 0, 17], &v6_bytes[54..])).raw(60, &[0, 0]), &v6),
    ]
    .into_iter()
    .enumerate()
    {
        for (old, violations) in [(0, 0), (3, 1)] {
            let mut net = Net::line(TREES);
            net.lab.setup.topology.device = Some("s".into());
            let report = net.send(0, "a s", &input).sinc("s t", &request.gets(old)).report();
            assert_eq!(counts(&report, AtomicOrder), [1, violations, 0], "{case}");
            let of_sinc = report.findings.iter().filter(|finding| !finding.rule.is_of_a_fabric());
            assert_eq!(of_sinc.count() as u64, violations, "{case} {:?}", report.findings);
        }
    }
}

#[test]
fn a_tagged_request_that_the_snap_length_cut_is_not_taken_for_a_damaged_one() {
    let mut net = Net::line(TREES);
    let sent = Vec::from_iter(batch(0, 1).iter().map(|it| it.with(|it| it.body = vec![0; 64])));
    net.sinc("a s", &sent[0]).send(1, "a s", &tagged(0, 0, &sent[1].frame().bytes));
    net.sinc("a s", &sent[2]).sinc("s t z", &sent[2].result(vec![0; 64]));
    net.frames.iter_mut().for_each(|frame| frame.bytes.truncate(100));
    net.report().is_inconclusive("s: the snap length cut the data of 1 output");
}

#[test]
fn a_sinc_node_may_use_up_requests_that_carry_int() {
    let (mut net, sent) = (Net::line(TREES), batch(0, 1));
    for request in &sent {
        let payload = [&[0x14, 5, 0xF2, 0x30], &stack(&[9], 7)[..], &request.frame().bytes[42..]];
        net.send(request.time, "a s", &datagram(A_TO_Z, 33122, &payload.concat()));
    }
    net.sinc("s t z", &total(&sent).with(|it| it.ends.src_port = 5000)).report().passes();
}
