use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinckit_ops::Operator::{GfSum, RsEncode, Xor};
use sinckit_ops::erasure::{Code, OutOfRange, Parameters, multiply, multiply_add};

/// k data chunks and m parities.
fn stripe(code: &Code, len: usize) -> Vec<Vec<u8>> {
    let count = (code.data_chunks() * len) as u32;
    let data: Vec<u8> = (0..count).map(|at| (at.wrapping_mul(0x9E37_79B9) >> 24) as u8).collect();
    let mut parities = vec![0xAA; code.parities() * len];
    code.encode(&data.chunks(len).collect::<Vec<_>>(), &mut parities);
    data.chunks(len).chain(parities.chunks(len)).map(Vec::from).collect()
}

fn assert_rebuilds(code: &Code, stripe: &[Vec<u8>], have: &[u8]) {
    let decoder = code.decoder(have).unwrap();
    let at_hand: Vec<&[u8]> = have.iter().map(|&index| &stripe[usize::from(index)][..]).collect();
    for (index, chunk) in (0..=u8::MAX).zip(stripe) {
        assert_eq!(&decoder.rebuild(index, &at_hand), chunk, "chunk {index} from {have:?}");
    }
}

#[test]
fn the_worked_example_of_the_profile() {
    let code = Code::new(4, 3).unwrap();
    let chunks = [0x0102_0304u32, 0x1020_3040, 0xDEAD_BEEF, 0xFF00_807F].map(u32::to_be_bytes);
    let mut parities = [0; 12];
    code.encode(&chunks.each_ref().map(|chunk| &chunk[..]), &mut parities);
    let expected = [0x379F_584Cu32, 0x940B_DF41, 0x9F46_E7EC].map(u32::to_be_bytes);
    assert_eq!(parities, expected.as_flattened());
    let row = |index| [0, 1, 2, 3].map(|column| code.coefficient(index, column));
    assert_eq!(
        [row(2), row(4), row(5)],
        [[0, 0, 1, 0], *b"\x47\xA7\x7A\xBA", *b"\xA7\x47\xBA\x7A"]
    );
}

/// Each is the FNV-1a hash of what `gf_gen_cauchy1_matrix` and `ec_encode_data` of ISA-L 2.30 give.
#[test]
fn parities_are_those_of_isa_l() {
    for (k, m, len, expected) in [
        (2, 1, 15, 0xEEEA_17A9_D095_D5FC),
        (4, 2, 33, 0x4026_9A68_6B58_56AD),
        (6, 3, 1024, 0xB85E_718D_51B9_40B8),
        (10, 4, 1461, 0xB91F_1864_1418_D0FB),
        (32, 8, 200, 0xB1C7_8C5F_231F_4D1C),
        (255, 1, 129, 0xA648_DD6C_C6DA_EC75),
        (1, 255, 70, 0x040B_7E6B_C484_1EF5),
        (128, 128, 64, 0x7725_FE12_8653_D06D),
    ] {
        let parities = stripe(&Code::new(k, m).unwrap(), len)[k..].concat();
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        assert_eq!(parities.iter().fold(0xCBF2_9CE4_8422_2325, mix), expected, "RS({k},{m})");
    }
}

#[test]
fn every_six_of_nine_chunks_rebuild_the_stripe() {
    let code = Code::new(6, 3).unwrap();
    let stripe = stripe(&code, 200);
    for chosen in (0..1u16 << 9).filter(|chosen| chosen.count_ones() == 6) {
        let have: Vec<u8> = (0..9).filter(|index| chosen >> index & 1 == 1).collect();
        assert_rebuilds(&code, &stripe, &have);
    }
}

#[test]
fn the_widest_codes_rebuild_from_their_last_chunks() {
    for k in [1, 128, 255] {
        let code = Code::new(k, 256 - k).unwrap();
        assert_rebuilds(&code, &stripe(&code, 40), &Vec::from_iter((0..=255).rev().take(k)));
    }
}

#[test]
fn a_decoder_needs_k_different_chunks_of_the_code() {
    let code = Code::new(3, 2).unwrap();
    for have in [&[0, 1][..], &[0, 1, 2, 3], &[0, 4, 4], &[0, 1, 5]] {
        assert_eq!(code.decoder(have), None, "{have:?}");
    }
}

#[test]
fn parameters_are_held_to_their_range() {
    use OutOfRange::*;
    for (operator, sources, bytes, expected) in [
        (GfSum, 1000, [0, 0, 0, 0], Ok(())),
        (GfSum, 2, [7, 1, 0, 0], Err(NotZero)),
        (GfSum, 2, [7, 0, 0, 1], Err(NotZero)),
        (RsEncode, 4, [2, 3, 0, 0], Ok(())),
        (RsEncode, 4, [2, 3, 1, 0], Err(NotZero)),
        (RsEncode, 4, [2, 4, 0, 0], Err(Index)),
        (RsEncode, 4, [0, 0, 0, 0], Err(NoParity)),
        (RsEncode, 0, [1, 0, 0, 0], Err(NoData)),
        (RsEncode, 1, [255, 0, 0, 0], Ok(())),
        (RsEncode, 255, [1, 254, 0, 0], Ok(())),
        (RsEncode, 2, [255, 0, 0, 0], Err(TooManyChunks)),
        (RsEncode, 257, [1, 0, 0, 0], Err(TooManyChunks)),
    ] {
        let read = Parameters::of_request(operator, sources, &bytes);
        let written = read.map(|parameters| parameters.unwrap().to_bytes());
        assert_eq!(written, expected.map(|()| bytes), "{operator} of {sources}: {bytes:?}");
    }
    assert_eq!(Parameters::of_request(Xor, 2, &[9; 8]), Ok(None));
    assert_eq!(Parameters::of_request(GfSum, 2, &[9; 3]), Ok(None));
}

#[test]
fn a_product_is_added_as_far_as_the_shorter_goes() {
    assert_eq!((multiply(0x80, 2), multiply(0x8E, 2), multiply(0xFF, 0)), (0x1D, 1, 0));
    let mut total = [1, 1, 1];
    multiply_add(&mut total, 2, &[0x80, 3]);
    multiply_add(&mut total[..1], 1, &[0xF0, 0xF0]);
    assert_eq!(total, [0xEC, 7, 1]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_k_chunks_in_any_order_sum_to_any_other(
        (k, order) in (1..20usize, 1..8u8).prop_flat_map(|(k, m)| {
            (Just(k), Just(Vec::from_iter(0..k as u8 + m)).prop_shuffle())
        }),
        len in 1..300usize,
    ) {
        let code = Code::new(k, order.len() - k).unwrap();
        let (stripe, have, wanted) = (stripe(&code, len), &order[..k], order[k]);
        let mut total = vec![0; len];
        for (&index, coefficient) in have.iter().zip(code.decoder(have).unwrap().coefficients(wanted)) {
            multiply_add(&mut total, coefficient, &stripe[usize::from(index)]);
        }
        prop_assert_eq!(&total, &stripe[usize::from(wanted)]);
    }
}
