use crate::support::*;
use sinckit_latency::PortId;

#[test]
fn congestion_raises_the_latency_cost_of_sensitive_networks_alone() {
    let mut rig = Rig::new(THREE_NODES);
    rig.feed(10, &[trail(&[hop(P1, SLOW)]), trail(&[hop(P2, IDLE)])]);
    let table = rig.controller.costs();
    let rows = table.rows.iter().map(|row| {
        (row.virtual_link, row.virtual_network, row.physical_link, row.cost, row.latency_cost)
    });
    let expected = [
        (1, 1, P1, 100, 1000),
        (2, 1, P2, 100, 100),
        (3, 1, P3, 100, 100),
        (1, 2, P1, 70, 70),
        (2, 2, P3, 70, 70),
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
    let advice: Vec<_> = table.advice(1).iter().map(|row| row.node.as_str()).collect();
    assert_eq!(advice, ["b", "c", "a"]);
}

#[test]
fn a_risk_costs_less_than_congestion_and_counts_on_the_way_to_a_node() {
    let mut rig = Rig::new(THREE_NODES);
    rig.hold(10, UPLINK, 10_000);
    let costs = rig.latency_costs();
    assert!(costs[..2] == [100, 100] && (200..1000).contains(&costs[2]), "{costs:?}");
}

#[test]
fn without_a_list_the_nodes_are_where_int_ends() {
    let to = |address: &str, ports: &[PortId]| {
        let mut trail = trail(&ports.iter().map(|&port| hop(port, IDLE)).collect::<Vec<_>>());
        trail.dst = address.parse().ok();
        trail
    };
    let mut dropped = to("10.0.0.9", &[PortId { node: 5, port: 5 }]);
    dropped.dropped = true;
    let mut rig = Rig::new("");
    // The first was seen before its last hop.
    rig.feed(1, &[to("10.0.0.1", &[UPLINK]), to("10.0.0.1", &[UPLINK, P1]), dropped]);
    rig.feed(1, &[to("10.0.0.2", &[P2]), to("10.0.0.3", &[P2])]);
    let rows = rig.controller.costs().rows;
    let nodes: Vec<_> = rows.iter().map(|row| (row.node.as_str(), row.physical_link)).collect();
    assert_eq!(nodes, [("1/2", P2), ("10.0.0.1", P1)]);
    assert!(rows.iter().all(|row| row.latency_sensitive && row.virtual_network == 1));
}
