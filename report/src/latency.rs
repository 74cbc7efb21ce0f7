//! How long a device took for its results.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sinckit_ops::{Mode, Operation};
use sinckit_verify::Side;
use sinckit_wire::sinc::HEADER_LEN;
use sinckit_wire::{Frame, Nanos, Packet, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Latency {
    pub min: Nanos,
    pub p50: Nanos,
    pub p90: Nanos,
    pub p99: Nanos,
    pub p999: Nanos,
    pub max: Nanos,
}

impl Latency {
    /// By nearest rank.
    pub fn of(mut delays: Vec<Nanos>) -> Option<Self> {
        delays.sort_unstable();
        let (&min, &max) = (delays.first()?, delays.last()?);
        let rank = |thousandths: usize| delays[(delays.len() * thousandths).div_ceil(1000) - 1];
        Some(Self { min, p50: rank(500), p90: rank(900), p99: rank(990), p999: rank(999), max })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OperationLatency {
    pub(crate) operation: String,
    /// How many were timed.
    pub(crate) results: u64,
    pub(crate) latency_ns: Latency,
}

/// The code, group and SeqNum, and the source unless it is a batch.
type Name = (u16, u32, u32, Option<u16>);

/// Times each SINC result from the last request of its name. It keeps every delay.
#[derive(Debug, Default)]
pub struct Stopwatch {
    asked: HashMap<Name, Nanos>,
    delays: HashMap<Operation, Vec<Nanos>>,
}

impl Stopwatch {
    /// Frames come in order of time. Without a side, D tells a result from a request.
    pub fn see(&mut self, frame: &Frame<'_>, side: Option<Side>, profile: &Profile) {
        self.time(frame, side, profile);
    }

    fn time(&mut self, frame: &Frame<'_>, side: Option<Side>, profile: &Profile) -> Option<()> {
        let mut packet = Packet::default();
        packet.rewalk_served(frame, profile);
        let mirrored = packet.mirrored(frame);
        if let Some(inner) = &mirrored {
            packet.rewalk_served(inner, profile);
        }
        let bytes = mirrored.map_or(frame.bytes, |inner| inner.bytes);
        packet.message(bytes)?.bytes.first_chunk::<HEADER_LEN>()?;
        let header = packet.leading_header(bytes)?;
        let operation = profile.sinc.operations.get(header.op)?;
        let source = (operation.operator().mode() != Mode::Batch).then_some(header.source);
        let name = (header.op, header.group, header.seq, source);
        match (header.done, side) {
            (false, None | Some(Side::In)) => drop(self.asked.insert(name, frame.time)),
            (true, None | Some(Side::Out)) => {
                let delay = frame.time - self.asked.remove(&name)?;
                self.delays.entry(operation).or_default().push(delay);
            }
            _ => return None,
        }
        Some(())
    }

    /// What follows is another run, which may use the same names.
    pub fn restart(&mut self) {
        self.asked.clear();
    }

    /// A model that answers in no time has no latency to show.
    pub fn finish(self) -> Vec<OperationLatency> {
        let each = self.delays.into_iter().filter_map(|(operation, delays)| {
            let (operation, results) = (operation.to_string(), delays.len() as u64);
            Some(OperationLatency { operation, results, latency_ns: Latency::of(delays)? })
        });
        let mut all: Vec<_> = each.filter(|one| one.latency_ns.max > 0).collect();
        all.sort_by(|a, b| a.operation.cmp(&b.operation));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let expected = Latency { min: 1, p50: 1000, p90: 1800, p99: 1980, p999: 1998, max: 2000 };
        assert_eq!(Latency::of((1..=2000).rev().collect()), Some(expected));
        assert_eq!(Latency::of(vec![7]).map(|one| (one.p50, one.p999)), Some((7, 7)));
        assert_eq!(Latency::of(Vec::new()), None);
    }
}
