//! What an ERSPAN session says of its own gaps.

use super::mirror::Mirror;
use super::script::{frames, in_erspan};
use crate::int_lab::{Edit, gre};
use sinckit_wire::{Frame, FrameBuf};

fn missing(copies: impl IntoIterator<Item = FrameBuf>) -> u64 {
    let mut drops = 0;
    Mirror::full("").run(|capture| {
        copies.into_iter().for_each(|copy| capture.frame(&copy.frame()));
        drops = capture.counts().drops;
    });
    drops
}

fn copy(session: u8, seq: u32) -> FrameBuf {
    in_erspan(&frames("-")[0], session, seq)
}

#[test]
fn a_sequence_number_may_come_up_to_63_places_late() {
    for (numbers, lost) in [
        (&[1, 2, 3][..], 0),
        (&[1, 4], 2),
        (&[1, 4, 2, 2], 1),
        (&[1, 4, 5, 7, 3, 2], 1),
        (&[1, 65, 2], 62),
        (&[1, 66, 2], 65),
    ] {
        assert_eq!(missing(numbers.iter().map(|&seq| copy(1, seq))), lost, "{numbers:?}");
    }
}

#[test]
fn each_sender_session_and_file_counts_by_itself() {
    let mut elsewhere = copy(1, 9);
    elsewhere.bytes = elsewhere.bytes.with(29, &[5]);
    for other in [copy(2, 9), elsewhere, FrameBuf { port: 1, ..copy(1, 9) }] {
        assert_eq!(missing([copy(1, 1), other, copy(1, 3)]), 1);
    }
}

#[test]
fn a_session_without_sequence_numbers_shows_no_gap() {
    let with_checksum = |sum: u32| {
        let copy = in_erspan(&frames("-.in")[0], 1, sum << 16);
        FrameBuf { bytes: copy.bytes.clone().raw(34, &[0x80]), ..copy }
    };
    assert_eq!(missing([1, 5].map(with_checksum)), 0);
}

#[test]
fn the_gre_header_of_a_mirrored_packet_is_not_the_session_s() {
    let tunnelled = (&Frame::ethernet(0, &gre(0x10, 0x0800))).into();
    assert_eq!(missing([1, 3].map(|seq| in_erspan(&tunnelled, 1, seq))), 1);
}

#[test]
fn the_truncation_bit_counts_as_a_snap_length() {
    let report = Mirror::full("").judge(".erspan a.in b.in c.in C.out.cut60");
    crate::lab::Outcome::is_inconclusive(&report, "the snap length cut the data of 1 output");
}
