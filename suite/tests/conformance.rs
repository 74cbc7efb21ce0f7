//! The suite raises no false alarm, and misses no fault.

use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_suite::{Case, CaseVerdict, Catalogue, Model, Results, Runner};
use sinckit_verify::Rule;
use sinckit_wire::units::Share;
use sinckit_wire::{Carrier, Profile, Role, Setup, TunnelKind};
use std::sync::LazyLock;

/// The cases of SINC.
static SUITE: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let all = Catalogue::built_in().unwrap();
    all.cases().iter().filter(|case| !case.role().is_of_fabric()).cloned().collect()
});

const SMALL: &str = "
sinc:
  {udp_port: 7000, byte_order: little, offset: {from: start, unit: 2}, overflow: saturate,
   operations: {1: {op: sum, type: i64}, 2: {op: cas, type: u64}, 3: {op: fetch-add, type: u64}}}
limits: {elements: 64, sources: 32, carriers: [udp]}";
const MOVED: &str = "
sinc:
  operands: {fetch-add: [result, reserved: 8, addend, key: 24], cas: [new, result, key: 16, expected]}";
const HASTY: &str = "
sinc: {rounding: truncate, subnormals: flush, timeout: 400us, slack: 1ms, retain: 20ms}
limits: {elements: 8, sources: 4, batches: 4}";

struct Lab {
    profile: Profile,
    setup: Setup,
    carrier: Option<Carrier>,
    tunnel: Option<TunnelKind>,
}

impl Lab {
    fn new(profile: &str, setup: &str) -> Self {
        let profile = Profile::parse("profile.yaml", profile.as_bytes()).unwrap();
        let setup = Setup::parse("setup.yaml", setup.as_bytes()).unwrap();
        Self { profile, setup, carrier: None, tunnel: None }
    }

    /// Each case runs in its own role.
    fn run(&self, cases: &[Case], behaviour: Behaviour) -> Results {
        let mut runner = Runner::new(&self.profile, &self.setup);
        (runner.carrier, runner.tunnel) = (self.carrier, self.tunnel);
        runner.seed = Some(behaviour.seed).filter(|&seed| seed > 0);
        if behaviour.variations.iter().any(|variation| variation.falls_back) {
            runner.max_fallback = Share(0.5);
        }
        runner.run(cases, &mut Model(behaviour), |_| ()).unwrap()
    }

    fn run_reference(&self) -> Results {
        self.run(&SUITE, Behaviour::default())
    }
}

fn assert_passes(results: &Results, least: usize) {
    let others = results.cases.iter().filter(|case| case.verdict > CaseVerdict::Pass);
    let others: String = others.map(sinckit_suite::render::case).collect();
    let summary = sinckit_suite::render::summary(results);
    assert!(
        others.is_empty() && results.count(CaseVerdict::Pass) >= least,
        "seed {:?}\n{others}{summary}",
        results.seed
    );
}

fn passes_on_every_legal_switch(profile: &str, least: usize) {
    let lab = Lab::new(profile, "");
    let each = Variation::all().iter().map(|variation| vec![variation]);
    for variations in [Vec::new(), Variation::all().iter().collect()].into_iter().chain(each) {
        for seed in 0..3 {
            let behaviour = Behaviour { variations: variations.clone(), seed, faults: Vec::new() };
            assert_passes(&lab.run(&SUITE, behaviour), least);
        }
    }
}

#[test]
fn legal_switches_pass_under_the_default_profile() {
    let needs_a_limit = SUITE.iter().filter(|case| case.id().starts_with("limit-"));
    passes_on_every_legal_switch("", SUITE.len() - needs_a_limit.count());
}

#[test]
fn legal_switches_pass_with_few_operations() {
    passes_on_every_legal_switch(SMALL, 200);
}

#[test]
fn legal_switches_pass_with_short_timers_and_tight_limits() {
    passes_on_every_legal_switch(HASTY, 330);
}

#[test]
fn legal_switches_pass_with_the_operands_moved() {
    let lab = Lab::new(MOVED, "");
    assert_passes(
        &lab.run(
            &SUITE,
            Behaviour { variations: Variation::all().iter().collect(), ..Behaviour::default() },
        ),
        340,
    );
    let results = lab.run_reference();
    let wide_keys = results.cases.iter().find(|case| case.id == "fetch-add-keys").unwrap();
    assert_eq!(wide_keys.verdict, CaseVerdict::Unsupported);
}

#[test]
fn cases_move_into_the_lab_s_setup() {
    let one_group = "groups: {77: {sources: [10, 20, 30, 40]}}";
    let roomy = "groups: {1: {sources: [5]}, 8: {registers: [{key: 0, type: u32, value: 9}]}, 9: {}, 10: {}}";
    assert_passes(&Lab::new("", one_group).run_reference(), 320);
    assert_passes(&Lab::new("", roomy).run_reference(), 345);
}

#[test]
fn cases_move_to_every_carrier() {
    for carrier in [Carrier::Ip, Carrier::Ethernet, Carrier::Rocev2] {
        let lab = Lab { carrier: Some(carrier), ..Lab::new("", "") };
        assert_passes(&lab.run_reference(), 220);
    }
}

#[test]
fn cases_move_into_every_tunnel() {
    for &tunnel in TunnelKind::ALL {
        let lab = Lab { tunnel: Some(tunnel), ..Lab::new("", "") };
        assert_passes(&lab.run_reference(), 340);
    }
}

#[test]
fn a_device_without_udp_is_tested_on_the_carrier_that_it_has() {
    let results = Lab::new("limits: {carriers: [rocev2], tunnels: []}", "").run_reference();
    assert_passes(&results, 170);
    let verdict = |id: &str| results.cases.iter().find(|case| case.id == id).unwrap().verdict;
    assert_eq!(verdict("sum-i32"), CaseVerdict::Pass);
    for id in ["integrity-udp-checksum", "carrier-ip-batch", "tunnel-nsh-over-rocev2"] {
        assert_eq!(verdict(id), CaseVerdict::Unsupported, "{id}");
    }
}

#[test]
fn every_fault_is_caught_under_one_of_its_rules() {
    assert_faults_are_caught("", |_| true);
}

#[test]
fn faults_of_registers_are_caught_with_the_operands_moved() {
    let is_of_operands = |rule: &&str| rule.starts_with("atomic.") || *rule == "sinc.header";
    assert_faults_are_caught(&MOVED.replace("key: 24", "key"), |fault| {
        fault.rules.iter().any(is_of_operands)
    });
}

fn assert_faults_are_caught(profile: &str, is_tried: impl Fn(&Fault) -> bool) {
    let (lab, mut missed) = (Lab::new(profile, ""), Vec::new());
    for role in [Role::Switch, Role::IngressProxy, Role::EgressProxy, Role::Destination] {
        assert!(!Fault::of(role).is_empty(), "{role}");
        for fault in Fault::of(role).iter().filter(|fault| is_tried(fault)) {
            let catches = |case: &Case| {
                let behaviour = Behaviour { faults: vec![fault], ..Behaviour::default() };
                let results = lab.run(std::slice::from_ref(case), behaviour);
                let mut rules = results.cases[0].findings.iter().map(|finding| finding.rule.id());
                results.verdict == CaseVerdict::Fail && rules.any(|id| fault.rules.contains(&id))
            };
            if !SUITE.iter().filter(|case| case.role() == role).any(catches) {
                missed.push(format!("{} of the {role}", fault.name));
            }
        }
    }
    assert!(missed.is_empty(), "missed: {missed:?}");
}

/// Nothing can be sent to a sender, so only `verify` judges its rules.
#[test]
fn every_rule_of_a_device_has_a_case() {
    for rule in
        Rule::ALL.iter().filter(|rule| !rule.applies_to(Role::Host) && !rule.is_of_a_fabric())
    {
        assert!(SUITE.iter().any(|case| case.rules().contains(rule)), "{rule}");
    }
}
