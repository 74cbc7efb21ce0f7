//! What the screen and the reader of frames say to each other.

use crate::Speed;
use sinckit_monitor::{Selector, Snapshot};
use sinckit_wire::{FrameBuf, Nanos};
use std::path::PathBuf;

/// No method waits.
pub trait Engine {
    fn ask(&mut self, request: Request);

    fn poll(&mut self) -> Option<Update>;

    /// As after a signal.
    fn has_stopped(&self) -> bool;
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    Pause(bool),
    Speed(Speed),
    Seek(Target),
    /// The latest so many frames of a selector.
    Packets(Selector, usize),
    Save(Selector, PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// After the first frame.
    Time(Nanos),
    /// Just after so many frames.
    Frame(u64),
    /// From the present moment.
    Skip(Nanos),
    /// From the present frame.
    Step(i64),
    End,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Update {
    State(Box<Snapshot>, Playback),
    /// Oldest first, and where they were looked for.
    Packets(Selector, Vec<FrameBuf>, String),
    /// What became of a request.
    Outcome(Result<String, String>),
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// What is being read.
    pub title: String,
    /// The names of the capture's ports.
    pub ports: Vec<String>,
    pub phase: Phase,
    /// `None` for what is live, and so has no speed and cannot seek.
    pub extent: Option<Extent>,
    pub speed: Speed,
    /// Frames that the verifier had no time for; `None` if it is off.
    pub unjudged: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    #[default]
    Opening,
    Running,
    Paused,
    Seeking,
    Ended,
    Failed(String),
}

/// The size of a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    pub frames: u64,
    pub length: Nanos,
}
