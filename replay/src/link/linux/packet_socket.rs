//! Sends through an AF_PACKET socket, in batches (see packet(7)).

#![allow(unsafe_code)]

use super::qdisc;
use super::socket::{Socket, checked};
use crate::link::PATIENCE;
use libc::{c_int, c_void};
use std::io;
use std::mem::zeroed;
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

pub const BATCH: usize = 64;

#[derive(Debug)]
pub struct PacketSocket {
    socket: Socket,
    index: u32,
    /// What the interface's queue had dropped before.
    queue_drops: Option<u32>,
}

impl PacketSocket {
    /// Protocol 0 receives nothing.
    pub fn open(index: u32) -> io::Result<Self> {
        let socket = Socket::open(libc::AF_PACKET, libc::SOCK_RAW)?;
        let patience = libc::timeval { tv_sec: PATIENCE.as_secs() as _, tv_usec: 0 };
        socket.set(libc::SOL_SOCKET, libc::SO_SNDTIMEO, patience)?;
        socket.bind_link(index, 0)?;
        Ok(Self { socket, index, queue_drops: qdisc::drops(index) })
    }

    /// Sends some from the start of the list, and gives how many. An error is the first frame's.
    pub fn send(&self, frames: &[&[u8]]) -> io::Result<usize> {
        let (fd, flags) = (self.socket.as_raw_fd(), 0);
        if let [frame] = frames {
            // SAFETY: the pointer and the length are those of the frame.
            let sent = unsafe { libc::send(fd, frame.as_ptr().cast(), frame.len(), flags) };
            return checked(sent as c_int).map(|_| 1);
        }
        // SAFETY: zeros are valid in both types. The first `count` headers each point to one part,
        // which is a frame that outlives the call and that the kernel only reads.
        unsafe {
            let (mut parts, mut headers): ([libc::iovec; BATCH], [libc::mmsghdr; BATCH]) = zeroed();
            for ((frame, part), header) in frames.iter().zip(&mut parts).zip(&mut headers) {
                (part.iov_base, part.iov_len) = (frame.as_ptr() as *mut c_void, frame.len());
                (header.msg_hdr.msg_iov, header.msg_hdr.msg_iovlen) = (part, 1);
            }
            let count = frames.len().min(BATCH) as _;
            Ok(checked(libc::sendmmsg(fd, headers.as_mut_ptr(), count, flags as _))? as usize)
        }
    }

    /// Waits while the frames leave, and gives how many the interface's queue has dropped since
    /// the start. A queue such as `fq_codel` drops frames that it has taken, and tells no sender.
    pub fn settle(&self) -> io::Result<u64> {
        let (mut left, mut moved_at) = (self.socket.unsent()?, Instant::now());
        while left > 0 {
            std::thread::sleep(Duration::from_micros(200));
            match self.socket.unsent()? {
                fewer if fewer < left => (left, moved_at) = (fewer, Instant::now()),
                _ if moved_at.elapsed() > 5 * PATIENCE => return Err(crate::link::stuck()),
                _ => {}
            }
        }
        let counts = self.queue_drops.zip(qdisc::drops(self.index));
        Ok(counts.map_or(0, |(before, after)| after.saturating_sub(before).into()))
    }
}
