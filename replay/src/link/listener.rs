//! Receives on several interfaces, as one stream in order of the kernel's times.

use super::tap::{Inbox, Tap};
use super::{Interface, now};
use crate::Error;
use crate::format::LONGEST_FRAME;
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Frame, Nanos, Port};
use std::time::Duration;
use std::{io, thread};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listening {
    /// Take frames for other MAC addresses too.
    pub promiscuous: bool,
    /// Take what this machine sends too.
    pub outgoing: bool,
    pub snap_len: usize,
    /// In the language of pcap-filter(7). It needs the feature `libpcap`.
    pub filter: Option<String>,
    /// Capture through libpcap, as every system but Linux does. It needs that feature too.
    pub portable: bool,
}

impl Default for Listening {
    fn default() -> Self {
        let (snap_len, portable) = (LONGEST_FRAME, !cfg!(target_os = "linux"));
        Self { promiscuous: true, outgoing: true, snap_len, filter: None, portable }
    }
}

impl Listening {
    pub(super) fn kept_len(&self) -> usize {
        self.snap_len.min(LONGEST_FRAME)
    }

    #[cfg_attr(not(any(target_os = "linux", feature = "libpcap")), allow(unused_variables))]
    fn taps(&self, interface: &Interface) -> io::Result<Vec<Box<dyn Tap>>> {
        #[cfg(target_os = "linux")]
        if !self.portable && (cfg!(feature = "libpcap") || self.filter.is_none()) {
            let tap = super::linux::packet_tap::PacketTap::open(interface, self)?;
            #[cfg(feature = "libpcap")]
            if let Some(filter) = &self.filter {
                tap.attach(super::libpcap::compile(interface, filter)?)?;
            }
            return Ok(vec![Box::new(tap)]);
        }
        #[cfg(feature = "libpcap")]
        return Ok(super::libpcap::open(interface, self)?
            .into_iter()
            .map(|tap| Box::new(tap) as _)
            .collect());
        #[cfg(not(feature = "libpcap"))]
        Err(io::Error::other(format!(
            "{} needs libpcap, and this program was built without it; build it with `make`, or \
             with cargo's `--features libpcap`",
            if self.portable { "the portable path" } else { "a filter" }
        )))
    }
}

struct Lane {
    interface: Interface,
    port: Port,
    tap: Box<dyn Tap>,
    inbox: Inbox,
    /// Its queue held nothing older than this that is not in the inbox.
    drained_at: Nanos,
    read_at: Nanos,
    drops: u64,
}

pub struct Listener {
    lanes: Vec<Lane>,
    /// An error and its time. It waits behind the frames that came before it.
    failure: Option<(Error, Nanos)>,
}

impl Listener {
    pub fn open(interfaces: &[Interface], listening: &Listening) -> Result<Self, Error> {
        /// The kernel begins to stamp frames a moment after the first socket asks for it.
        const STAMPING_BEGINS: Duration = Duration::from_millis(10);
        let mut lanes = Vec::new();
        for (interface, port) in interfaces.iter().zip(0..) {
            let taps = listening.taps(interface);
            for tap in taps.map_err(|cause| interface.error("listen on", &cause))? {
                let (interface, inbox) = (interface.clone(), Inbox::new(listening.kept_len()));
                lanes.push(Lane {
                    interface,
                    port,
                    tap,
                    inbox,
                    drained_at: 0,
                    read_at: 0,
                    drops: 0,
                });
            }
        }
        thread::sleep(STAMPING_BEGINS);
        for lane in &mut lanes {
            lane.tap.start().map_err(|cause| lane.interface.error("listen on", &cause))?;
        }
        Ok(Self { lanes, failure: None })
    }

    /// The oldest frame that is waiting, whose port is its interface's place in the list. Without
    /// one it waits, but not past `until` or a signal. An error comes after every earlier frame.
    pub fn next(&mut self, until: Nanos) -> Result<Option<Frame<'_>>, Error> {
        let mut oldest = self.oldest();
        if oldest.is_none() && self.failure.is_none() && until > now() {
            self.wait(until);
            oldest = self.oldest();
        }
        let is_next =
            |(_, time): &mut (Error, Nanos)| oldest.is_none_or(|(oldest, _)| oldest > *time);
        if let Some((error, _)) = self.failure.take_if(is_next) {
            return Err(error);
        }
        Ok(oldest.map(|(_, index)| {
            let lane = &mut self.lanes[index];
            Frame { port: lane.port, ..lane.inbox.take() }
        }))
    }

    /// How many frames of a port the card or the kernel has dropped since the start, for want of
    /// room.
    pub fn drops(&mut self, port: Port) -> u64 {
        let lanes = self.lanes.iter_mut().filter(|lane| lane.port == port);
        lanes.fold(0, |total, lane| {
            lane.drops += lane.tap.take_drops();
            total + lane.drops
        })
    }

    fn wait(&self, until: Nanos) {
        #[cfg(target_os = "linux")]
        if let Some(all) = (self.lanes.iter().map(|lane| lane.tap.descriptor()))
            .collect::<Option<smallvec::SmallVec<[_; 8]>>>()
        {
            return super::linux::socket::wait(&all, until - now());
        }
        thread::sleep(Duration::from_nanos((until - now()).clamp(0, MILLISECOND / 4) as u64));
    }

    /// Now, with no lane taken for drained at it, whatever the clock did.
    fn fresh_moment(&mut self) -> Nanos {
        self.lanes.iter_mut().for_each(|lane| lane.drained_at = 0);
        now()
    }

    /// Reads each empty lane that could hold something older than the oldest frame at hand.
    fn oldest(&mut self) -> Option<(Nanos, usize)> {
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
                return oldest;
            };
            let before = now().max(needed);
            lane.inbox.clear();
            match lane.tap.receive(&mut lane.inbox) {
                Ok(true) => {}
                // The kernel tells the error first, and then gives the frames that it still holds.
                Err(cause) if self.failure.is_none() => {
                    self.failure = Some((lane.interface.error("listen on", &cause), now()));
                }
                _ => lane.drained_at = before,
            }
            lane.read_at = now();
        }
    }
}

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.lanes.iter().map(|lane| &lane.interface)).finish()
    }
}
