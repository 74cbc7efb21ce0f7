//! A matrix times chunks, with the best instructions that the processor has.
#![allow(unsafe_code)]

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::field::NIBBLE_PRODUCTS;
use std::sync::OnceLock;

/// One job for a kernel: each row of `matrix` weighs the chunks, and their sum is a total.
///
/// The kernels rely on the sizes that [`Self::written_to`] checks.
pub(super) struct Products<'a> {
    /// A chunk's length for each row, end to end.
    totals: &'a mut [u8],
    /// A coefficient for each chunk, row after row.
    matrix: &'a [u8],
    chunks: &'a [&'a [u8]],
    len: usize,
    keeps_totals: bool,
}

impl<'a> Products<'a> {
    #[inline]
    pub fn written_to(totals: &'a mut [u8], matrix: &'a [u8], chunks: &'a [&'a [u8]]) -> Self {
        let len = chunks[0].len();
        assert!(chunks.iter().all(|chunk| chunk.len() == len), "the chunks differ in length");
        let rows = matrix.len() / chunks.len();
        assert_eq!(matrix.len(), rows * chunks.len(), "the matrix has a short row");
        assert_eq!(Some(totals.len()), rows.checked_mul(len), "the results do not fit their place");
        Self { totals, matrix, chunks, len, keeps_totals: false }
    }

    #[inline]
    pub fn added_to(totals: &'a mut [u8], matrix: &'a [u8], chunks: &'a [&'a [u8]]) -> Self {
        Self { keeps_totals: true, ..Self::written_to(totals, matrix, chunks) }
    }
}

/// Only [`Kernel::available`] makes one, so this processor can run it.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub name: &'static str,
    code: unsafe fn(Products<'_>),
}

impl Kernel {
    const PORTABLE: Self = Self { name: "portable", code: portable };

    /// The fastest comes first.
    fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let vectors = x86::available();
        #[cfg(target_arch = "aarch64")]
        let vectors = neon::available();
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let vectors = std::iter::empty();
        vectors.chain([Self::PORTABLE])
    }

    #[inline]
    pub fn best() -> Self {
        static BEST: OnceLock<Kernel> = OnceLock::new();
        *BEST.get_or_init(|| Self::available().next().unwrap_or(Self::PORTABLE))
    }

    #[inline]
    pub fn run(self, products: Products<'_>) {
        // SAFETY: `available` found the instructions that this code uses.
        unsafe { (self.code)(products) }
    }
}

fn portable(Products { totals, matrix, chunks, len, keeps_totals }: Products<'_>) {
    if !keeps_totals {
        totals.fill(0);
    }
    for (total, row) in totals.chunks_mut(len.max(1)).zip(matrix.chunks(chunks.len())) {
        for (&coefficient, chunk) in row.iter().zip(chunks) {
            let [low, high] = &NIBBLE_PRODUCTS[usize::from(coefficient)];
            for (total, &byte) in total.iter_mut().zip(*chunk) {
                *total ^= low[usize::from(byte & 0xF)] ^ high[usize::from(byte >> 4)];
            }
        }
    }
}
