//! The suite raises no false alarm, and misses no fault.

use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_suite::{CaseResult, CaseVerdict, Catalogue, Model, Results, Runner};
use sinckit_verify::Rule;
use sinckit_wire::units::Share;
use sinckit_wire::{Profile, Setup};
use std::sync::LazyLock;

static SUITE: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::built_in().unwrap());

const SMALL: &str = "
sinc:
  {udp_port: 7000, byte_order: little, offset: {from: start, unit: 2}, overflow: saturate,
   operations: {1: {op: sum, type: i64}, 2: {op: cas, type: u64}, 3: {op: fetch-add, type: u64}}}
limits: {elements: 64, sources: 32, carriers: [udp]}";
const HASTY: &str = "
sinc: {rounding: truncate, subnormals: flush, timeout: 400us, slack: 1ms, retain: 20ms}
limits: {elements: 8, sources: 4, batches: 4}";

fn run(profile: &str, setup: &str, behaviour: Behaviour) -> Results {
    let profile = Profile::parse("profile.yaml", profile.as_bytes()).unwrap();
    let setup = Setup::parse("setup.yaml", setup.as_bytes()).unwrap();
    let mut runner = Runner::new(&profile, &setup);
    runner.seed = Some(behaviour.seed).filter(|&seed| seed > 0);
    if behaviour.variations.iter().any(|variation| variation.falls_back) {
        runner.max_fallback = Share(0.5);
    }
    runner.run(SUITE.cases(), &mut Model(behaviour), |_| ()).unwrap()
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
    let each = Variation::all().iter().map(|variation| vec![variation]);
    for variations in [Vec::new(), Variation::all().iter().collect()].into_iter().chain(each) {
        for seed in 0..3 {
            let behaviour = Behaviour { variations: variations.clone(), seed, faults: Vec::new() };
            assert_passes(&run(profile, "", behaviour), least);
        }
    }
}

#[test]
fn legal_switches_pass_under_the_default_profile() {
    let needs_a_limit = SUITE.cases().iter().filter(|case| case.id().starts_with("limit-"));
    passes_on_every_legal_switch("", SUITE.cases().len() - needs_a_limit.count());
}

#[test]
fn legal_switches_pass_with_few_operations() {
    passes_on_every_legal_switch(SMALL, 90);
}

#[test]
fn legal_switches_pass_with_short_timers_and_tight_limits() {
    passes_on_every_legal_switch(HASTY, 130);
}

#[test]
fn cases_move_into_the_lab_s_setup() {
    let one_group = "groups: {77: {sources: [10, 20, 30, 40]}}";
    let roomy = "groups: {1: {sources: [5]}, 8: {registers: [{key: 0, type: u32, value: 9}]}, 9: {}, 10: {}}";
    assert_passes(&run("", one_group, Behaviour::default()), 120);
    assert_passes(&run("", roomy, Behaviour::default()), 135);
}

#[test]
fn every_fault_is_caught_under_one_of_its_rules() {
    let is_caught = |fault: &'static Fault| {
        let results = run("", "", Behaviour { faults: vec![fault], ..Behaviour::default() });
        let names_it = |case: &CaseResult| {
            case.findings.iter().any(|one| fault.rules.contains(&one.rule.id()))
        };
        results.verdict == CaseVerdict::Fail && results.cases.iter().any(names_it)
    };
    let missed: Vec<&str> =
        Fault::all().iter().filter(|fault| !is_caught(fault)).map(|fault| fault.name).collect();
    assert!(missed.is_empty(), "missed: {missed:?}");
}

#[test]
fn every_rule_has_a_case() {
    for rule in Rule::ALL {
        assert!(SUITE.cases().iter().any(|case| case.rules().contains(rule)), "{rule}");
    }
}

#[test]
fn a_device_without_udp_is_inconclusive() {
    let results = run("limits: {carriers: [rocev2]}", "", Behaviour::default());
    assert_eq!(results.count(CaseVerdict::Unsupported), SUITE.cases().len());
    assert_eq!(results.verdict, CaseVerdict::Inconclusive);
}
