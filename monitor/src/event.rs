//! What happened, as it becomes known.

use crate::words::{self, count};
use crate::{FindingRow, FlowKey, HotSpot, Notification, NotificationKind, PortKey};
use crate::{Selector, Sighting, Stall};
use serde::{Serialize, Serializer};
use sinckit_verify::Finding;
use sinckit_wire::Nanos;
use std::fmt;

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
    #[serde(serialize_with = "without_time")]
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

impl EventKind {
    /// Each `event` of the JSON.
    pub const NAMES: [&str; 13] = [
        "stall",
        "resumed",
        "duplicate",
        "notification",
        "reroute",
        "hot-spot",
        "hot-spot-cleared",
        "drop-report",
        "latency",
        "finding",
        "drops",
        "evicting",
        "overflow",
    ];

    pub fn name(&self) -> &'static str {
        match self {
            Self::Stall(_) => "stall",
            Self::Resumed(_) => "resumed",
            Self::Duplicate { .. } => "duplicate",
            Self::Notification(_) => "notification",
            Self::Reroute { .. } => "reroute",
            Self::HotSpot(_) => "hot-spot",
            Self::HotSpotCleared(_) => "hot-spot-cleared",
            Self::DropReport { .. } => "drop-report",
            Self::Latency { .. } => "latency",
            Self::Finding(_) => "finding",
            Self::Drops { .. } => "drops",
            Self::Evicting { .. } => "evicting",
            Self::Overflow { .. } => "overflow",
        }
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stall(stall) | Self::Resumed(stall) => f.write_str(&stall.text),
            Self::Duplicate { group, key, value, .. } => {
                write!(
                    f,
                    "the sequencer {key} of group {group} gave the value {value} a second time"
                )
            }
            Self::Notification(signal) => {
                let Notification { kind, from, to, .. } = &**signal;
                let article = if *kind == NotificationKind::UpstreamAr { "an" } else { "a" };
                let place = if *kind == NotificationKind::Pause { "on" } else { "to" };
                write!(f, "{from} sent {article} {kind} {place} {to}")
            }
            Self::Reroute { flow, from, to, .. } => {
                // Where it goes after the turn may not be known yet.
                let shared = from.iter().zip(to).take_while(|(old, new)| old == new).count();
                match (shared.checked_sub(1), from.get(shared), to.get(shared)) {
                    (Some(at), Some(old), Some(new)) => {
                        write!(f, "the flow {flow} was moved at {}, from {old} to {new}", to[at])
                    }
                    _ => {
                        let (from, to) = (from.join(" → "), to.join(" → "));
                        write!(f, "the flow {flow} left the path {from} for {to}")
                    }
                }
            }
            Self::HotSpot(spot) => {
                write!(f, "{} has begun: {}", words::spot(spot.kind, &spot.place), spot.evidence)
            }
            Self::HotSpotCleared(spot) => {
                write!(f, "{} has cleared", words::spot(spot.kind, &spot.place))
            }
            Self::DropReport { node, reason, flow, .. } => {
                let flow = flow.map_or(String::new(), |flow| format!(" of {flow}"));
                let reason = reason.map_or(String::new(), |code| format!(" for reason {code}"));
                write!(f, "node {node} reported that it dropped a packet{flow}{reason}")
            }
            Self::Latency { notification, .. } => notification.fmt(f),
            Self::Finding(row) => f.write_str(&words::finding(&row.finding)),
            Self::Drops { count: frames } => {
                write!(f, "the capture dropped {}", count(*frames, "frame"))
            }
            Self::Evicting { table } => {
                write!(f, "the {table} table is full, and begins to forget")
            }
            Self::Overflow { count: events } => {
                write!(f, "the monitor had no room for {}", count(*events, "event"))
            }
        }
    }
}

/// The event has the time already.
fn without_time<S: Serializer>(row: &FindingRow, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Timeless<'a> {
        id: u64,
        #[serde(flatten)]
        finding: &'a Finding,
        selector: &'a Selector,
    }
    Timeless { id: row.id, finding: &row.finding, selector: &row.selector }.serialize(serializer)
}
