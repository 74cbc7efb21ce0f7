//! The state at one moment, as a plain value of bounded size. Times and spans are nanoseconds.

mod congestion;
mod fabric;
mod groups;

pub use congestion::{
    Congestion, FlowKey, FlowRow, HotSpot, HotSpotKind, Notification, NotificationKind, SignalRow,
    Timeline,
};
pub use fabric::{CostRow, Fabric, LinkRow, NodeRow, PathRow, PortKey, PortRow};
pub use groups::{
    Batches, GroupKind, GroupRow, LockRow, SequencerRow, SourceRow, SourceState, Stall, StallCause,
    StallEnd, Suspect,
};

use crate::Selector;
use serde::Serialize;
use sinckit_verify::{Finding, Verdict};
use sinckit_wire::{Frame, Nanos, Origin};

/// The steps of every history, oldest first. Each lasts [`Snapshot::step`], and has a count.
pub const HISTORY: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    pub schema: u32,
    /// What the `file` of each [`Sighting`] stands for.
    pub files: Vec<String>,
    /// The first frame or tick.
    pub start: Option<Nanos>,
    pub now: Nanos,
    /// One step of a history. It doubles as the run grows, up to a second.
    pub step: Nanos,
    pub totals: Totals,
    pub evicted: Evicted,
    /// By group.
    pub groups: Table<GroupRow>,
    /// The first few and the latest, oldest first.
    pub stalls: Table<Stall>,
    pub congestion: Congestion,
    pub fabric: Fabric,
    pub findings: Findings,
    /// For a view with nothing to show: what was seen instead, and what to try.
    pub why_empty: WhyEmpty,
}

/// The rows that matter most: those in trouble, then those that were active last.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Table<T> {
    pub rows: Vec<T>,
    /// With those that are left out.
    pub total: u64,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), total: 0 }
    }
}

/// Counts of frames, so a packet that is seen on three links counts three times here.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    pub frames: u64,
    pub bytes: u64,
    /// Frames a second, of late.
    pub rate: f64,
    pub history: Vec<f32>,
    /// Frames that the capture missed.
    pub drops: u64,
    pub sinc: u64,
    pub tagged: u64,
    pub notifications: u64,
    pub cnps: u64,
    pub pauses: u64,
    pub int: u64,
    pub reports: u64,
    /// None of the above.
    pub other: u64,
    /// Cut by the capture before the end of their headers.
    pub cut: u64,
    pub malformed: u64,
    /// How much older than a frame before it a frame has been.
    pub disorder: Nanos,
}

/// What was forgotten to stay within [`crate::Config::capacity`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Evicted {
    pub groups: u64,
    pub sources: u64,
    /// Those that were still open.
    pub batches: u64,
    pub registers: u64,
    pub flows: u64,
    pub ports: u64,
    pub links: u64,
    pub paths: u64,
}

impl Evicted {
    /// Each count that is not zero, with its noun in the singular.
    pub fn list(&self) -> Vec<(u64, &'static str)> {
        let all = [
            (self.groups, "group"),
            (self.sources, "source"),
            (self.batches, "open batch"),
            (self.registers, "register"),
            (self.flows, "flow"),
            (self.ports, "port"),
            (self.links, "link"),
            (self.paths, "path"),
        ];
        all.into_iter().filter(|(count, _)| *count > 0).collect()
    }
}

/// Each is `None` once its view has something to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WhyEmpty {
    pub groups: Option<String>,
    pub congestion: Option<String>,
    pub fabric: Option<String>,
}

/// One frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sighting {
    pub time: Nanos,
    pub file: u32,
    /// From 1, as Wireshark counts.
    pub frame: u64,
}

impl Sighting {
    #[inline]
    pub(crate) fn of(frame: &Frame<'_>) -> Self {
        Self { time: frame.time, file: frame.origin.file, frame: frame.origin.number }
    }

    pub fn origin(&self) -> Origin {
        Origin { file: self.file, number: self.frame }
    }
}

/// Within 4% of the true ones; `max` is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Percentiles {
    pub samples: u64,
    pub p50: Nanos,
    pub p90: Nanos,
    pub p99: Nanos,
    pub max: Nanos,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The first few and the latest, oldest first.
    #[serde(flatten)]
    pub table: Table<FindingRow>,
    /// Once the verifier has finished.
    pub verdict: Option<Verdict>,
    /// Where the evidence was too thin for a pass.
    pub inconclusive: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FindingRow {
    /// The key: counts from 1.
    pub id: u64,
    /// When it became certain.
    pub time: Nanos,
    #[serde(flatten)]
    pub finding: Finding,
    pub selector: Selector,
}
