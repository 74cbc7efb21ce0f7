//! Receives telemetry reports on a UDP socket, which needs no privilege.

use super::now;
use crate::Error;
use sinckit_wire::{Endpoints, Envelope, Frame, Mac, Nanos};
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

/// The longest that one call waits past its time.
const PATIENCE: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub struct Collector {
    socket: UdpSocket,
    address: SocketAddr,
    port: u16,
    payload: Vec<u8>,
    frame: Vec<u8>,
    #[cfg(target_os = "linux")]
    queue: super::linux::socket::Socket,
    /// As the kernel counted them when last asked.
    #[cfg(target_os = "linux")]
    dropped: u32,
}

impl Collector {
    /// Each datagram becomes a frame to `port`, so that it is known for a report wherever it came.
    pub fn bind(address: SocketAddr, port: u16) -> Result<Self, Error> {
        let open = || -> std::io::Result<Self> {
            let socket = UdpSocket::bind(address)?;
            socket.set_read_timeout(Some(PATIENCE))?;
            #[cfg(target_os = "linux")]
            let queue =
                super::linux::socket::Socket::from(std::os::fd::OwnedFd::from(socket.try_clone()?));
            #[cfg(target_os = "linux")]
            queue.enlarge_queue()?;
            Ok(Self {
                address: socket.local_addr()?,
                socket,
                port,
                payload: vec![0; 1 << 16],
                frame: Vec::new(),
                #[cfg(target_os = "linux")]
                queue,
                #[cfg(target_os = "linux")]
                dropped: 0,
            })
        };
        open().map_err(|cause| error(address, &cause))
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// `None` once `until` has passed. The frame's Ethernet, IP and UDP headers are made here, of
    /// the sender's address.
    pub fn next(&mut self, until: Nanos) -> Result<Option<Frame<'_>>, Error> {
        use ErrorKind::{Interrupted, TimedOut, WouldBlock};
        while now() < until {
            let (len, from) = match self.socket.recv_from(&mut self.payload) {
                Ok(received) => received,
                Err(cause) if matches!(cause.kind(), WouldBlock | TimedOut | Interrupted) => {
                    continue;
                }
                Err(cause) => return Err(error(self.address, &cause)),
            };
            let src = from.ip().to_canonical();
            let dst = match (src, self.address.ip().to_canonical()) {
                (IpAddr::V4(_), IpAddr::V6(_)) => Ipv4Addr::UNSPECIFIED.into(),
                (IpAddr::V6(_), IpAddr::V4(_)) => Ipv6Addr::UNSPECIFIED.into(),
                (_, own) => own,
            };
            let endpoints = Endpoints { src, dst, src_port: from.port(), dst_port: self.port };
            let (src_mac, dst_mac) = (Mac::default(), Mac::default());
            let envelope = Envelope { src_mac, dst_mac, vlans: Vec::new(), endpoints };
            self.frame =
                envelope.build(&self.payload[..len]).map_err(|it| error(self.address, &it))?;
            return Ok(Some(Frame::ethernet(now(), &self.frame)));
        }
        Ok(None)
    }

    /// The datagrams that found the socket's queue full since the last call. Only Linux tells.
    pub fn take_drops(&mut self) -> u64 {
        #[cfg(target_os = "linux")]
        if let Ok(all) = self.queue.drops() {
            return all.wrapping_sub(std::mem::replace(&mut self.dropped, all)).into();
        }
        0
    }
}

fn error(address: SocketAddr, cause: &dyn std::fmt::Display) -> Error {
    Error::plain(format!("cannot collect reports on {address}: {cause}"))
}
