//! The paths from a thread to an interface, and the choice among them.

use super::{Interface, Sender};
use crate::Error;
use sinckit_wire::text;
use std::io;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SendPath {
    /// The fastest that works.
    #[default]
    Auto,
    /// With zero copy where the driver has it.
    Xdp,
    XdpZeroCopy,
    XdpCopy,
    Packet,
    Portable,
}

impl SendPath {
    pub const NAMED: [(&str, Self); 6] = [
        ("auto", Self::Auto),
        ("xdp", Self::Xdp),
        ("xdp-zero-copy", Self::XdpZeroCopy),
        ("xdp-copy", Self::XdpCopy),
        ("packet", Self::Packet),
        ("portable", Self::Portable),
    ];

    /// A capture on this machine does not see what such a path sends.
    pub fn is_unseen(self) -> bool {
        matches!(self, Self::Xdp | Self::XdpZeroCopy | Self::XdpCopy)
    }
}

impl FromStr for SendPath {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let found = Self::NAMED.iter().find(|(name, _)| *name == given).map(|&(_, path)| path);
        found.ok_or_else(|| text::unknown("path", given, Self::NAMED.map(|(name, _)| name)))
    }
}

pub trait Outlet: Send {
    /// Sends one frame or more from the start of the list, and gives how many. It waits out a full
    /// queue. An error is the first frame's.
    fn send(&mut self, frames: &[&[u8]]) -> io::Result<usize>;

    /// Waits until every frame has left.
    fn settle(&mut self) -> io::Result<()>;

    fn losses(&self) -> Losses;
}

/// What became of frames that were taken as sent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    /// Those of this outlet that the driver threw away.
    pub own: u64,
    /// What the interface's queue dropped, of any outlet.
    pub in_queue: u64,
    /// Drops that were told to this outlet, which then tried again.
    pub refused: u64,
}

impl Losses {
    /// The frames that are lost, from the outlets of one interface.
    pub fn total(all: &[Self]) -> u64 {
        let sum = |part: fn(&Self) -> u64| all.iter().map(part).sum::<u64>();
        let in_queue = all.iter().map(|losses| losses.in_queue).max().unwrap_or(0);
        sum(|losses| losses.own) + in_queue.saturating_sub(sum(|losses| losses.refused))
    }
}

#[derive(Clone, Copy)]
pub struct Needs {
    pub path: SendPath,
    pub threads: usize,
    /// Speed is worth a restart of the link.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub top_speed: bool,
}

/// An outlet for each thread, and the words for their path.
type Opened = (Vec<Box<dyn Outlet>>, String);

pub fn open_outlets(interface: &Interface, needs: Needs) -> Result<Opened, Error> {
    let senders = |open: fn(&Interface) -> Result<Sender, Error>, name: &str| {
        let outlets = (0..needs.threads).map(|_| Ok(Box::new(open(interface)?) as Box<dyn Outlet>));
        Ok((outlets.collect::<Result<_, Error>>()?, name.to_owned()))
    };
    match needs.path {
        #[cfg(target_os = "linux")]
        SendPath::Packet => senders(Sender::open, "AF_PACKET"),
        #[cfg(target_os = "linux")]
        SendPath::Auto if super::linux::device::is_captured(interface.index) => {
            senders(Sender::open, "AF_PACKET (a capture is open there, and would not see AF_XDP)")
        }
        #[cfg(target_os = "linux")]
        SendPath::Auto => open_xdp(interface, needs)
            .or_else(|cause| senders(Sender::open, &format!("AF_PACKET (no AF_XDP: {cause})"))),
        #[cfg(target_os = "linux")]
        path if path.is_unseen() => {
            open_xdp(interface, needs).map_err(|cause| interface.error("use AF_XDP on", &cause))
        }
        #[cfg(not(target_os = "linux"))]
        path if path.is_unseen() || path == SendPath::Packet => {
            Err(Error::plain("that path needs Linux; this system has only `portable`".into()))
        }
        _ => senders(Sender::portable, "the portable path"),
    }
}

#[cfg(target_os = "linux")]
fn open_xdp(interface: &Interface, needs: Needs) -> io::Result<Opened> {
    use super::linux::xdp::{self, Mode};
    let open = |mode, name: &str| {
        let senders = xdp::open(interface, needs.threads, mode)?;
        Ok((senders.into_iter().map(|sender| Box::new(sender) as _).collect(), name.to_owned()))
    };
    let may_attach = needs.top_speed || needs.path != SendPath::Auto;
    let zero_copy = || open(Mode::ZeroCopy { may_attach }, "AF_XDP with zero copy");
    let copy = || open(Mode::Copy, "AF_XDP in copy mode");
    match needs.path {
        SendPath::XdpZeroCopy => zero_copy(),
        SendPath::XdpCopy => copy(),
        _ => zero_copy().or_else(|_| copy()),
    }
}
