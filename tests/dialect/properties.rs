//! What holds between any two profiles of equal meaning.

use crate::{craft, profile, translate};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use sinckit_dialect::{Comparison, Kind, Translator};
use sinckit_model::{Behaviour, DESTINATION_PORT, Fault};
use sinckit_verify::{Evidence, Options, Verdict, Verifier};
use sinckit_wire::{ChecksumState, Frame, FrameBuf, Nanos, Packet, Profile, Recorded, Role, Setup};
use std::cell::Cell;
use std::fmt::Debug;

const EVERY_FORMAT: &str = include_str!("../../examples/every-format.yaml");
const RUN: &str = "traffic:
  - reduce: {group: 1, sources: 3, rounds: 6, op: sum, type: i32, elements: 5, gap: 4}
  - reduce: {group: 2, rounds: 6, type: f16, elements: 3, carrier: rocev2, loopback: true}
  - reduce: {group: 3, rounds: 6, op: min, type: i64, elements: 2, tunnel: mpls}
  - reduce: {group: 4, rounds: 6, op: xor, elements: 7, tunnel: geneve, loopback: true}
  - sequencer: {group: 5, requests: 6, carrier: ip, ip: 6}
  - lock: {group: 6, requests: 6, tunnel: nsh, carrier: rocev2, loopback: true}
  - lock: {group: 7, requests: 6, carrier: ethernet}
  - erasure: {group: 8, stripes: 2, chunk: 16}
  - packet: {op: unknown}
  - packet: {truncate: 9}
impair: {loss: 3%, duplicate: 3%, corrupt: {share: 3%, field: sinc.seq}}";

fn shuffled<T: Clone + Debug>(all: impl IntoIterator<Item = T>) -> impl Strategy<Value = Vec<T>> {
    Just(all.into_iter().collect::<Vec<_>>()).prop_shuffle()
}

/// Its numbers come from small pools, so that what is one thing here is another in the next.
fn dialect() -> impl Strategy<Value = String> {
    let codes = shuffled((0..40).chain(0x0101..0x0109));
    let offset = (select(&["start", "end"][..]), select(&[1, 2, 4][..]));
    let numbers = (shuffled(20_001..20_006), shuffled(0x9201..0x9205), vec(0..4u32, 12));
    let hole = || (1..5u32).prop_map(|bytes| format!("reserved: {}", 8 * bytes));
    let order = |names: &'static [&str]| {
        let parts = move |hole| shuffled(names.iter().map(ToString::to_string).chain(hole));
        proptest::option::of(hole()).prop_flat_map(parts).prop_map(|parts| parts.join(", "))
    };
    let layouts = (
        order(&["key", "addend", "result"]),
        order(&["key", "expected", "new", "result"]),
        order(&["cc", "kind: 3", "reserved: 12"]),
        order(&["version: 4", "type: 8", "family: 4", "proto", "srcport", "dstport"]),
    );
    (codes, offset, numbers, layouts).prop_map(|(codes, offset, (ports, types, small), layouts)| {
        let ((from, unit), (fetch_add, cas, tag, notification)) = (offset, layouts);
        let listed = Profile::default().sinc.operations;
        let operations = listed.iter().zip(codes).map(|((_, operation), code)| {
            let element = operation.element().map(|it| format!(", type: {it}"));
            format!("{code}: {{op: {}{}}}", operation.operator(), element.unwrap_or_default())
        });
        let operations = operations.collect::<Vec<_>>().join(", ");
        let order = ["big", "little"][small[0] as usize % 2];
        let [protocol, pair, spi, label, class, v4, v6, dscp, gpe] = [
            (1, 200),
            (2, 70_000),
            (3, 70_000),
            (4, 70_000),
            (5, 0xFF00),
            (6, 0x1C),
            (7, 0x3C),
            (8, 0x20),
            (9, 0x90),
        ]
        .map(|(index, least)| least + small[index]);
        let (opcode, kind) = (0x24 + 0x20 * (small[10] % 3), 0x7E + small[11]);
        let ([sinc, notify, int, report, ..], [ether, tagged, gre, ..]) = (&ports[..], &types[..])
        else {
            unreachable!("the pools are long enough")
        };
        format!(
            "sinc: {{udp_port: {sinc}, ip_protocol: {protocol}, ether_type: {ether}, \
             queue_pair: {pair}, roce_opcode: {opcode}, nsh_spi: {spi}, mpls_label: {label}, \
             geneve_class: {class}, geneve_type: {kind}, byte_order: {order}, \
             offset: {{from: {from}, unit: {unit}}}, operations: {{{operations}}}, \
             operands: {{fetch-add: [{fetch_add}], cas: [{cas}]}}}}\n\
             ccm: {{ether_type: {tagged}, ipv4_option: {v4}, ipv6_option: {v6}, \
             notify_port: {notify}, tag: [{tag}, indicator], \
             notification: [{notification}, src, dst]}}\n\
             int: {{udp_port: {int}, report_port: {report}, dscp: {dscp}, gre_protocol: {gre}, \
             gpe_protocol: {gpe}, geneve_class: {}}}",
            class - 0x100
        )
    })
}

fn for_pairs<T: Debug>(
    cases: u32,
    more: impl Strategy<Value = T>,
    check: impl Fn(&Profile, &Profile, T),
) {
    let config = ProptestConfig {
        cases: std::env::var("SINCKIT_RUNS").map_or(cases, |runs| runs.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&(dialect(), dialect(), more), |(a, b, more)| {
        let (a, b) = (profile(&a), profile(&b));
        assert_eq!(Comparison::of(&a, &b).kind(), Some(Kind::Spelling));
        check(&a, &b, more);
        Ok(())
    });
    outcome.unwrap();
}

#[track_caller]
fn assert_same(found: &[FrameBuf], wanted: &[FrameBuf]) {
    assert_eq!(found.len(), wanted.len());
    for ((found, wanted), number) in found.iter().zip(wanted).zip(1..) {
        let [found, wanted] =
            [found, wanted].map(|it| (sinckit_wire::text::hex(&it.bytes), it.wire_len));
        assert_eq!(found, wanted, "frame {number}");
    }
}

/// `gen` writes each dialect by itself, so it is a witness that shares no table with the translator.
#[test]
fn a_translation_is_what_gen_writes_under_the_other_profile_and_translates_back() {
    for_pairs(24, Just(()), |a, b, ()| {
        let old = craft(EVERY_FORMAT, a);
        let new = translate(&old, &mut Translator::new(a, b, false));
        assert_same(&new, &craft(EVERY_FORMAT, b));
        assert_same(&translate(&new, &mut Translator::new(b, a, false)), &old);
    });
}

fn is_offloaded(frame: &Frame<'_>, profile: &Profile) -> bool {
    let packet = Packet::walk(frame, profile);
    packet.checksums(frame.bytes).any(|checksum| checksum.state == ChecksumState::Offloaded)
}

#[test]
fn a_damaged_or_cut_frame_is_refused_or_remarked_on_or_comes_back_the_same() {
    let damage = (any::<Index>(), vec((0..140usize, any::<u8>()), 0..3), any::<Option<Index>>());
    let exact = Cell::new(0);
    for_pairs(12, vec(damage, 1000), |a, b, damages| {
        let (samples, mut lossy) = (craft(EVERY_FORMAT, a), Translator::new(a, b, true));
        let (mut there, mut back) = (Translator::new(a, b, false), Translator::new(b, a, false));
        let remarked =
            |it: &Translator| it.account().remarks.iter().map(|it| it.frames).sum::<u64>();
        for (sample, changes, kept) in damages {
            let mut frame = sample.get(&samples).clone();
            let len = frame.bytes.len();
            changes.into_iter().for_each(|(at, byte)| frame.bytes[at % len] = byte);
            frame.bytes.truncate(kept.map_or(len, |kept| kept.index(len)));
            lossy.translate(&frame.frame()).unwrap();
            let before = remarked(&there);
            if there.translate(&frame.frame()).is_err() || remarked(&there) > before {
                continue;
            }
            let new = there.last();
            // In a cut frame, one checksum in 65,536 lands on the value that is left to a NIC.
            if new.is_cut() && is_offloaded(&new, b) && !is_offloaded(&frame.frame(), a) {
                continue;
            }
            let is_damaged =
                |it: &Frame<'_>, profile| Packet::walk(it, profile).is_damaged(it.bytes);
            assert_eq!(is_damaged(&new, b), is_damaged(&frame.frame(), a), "{frame:02x?}");
            assert_same(&[FrameBuf::from(&back.translate(&new).unwrap())], &[frame]);
            exact.set(exact.get() + 1);
        }
    });
    assert!(exact.get() > 6000, "only {} were exact", exact.get());
}

fn switch(inputs: &[FrameBuf], profile: &Profile, fault: Option<&'static Fault>) -> Vec<FrameBuf> {
    let behaviour = Behaviour { faults: fault.into_iter().collect(), ..Behaviour::default() };
    let mut node =
        sinckit_model::node(Role::Switch, profile, &Setup::default(), &behaviour).unwrap();
    let mut outputs = Vec::new();
    let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
    for input in inputs {
        node.receive(&Frame { port: DESTINATION_PORT + 1, ..input.frame() }, &mut sink);
    }
    node.run_until(Nanos::MAX, &mut sink);
    outputs
}

fn verdict(sides: [&[FrameBuf]; 2], profile: &Profile) -> Verdict {
    let [inputs, outputs] = sides.map(|side| vec![Recorded::new(side)]);
    let (setup, mut options, mut evidence) =
        (Setup::default(), Options::default(), Evidence::default());
    (options.complete, options.one_clock) = (true, true);
    (evidence.inputs_whole, evidence.outputs_whole) = (true, true);
    let Ok(verifier) = Verifier::read(inputs, outputs, profile, &setup, &options);
    verifier.finish(&evidence).verdict
}

#[test]
fn a_translated_run_keeps_its_verdict() {
    let faults: Vec<&'static Fault> = Fault::of(Role::Switch).iter().collect();
    let failed = Cell::new(0);
    for_pairs(12, (any::<u32>(), vec(select(faults), 8)), |a, b, (seed, faults)| {
        let old = craft(&format!("seed: {seed}\n{RUN}"), a);
        let (mut there, mut back) = (Translator::new(a, b, false), Translator::new(b, a, false));
        let (new, results) = (translate(&old, &mut there), switch(&old, a, None));
        let new_results = translate(&results, &mut there);
        assert_eq!(verdict([&new, &new_results], b), Verdict::Pass);
        assert_same(&switch(&new, b, None), &new_results);
        assert_same(&translate(&new_results, &mut back), &results);
        // A faulty switch may send what has no exact translation.
        let mut lossy = Translator::new(a, b, true);
        for fault in faults {
            let results = switch(&old, a, Some(fault));
            let before = verdict([&old, &results], a);
            assert_eq!(
                verdict([&new, &translate(&results, &mut lossy)], b),
                before,
                "{}",
                fault.name
            );
            failed.set(failed.get() + u32::from(before == Verdict::Fail));
        }
    });
    assert!(failed.get() > 30, "only {} faults showed", failed.get());
}
