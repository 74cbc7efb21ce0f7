//! The loop that all vector kernels share.
//!
//! Everything here is inlined into a function that enables the instructions. A closure would not
//! inherit them, which is why the loops are plain.

use super::Products;

/// A register of field elements. Each method needs the instructions of its implementation.
pub(super) trait Vector: Copy {
    const LEN: usize = size_of::<Self>();

    unsafe fn add(self, other: Self) -> Self;

    unsafe fn times(self, coefficient: u8) -> Self;
}

/// Two registers as one, so that a coefficient's tables are fetched half as often.
impl<V: Vector> Vector for [V; 2] {
    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        // SAFETY: the same instructions as the caller's.
        unsafe { [self[0].add(other[0]), self[1].add(other[1])] }
    }

    #[inline(always)]
    unsafe fn times(self, coefficient: u8) -> Self {
        // SAFETY: the same instructions as the caller's.
        unsafe { [self[0].times(coefficient), self[1].times(coefficient)] }
    }
}

/// As many totals as stay in registers while the chunks are read once.
const ROWS_AT_ONCE: usize = 4;

/// Does the job, or hands it to `narrower` if a chunk is too short for two registers.
///
/// # Safety
/// The processor has the instructions of `V` and of `narrower`, and `V` is plain bytes.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector>(job: Products<'_>, narrower: unsafe fn(Products<'_>)) {
    if job.len < 2 * V::LEN {
        // SAFETY: the caller's promise.
        return unsafe { narrower(job) };
    }
    let matrices = job.matrix.chunks(ROWS_AT_ONCE * job.chunks.len());
    for (totals, matrix) in job.totals.chunks_mut(ROWS_AT_ONCE * job.len).zip(matrices) {
        let rows = matrix.len() / job.chunks.len();
        let part = Products { totals, matrix, ..job };
        // SAFETY: the part has that many rows, and its chunks fill two registers.
        unsafe {
            match rows {
                1 => multiply_rows::<[V; 2], 1>(part),
                2 => multiply_rows::<[V; 2], 2>(part),
                3 => multiply_rows::<[V; 2], 3>(part),
                _ => multiply_rows::<[V; 2], ROWS_AT_ONCE>(part),
            }
        }
    }
}

/// # Safety
/// As for [`multiply`]; the job has `ROWS` rows, and a chunk fills a `V`.
#[inline(always)]
unsafe fn multiply_rows<V: Vector, const ROWS: usize>(mut job: Products<'_>) {
    let last_at = job.len - V::LEN;
    // SAFETY: no offset is past `last_at`.
    unsafe {
        // The last register may overlap the one before it, so it is read before any is written.
        let last = sums::<V, ROWS>(&job, last_at);
        let mut at = 0;
        while at < last_at {
            let sums = sums::<V, ROWS>(&job, at);
            store(&mut job, at, sums);
            at += V::LEN;
        }
        store(&mut job, last_at, last);
    }
}

/// # Safety
/// As for [`multiply_rows`], and a `V` fits into a chunk at `at`.
#[inline(always)]
unsafe fn sums<V: Vector, const ROWS: usize>(job: &Products<'_>, at: usize) -> [V; ROWS] {
    // SAFETY: every chunk and every total is `job.len` long, and the matrix has a coefficient for
    // each pair of them.
    unsafe {
        let mut sums: [V; ROWS] = std::mem::zeroed();
        if job.keeps_totals {
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = job.totals.as_ptr().add(row * job.len + at).cast::<V>().read_unaligned();
            }
        }
        for (column, chunk) in job.chunks.iter().enumerate() {
            let elements = chunk.as_ptr().add(at).cast::<V>().read_unaligned();
            for (row, sum) in sums.iter_mut().enumerate() {
                let coefficient = *job.matrix.get_unchecked(row * job.chunks.len() + column);
                *sum = sum.add(elements.times(coefficient));
            }
        }
        sums
    }
}

/// # Safety
/// As for [`sums`].
#[inline(always)]
unsafe fn store<V: Vector, const ROWS: usize>(job: &mut Products<'_>, at: usize, sums: [V; ROWS]) {
    for (row, &sum) in sums.iter().enumerate() {
        // SAFETY: each of the `ROWS` totals is `job.len` long.
        unsafe { job.totals.as_mut_ptr().add(row * job.len + at).cast::<V>().write_unaligned(sum) }
    }
}
