//! Receives through an AF_PACKET socket, in batches (see packet(7)).

#![allow(unsafe_code)]

use super::device;
use super::socket::{Socket, checked};
use crate::link::tap::{BATCH, Inbox, Tap};
use crate::link::{Interface, Listening, now};
use libc::c_int;
use sinckit_wire::units::SECOND;
use sinckit_wire::{Direction, Frame, Nanos};
use std::io::{
    self,
    ErrorKind::{Interrupted, WouldBlock},
};
use std::mem::zeroed;
use std::os::fd::AsRawFd;
use std::ptr;
use std::time::{Duration, Instant};

/// Asking the card costs far more than asking the socket.
const CARD_ASKED_EVERY: Duration = Duration::from_millis(5);

#[derive(Debug)]
pub struct PacketTap {
    socket: Socket,
    interface: Interface,
    /// What the card had missed, and when it said so.
    missed: (Option<u32>, Instant),
}

impl PacketTap {
    pub fn open(interface: &Interface, listening: &Listening) -> io::Result<Self> {
        let socket = Socket::open(libc::AF_PACKET, libc::SOCK_RAW)?;
        socket.set(libc::SOL_SOCKET, libc::SO_TIMESTAMPNS, 1)?;
        socket.set(libc::SOL_PACKET, libc::PACKET_AUXDATA, 1)?;
        socket.enlarge_queue()?;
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
        let missed = (device::missed_frames(&interface.name), Instant::now());
        Ok(Self { socket, interface: interface.clone(), missed })
    }

    /// Has the kernel pass only what a classic BPF program accepts.
    #[cfg(feature = "libpcap")]
    pub fn attach(&self, mut program: Vec<libc::sock_filter>) -> io::Result<()> {
        let len = program.len().try_into().unwrap_or(u16::MAX);
        let program = libc::sock_fprog { len, filter: program.as_mut_ptr() };
        self.socket.set(libc::SOL_SOCKET, libc::SO_ATTACH_FILTER, program)
    }

    /// Those that the card had no room for since it was last asked.
    fn take_missed(&mut self) -> u32 {
        if self.missed.1.elapsed() < CARD_ASKED_EVERY {
            return 0;
        }
        let (before, after) = (self.missed.0, device::missed_frames(&self.interface.name));
        self.missed = (after, Instant::now());
        before.zip(after).map_or(0, |(before, after)| after.saturating_sub(before))
    }
}

impl Tap for PacketTap {
    fn start(&mut self) -> io::Result<()> {
        self.socket.bind_link(self.interface.index, libc::ETH_P_ALL as u16)
    }

    fn descriptor(&self) -> Option<c_int> {
        Some(self.socket.as_raw_fd())
    }

    fn receive(&mut self, inbox: &mut Inbox) -> io::Result<bool> {
        // SAFETY: zeros are valid in all four types. Each header points to its own address, slot
        // and control buffer with their true lengths, and all of them outlive the loop below.
        unsafe {
            let (mut parts, mut headers): ([libc::iovec; BATCH], [libc::mmsghdr; BATCH]) = zeroed();
            let (mut senders, mut controls): ([libc::sockaddr_ll; BATCH], [[u64; 10]; BATCH]) =
                zeroed();
            let slots = inbox.empty_slots();
            let buffers = parts.iter_mut().zip(&mut senders).zip(&mut controls);
            for ((room, header), ((part, sender), control)) in slots.zip(&mut headers).zip(buffers)
            {
                let header = &mut header.msg_hdr;
                (part.iov_base, part.iov_len) = (room.as_mut_ptr().cast(), room.len());
                (header.msg_iov, header.msg_iovlen) = (part, 1);
                header.msg_namelen = size_of_val(sender) as _;
                header.msg_name = ptr::from_mut(sender).cast();
                header.msg_controllen = size_of_val(control) as _;
                header.msg_control = control.as_mut_ptr().cast();
            }
            let (fd, flags) =
                (self.socket.as_raw_fd(), (libc::MSG_DONTWAIT | libc::MSG_TRUNC) as _);
            let count =
                libc::recvmmsg(fd, headers.as_mut_ptr(), BATCH as _, flags, ptr::null_mut());
            let count = match checked(count) {
                Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => 0,
                count => count? as usize,
            };
            for (header, sender) in headers[..count].iter().zip(&senders) {
                let (time, extra) = read_controls(&header.msg_hdr);
                let is_outgoing = sender.sll_pkttype == libc::PACKET_OUTGOING;
                let direction = if is_outgoing { Direction::Out } else { Direction::In };
                // A filter may have cut the frame, and then only the extra data has its length.
                let wire_len = extra.map_or(header.msg_len, |extra| extra.tp_len);
                let facts = Frame { wire_len, time, direction, ..Frame::default() };
                inbox.add(facts, header.msg_len as usize, extra.and_then(vlan_tag));
            }
            Ok(count == BATCH)
        }
    }

    fn take_drops(&mut self) -> u64 {
        // SAFETY: the counts are plain numbers.
        let counts = unsafe { self.socket.get(libc::SOL_PACKET, libc::PACKET_STATISTICS) };
        let dropped = counts.map_or(0, |counts: libc::tpacket_stats| counts.tp_drops);
        u64::from(dropped) + u64::from(self.take_missed())
    }
}

/// The outer one, which the kernel takes off.
fn vlan_tag(extra: libc::tpacket_auxdata) -> Option<[u16; 2]> {
    let names_kind = extra.tp_status & libc::TP_STATUS_VLAN_TPID_VALID != 0;
    let kind = if names_kind { extra.tp_vlan_tpid } else { libc::ETH_P_8021Q as u16 };
    (extra.tp_status & libc::TP_STATUS_VLAN_VALID != 0).then_some([kind, extra.tp_vlan_tci])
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
