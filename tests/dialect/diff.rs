//! What two profiles disagree on.

use crate::support::assert_has;
use crate::{Folder, SMALL, profile};
use sinckit_dialect::Affects::{self, Behaviour, Results, Support};
use sinckit_dialect::{Comparison, Kind, unclassified_keys};
use sinckit_wire::Profile;

fn found(a: &str, b: &str) -> Vec<(String, Option<Affects>)> {
    let differences = Comparison::of(&profile(a), &profile(b)).differences;
    for difference in &differences {
        assert_eq!(difference.kind == Kind::Meaning, difference.affects.is_some());
    }
    differences.into_iter().map(|it| (it.operation.unwrap_or(it.key), it.affects)).collect()
}

#[test]
fn every_key_of_a_profile_is_classified() {
    assert_eq!(unclassified_keys(&Profile::default()), [""; 0], "add them to dialect/src/keys.rs");
}

#[test]
fn each_difference_is_spelling_or_meaning() {
    for (change, key, affects) in [
        ("sinc: {udp_port: 1}", "sinc.udp_port", None),
        ("sinc: {byte_order: little}", "sinc.byte_order", None),
        ("sinc: {offset: {from: start, unit: 4}}", "sinc.offset", None),
        ("sinc: {offset: {from: start, unit: 32}}", "sinc.offset", Some(Support)),
        ("sinc: {overflow: saturate}", "sinc.overflow", Some(Results)),
        ("sinc: {timeout: 1s}", "sinc.timeout", Some(Behaviour)),
        ("sinc: {repeats: {request: answer}}", "sinc.repeats.request", Some(Behaviour)),
        ("sinc: {operands: {cas: [result, new, expected, key]}}", "sinc.operands.cas", None),
        (
            "sinc: {operands: {fetch-add: [key: 16, addend, result]}}",
            "sinc.operands.fetch-add",
            Some(Support),
        ),
        ("ccm: {tag: [kind: 7, cc, indicator]}", "ccm.tag", None),
        ("ccm: {tag: [ar_id: 31, cc]}", "ccm.tag", Some(Support)),
        (
            "ccm: {notification: [type, proto, srcport, dstport, src: 32, dst: 32]}",
            "ccm.notification",
            Some(Support),
        ),
        ("int: {probe_marker: 7}", "int.probe_marker", Some(Support)),
        ("int: {domains: {}}", "int.domains", Some(Results)),
        ("limits: {sources: 8}", "limits.sources", Some(Support)),
    ] {
        assert_eq!(found("{}", change), [(key.into(), affects)], "{change}");
        assert_eq!(found(change, "{}"), [(key.into(), affects)], "{change}");
    }
}

#[test]
fn what_is_only_written_differently_is_no_difference() {
    assert_eq!(found("name: one\nsinc: {timeout: 1s}", "name: two\nsinc: {timeout: 1000ms}"), []);
    assert_eq!(found("limits: {carriers: [ip, udp]}", "limits: {carriers: [udp, ip]}"), []);
    assert_eq!(found("limits: {carriers: [udp, ip, ethernet, rocev2]}", "{}"), []);
}

#[test]
fn operations_are_compared_by_what_they_do() {
    let a = "sinc: {operations: {1: {op: xor}, 2: {op: start}, 3: {op: end}}}";
    let b = "sinc: {operations: {2: {op: xor}, 1: {op: start}, 3: {op: end}}}";
    assert_eq!(found(a, b), [("xor".into(), None), ("start".into(), None)]);
    let c = "sinc: {operations: {1: {op: xor}, 2: {op: start}, 3: {op: gf-sum}}}";
    assert_eq!(found(a, c), [("sinc.operations".into(), Some(Support))]);
    let yaml = Comparison::of(&profile(a), &profile(c)).to_yaml();
    assert_has(&yaml, &["a:\n  - end\n  b:\n  - gf-sum\n"]);
}

#[test]
fn the_command_prints_yaml_and_fails_only_when_asked() {
    let folder = Folder::with(&[("small.yaml", SMALL), ("port.yaml", "sinc: {udp_port: 9}")]);
    let expected = "a: default\nb: port.yaml\nverdict: spelling\ndifferences:\n\
                    - key: sinc.udp_port\n  kind: spelling\n  a: 62000\n  b: 9\n";
    assert_eq!(folder.run("profile diff default port.yaml --fail-on meaning", 0).out, expected);
    assert_eq!(folder.run("profile diff port.yaml --fail-on spelling", 1).out, expected);
    assert_has(&folder.run("profile diff port.yaml small.yaml", 0).out, &["verdict: meaning"]);
    folder.run("profile diff port.yaml small.yaml --fail-on meaning", 1);
    let same = folder.run("profile diff small.yaml --profile small.yaml --fail-on spelling", 0);
    assert_has(&same.out, &["verdict: same\ndifferences: []"]);
    assert_has(&folder.run("profile diff small.yaml gone.yaml", 2).err, &["cannot read gone.yaml"]);
}
