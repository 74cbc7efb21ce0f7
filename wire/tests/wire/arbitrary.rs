//! No frame, however odd, makes anything panic or reach outside it.

use crate::samples::{self, PROFILE};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sinckit_wire::{FieldTable, Frame, LinkType, Packet};
use std::sync::LazyLock;

static TABLE: LazyLock<FieldTable> = LazyLock::new(|| FieldTable::compile(&PROFILE));

fn exercise(frame: &Frame<'_>, new_length: usize) {
    let (bytes, mut packet) = (frame.bytes, Packet::walk(frame, &PROFILE));
    let (mut start, mut end) = (0, bytes.len().max(frame.wire_len as usize));
    for layer in packet.layers() {
        assert!(layer.start() == start && layer.payload() <= layer.end() && layer.end() <= end);
        assert!(bytes[start..].starts_with(layer.bytes(bytes)));
        (start, end) = (layer.payload(), layer.end());
    }
    assert_eq!(packet.endpoints(bytes).is_some(), packet.hops_left(bytes).is_some());
    if let Some(message) = packet.message(bytes)
        && let Ok(layout) = message.layout(&message.header(), &PROFILE.sinc)
    {
        assert!(layout.data_start <= message.wire_len);
    }

    let mut edited = bytes.to_vec();
    for (field, occurrence) in TABLE.fields().iter().flat_map(|field| [(field, 0), (field, 1)]) {
        if let Some(slot) = TABLE.locate(field, occurrence, &packet, bytes) {
            assert_eq!(slot.width().div_ceil(8) == 0, slot.bytes().is_empty());
            if slot.width() <= 128 {
                slot.set(&mut edited, slot.get(bytes));
            }
        }
    }
    assert_eq!(edited, bytes);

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
    for wire_len in [(1 << 29) + 58, u32::MAX] {
        let packet = Packet::walk(&Frame { wire_len, ..Frame::ethernet(0, &bytes) }, &PROFILE);
        assert_eq!(TABLE.locate(TABLE.get("sinc.data").unwrap(), 0, &packet, &bytes), None);
        assert_eq!(TABLE.locate(TABLE.get("sinc.value").unwrap(), 1 << 27, &packet, &bytes), None);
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
        link in select(&[0, 1, 101, 113, 228, 229, 276]),
        wire_len in lost_bytes(),
    ) {
        exercise(&Frame { link: LinkType(link), wire_len, ..Frame::ethernet(0, &bytes) }, 20);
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
        exercise(&Frame { wire_len, ..Frame::ethernet(0, &bytes) }, new_length);
    }
}
