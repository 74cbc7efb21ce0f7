//! No bit escapes a comparison, and no ignored field causes a difference.

use crate::support::{Capture, frames};
use sinckit_dissector::diff::{Differ, Options, Report, Side, Verdict};
use sinckit_wire::{Derived, FieldTable, Frame, Packet, Profile};

/// Each case is one pair.
fn compare(pairs: &[[Frame<'_>; 2]], ignore: &[&str]) -> Report {
    let mut options = Options::default();
    (options.by_order, options.ignore) = (true, ignore.iter().map(|&name| name.into()).collect());
    let mut differ = Differ::new(&Profile::default(), &options).unwrap();
    for [a, b] in pairs {
        differ.add(Side::A, a);
        differ.add(Side::B, b);
    }
    differ.finish()
}

#[test]
fn any_flipped_bit_is_a_difference_even_under_mended_checksums() {
    for frame in frames(&Capture::of_every_format()) {
        let (frame, packet) = (frame.frame(), Packet::walk(&frame.frame(), &Profile::default()));
        let flip = |bit: usize| {
            let mut bytes = frame.bytes.to_vec();
            packet.edit(&mut bytes, |bytes| bytes[bit / 8] ^= 1 << (bit % 8));
            bytes
        };
        let flipped: Vec<_> = (0..8 * frame.bytes.len()).map(flip).collect();
        let pairs: Vec<_> = flipped.iter().map(|bytes| [frame, frame.with_bytes(bytes)]).collect();
        if compare(&pairs, &[]).differing_pairs != pairs.len() as u64 {
            let missed = pairs.iter().position(|pair| compare(&[*pair], &[]).differing_pairs == 0);
            panic!("bit {missed:?} of frame {}", frame.origin.number);
        }
    }
}

#[test]
fn a_field_that_leaves_the_layout_alone_is_all_that_differs() {
    let profile = Profile::default();
    let table = FieldTable::compile(&profile);
    let mut checked = std::collections::HashSet::new();
    for frame in frames(&Capture::of_every_format()) {
        let (frame, packet) = (frame.frame(), Packet::walk(&frame.frame(), &profile));
        let layout = |bytes: &[u8]| {
            let (packet, mut slots) =
                (Packet::walk(&frame.with_bytes(bytes), &profile), Vec::new());
            for layer in 0..packet.layers().len() {
                table.visit_layer(&packet, layer, bytes, |field, found| {
                    slots.extend(found.slot.map(|slot| (field, slot)))
                });
            }
            (packet.layers().to_vec(), slots)
        };
        let before = layout(frame.bytes);
        for &(field, slot) in &before.1 {
            let mut bytes = frame.bytes.to_vec();
            packet.edit(&mut bytes, |bytes| match slot.width() {
                ..=128 => slot.set(bytes, slot.get(bytes) ^ 1),
                _ => bytes[slot.bytes().start] ^= 1,
            });
            // These decide what a checksum covers.
            let is_special = field.derived == Some(Derived::Length)
                || ["ip.flags.mf", "ipv6.routing.segleft"].contains(&field.name);
            if !is_special && layout(&bytes) == before && checked.insert((field.name, field.layer))
            {
                let pair = [[frame, frame.with_bytes(&bytes)]];
                let report = compare(&pair, &[field.name]);
                assert_eq!(report.verdict, Verdict::Same, "{}: {report}", field.name);
            }
        }
    }
    assert!(checked.len() > 150);
}

#[test]
fn a_frame_is_the_same_as_any_cut_of_it() {
    for frame in frames(&Capture::of_every_format()) {
        let frame = frame.frame();
        let cuts =
            (0..frame.bytes.len()).map(|kept| Frame { bytes: &frame.bytes[..kept], ..frame });
        let pairs: Vec<_> = cuts.map(|cut| [frame, cut]).collect();
        assert_eq!(compare(&pairs, &[]).verdict, Verdict::Same);
        assert_eq!(compare(&pairs, &["sinc.value", "ip"]).verdict, Verdict::Same);
    }
}
