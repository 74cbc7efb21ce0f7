//! Frames in and out of network interfaces.

mod interface;
mod interrupt;
mod listener;
mod packet_socket;
mod sender;

pub use interface::Interface;
pub use interrupt::Interrupt;
pub use listener::{Listener, Listening};
pub use sender::Sender;

use sinckit_wire::Nanos;
use std::time::SystemTime;

/// The time on the clock that stamps received frames.
#[inline]
pub fn now() -> Nanos {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as Nanos)
}
