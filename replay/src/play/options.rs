//! What a replay is asked to do.

use super::Selector;
use crate::{Error, SendPath};
use sinckit_wire::{Frame, Nanos};

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// The recorded timing, this many times as fast.
    Recorded(f64),
    PacketsPerSecond(f64),
    /// Of the frames' own bytes, without check sequence, preamble or gap.
    BitsPerSecond(f64),
    TopSpeed,
    /// As [`Audience::step`] allows.
    Stepwise,
}

impl Pace {
    pub(super) fn has_schedule(self) -> bool {
        !matches!(self, Self::TopSpeed | Self::Stepwise)
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Playing {
    pub pace: Pace,
    /// How many frames leave together at a rate in packets.
    pub burst: u64,
    /// A longer recorded gap is shortened to this.
    pub longest_gap: Option<Nanos>,
    /// 0 is for ever.
    pub loops: u64,
    pub loop_delay: Nanos,
    /// Of frames.
    pub limit: Option<u64>,
    pub duration: Option<Nanos>,
    /// Read every frame before the first is sent.
    pub preload: bool,
    /// Fill a frame that the capture cut with zeros, up to its length on the wire.
    pub pad: bool,
    pub requests_only: bool,
    pub advance_seq: bool,
    /// The first that selects a frame gives its interface, by its place in the list.
    pub routes: Vec<(Selector, usize)>,
    /// SINC frames without a route are dealt by Source ID to this many of the first interfaces.
    /// Other frames take the first.
    pub spread: usize,
    pub threads: usize,
    pub path: SendPath,
    /// How often the audience is told the count so far.
    pub report_every: Option<Nanos>,
}

impl Default for Playing {
    fn default() -> Self {
        Self {
            pace: Pace::Recorded(1.0),
            burst: 1,
            longest_gap: None,
            loops: 1,
            loop_delay: 0,
            limit: None,
            duration: None,
            preload: false,
            pad: false,
            requests_only: false,
            advance_seq: false,
            routes: Vec::new(),
            spread: 1,
            threads: 1,
            path: SendPath::Auto,
            report_every: None,
        }
    }
}

/// The frames of one pass.
pub trait Reel {
    /// Gives them to `take` from the start, until that returns false. The schedule goes on without
    /// a gap wherever `origin.file` changes. `None` says that the next may be long in coming.
    fn play(&self, take: &mut dyn FnMut(Option<Frame<'_>>) -> bool) -> Result<(), Error>;

    /// What messages call a file.
    fn name(&self, file: u32) -> String;

    /// False if it can be played only once.
    fn can_repeat(&self) -> bool {
        true
    }

    /// False for a frame that another process sends. It keeps its place in the schedule, and counts
    /// towards a limit.
    fn is_own(&self, _frame: &Frame<'_>) -> bool {
        true
    }
}

/// The user of a replay.
pub trait Audience: Sync {
    fn tell(&self, message: &str);

    /// How many frames to send, starting with the one that `next` describes. 0 ends the replay.
    fn step(&self, _next: &str) -> u64 {
        1
    }
}
