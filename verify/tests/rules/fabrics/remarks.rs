//! Which rules a fabric's report covers, and what it says beside its findings.

use super::net::*;
use crate::ccm_lab::{BESIDE, DEVICE, Run, udp};
use crate::int_lab::{self, Edit, HEADER, md, mx, seen};
use crate::lab::{Lab, MS, Outcome, fetch_add};
use sinckit_verify::{Fabric, Report, Rule::*};
use sinckit_wire::{Role, Setup};

#[test]
fn the_role_and_the_topology_call_for_a_fabric() {
    let links = Net::line("").lab.setup;
    let device = Lab::with_setup("topology: {device: s, nodes: {s: {}}}").setup;
    // For one capture, and for two.
    for (setup, role, is_called) in [
        (&Setup::default(), Role::Switch, [false, false]),
        (&links, Role::Switch, [true, false]),
        (&device, Role::Switch, [true, true]),
        (&device, Role::Destination, [false, false]),
        (&device, Role::Host, [false, false]),
        (&Setup::default(), Role::IntSink, [true, true]),
    ] {
        assert_eq!([false, true].map(|two| Fabric::is_called_for(setup, role, two)), is_called);
    }
}

#[test]
fn a_run_that_tests_nothing_says_why() {
    Net::line("").report().is_inconclusive("the captures have no frames");
    let plain = Net::line("").send(0, "a s t z", &packet(1)).report();
    plain.is_inconclusive("no C-tag, congestion notification, INT or SINC is in the 3 frames");
    assert_eq!(counts(&plain, TransitUnchanged), [0; 3]);
    let dropped = Net::line(BASELINE).send(0, "a s", &packet(1)).report();
    dropped.is_inconclusive("no packet put a rule of the role switch to the test");
}

#[test]
fn sinc_that_no_node_serves_is_judged_as_other_traffic() {
    let report = Net::line("").sinc("a s t z", &fetch_add(0, 1, 1, 5)).report();
    report.passes();
    assert_eq!(counts(&report, TransitUnchanged), [2, 0, 0]);
}

#[test]
fn forwarding_alone_passes_no_role_but_that_of_a_switch() {
    for role in [Role::CcmSwitch, Role::IntSource, Role::IntTransit, Role::IntSink] {
        let mut net = Net::line("");
        net.lab.options.role = role;
        let report = net.sinc("a s t z", &fetch_add(0, 1, 1, 5)).report();
        report.is_inconclusive(&format!("no packet put a rule of the role {}", role.name()));
    }
    let mut baseline = Net::line(BASELINE);
    baseline.lab.options.role = Role::CcmSwitch;
    baseline.send(0, "a s t z", &packet(1)).report().passes();
}

#[test]
fn a_violation_is_a_test_even_if_it_is_waived() {
    let mut net = Net::line(BASELINE);
    let report = net.send(0, "t z", &packet(1)).report();
    report.fails("transit.unchanged", "none like it went in");
    assert_eq!(report.inconclusive, [""; 0]);
    net.waive(TransitUnchanged).report().passes();
    let mut one_each = Net::line(BASELINE);
    one_each.send(0, "t z", &packet(1)).send(1, "s t z", &packet(2));
    assert_eq!(one_each.report().notes, ["transit.unchanged is violated at nodes s and t"]);
}

#[test]
fn a_malformed_notification_alone_is_a_subject_for_a_ccm_switch() {
    let garbled =
        udp((DEVICE, BESIDE, 1), 62001, &[1, 9, 4, 17, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2]);
    Run::switch().sends(0, 1, garbled).breaks(CcmFormat, "of type 9");
}

/// Whether it covers SINC, other traffic, congestion management and INT.
fn covered(report: &Report) -> [bool; 4] {
    [BatchValue, TransitUnchanged, CcmIncast, IntPush].map(|rule| report.covers(rule))
}

#[test]
fn a_report_covers_only_the_mechanisms_that_the_run_uses() {
    let passing = |frame: &[u8]| covered(&Net::line(BASELINE).send(0, "a s t z", frame).report());
    assert_eq!(passing(&packet(1)), [false, true, false, false]);
    assert_eq!(passing(&tagged(0, 0, &packet(1))), [false, true, true, false]);
    let mut served = Net::line(TREES);
    let report = served.sinc("a s", &fetch_add(0, 1, 1, 5)).report();
    assert_eq!(covered(&report), [true, true, false, false]);
}

#[test]
fn a_mechanism_is_covered_whatever_became_of_its_only_charge() {
    let lost = || {
        let mut net = Net::line("");
        net.lab.setup.topology.device = Some("s".into());
        net.send(0, "a s", &md(&[9], 7));
        net
    };
    let mut at_edge = lost();
    at_edge.lab.options.complete = false;
    for (report, rule, expected) in [
        (lost().report(), IntLost, [1, 1, 0]),
        (lost().waive(IntLost).report(), IntLost, [1, 0, 0]),
        (at_edge.report(), IntLost, [0, 0, 1]),
        (lost().send(1, "s t", &int_lab::udp(9, &[b"other"])).report(), IntUnchanged, [1, 1, 0]),
    ] {
        assert_eq!((counts(&report, rule), report.covers(IntPush)), (expected, true));
    }
}

#[test]
fn a_role_is_judged_by_its_own_rules_alone() {
    let mut net = Net::line("");
    net.lab.options.role = Role::CcmHost;
    let report =
        net.send(0, "a s", &tagged(0, 0, &packet(1))).send(1, "s t z", &sized(1, 88)).report();
    report.passes();
    assert_eq!([CcmTagKept, TransitUnchanged].map(|rule| counts(&report, rule)), [[0; 3]; 2]);
    assert_eq!([CcmHostFollows, CcmTagKept].map(|rule| report.covers(rule)), [true, false]);
}

#[test]
fn the_edge_of_one_capture_leaves_a_stranger_unchecked_with_a_warning() {
    let stranger_at = |time| {
        let mut net = Net::line(BASELINE);
        net.lab.options.complete = false;
        net.send(0, "a s t z", &packet(1)).send(time, "t z", &packet(2)).report()
    };
    let early = stranger_at(60 * MS - 1);
    early.passes();
    assert_eq!(saying(&early.warnings, "1 possible violation at the edges of the captures"), 1);
    let inside = stranger_at(60 * MS);
    inside.fails("transit.unchanged", "none like it went in");
    assert_eq!(inside.warnings, [""; 0]);
}

#[test]
fn a_remark_is_made_once_and_at_most_32_of_a_kind() {
    let twice = |numbers: std::ops::Range<u8>| numbers.flat_map(|number| [number; 2]);
    for (different, kept) in [(3, 3), (40, 32)] {
        let loops = Vec::from_iter(twice(1..1 + different).map(|id| md(&[id, 99, id], 5)));
        assert_eq!(saying(&seen(&loops).0.notes, "is twice in a stack"), kept);
        let domain = |number| mx(&[0; 8]).with(HEADER + 6, &[0x70, number]);
        let unknown = Vec::from_iter(twice(0..different).map(domain));
        assert_eq!(saying(&reasons(&seen(&unknown).0), "give the words of domain"), kept);
    }
}
