//! The names of rules, levels, verdicts and fields, and the rules of each role.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::{Level, Rule, RuleVerdict, Verdict};
use sinckit_wire::Role;

#[test]
fn a_rule_is_read_in_any_case_and_cites_its_source() {
    for (id, level, source, section) in [
        ("sinc.loopback", Level::Should, "draft", "§7"),
        ("transit.lost", Level::Profile, "draft", ""),
        ("ccm.cc-stays", Level::Must, "slides", "Proposal"),
        ("int.stack", Level::Must, "INT 2.1", "§5.8"),
        ("int.v1-reserved", Level::Must, "INT 1.0", "§4.7"),
        ("int.v05-counts", Level::Must, "INT 0.5", "§5.3.4"),
        ("int.v05-tail", Level::Must, "INT 0.5", "§5.3.1"),
        ("report.length", Level::Must, "Telemetry Report 2.0", "§3.3"),
        ("report.old-header", Level::Must, "Telemetry Report 1.0", "§3.2"),
        ("report.instructions", Level::Must, "INT 2.1", "§5.8, §5.9"),
        ("report.source-data", Level::Should, "INT 2.1", "§5.9"),
    ] {
        let rule: Rule = format!(" {} ", id.to_uppercase()).parse().unwrap();
        assert_eq!((&*rule.to_string(), rule.level()), (id, level));
        assert_eq!((rule.source(), rule.section()), (source, section));
    }
    assert_eq!(Rule::Done.summary(), "A result has D=1");
}

#[test]
fn levels_verdicts_and_waivers_are_shown_as_they_are_written() {
    let shown = format!("{} {} {}", Level::Should, Verdict::Inconclusive, RuleVerdict::Waived);
    assert_eq!(shown, "should inconclusive waived");
    let lab = Lab::new("").waiving("rule: batch.value, group: 9, op: sum, type: f16");
    assert_eq!(
        lab.options.waivers.waivers[0].to_string(),
        "batch.value, op sum, type f16, group 9"
    );
}

#[test]
fn each_role_has_its_own_rules() {
    let proxy = "proxy. transit. sinc.unchanged sinc.checksum sinc.lost sinc.spurious";
    let int = "int. report. transit.unchanged";
    for (role, with, without) in [
        (Role::Switch, "sinc. batch. atomic. transit.", "-"),
        (Role::IngressProxy, proxy, "-"),
        (Role::EgressProxy, proxy, "-"),
        (Role::Host, "host.", "-"),
        (Role::Destination, "sinc. batch. atomic.", "batch.timeout"),
        (Role::CcmSwitch, "ccm. transit.unchanged", "ccm.host-follows"),
        (Role::CcmHost, "ccm.format ccm.host-follows", "-"),
        (Role::IntSource, int, "int.sink-"),
        (Role::IntTransit, int, "int.sink-"),
        (Role::IntSink, int, "-"),
    ] {
        let report = Lab::new("").playing(role).judge(&[], &[]);
        for &rule in Rule::ALL {
            let has = |starts: &str| starts.split(' ').any(|start| rule.id().starts_with(start));
            let applies = has(with) && !has(without);
            assert_eq!(
                [rule.applies_to(role), report.covers(rule)],
                [applies; 2],
                "{role:?} {rule}"
            );
            assert_eq!(rule.is_of_a_fabric(), has("ccm. int. report."));
        }
    }
}

#[test]
fn a_changed_address_or_port_is_named_with_both_values() {
    let other = read(5, 2).with(|it| it.ends.dst_port = 9);
    for (change, field, expected, actual) in [
        (|it| it.ends.dst = [10, 0, 9, 8].into(), "ip.dst", "10.0.9.9", "10.0.9.8"),
        (|it| it.ends.dst_port = 10, "udp.dstport", "9", "10"),
        (|it| it.ends.src = [10, 0, 0, 8].into(), "ip.src", "10.0.0.1", "10.0.0.8"),
        (|it| it.ends.src_port = 4000, "udp.srcport", "50001", "4000"),
    ] as [(fn(&mut Pkt), &str, &str, &str); 4]
    {
        let outputs = [read(0, 1).gets(0), other.with(change)];
        let report = Lab::new("").judge(&[read(0, 1), other.clone()], &outputs);
        let words = format!(": {field} is {actual}, expected {expected}");
        let it = report.fails("transit.unchanged", &words);
        let parts = [it.field, it.expected, it.actual].map(Option::unwrap);
        assert_eq!(parts, [field, expected, actual]);
    }
}
