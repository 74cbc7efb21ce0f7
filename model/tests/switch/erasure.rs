//! `gf-sum` and `rs-encode`.

use crate::bench::*;

const CHUNKS: [&str; 4] = ["01020304", "10203040", "deadbeef", "ff00807f"];
/// ISA-L's, for those chunks.
const PARITIES: [u32; 3] = [0x379f_584c, 0x940b_df41, 0x9f46_e7ec];

/// The sources send the chunks in reverse.
fn stripe() -> Vec<Sent> {
    let bodies = [3, 2, 1, 0].map(|index| format!("03{index:02x}0000 {}", CHUNKS[index]));
    batch(RS_ENCODE, &bodies.each_ref().map(String::as_str))
}

#[test]
fn rs_encode_goes_by_index_and_gives_each_parity_its_own() {
    let last = &stripe()[3];
    let expected =
        [4, 5, 6].map(|index| last.done(&format!("03{index:02x}0000 {:08x}", PARITIES[index - 4])));
    assert_eq!(Bench::default().messages(&stripe()), expected);
}

#[test]
fn every_source_of_a_loopback_and_every_repeat_gets_all_parities() {
    let looped = each(stripe(), |sent| sent.header.loopback = true);
    assert_eq!(Bench::default().values(&looped), PARITIES.repeat(4));
    let repeated = [stripe(), vec![stripe().remove(1)]].concat();
    assert_eq!(Bench::default().values(&repeated), PARITIES.repeat(2));
}

#[test]
fn gf_sum_with_a_row_of_the_matrix_is_that_parity() {
    let weighted = ["47", "a7", "7a", "ba"].iter().zip(CHUNKS);
    let bodies: Vec<String> =
        weighted.map(|(weight, chunk)| format!("{weight}000000 {chunk}")).collect();
    let packets = batch(GF_SUM, &bodies.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(Bench::default().messages(&packets), [packets[3].done("01000000 379f584c")]);
}

#[test]
fn a_chunk_that_does_not_fit_its_stripe_is_forwarded_and_does_not_count() {
    // Another m, an index that is taken, an index past k, m = 0, and a byte that must be zero.
    for parameters in ["02000000", "03010000", "03040000", "00000000", "03000001"] {
        let mut packets = stripe();
        let misfit = sent(RS_ENCODE, 4, 9, &format!("{parameters} 55555555"));
        packets.insert(3, misfit);
        assert_eq!(Bench::default().values(&packets), [&[0x5555_5555], &PARITIES[..]].concat());
    }
}

#[test]
fn the_limit_on_elements_counts_the_chunk_alone() {
    assert_eq!(Bench::with_profile("limits: {elements: 4}").values(&stripe()), PARITIES);
    assert_eq!(
        Bench::with_profile("limits: {elements: 3}").messages(&stripe()),
        unchanged(&stripe())
    );
}

#[test]
fn the_widest_stripe_ends_at_index_255() {
    let bodies: Vec<String> = (0..255).map(|index| format!("01{index:02x}0000 01")).collect();
    let packets = batch(RS_ENCODE, &bodies.iter().map(String::as_str).collect::<Vec<_>>());
    // The inverses of all 255 numbers are those numbers again, and they add up to 0.
    assert_eq!(Bench::default().messages(&packets), [packets[254].done("01ff0000 00")]);
}

#[test]
fn the_wrong_field_and_matrix_are_the_well_known_ones() {
    // FIPS 197, section 4.2.
    let product = batch(GF_SUM, &["57000000 00000083"]);
    assert_eq!(Bench::default().fault("gf-polynomial").values(&product), [0xC1]);
    let xor = 0x0102_0304 ^ 0x1020_3040 ^ 0xdead_beef ^ 0xff00_807f;
    assert_eq!(Bench::default().fault("vandermonde").values(&stripe())[0], xor);
}
