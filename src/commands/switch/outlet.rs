//! The sending side of one live port. A frame that cannot be sent is counted, and ends nothing.

use super::warn;
use sinckit_replay::{Error, Interface, Sender};

const ETHERNET_HEADER_LEN: usize = 14;

pub struct Outlet {
    sender: Sender,
    /// The frames to send, end to end.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    pub sent: u64,
    pub failed: u64,
    /// Each kind of failure is told once.
    has_told: [bool; 2],
}

impl Outlet {
    pub fn open(interface: &Interface) -> Result<Self, Error> {
        let (sender, bytes, ends) = (Sender::open(interface)?, Vec::new(), Vec::new());
        Ok(Self { sender, bytes, ends, sent: 0, failed: 0, has_told: [false; 2] })
    }

    #[inline]
    pub fn queue(&mut self, frame: &[u8]) {
        let mtu = self.sender.interface().mtu;
        if frame.len() <= mtu as usize + ETHERNET_HEADER_LEN {
            self.bytes.extend_from_slice(frame);
            return self.ends.push(self.bytes.len());
        }
        // Only the kernel knows whether it fits. It goes alone, so as not to take others with it.
        self.flush();
        let outcome = self.sender.send(frame).map_err(|error| {
            format!("{error}. Its MTU is {mtu}; raise that, or lower the senders'")
        });
        self.count(1, true, outcome);
    }

    pub fn flush(&mut self) {
        let outcome = match self.ends[..] {
            [] => return,
            [_] => self.sender.send(&self.bytes),
            _ => {
                let starts = [0].iter().chain(&self.ends);
                let frames = starts.zip(&self.ends).map(|(&start, &end)| &self.bytes[start..end]);
                self.sender.send_all(&frames.collect::<Vec<_>>())
            }
        };
        self.count(self.ends.len() as u64, false, outcome.map_err(|error| error.to_string()));
        self.bytes.clear();
        self.ends.clear();
    }

    fn count(&mut self, frames: u64, is_long: bool, outcome: Result<(), String>) {
        let Err(problem) = outcome else { return self.sent += frames };
        self.failed += frames;
        if !std::mem::replace(&mut self.has_told[usize::from(is_long)], true) {
            warn(problem);
        }
    }
}
