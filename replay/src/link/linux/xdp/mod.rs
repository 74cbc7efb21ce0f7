//! Sends through AF_XDP sockets (see the kernel's networking/af_xdp.rst).
//!
//! Each thread has a socket, and a queue of the interface while there are enough. Threads on one
//! queue share its memory and its ring of completions.

mod program;
mod ring;
mod sender;

pub use sender::XdpSender;

use super::device;
use super::socket::Socket;
use crate::link::Interface;
use ring::{Mapping, Ring};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// No piece of a frame may cross from one chunk into the next.
const CHUNK: usize = 4096;
/// A sender fills one bay of its memory after another, and uses one again when all of it has left.
const BAYS: usize = 8;
const BAY_BYTES: usize = 32 * CHUNK;
const BAY_PIECES: usize = 256;
/// With zero copy the card also receives into our memory, and would go deaf without any.
const RECEIVE_CHUNKS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Copy,
    /// Attaching a program makes some drivers restart the link.
    ZeroCopy {
        may_attach: bool,
    },
}

/// What the senders on one queue share.
struct Queue {
    memory: Mapping,
    completions: Mutex<Completions>,
    mode: Mode,
}

struct Completions {
    ring: Ring<u64>,
    /// The pieces that have left each bay.
    by_bay: Vec<u64>,
}

/// One sender for each thread.
pub fn open(interface: &Interface, threads: usize, mode: Mode) -> io::Result<Vec<XdpSender>> {
    const LINK_PATIENCE: Duration = Duration::from_secs(15);
    let queues = device::transmit_queues(&interface.name).min(threads);
    let mut senders = Vec::new();
    for id in 0..queues {
        let sharers = (id..threads).step_by(queues).count();
        senders.extend(open_queue(interface, id as u32, sharers, mode)?);
    }
    if let Mode::ZeroCopy { may_attach } = mode {
        if senders[0].probe().is_err() {
            if !may_attach {
                return Err(io::Error::other("its driver wants an XDP program attached"));
            }
            let link: Arc<OwnedFd> =
                program::attach(interface.index, has_long_frames(interface))?.into();
            senders.iter_mut().for_each(|sender| sender.program = Some(link.clone()));
        }
        // Binding, too, may have restarted the link.
        interface.check_link(LINK_PATIENCE).map_err(io::Error::other)?;
    }
    senders.iter().try_for_each(XdpSender::probe)?;
    Ok(senders)
}

fn has_long_frames(interface: &Interface) -> bool {
    // The kernel keeps this much of a chunk for itself when it receives.
    const OVERHEAD: usize = 1024;
    interface.mtu as usize > CHUNK - OVERHEAD
}

fn open_queue(
    interface: &Interface,
    id: u32,
    sharers: usize,
    mode: Mode,
) -> io::Result<Vec<XdpSender>> {
    let (bays, receive_chunks) =
        (sharers * BAYS, if mode == Mode::Copy { 0 } else { RECEIVE_CHUNKS });
    let len = bays * BAY_BYTES + receive_chunks * CHUNK;
    let (first, memory) = (Socket::open(libc::AF_XDP, libc::SOCK_RAW)?, Mapping::anonymous(len)?);
    // An `xdp_umem_reg` in its first form: address, length, size of a chunk and headroom.
    let sizes = [CHUNK as u32, 0].map(u32::to_ne_bytes);
    let place = [memory.address(), len as u64].map(u64::to_ne_bytes);
    let mut registration = [0; 24];
    registration.copy_from_slice(&[place.as_flattened(), sizes.as_flattened()].concat());
    first.set(libc::SOL_XDP, libc::XDP_UMEM_REG, registration).map_err(explain)?;

    let mut fill = Ring::new(&first, libc::XDP_UMEM_FILL_RING, receive_chunks)?;
    (0..receive_chunks).for_each(|chunk| fill.push((bays * BAY_BYTES + chunk * CHUNK) as u64));
    fill.publish();
    let ring = Ring::new(&first, libc::XDP_UMEM_COMPLETION_RING, bays * BAY_PIECES)?;
    let completions = Mutex::new(Completions { ring, by_bay: vec![0; bays] });
    let queue = Arc::new(Queue { memory, completions, mode });

    let mut address = libc::sockaddr_xdp {
        sxdp_family: libc::AF_XDP as u16,
        sxdp_flags: if mode == Mode::Copy { libc::XDP_COPY } else { libc::XDP_ZEROCOPY }
            | if has_long_frames(interface) { libc::XDP_USE_SG } else { 0 },
        sxdp_ifindex: interface.index,
        sxdp_queue_id: id,
        sxdp_shared_umem_fd: 0,
    };
    let others = (1..sharers).map(|_| Socket::open(libc::AF_XDP, libc::SOCK_RAW));
    let owner = first.as_raw_fd() as u32;
    let sockets = std::iter::once(Ok(first)).chain(others).enumerate();
    let senders = sockets.map(|(seat, socket)| {
        let socket = socket?;
        let ring = Ring::new(&socket, libc::XDP_TX_RING, BAYS * BAY_PIECES)?;
        bind(&socket, address).map_err(explain)?;
        (address.sxdp_flags, address.sxdp_shared_umem_fd) = (libc::XDP_SHARED_UMEM, owner);
        Ok(XdpSender::new(socket, ring, queue.clone(), seat))
    });
    senders.collect()
}

/// The kernel frees a queue a little after the socket that had it is closed.
fn bind(socket: &Socket, address: libc::sockaddr_xdp) -> io::Result<()> {
    const PATIENCE: Duration = Duration::from_millis(300);
    let start = Instant::now();
    loop {
        match socket.bind(address) {
            Err(error)
                if error.kind() == io::ErrorKind::ResourceBusy && start.elapsed() < PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(2));
            }
            bound => return bound,
        }
    }
}

fn explain(error: io::Error) -> io::Error {
    io::Error::other(match error.raw_os_error() {
        Some(libc::ENOBUFS) => "it may not lock enough memory (see `ulimit -l`, or cap_ipc_lock)",
        Some(libc::EBUSY) => "another program has the interface's queue",
        Some(libc::EOPNOTSUPP) => "the driver does not offer it",
        Some(libc::EINVAL) => "the kernel refuses it (an MTU above 3072 needs Linux 6.6)",
        _ => return error,
    })
}
