//! One thread's AF_XDP socket.

#![allow(unsafe_code)]

use super::ring::Ring;
use super::{BAY_BYTES, BAY_PIECES, BAYS, CHUNK, Completions, Mode, Queue};
use crate::link::linux::socket::{Socket, checked};
use crate::link::{Losses, Outlet, PATIENCE, stuck};
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{Arc, PoisonError};
use std::time::Instant;
use std::{io, ptr};

const CACHE_LINE: usize = 64;

pub struct XdpSender {
    socket: Socket,
    ring: Ring<libc::xdp_desc>,
    queue: Arc<Queue>,
    pub(super) program: Option<Arc<OwnedFd>>,
    /// Among those of the queue.
    first_bay: usize,
    /// The pieces that were ever put into each of our bays.
    given: [u64; BAYS],
    bay: usize,
    /// Of the current bay.
    bytes: usize,
    pieces: usize,
    dropped: u64,
}

impl XdpSender {
    pub(super) fn new(
        socket: Socket,
        ring: Ring<libc::xdp_desc>,
        queue: Arc<Queue>,
        seat: usize,
    ) -> Self {
        // Since Linux 6.17 one call may send more than 32 frames.
        const XDP_MAX_TX_SKB_BUDGET: libc::c_int = 9;
        let _ = socket.set(libc::SOL_XDP, XDP_MAX_TX_SKB_BUDGET, (BAYS * BAY_PIECES) as u32);
        let (given, bay, bytes, pieces, dropped) = Default::default();
        let first_bay = seat * BAYS;
        Self { socket, ring, queue, program: None, first_bay, given, bay, bytes, pieces, dropped }
    }

    /// Tells the kernel to look at the ring.
    fn wake(&self) -> io::Result<()> {
        let (fd, flags) = (self.socket.as_raw_fd(), libc::MSG_DONTWAIT);
        // SAFETY: no data and no address are passed.
        checked(unsafe { libc::sendto(fd, ptr::null(), 0, flags, ptr::null(), 0) } as _).map(drop)
    }

    /// Whether the driver would send.
    pub(super) fn probe(&self) -> io::Result<()> {
        self.wake()
    }

    /// In copy mode it returns when the driver has every frame; with zero copy, at once.
    fn kick(&mut self) -> io::Result<()> {
        self.ring.publish();
        let mut busy_since = None;
        loop {
            let Err(error) = self.wake() else { return Ok(()) };
            match error.raw_os_error() {
                // The driver threw one away, and the kernel stopped behind it.
                Some(libc::EBUSY) if self.queue.mode == Mode::Copy => self.dropped += 1,
                Some(libc::EAGAIN | libc::EBUSY | libc::ENOBUFS | libc::EINTR) => {
                    if busy_since.get_or_insert_with(Instant::now).elapsed() > 5 * PATIENCE {
                        return Err(stuck());
                    }
                }
                _ => return Err(error),
            }
        }
    }

    fn is_empty(&self, bay: usize) -> bool {
        let mut completions = self.queue.completions.lock().unwrap_or_else(PoisonError::into_inner);
        let Completions { ring, by_bay } = &mut *completions;
        ring.take_all(|address| {
            if let Some(count) = by_bay.get_mut(address as usize / BAY_BYTES) {
                *count += 1;
            }
        });
        by_bay[self.first_bay + bay] >= self.given[bay]
    }

    fn wait_for(&mut self, bay: usize) -> io::Result<()> {
        let start = Instant::now();
        while !self.is_empty(bay) {
            if start.elapsed() > 5 * PATIENCE {
                return Err(stuck());
            }
            self.kick()?;
        }
        Ok(())
    }

    /// False if the current bay has no room for it.
    #[inline]
    fn put(&mut self, frame: &[u8]) -> bool {
        let fits_chunk = self.bytes % CHUNK + frame.len() <= CHUNK;
        let start = if fits_chunk { self.bytes } else { self.bytes.next_multiple_of(CHUNK) };
        let pieces = frame.len().div_ceil(CHUNK);
        if start + frame.len() > BAY_BYTES || self.pieces + pieces > BAY_PIECES {
            return false;
        }
        let place = (self.first_bay + self.bay) * BAY_BYTES + start;
        // SAFETY: the bay is this sender's, and the kernel has given back all that it held before.
        unsafe { self.queue.memory.write(place, frame) };
        for (piece, bytes) in frame.chunks(CHUNK).enumerate() {
            let options = if piece + 1 < pieces { libc::XDP_PKT_CONTD } else { 0 };
            let (addr, len) = ((place + piece * CHUNK) as u64, bytes.len() as u32);
            self.ring.push(libc::xdp_desc { addr, len, options });
        }
        self.bytes = (start + frame.len()).next_multiple_of(CACHE_LINE);
        self.pieces += pieces;
        self.given[self.bay] += pieces as u64;
        true
    }
}

impl Outlet for XdpSender {
    fn send(&mut self, frames: &[&[u8]]) -> io::Result<usize> {
        let mut count = frames.iter().take_while(|frame| self.put(frame)).count();
        if count == 0 {
            let next = (self.bay + 1) % BAYS;
            self.wait_for(next)?;
            (self.bay, self.bytes, self.pieces) = (next, 0, 0);
            count = frames.iter().take_while(|frame| self.put(frame)).count();
        }
        self.kick()?;
        if count == 0 { Err(io::Error::from_raw_os_error(libc::EMSGSIZE)) } else { Ok(count) }
    }

    fn settle(&mut self) -> io::Result<()> {
        (0..BAYS).try_for_each(|bay| self.wait_for(bay))?;
        // SAFETY: the counts are plain numbers.
        let counts: libc::xdp_statistics =
            unsafe { self.socket.get(libc::SOL_XDP, libc::XDP_STATISTICS)? };
        self.dropped += counts.tx_invalid_descs;
        Ok(())
    }

    fn losses(&self) -> Losses {
        Losses { own: self.dropped, ..Default::default() }
    }
}
