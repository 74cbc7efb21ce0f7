//! Float arithmetic, against a reference that works on integers and shares nothing with it.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sinckit_ops::{Arithmetic, ElementType, FloatFormat, Operator, Rounding, Subnormals};

#[derive(Clone, Copy, Debug)]
struct Format {
    element: ElementType,
    exponent_bits: u32,
    fraction_bits: u32,
}

const F16: Format = Format { element: ElementType::F16, exponent_bits: 5, fraction_bits: 10 };
const BF16: Format = Format { element: ElementType::Bf16, exponent_bits: 8, fraction_bits: 7 };
const F32: Format = Format { element: ElementType::F32, exponent_bits: 8, fraction_bits: 23 };
const F64: Format = Format { element: ElementType::F64, exponent_bits: 11, fraction_bits: 52 };

impl Format {
    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    fn magnitude(self, bits: u64) -> u64 {
        bits & !self.sign()
    }

    fn flush(self, bits: u64) -> u64 {
        if self.magnitude(bits) >> self.fraction_bits == 0 { bits & self.sign() } else { bits }
    }

    /// A finite magnitude is `significand << scale` of the smallest subnormal.
    fn unpack(self, bits: u64) -> (u128, i32) {
        let magnitude = self.magnitude(bits);
        let scale = (magnitude >> self.fraction_bits).saturating_sub(1);
        ((magnitude - (scale << self.fraction_bits)).into(), scale as i32)
    }

    /// The magnitude for `exact << scale` of the smallest subnormal.
    fn round(self, exact: u128, scale: i32, rounding: Rounding) -> u64 {
        let digits = (u128::BITS - exact.leading_zeros()) as i32;
        let kept_scale = (scale + digits - 1 - self.fraction_bits as i32).max(0);
        let mut significand = exact << (scale - kept_scale).max(0);
        if let shift @ 1.. = kept_scale - scale {
            let (lost, half) = (exact % (1 << shift), 1 << (shift - 1));
            significand >>= shift;
            let is_nearer_above = lost > half || lost == half && significand % 2 == 1;
            significand += u128::from(rounding == Rounding::Nearest && is_nearer_above);
        }
        let most = self.infinity() - u64::from(rounding == Rounding::Truncate);
        (((kept_scale as u64) << self.fraction_bits) + significand as u64).min(most)
    }

    /// `None` is NaN.
    fn add(self, a: u64, b: u64, rounding: Rounding) -> Option<u64> {
        let (large, small) = if self.magnitude(a) >= self.magnitude(b) { (a, b) } else { (b, a) };
        let cancels = a ^ b == self.sign();
        if self.magnitude(large) >= self.infinity() {
            return (self.magnitude(large) == self.infinity() && !cancels).then_some(large);
        }
        if cancels {
            return Some(0);
        }
        // Anything over 64 bits below rounds alike, so it may be moved up to there.
        let ((x, x_scale), (y, y_scale)) = (self.unpack(large), self.unpack(small));
        let gap = (x_scale - y_scale).min(64);
        let exact = if (a ^ b) & self.sign() == 0 { (x << gap) + y } else { (x << gap) - y };
        Some(large & self.sign() | self.round(exact, x_scale - gap, rounding))
    }

    fn combine(self, arithmetic: Arithmetic, operator: Operator, a: u64, b: u64) -> Option<u64> {
        let bits = arithmetic.combine(operator, self.element, a, b);
        (self.magnitude(bits) <= self.infinity()).then_some(bits)
    }

    fn check_sum(self, a: u64, b: u64) {
        for rounding in [Rounding::Nearest, Rounding::Truncate] {
            let flushed = self.add(self.flush(a), self.flush(b), rounding);
            for (subnormals, expected) in [
                (Subnormals::Keep, self.add(a, b, rounding)),
                (Subnormals::Flush, flushed.map(|sum| self.flush(sum))),
            ] {
                let arithmetic = Arithmetic { rounding, subnormals, ..Arithmetic::default() };
                let actual = self.combine(arithmetic, Operator::Sum, a, b);
                assert_eq!(actual, expected, "{a:#x} + {b:#x} in {self:?}, {arithmetic:?}");
            }
        }
    }

    /// Both signs of the first and last values of the lowest, middle and highest binades.
    fn edges(self) -> Vec<u64> {
        let (binade, infinity) = (1 << self.fraction_bits, self.infinity());
        let one = (infinity / 2) & infinity;
        let half_a_step = |bits: u64| bits - binade * u64::from(self.fraction_bits + 1);
        let top = infinity - binade;
        let starts = [binade, 2 * binade, half_a_step(one), one, half_a_step(top), top, infinity];
        let near = starts.into_iter().flat_map(|start| [start - 1, start, start + 1]);
        near.chain([0, 1]).flat_map(|bits| [bits, bits | self.sign()]).collect()
    }
}

#[test]
fn the_reference_knows_sums_worked_by_hand() {
    for (format, a, b, nearest, truncated) in [
        // 2048 + 1 and 2048 + 3 are ties, to 2048 and 2052.
        (F16, 0x6800, 0x3C00, 0x6800, 0x6800),
        (F16, 0x6800, 0x4200, 0x6802, 0x6801),
        // 65504 + 16 overflows.
        (F16, 0x7BFF, 0x4C00, 0x7C00, 0x7BFF),
        // -256 - 3 is a tie, to -260.
        (BF16, 0xC380, 0xC040, 0xC382, 0xC381),
        // 1 less the smallest subnormal.
        (F32, 0x3F80_0000, 0x8000_0001, 0x3F80_0000, 0x3F7F_FFFF),
        // 0.1 + 0.2
        (F64, 0.1f64.to_bits(), 0.2f64.to_bits(), 0x3FD3_3333_3333_3334, 0x3FD3_3333_3333_3333),
    ] {
        assert_eq!(format.add(a, b, Rounding::Nearest), Some(nearest));
        assert_eq!(format.add(a, b, Rounding::Truncate), Some(truncated));
        format.check_sum(a, b);
    }
}

#[test]
fn sums_at_the_edges_and_of_every_short_float_with_an_edge() {
    for format in [F16, BF16, F32, F64] {
        let edges = format.edges();
        let others = if format.sign() == 0x8000 { (0..0x8000).collect() } else { edges.clone() };
        for &a in &edges {
            others.iter().for_each(|&b| format.check_sum(a, b));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn sums_of_near_and_far_values(
        format in select(&[F16, BF16, F32, F64]), a: u64, b: u64, differing_bits in 0..64u32,
    ) {
        let all = format.sign() | (format.sign() - 1);
        let differing = format.sign() | ((1 << differing_bits) - 1);
        format.check_sum(a & all, (a ^ (b & differing)) & all);
    }
}

#[test]
fn narrowing_rounds_once() {
    for format in [F16, BF16] {
        let float = format.element.float().unwrap();
        for below in 0..format.infinity() - 1 {
            let tie = (float.value(below) + float.value(below + 1)) / 2.0;
            let rounded = [tie.next_down(), tie, tie.next_up()].map(|value| float.nearest(value));
            assert_eq!(rounded, [below, below + below % 2, below + 1], "{format:?}");
        }
        assert_eq!([1e300, -1e-300].map(|x| float.nearest(x)), [format.infinity(), format.sign()]);
    }
}

#[test]
fn min_and_max_order_by_value_and_keep_nan() {
    for format in [F16, BF16, F32, F64] {
        let (low, high, nan) = (format.sign() | 9, format.sign() | 2, format.infinity() + 1);
        let pick = |operator, a, b| format.combine(Arithmetic::default(), operator, a, b);
        for (operator, expected) in [(Operator::Min, low), (Operator::Max, high)] {
            assert_eq!([pick(operator, low, high), pick(operator, high, low)], [Some(expected); 2]);
            assert_eq!([pick(operator, nan, low), pick(operator, low, nan)], [None; 2]);
        }
    }
}

#[test]
fn the_constants_of_each_format() {
    for (float, roundoff, largest, smallest) in [
        (FloatFormat::F16, 1.0 / 2048.0, 65504.0, 1.0 / 16384.0),
        (FloatFormat::Bf16, 1.0 / 256.0, 255.0 * (1u128 << 120) as f64, f32::MIN_POSITIVE.into()),
        (FloatFormat::F32, 1.0 / 16_777_216.0, f32::MAX.into(), f32::MIN_POSITIVE.into()),
        (FloatFormat::F64, f64::EPSILON / 2.0, f64::MAX, f64::MIN_POSITIVE),
    ] {
        let constants = (float.unit_roundoff(), float.largest(), float.smallest_normal());
        assert_eq!(constants, (roundoff, largest, smallest));
    }
}
