//! Nodes, ports, links and paths, as INT shows them.

use crate::bounded::Cache;
use crate::history::{Series, Spans};
use crate::scene::Home;
use crate::{PortKey, Sighting};
use sinckit_latency::Hop;
use sinckit_wire::Nanos;
use sinckit_wire::units::SECOND;
use smallvec::SmallVec;

pub(super) type Nodes = SmallVec<[u32; 8]>;

/// Where a hop was read: so many hops further on, on this port of the capture. A report comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reading(pub u8, pub u32);

impl Reading {
    pub const REPORT: u8 = u8::MAX;
}

/// A hop shows again on each later link and in a report, so only the nearest reading counts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Nearest(Option<(Reading, Nanos)>);

impl Nearest {
    #[inline]
    pub fn counts(&mut self, reading: Reading, time: Nanos) -> bool {
        let counts = self.0.is_none_or(|(best, last)| {
            // A port has one link, but its packets fan out behind that.
            let is_as_near = reading == best || reading.0 == best.0 && reading.0 > 0;
            reading.0 < best.0 || is_as_near || (time - last).abs() > SECOND
        });
        if counts {
            self.0 = Some((reading, time));
        }
        counts
    }
}

#[derive(Debug, Default)]
pub(super) struct Port {
    pub nearest: Nearest,
    pub towards: Option<u32>,
    /// It was the last of a whole path.
    pub is_edge: bool,
    pub is_congested: bool,
    pub samples: u64,
    pub queue: Option<u64>,
    pub queue_max: Option<u64>,
    pub queues: Series<true>,
    pub latency: Option<Nanos>,
    pub latencies: Spans,
    pub peaks: Series<true>,
    pub last: Sighting,
}

#[derive(Debug, Default)]
pub(super) struct Link {
    pub nearest: Nearest,
    pub packets: u64,
}

#[derive(Debug, Default)]
pub(super) struct Path {
    pub nearest: Nearest,
    /// It is known to run from the source to the sink.
    pub is_whole: bool,
    pub packets: u64,
    pub latency: Spans,
    pub last: Sighting,
}

#[derive(Debug)]
pub(super) struct Map {
    pub ports: Cache<PortKey, Port>,
    pub links: Cache<[PortKey; 2], Link>,
    pub paths: Cache<Nodes, Path>,
    pub reporters: Cache<u32, Home>,
    /// By node, its reports of drops and the time of the last.
    pub drops: Cache<u32, (u64, Nanos)>,
}

pub(super) fn egress(hop: &Hop) -> Option<PortKey> {
    Some(PortKey { node: hop.node?, port: hop.egress })
}

pub(super) fn latency(hop: &Hop) -> Option<Nanos> {
    hop.latency.map(|latency| latency.min(Nanos::MAX as u64 >> 8) as Nanos)
}

impl Map {
    pub fn new(capacity: usize) -> Self {
        let (ports, links, paths) =
            (Cache::new(capacity), Cache::new(capacity), Cache::new(capacity));
        Self { ports, links, paths, reporters: Cache::new(capacity), drops: Cache::new(capacity) }
    }

    /// `reading` is that of the last hop. Gives the path's nodes, if every hop names its own.
    pub fn route<'h>(
        &mut self,
        hops: impl ExactSizeIterator<Item = &'h Hop> + Clone,
        reading: Reading,
        is_whole: bool,
        at: Sighting,
    ) -> Option<Nodes> {
        let count = hops.len();
        for (index, (hop, next)) in hops.clone().zip(hops.clone().skip(1)).enumerate() {
            let (Some(from), Some(node)) = (egress(hop), next.node) else { continue };
            let link =
                self.links.entry([from, PortKey { node, port: next.ingress }], Link::default);
            // Behind the next hop the packets of one link fan out, so any port of the capture counts.
            let reading = match reading {
                Reading(Reading::REPORT, _) => reading,
                _ => Reading((count - index - 1).min(254) as u8, 0),
            };
            link.packets += u64::from(link.nearest.counts(reading, at.time));
            self.ports.get_mut(&from).into_iter().for_each(|port| port.towards = Some(node));
        }
        let nodes: Nodes = hops.clone().map(|hop| hop.node).collect::<Option<_>>()?;
        let last = hops.clone().last().and_then(egress)?;
        self.ports.get_mut(&last).into_iter().for_each(|port| port.is_edge |= is_whole);
        let path = self.paths.entry(nodes.clone(), Path::default);
        path.is_whole |= is_whole;
        let reading = if reading.0 == Reading::REPORT { reading } else { Reading(1, 0) };
        if path.nearest.counts(reading, at.time) {
            (path.packets, path.last) = (path.packets + 1, at);
            hops.map(latency)
                .sum::<Option<Nanos>>()
                .into_iter()
                .for_each(|sum| path.latency.record(sum));
        }
        Some(nodes)
    }
}
