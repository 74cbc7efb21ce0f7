//! INT in a whole fabric: correct ones pass, and each fault is laid at the switch that has it.

use crate::ccm::{Dice, verdict, verdict_on};
use crate::{is_one_run, seeds};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use sinckit_model::Fault;
use sinckit_sim::{Options, record};
use sinckit_verify::{Report, Rule, Verdict};
use sinckit_wire::{Profile, Role};
use std::collections::BTreeSet;

const PROFILE: &str = "int: {probe_marker: 0x1122334455667788}
ccm: {high: 20kB, low: 6kB, react: 50us, hold: 100us, release: 60us}";

fn profile() -> Profile {
    Profile::parse("profile", PROFILE.as_bytes()).unwrap()
}

fn run(scenario: &str, options: &Options) -> Report {
    let profile = profile();
    verdict(&record(scenario, &profile, options).expect(scenario), &profile)
}

/// The inside of a setup's `int`.
fn draw_domain(dice: &mut Dice, collector: &str) -> String {
    let kind = dice.pick(&[
        "signal: port",
        "signal: udp, instructions: 0xFF81",
        "signal: dscp, instructions: 0x8001",
        "signal: probe, hops: 1",
        "hops: 2, instructions: 0xFD80",
        "instructions: 0xFF81",
        "clone: true",
        "clone: true, signal: dscp",
        "domain: 0x5453, ds_instruction: 0x8000, instructions: 0xC001",
        "mode: mx",
        "mode: mx, signal: udp, clone: true",
        "mode: mx, domain: 0x5453, ds_instruction: 0x8000",
        "mode: xd",
        "version: 1.0, signal: dscp, instructions: 0xFF01",
        "version: 1.0, signal: probe, hops: 2",
        "version: 0.5, signal: dscp",
    ]);
    let reports =
        dice.pick(&["", "intermediate: true,", "queue: 10kB,", "quote: 2000, drops: false,"]);
    let reports = match dice.below(5) {
        0 => String::new(),
        _ => format!(", reports: {{{reports} collector: \"{collector}\"}}"),
    };
    format!("{kind}, sample: {}{reports}", dice.pick(&["1", "1", "1", "2", "7"]))
}

/// A scenario, and two of its switches: one with hosts, and one further in.
fn draw(seed: u64) -> (String, [&'static str; 2]) {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    let (shape, hosts, link, switches) = match dice.below(4) {
        0 => ("fat_tree: {k: 4}".into(), 16, "edge1-agg1", ["edge1", "agg1"]),
        1 => (
            "graph: {switches: [a, b, c, d, e], hosts: [h1, h2, h3, h4, h5, h6], links: [[a, b], \
             [a, c], [b, d], [c, d], [d, e], [b, c], [h1, a], [h2, a], [h3, b], [h4, d], [h5, e], \
             [h6, e]]}"
                .into(),
            6,
            "a-c",
            ["a", "c"],
        ),
        _ => {
            let [leaves, spines, hosts] = [(); 3].map(|()| 2 + dice.below(2));
            let shape =
                format!("leaf_spine: {{leaves: {leaves}, spines: {spines}, hosts: {hosts}}}");
            (shape, leaves * hosts, "leaf1-spine2", ["leaf1", "spine1"])
        }
    };
    let (ip, collector, bare) =
        [(4, "10.0.0.2", 1068), (6, "fd00::2", 1088)][dice.below(4) as usize / 3];
    let mtu = match dice.below(3) {
        0 => format!(", mtu: {}", bare + 4 * dice.below(24)),
        1 => ", mtu: 1500".into(),
        _ => String::new(),
    };
    let mut int = draw_domain(&mut dice, collector);
    match dice.below(8) {
        0 => int += &format!(", bystanders: [{}]", switches[1]),
        1 => int += &format!(", sinks: [{}]", switches[1]),
        2 => int += &format!(", sources: [{}]", switches[0]),
        3 => int += ", watch: [{dst_port: 9}, {src_port: 49152}]",
        _ => {}
    }
    let queues =
        dice.pick(&["queue: 1MB", "queue: 20kB", "queue: 8kB", "pfc: {xoff: 12kB, xon: 8kB}"]);
    let (at, lasts) = (20 + dice.below(100), 10 + dice.below(200));
    let failures = match dice.below(6) {
        0 => format!("{{link: {link}, at: {at}us, until: {}us}}", at + lasts),
        1 => format!("{{node: {}, at: {at}us}}", switches[1]),
        _ => String::new(),
    };
    let kinds = [
        format!("{{permutation: {{hosts: h1..h{hosts}, bytes: 40kB}}}}"),
        format!("{{incast: {{from: h2..h{}, to: h1, bytes: 50kB}}}}", hosts.min(6)),
        format!("{{flow: {{from: h1, to: h{hosts}, bytes: 150kB}}}}"),
    ];
    let chosen = 1 + dice.below(7);
    let traffic = kinds.into_iter().zip(0..).filter(|(_, bit)| chosen >> bit & 1 == 1);
    let traffic: Vec<String> = traffic.map(|(kind, _)| kind).collect();
    let mode = dice.pick(&["coordinated", "coordinated", "ecmp", "uncoordinated"]);
    let scenario = format!(
        "version: 1\nseed: {seed}\nfabric: {{{shape}, rate: 10Gbps, ip: {ip}{mtu}}}\nsetup: \
         {{congestion: {{mode: {mode}, {queues}, host: {{payload: 1024}}}}, int: {{{int}}}}}\n\
         failures: [{failures}]\ntraffic: [{}]",
        traffic.join(", ")
    );
    (scenario, switches)
}

#[test]
fn every_correct_simulation_passes() {
    let (mut checked, mut failures) = (BTreeSet::new(), Vec::new());
    for seed in seeds(0, 40) {
        let scenario = draw(seed).0;
        let report = run(&scenario, &Options::default());
        checked.extend(report.rules.iter().filter(|rule| rule.checked > 0).map(|rule| rule.id));
        if report.verdict != Verdict::Pass {
            let (first, open) = (report.findings.first(), &report.inconclusive);
            failures.push(format!("{scenario}\n{first:?}\n{open:?}\n"));
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    for rule in [Rule::IntPush, Rule::IntMtu, Rule::IntSinkDiscards, Rule::ReportMissing] {
        assert!(checked.contains(&rule) || is_one_run(), "{rule}");
    }
}

/// These need packets that a simulated host does not send; `int_device` has them.
const BEYOND_HOSTS: [&str; 9] = [
    "dscp-let-in",
    "bad-checksum-mended",
    "padded-with-zeros",
    "gpe-flag-lost",
    "gre-next-as-protocol",
    "geneve-second-option",
    "gre-always-kept",
    "gre-always-removed",
    "gre-unknown-delivered",
];

/// The keys of `fabric` and of `int` under which a fault shows.
const DOMAINS: [(&str, &str); 13] = [
    ("", ""),
    ("", "mode: mx, domain: 0x5453, ds_instruction: 0x8000,"),
    ("", "signal: udp, clone: true,"),
    ("", "hops: 1, instructions: 0x8001,"),
    ("", "hops: 2, instructions: 0x8001,"),
    ("", "version: 1.0, signal: dscp,"),
    ("", "version: 0.5, signal: dscp,"),
    ("", "watch: [src: 10.0.0.3],"),
    ("", "mode: mx,"),
    ("mtu: 1090,", ""),
    ("mtu: 1106,", ""),
    ("ip: 6,", ""),
    ("ip: 6,", "instructions: 0x8001,"),
];

fn faults() -> impl Iterator<Item = (Role, &'static Fault)> {
    let roles = [Role::IntSource, Role::IntTransit, Role::IntSink].into_iter();
    roles.flat_map(|role| Fault::of(role).iter().map(move |fault| (role, fault)))
}

#[test]
fn every_fault_is_laid_at_its_own_switch() {
    let mut problems = Vec::new();
    for (role, fault) in faults().filter(|(_, fault)| !BEYOND_HOSTS.contains(&fault.name)) {
        let node = match role {
            Role::IntSource => "leaf1",
            Role::IntTransit => "spine1",
            _ => "leaf2",
        };
        let is_caught = DOMAINS.iter().any(|(fabric, int)| {
            let scenario = format!(
                "version: 1\nfabric: {{{fabric} leaf_spine: {{leaves: 2, spines: 1, hosts: 2}}}}\n\
                 setup: {{congestion: {{mode: ecmp, host: {{payload: 1024}}}}, int: {{{int} reports: \
                 {{collector: 10.0.0.2}}}}}}\ntraffic: [flow: {{from: h1, to: h3, bytes: 8kB}}]"
            );
            let report = run(&scenario, &Options::default().fault(node, fault.name));
            let wrong = report.findings.iter().find(|it| it.node.as_deref() != Some(node));
            problems.extend(wrong.map(|it| format!("{} at {node}, {int} {it:?}", fault.name)));
            let is_named = |rule: Rule| {
                rule.id() == fault.rules[0]
                    || role == Role::IntSink && fault.rules.contains(&rule.id())
            };
            report.findings.iter().any(|finding| is_named(finding.rule))
        });
        if !is_caught {
            problems.push(format!("{} was missed at {node}", fault.name));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// Whatever a faulty switch does to its neighbours, they stay blameless.
#[test]
fn no_fault_is_laid_at_another_node() {
    let (faults, mut problems) = (faults().collect::<Vec<_>>(), Vec::new());
    for seed in seeds(1000, 20) {
        let ((scenario, switches), (role, fault)) =
            (draw(seed), faults[7 * seed as usize % faults.len()]);
        let node = switches[usize::from(role == Role::IntTransit)];
        let report = run(&scenario, &Options::default().fault(node, fault.name));
        let wrong = report.findings.iter().find(|finding| finding.node.as_deref() != Some(node));
        problems.extend(wrong.map(|it| format!("{} at {node}\n{scenario}\n{it:?}\n", fault.name)));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// The slow spine asks upstream for a flow whose ports it has found behind the shim.
#[test]
fn a_switch_may_read_the_ports_behind_int_that_is_malformed() {
    for (signal, fault) in [("udp", "int-version-0"), ("port", "shim-type-4")] {
        let scenario = format!(
            "fabric: {{leaf_spine: {{leaves: 2, spines: 2, hosts: 1}}, links: {{leaf2-*: {{rate: \
             2Gbps}}}}}}\nsetup: {{int: {{signal: {signal}}}}}\nlimit: 500us\n\
             traffic: [flow: {{from: h1, to: h2, bytes: 200kB}}]"
        );
        let (profile, options) = (profile(), Options::default().fault("leaf1", fault));
        let report = verdict_on(&record(&scenario, &profile, &options).unwrap(), &profile, true);
        let blamed: BTreeSet<_> = report.findings.iter().map(|it| it.node.as_deref()).collect();
        assert_eq!(blamed, [Some("leaf1")].into(), "{fault}: {:?}", report.findings);
        assert!(format!("{:?}", report.not_judged).contains("hides the ports"), "{fault}");
    }
}
