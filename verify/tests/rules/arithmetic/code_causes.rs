//! The field or the matrix that a wrong `gf-sum` or `rs-encode` result is put down to.

use super::reduced;
use crate::lab::Outcome;

const CHUNKS: [[u8; 4]; 3] =
    [[0x91, 0xE2, 0x37, 0xC4], [0x5B, 0xA6, 0xFD, 0x18], [0xDE, 0x7D, 0x8E, 0xB3]];
const WEIGHTS: [u8; 3] = [0x53, 0xCA, 0x9F];
const PROFILE: u32 = 0x11D;

/// Multiplies without carries, then divides by the polynomial.
fn times(a: u8, b: u8, polynomial: u32) -> u8 {
    let wide = (0..8).fold(0, |sum, bit| sum ^ (u32::from(a) * (u32::from(b) & 1 << bit)));
    (0..7).rev().fold(wide, |rest, bit| rest ^ ((rest >> (8 + bit)) * (polynomial << bit))) as u8
}

fn cauchy(row: u8, columns: [u8; 3], polynomial: u32) -> [u8; 3] {
    columns.map(|at| (1..=255).find(|&it| times(row ^ at, it, polynomial) == 1).unwrap())
}

fn weighted(weights: [u8; 3], polynomial: u32) -> [u8; 4] {
    let term = |at: usize, byte: usize| times(weights[at], CHUNKS[at][byte], polynomial);
    [0, 1, 2, 3].map(|byte| term(0, byte) ^ term(1, byte) ^ term(2, byte))
}

fn data(first: u8, second: u8, chunk: &[u8]) -> Vec<u8> {
    [&[first, second, 0, 0], chunk].concat()
}

fn why_of_gf_sum(chunk: &[u8]) -> String {
    let rows = [0, 1, 2].map(|at| data(WEIGHTS[at], 0, &CHUNKS[at][..chunk.len()]));
    let report = reduced("", 0x2000, &rows, &[data(1, 0, chunk)]);
    report.fails("batch.value", "").why.unwrap_or_default()
}

#[test]
fn a_polynomial_is_named_only_if_it_makes_a_field() {
    for polynomial in [0x11B, 0x12B, 0x187, 0x1F9] {
        let named = format!(
            "it was computed with the polynomial {polynomial:#X}, but the profile says 0x11D"
        );
        assert_eq!(why_of_gf_sum(&weighted(WEIGHTS, polynomial)), named);
    }
    // The least factors of these have the degrees 1, 2, 3 and 4.
    for polynomial in [0x11C, 0x1DB, 0x195, 0x105] {
        assert_eq!(why_of_gf_sum(&weighted(WEIGHTS, polynomial)), "bytes 0 to 3 are wrong");
    }
    assert_eq!(why_of_gf_sum(&[0; 4]), "bytes 0 to 3 came out as zero");
}

#[test]
fn two_bytes_are_too_few_to_name_a_polynomial() {
    let chunk = weighted(WEIGHTS, 0x11B);
    assert!(why_of_gf_sum(&chunk[..3]).contains("0x11B"));
    assert_eq!(why_of_gf_sum(&chunk[..2]), "bytes 0 to 1 are wrong");
}

#[test]
fn the_matrix_behind_a_wrong_parity_is_named() {
    let rows = [0, 1, 2].map(|at| data(3, at, &CHUNKS[usize::from(at)]));
    let right = |row| weighted(cauchy(row, [0, 1, 2], PROFILE), PROFILE);
    for (row, chunk, cause) in [
        (3, weighted(cauchy(3, [0, 1, 2], 0x11B), 0x11B), "the polynomial 0x11B"),
        (5, weighted([1, 3, 5], PROFILE), "with a row of powers for each parity"),
        (4, weighted(cauchy(1, [3, 4, 5], PROFILE), PROFILE), "Jerasure's original Cauchy"),
        (3, std::array::from_fn(|at| right(3)[at] ^ u8::from(at == 2)), "bit 0 of byte 2"),
        (4, right(3), "it has the data of parity 3"),
    ] {
        let results = [3, 4, 5].map(|at| data(3, at, &if at == row { chunk } else { right(at) }));
        reduced("", 0x2100, &rows, &results).fails("batch.value", cause);
    }
}

#[test]
fn chunks_that_were_taken_by_source_and_not_by_index_are_named() {
    let rows = [0, 1, 2].map(|at| data(1, (at + 1) % 3, &CHUNKS[usize::from(at)]));
    let result = data(1, 3, &weighted(cauchy(3, [0, 1, 2], PROFILE), PROFILE));
    reduced("", 0x2100, &rows, &[result]).fails("batch.value", "the order of their Source IDs");
}
