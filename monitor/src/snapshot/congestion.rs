//! Flows, and the signals that slow or move them.

use super::{Sighting, Table};
use crate::Selector;
use serde::Serialize;
use sinckit_wire::Nanos;
use std::fmt;
use std::net::{IpAddr, SocketAddr};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Congestion {
    /// Those with a C-tag, INT, ECN or a notification, by key.
    pub flows: Table<FlowRow>,
    /// The latest, with CNPs and pauses, oldest first.
    pub notifications: Table<Notification>,
    pub timeline: Timeline,
    /// By place.
    pub signals: Table<SignalRow>,
    pub hot_spots: Table<HotSpot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct FlowKey {
    pub src: IpAddr,
    pub dst: IpAddr,
    pub protocol: u8,
    /// Zero unless it is UDP or TCP.
    pub src_port: u16,
    pub dst_port: u16,
}

impl fmt::Display for FlowKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if (self.src_port, self.dst_port) == (0, 0) {
            return write!(f, "{} → {}", self.src, self.dst);
        }
        let from = SocketAddr::new(self.src, self.src_port);
        write!(f, "{from} → {}", SocketAddr::new(self.dst, self.dst_port))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FlowRow {
    /// The key.
    pub flow: FlowKey,
    /// Where the flow was first seen, so each counts once.
    pub packets: u64,
    pub bytes: u64,
    /// Bits a second, of late.
    pub rate: f64,
    /// The CC indicator; `None` without a C-tag.
    pub cc: Option<bool>,
    /// The last reroute point that a packet named.
    pub ar: Option<String>,
    /// Nodes, from INT or else from the links of the capture.
    pub path: Vec<String>,
    pub reroutes: u64,
    /// Packets marked CE.
    pub ecn: u64,
    /// CNPs from its destination to its source.
    pub cnps: u64,
    pub notifications: u64,
    pub last: Sighting,
    pub selector: Selector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NotificationKind {
    Cc,
    Release,
    UpstreamAr,
    Cnp,
    /// PFC, or a pause of the whole link.
    Pause,
    /// A pause of no time.
    Resume,
}

impl fmt::Display for NotificationKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cc => "CC notification",
            Self::Release => "CC release",
            Self::UpstreamAr => "upstream AR notification",
            Self::Cnp => "CNP",
            Self::Pause => "PFC pause",
            Self::Resume => "PFC resume",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Notification {
    /// The key.
    pub at: Sighting,
    pub kind: NotificationKind,
    /// Names from the setup, or addresses. A pause is `to` the capture's port.
    pub from: String,
    pub to: String,
    pub flow: Option<FlowKey>,
    pub selector: Selector,
}

/// Counts in each step of the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timeline {
    pub cc: Vec<f32>,
    pub release: Vec<f32>,
    pub upstream_ar: Vec<f32>,
    pub reroutes: Vec<f32>,
    pub ecn: Vec<f32>,
    pub cnp: Vec<f32>,
    pub pfc: Vec<f32>,
}

/// The signals that crossed one port of the capture.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SignalRow {
    /// The key.
    pub port: u32,
    pub name: String,
    pub ecn: u64,
    pub cnps: u64,
    pub pauses: u64,
    /// A bit for each priority that was ever paused.
    pub priorities: u8,
    pub last: Sighting,
    pub selector: Selector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HotSpotKind {
    /// Towards a host: only slowing the senders helps.
    Incast,
    /// Between switches: another path may help.
    InNetwork,
    /// The evidence does not tell.
    Unknown,
}

impl fmt::Display for HotSpotKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Incast => "incast",
            Self::InNetwork => "in-network",
            Self::Unknown => "unknown",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HotSpot {
    /// The key, such as `leaf2 → h5`.
    pub place: String,
    pub kind: HotSpotKind,
    /// What tells its kind.
    pub evidence: String,
    /// Distinct senders that met it, counted up to 64.
    pub senders: u32,
    /// Notifications, marks or samples.
    pub signals: u64,
    pub active: bool,
    pub first: Sighting,
    pub last: Sighting,
    pub duration: Nanos,
    pub selector: Selector,
}
