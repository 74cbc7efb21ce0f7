//! Puts frames on one interface, where a capture on this machine sees them too.

#[cfg(target_os = "linux")]
use super::linux::packet_socket::{BATCH, PacketSocket};
use super::{Interface, Losses, Outlet, PATIENCE, stuck};
use crate::Error;
use pnet_datalink::{Channel, Config, DataLinkSender};
use std::io::{self, ErrorKind};
use std::time::Instant;

pub struct Sender {
    interface: Interface,
    socket: Socket,
    losses: Losses,
}

enum Socket {
    #[cfg(target_os = "linux")]
    Packet(PacketSocket),
    Portable(Box<dyn DataLinkSender>),
}

impl Sender {
    /// AF_PACKET on Linux, and the portable path elsewhere.
    pub fn open(interface: &Interface) -> Result<Self, Error> {
        #[cfg(target_os = "linux")]
        return Self::new(interface, PacketSocket::open(interface.index).map(Socket::Packet));
        #[cfg(not(target_os = "linux"))]
        return Self::portable(interface);
    }

    pub(super) fn portable(interface: &Interface) -> Result<Self, Error> {
        const HEADERS: usize = 64;
        let config = Config {
            write_buffer_size: interface.mtu as usize + HEADERS,
            write_timeout: Some(PATIENCE),
            promiscuous: false,
            ..Config::default()
        };
        let found = interface.current().ok_or(io::Error::from_raw_os_error(libc::ENODEV));
        let socket = found.and_then(|found| match pnet_datalink::channel(&found, config)? {
            Channel::Ethernet(sender, _) => Ok(Socket::Portable(sender)),
            _ => Err(io::Error::other("it does not carry Ethernet frames")),
        });
        Self::new(interface, socket)
    }

    fn new(interface: &Interface, socket: io::Result<Socket>) -> Result<Self, Error> {
        let socket = socket.map_err(|cause| interface.error("send on", &cause))?;
        Ok(Self { interface: interface.clone(), socket, losses: Losses::default() })
    }

    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    pub fn send(&mut self, frame: &[u8]) -> Result<(), Error> {
        self.send_all(&[frame])
    }

    /// In order, with few system calls. It waits out a full queue, and stops at any other failure.
    pub fn send_all(&mut self, mut frames: &[&[u8]]) -> Result<(), Error> {
        while let Some(first) = frames.first() {
            let sent = Outlet::send(self, frames).map_err(|cause| {
                self.interface.error(&format!("send a frame of {} bytes on", first.len()), &cause)
            })?;
            frames = &frames[sent..];
        }
        Ok(())
    }

    /// Waits while the frames leave, and gives how many of those that it took the interface's
    /// queue has dropped. That may include frames of other programs.
    pub fn lost(&mut self) -> Result<u64, Error> {
        self.settle().map_err(|cause| self.interface.error("send on", &cause))?;
        Ok(Losses::total(&[self.losses]))
    }

    fn try_send(&mut self, frames: &[&[u8]]) -> io::Result<usize> {
        match &mut self.socket {
            #[cfg(target_os = "linux")]
            Socket::Packet(socket) => socket.send(frames).inspect(|&sent| {
                // A batch that ends early has met a refusal, whose error the kernel keeps to itself.
                self.losses.refused += u64::from(sent < frames.len().min(BATCH));
            }),
            Socket::Portable(sender) => {
                let sent = sender.send_to(frames[0], None);
                sent.unwrap_or(Err(io::Error::other("the frame is too long"))).map(|()| 1)
            }
        }
    }
}

impl Outlet for Sender {
    fn send(&mut self, frames: &[&[u8]]) -> io::Result<usize> {
        let mut full_since = None;
        loop {
            let cause = match self.try_send(frames) {
                Ok(sent) => return Ok(sent),
                Err(cause) => cause,
            };
            match cause.kind() {
                _ if cause.raw_os_error() == Some(libc::ENOBUFS) => self.losses.refused += 1,
                ErrorKind::WouldBlock | ErrorKind::Interrupted | ErrorKind::TimedOut => {}
                _ => return Err(cause),
            }
            if full_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                return Err(stuck());
            }
            std::thread::yield_now();
        }
    }

    fn settle(&mut self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if let Socket::Packet(socket) = &self.socket {
            self.losses.in_queue = socket.settle()?;
        }
        Ok(())
    }

    fn losses(&self) -> Losses {
        self.losses
    }
}

impl std::fmt::Debug for Sender {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sender").field("interface", &self.interface).finish_non_exhaustive()
    }
}
