//! Each fault shows on its trigger, and the subtle ones nowhere near it.

use crate::bench::*;
use crate::triggers::trigger;
use sinckit_model::Fault;
use sinckit_wire::Role;
use std::collections::BTreeSet;

fn faults() -> impl Iterator<Item = (Role, &'static Fault)> {
    let roles = Role::ALL.iter().filter(|role| !role.is_of_fabric());
    roles.flat_map(|&role| Fault::of(role).iter().map(move |fault| (role, fault)))
}

#[test]
fn each_fault_changes_the_output_on_its_trigger() {
    for (role, fault) in faults() {
        let (setup, packets) = trigger(fault.name);
        let bench = Bench::with_setup(setup).playing(role);
        assert!(packets.len() <= 300, "{}", fault.name);
        assert_ne!(bench.run(&packets), bench.fault(fault.name).run(&packets), "{}", fault.name);
    }
}

#[test]
fn only_the_gross_faults_show_on_a_little_plain_traffic() {
    let packets = [rounds(2), vec![ticket(1), ticket(2)]].concat();
    let correct = Bench::default().run(&packets);
    let names = Fault::all().iter().map(|fault| fault.name);
    let gross: Vec<&str> =
        names.filter(|name| Bench::default().fault(name).run(&packets) != correct).collect();
    let expected = [
        "plain-bridge",
        "returns-new",
        "mostly-fallback",
        "count-cleared",
        "addend-cleared",
        "stale-checksum",
    ];
    assert_eq!(gross, expected);
}

#[test]
fn faults_give_the_values_that_their_summaries_promise() {
    let expected: [(&str, &[u32]); 14] = [
        ("carry-16", &[0]),
        ("wrong-overflow", &[0x7fff_ffff]),
        ("byte-swapped", &[0]),
        ("unsigned-compare", &[1]),
        ("float-compare-bits", &[0xbf80_0000]),
        ("max-from-zero", &[0]),
        ("short-mantissa", &[0x4000_0000]),
        ("floats-truncated", &[0x3f80_0000]),
        ("infinity-clamped", &[0x7f7f_ffff]),
        ("stale-slot", &[3, 3, 3, 3, 3, 3, 3, 6]),
        ("duplicate-counted", &[0x112]),
        ("counts-packets", &[0x11, 0x100]),
        ("pipeline-hazard", &[0, 0]),
        ("counter-saturates", &[0, 0x8000_0001, u32::MAX]),
    ];
    for (fault, values) in expected {
        assert_eq!(Bench::default().fault(fault).values(&trigger(fault).1), values, "{fault}");
    }
}

#[test]
fn faults_combine_in_any_order() {
    let packets = batch(SUM_I32, &["0001ffff 00000001", "00000001 00000002"]);
    let expected = [packets[1].done("00010000 00000002")];
    assert_eq!(
        Bench::default().fault("carry-16").fault("last-element").messages(&packets),
        expected
    );
    let twice = Bench::default().fault("last-element").fault("carry-16").fault("carry-16");
    assert_eq!(twice.messages(&packets), expected);
}

#[test]
fn every_rule_is_the_first_of_some_fault_and_no_other_rule_is_named() {
    let rules = "sinc.executes sinc.fallback sinc.done sinc.reserved-zero sinc.reserved-ignored \
                 sinc.loopback sinc.header sinc.unchanged sinc.integrity sinc.checksum sinc.lost \
                 sinc.spurious batch.value batch.complete batch.once batch.timeout atomic.order \
                 transit.unchanged transit.lost proxy.encap proxy.decap";
    let rules: BTreeSet<&str> = rules.split(' ').collect();
    assert_eq!(rules, faults().map(|(_, fault)| fault.rules[0]).collect());
    assert_eq!(rules, faults().flat_map(|(_, fault)| fault.rules).copied().collect());
}

#[test]
fn names_are_distinct_and_a_wrong_one_gets_the_nearest() {
    for (_, fault) in faults() {
        assert_eq!(Fault::named(fault.name).unwrap().summary, fault.summary);
    }
    assert!(Fault::named("stale-slots").unwrap_err().contains("`stale-slot`"));
}

#[test]
fn a_role_refuses_what_belongs_to_another() {
    let refusal = |bench: Bench| {
        sinckit_model::node(bench.role, &bench.profile, &bench.setup, &bench.behaviour).err()
    };
    assert_eq!(
        refusal(Bench::default().fault("proxy-drops")).unwrap(),
        "the fault `proxy-drops` is not for the switch, but for the ingress-proxy, the egress-proxy"
    );
    let proxy = Bench::default().playing(Role::EgressProxy);
    assert!(refusal(proxy.clone().variation("pairwise")).unwrap().contains("`pairwise`"));
    assert!(refusal(proxy.variation("routed").fault("proxy-drops")).is_none());
    assert!(refusal(Bench::default().playing(Role::Host)).unwrap().contains("destination"));
}
