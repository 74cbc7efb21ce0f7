//! Receives on several interfaces, as one stream in order of the kernel's times.

use super::packet_socket::{self, Inbox, PacketSocket};
use super::{Interface, now};
use crate::Error;
use crate::format::LONGEST_FRAME;
use sinckit_wire::{Frame, Nanos, Port};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listening {
    /// Take frames for other MAC addresses too.
    pub promiscuous: bool,
    /// Take what this machine sends too.
    pub outgoing: bool,
    pub snap_len: usize,
}

impl Default for Listening {
    fn default() -> Self {
        Self { promiscuous: true, outgoing: true, snap_len: LONGEST_FRAME }
    }
}

#[derive(Debug)]
struct Lane {
    interface: Interface,
    socket: PacketSocket,
    inbox: Inbox,
    /// Its queue held nothing older than this that is not in the inbox.
    drained_at: Nanos,
    read_at: Nanos,
    drops: u64,
}

#[derive(Debug)]
pub struct Listener {
    lanes: Vec<Lane>,
}

impl Listener {
    pub fn open(interfaces: &[Interface], listening: &Listening) -> Result<Self, Error> {
        let lanes = interfaces.iter().map(|interface| {
            let socket = PacketSocket::listening(interface, listening);
            Ok(Lane {
                socket: socket.map_err(|cause| interface.error("listen on", &cause))?,
                interface: interface.clone(),
                inbox: Inbox::new(listening.snap_len.min(LONGEST_FRAME)),
                drained_at: 0,
                read_at: 0,
                drops: 0,
            })
        });
        Ok(Self { lanes: lanes.collect::<Result<_, _>>()? })
    }

    /// The oldest frame that is waiting, whose port is its interface's place in the list. Without
    /// one it waits, but not past `until` or a signal.
    pub fn next(&mut self, until: Nanos) -> Result<Option<Frame<'_>>, Error> {
        let mut oldest = self.oldest()?;
        if oldest.is_none() && until > now() {
            packet_socket::wait(self.lanes.iter().map(|lane| &lane.socket), until - now());
            oldest = self.oldest()?;
        }
        Ok(oldest.map(|lane| Frame { port: lane as Port, ..self.lanes[lane].inbox.take() }))
    }

    /// How many frames of a port the kernel has dropped since the start, for want of room.
    pub fn drops(&mut self, port: Port) -> u64 {
        let lane = &mut self.lanes[port as usize];
        lane.drops += lane.socket.take_drops();
        lane.drops
    }

    /// Now, with no lane taken for drained at it, whatever the clock did.
    fn fresh_moment(&mut self) -> Nanos {
        self.lanes.iter_mut().for_each(|lane| lane.drained_at = 0);
        now()
    }

    /// Reads each empty lane that could hold something older than the oldest frame at hand.
    fn oldest(&mut self) -> Result<Option<usize>, Error> {
        let mut asked = None;
        loop {
            let times = self.lanes.iter().zip(0..);
            let oldest = times.filter_map(|(lane, index)| Some((lane.inbox.time()?, index))).min();
            let needed = match oldest {
                // A frame from the future, after a step of the clock, must not keep us asking.
                Some((time, lane)) => time.min(self.lanes[lane].read_at),
                None => *asked.get_or_insert_with(|| self.fresh_moment()),
            };
            let is_stale =
                |lane: &&mut Lane| lane.inbox.time().is_none() && lane.drained_at < needed;
            let Some(lane) = self.lanes.iter_mut().find(is_stale) else {
                return Ok(oldest.map(|(_, index)| index));
            };
            let before = now().max(needed);
            let has_more = lane.socket.receive(&mut lane.inbox);
            if !has_more.map_err(|cause| lane.interface.error("listen on", &cause))? {
                lane.drained_at = before;
            }
            lane.read_at = now();
        }
    }
}
