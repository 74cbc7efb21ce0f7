//! Nodes and links that fail under a task.

use super::{FABRIC, assert_freed, crossings, decisions, finished, task};
use crate::run;
use sinckit_sim::Decision::{Deleted, GivenUp, Granted, Rebuilt, Withdrawn};
use sinckit_wire::units::MICROSECOND;
use std::collections::BTreeSet;

const ENTRIES: [&str; 5] = [
    "reduce: {rounds: 300, elements: 4, to: h9, loopback: true}",
    "reduce: {rounds: 300, elements: 4, to: h9}",
    "erasure: {rounds: 150, parities: 2, chunk: 16, window: 4, to: h9, op: rs-encode}",
    "sequencer: {requests: 40, to: h9}",
    "lock: {rounds: 8, keys: 2, hold: 3us, to: h9}",
];

fn on_spines(spine1: &str, spine2: &str) -> String {
    format!("{FABRIC}sinc: {{nodes: {{spine1: {{{spine1}}}, spine2: {{{spine2}}}}}}}\n")
}

#[test]
fn a_broken_tree_is_rebuilt_elsewhere_as_a_new_group() {
    for (offer, failure, reason) in [
        ("", "{node: spine1, at: 120us}", "spine1 failed"),
        ("", "{link: leaf2-spine1, at: 120us}", "the link leaf2-spine1 failed"),
        ("down: [{from: 120us}]", "", "spine1 stopped computing"),
    ] {
        for entry in ENTRIES {
            let nodes = on_spines(offer, "");
            let run = finished(&format!("{nodes}failures: [{failure}]\ntraffic: [{entry}]"));
            assert_eq!(decisions(task(&run)), [Granted, Rebuilt, Deleted]);
            let step = &task(&run).history[1];
            assert_eq!((step.time, step.group), (170 * MICROSECOND, 2));
            assert_eq!((&*step.nodes.concat(), step.reason.as_deref()), ("spine2", Some(reason)));
            assert!(run.setup.groups.keys().eq(&[1, 2]));
        }
    }
}

#[test]
fn a_failure_beside_the_tree_leaves_it_be() {
    let failure = "failures: [{node: spine2, at: 120us}]";
    let run = finished(&format!("{FABRIC}{failure}\ntraffic: [{}]", ENTRIES[0]));
    assert_eq!(decisions(task(&run)), [Granted, Deleted]);
}

#[test]
fn without_another_node_the_host_takes_over_until_one_is_back() {
    for entry in ENTRIES {
        let (nodes, failure) =
            (on_spines("", "slots: 0"), "{node: spine1, at: 100us, until: 190us}");
        let run = finished(&format!("{nodes}failures: [{failure}]\ntraffic: [{entry}]"));
        assert_eq!(decisions(task(&run)), [Granted, Withdrawn, Granted, Deleted], "{entry}");
        assert!(task(&run).by_host > 0);
    }
}

#[test]
fn batches_reach_the_host_before_the_controller_knows_of_the_failure() {
    let run = finished(&format!(
        "{FABRIC}sinc: {{react: 20ms}}\nfailures: [{{node: spine1, at: 20050us}}]\n\
         traffic: [reduce: {{rounds: 100, to: h9, from: h1..h6}}]"
    ));
    assert_eq!(task(&run).history[0].nodes[0], "spine1");
    assert_eq!(decisions(task(&run)), [Granted, Deleted]);
    assert!(task(&run).by_host > 0);
}

#[test]
fn no_ticket_reaches_the_hosts_twice_whenever_the_node_dies() {
    for at in 100..115 {
        let (nodes, failure) = (on_spines("", ""), format!("{{node: spine1, at: {at}us}}"));
        let run = finished(&format!("{nodes}failures: [{failure}]\ntraffic: [{}]", ENTRIES[3]));
        let all = crossings(&run);
        let answers = all.iter().filter(|it| it.to.starts_with('h') && it.header.done);
        let tickets: Vec<_> = answers.filter_map(|it| it.data.get(12..)).collect();
        assert_eq!((tickets.len(), tickets.iter().collect::<BTreeSet<_>>().len()), (320, 320));
    }
}

#[test]
fn what_full_queues_drop_is_sent_again() {
    for entry in ENTRIES {
        let run = run(&format!(
            "fabric: {{leaf_spine: {{leaves: 3, spines: 1, hosts: 3}}}}\nsinc: {{nodes: {{spine1: {{}}}}}}\n\
             setup: {{congestion: {{mode: ecmp, queue: 2200}}}}\n\
             traffic: [{entry}, all_to_all: {{hosts: h1..h6, bytes: 20kB, start: 50us}}]"
        ));
        let task = task(&run);
        assert!(
            task.resent > 0 && task.right == task.due && task.wrong == 0,
            "{entry}\n{}",
            run.summary
        );
    }
}

#[test]
fn a_task_that_is_cut_off_for_good_gives_up() {
    let run =
        run(&format!("{FABRIC}failures: [{{link: h2-*, at: 90us}}]\ntraffic: [{}]", ENTRIES[0]));
    assert_eq!(decisions(task(&run)), [Granted, Withdrawn, GivenUp]);
    assert!(run.summary.is_complete() && !run.summary.is_finished());
    assert_freed(&run);
}

#[test]
fn a_detour_is_given_up_when_the_short_way_is_back() {
    let (nodes, failure) =
        (on_spines("", "slots: 0"), "{link: leaf1-spine1, at: 0s, until: 100us}");
    let run = finished(&format!("{nodes}failures: [{failure}]\ntraffic: [{}]", ENTRIES[0]));
    assert_eq!(decisions(task(&run)), [Granted, Rebuilt, Deleted]);
    assert_eq!(task(&run).history[1].reason.as_deref(), Some("a shorter path came up"));
}

#[test]
fn registers_leave_a_switch_that_forwards_their_requests() {
    let options = sinckit_sim::Options::default().fault("*", "mostly-fallback");
    for entry in &ENTRIES[3..] {
        let run = crate::run_with(&format!("{FABRIC}traffic: [{entry}]"), &options);
        assert_eq!(decisions(task(&run)), [Granted, Withdrawn]);
        assert!(run.summary.is_finished() && task(&run).by_host > 0, "{}", run.summary);
    }
}
