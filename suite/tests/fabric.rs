//! The CCM and INT cases raise no false alarm, and miss no fault.

use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_suite::{Case, CaseVerdict, Catalogue, Device, Model, Results, Runner, Trial, render};
use sinckit_verify::Rule;
use sinckit_wire::{FrameBuf, Profile, Role, Setup, Topology};
use std::sync::LazyLock;

static SUITE: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::built_in().unwrap());

const CCM: [Role; 2] = [Role::CcmSwitch, Role::CcmHost];
const INT: [Role; 3] = [Role::IntSource, Role::IntTransit, Role::IntSink];
const PROBING: &str = "int: {probe_marker: 0x0123456789ABCDEF}";

fn cases(role: Role) -> Vec<Case> {
    SUITE.cases().iter().filter(|case| case.role() == role).cloned().collect()
}

fn run(cases: &[Case], (profile, setup): (&str, &str), device: &mut dyn Device) -> Results {
    let profile = Profile::parse("profile.yaml", profile.as_bytes()).unwrap();
    let setup = Setup::parse("setup.yaml", setup.as_bytes()).unwrap();
    Runner::new(&profile, &setup).run(cases, device, |_| ()).unwrap()
}

fn assert_passes(role: Role, lab: (&str, &str), behaviour: Behaviour, most_unsupported: usize) {
    let results = run(&cases(role), lab, &mut Model(behaviour));
    let others = results.cases.iter().filter(|case| case.verdict != CaseVerdict::Pass);
    assert!(
        results.verdict == CaseVerdict::Pass && others.clone().count() <= most_unsupported,
        "{lab:?}\n{}{}",
        others.map(render::case).collect::<String>(),
        render::summary(&results)
    );
}

fn assert_faults_are_caught(role: Role, lab: (&str, &str)) {
    let cases = cases(role);
    let is_missed = |&fault: &&'static Fault| {
        let mut model = Model(Behaviour { faults: vec![fault], ..Behaviour::default() });
        !cases.chunks(1).any(|case| {
            let results = run(case, lab, &mut model);
            let mut rules = results.cases[0].findings.iter().map(|finding| finding.rule.id());
            results.verdict == CaseVerdict::Fail && rules.any(|id| fault.rules.contains(&id))
        })
    };
    let missed: Vec<_> = Fault::of(role).iter().filter(is_missed).map(|fault| fault.name).collect();
    assert!(!Fault::of(role).is_empty() && missed.is_empty(), "{role} {lab:?}: {missed:?}");
}

/// The role's usual lab, with other links.
fn lab_at(role: Role, rate: &str) -> String {
    let mut setup = Setup::default();
    setup.topology = Topology::around(role).unwrap();
    let usual = setup.to_yaml();
    assert!(usual.contains("100Mbps"), "{usual}");
    usual.replace("100Mbps", rate)
}

#[test]
fn ccm_nodes_pass_whichever_path_a_flow_hashes_to() {
    for (role, seed) in CCM.into_iter().flat_map(|role| (0..4).map(move |seed| (role, seed))) {
        assert_passes(role, ("", ""), Behaviour { seed, ..Behaviour::default() }, 0);
    }
}

#[test]
fn ccm_nodes_pass_with_every_carrier_and_kind_of_tag() {
    for (ccm, of_other_version) in [
        ("{kind: ipv4}", 0),
        ("{kind: ipv6}", 0),
        ("{carrier: ipv4-option}", 3),
        ("{carrier: ipv6-option, kind: ipv6}", 0),
    ] {
        for role in CCM {
            let profile = format!("ccm: {ccm}");
            assert_passes(role, (&profile, ""), Behaviour::default(), of_other_version);
        }
    }
}

#[test]
fn ccm_nodes_pass_in_other_layouts_and_carriers() {
    let odd = "notification: [type: 2, family: 3, reserved: 3, dstport, proto, srcport, reserved: 8, dst, src]";
    for (ccm, unsupported) in [
        (format!("{{tag: [cc, ar_id: 31], {odd}}}"), 0),
        (format!("{{tag: [cc, ar_id: 31], carrier: ipv4-option, {odd}}}"), 3),
        ("{tag: [ar_id: 23, cc], carrier: ipv6-option}".into(), 0),
        (
            "{tag: [kind: 2, reserved: 5, cc, indicator], kind: ipv6, carrier: ipv6-option}".into(),
            0,
        ),
        ("{tag: [ar_ipv4, reserved: 7, cc], kind: ipv4}".into(), 0),
    ] {
        for role in CCM {
            assert_passes(role, (&format!("ccm: {ccm}"), ""), Behaviour::default(), unsupported);
        }
    }
}

#[test]
fn ccm_cases_pass_and_catch_every_fault_with_every_field_moved() {
    let moved = include_str!("../../examples/profiles/moved.yaml");
    for role in CCM {
        assert_passes(role, (moved, ""), Behaviour::default(), 3);
        assert_faults_are_caught(role, (moved, ""));
    }
}

#[test]
fn every_ccm_fault_is_caught_under_one_of_its_rules() {
    CCM.into_iter().for_each(|role| assert_faults_are_caught(role, ("", "")));
}

#[test]
fn ccm_cases_follow_the_thresholds_the_timers_and_the_links() {
    for (profile, rate) in [
        ("ccm: {high: 30kB, low: 8kB, react: 50us, release: 200us, hold: 100us}", "10Gbps"),
        ("ccm: {high: 40kB, low: 10kB, react: 20ms, release: 5ms, hold: 8ms}", "10Mbps"),
        (include_str!("../../examples/lab/software.yaml"), "100Mbps"),
    ] {
        for role in CCM {
            let setup = lab_at(role, rate);
            assert_passes(role, (profile, &setup), Behaviour::default(), 0);
            assert_faults_are_caught(role, (profile, &setup));
        }
    }
}

/// The reference, with ports that are a hundred times as fast as the setup says.
struct Unshaped;

impl Device for Unshaped {
    fn name(&self) -> String {
        "a switch without shapers".into()
    }

    fn refuses_setup(&self) -> Option<&str> {
        None
    }

    fn run(&mut self, trial: Trial<'_>) -> Result<Vec<FrameBuf>, String> {
        let setup = Setup::parse("", lab_at(trial.role, "10Gbps").as_bytes()).unwrap();
        let mut trial: Trial<'_> = trial;
        trial.setup = &setup;
        Model::default().run(trial)
    }
}

#[test]
fn a_switch_that_is_never_congested_passes_no_case_about_congestion() {
    let results = run(&cases(Role::CcmSwitch), ("", ""), &mut Unshaped);
    let case = |id: &str| results.cases.iter().find(|case| case.id == id).unwrap();
    assert_eq!(results.verdict, CaseVerdict::Inconclusive);
    assert_eq!(case("ccm-switch-reroutes").verdict, CaseVerdict::Pass);
    for id in ["ccm-switch-cc-stays", "ccm-switch-reroute-first", "ccm-switch-incast"] {
        assert!(case(id).reason.as_ref().unwrap().contains("never held 100kB"), "{id}");
    }
}

#[test]
fn a_lab_without_coordination_supports_no_ccm_case() {
    let results = run(&cases(Role::CcmHost), ("", "congestion: {mode: ar}"), &mut Model::default());
    assert_eq!(results.count(CaseVerdict::Unsupported), results.cases.len());
}

#[test]
fn every_legal_int_node_passes() {
    for role in INT {
        assert_passes(role, ("", ""), Behaviour::default(), 1);
        let each = Variation::of(role).map(|variation| vec![variation]);
        for variations in [Vec::new(), Variation::of(role).collect()].into_iter().chain(each) {
            assert_passes(role, (PROBING, ""), Behaviour { variations, ..Behaviour::default() }, 0);
        }
    }
}

#[test]
fn every_int_fault_is_caught_under_one_of_its_rules() {
    INT.into_iter().for_each(|role| assert_faults_are_caught(role, ("", "")));
}

#[test]
fn int_cases_follow_the_code_points_and_the_lab() {
    let profile = "int: {udp_port: 7001, report_port: 7002, dscp: 0x20, dscp_mask: 0x20}";
    let alone =
        "int: {node_id: 77, mtu: 9000, signal: dscp, sample: 2, reports: {collector: 10.9.9.9}}";
    for role in INT {
        assert_passes(role, (profile, alone), Behaviour::default(), 1);
        assert_passes(role, ("", &lab_at(Role::CcmSwitch, "1Gbps")), Behaviour::default(), 1);
    }
}

#[test]
fn every_rule_of_a_device_has_a_case() {
    // A legal node need never meet these: it may push nothing in place of padding, and sends no
    // report of an older version. So no case can demand them, though cases catch their faults.
    let avoidable = [&Rule::IntPadding, &Rule::ReportOldHeader];
    let is_named = |rule: &Rule| SUITE.cases().iter().any(|case| case.rules().contains(rule));
    let lacking = Rule::ALL.iter().filter(|rule| rule.is_of_a_fabric() && !is_named(rule));
    assert_eq!(lacking.collect::<Vec<_>>(), avoidable);
}
