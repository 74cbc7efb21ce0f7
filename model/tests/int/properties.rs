//! Any domain and any packet.

use crate::bench::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sinckit_model::{Fault, Variation};
use sinckit_wire::Role;

/// With the instructions that each defines.
const DOMAINS: &[(&str, u16)] = &[
    ("signal: port", 0xFF81),
    ("signal: udp", 0xFF81),
    ("signal: dscp", 0xFF81),
    ("signal: probe", 0xFF81),
    ("clone: true", 0xFF81),
    ("domain: 0x5453, ds_instruction: 0x8000", 0xFF81),
    ("reports: {intermediate: true}", 0xFF81),
    ("mode: mx", 0xFF80),
    ("mode: mx, signal: dscp, domain: 0x5453, ds_instruction: 0x8000", 0xFF80),
    ("version: 1.0, signal: dscp", 0xFF01),
    ("version: 1.0, signal: probe", 0xFF01),
    ("version: 0.5, signal: dscp", 0xFF00),
];
const HEADERS: &[&str] = &[
    "ip, udp",
    "ip, tcp",
    "ip, {tcp: {option_words: 3}}",
    "ip, udp, bth",
    "tag, ip, udp, bth",
    "ip, tag, udp, bth",
    "vlan, ip, udp",
    "ipv6, hop-by-hop, destination-options, tcp",
    "ip, udp, vxlan, ethernet, ip, tcp",
];

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn ip_len(bytes: &[u8]) -> usize {
    walk(bytes).ip().map(|ip| ip.end() - ip.start()).unwrap()
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn the_sink_gives_back_what_the_source_was_given(
        (domain, defined) in select(DOMAINS),
        instructions: u16,
        hops in 1..6u8,
        transits in 0..6usize,
        room in 0..260usize,
        headers in select(HEADERS),
        ip in select(&[4, 6][..]),
        payload in 0..300usize,
        trailer in select(&[0, 0, 5][..]),
    ) {
        let given = craft(&format!(
            "packet: {{headers: [{headers}], ip: {ip}, payload: {payload}, trailer: {trailer}}}"
        ));
        let (mtu, instructions) = (ip_len(&given[0]).max(68) + room, instructions & defined);
        let int = format!("{domain}, instructions: {instructions}, hops: {hops}, mtu: {mtu}");
        let mut frames = source(&int).packets(&given);
        for _ in 0..transits {
            frames = transit(&int).packets(&frames);
            for bytes in &frames {
                prop_assert!(ip_len(bytes) <= mtu);
                prop_assert!(is_sound(bytes));
            }
        }
        prop_assert_eq!(sink(&int).packets(&frames), given);
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn no_damage_and_no_fault_makes_a_node_panic_or_multiply_frames(
        role in select(&[Role::IntSource, Role::IntTransit, Role::IntSink][..]),
        (domain, _) in select(DOMAINS),
        [fault, variation]: [Index; 2],
        damage: [(Index, u8); 3],
        kept: Index,
    ) {
        let mut bench = node(role, domain);
        let variations: Vec<_> = Variation::of(role).collect();
        bench.behaviour.faults.push(fault.get(Fault::of(role)));
        bench.behaviour.variations.push(variations[variation.index(variations.len())]);
        let mut frames = craft_scenario(include_str!("../../../examples/int.yaml"));
        for bytes in &mut frames {
            damage.iter().for_each(|(place, value)| bytes[place.index(110)] = *value);
        }
        let cut: Frames = frames.iter().map(|bytes| bytes[..kept.index(142)].to_vec()).collect();
        for (inputs, missing) in [(&frames, 0), (&cut, 0), (&cut, 2000)] {
            prop_assert!(bench.run_cut(inputs, missing).len() <= 4 * inputs.len());
        }
    }
}
