//! What a cluster is to do, and what it did.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sinckit_latency::Cluster;
use sinckit_wire::Nanos;
use sinckit_wire::units::{Bytes, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Placement {
    /// Jobs that are sensitive to latency go by the latency cost, and move when notified.
    #[default]
    LeastRisky,
    /// Every job goes to the emptiest node, each in turn, and stays.
    Blind,
}

/// Jobs of one kind, in a virtual network of their own. Each gets messages from one peer.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stream {
    pub name: String,
    #[serde(default)]
    pub latency_sensitive: bool,
    #[serde(default)]
    pub start: Span,
    pub count: u32,
    /// From one job's start to the next's.
    pub every: Span,
    pub messages: u32,
    pub bytes: Bytes,
    /// From one message to the next.
    pub gap: Span,
    #[serde(default = "one")]
    pub slots: u32,
}

fn one() -> u32 {
    1
}

impl Stream {
    pub fn flows(&self) -> u64 {
        u64::from(self.count) * u64::from(self.messages)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub cluster: Cluster,
    pub collector: usize,
    pub peers: Vec<usize>,
    pub placement: Placement,
    /// For how long a job that moves gets no message.
    pub pause: Nanos,
    pub streams: Vec<Stream>,
}

/// The lists have an entry for each of `hpc.jobs`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HpcSummary {
    pub placement: Placement,
    /// Those that reached the controller.
    pub reports: u64,
    pub notifications: u64,
    /// The node on which each job began.
    pub placed: Vec<Vec<String>>,
    pub moves: Vec<u64>,
}

impl HpcSummary {
    pub(super) fn new(placement: Placement, reports: u64, notifications: u64) -> Self {
        Self { placement, reports, notifications, placed: Vec::new(), moves: Vec::new() }
    }
}
