//! What INT tells of the fabric.

use super::{Percentiles, Sighting, Table};
use crate::Selector;
use serde::Serialize;
use sinckit_wire::Nanos;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fabric {
    /// Each by its key.
    pub nodes: Table<NodeRow>,
    pub links: Table<LinkRow>,
    pub paths: Table<PathRow>,
    pub ports: Table<PortRow>,
    /// What [`PortRow::predicted`] speaks of: times, or multiples of a switch's idle latency.
    pub thresholds: Vec<String>,
    /// How far ahead it looks.
    pub horizon: Nanos,
    pub costs: Table<CostRow>,
    /// Hops whose layout is not known, so that they give no figures.
    pub unread_hops: u64,
    /// Reports of dropped packets.
    pub drop_reports: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NodeRow {
    /// The key.
    pub node: u32,
    /// From the setup, or else the ID.
    pub name: String,
    /// The fewest hops between it and either end of a path: 0 for a leaf, 1 for a spine.
    pub tier: u8,
    pub samples: u64,
    pub drops: u64,
    pub selector: Selector,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LinkRow {
    /// With `to`, the key.
    pub from: PortKey,
    /// Its port is the ingress port.
    pub to: PortKey,
    pub packets: u64,
    pub selector: Selector,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PathRow {
    /// The key: node IDs, first hop first.
    pub nodes: Vec<u32>,
    pub names: Vec<String>,
    pub packets: u64,
    /// The sum of the hops' latencies, where each gives one.
    pub latency: Option<Percentiles>,
    pub last: Sighting,
    pub selector: Selector,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct PortKey {
    pub node: u32,
    /// `None` where the hops do not give ports.
    pub port: Option<u32>,
}

/// An egress port. INT leaves units to the device: latency is read as nanoseconds, and the queue
/// is shown as given.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PortRow {
    #[serde(flatten)]
    pub key: PortKey,
    /// Such as `leaf1/3`.
    pub name: String,
    /// The next node, if one was seen.
    pub towards: Option<u32>,
    pub samples: u64,
    /// The last sample.
    pub queue: Option<u64>,
    pub queue_max: Option<u64>,
    /// The highest in each step.
    pub queue_history: Vec<f32>,
    /// The last sample.
    pub latency: Option<Nanos>,
    pub latencies: Option<Percentiles>,
    /// The highest in each step.
    pub latency_history: Vec<f32>,
    pub congested: bool,
    /// The controller expects it to be slow soon.
    pub at_risk: bool,
    /// For each of [`Fabric::thresholds`], the probability of exceeding it soon. Empty until the
    /// predictor knows enough.
    pub predicted: Vec<f32>,
    pub last: Sighting,
    pub selector: Selector,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CostRow {
    /// With `virtual_network`, the key.
    pub virtual_link: u32,
    pub virtual_network: u32,
    pub physical_link: String,
    pub cost: u32,
    pub latency_cost: u32,
    pub selector: Selector,
}
