//! Linux's AF_PACKET sockets, in batches (see packet(7)).

#![allow(unsafe_code)]

use super::{Interface, Listening, now};
use libc::{c_int, c_void};
use sinckit_wire::units::SECOND;
use sinckit_wire::{Direction, Frame, Nanos};
use std::io;
use std::mem::{size_of, zeroed};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::ptr;

const BATCH: usize = 64;
/// Of the kernel's queue, which charges about 800 bytes for the shortest frame.
const QUEUE_BYTES: c_int = 128 << 20;
const MACS_LEN: usize = 12;
const TAG_LEN: usize = 4;

#[derive(Debug)]
pub(super) struct PacketSocket(OwnedFd);

fn checked(status: c_int) -> io::Result<c_int> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}

fn open(family: c_int, kind: c_int) -> io::Result<OwnedFd> {
    // SAFETY: the call takes no pointer, and nothing else owns the descriptor that it gives.
    unsafe {
        Ok(OwnedFd::from_raw_fd(checked(libc::socket(family, kind | libc::SOCK_CLOEXEC, 0))?))
    }
}

pub(super) fn is_busy(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ENOBUFS | libc::EAGAIN | libc::EINTR))
}

pub(super) fn is_gone(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ENXIO | libc::ENODEV))
}

/// It asks a socket, because /sys may show the interfaces of another network namespace.
pub(super) fn ethernet_mtu(name: &str) -> io::Result<u32> {
    let socket = open(libc::AF_UNIX, libc::SOCK_DGRAM)?;
    // SAFETY: zeros are a valid `ifreq`, its name keeps a closing zero, and each request fills
    // the member of the union that is read after it.
    unsafe {
        let mut request: libc::ifreq = zeroed();
        for (slot, byte) in request.ifr_name.iter_mut().zip(name.bytes().take(libc::IFNAMSIZ - 1)) {
            *slot = byte as _;
        }
        checked(libc::ioctl(socket.as_raw_fd(), libc::SIOCGIFHWADDR as _, &mut request))?;
        let hardware = request.ifr_ifru.ifru_hwaddr.sa_family;
        if ![libc::ARPHRD_ETHER, libc::ARPHRD_LOOPBACK].contains(&hardware) {
            return Err(io::Error::other("it does not carry Ethernet frames"));
        }
        checked(libc::ioctl(socket.as_raw_fd(), libc::SIOCGIFMTU as _, &mut request))?;
        Ok(request.ifr_ifru.ifru_mtu as u32)
    }
}

/// Returns when a socket has something, at a signal, or after `span`.
pub(super) fn wait<'s>(sockets: impl Iterator<Item = &'s PacketSocket>, span: Nanos) {
    let watch = |socket: &PacketSocket| libc::pollfd {
        fd: socket.0.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    let mut watched: smallvec::SmallVec<[_; 8]> = sockets.map(watch).collect();
    let span = span.max(0);
    let limit = libc::timespec { tv_sec: (span / SECOND) as _, tv_nsec: (span % SECOND) as _ };
    // SAFETY: the list has the length given, and it and the limit outlive the call.
    unsafe { libc::ppoll(watched.as_mut_ptr(), watched.len() as _, &limit, ptr::null()) };
}

impl PacketSocket {
    /// Protocol 0 receives nothing.
    pub fn sending(index: u32) -> io::Result<Self> {
        let socket = Self(open(libc::AF_PACKET, libc::SOCK_RAW)?);
        socket.bind(index, 0)?;
        Ok(socket)
    }

    /// It is bound last, so that no frame comes from another interface or without its time.
    pub fn listening(interface: &Interface, listening: &Listening) -> io::Result<Self> {
        let socket = Self(open(libc::AF_PACKET, libc::SOCK_RAW)?);
        socket.set(libc::SOL_SOCKET, libc::SO_TIMESTAMPNS, 1)?;
        socket.set(libc::SOL_PACKET, libc::PACKET_AUXDATA, 1)?;
        // Without CAP_NET_ADMIN, net.core.rmem_max caps the queue.
        (socket.set(libc::SOL_SOCKET, libc::SO_RCVBUFFORCE, QUEUE_BYTES))
            .or_else(|_| socket.set(libc::SOL_SOCKET, libc::SO_RCVBUF, QUEUE_BYTES))?;
        // The loopback interface shows each frame twice, leaving and arriving.
        if !listening.outgoing || interface.is_loopback {
            socket.set(libc::SOL_PACKET, libc::PACKET_IGNORE_OUTGOING, 1)?;
        }
        if listening.promiscuous {
            let membership = libc::packet_mreq {
                mr_ifindex: interface.index as c_int,
                mr_type: libc::PACKET_MR_PROMISC as u16,
                mr_alen: 0,
                mr_address: [0; 8],
            };
            socket.set(libc::SOL_PACKET, libc::PACKET_ADD_MEMBERSHIP, membership)?;
        }
        socket.bind(interface.index, libc::ETH_P_ALL as u16)?;
        Ok(socket)
    }

    fn set<T>(&self, level: c_int, option: c_int, value: T) -> io::Result<()> {
        let (pointer, len) = (ptr::from_ref(&value).cast(), size_of::<T>() as _);
        // SAFETY: the pointer and the length are those of `value`.
        checked(unsafe { libc::setsockopt(self.0.as_raw_fd(), level, option, pointer, len) })?;
        Ok(())
    }

    fn bind(&self, index: u32, protocol: u16) -> io::Result<()> {
        // SAFETY: zeros are a valid address, and the length is that of the address.
        unsafe {
            let address = libc::sockaddr_ll {
                sll_family: libc::AF_PACKET as u16,
                sll_protocol: protocol.to_be(),
                sll_ifindex: index as c_int,
                ..zeroed()
            };
            let len = size_of::<libc::sockaddr_ll>() as _;
            checked(libc::bind(self.0.as_raw_fd(), ptr::from_ref(&address).cast(), len))?;
        }
        Ok(())
    }

    /// Sends some from the start of the list, and gives how many. An error is the first frame's.
    pub fn send(&self, frames: &[&[u8]]) -> io::Result<usize> {
        let (fd, flags) = (self.0.as_raw_fd(), libc::MSG_DONTWAIT);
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

    /// Fills an empty inbox without waiting, and tells whether more may be queued.
    pub fn receive(&self, inbox: &mut Inbox) -> io::Result<bool> {
        // SAFETY: zeros are valid in all four types. Each header points to its own address, slot
        // and control buffer with their true lengths, and all of them outlive the loop below.
        unsafe {
            let (mut parts, mut headers): ([libc::iovec; BATCH], [libc::mmsghdr; BATCH]) = zeroed();
            let (mut senders, mut controls): ([libc::sockaddr_ll; BATCH], [[u64; 10]; BATCH]) =
                zeroed();
            let slots = inbox.slots.chunks_exact_mut(TAG_LEN + inbox.snap_len);
            let buffers = parts.iter_mut().zip(&mut senders).zip(&mut controls);
            for ((slot, header), ((part, sender), control)) in slots.zip(&mut headers).zip(buffers)
            {
                let (header, room) = (&mut header.msg_hdr, &mut slot[TAG_LEN..]);
                (part.iov_base, part.iov_len) = (room.as_mut_ptr().cast(), room.len());
                (header.msg_iov, header.msg_iovlen) = (part, 1);
                header.msg_namelen = size_of_val(sender) as _;
                header.msg_name = ptr::from_mut(sender).cast();
                header.msg_controllen = size_of_val(control) as _;
                header.msg_control = control.as_mut_ptr().cast();
            }
            let (fd, flags) = (self.0.as_raw_fd(), (libc::MSG_DONTWAIT | libc::MSG_TRUNC) as _);
            let count =
                libc::recvmmsg(fd, headers.as_mut_ptr(), BATCH as _, flags, ptr::null_mut());
            let count = match checked(count) {
                Err(error) if is_busy(&error) => 0,
                count => count? as usize,
            };
            inbox.clear();
            for (header, sender) in headers[..count].iter().zip(&senders) {
                let (time, extra) = read_controls(&header.msg_hdr);
                let is_outgoing = sender.sll_pkttype == libc::PACKET_OUTGOING;
                inbox.add(header.msg_len as usize, time, is_outgoing, extra);
            }
            Ok(count == BATCH)
        }
    }

    /// The drops since it was last asked.
    pub fn take_drops(&self) -> u64 {
        let mut counts = libc::tpacket_stats { tp_packets: 0, tp_drops: 0 };
        let mut len = size_of_val(&counts) as libc::socklen_t;
        let (fd, pointer) = (self.0.as_raw_fd(), ptr::from_mut(&mut counts).cast());
        // SAFETY: the pointer and the length are those of `counts`.
        unsafe {
            libc::getsockopt(fd, libc::SOL_PACKET, libc::PACKET_STATISTICS, pointer, &mut len)
        };
        counts.tp_drops.into()
    }
}

/// The kernel's time of a frame, and what it knows besides the bytes.
///
/// # Safety
/// The kernel has filled `header`, and its control buffer still lives.
unsafe fn read_controls(header: &libc::msghdr) -> (Nanos, Option<libc::tpacket_auxdata>) {
    let (mut time, mut extra) = (None, None);
    // SAFETY: the macros stay within the buffer, and each kind of message holds the type read.
    unsafe {
        let mut control = libc::CMSG_FIRSTHDR(header);
        while let Some(message) = control.as_ref() {
            let data = libc::CMSG_DATA(control);
            match (message.cmsg_level, message.cmsg_type) {
                (libc::SOL_SOCKET, libc::SCM_TIMESTAMPNS) => {
                    let stamp: libc::timespec = ptr::read_unaligned(data.cast());
                    time = Some(stamp.tv_sec as Nanos * SECOND + stamp.tv_nsec as Nanos);
                }
                (libc::SOL_PACKET, libc::PACKET_AUXDATA) => {
                    extra = Some(ptr::read_unaligned(data.cast()));
                }
                _ => {}
            }
            control = libc::CMSG_NXTHDR(header, control);
        }
    }
    (time.unwrap_or_else(now), extra)
}

/// One batch of received frames. Each slot has room in front for a VLAN tag.
#[derive(Debug)]
pub(super) struct Inbox {
    snap_len: usize,
    slots: Vec<u8>,
    /// Each frame but for its bytes, and where those lie.
    frames: Vec<(Frame<'static>, std::ops::Range<usize>)>,
    taken: usize,
}

impl Inbox {
    pub fn new(snap_len: usize) -> Self {
        let slots = vec![0; BATCH * (TAG_LEN + snap_len)];
        Self { snap_len, slots, frames: Vec::with_capacity(BATCH), taken: 0 }
    }

    /// That of the next frame.
    #[inline]
    pub fn time(&self) -> Option<Nanos> {
        self.frames.get(self.taken).map(|(frame, _)| frame.time)
    }

    /// There must be a next frame.
    #[inline]
    pub fn take(&mut self) -> Frame<'_> {
        let (frame, place) = &self.frames[self.taken];
        self.taken += 1;
        Frame { bytes: &self.slots[place.clone()], ..*frame }
    }

    fn clear(&mut self) {
        self.frames.clear();
        self.taken = 0;
    }

    /// Describes the next slot, and puts back the outer VLAN tag, which the kernel takes off.
    fn add(&mut self, len: usize, time: Nanos, is_out: bool, extra: Option<libc::tpacket_auxdata>) {
        let mut start = self.frames.len() * (TAG_LEN + self.snap_len) + TAG_LEN;
        // A filter may have cut the frame, and then only the extra data has its length.
        let (mut len, mut wire_len) = (len, extra.map_or(len as u32, |extra| extra.tp_len));
        let tagged = extra.filter(|extra| extra.tp_status & libc::TP_STATUS_VLAN_VALID != 0);
        if let Some(extra) = tagged {
            wire_len += TAG_LEN as u32;
            if len.min(self.snap_len) >= MACS_LEN {
                let names_kind = extra.tp_status & libc::TP_STATUS_VLAN_TPID_VALID != 0;
                let kind = if names_kind { extra.tp_vlan_tpid } else { libc::ETH_P_8021Q as u16 };
                self.slots.copy_within(start..start + MACS_LEN, start - TAG_LEN);
                (start, len) = (start - TAG_LEN, len + TAG_LEN);
                let tag = [kind, extra.tp_vlan_tci].map(u16::to_be_bytes);
                self.slots[start + MACS_LEN..][..TAG_LEN].copy_from_slice(tag.as_flattened());
            }
        }
        let direction = if is_out { Direction::Out } else { Direction::In };
        let frame = Frame { wire_len, time, direction, ..Frame::default() };
        self.frames.push((frame, start..start + len.min(self.snap_len)));
    }
}
