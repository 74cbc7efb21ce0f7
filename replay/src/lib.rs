//! Frames in and out of network interfaces, and of capture files: pcap and pcapng, streamed, with
//! nanoseconds kept.
//!
//! The records are handled here rather than by `pcap-file`, which the tests use as a second
//! opinion. That crate allocates for each packet with options (a direction is one), lends a packet
//! only until the next call on its reader (a [`Source`](sinckit_wire::Source) must show it again),
//! and refuses a whole file over an option that we do not need, such as a name that is not UTF-8.

mod error;
mod format;
mod gauge;
mod link;
mod marks;
mod output;
mod play;
mod read;
mod record;
mod unfinished;
mod write;

pub use error::Error;
pub use gauge::Gauge;
pub use link::{Collector, Interface, Interrupt, Listener, Listening, SendPath, Sender, now};
pub use marks::Marks;
pub use output::Output;
pub use play::{Audience, Pace, Played, Player, Playing, Reel, Selector};
pub use read::{Details, Reader, Summary};
pub use record::{Recorder, Recording};
pub use unfinished::Unfinished;
pub use write::Writer;
