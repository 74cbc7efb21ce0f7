//! Made-up telemetry.

use sinckit_latency::{Cluster, Controller, Hop, Model, NotificationKind, PortId, Trail};
use sinckit_wire::Nanos;

/// Of the clusters here, and of one that leaves it open while samples are this frequent.
pub const INTERVAL: Nanos = 50_000;
pub const IDLE: u64 = 500;
pub const SLOW: u64 = 200_000;
pub const P1: PortId = PortId { node: 1, port: 1 };
pub const P2: PortId = PortId { node: 1, port: 2 };
pub const P3: PortId = PortId { node: 2, port: 1 };
pub const UPLINK: PortId = PortId { node: 9, port: 2 };

pub const THREE_NODES: &str = "
thresholds: [5us, 20us, 80us]
horizon: 400us
nodes: {a: {link: 1/1}, b: {link: 1/2}, c: {link: 2/1, via: [9/2]}}
networks: {1: {latency_sensitive: true}, 2: {nodes: [a, c], cost: 70}}
";

pub fn cluster(text: &str) -> Cluster {
    Cluster::parse("cluster.yaml", text.as_bytes()).unwrap()
}

/// Of a link that sends a byte in a nanosecond.
pub fn hop(port: PortId, latency: u64) -> Hop {
    let (mut hop, queue) = (Hop::default(), Some(latency.saturating_sub(IDLE)));
    (hop.node, hop.egress, hop.latency) = (Some(port.node), Some(port.port), Some(latency));
    (hop.queue, hop.buffer) = (queue, queue);
    hop
}

pub fn trail(hops: &[Hop]) -> Trail {
    let mut trail = Trail::default();
    trail.hops = hops.into();
    trail
}

pub struct Rig {
    pub controller: Controller,
    pub now: Nanos,
}

impl Rig {
    pub fn new(text: &str) -> Self {
        Self { controller: Controller::new(&cluster(text), Model::default()), now: 0 }
    }

    /// Each trail comes five times in an interval.
    pub fn feed(&mut self, intervals: usize, trails: &[Trail]) {
        for _ in 0..5 * intervals {
            trails.iter().for_each(|trail| self.controller.observe(self.now, trail));
            self.now += INTERVAL / 5;
        }
        self.controller.advance(self.now);
    }

    pub fn hold(&mut self, intervals: usize, port: PortId, latency: u64) {
        self.feed(intervals, &[trail(&[hop(port, latency)])]);
    }

    pub fn news(&mut self) -> Vec<NotificationKind> {
        std::iter::from_fn(|| self.controller.next_notification()).map(|one| one.kind).collect()
    }

    pub fn vector(&self, port: PortId) -> Vec<f32> {
        self.controller.forecast(port).unwrap().probabilities
    }

    pub fn latency_costs(&self) -> Vec<u32> {
        self.controller.costs().rows.iter().map(|row| row.latency_cost).collect()
    }
}
