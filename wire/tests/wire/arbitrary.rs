//! No frame, however odd, makes anything panic or reach outside it.

use crate::samples::{self, PROFILE};
use crate::seen::Decoder;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sinckit_wire::{Frame, LayerKind, LinkType, Packet};

pub fn exercise(decoder: &Decoder, frame: &Frame<'_>, new_length: usize) {
    let (bytes, table) = (frame.bytes, &decoder.table);
    let mut packet = Packet::walk(&Frame::ethernet(0, &samples::ipv6_routed()), &decoder.profile);
    packet.rewalk(frame, &decoder.profile);
    assert_eq!(packet, Packet::walk(frame, &decoder.profile));
    let (mut start, end) = (0, bytes.len().max(frame.wire_len as usize));
    let mut edited = bytes.to_vec();
    for (index, layer) in packet.layers().iter().enumerate() {
        assert!(start <= layer.start() && layer.payload() <= layer.end());
        assert!(layer.end() <= end || layer.is_quoted());
        assert!(layer.payload() <= bytes.len() || layer.kind == LayerKind::Sinc);
        assert!(bytes[layer.start()..].starts_with(layer.bytes(bytes)));
        start = layer.start();
        table.visit_layer(&packet, index, bytes, |_, occurrence| {
            let Some(slot) = occurrence.slot else { return };
            assert!(
                start <= slot.bytes().start && slot.bytes().end <= start + layer.bytes(bytes).len()
            );
            if slot.width() <= 128 {
                slot.set(&mut edited, slot.get(bytes));
            }
        });
    }
    assert_eq!(edited, bytes);
    table.notes(&packet, bytes, |note| assert!(note.layer() < packet.layers().len()));
    assert_eq!(packet.carrier().is_some(), packet.sinc().is_some());
    assert!(packet.tunnel(bytes).is_none() || packet.sinc().is_some());
    assert!(packet.mirrored(frame).is_none_or(|inner| inner.bytes.len() < bytes.len()));
    assert_eq!(packet.endpoints(bytes).is_some(), packet.hops_left(bytes).is_some());
    if let Some(message) = packet.message(bytes)
        && let Ok(layout) = message.layout(&message.header(), &decoder.profile.sinc)
    {
        assert!(layout.data_start <= message.wire_len);
    }

    let was_damaged = packet.integrity(bytes).is_damaged();
    packet.turn_around(&mut edited);
    assert!(packet.udp().is_none() || packet.integrity(&edited).is_damaged() == was_damaged);
    packet.offload_udp_checksum(&mut edited);
    packet.resize_message(&mut edited, new_length);
    packet.mend_checksums(&mut edited);
    if packet.udp().is_some() && packet.stop.is_none() {
        assert!(!packet.integrity(&edited).is_damaged());
    }
}

fn lost_bytes() -> impl Strategy<Value = u32> {
    prop_oneof![4 => Just(0), 2 => 0..100u32, 1 => any::<u32>()]
}

#[test]
fn data_that_claims_gigabytes_is_not_located() {
    let bytes = samples::patched(samples::patched(samples::ipv4(), 16, "0000"), 38, "0000");
    let table = &Decoder::standard().table;
    for wire_len in [(1 << 29) + 58, u32::MAX] {
        let packet = Packet::walk(&Frame { wire_len, ..Frame::ethernet(0, &bytes) }, &PROFILE);
        assert_eq!(table.locate(table.get("sinc.data").unwrap(), 0, &packet, &bytes), None);
        assert_eq!(table.locate(table.get("sinc.value").unwrap(), 1 << 27, &packet, &bytes), None);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 30_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_frames(
        bytes in vec(any::<u8>(), 0..100),
        link in select(&[0, 1, 101, 108, 113, 228, 229, 276]),
        wire_len in lost_bytes(),
    ) {
        exercise(Decoder::standard(), &Frame { link: LinkType(link), wire_len, ..Frame::ethernet(0, &bytes) }, 20);
    }

    #[test]
    fn mutated_frames(
        mut bytes in select(samples::all()),
        edits in vec((any::<Index>(), prop_oneof![any::<u8>(), 0..64u8, Just(0)]), 0..5),
        kept in proptest::option::of(any::<Index>()),
        lost in lost_bytes(),
        new_length in 0..64usize,
    ) {
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(kept.map_or(bytes.len(), |kept| kept.index(bytes.len())));
        let wire_len = lost.saturating_add(bytes.len() as u32);
        exercise(Decoder::standard(), &Frame { wire_len, ..Frame::ethernet(0, &bytes) }, new_length);
    }
}
