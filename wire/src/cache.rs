//! Asks the processor for memory that will soon be needed, without waiting for it.

const LINE: usize = 64;

/// It is only a hint, so `place` may point anywhere.
#[inline(always)]
pub fn prefetch<T>(place: *const T) {
    prefetch_bytes(place.cast(), size_of::<T>());
}

#[inline(always)]
pub fn prefetch_all<T>(items: &[T]) {
    prefetch_bytes(items.as_ptr().cast(), size_of_val(items));
}

#[inline(always)]
fn prefetch_bytes(start: *const u8, len: usize) {
    let line_at = |offset| branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    (0..len.div_ceil(LINE)).for_each(|line| line_at(line * LINE));
    len.checked_sub(1).into_iter().for_each(line_at);
}
