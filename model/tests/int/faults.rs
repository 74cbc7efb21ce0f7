//! Each fault and each variation shows on some traffic.

use crate::bench::*;
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_wire::Role;
use std::collections::BTreeSet;

const ROLES: [Role; 3] = [Role::IntSource, Role::IntTransit, Role::IntSink];
const DOMAINS: [&str; 7] = [
    "",
    "mode: mx",
    "clone: true",
    "instructions: 0x8001",
    "signal: dscp, watch: [protocol: 6]",
    "version: 1.0, signal: dscp",
    "version: 0.5, signal: dscp",
];

fn traffic(role: Role) -> Frames {
    if role == Role::IntSource {
        return craft(
            "int: {mode: none, count: 5, fields: {udp.checksum: [auto, 0, bad]}},
             int: {mode: none, over: tcp, count: 2, fields: {ip.dsfield.dscp: 10}},
             int: {mode: none, fields: {ip.dsfield.dscp: 0x17}},
             int: {mode: none, ip_length: 1480},
             int: {mode: mx, domain: 0x5453, ds_instruction: 0x8000}",
        );
    }
    let rare = craft(
        "int: {count: 2, fields: {udp.checksum: [0, bad]}}, int: {remaining: 1},
         int: {bitmap: 0x8040}, int: {mode: mx, domain: 0x5453, ds_instruction: 0x8000},
         int: {over: gre, fields: {p4int.shim.g: 0}},
         int: {over: gre, fields: {p4int.shim.next_proto: 4}}",
    );
    [craft_scenario(include_str!("../../../examples/int.yaml")), rare].concat()
}

fn shows(role: Role, inputs: &Frames, behaviour: &Behaviour) -> bool {
    DOMAINS.iter().any(|domain| {
        let mut bench = node(role, domain);
        let correct = bench.run_cut(inputs, 0);
        bench.behaviour = behaviour.clone();
        bench.run_cut(inputs, 0) != correct
    })
}

#[test]
fn each_fault_and_variation_changes_what_leaves_each_role_that_lists_it() {
    let mut hidden = Vec::new();
    for role in ROLES {
        let inputs = traffic(role);
        let faults = (Fault::of(role).iter())
            .map(|one| (one.name, Behaviour { faults: vec![one], ..Behaviour::default() }));
        let variations = Variation::of(role)
            .map(|one| (one.name, Behaviour { variations: vec![one], ..Behaviour::default() }));
        let unseen = faults.chain(variations).filter(|(_, one)| !shows(role, &inputs, one));
        hidden.extend(unseen.map(|(name, _)| (role, name)));
    }
    assert_eq!(hidden, []);
}

#[test]
fn a_name_means_one_fault_among_all_roles() {
    for fault in ROLES.into_iter().flat_map(Fault::of) {
        assert_eq!(Fault::named(fault.name).unwrap().summary, fault.summary);
    }
}

#[test]
fn the_manual_lists_what_the_code_has() {
    let whose = |applies: &dyn Fn(Role) -> bool| {
        let roles = ROLES.into_iter().filter(|&role| applies(role));
        let names: Vec<_> = roles.map(|role| role.name().replace("int-", "")).collect();
        if names.len() == ROLES.len() { "all".into() } else { names.join(", ") }
    };
    let faults = ROLES.into_iter().flat_map(Fault::of).map(|one| {
        let roles = whose(&|role| one.applies_to(role));
        format!("| `{}` | {roles} | {} | `{}` |", one.name, one.summary, one.rules[0])
    });
    let variations = ROLES.into_iter().flat_map(Variation::of).map(|one| {
        format!("| `{}` | {} | {} |", one.name, whose(&|role| one.applies_to(role)), one.summary)
    });
    let manual = include_str!("../../../docs/faults-int.md").lines();
    let rows = manual.filter(|line| line.starts_with("| `")).map(String::from);
    assert_eq!(rows.collect::<BTreeSet<_>>(), faults.chain(variations).collect());
}
