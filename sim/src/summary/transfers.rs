//! The figures of a set of flows.

use serde::Serialize;
use sinckit_wire::Nanos;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transfers {
    /// As many as the scenario asks for.
    pub flows: u64,
    pub delivered: u64,
    pub given_up: u64,
    /// From a flow's start until its last byte has arrived.
    #[serde(rename = "completion_ns")]
    pub completion: Option<Times>,
    /// Of the delivered flows.
    pub packets: u64,
    /// Packets that arrived after a later one of their flow.
    pub reordered: u64,
    pub retransmitted: u64,
    pub cnps: u64,
    #[serde(skip)]
    times: Vec<Nanos>,
}

/// Percentiles are by nearest rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Times {
    pub min: Nanos,
    pub mean: Nanos,
    pub median: Nanos,
    pub p99: Nanos,
    pub max: Nanos,
}

impl Transfers {
    pub(crate) fn of(flows: u64) -> Self {
        Self { flows, ..Self::default() }
    }

    pub(crate) fn add_delivery(&mut self, took: Nanos, packets: u64, reordered: u64) {
        self.delivered += 1;
        self.packets += packets;
        self.reordered += reordered;
        self.times.push(took);
    }

    pub(super) fn include(&mut self, other: &Self) {
        self.flows += other.flows;
        self.delivered += other.delivered;
        self.given_up += other.given_up;
        self.packets += other.packets;
        self.reordered += other.reordered;
        self.retransmitted += other.retransmitted;
        self.cnps += other.cnps;
        self.times.extend(&other.times);
    }

    pub(crate) fn close(&mut self) {
        let mut times = std::mem::take(&mut self.times);
        times.sort_unstable();
        let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        let sum: i128 = times.iter().copied().map(i128::from).sum();
        self.completion = times.first().map(|&min| Times {
            min,
            mean: (sum / times.len() as i128) as Nanos,
            median: percentile(50),
            p99: percentile(99),
            max: percentile(100),
        });
    }
}
