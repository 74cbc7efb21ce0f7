//! Bad keys.

use super::FABRIC;
use crate::refusals::assert_refused;
use sinckit_sim::Options;

#[test]
fn a_bad_entry_is_refused_at_its_key() {
    for (entry, wanted) in [
        ("reduce: {rounds: 0", "reduce.rounds"),
        ("reduce: {rounds: 4000000000", "requests; the most is"),
        ("reduce: {rounds: 1, op: cas", "op: it is sum, min, max or xor"),
        ("reduce: {rounds: 1, op: xor, type: f32", "reduce.type"),
        ("reduce: {rounds: 1, window: 0", "window: it is from 1 to 1024"),
        ("reduce: {rounds: 1, elements: 4294967295", "a link carries only 9000"),
        ("reduce: {rounds: 1, group: 16777216", "group: a Group ID is at most"),
        ("reduce: {rounds: 1, from: [h1, h9]", "from: the sources are other hosts than `to`"),
        ("reduce: {rounds: 1, retry: 0s", "retry: it is at least 1us"),
        ("reduce: {rounds: 1, patience: 0s", "patience: it is above zero"),
        ("reduce: {rounds: 1, silent: {h9: {}}", "silent.h9: it names none of the sources"),
        ("reduce: {rounds: 1, late: {h1: {from: 3, until: 3, by: 1ms}}", "`until` is above `from`"),
        ("erasure: {rounds: 1, parities: 249", "erasure.parities"),
        ("erasure: {rounds: 1, parities: 1, op: sum", "op: it is gf-sum or rs-encode"),
        ("erasure: {rounds: 1, parities: 1, chunk: 0", "chunk: it is from 1"),
        ("sequencer: {requests: 1, window: 2", "window"),
        ("lock: {rounds: 1, keys: 0", "lock.keys"),
        ("lock: {rounds: 1, to: h1, group: 2}, lock: {rounds: 1", "has the Group ID 2 too"),
    ] {
        assert_refused(
            &format!("{FABRIC}traffic: [{entry}, to: h9}}]"),
            &Options::default(),
            wanted,
        );
    }
}

#[test]
fn windows_that_hold_too_much_are_refused() {
    let fabric = FABRIC.replace("}}", "}, mtu: 65535}");
    let traffic = "traffic: [reduce: {rounds: 1, elements: 16000, window: 1024, to: h9}]";
    assert_refused(&format!("{fabric}{traffic}"), &Options::default(), "all windows hold");
}

#[test]
fn bad_nodes_are_refused_at_their_key() {
    for (keys, wanted) in [
        ("sinc: {nodes: {h1: {}}}", "nodes.h1: a SINC node is a switch"),
        ("sinc: {nodes: {spine9: {}}}", "unknown node `spine9`"),
        ("sinc: {nodes: {spine1: {operations: [add]}}}", "operations"),
        ("sinc: {nodes: {spine1: {down: [{from: 2us, until: 1us}]}}}", "later than `from`"),
        ("setup: {groups: {1: {}}}", "the control plane makes the groups"),
    ] {
        let scenario = format!("{FABRIC}{keys}\ntraffic: [lock: {{rounds: 1, to: h9}}]");
        assert_refused(&scenario, &Options::default(), wanted);
    }
}
