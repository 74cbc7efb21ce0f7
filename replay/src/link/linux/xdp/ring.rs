//! Memory that is shared with the kernel, and the rings in it.

#![allow(unsafe_code)]

use crate::link::linux::socket::Socket;
use std::marker::PhantomData;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{io, ptr};

pub struct Mapping {
    start: *mut u8,
    len: usize,
}

// SAFETY: it is plain memory, and only unsafe functions write to it through a shared reference.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub fn anonymous(len: usize) -> io::Result<Self> {
        Self::new(len, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0)
    }

    fn new(len: usize, flags: libc::c_int, descriptor: libc::c_int, at: u64) -> io::Result<Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, flags | libc::MAP_POPULATE);
        // SAFETY: the kernel picks the place, so no other memory is replaced.
        match unsafe { libc::mmap64(ptr::null_mut(), len, access, flags, descriptor, at as _) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self { start: start.cast(), len }),
        }
    }

    pub fn address(&self) -> u64 {
        self.start as u64
    }

    /// # Safety
    /// Neither another thread nor the kernel is using that place.
    #[inline]
    pub unsafe fn write(&self, at: usize, bytes: &[u8]) {
        assert!(at + bytes.len() <= self.len);
        // SAFETY: the place lies within the mapping, and is the caller's alone.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.start.add(at), bytes.len()) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the memory any more.
        unsafe { libc::munmap(self.start.cast(), self.len) };
    }
}

/// One side's end of a ring: we either push, or take.
pub struct Ring<T> {
    mapping: Mapping,
    offsets: libc::xdp_ring_offset,
    /// A power of two.
    size: u32,
    /// Counts what we have pushed or taken.
    cursor: u32,
    entries: PhantomData<T>,
}

impl<T: Copy> Ring<T> {
    /// Has the kernel make the ring of `option`, and maps it.
    pub fn new(socket: &Socket, option: libc::c_int, size: usize) -> io::Result<Self> {
        let size = size.next_power_of_two() as u32;
        socket.set(libc::SOL_XDP, option, size)?;
        // SAFETY: the offsets are plain numbers.
        let all: libc::xdp_mmap_offsets =
            unsafe { socket.get(libc::SOL_XDP, libc::XDP_MMAP_OFFSETS)? };
        // Before Linux 5.4 they have another layout, which leaves the last ones unset.
        if all.cr.desc == 0 {
            return Err(io::Error::other("it needs Linux 5.4"));
        }
        let (offsets, place) = match option {
            libc::XDP_TX_RING => (all.tx, libc::XDP_PGOFF_TX_RING as u32 as u64),
            libc::XDP_UMEM_FILL_RING => (all.fr, libc::XDP_UMEM_PGOFF_FILL_RING),
            _ => (all.cr, libc::XDP_UMEM_PGOFF_COMPLETION_RING),
        };
        let len = offsets.desc as usize + size as usize * size_of::<T>();
        let mapping = Mapping::new(len, libc::MAP_SHARED, socket.as_raw_fd(), place)?;
        Ok(Self { mapping, offsets, size, cursor: 0, entries: PhantomData })
    }

    #[inline]
    fn counter(&self, offset: u64) -> &AtomicU32 {
        // SAFETY: the kernel keeps an aligned counter there, for as long as the mapping lives.
        unsafe { AtomicU32::from_ptr(self.mapping.start.add(offset as usize).cast()) }
    }

    #[inline]
    fn next_entry(&mut self) -> *mut T {
        let index = (self.cursor & (self.size - 1)) as usize;
        self.cursor = self.cursor.wrapping_add(1);
        self.mapping.start.wrapping_add(self.offsets.desc as usize + index * size_of::<T>()).cast()
    }

    /// The caller keeps no more in flight than the ring holds.
    #[inline]
    pub fn push(&mut self, entry: T) {
        // SAFETY: the entry lies within the mapping, and the kernel checks what it reads there.
        unsafe { self.next_entry().write(entry) };
    }

    /// Shows the kernel what was pushed.
    #[inline]
    pub fn publish(&self) {
        self.counter(self.offsets.producer).store(self.cursor, Ordering::Release);
    }

    #[inline]
    pub fn take_all(&mut self, mut take: impl FnMut(T)) {
        let end = self.counter(self.offsets.producer).load(Ordering::Acquire);
        while self.cursor != end {
            // SAFETY: the entry lies within the mapping, and the kernel has finished writing it.
            take(unsafe { self.next_entry().read() });
        }
        self.counter(self.offsets.consumer).store(end, Ordering::Release);
    }
}
