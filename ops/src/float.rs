//! The four float formats. Every value of each is exact as an `f64`.

use crate::Rounding;
use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFormat {
    F16,
    Bf16,
    F32,
    F64,
}

impl FloatFormat {
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest value, ties to even.
    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            Self::F16 => f16::from_f32(narrow_to_odd(value)).to_bits().into(),
            Self::Bf16 => bf16::from_f32(narrow_to_odd(value)).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
        }
    }

    pub fn fraction_bits(self) -> u32 {
        [10, 7, 23, 52][self as usize]
    }

    /// Half the distance from 1 to the next value.
    #[inline]
    pub fn unit_roundoff(self) -> f64 {
        1.0 / (2u64 << self.fraction_bits()) as f64
    }

    #[inline]
    pub fn largest(self) -> f64 {
        [f16::MAX.to_f64_const(), bf16::MAX.to_f64_const(), f32::MAX.into(), f64::MAX]
            [self as usize]
    }

    #[inline]
    pub fn smallest_normal(self) -> f64 {
        self.value(1 << self.fraction_bits())
    }

    /// A subnormal becomes the zero of its sign.
    pub fn flush(self, bits: u64) -> u64 {
        let value = self.value(bits);
        if value.abs() < self.smallest_normal() { self.nearest(0f64.copysign(value)) } else { bits }
    }

    pub(crate) fn add(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        let (a, b) = (self.value(a), self.value(b));
        let (sum, error) = Self::two_sum(a, b);
        if sum.is_nan() {
            // Processors disagree on the sign of the NaN that opposite infinities give.
            return self.nearest(f64::NAN);
        }
        // An f64 has over twice the digits of the narrow formats, so rounding twice is harmless.
        let nearest = self.nearest(sum);
        if rounding == Rounding::Nearest || !a.is_finite() || !b.is_finite() {
            return nearest;
        }
        let rounded = self.value(nearest);
        let away_from_zero = rounded.is_infinite()
            || rounded.abs() > sum.abs()
            || rounded == sum && error != 0.0 && (error < 0.0) != (sum < 0.0);
        nearest - u64::from(away_from_zero)
    }

    /// The rounded sum, and exactly what the rounding lost.
    #[inline]
    pub fn two_sum(a: f64, b: f64) -> (f64, f64) {
        let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
        let sum = large + small;
        (sum, small - (sum - large))
    }
}

/// Rounding to odd keeps the fact that bits were lost, so that a second rounding comes out right.
fn narrow_to_odd(value: f64) -> f32 {
    let narrow = value as f32;
    let bits = narrow.to_bits();
    if !narrow.is_finite() || f64::from(narrow) == value || bits & 1 == 1 {
        return narrow;
    }
    f32::from_bits(if f64::from(narrow).abs() > value.abs() { bits - 1 } else { bits + 1 })
}
