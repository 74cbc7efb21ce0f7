//! `sinckit test --port` on the reference with each of its faults.

use crate::device::{HOOK, Rig, URGENT, cases, rules};
use sinckit_model::{Behaviour, Fault};
use sinckit_suite::{Case, Catalogue, Model, Runner};
use sinckit_wire::{Profile, Role, Setup};
use std::collections::BTreeSet;

const PROFILE: &str =
    concat!(include_str!("../../examples/lab/software.yaml"), "sinc: {retain: 250ms}");
/// It needs two frames within a microsecond, and a veth pair takes longer over each.
const BEYOND_THE_LAB: &str = "pipeline-hazard";
/// A case may catch a fault in files only by times that are exact to the nanosecond.
const MOST_CASES: usize = 3;

/// The cases that catch it in files. Those that name its rule are the likeliest.
fn catching<'a>(
    suite: &'a Catalogue,
    role: Role,
    fault: &'static Fault,
) -> impl Iterator<Item = &'a Case> {
    let (profile, setup) = (Profile::parse("", PROFILE.as_bytes()).unwrap(), Setup::default());
    let mut model = Model(Behaviour { faults: vec![fault], ..Behaviour::default() });
    let mut cases: Vec<&Case> = suite.cases().iter().filter(|case| case.role() == role).collect();
    cases.sort_by_key(|case| !case.rules().iter().any(|rule| rule.id() == fault.rules[0]));
    cases.into_iter().filter(move |&case| {
        let results =
            Runner::new(&profile, &setup).run(std::slice::from_ref(case), &mut model, |_| ());
        results.unwrap().cases[0].findings.iter().any(|one| fault.rules.contains(&one.rule.id()))
    })
}

/// A fault that several of the roles can have is tried in the first.
fn assert_every_fault_fails(roles: &[Role], names: &[&str]) {
    let Some(rig) = Rig::with_ports(names) else { return };
    let suite = Catalogue::built_in().unwrap();
    rig.lab.write("profile.yaml", PROFILE);
    let ports: String = names.iter().map(|name| format!(" --port {name}")).collect();
    let (mut tried, mut missed) = (BTreeSet::from([BEYOND_THE_LAB]), Vec::new());
    for &role in roles {
        for fault in Fault::of(role).iter().filter(|fault| tried.insert(fault.name)) {
            let flags = format!("{ports} --role {role} --profile profile.yaml");
            let _switch = rig.hooked_switch(&format!("{flags} --fault {}", fault.name));
            let mut story = format!("{} of the {role}:\n", fault.name);
            let is_caught = catching(&suite, role, fault).take(MOST_CASES).any(|case| {
                story += &rig.tester.sh(&format!(
                    "rm -f results.json
                    {} sinckit test {flags} --case {} --attempts 50 --no-preflight \
                     --json results.json --before '{HOOK} {{setup}}' --after '{HOOK}' || true",
                    *URGENT,
                    case.id()
                ));
                let results = serde_json::from_str(&rig.lab.read("results.json")).unwrap();
                let mut broken = cases(&results, "fail").into_iter().flat_map(rules);
                broken.any(|rule| fault.rules.contains(&rule))
            });
            missed.extend((!is_caught).then_some(story));
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn every_faulty_device_fails_under_its_rule() {
    for role in [Role::Switch, Role::IngressProxy, Role::EgressProxy, Role::Destination] {
        assert_every_fault_fails(&[role], &["left", "right"]);
    }
}

#[test]
fn every_faulty_ccm_node_fails_under_its_rule() {
    assert_every_fault_fails(&[Role::CcmSwitch], &["near", "side", "spine1", "spine2"]);
    assert_every_fault_fails(&[Role::CcmHost], &["near"]);
}

#[test]
fn every_faulty_int_node_fails_under_its_rule() {
    let roles = [Role::IntTransit, Role::IntSource, Role::IntSink];
    assert_every_fault_fails(&roles, &["left", "right"]);
}
