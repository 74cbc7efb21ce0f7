//! Keeps threads that send apart. A scheduler that saves power packs them onto one processor.

#![allow(unsafe_code)]

use std::mem::zeroed;

/// Limits the calling thread to its share of the processors that it may use, if each thread can
/// have one.
pub fn take_share(thread: usize, threads: usize) {
    // SAFETY: zeros are an empty set, the size is that of a set, and every number is within one.
    unsafe {
        let (mut allowed, mut share): (libc::cpu_set_t, libc::cpu_set_t) = zeroed();
        libc::sched_getaffinity(0, size_of_val(&allowed), &mut allowed);
        if (2..=libc::CPU_COUNT(&allowed) as usize).contains(&threads) {
            let all = (0..8 * size_of_val(&allowed)).filter(|&one| libc::CPU_ISSET(one, &allowed));
            all.skip(thread).step_by(threads).for_each(|one| libc::CPU_SET(one, &mut share));
            libc::sched_setaffinity(0, size_of_val(&share), &share);
        }
    }
}
