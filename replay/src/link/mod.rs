//! Frames in and out of network interfaces.

mod collector;
mod interface;
mod interrupt;
#[cfg(feature = "libpcap")]
mod libpcap;
#[cfg(target_os = "linux")]
mod linux;
mod listener;
mod outlet;
mod sender;
mod tap;

pub use collector::Collector;
pub use interface::Interface;
pub use interrupt::Interrupt;
#[cfg(target_os = "linux")]
pub(crate) use linux::processors::take_share;
pub use listener::{Listener, Listening};
pub use outlet::SendPath;
pub(crate) use outlet::{Losses, Needs, Outlet, open_outlets};
pub use sender::Sender;

use sinckit_wire::Nanos;
use std::time::{Duration, SystemTime};

/// How long a queue may stay full before the link counts as stuck.
const PATIENCE: Duration = Duration::from_secs(1);

/// The time on the clock that stamps received frames.
#[inline]
pub fn now() -> Nanos {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as Nanos)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn take_share(_thread: usize, _threads: usize) {}

fn stuck() -> std::io::Error {
    std::io::Error::other(
        "the interface takes no more frames; check the link, and the MTU at its other end",
    )
}
