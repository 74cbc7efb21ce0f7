//! Outputs that are changed field by field, and at random.

use crate::lab::*;
use crate::wrapped::*;
use proptest::prelude::*;
use sinckit_verify::{Report, Verdict};
use sinckit_wire::{FieldTable, FrameBuf, Packet, Profile, Recorded, Role};
use std::collections::BTreeSet;

/// What a switch may change in any packet. Checksums are computed afresh here.
const FREE: &str = "eth.dst eth.src ip.dsfield.dscp ip.dsfield.ecn ip.id ip.flags.df ip.ttl \
    ip.checksum ipv6.tclass.dscp ipv6.tclass.ecn ipv6.flow ipv6.hlim udp.checksum nsh.ttl nsh.si \
    mpls.exp mpls.ttl lisp-data.flags.nonce lisp-data.nonce roce.fecn roce.becn \
    infiniband.invariant.crc";

fn run(role: Role, inputs: &[FrameBuf], outputs: &[FrameBuf]) -> Report {
    let mut lab = Lab::new("").playing(role);
    lab.options.same_ports = true;
    let (inputs, outputs) = (Recorded::new(inputs), Recorded::new(outputs));
    let Ok(report) = sinckit_verify::judge(inputs, outputs, &lab.profile, &lab.setup, &lab.options);
    report
}

/// The fields whose change in `output` goes unnoticed, beyond [`FREE`].
fn unnoticed(input: &Pkt, output: &Pkt) -> Vec<&'static str> {
    let (table, inputs, output) =
        (FieldTable::compile(&Profile::default()), [input.frame()], output.frame());
    let packet = Packet::walk(&output.frame(), &Profile::default());
    let mut names = BTreeSet::new();
    for (field, occurrence) in table.fields().iter().flat_map(|field| [(field, 0), (field, 1)]) {
        let Some(slot) = table.locate(field, occurrence, &packet, &output.bytes) else { continue };
        let mut changed = output.clone();
        let lowest = slot.bits().offset + slot.width().max(1) - 1;
        changed.bytes[lowest as usize / 8] ^= 0x80 >> (lowest % 8);
        packet.mend_checksums(&mut changed.bytes);
        let passes = run(Role::Switch, &inputs, &[changed]).verdict == Verdict::Pass;
        let is_free = FREE.split_whitespace().any(|free| free == field.name);
        assert!(passes || !is_free, "{} may change", field.name);
        names.extend((passes && !is_free && slot.width() > 0).then_some(field.name));
    }
    names.into_iter().collect()
}

#[test]
fn a_change_to_any_field_is_noticed_unless_it_is_legal() {
    for headers in [IP, ETHERNET, ROCE].into_iter().chain(TUNNELS) {
        let request = fetch_add(0, 1, 1, 1).with(|it| it.header.loopback = true).over(headers);
        let lone = batch(0, 1)[0].over(headers);
        // Only the upper label is free, and `the_setup_gives_the_way_back` has the bottom one.
        let is_open = |name: &&str| *name != "mpls.label";
        let forward: Vec<&str> =
            unnoticed(&lone, &lone.after(1)).into_iter().filter(is_open).collect();
        assert!(forward.is_empty(), "{headers}: {forward:?}");
        let answer: Vec<&str> =
            unnoticed(&request, &request.gets(0)).into_iter().filter(is_open).collect();
        assert!(
            answer.iter().all(|name| ["ip.src", "ipv6.src"].contains(name)),
            "{headers}: {answer:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_frame_makes_any_role_panic(
        role in prop::sample::select(&Role::ALL[..=Role::Destination as usize]),
        headers in prop::sample::select([&[IP, ETHERNET, ROCE, "ip, udp"][..], &TUNNELS].concat()),
        op in prop::sample::select(vec![SUM, 0x0105, 0x2000, 0x2100]),
        loopback: bool,
        changes in prop::collection::vec((0..8usize, 0..64usize, 0..4u8, 0..6u8), 0..6),
    ) {
        let data = |index: u8| vec![2, if op == 0x2100 { index } else { 0 }, 0, 0, 1, 2, 3, index];
        let sent = (0..3).map(|index| {
            let packet = request(index.into(), op, index.into(), 1, data(index));
            packet.with(|it| it.header.loopback = loopback).over(headers)
        });
        let sent: Vec<Pkt> = sent.collect();
        let came = [(0, 3), (0, 4), (1, 3), (2, 4)].map(|(at, index)| sent[at].result(data(index)).after(9));
        let all = sent.iter().chain(&came).cloned().chain([sent[0].after(20)]);
        let mut frames: Vec<FrameBuf> = all.map(|packet| packet.frame()).collect();
        for (frame, place, value, how) in changes {
            let bytes = &mut frames[frame].bytes;
            let len = bytes.len();
            let (anywhere, near_end) = (place * len / 64, (len - 1).saturating_sub(place / 2));
            match how {
                0 => bytes.truncate(anywhere + 1),
                1 => bytes.truncate(near_end + 1),
                2 => bytes[anywhere] ^= 1 << (2 * value),
                _ => bytes[near_end] = value,
            }
            let packet = Packet::walk(&frames[frame].frame(), &Profile::default());
            packet.mend_checksums(&mut frames[frame].bytes);
        }
        let report = run(role, &frames[..3], &frames[3..]);
        prop_assert!(report.findings.iter().all(|finding| finding.rule.applies_to(role)));
    }
}
