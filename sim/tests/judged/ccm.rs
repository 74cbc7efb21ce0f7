//! The verifier passes every correct simulation, and names each fault and the node that has it.

use crate::{is_one_run, seeds};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sinckit_model::Fault;
use sinckit_sim::{Options, Recording, record};
use sinckit_verify::{Evidence, Fabric, Report, Rule, Verdict};
use sinckit_wire::{Profile, Role, Topology};
use std::collections::BTreeSet;

/// Small figures keep the runs short.
const FIGURES: &str = "high: 20kB, low: 6kB, react: 50us, hold: 100us, release: 60us";

fn profile(ccm: &str) -> Profile {
    Profile::parse("profile", format!("ccm: {{{ccm}}}").as_bytes()).unwrap()
}

pub fn verdict(run: &Recording, profile: &Profile) -> Report {
    verdict_on(run, profile, run.summary.is_complete())
}

pub fn verdict_on(run: &Recording, profile: &Profile, is_complete: bool) -> Report {
    let mut options = sinckit_verify::Options::default();
    options.complete = is_complete;
    let mut fabric = Fabric::new(profile, &run.setup, &options);
    run.interfaces.iter().zip(0..).for_each(|(name, port)| fabric.describe(port, &[name]));
    run.frames.iter().for_each(|frame| fabric.frame(&frame.frame()));
    fabric.finish(&Evidence::default())
}

pub struct Dice(pub ChaCha8Rng);

impl Dice {
    pub fn below(&mut self, end: u32) -> u32 {
        self.0.next_u32() % end
    }

    pub fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.below(choices.len() as u32) as usize]
    }
}

/// A scenario and the `ccm` keys of a profile.
fn draw(seed: u64) -> (String, String) {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    let (shape, hosts, weak) = match dice.below(4) {
        0 => ("fat_tree: {k: 4}".into(), 16, ["edge1-agg1", "agg3-core1", "node: core2"]),
        1 => (
            "graph: {switches: [a, b, c, d, e], hosts: [h1, h2, h3, h4, h5, h6], links: [[a, b], \
             [a, c], [b, d], [c, d], [d, e], [b, c], [h1, a], [h2, a], [h3, b], [h4, d], [h5, e], \
             [h6, e], [h6, d]]}"
                .into(),
            6,
            ["b-d", "a-c", "node: c"],
        ),
        _ => {
            let [leaves, spines, hosts] = [(); 3].map(|()| 2 + dice.below(3));
            let shape =
                format!("leaf_spine: {{leaves: {leaves}, spines: {spines}, hosts: {hosts}}}");
            (shape, leaves * hosts, ["leaf2-spine1", "leaf1-spine2", "node: spine1"])
        }
    };
    let (ip, carrier) = match dice.below(6) {
        0 => (4, "carrier: ipv4-option, kind: ipv4"),
        1 => (6, "carrier: ipv6-option, kind: ipv6"),
        2 => (6, "kind: id"),
        3 => (4, "kind: ipv4"),
        _ => (4, "kind: id"),
    };
    let mode = dice.pick(&["ecmp", "cc", "ar", "uncoordinated"]);
    let mode = if dice.below(4) == 0 { mode } else { "coordinated" };
    let queues = dice.pick(&[
        "queue: 1MB",
        "queue: 40kB",
        "pfc: {xoff: 40kB, xon: 30kB}",
        "pfc: {xoff: 12kB, xon: 8kB}",
        "ecn: {min: 5kB, max: 60kB, percent: 20}",
    ]);
    let (at, lasts) = (20 + dice.below(400), 10 + dice.below(400));
    let failures = match dice.below(6) {
        0 => format!("{{link: {}, at: {at}us, until: {}us}}", weak[1], at + lasts),
        1 => format!("{{{}, at: {at}us}}", weak[2]),
        2 => format!("{{link: h2-*, at: {at}us, until: {}us}}", at + lasts),
        _ => String::new(),
    };
    let kinds = [
        format!("permutation: {{hosts: h1..h{hosts}, bytes: 200kB, spread: 50us}}"),
        format!(
            "incast: {{from: h2..h{}, to: h1, bytes: 120kB, rounds: 2, gap: 70us}}",
            hosts.min(7)
        ),
        "all_to_all: {hosts: h1..h4, bytes: 60kB, start: 100us}".into(),
        format!("large_flows: {{count: 2, from: h1..h2, to: h3..h{hosts}, bytes: 400kB}}"),
        format!("flow: {{from: h1, to: h{hosts}, bytes: 800kB}}"),
        format!("all_reduce: {{hosts: h1..h{}, bytes: 150kB}}", hosts.min(5)),
    ];
    let chosen = 1 + dice.below(63);
    let traffic = kinds.iter().zip(0..).filter(|(_, bit)| chosen >> bit & 1 == 1);
    let traffic: Vec<String> = traffic.map(|(kind, _)| format!("{{{kind}}}")).collect();
    let scenario = format!(
        "version: 1\nseed: {seed}\nfabric: {{{shape}, rate: 10Gbps, delay: {}, ip: {ip}, links: \
         {{{}: {{rate: {}}}}}}}\nsetup: {{congestion: {{mode: {mode}, {queues}}}}}\n\
         failures: [{failures}]\ntraffic: [{}]",
        dice.pick(&["1us", "300ns", "20us"]),
        weak[0],
        dice.pick(&["10Gbps", "2Gbps", "4Gbps"]),
        traffic.join(", "),
    );
    let figures = dice.pick(&[
        FIGURES,
        FIGURES,
        "high: 10kB, low: 9kB, react: 200us, hold: 10us, release: 10us",
        "high: 30kB, low: 3kB, react: 5us, hold: 300us, release: 200us",
        "high: 100kB",
    ]);
    (scenario, format!("{figures}, {carrier}"))
}

#[test]
fn every_correct_simulation_passes() {
    let (mut checked, mut failures) = (BTreeSet::new(), Vec::new());
    // In the last, a flow is moved while its packets are dropped.
    for seed in seeds(0, 16).chain([76]) {
        let (scenario, ccm) = draw(seed);
        let profile = profile(&ccm);
        let run = record(&scenario, &profile, &Options::default()).expect(&scenario);
        let report = verdict(&run, &profile);
        checked.extend(report.rules.iter().filter(|rule| rule.checked > 0).map(|rule| rule.id));
        if report.verdict != Verdict::Pass {
            let (first, open) = (report.findings.first(), &report.inconclusive);
            failures.push(format!("{scenario}\nccm: {ccm}\n{first:?}\n{open:?}\n"));
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    let idle =
        Rule::ALL.iter().filter(|rule| rule.id().starts_with("ccm.") && !checked.contains(rule));
    let idle: Vec<_> = idle.collect();
    assert!(idle.is_empty() || is_one_run(), "{idle:?}");
}

#[test]
fn no_part_of_a_correct_simulation_fails() {
    let mut failures = Vec::new();
    for seed in seeds(2000, 12) {
        let ((scenario, ccm), mut dice) = (draw(seed), Dice(ChaCha8Rng::seed_from_u64(!seed)));
        let profile = profile(&ccm);
        let links = dice.pick(&["*", "*", "h*", "*1*", "*2*"]);
        let mut run =
            record(&scenario, &profile, &Options::default().links(&[links])).expect(&scenario);
        let mut ends = [(); 2].map(|()| dice.below(run.frames.len() as u32 + 1) as usize);
        ends.sort_unstable();
        let flaw = seed % 4;
        match flaw {
            0 => run.frames.truncate(ends[1]),
            1 => run.frames = run.frames[ends[0]..ends[1]].to_vec(),
            2 => {
                let snap = 40 + dice.below(120) as usize;
                run.frames.iter_mut().for_each(|frame| frame.bytes.truncate(snap));
            }
            _ => run.setup.topology = Topology::default(),
        }
        if let Some(finding) = verdict_on(&run, &profile, flaw > 1).findings.first() {
            failures.push(format!("{scenario}\nccm: {ccm}\n{links}, flaw {flaw}\n{finding:?}\n"));
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

/// Slow links inside the fabric, and an incast that ends while its flows go on.
const BUSY: &str = "version: 1
fabric:
  leaf_spine: {leaves: 3, spines: 3, hosts: 3}
  rate: 10Gbps
  links: {leaf3-spine1: {rate: 2Gbps}, leaf1-spine2: {rate: 3Gbps}}
traffic:
  - flow: {from: h1, to: h7, bytes: 900kB, rate: 4Gbps}
  - flow: {from: h1, to: h8, bytes: 600kB, rate: 3Gbps}
  - flow: {from: h2, to: h7, bytes: 600kB, rate: 3Gbps}
  - flow: {from: h3, to: h9, bytes: 600kB, rate: 4Gbps, start: 400us}
  - flow: {from: h4, to: h9, bytes: 600kB, rate: 5Gbps, start: 400us}
  - incast: {from: [h8, h9], to: h7, bytes: 200kB, start: 150us}
";

fn faulty(node: &str, fault: &Fault, seed: u64) -> Report {
    let profile = profile(FIGURES);
    let options = Options::default().seed(seed).fault(node, fault.name);
    // Flows that are seldom marked go on congesting the fabric as CC traffic.
    let marks = ["", "setup: {congestion: {ecn: {min: 400kB, max: 900kB}}}"][seed as usize % 2];
    verdict(&record(&[BUSY, marks].concat(), &profile, &options).unwrap(), &profile)
}

#[test]
fn every_fault_is_laid_at_its_own_node() {
    let mut problems = Vec::new();
    let roles = [(Role::CcmSwitch, &["leaf1", "leaf3", "spine1"][..]), (Role::CcmHost, &["h1"])];
    for (role, nodes) in roles {
        for fault in Fault::of(role) {
            let mut tries = (0..12).flat_map(|seed| nodes.iter().map(move |&node| (seed, node)));
            let is_caught = tries.any(|(seed, node)| {
                let report = faulty(node, fault, seed);
                let wrong = report.findings.iter().find(|finding| {
                    finding.node.as_deref() != Some(node)
                        || !fault.rules.contains(&finding.rule.id())
                });
                problems.extend(
                    wrong.map(|it| format!("{} at {node}, seed {seed}: {it:?}", fault.name)),
                );
                report.findings.iter().any(|finding| finding.rule.id() == fault.rules[0])
            });
            if !is_caught {
                problems.push(format!("{} was missed", fault.name));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// Whatever a faulty node does to its neighbours, they stay blameless.
#[test]
fn no_fault_is_laid_at_another_node() {
    let faults: Vec<_> = [Role::CcmSwitch, Role::CcmHost]
        .into_iter()
        .flat_map(|role| Fault::of(role).iter().map(move |fault| (role, fault)))
        .collect();
    let mut problems = Vec::new();
    for seed in seeds(1000, 12) {
        let ((scenario, ccm), (role, fault)) = (draw(seed), faults[seed as usize % faults.len()]);
        let switches = ["edge1", "agg1", "leaf1", "spine2", "a", "d"];
        let shape = ["fat_tree", "leaf_spine", "graph"].iter().position(|it| scenario.contains(it));
        let switch = switches[2 * shape.unwrap() + seed as usize / faults.len() % 2];
        let node = if role == Role::CcmHost { "h2" } else { switch };
        let (profile, options) = (profile(&ccm), Options::default().fault(node, fault.name));
        let report = verdict(&record(&scenario, &profile, &options).expect(&scenario), &profile);
        let wrong = report.findings.iter().find(|finding| {
            finding.node.as_deref() != Some(node) || !fault.rules.contains(&finding.rule.id())
        });
        problems.extend(
            wrong.map(|it| format!("{} at {node}\n{scenario}\n{ccm}\n{it:?}\n", fault.name)),
        );
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
