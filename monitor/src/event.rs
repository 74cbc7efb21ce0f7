//! What happened, as it becomes known.

use crate::{FindingRow, FlowKey, HotSpot, Notification, PortKey, Sighting, Stall};
use serde::Serialize;
use sinckit_wire::Nanos;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    pub time: Nanos,
    #[serde(flatten)]
    pub kind: EventKind,
}

/// Only changes are events, so a healthy run has next to none.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EventKind {
    Stall(Box<Stall>),
    /// The same stall, with its end.
    Resumed(Box<Stall>),
    /// A sequencer gave one value to two requests.
    Duplicate {
        group: u32,
        key: u32,
        value: u64,
        at: Sighting,
    },
    /// CC, release and upstream AR; of pauses and CNPs, the first on a port after a quiet time.
    Notification(Box<Notification>),
    Reroute {
        flow: FlowKey,
        from: Vec<String>,
        to: Vec<String>,
        at: Sighting,
    },
    HotSpot(Box<HotSpot>),
    HotSpotCleared(Box<HotSpot>),
    /// A node's first report of a dropped packet after a quiet time.
    DropReport {
        node: u32,
        reason: Option<u8>,
        flow: Option<FlowKey>,
        at: Sighting,
    },
    /// What the latency controller tells the HPC master.
    Latency {
        port: PortKey,
        state: PortState,
        notification: Box<sinckit_latency::Notification>,
    },
    Finding(Box<FindingRow>),
    /// The capture missed frames.
    Drops {
        count: u64,
    },
    /// A table is full, and begins to forget.
    Evicting {
        table: &'static str,
    },
    /// Events that nobody took in time.
    Overflow {
        count: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PortState {
    Congested,
    Predicted,
    Clear,
}
