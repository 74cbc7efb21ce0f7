//! The kernel for 64-bit Arm, which looks up each nibble.

use super::vector::{self, Vector};
use super::{Kernel, Products, portable};
use crate::erasure::field::NIBBLE_PRODUCTS;
use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected;

pub(super) fn available() -> impl Iterator<Item = Kernel> {
    is_aarch64_feature_detected!("neon").then_some(Kernel { name: "neon", code: neon }).into_iter()
}

#[target_feature(enable = "neon")]
fn neon(products: Products<'_>) {
    // SAFETY: the feature above is all that the kernel uses.
    unsafe { vector::multiply::<uint8x16_t>(products, portable) }
}

impl Vector for uint8x16_t {
    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        // SAFETY: the caller has the instructions.
        unsafe { veorq_u8(self, other) }
    }

    #[inline(always)]
    unsafe fn times(self, coefficient: u8) -> Self {
        let [low, high] = &NIBBLE_PRODUCTS[usize::from(coefficient)];
        // SAFETY: the caller has the instructions, and each table has 16 bytes.
        unsafe {
            veorq_u8(
                vqtbl1q_u8(vld1q_u8(low.as_ptr()), vandq_u8(self, vdupq_n_u8(0xF))),
                vqtbl1q_u8(vld1q_u8(high.as_ptr()), vshrq_n_u8::<4>(self)),
            )
        }
    }
}
