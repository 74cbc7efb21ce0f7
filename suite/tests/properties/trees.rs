//! Random trees give the sums of one switch, raise no false alarm, and have each fault found where it is.

use crate::for_each_seed;
use crate::run::{Dice, Run};
use crate::tree_run::Tree;
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_verify::{Rule, Verdict};
use std::collections::BTreeSet;

const EXACT: [&str; 4] = [
    "reduce: {rounds: 12, type: i32, values: random",
    "reduce: {rounds: 12, op: max, type: f16",
    "reduce: {rounds: 12, op: xor",
    "erasure: {task: read, stripes: 12, chunk: 16",
];
const ORDERED: [&str; 3] = [
    "reduce: {rounds: 12, type: f32",
    "reduce: {rounds: 12, type: bf16",
    "sequencer: {requests: 4",
];
const PLACES: [&str; 6] =
    ["", "", "carrier: rocev2,", "carrier: ip,", "tunnel: nsh,", "tunnel: geneve, ip: 6,"];

fn scenario(tree: &Tree, dice: &mut Dice, work: &str, keys: &str) -> String {
    let (place, hosts) = (dice.pick(&PLACES), Vec::from_iter(0..tree.hosts));
    format!("traffic: [{work}, {place} sources: {hosts:?}, {keys}}}]")
}

#[test]
fn a_tree_gives_the_results_of_one_switch_even_where_a_host_is_late() {
    for_each_seed(60, |seed| {
        let dice = &mut Dice::new(seed);
        let mut tree = Tree::random(dice, "");
        let (work, loopback) = (dice.pick(&EXACT), dice.one_in(2));
        let scenario = scenario(&tree, dice, work, &format!("loopback: {loopback}"));
        let alone = Run::of("", &scenario, Vec::new(), 0).outputs;
        let late = format!("{scenario}\nimpair: {{straggler: 5%}}");
        tree.run(&late, None, dice, |_, _| Behaviour::default());
        let hosts = tree.switches..tree.destination();
        let at_hosts = tree.frames.iter().filter(|frame| hosts.contains(&tree.ends(frame)[1]));
        let mut results =
            [tree.results(alone.iter()), tree.results(at_hosts.chain(&tree.delivered))];
        results.iter_mut().for_each(|results| results.sort());
        assert!(!results[0].is_empty() && results[0] == results[1], "run {seed}\n{}", tree.story);
    });
}

#[test]
fn legal_trees_pass_node_by_node_and_as_a_fabric() {
    for_each_seed(60, a_legal_tree_passes);
}

#[test]
fn a_partial_that_is_sent_again_is_no_forward() {
    [747, 2593, 2749, 3013].into_iter().for_each(a_legal_tree_passes);
}

fn a_legal_tree_passes(seed: u64) {
    let dice = &mut Dice::new(seed);
    let profile = dice.pick(&["", "sinc: {overflow: saturate}", "sinc: {rounding: truncate}"]);
    let mut tree = Tree::random(dice, profile);
    let work = dice.pick(&[&EXACT[..], &ORDERED].concat());
    let impair = dice.some(
            2,
            &[
                "loss: 3%",
                "straggler: [{share: 4%}, {share: 2%, delay: 0.2 retain}]",
                "reorder: 20%",
                "duplicate: [{share: 5%}, {share: 20%, delay: 3 timeout}, {share: 20%, delay: 0.3 retain}]",
            ],
        );
    let keys = format!("loopback: {}, impair: {{{impair}}}", dice.one_in(2));
    let (scenario, loss) = (scenario(&tree, dice, work, &keys), dice.one_in(3).then_some(12));
    // The wiring here goes by MACs, and has no room for further frames.
    let fits = |it: &&Variation| !["routed", "flooding", "chatter"].contains(&it.name);
    tree.run(&scenario, loss, dice, |_, dice| {
        let variations = Variation::all().iter().filter(fits).filter(|_| dice.one_in(6)).collect();
        Behaviour { variations, seed, faults: Vec::new() }
    });
    let nodes = (0..tree.switches).chain([tree.destination()]).map(|at| tree.judge_at(at));
    for (report, at) in nodes.zip(0..) {
        let is_fine =
            report.verdict == Verdict::Pass || at == tree.switches && report.findings.is_empty();
        assert!(is_fine, "run {seed}, node {at}\n{}", tree.explain(&report));
    }
    for switch in 0..tree.switches {
        let report = tree.judge_mirror(switch);
        let is_clean = impair.is_empty() && loss.is_none() && keys.contains("loopback: false");
        let is_fine = report.findings.is_empty()
            && (!is_clean || work == ORDERED[2] || report.rule(Rule::BatchValue).checked > 0);
        assert!(is_fine, "run {seed}, mirror of {switch}\n{}", tree.explain(&report));
    }
    if loss.is_none() {
        let report = tree.judge_fabric();
        assert_eq!(report.verdict, Verdict::Pass, "run {seed}\n{}", tree.explain(&report));
    }
}

#[test]
fn a_fault_is_found_at_its_switch_alone_and_under_one_rule() {
    let of_trees = |it: &&Fault| {
        ["tree-", "partial-", "answer-"].iter().any(|start| it.name.starts_with(start))
    };
    // These need what a tree of sound nodes and links never brings a node.
    let shows = |it: &&Fault| !["tree-adopts", "answer-unchecked"].contains(&it.name);
    let others = ["last-element", "stale-slot"].map(|name| Fault::named(name).unwrap());
    let faults: Vec<&Fault> =
        Fault::all().iter().filter(of_trees).filter(shows).chain(others).collect();
    for_each_seed(60, |seed| {
        let dice = &mut Dice::new(seed);
        let mut tree = Tree::random(dice, "");
        let (fault, culprit) =
            (faults[seed as usize % faults.len()], 1 + dice.below(tree.switches - 1));
        let work = if fault.name == "tree-splits-registers" { ORDERED[2] } else { EXACT[0] };
        let mut keys = format!("loopback: {}", fault.name.starts_with("answer-") || dice.one_in(2));
        if fault.name == "partial-on-timeout" {
            let each =
                (0..tree.hosts.min(12)).map(|host| format!("{{source: {host}, round: {host}}}"));
            keys += &format!(", impair: {{loss: [{}]}}", each.collect::<Vec<_>>().join(", "));
        }
        let scenario = scenario(&tree, dice, work, &keys);
        tree.run(&scenario, None, dice, |switch, _| {
            let faults = (switch == culprit).then_some(fault).into_iter().collect();
            Behaviour { faults, ..Behaviour::default() }
        });
        let report = tree.judge_fabric();
        let story = format!("run {seed}, {} at {culprit}\n{}", fault.name, tree.explain(&report));
        let found: BTreeSet<_> =
            report.findings.iter().map(|it| (it.node.clone(), it.rule.id())).collect();
        let is_right = |(node, rule): &(Option<String>, &str)| {
            *node == Some(tree.name(culprit)) && fault.rules.contains(rule)
        };
        assert!(found.len() == 1 && found.iter().all(is_right), "{story}");
    });
}

#[test]
fn a_mirror_of_one_node_passes_the_reference_and_shows_wrong_data() {
    for_each_seed(20, |seed| {
        for fault in [None, Some("last-element"), Some("answer-unread")] {
            let dice = &mut Dice::new(seed);
            let mut tree = Tree::random(dice, "");
            let loopback = fault == Some("answer-unread") || dice.one_in(2);
            let scenario = scenario(&tree, dice, EXACT[0], &format!("loopback: {loopback}"));
            let faults: Vec<_> = fault.iter().map(|name| Fault::named(name).unwrap()).collect();
            let behaviour = Behaviour { faults, ..Behaviour::default() };
            tree.run(&scenario, None, dice, |_, _| behaviour.clone());
            let report = tree.judge_mirror(1 + dice.below(tree.switches - 1));
            let is_right = match fault {
                None => report.verdict == Verdict::Pass,
                Some(_) => report.rule(Rule::BatchValue).violations > 0,
            };
            assert!(is_right, "run {seed}, {fault:?}\n{}", tree.explain(&report));
        }
    });
}
