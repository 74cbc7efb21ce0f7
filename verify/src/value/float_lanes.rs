//! Accepts a whole vector of float sums at once, in a form that the compiler can vectorise.
#![allow(unsafe_code)]

use super::Inputs;
use super::float::growth;
use sinckit_ops::{Arithmetic, ByteOrder, FloatFormat};

/// Elements are summed this many at a time.
const LANES: usize = 256;
/// Keeps the rounding here from accepting what the exact bound would not.
const CAUTION: f64 = 1.0 - 1e-6;

/// Whether every element is finite and well within the bound of its sum. If not, it may still be
/// right. Every input is at least as long as `actual`.
pub(super) fn are_within_bound<'a>(
    float: FloatFormat,
    arithmetic: Arithmetic,
    inputs: impl Inputs<'a>,
    actual: &[u8],
) -> bool {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2, which is all that the function asks for.
        return unsafe { with_avx2((float, arithmetic), inputs, actual) };
    }
    by_format((float, arithmetic), inputs, actual)
}

type Floats = (FloatFormat, Arithmetic);

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2<'a>(floats: Floats, inputs: impl Inputs<'a>, actual: &[u8]) -> bool {
    by_format(floats, inputs, actual)
}

#[inline(always)]
fn by_format<'a>((float, arithmetic): Floats, inputs: impl Inputs<'a>, actual: &[u8]) -> bool {
    let growth = growth(float, arithmetic, inputs.clone().count()) * CAUTION;
    macro_rules! check {
        ($word:ty, $value:expr) => {
            match arithmetic.byte_order {
                ByteOrder::Big => {
                    check(inputs, actual, growth, |it| $value(<$word>::from_be_bytes(it)))
                }
                ByteOrder::Little => {
                    check(inputs, actual, growth, |it| $value(<$word>::from_le_bytes(it)))
                }
            }
        };
    }
    let single = |bits: u32| f64::from(f32::from_bits(bits));
    match float {
        FloatFormat::F16 => check!(u16, half),
        FloatFormat::Bf16 => check!(u16, |bits| single(u32::from(bits) << 16)),
        FloatFormat::F32 => check!(u32, single),
        FloatFormat::F64 => check!(u64, f64::from_bits),
    }
}

/// NaN for all that is not finite.
#[inline]
fn half(bits: u16) -> f64 {
    const REBIAS: f32 = (1u128 << 112) as f32;
    let bits = u32::from(bits);
    let value = f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7FFF) << 13) * REBIAS;
    f64::from(if bits & 0x7C00 == 0x7C00 { f32::NAN } else { value })
}

#[inline(always)]
fn check<'a, const SIZE: usize>(
    inputs: impl Inputs<'a>,
    actual: &[u8],
    growth: f64,
    value: impl Fn([u8; SIZE]) -> f64,
) -> bool {
    // Plain loops, since a closure that is not inlined would lose the wider instructions.
    let mut are_within = true;
    for (block, actual) in actual.as_chunks::<SIZE>().0.chunks(LANES).enumerate() {
        let mut lanes = [[0.0; LANES]; 3];
        let [sums, errors, sizes] = &mut lanes;
        let len = actual.len().min(LANES);
        for data in inputs.clone() {
            let addends = &data.as_chunks().0[block * LANES..][..len];
            for at in 0..len {
                let (before, addend) = (sums[at], value(addends[at]));
                let sum = before + addend;
                // Sums of the narrower formats lose next to nothing in an f64.
                if SIZE == size_of::<f64>() {
                    let added = sum - before;
                    errors[at] += (before - (sum - added)) + (addend - added);
                }
                sums[at] = sum;
                sizes[at] += addend.abs();
            }
        }
        for at in 0..len {
            let (distance, bound) =
                ((value(actual[at]) - sums[at]) - errors[at], growth * sizes[at]);
            are_within &= (distance.abs() <= bound) & (bound <= f64::MAX);
        }
    }
    are_within
}

#[cfg(test)]
mod tests {
    use super::super::float::Sum;
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn every_half_has_its_value() {
        for bits in 0..=u16::MAX {
            let right = FloatFormat::F16.value(bits.into());
            assert!(if right.is_finite() { half(bits) == right } else { half(bits).is_nan() });
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_accepts_nothing_that_the_exact_bound_refuses(
            format in 0..4usize,
            base: u64,
            changes in prop::collection::vec((any::<u64>(), 0..64u32, any::<bool>()), 1..6),
            nudge in -8..=8i64,
        ) {
            use FloatFormat::*;
            let (float, size) = [(F16, 2), (Bf16, 2), (F32, 4), (F64, 8)][format];
            let bits = |&(noise, shift, sign): &(u64, u32, bool)| {
                (base ^ noise >> shift ^ u64::from(sign) << 63) >> (64 - 8 * size)
            };
            let column: Vec<u64> = changes.iter().map(bits).collect();
            let sum = float.nearest(column.iter().map(|&bits| float.value(bits)).sum());
            let actual = sum.wrapping_add_signed(nudge) & u64::MAX >> (64 - 8 * size);
            let bytes = |bits: u64| bits.to_be_bytes()[8 - size..].to_vec();
            let inputs: Vec<Vec<u8>> = column.iter().copied().map(bytes).collect();
            let arithmetic = Arithmetic::default();
            let quick = are_within_bound(float, arithmetic, inputs.iter().map(Vec::as_slice), &bytes(actual));
            prop_assert!(!quick || Sum::of(float, arithmetic, &column).accepts(float.value(actual)));
        }
    }
}
