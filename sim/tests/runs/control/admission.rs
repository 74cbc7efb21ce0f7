//! Which requests get which tree, and why others get none.

use super::{FABRIC, crossings, decisions, finished, sinc, task};
use sinckit_sim::Decision::{Deleted, Granted, Refused};
use sinckit_sim::{Options, record};
use sinckit_wire::Profile;
use std::collections::BTreeSet;

#[test]
fn a_tree_sends_one_packet_up_each_link_for_a_batch() {
    for loopback in [false, true] {
        let entry = format!("reduce: {{from: h1..h8, to: h9, rounds: 20, loopback: {loopback}}}");
        let run = finished(&format!("{FABRIC}traffic: [{entry}]"));
        assert_eq!(decisions(task(&run)), [Granted, Deleted]);
        assert_eq!((task(&run).by_host, task(&run).resent), (0, 0));
        assert_eq!(task(&run).due, if loopback { 160 } else { 20 });
        let all = crossings(&run);
        let batch = all.iter().filter(|it| it.header.seq == 7);
        let lanes: Vec<_> = batch.map(|it| (it.from, it.to)).collect();
        assert_eq!(lanes.len(), lanes.iter().collect::<BTreeSet<_>>().len());
        // Eight hosts, and three links of the spine: both ways, or on to h9.
        assert_eq!(lanes.len(), if loopback { 22 } else { 12 });
    }
}

#[test]
fn sources_under_one_leaf_use_that_leaf_alone() {
    let run = finished(&format!("{FABRIC}traffic: [reduce: {{from: h4..h6, to: h1, rounds: 5}}]"));
    assert_eq!(task(&run).history[0].nodes, ["leaf2"]);
    assert_eq!(run.setup.groups[&1].tree["leaf2"].children, [1, 2, 3].into());
}

#[test]
fn packets_are_led_to_a_node_that_is_off_their_way() {
    let nodes = "sinc: {nodes: {leaf3: {}}}\n";
    for entry in ["reduce: {rounds: 9, loopback: true,", "reduce: {rounds: 9,", "lock: {rounds: 9,"]
    {
        let run = finished(&format!("{FABRIC}{nodes}traffic: [{entry} from: h1..h2, to: h3}}]"));
        assert_eq!(task(&run).history[0].nodes, ["leaf3"]);
        assert_eq!(task(&run).by_host, 0);
    }
}

#[test]
fn a_host_with_two_links_uses_the_one_of_its_tree() {
    let links = "[[h1, a], [h1, b], [h2, a], [h2, b], [h3, a], [a, b]]";
    let run = finished(&format!(
        "fabric: {{graph: {{switches: [a, b], hosts: [h1, h2, h3], links: {links}}}}}
sinc: {{nodes: {{b: {{}}}}}}\ntraffic: [reduce: {{to: h3, rounds: 9}}]"
    ));
    assert_eq!(task(&run).by_host, 0);
}

#[test]
fn each_lack_is_a_refusal_with_its_reason_and_just_enough_is_a_grant() {
    for (lacking, enough, reason) in [
        ("operations: [max]", "operations: [sum]", "no node advertises `sum`"),
        ("slots: 7", "slots: 8", "it needs 8 slots, and no node has more than 7 free"),
        ("elements: 63", "elements: 64", "it has 64 elements, and no node takes more than 63"),
        ("children: 7", "children: 8", "too many children; none takes more than 7"),
        ("down: [{from: 0s}]", "down: [{from: 0s, until: 1us}]", "has stopped computing"),
    ] {
        for loopback in [false, true] {
            let traffic =
                format!("traffic: [reduce: {{to: h9, rounds: 12, loopback: {loopback}}}]");
            let with =
                |offer| format!("{FABRIC}sinc: {{nodes: {{spine*: {{{offer}}}}}}}\n{traffic}");
            let refused = finished(&with(lacking));
            assert_eq!((decisions(task(&refused)), task(&refused).by_host), (vec![Refused], 12));
            assert!(refused.summary.to_string().contains(reason), "{}", refused.summary);
            assert!(refused.setup.groups.is_empty());
            assert_eq!(decisions(task(&finished(&with(enough)))), [Granted, Deleted]);
        }
    }
}

#[test]
fn the_limits_of_the_profile_hold_for_every_node() {
    let scenario = format!("{FABRIC}traffic: [reduce: {{to: h9, rounds: 3}}]");
    for (limits, decision) in [
        ("sources: 7", Refused),
        ("elements: 63", Refused),
        ("batches: 7", Refused),
        ("carriers: [rocev2]", Refused),
        ("sources: 8, elements: 64, batches: 8, carriers: [udp]", Granted),
    ] {
        let profile =
            Profile::parse("profile", format!("limits: {{{limits}}}").as_bytes()).unwrap();
        let run = record(&scenario, &profile, &Options::default()).unwrap();
        assert_eq!(task(&run).history[0].decision, decision, "{limits}");
        assert!(run.summary.is_finished());
    }
}

#[test]
fn what_one_task_holds_the_next_gets_only_after_its_teardown() {
    for (nodes, rate, reason) in
        [("spine1: {slots: 12}", "", "more than 4 free"), ("leaf1: {}", "rate: 6Gbps", "bandwidth")]
    {
        let entry =
            |start| format!("reduce: {{from: h1..h2, to: h9, rounds: 50, start: {start}, {rate}}}");
        let entries = ["0s", "5us", "1ms"].map(entry).join(", ");
        let run = finished(&format!("{FABRIC}sinc: {{nodes: {{{nodes}}}}}\ntraffic: [{entries}]"));
        let first: Vec<_> = sinc(&run).tasks.iter().map(|task| &task.history[0]).collect();
        assert_eq!(
            first.iter().map(|it| it.decision).collect::<Vec<_>>(),
            [Granted, Refused, Granted]
        );
        assert!(first[1].reason.as_ref().unwrap().contains(reason), "{first:?}");
        assert_eq!(sinc(&run).slots.values().map(|it| it.most_reserved).collect::<Vec<_>>(), [8]);
    }
}

#[test]
fn a_second_tree_goes_round_the_links_that_the_first_has_filled() {
    let entry =
        |from| format!("reduce: {{from: {from}, to: h9, rounds: 50, rate: 6Gbps, loopback: true}}");
    let entries = ["[h1, h4]", "[h2, h5]", "[h3, h6]"].map(entry).join(", ");
    let run = finished(&format!("{FABRIC}traffic: [{entries}]"));
    let nodes: Vec<_> =
        sinc(&run).tasks.iter().map(|task| task.history[0].nodes.concat()).collect();
    assert_eq!(nodes, ["spine1", "spine2", ""]);
}

#[test]
fn a_run_that_is_cut_short_shows_what_is_still_reserved() {
    let entry = "reduce: {from: h1..h2, to: h3, rounds: 9000, rate: 1Gbps}";
    let run = crate::run(&format!("{FABRIC}limit: 100us\ntraffic: [{entry}]"));
    assert_eq!((sinc(&run).slots["leaf1"].reserved, sinc(&run).bandwidth), (8, 3_000_000_000));
    assert!(!run.summary.is_finished());
}
