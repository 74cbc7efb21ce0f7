//! Mutated frames, odd times and any mix of behaviours: no panic, and outputs in order.

use crate::bench::*;
use crate::variations::assortment;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_wire::{Direction, Frame, FrameBuf, LinkType, Nanos, Packet, Profile, Role};
use std::sync::LazyLock;

static INPUTS: LazyLock<Vec<FrameBuf>> = LazyLock::new(|| frames(&assortment()));

const PROFILES: [&str; 3] = [
    "{}",
    "sinc: {timeout: 0s, slack: 0s, retain: 0s}",
    "{sinc: {timeout: 15us, retain: 50us, repeats: {contribution: restart}}, limits: {batches: 2}}",
];

const OTHER_ROLES: [Role; 3] = [Role::IngressProxy, Role::EgressProxy, Role::Destination];

#[derive(Clone, Debug)]
enum Mutation {
    /// With whether the checksums are mended, so that the change gets past them.
    Byte(Index, u8, bool),
    Snap(Index),
    Shorten(Index),
    Link(u16),
    Time(Nanos),
}

fn mutation() -> impl Strategy<Value = Mutation> {
    let value = prop_oneof![0..5u8, any::<u8>()];
    let byte = (any::<Index>(), value, prop::bool::weighted(0.8));
    prop_oneof![
        20 => byte.prop_map(|(at, value, mended)| Mutation::Byte(at, value, mended)),
        2 => any::<Index>().prop_map(Mutation::Snap),
        2 => any::<Index>().prop_map(Mutation::Shorten),
        1 => select(&[0, 101, 113, 276][..]).prop_map(Mutation::Link),
        1 => prop_oneof![9 => 0..3_000_000i64, 1 => Just(Frame::LATEST)].prop_map(Mutation::Time),
    ]
}

fn mutate(frame: &mut FrameBuf, mutation: &Mutation, profile: &Profile) {
    let len = frame.bytes.len();
    match *mutation {
        Mutation::Byte(at, value, mended) => {
            frame.bytes[at.index(len)] = value;
            if mended {
                Packet::walk_served(&frame.frame(), profile).mend_checksums(&mut frame.bytes);
            }
        }
        Mutation::Snap(at) => frame.bytes.truncate(1 + at.index(len)),
        Mutation::Shorten(at) => {
            frame.bytes.truncate(1 + at.index(len));
            frame.wire_len = frame.bytes.len() as u32;
        }
        Mutation::Link(link) => frame.link = LinkType(link),
        Mutation::Time(time) => frame.time = time,
    }
}

fn some<T>(all: &'static [T], picks: &[Index]) -> Vec<&'static T> {
    picks.iter().map(|index| index.get(all)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_node_takes_any_frames(
        profile in select(&PROFILES[..]),
        role in prop_oneof![Just(Role::Switch), select(&OTHER_ROLES[..])],
        faults in vec(any::<Index>(), 0..10),
        variations in vec(any::<Index>(), 0..10),
        seed in any::<u64>(),
        mutations in vec((any::<Index>(), mutation()), 0..300),
    ) {
        let mut variations = some(Variation::all(), &variations);
        variations.retain(|variation| variation.applies_to(role));
        let behaviour = Behaviour { faults: some(Fault::of(role), &faults), variations, seed };
        let bench = Bench { role, behaviour, ..Bench::with_profile(profile) };
        let mut inputs = INPUTS.clone();
        for (number, input) in (1..).zip(&mut inputs) {
            input.origin.number = number;
        }
        for (index, mutation) in &mutations {
            mutate(index.get_mut(&mut inputs), mutation, &bench.profile);
        }
        let outputs = bench.run_frames(&inputs);
        prop_assert!(outputs.is_sorted_by_key(|output| output.time));
        for output in &outputs {
            prop_assert_eq!(output.direction, Direction::Out);
            let cause = (output.origin.number as usize).checked_sub(1).map(|index| &inputs[index]);
            prop_assert!(cause.is_none_or(|cause| cause.time <= output.time));
        }
        // Each switch seeds its hash maps anew.
        prop_assert_eq!(outputs, bench.run_frames(&inputs));
    }
}
