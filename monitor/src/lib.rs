//! Frames to live state: the one state behind `top`, `explain` and `monitor`.
//!
//! A [`Monitor`] has no clock and does no I/O. Frames, drops and ticks go in; events and snapshots
//! come out.

mod event;
mod monitor;
mod selector;
mod snapshot;

pub use event::{Event, EventKind, PortState};
pub use monitor::{Config, Monitor};
pub use selector::{Selector, Sieve};
pub use snapshot::*;
