//! Kernels for x86-64. GFNI multiplies in one step; without it, each nibble is looked up.

use super::vector::{self, Vector};
use super::{Kernel, Products, portable};
use crate::erasure::field::{NIBBLE_PRODUCTS, multiply};
use std::arch::x86_64::*;

pub(super) fn available() -> impl Iterator<Item = Kernel> {
    // A kernel hands short chunks to a narrower one, so it needs those instructions too.
    let has_ssse3 = is_x86_feature_detected!("ssse3");
    let has_avx2 = has_ssse3 && is_x86_feature_detected!("avx2");
    let has_avx512 = has_avx2 && is_x86_feature_detected!("avx512bw");
    let has_gfni = is_x86_feature_detected!("gfni");
    [
        (has_avx512 && has_gfni, Kernel { name: "avx512-gfni", code: avx512_gfni }),
        (has_avx2 && has_gfni, Kernel { name: "avx2-gfni", code: avx2_gfni }),
        (has_avx512, Kernel { name: "avx512", code: avx512 }),
        (has_avx2, Kernel { name: "avx2", code: avx2 }),
        (has_ssse3, Kernel { name: "ssse3", code: ssse3 }),
    ]
    .into_iter()
    .filter_map(|(is_present, kernel)| is_present.then_some(kernel))
}

#[target_feature(enable = "avx512bw,gfni")]
fn avx512_gfni(products: Products<'_>) {
    // SAFETY: the features above include all that either kernel uses.
    unsafe { vector::multiply::<Affine<__m512i>>(products, avx2_gfni) }
}

#[target_feature(enable = "avx2,gfni")]
fn avx2_gfni(products: Products<'_>) {
    // SAFETY: the features above include all that either kernel uses.
    unsafe { vector::multiply::<Affine<__m256i>>(products, ssse3) }
}

#[target_feature(enable = "avx512bw")]
fn avx512(products: Products<'_>) {
    // SAFETY: the feature above includes all that either kernel uses.
    unsafe { vector::multiply::<__m512i>(products, avx2) }
}

#[target_feature(enable = "avx2")]
fn avx2(products: Products<'_>) {
    // SAFETY: the feature above includes all that either kernel uses.
    unsafe { vector::multiply::<__m256i>(products, ssse3) }
}

#[target_feature(enable = "ssse3")]
fn ssse3(products: Products<'_>) {
    // SAFETY: the feature above is all that the kernel uses.
    unsafe { vector::multiply::<__m128i>(products, portable) }
}

/// One width of register, from the names that its instructions have at that width.
macro_rules! by_nibbles {
    ($register:ty: $xor:ident, $and:ident, $shift:ident, $splat:ident, $shuffle:ident, $repeat:path) => {
        impl Vector for $register {
            #[inline(always)]
            unsafe fn add(self, other: Self) -> Self {
                // SAFETY: the caller has the instructions.
                unsafe { $xor(self, other) }
            }

            #[inline(always)]
            unsafe fn times(self, coefficient: u8) -> Self {
                let [low, high] = &NIBBLE_PRODUCTS[usize::from(coefficient)];
                // SAFETY: the caller has the instructions, and each table has 16 bytes.
                unsafe {
                    let low = $repeat(_mm_loadu_si128(low.as_ptr().cast()));
                    let high = $repeat(_mm_loadu_si128(high.as_ptr().cast()));
                    let nibble = $splat(0xF);
                    $xor(
                        $shuffle(low, $and(self, nibble)),
                        $shuffle(high, $and($shift::<4>(self), nibble)),
                    )
                }
            }
        }
    };
}

by_nibbles!(__m128i: _mm_xor_si128, _mm_and_si128, _mm_srli_epi16, _mm_set1_epi8,
    _mm_shuffle_epi8, std::convert::identity);
by_nibbles!(__m256i: _mm256_xor_si256, _mm256_and_si256, _mm256_srli_epi16, _mm256_set1_epi8,
    _mm256_shuffle_epi8, _mm256_broadcastsi128_si256);
by_nibbles!(__m512i: _mm512_xor_si512, _mm512_and_si512, _mm512_srli_epi16, _mm512_set1_epi8,
    _mm512_shuffle_epi8, _mm512_broadcast_i32x4);

/// A register that is multiplied by a matrix of bits. GFNI's own product has another polynomial.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Affine<R>(R);

macro_rules! by_bit_matrix {
    ($register:ty: $splat:ident, $affine:ident) => {
        impl Vector for Affine<$register> {
            #[inline(always)]
            unsafe fn add(self, other: Self) -> Self {
                // SAFETY: the caller has the instructions.
                Self(unsafe { self.0.add(other.0) })
            }

            #[inline(always)]
            unsafe fn times(self, coefficient: u8) -> Self {
                let matrix = BIT_MATRICES[usize::from(coefficient)];
                // SAFETY: the caller has the instructions.
                Self(unsafe { $affine::<0>(self.0, $splat(matrix)) })
            }
        }
    };
}

by_bit_matrix!(__m256i: _mm256_set1_epi64x, _mm256_gf2p8affine_epi64_epi8);
by_bit_matrix!(__m512i: _mm512_set1_epi64, _mm512_gf2p8affine_epi64_epi8);

/// For each coefficient: byte 7 - i says which bits of an element add up to bit i of the product.
static BIT_MATRICES: [i64; 256] = {
    let mut matrices = [0; 256];
    let mut entry = 0;
    while entry < 256 * 64 {
        let (coefficient, from, to) = (entry / 64, entry / 8 % 8, entry % 8);
        let bit = (multiply(coefficient as u8, 1 << from) >> to) & 1;
        matrices[coefficient] |= (bit as i64) << (8 * (7 - to) + from);
        entry += 1;
    }
    matrices
};
