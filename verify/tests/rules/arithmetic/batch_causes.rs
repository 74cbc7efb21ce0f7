//! The mistake that a wrong sum, minimum or maximum is put down to.

use super::{Dice, reduced};
use crate::lab::*;
use sinckit_verify::{Level, Report};

const MIN_I32: u16 = 0x0201;
const SUM_F32: u16 = 0x0105;

fn run(profile: &str, op: u16, rows: &[&[i64]], result: &[i64]) -> Report {
    reduced(profile, op, &Vec::from_iter(rows.iter().map(|row| words(row))), &[words(result)])
}

/// An empty text stands for no cause.
#[track_caller]
fn why(op: u16, rows: &[&[i64]], result: &[i64]) -> String {
    run("", op, rows, result).fails("batch.value", "").why.unwrap_or_default()
}

fn bits(value: f32) -> i64 {
    value.to_bits().into()
}

#[test]
fn arithmetic_in_the_other_byte_order_is_named_unless_it_fits_by_chance() {
    let swapped = "it was computed byte-swapped, against the profile's byte order";
    assert_eq!(why(SUM, &[&[0xFF00_0000], &[0x0100_0000]], &[0x0001_0000]), swapped);
    let (low, high) = (0x0100_0003, 0x0200_0001);
    assert_eq!(why(MIN_I32, &[&[low, 1], &[high, 2]], &[high, 1]), swapped);
    assert_eq!(why(MIN_I32, &[&[low], &[high]], &[high]), "it is the result of max i32");
}

#[test]
fn truncation_is_blamed_only_for_an_error_towards_zero() {
    let row = [bits(1.5)];
    let level = |result| run("", SUM_F32, &[&row[..]; 4], &[result]).fails("batch.value", "").level;
    assert_eq!([level(bits(6.0) - 3), level(bits(6.0) + 3)], [Level::Profile, Level::Must]);
    let small = f32::from_bits((1.5 * f32::EPSILON).to_bits() | 0x50);
    let rows: [&[i64]; 3] = [&[bits(1.0)], &[bits(-1.0)], &[bits(small)]];
    assert_eq!(why(SUM_F32, &rows, &[bits(-small)]), "bit 31 of element 0 is flipped");
}

#[test]
fn a_missing_source_is_named_as_closely_as_the_data_allows() {
    assert_eq!(why(SUM, &[&[1, 20], &[2, 10]], &[1, 20]), "it equals the sum without source 2");
    let without = why(SUM, &[&[5], &[5], &[100]], &[105]);
    assert_eq!(without, "it equals the sum without one of sources 1 and 2");
    assert_eq!(why(SUM_F32, &[&[bits(1.0)]], &[0]), "element 0 came out as zero");
}

#[test]
fn a_missing_source_is_found_among_512() {
    let rows = Vec::from_iter((1..=512).map(|source| words(&[source])));
    reduced("", SUM, &rows, &[words(&[512 * 513 / 2 - 300])])
        .fails("batch.value", "it equals the sum without source 300");
}

#[test]
fn a_source_is_said_to_count_twice_only_if_two_elements_single_it_out() {
    run("", SUM, &[&[1, 10], &[4, 40]], &[9, 90]).fails("batch.once", "source 2 was counted twice");
    assert_eq!(why(SUM, &[&[1], &[4]], &[9]), "it is as if source 2 was counted twice");
    let either = why(SUM, &[&[4, 40], &[4, 40]], &[12, 120]);
    assert_eq!(either, "it is as if one of sources 1 and 2 was counted twice");
}

#[test]
fn wrong_elements_are_named_as_a_range_or_counted() {
    for (result, cause) in [
        ([11, 29, 77], "elements 1 to 2 are wrong"),
        ([18, 22, 77], "2 of 3 elements are wrong"),
        ([11, 22, 77], ""),
        ([11 + 256, 22 + 256, 33], "bit 8 of elements 0 to 1 is flipped"),
    ] {
        assert_eq!(why(SUM, &[&[1, 2, 3], &[10, 20, 30]], &result), cause);
    }
}

#[test]
fn a_short_fraction_is_named_if_it_lacks_four_bits_and_is_close() {
    // Both sums are exact, and have ones in their last twenty bits.
    let sum = bits(6.0) | 0xF_FFFF;
    let rows: [&[i64]; 2] = [&[bits(2.0); 2], &[bits(f32::from_bits(sum as u32) - 2.0); 2]];
    for (result, cause) in [
        ([sum & !0xFFFF; 2], "only 7 fraction bits were kept"),
        ([sum & !0xF; 2], "only 19 fraction bits were kept"),
        ([sum & !0x7; 2], "elements 0 to 1 are wrong"),
        ([sum & !0xFFFF, bits(5.5)], "elements 0 to 1 are wrong"),
    ] {
        assert_eq!(why(SUM_F32, &rows, &result), cause);
    }
}

#[test]
fn the_usual_groupings_of_a_saturating_sum_pass_with_too_many_sources_to_search() {
    let clamp = |sum: i64| sum.clamp(i32::MIN.into(), i32::MAX.into());
    let add = |a, b| clamp(a + b);
    let dice = &mut Dice(3);
    for _ in 0..14 {
        let column: [i64; 10] = std::array::from_fn(|_| dice.below(1 << 32) - (1 << 31));
        let [a, b, c, d, e, f, g, h, i, j] = column;
        let pairs = add(add(add(add(a, b), add(c, d)), add(add(e, f), add(g, h))), add(i, j));
        let five = |a, b, c, d, e| add(add(a, b), add(c, add(d, e)));
        let halves = add(five(a, b, c, d, e), five(f, g, h, i, j));
        let rows = Vec::from_iter(column.chunks(1));
        for result in [pairs, halves, clamp(column.iter().sum())] {
            run("sinc: {overflow: saturate}", SUM, &rows, &[result]).passes();
        }
    }
}

#[test]
fn a_wrong_sum_that_cancels_is_not_called_byte_swapped() {
    let small = 1.5 * f32::EPSILON;
    let cause = why(SUM_F32, &[&[bits(1.0)], &[bits(-1.0)], &[bits(small)]], &[bits(-small)]);
    assert_eq!(cause, "bit 31 of element 0 is flipped");
}
