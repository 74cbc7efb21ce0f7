//! `batch.value`: which results are legal, and why a wrong one is wrong.

use crate::lab::*;
use sinckit_verify::{Level, Report};

const MAX: i64 = i32::MAX as i64;

/// One source for each row.
fn reduce(profile: &str, op: u16, rows: &[Vec<u8>], result: Vec<u8>) -> Report {
    let send = |(row, source): (&Vec<u8>, u16)| {
        request(0, op, source, 1, row.clone()).with(|p| p.header.sources = rows.len() as u16)
    };
    let sent: Vec<Pkt> = rows.iter().zip(1..).map(send).collect();
    Lab::new(profile).judge(&sent, &[sent[0].result(result)])
}

fn integers(profile: &str, op: u16, column: &[i64], result: i64) -> Report {
    reduce(
        profile,
        op,
        &column.iter().map(|&value| words(&[value])).collect::<Vec<_>>(),
        words(&[result]),
    )
}

fn floats(profile: &str, op: u16, column: &[f32], result: f32) -> Report {
    let bits = |value: &f32| i64::from(value.to_bits());
    integers(profile, op, &column.iter().map(bits).collect::<Vec<_>>(), bits(&result))
}

#[test]
fn a_wrong_result_names_its_element_and_its_cause() {
    let sent = batch(0, 1);
    let run = |result: &[i64]| judge(&sent, &[sent[2].result(words(result))]);
    let finding = run(&[7, 6]).fails("batch.value", "bit 6 of element 1 is flipped");
    let mismatch = [finding.field, finding.expected, finding.actual].map(Option::unwrap);
    assert_eq!(
        (mismatch, finding.level),
        (["sinc.value[1]", "70", "6"].map(String::from), Level::Must)
    );
    assert_eq!((finding.frames.len(), finding.frames[0].file.as_str()), (4, "out"));
    run(&[3, 30]).fails("batch.value", "equals the sum without source 3");
    run(&[7, 40]).fails("batch.value", "element 1 kept the data of source 3");
    run(&[7, 0]).fails("batch.value", "element 1 came out as zero");
    run(&[7]).fails("batch.value", "4 bytes of data");
    assert_eq!(
        run(&[7 << 24, 70 << 24]).fails("batch.value", "byte-swapped").level,
        Level::Profile
    );
    integers("", SUM, &[0xFFFF, 1, 0x50000], 0x50000 - 1).fails("batch.value", "");
    integers("", SUM, &[0x1FFFF, 0x20003], 0x30002)
        .fails("batch.value", "carry between its 16-bit parts");
    integers("", 0x0201, &[-1, 1], 1).fails("batch.value", "the result of min u32");
}

#[test]
fn a_stale_slot_names_the_batch_that_it_held() {
    let earlier: Vec<Pkt> =
        batch(0, 41).iter().map(|p| p.with(|p| p.body = words(&[1000, 3000]))).collect();
    let sent = batch(9, 42);
    let outputs = [earlier[2].result(words(&[3000, 9000])), sent[2].result(words(&[3007, 9070]))];
    judge(&[earlier, sent].concat(), &outputs)
        .fails("batch.value", "data of SeqNum 41 was left in the slot");
}

#[test]
fn overflow_follows_the_profile() {
    const SATURATE: &str = "sinc: {overflow: saturate}";
    integers("", SUM, &[MAX, 5], MAX + 5).passes();
    let finding = integers("", SUM, &[MAX, 5], MAX)
        .fails("batch.value", "saturated, but the profile says wrap");
    assert_eq!(finding.level, Level::Profile);
    integers(SATURATE, SUM, &[MAX, 5], MAX + 5).fails("batch.value", "wrapped");
    // Each of these comes from some grouping, and nothing between them does.
    for result in [MAX - 100, MAX - 95, MAX - 93, MAX - 88] {
        integers(SATURATE, SUM, &[MAX, 5, 7, -100], result).passes();
    }
    integers(SATURATE, SUM, &[MAX, 5, 7, -100], MAX - 94).fails("batch.value", "");
    let many = [MAX, 2, 4, 8, 16, 32, 64, 128, 256, -1000];
    integers(SATURATE, SUM, &many, MAX - 1000 + 10).is_inconclusive("too many");
    integers(SATURATE, SUM, &many, MAX - 1001).fails("batch.value", "");
}

#[test]
fn a_float_sum_may_be_off_by_its_bound_and_no_more() {
    const F32: u16 = 0x0105;
    let step = |value: f32, ulps: i32| f32::from_bits(value.to_bits().wrapping_add_signed(ulps));
    // Four addends of 1.5: the bound is 3 * 2^-24 * 6, which is 2.25 steps of 2^-21.
    floats("", F32, &[1.5; 4], step(6.0, 2)).passes();
    floats("", F32, &[1.5; 4], step(6.0, -2)).passes();
    let finding = floats("", F32, &[1.5; 4], step(6.0, -3)).fails("batch.value", "truncation");
    assert_eq!(finding.level, Level::Profile);
    floats("sinc: {rounding: truncate}", F32, &[1.5; 4], step(6.0, -4)).passes();
    assert_eq!(
        floats("", F32, &[1.5; 4], step(6.0, 5)).fails("batch.value", "").level,
        Level::Must
    );

    let hidden = floats("", F32, &[1e9, 1.0, -1e9], 1.0);
    hidden.passes();
    assert!(hidden.notes[0].contains("hide a whole contribution"));
    assert!(floats("", F32, &[1.0, 0.0, 2.0], 3.0).notes.is_empty());
}

#[test]
fn the_ends_of_the_float_range() {
    const F32: u16 = 0x0105;
    let (max, inf, nan, tiny) = (f32::MAX, f32::INFINITY, f32::NAN, 1e-40);
    floats("", F32, &[max, -max, max], inf).passes();
    floats("", F32, &[max, max, -max], max).passes();
    floats("", F32, &[max, -max, max], -inf).fails("batch.value", "");
    floats("", F32, &[max, -max, max, -max], nan).passes();
    floats("", F32, &[max, 1.0], inf).fails("batch.value", "");
    floats("", F32, &[max, max], max).fails("batch.value", "truncation");
    floats("sinc: {rounding: truncate}", F32, &[max, -max, max], 0.0).passes();
    floats("", F32, &[inf, -inf], -nan).passes();
    floats("", F32, &[nan, 1.0], 1.0).fails("batch.value", "expected NaN");
    floats("", F32, &[1.0, -1.0], -0.0).passes();
    floats("", F32, &[tiny, tiny], 0.0).fails("batch.value", "flushed");
    floats("sinc: {subnormals: flush}", F32, &[tiny, tiny], 2.0 * tiny).passes();
    let doubles = |values: [f64; 3], result: f64| {
        reduce(
            "",
            0x0108,
            &values.map(|value| value.to_be_bytes().to_vec()),
            result.to_be_bytes().to_vec(),
        )
    };
    doubles([f64::MAX, f64::MAX, -f64::MAX], f64::MAX).passes();
    doubles([0.1, 0.2, 0.3], 0.6).passes();
    doubles([0.1, 0.2, 0.3], 0.6 + 4.0 * f64::EPSILON).fails("batch.value", "");
}

#[test]
fn min_and_max_may_skip_nan() {
    const MIN: u16 = 0x0205;
    floats("", MIN, &[2.0, f32::NAN, 1.0], f32::NAN).passes();
    floats("", MIN, &[2.0, f32::NAN, 1.0], 1.0).passes();
    assert_eq!(
        floats("", MIN, &[2.0, f32::NAN, 1.0], 2.0).fails("batch.value", "").level,
        Level::Profile
    );
    floats("", MIN, &[0.0, -0.0], -0.0).passes();
    floats("", MIN, &[2.0, 1.0], f32::NAN).fails("batch.value", "");
}

#[test]
fn xor_is_by_byte() {
    let rows = [vec![1, 2, 3], vec![0x10, 0x20, 0x33]];
    reduce("", 0x0400, &rows, vec![0x11, 0x22, 0x30]).passes();
    reduce("", 0x0400, &rows, vec![0x11, 0x22, 0x36])
        .fails("batch.value", "sinc.data[2] is 36, expected 30");
}
