//! Bad scenarios and options.

use sinckit_sim::{Options, record};
use sinckit_wire::Profile;

const FABRIC: &str = "fabric: {leaf_spine: {leaves: 2, spines: 2, hosts: 2}}";
const TRAFFIC: &str = "traffic: [flow: {from: h1, to: h2, bytes: 1}]";

#[track_caller]
pub fn assert_refused(scenario: &str, options: &Options, wanted: &str) {
    let error = record(scenario, &Profile::default(), options).map(|_| ()).unwrap_err();
    assert!(error.contains(wanted), "{error}");
}

#[test]
fn a_bad_fabric_is_refused_at_its_line() {
    for (fabric, wanted) in [
        ("{}", ":2: fabric: give one of"),
        ("{fat_tree: {k: 4}, graph: {}}", "give one of"),
        ("{fat_tree: {k: 5}}", "fabric.fat_tree: `k` is even"),
        ("{fat_tree: {k: 40, hosts: 4294967295}}", "hosts; the most is 16384"),
        ("{leaf_spine: {leaves: 2, spines: 0, hosts: 1}}", "a spine if there are two leaves"),
        (
            "{leaf_spine: {leaves: 4294967295, spines: 4294967295, hosts: 4294967295}}",
            "the most is",
        ),
        ("{graph: {switches: [h1], hosts: [h1]}}", "two nodes are called `h1`"),
        ("{graph: {hosts: [h1, h2], links: [[h1, h3]]}}", "graph.links[0]: unknown node `h3`"),
        ("{graph: {hosts: [h1, h2]}}", ":1: traffic[0].flow: there is no path from h1 to h2"),
        ("{fat_tree: {k: 2}, ip: 5}", "fabric.ip: it is 4 or 6"),
        ("{fat_tree: {k: 2}, mtu: 5}", "fabric.mtu: an MTU is from 68"),
        ("{fat_tree: {k: 2}, links: {'x*': {}}}", "no link matches `x*`; one is called"),
        ("{fat_tre: {k: 2}}", "did you mean `fat_tree`?"),
    ] {
        assert_refused(&format!("{TRAFFIC}\nfabric: {fabric}"), &Options::default(), wanted);
    }
}

#[test]
fn bad_traffic_is_refused() {
    for (traffic, wanted) in [
        ("", ":2: traffic: list from 1 to"),
        ("flow: {from: h1, to: leaf1, bytes: 1}", "flow.to: unknown host `leaf1`"),
        ("flow: {from: h1, to: h1, bytes: 1}", "a sender other than the receiver"),
        ("flow: {from: h1, to: h2, bytes: 0}", "flow.bytes: it is above zero"),
        ("incast: {from: h1..h9, to: h1, bytes: 1}", "unknown host `h9`"),
        ("incast: {from: h3..h2, to: h1, bytes: 1}", "no host matches `h3..h2`"),
        ("incast: {to: h1, bytes: 1, rounds: 0}", "rounds: it is above zero"),
        ("all_reduce: {hosts: [h1, h1], bytes: 1}", "two hosts or more"),
        ("all_reduce: {bytes: 1, rounds: 4294967295}", "flows; the most is 16000000"),
        ("all_to_all: {bytes: 1, parallel: 0}", "parallel: it is above zero"),
        ("large_flows: {count: 5, bytes: 1}", "count: it is from 1 to 4"),
        ("large_flows: {count: 1, from: h1, to: h1, bytes: 1}", "no two hosts"),
        ("large_flows: {count: 1, from: [], bytes: 1}", "no two hosts"),
    ] {
        assert_refused(&format!("{FABRIC}\ntraffic: [{traffic}]"), &Options::default(), wanted);
    }
}

#[test]
fn other_bad_keys_are_refused() {
    for (line, wanted) in [
        ("version: 2", "needs a newer sinckit"),
        ("limit: 0s", ":3: limit: it is above zero"),
        ("failures: [at: 1ms]", "either a `link` or a `node`"),
        ("failures: [{node: spine1, at: 1ms, until: 1ms}]", "until: it is later than `at`"),
        ("failures: [link: spine1-leaf1]", "unknown link `spine1-leaf1`"),
        ("capture: {snap: 0}", "capture.snap: a snap length is at least 14"),
        ("setup: {congestion: {queue: 0}}", "setup.congestion.queue"),
        ("setup: {topology: {nodes: {s: {}}}}", "the setup has a `topology` too"),
        ("faults: {leaf1: nonsense}", "faults.leaf1: unknown fault `nonsense`"),
    ] {
        assert_refused(&format!("{FABRIC}\n{TRAFFIC}\n{line}"), &Options::default(), wanted);
    }
}

#[test]
fn a_fault_needs_a_node_that_can_have_it() {
    let scenario = format!("{FABRIC}\n{TRAFFIC}");
    let [of_switch, of_host] = ["cc-moved", "cc-ignored"];
    let with = |node, fault| Options::default().fault(node, fault);
    assert_refused(&scenario, &with("h*", of_switch), "which is for a switch");
    assert_refused(&scenario, &with("leaf1", of_host), "which is for a host");
    assert_refused(&scenario, &with("leaf9", of_switch), "unknown node `leaf9`");
    assert!(record(&scenario, &Profile::default(), &with("*", of_host)).is_ok());
}
