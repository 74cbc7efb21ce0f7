//! What switches make of the erasure workloads is the data that was lost.

mod common;

use common::run;
use sinckit_model::Behaviour;
use sinckit_ops::erasure::{Code, PARAMETERS_LEN, multiply_add};
use sinckit_wire::sinc::HEADER_LEN;
use sinckit_wire::{Frame, FrameBuf, Packet, Profile, Setup};
use std::collections::BTreeMap;
use std::sync::LazyLock;

const STRIPES: &str = "sources: 6, parities: 3, stripes: 3, chunk: 2500, per_packet: 1000";
const CHUNK: usize = 2500;
static PROFILE: LazyLock<Profile> = LazyLock::new(Profile::default);

/// The results of a switch of its own.
fn switch<'a>(requests: impl IntoIterator<Item = &'a FrameBuf>) -> Vec<FrameBuf> {
    let mut node = sinckit_model::switch(&PROFILE, &Setup::default(), &Behaviour::default());
    let mut results = Vec::new();
    for request in requests {
        node.receive(&request.frame(), &mut |frame: &Frame<'_>| results.push(frame.into()));
    }
    results
}

fn data(frame: &FrameBuf) -> (&[u8], &[u8]) {
    let message = Packet::walk(&frame.frame(), &PROFILE).message(&frame.bytes).unwrap();
    message.bytes[HEADER_LEN..].split_at(PARAMETERS_LEN)
}

fn joined<'a>(frames: impl IntoIterator<Item = &'a FrameBuf>) -> Vec<u8> {
    frames.into_iter().flat_map(|frame| data(frame).1).copied().collect()
}

/// What each node holds after a write through the switch: its chunks, stripe after stripe.
fn disks() -> BTreeMap<u8, Vec<u8>> {
    let (write, mut disks) = (run(&format!("erasure: {{{STRIPES}}}")), BTreeMap::new());
    for frame in write.frames.iter().chain(&switch(&write.frames)) {
        let (parameters, piece) = data(frame);
        disks.entry(parameters[1]).or_insert_with(Vec::new).extend(piece);
    }
    disks
}

/// Each stripe's chunks with these indices.
fn stored(indices: &[u8]) -> Vec<u8> {
    let disks = disks();
    let chunk = |stripe: usize, index| &disks[index][stripe * CHUNK..][..CHUNK];
    (0..3)
        .flat_map(|stripe| indices.iter().flat_map(move |index| chunk(stripe, index)))
        .copied()
        .collect()
}

#[test]
fn a_written_stripe_survives_the_loss_of_three_nodes() {
    let disks = disks();
    assert!(disks.len() == 9 && disks.values().all(|disk| disk.len() == 3 * CHUNK));
    let have = [1, 3, 4, 6, 7, 8];
    let decoder = Code::new(6, 3).unwrap().decoder(&have).unwrap();
    for lost in [0, 2, 5] {
        assert!(decoder.rebuild(lost, &have.map(|index| &disks[&index][..])) == disks[&lost]);
    }
}

#[test]
fn a_degraded_read_gives_the_lost_data() {
    for (keys, lost) in [
        ("", &[0][..]),
        ("lost: [5, 6, 1], window: 4", &[5, 1]),
        ("lost: 3, helpers: [8, 7, 6, 0, 5, 1], carrier: rocev2, tunnel: nsh", &[3]),
    ] {
        let read = run(&format!("erasure: {{task: read, {STRIPES}, {keys}}}"));
        assert!(joined(&switch(&read.frames)) == stored(lost), "{keys}");
    }
}

#[test]
fn each_hop_of_a_repair_builds_on_the_last_and_the_end_is_the_lost_chunk() {
    let disks = disks();
    for (lost, per_hop, window) in [(0, 2, 1), (7, 1, 2), (4, 4, 5), (8, 6, 1)] {
        let keys = format!("lost: {lost}, per_hop: {per_hop}, window: {window}");
        let repair = run(&format!("erasure: {{task: repair, {STRIPES}, {keys}}}"));
        let helpers: Vec<u8> = (0..9).filter(|&index| index != lost).take(6).collect();
        let coefficients = Code::new(6, 3).unwrap().decoder(&helpers).unwrap().coefficients(lost);
        let sent = Vec::from_iter(repair.frames.iter().zip(repair.headers()));
        let mut received: Vec<FrameBuf> = Vec::new();
        for (group, first) in (1..).zip((0..6).step_by(per_hop)) {
            let hop = || sent.iter().filter(|(_, header)| header.group == group);
            if group > 1 {
                let relay = helpers[first];
                let relayed = || hop().filter(|(_, header)| header.source == u16::from(relay));
                let mut combined = joined(&received);
                multiply_add(&mut combined, coefficients[first], &disks[&relay]);
                assert!(joined(relayed().map(|sent| sent.0)) == combined, "{keys}: group {group}");
                assert!(relayed().zip(&received).all(|(sent, result)| sent.0.time > result.time));
            }
            received = switch(hop().map(|sent| sent.0));
        }
        assert!(joined(&received) == disks[&lost], "{keys}");
    }
}

#[test]
fn a_repair_rebuilds_each_lost_chunk_in_turn() {
    let repair = run(&format!("erasure: {{task: repair, {STRIPES}, lost: [8, 2], per_hop: 6}}"));
    assert!(joined(&switch(&repair.frames)) == stored(&[8, 2]));
}
