//! What the hosts send, and that they tell right answers from wrong ones.

use super::{FABRIC, assert_freed, crossings, decisions, finished, task};
use crate::{run, run_with};
use sinckit_ops::ElementType;
use sinckit_sim::Decision::{Deleted, GivenUp, Granted};
use sinckit_sim::{Options, record};
use sinckit_wire::Profile;
use sinckit_wire::units::MICROSECOND;

const NO_NODES: &str = "sinc: {nodes: {}}\n";

#[test]
fn every_operation_is_right_on_switches_and_on_the_host() {
    let typed = ElementType::ALL.into_iter().flat_map(|element| {
        ["sum", "min", "max"].map(|op| format!("reduce: {{op: {op}, type: {element}, elements: 5,"))
    });
    let coded =
        ["gf-sum", "rs-encode"].map(|op| format!("erasure: {{op: {op}, parities: 3, chunk: 33,"));
    let batches = typed.chain(coded).chain(["reduce: {op: xor, elements: 3,".into()]);
    let batches =
        batches.flat_map(|it| [true, false].map(|l| format!("{it} loopback: {l}, rounds: 3")));
    let atomics = ["sequencer: {requests: 5".into(), "lock: {rounds: 5, keys: 2, hold: 1us".into()];
    for entry in batches.chain(atomics) {
        for nodes in ["", NO_NODES] {
            let run = finished(&format!("{FABRIC}{nodes}traffic: [{entry}, to: h9}}]"));
            assert_eq!(task(&run).by_host == 0, nodes.is_empty(), "{entry}");
        }
    }
}

#[test]
fn a_vendors_profile_is_followed_even_without_start_and_end() {
    let profile = "sinc: {udp_port: 5000, byte_order: little, offset: {from: start, unit: 3}, \
        operations: {1: {op: sum, type: i32}, 2: {op: cas, type: u32}}}";
    let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
    let traffic = "traffic: [reduce: {to: h9, rounds: 9}, lock: {to: h9, rounds: 3}]";
    let run = record(&format!("{FABRIC}{traffic}"), &profile, &Options::default()).unwrap();
    assert!(run.summary.is_finished() && task(&run).by_host == 0, "{}", run.summary);
}

#[test]
fn a_code_spread_over_a_tree_gives_the_parities_of_one_node() {
    let [spread, whole] = ["gf-sum", "rs-encode"].map(|op| {
        let entry = format!("erasure: {{from: h1..h6, to: h9, rounds: 4, parities: 2, op: {op}}}");
        let run = finished(&format!("{FABRIC}traffic: [{entry}]"));
        let results = crossings(&run).into_iter().filter(|it| it.to == "h9");
        let chunks: Vec<Vec<u8>> = results.map(|it| it.data[4..].to_vec()).collect();
        (task(&run).history[0].nodes.len(), chunks)
    });
    assert_eq!((spread.0, whole.0, whole.1.len()), (3, 1, 8));
    assert_eq!(spread.1, whole.1);
}

#[test]
fn a_source_sends_start_then_a_window_at_its_rate_then_end() {
    let entry =
        "reduce: {from: h1..h4, to: h9, rounds: 30, window: 3, loopback: true, rate: 2Gbps}";
    let run = finished(&format!("{FABRIC}traffic: [{entry}]"));
    let (all, mut open, mut most) = (crossings(&run), 0, 0);
    for crossing in all.iter().filter(|it| it.from == "h1" || it.to == "h1") {
        open += if crossing.header.done { -1 } else { 1 };
        most = open.max(most);
    }
    assert_eq!((open, most), (0, 3));
    let sent: Vec<_> = all.iter().filter(|it| it.from == "h1").collect();
    assert!(sent.iter().map(|it| it.header.seq).eq(0..=31));
    assert_eq!([sent[0].header.op, sent[31].header.op], [0xF000, 0xF100]);
    // 314 bytes, and 24 around them.
    assert_eq!(sent[1..31].windows(2).map(|two| two[1].time - two[0].time).min(), Some(1352));
}

#[test]
fn a_late_source_holds_up_the_batches_from_its_seqnum_on() {
    let late = "late: {h2: {from: 5, until: 6, by: 300us}}";
    let run = finished(&format!("{FABRIC}traffic: [reduce: {{to: h9, rounds: 8, {late}}}]"));
    let results =
        crossings(&run).into_iter().filter(|it| it.to == "h9" && it.time > 300 * MICROSECOND);
    assert_eq!(results.map(|it| it.header.seq).collect::<Vec<_>>(), [5, 6, 7, 8]);
}

#[test]
fn after_a_timeout_the_host_joins_partials_and_contributions() {
    for loopback in [false, true] {
        let run = finished(&format!(
            "{FABRIC}traffic: [reduce: {{to: h9, rounds: 8, loopback: {loopback}, retry: 100ms, \
             late: {{h2: {{from: 7, by: 15ms}}}}}}]"
        ));
        assert_eq!((task(&run).by_host, task(&run).resent), (2, 0));
        assert!(crossings(&run).iter().any(|it| it.to == "h9" && it.header.source > 10_000));
    }
}

#[test]
fn a_silent_source_is_named_and_its_task_torn_down() {
    for (entry, right) in [("reduce: {rounds: 9", 3), ("sequencer: {requests: 9", 7 * 9 + 3)] {
        let run =
            run(&format!("{FABRIC}traffic: [{entry}, to: h9, silent: {{h5: {{from: 4}}}}}}]"));
        assert_eq!(decisions(task(&run)), [Granted, GivenUp, Deleted]);
        assert_eq!(task(&run).history[1].reason.as_deref(), Some("h5 is silent from SeqNum 4"));
        assert_eq!((task(&run).right, task(&run).wrong), (right, 0));
        assert!(crossings(&run).iter().all(|it| it.from != "h5" || it.header.seq < 4));
        assert!(run.summary.is_complete() && !run.summary.is_finished());
        assert_freed(&run);
    }
}

#[test]
fn the_applications_notice_wrong_answers() {
    for (entry, fault) in [
        ("reduce: {rounds: 20", "last-element"),
        ("reduce: {rounds: 20, loopback: true", "answer-unread"),
        ("erasure: {rounds: 5, parities: 2", "gf-polynomial"),
        ("sequencer: {requests: 40", "added-twice"),
        ("lock: {rounds: 20, hold: 5us", "cas-always-swaps"),
    ] {
        let options = Options::default().fault("*", fault);
        let run = run_with(&format!("{FABRIC}traffic: [{entry}, to: h9}}]"), &options);
        assert!(task(&run).wrong > 0 && !run.summary.is_finished(), "{fault}\n{}", run.summary);
        assert!(run.summary.shortfall().unwrap().contains("wrong answer"));
    }
}

#[test]
fn the_same_seed_gives_the_same_frames() {
    let scenario = include_str!("../../../../examples/sim/sinc-registers.yaml");
    let bytes = |seed| {
        let frames = run_with(scenario, &Options::default().seed(seed)).frames.into_iter();
        frames.map(|frame| (frame.time, frame.bytes)).collect::<Vec<_>>()
    };
    assert!(bytes(1) == bytes(1) && bytes(1) != bytes(2));
}
