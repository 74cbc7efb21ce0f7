//! The system calls that every kind of socket shares.

#![allow(unsafe_code)]

use libc::c_int;
use sinckit_wire::Nanos;
use sinckit_wire::units::SECOND;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::{io, ptr};

/// Of the kernel's queue, which charges about 800 bytes for the shortest frame.
const QUEUE_BYTES: c_int = 128 << 20;

#[derive(Debug)]
pub struct Socket(OwnedFd);

pub fn checked(status: c_int) -> io::Result<c_int> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}

/// Returns when a socket has something, at a signal, or after `span`.
pub fn wait(descriptors: &[RawFd], span: Nanos) {
    let watch = |&fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
    let mut watched: smallvec::SmallVec<[_; 8]> = descriptors.iter().map(watch).collect();
    let span = span.max(0);
    let limit = libc::timespec { tv_sec: (span / SECOND) as _, tv_nsec: (span % SECOND) as _ };
    // SAFETY: the list has the length given, and it and the limit outlive the call.
    unsafe { libc::ppoll(watched.as_mut_ptr(), watched.len() as _, &limit, ptr::null()) };
}

impl Socket {
    /// With the family's protocol 0.
    pub fn open(family: c_int, kind: c_int) -> io::Result<Self> {
        // SAFETY: the call takes no pointer, and nothing else owns the descriptor that it gives.
        unsafe {
            let descriptor = checked(libc::socket(family, kind | libc::SOCK_CLOEXEC, 0))?;
            Ok(Self(OwnedFd::from_raw_fd(descriptor)))
        }
    }

    pub fn set<T>(&self, level: c_int, option: c_int, value: T) -> io::Result<()> {
        let (pointer, len) = (ptr::from_ref(&value).cast(), size_of::<T>() as _);
        // SAFETY: the pointer and the length are those of `value`.
        checked(unsafe { libc::setsockopt(self.as_raw_fd(), level, option, pointer, len) })?;
        Ok(())
    }

    /// # Safety
    /// Any bytes are a valid `T`.
    pub unsafe fn get<T>(&self, level: c_int, option: c_int) -> io::Result<T> {
        // SAFETY: the pointer and the length are those of `value`, which the caller vouches for.
        unsafe {
            let (mut value, mut len): (T, _) = (zeroed(), size_of::<T>() as libc::socklen_t);
            let pointer = ptr::from_mut(&mut value).cast();
            checked(libc::getsockopt(self.as_raw_fd(), level, option, pointer, &mut len))?;
            Ok(value)
        }
    }

    pub fn bind<T>(&self, address: T) -> io::Result<()> {
        let (pointer, len) = (ptr::from_ref(&address).cast(), size_of::<T>() as _);
        // SAFETY: the pointer and the length are those of `address`.
        checked(unsafe { libc::bind(self.as_raw_fd(), pointer, len) }).map(drop)
    }

    /// Of an AF_PACKET socket.
    pub fn bind_link(&self, index: u32, protocol: u16) -> io::Result<()> {
        self.bind(libc::sockaddr_ll {
            sll_family: libc::AF_PACKET as u16,
            sll_protocol: protocol.to_be(),
            sll_ifindex: index as c_int,
            sll_hatype: 0,
            sll_pkttype: 0,
            sll_halen: 0,
            sll_addr: [0; 8],
        })
    }

    /// The memory of the frames that have not left yet.
    pub fn unsent(&self) -> io::Result<c_int> {
        let mut bytes: c_int = 0;
        // SAFETY: the request writes one `int`.
        checked(unsafe { libc::ioctl(self.as_raw_fd(), libc::TIOCOUTQ as _, &mut bytes) })?;
        Ok(bytes)
    }

    pub fn enlarge_queue(&self) -> io::Result<()> {
        // Without CAP_NET_ADMIN, net.core.rmem_max caps the queue.
        (self.set(libc::SOL_SOCKET, libc::SO_RCVBUFFORCE, QUEUE_BYTES))
            .or_else(|_| self.set(libc::SOL_SOCKET, libc::SO_RCVBUF, QUEUE_BYTES))
    }

    /// What found the queue full, since the socket was opened.
    pub fn drops(&self) -> io::Result<u32> {
        const DROPS: usize = libc::SK_MEMINFO_DROPS as usize;
        // SAFETY: any bytes are valid numbers.
        let counts: [u32; DROPS + 1] = unsafe { self.get(libc::SOL_SOCKET, libc::SO_MEMINFO) }?;
        Ok(counts[DROPS])
    }

    pub fn into_file(self) -> std::fs::File {
        self.0.into()
    }
}

impl From<OwnedFd> for Socket {
    fn from(descriptor: OwnedFd) -> Self {
        Self(descriptor)
    }
}

impl AsRawFd for Socket {
    fn as_raw_fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}
