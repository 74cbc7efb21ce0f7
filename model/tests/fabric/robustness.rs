//! Damaged frames, and setups that do not fit.

use crate::bench::{Bench, EPOCH, tags};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinckit_model::{Behaviour, Bridge, Fault, node};
use sinckit_wire::{Profile, Role, Setup};

const TRAFFIC: &str = "
    flow: {from: far, to: near, count: 6, size: 20, indicator: leaf},
    flow: {from: near, to: far, count: 6, size: 20, port: 0, src_mac: 020000000001},
    read: {from: far, to: near, bytes: 3kB}, packet: {headers: [pfc]},
    notify: {from: leaf, to: near, about: [near, far]},
    packet: {headers: [ip, udp, int, tcp], payload: 4, dst: 10.0.1.1}";

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_damage_upsets_a_node(
        tag in 0..8usize,
        is_host: bool,
        fault: prop::sample::Index,
        damage in prop::collection::vec((0..100usize, any::<u8>(), 0..300usize, 0..5u32), 400),
    ) {
        let role = if is_host { Role::CcmHost } else { Role::CcmSwitch };
        let profile = tags().nth(tag).unwrap().0.replace('}', ", high: 200, low: 100}");
        let samples = Bench::new(Role::CcmSwitch, &profile, "{}").craft(TRAFFIC);
        let inputs = samples.iter().cycle().zip(damage).map(|(sample, (at, byte, len, port))| {
            let mut frame = sample.clone();
            frame.bytes.get_mut(at).into_iter().for_each(|old| *old = byte);
            frame.bytes.truncate(len);
            (frame.time, frame.port) = (EPOCH, port);
            frame
        });
        let bench = Bench::new(role, &profile, "congestion: {pfc: {xoff: 900, xon: 300}}")
            .with_fault(fault.get(Fault::of(role)));
        let mut node = node(role, &bench.profile, &bench.setup, &bench.behaviour).unwrap();
        prop_assert!(bench.feed(node.as_mut(), &inputs.collect::<Vec<_>>()).len() > 0);
        prop_assert_eq!(node.deadline(), None);
    }
}

#[test]
fn a_device_that_cannot_play_its_role_is_refused() {
    let refusal = |profile: &str, topology: &str| {
        let setup = Setup::parse("setup", format!("topology: {{{topology}}}").as_bytes()).unwrap();
        let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
        Bridge::new(2, Role::CcmSwitch, &profile, &setup, &Behaviour::default()).err().unwrap()
    };
    for (profile, topology, part) in [
        ("{}", "", "has 4 ports, not 2"),
        ("{}", "nodes: {a: {}}", "`topology.device`"),
        ("{}", "device: a, nodes: {a: {kind: host}}", "`a` needs `kind: switch`"),
        ("{}", "device: a, nodes: {a: {}}", "`a` needs `addresses`"),
        ("{}", "device: a, nodes: {a: {addresses: [10.0.0.1]}}", "`a` needs a link"),
        ("ccm: {kind: ipv6}", "device: a, nodes: {a: {addresses: [10.0.0.1]}}", "`ccm.kind`"),
    ] {
        let refusal = refusal(profile, topology);
        assert!(refusal.contains(part), "{refusal}");
    }
}
