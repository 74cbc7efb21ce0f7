use crate::support::cluster;
use sinckit_latency::{Cluster, Model};

#[test]
fn a_model_comes_back_from_its_file_exactly() {
    for model in [Model::default(), Model::blank()] {
        assert_eq!(Model::parse("m", model.to_yaml().as_bytes()).unwrap(), model);
    }
}

#[test]
fn a_bad_model_is_refused_with_the_place_and_the_cause() {
    let good = Model::blank().to_yaml();
    for (old, new, message) in [
        ("version: 1", "version: 2", "m.yaml:2: version: version 2 needs a newer sinckit"),
        ("\nbias: 0", "\nbias: .nan", "m.yaml:3: bias: a weight is a number from -100 to 100"),
        ("  latency: [", "  latency: [1e9, ", "m.yaml:5: inputs.latency[0]: a weight is"),
        (
            "  latency: [",
            "  latency: [1, ",
            "m.yaml:5: inputs.latency: it needs 32 weights, and has 33",
        ),
        ("  peak:", "  peek:", "unknown input `peek`; did you mean `peak`?"),
        ("  peak:", "#", "the input `peak` is missing"),
    ] {
        let error = Model::parse("m.yaml", good.replace(old, new).as_bytes()).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    for length in (0..good.len() - 1).rev().step_by(997) {
        assert!(Model::parse("m.yaml", &good.as_bytes()[..length]).is_err(), "cut at {length}");
    }
}

#[test]
fn an_empty_cluster_is_the_default_and_the_example_is_valid() {
    assert_eq!(cluster(""), Cluster::default());
    assert!(cluster(include_str!("../../../examples/latency/cluster.yaml")).has_members());
}

#[test]
fn a_bad_cluster_is_refused_with_the_place_and_the_cause() {
    for (text, message) in [
        ("version: 2", "needs a newer sinckit"),
        ("thresholds: []", "thresholds: list from 1 to 8"),
        ("thresholds: [5us, 5us]", "thresholds: they rise"),
        ("thresholds: [5us, 9x]", "all times or all multiples"),
        ("thresholds: [5]", "needs a unit"),
        ("thresholds: [0us]", "a threshold is above zero"),
        ("thresholds: [1x]", "`1x` is not a multiple above 1"),
        ("latency_unit: 0", "latency_unit: it is at least 1ns"),
        ("horizon: 7us", "horizon: it is at least 8us"),
        ("alarm: {threshold: 5x}", "alarm.threshold: it is one of the `thresholds`"),
        ("alarm: {probability: 0}", "alarm.probability: it is above zero"),
        ("alarm: {queue: 0}", "alarm.queue: it is above zero"),
        ("networks: {1: {cost: 0}}", "networks.1.cost: it is from 1"),
        ("networks: {1: {slots: 0}}", "networks.1.slots: it is above zero"),
        ("networks: {1: {nodes: [node3]}}", "unknown node `node3`"),
        ("networks: {1: {nodes: [node1, node1]}}", "nodes[1]: it is listed twice"),
        ("jobs: {x: {node: node1, network: 4}}", "jobs.x.network: there is no network 4"),
        ("jobs: {x: {node: node1}, y: {node: node1}}", "jobs.y.node: its `slots` in network 1"),
        ("jobs: {x: {node: node2}}\nnetworks: {1: {nodes: [node1]}}", "no virtual machine"),
        ("  node3: {link: 7}", "`7` is not a node ID and an egress port"),
    ] {
        let text = format!("nodes:\n  node1: {{link: 1/1}}\n  node2: {{link: 1/2}}\n{text}");
        let error = Cluster::parse("c.yaml", text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with("c.yaml:4: ") && error.contains(message), "{error}");
    }
}
