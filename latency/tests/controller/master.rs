use crate::support::*;
use sinckit_latency::{CostTable, Master, Notification, PortId};

/// The notification of the first port's congestion.
fn congested(ports: &[PortId]) -> (Notification, CostTable) {
    let mut rig = Rig::new(THREE_NODES);
    rig.feed(5, &ports.iter().map(|&port| trail(&[hop(port, SLOW)])).collect::<Vec<_>>());
    (rig.controller.next_notification().unwrap(), rig.controller.costs())
}

fn master(jobs: &str) -> Master {
    Master::new(&cluster(&format!("{THREE_NODES}jobs: {jobs}")))
}

#[test]
fn a_job_gets_the_least_risky_node_that_is_free() {
    let (mut master, (_, costs)) = (master("{}"), congested(&[P1]));
    assert_eq!(["x", "y", "z"].map(|job| master.place(job, 1, &costs).unwrap()), ["b", "c", "a"]);
    let mut refusal = |job, network| master.place(job, network, &costs).unwrap_err();
    assert_eq!(refusal("w", 1), "no node of network 1 has a free slot");
    assert_eq!(refusal("x", 2), "the job `x` is already running");
    assert_eq!(refusal("w", 3), "there is no network 3");
    assert_eq!(master.finish("y").unwrap().node, "c");
    assert_eq!(master.place("w", 1, &costs).unwrap(), "c");
}

#[test]
fn other_jobs_take_turns_whatever_the_latency() {
    let (mut master, (_, costs)) = (master("{}"), congested(&[P1]));
    let nodes =
        [(); 3].map(|()| master.place("x", 2, &costs).ok().and(master.finish("x")).unwrap().node);
    assert_eq!(nodes, ["a", "c", "a"]);
}

#[test]
fn only_affected_jobs_move() {
    let mut master = master("{solver: {node: a}, far: {node: c}, batch: {node: a, network: 2}}");
    let (notification, costs) = congested(&[P1]);
    assert_eq!(master.affected(P1, &costs), ["solver"]);
    assert_eq!(master.affected(UPLINK, &costs), ["far"]);
    let moves: Vec<_> =
        master.notified(&notification, &costs).iter().map(|one| one.to_string()).collect();
    assert_eq!(moves, ["move solver from a (cost 1000) to b (cost 100)"]);
    assert_eq!(master.jobs().map(|job| job.node.as_str()).collect::<Vec<_>>(), ["a", "c", "b"]);
    assert_eq!(master.place("next", 1, &costs).unwrap(), "a");
}

#[test]
fn a_job_stays_where_no_free_node_is_better() {
    let (notification, costs) = congested(&[P1, P2]);
    assert_eq!(master("{x: {node: a}, y: {node: c}}").notified(&notification, &costs), []);
}

#[test]
fn a_job_that_has_just_moved_is_left_in_peace() {
    let (mut master, (first, costs)) = (master("{x: {node: a}}"), congested(&[P1]));
    assert_eq!(master.notified(&first, &costs)[0].to, "b");
    let (mut second, costs) = congested(&[P2]);
    second.time = first.time + 999_999;
    assert_eq!(master.notified(&second, &costs), []);
    second.time += 1;
    assert_eq!(master.notified(&second, &costs)[0].to, "c");
}
