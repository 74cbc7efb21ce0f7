//! Frames to live state: the one state behind `top`, `explain` and `monitor`.
//!
//! A [`Monitor`] has no clock and does no I/O. Frames, drops and ticks go in; events and snapshots
//! come out.

mod bounded;
mod congestion;
mod emptiness;
mod event;
mod explain;
mod fabric;
mod fields;
mod groups;
mod history;
mod judge;
mod monitor;
mod names;
mod scene;
mod selector;
mod snapshot;
mod state;
#[doc(hidden)]
pub mod words;

pub use event::{Event, EventKind, PortState};
pub use explain::{Explainer, Explanation, Trouble, TroubleKind};
pub use judge::{Judge, Terms};
pub use monitor::{Config, Monitor};
pub use selector::{Selector, Sieve};
pub use snapshot::*;
