//! The simulator's short way through a switch.

use crate::bench::{Bench, tags};
use sinckit_model::fabric::Packed;
use sinckit_model::{Fault, Node};
use sinckit_wire::{Frame, Nanos, Port, Role};

/// Light traffic, a path that is overloaded, and an incast.
const TRAFFIC: &str = "
    flow: {from: near, to: far, count: 5, size: 20},
    flow: {from: near, to: far, count: 40, interval: 30us, start: 1ms},
    flow: {from: far, to: beside, count: 40, interval: 30us, start: 1ms, indicator: leaf},
    flow: {from: near, to: beside, count: 10, interval: 100us, start: 20ms},
    notify: {from: leaf, to: near, about: [near, far]}";

/// Gives how many frames left as outlines.
fn assert_same_packed(bench: &Bench) -> usize {
    let (mut whole, mut packed) = (bench.build(), bench.build());
    let (mut expected, mut found) = (Vec::<(Nanos, Port, Vec<u8>)>::new(), Vec::new());
    let mut outlines = 0;
    let mut expect =
        |frame: &Frame<'_>| expected.push((frame.time, frame.port, frame.bytes.into()));
    let mut find = |frame: &Frame<'_>| {
        let mut bytes = Vec::new();
        Packed::of(frame).unpack(&mut bytes);
        outlines += usize::from(frame.is_cut());
        found.push((frame.time, frame.port, bytes));
    };
    for mut input in bench.craft(TRAFFIC) {
        let end = input.bytes.len() - 4;
        input.bytes.iter_mut().take(end).skip(100).for_each(|byte| *byte = 0);
        whole.receive(&input.frame(), &mut expect);
        packed.receive_packed(input.time, input.port, Packed::new(&input.bytes), &mut find);
    }
    whole.run_until(Nanos::MAX, &mut expect);
    packed.run_until(Nanos::MAX, &mut find);
    assert!(!expected.is_empty() && found == expected);
    assert_eq!(packed.counters(), whole.counters());
    outlines
}

#[test]
fn a_packed_frame_fares_as_a_whole_one() {
    for (profile, _) in tags() {
        for congestion in [
            "",
            "queue: 8kB",
            "pfc: {xoff: 900, xon: 300}",
            "pfc: {xoff: 9kB, xon: 3kB}",
            "mode: uncoordinated",
        ] {
            for high in [200, 5000] {
                let profile = profile.replace('}', &format!(", high: {high}, low: 100}}"));
                let setup = format!("congestion: {{{congestion}}}");
                let outlines = assert_same_packed(&Bench::new(Role::CcmSwitch, &profile, &setup));
                assert_eq!(outlines > 0, profile.contains("ethernet"), "{profile} {setup}");
            }
        }
    }
}

#[test]
fn a_fault_meets_a_packed_frame_too() {
    for fault in Fault::of(Role::CcmSwitch) {
        let bench = Bench::new(Role::CcmSwitch, "ccm: {high: 5000, low: 100}", "{}");
        assert_same_packed(&bench.with_fault(fault));
    }
}
