//! One INT device between two captures, with each legal variation and each fault.

use sinckit_gen::Scenario;
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_verify::{Options, Report, Verdict, judge};
use sinckit_wire::{FrameBuf, Profile, Recorded, Role, Setup, Source};

const ROLES: [Role; 3] = [Role::IntSource, Role::IntTransit, Role::IntSink];
const DOMAINS: [&str; 9] = [
    "",
    "mode: mx, domain: 0x5453, ds_instruction: 0x8000,",
    "clone: true, signal: udp,",
    "instructions: 0x8001,",
    "signal: dscp, watch: [protocol: 6],",
    "version: 1.0, signal: probe,",
    "version: 0.5, signal: dscp,",
    "mode: mx,",
    "mode: xd,",
];
const FOR_A_SOURCE: &str = "traffic:
  - int: {mode: none, count: 6, fields: {udp.checksum: [auto, 0, bad]}}
  - int: {mode: none, over: tcp, count: 2, fields: {ip.dsfield.dscp: 10}}
  - int: {mode: none, ip: 6}
  - int: {mode: none, fields: {ip.dsfield.dscp: 0x17}}
  - int: {mode: none, ip_length: 1480}
  - int: {mode: none, ip_length: 1490}";
const USUAL: &str = include_str!("../../../examples/int.yaml");
const RARE: &str = "
  - int: {count: 2, fields: {udp.checksum: [0, bad]}}
  - int: {remaining: 1}
  - int: {bitmap: 0x8040}
  - int: {mode: mx, domain: 0x5453, ds_instruction: 0x8000}
  - int: {over: gre, fields: {p4int.shim.g: 0}}
  - int: {mode: none, count: 5}";
const FOR_A_SINK: &str = "
  - int: {over: gre, fields: {p4int.shim.next_proto: 4}}";

struct Lab {
    role: Role,
    profile: Profile,
    inputs: Vec<FrameBuf>,
}

impl Lab {
    fn of(role: Role) -> Self {
        let profile =
            Profile::parse("profile", b"int: {probe_marker: 0x1122334455667788}").unwrap();
        let text = match role {
            Role::IntSource => FOR_A_SOURCE.into(),
            Role::IntTransit => [USUAL, RARE].concat(),
            _ => [USUAL, RARE, FOR_A_SINK].concat(),
        };
        let scenario = Scenario::parse("scenario", text.as_bytes(), &profile).unwrap();
        let (mut source, mut inputs) = (scenario.frames(None), Vec::new());
        while source.advance().unwrap() {
            inputs.push(FrameBuf { port: 0, ..(&source.frame()).into() });
        }
        Self { role, profile, inputs }
    }

    /// Without `is_told`, the verifier has no setup.
    fn run(&self, domain: &str, behaviour: &Behaviour, is_told: bool) -> Report {
        let text =
            format!("int: {{{domain} node_id: 7, mtu: 1500, reports: {{collector: 192.0.2.200}}}}");
        let setup = Setup::parse("setup", text.as_bytes()).unwrap();
        let mut node = sinckit_model::node(self.role, &self.profile, &setup, behaviour).unwrap();
        let mut outputs = Vec::new();
        for input in &self.inputs {
            node.receive(&input.frame(), &mut |frame| outputs.push(FrameBuf::from(frame)));
        }
        let mut options = Options::default();
        (options.role, options.complete, options.one_clock) = (self.role, true, true);
        let setup = if is_told { setup } else { Setup::default() };
        let (inputs, outputs) = (Recorded::new(&self.inputs), Recorded::new(&outputs));
        let Ok(report) = judge(inputs, outputs, &self.profile, &setup, &options);
        report
    }
}

#[test]
fn the_reference_passes_with_any_legal_variation() {
    let mut problems = Vec::new();
    for lab in ROLES.map(Lab::of) {
        let all: Vec<_> = Variation::of(lab.role).collect();
        let singles = all.iter().map(|&one| vec![one]);
        for variations in singles.chain([Vec::new(), all.clone()]) {
            let behaviour = Behaviour { variations, ..Behaviour::default() };
            for (domain, is_told) in DOMAINS.iter().flat_map(|it| [(it, true), (it, false)]) {
                let report = lab.run(domain, &behaviour, is_told);
                if report.verdict != Verdict::Pass {
                    let names: Vec<_> = behaviour.variations.iter().map(|it| it.name).collect();
                    let (first, open) = (report.findings.first(), &report.inconclusive);
                    problems.push(format!("{} {domain} {names:?}: {first:?} {open:?}", lab.role));
                }
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_fault_breaks_its_rule_in_every_role() {
    let mut missed = Vec::new();
    for lab in ROLES.map(Lab::of) {
        for fault in Fault::of(lab.role) {
            let behaviour = Behaviour { faults: vec![fault], ..Behaviour::default() };
            let is_named = |id: &str| {
                id == fault.rules[0] || lab.role == Role::IntSink && fault.rules.contains(&id)
            };
            let mut reports = DOMAINS.iter().map(|domain| lab.run(domain, &behaviour, true));
            if !reports.any(|report| report.findings.iter().any(|it| is_named(it.rule.id()))) {
                missed.push((lab.role, fault.name));
            }
        }
    }
    assert_eq!(missed, []);
}
