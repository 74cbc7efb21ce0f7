//! Puts frames on one interface, where a capture on this machine sees them too.

use super::Interface;
use super::packet_socket::{self, PacketSocket};
use crate::Error;
use std::time::{Duration, Instant};

/// How long a queue may stay full before the link counts as stuck.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Sender {
    interface: Interface,
    socket: PacketSocket,
}

impl Sender {
    pub fn open(interface: &Interface) -> Result<Self, Error> {
        let socket = PacketSocket::sending(interface.index);
        let socket = socket.map_err(|cause| interface.error("send on", &cause))?;
        Ok(Self { interface: interface.clone(), socket })
    }

    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    pub fn send(&mut self, frame: &[u8]) -> Result<(), Error> {
        self.send_all(&[frame])
    }

    /// In order, with few system calls. It waits out a full queue, and stops at any other failure.
    pub fn send_all(&mut self, mut frames: &[&[u8]]) -> Result<(), Error> {
        let mut full_since = None;
        while let Some(first) = frames.first() {
            match self.socket.send(frames) {
                Ok(sent) => (frames, full_since) = (&frames[sent..], None),
                Err(cause)
                    if packet_socket::is_busy(&cause)
                        && full_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE =>
                {
                    std::thread::yield_now()
                }
                Err(cause) => {
                    let doing = format!("send a frame of {} bytes on", first.len());
                    return Err(self.interface.error(&doing, &cause));
                }
            }
        }
        Ok(())
    }
}
