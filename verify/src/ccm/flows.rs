//! What each switch has seen of each flow.

use super::incast::Incast;
use super::marks::Marked;
use super::moves::Path;
use crate::Rule;
use crate::fabric::{Bench, Crossing, Flow, NodeId, PATIENCE};
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use sinckit_wire::{ArIndicator, CTag, Nanos, Origin};
use std::net::IpAddr;

const MOST_FLOWS: usize = 1 << 19;
const MOST_INDICATORS: usize = 16;
/// A flow is forgotten after this long without a packet or an open question.
pub(super) const MEMORY: Nanos = 10 * PATIENCE;

pub(super) type Key = (NodeId, Flow);

#[derive(Debug, Default)]
pub(super) struct Flows {
    /// In order of arrival, in which a sweep finds them nearly sorted and side by side in memory.
    records: IndexMap<Key, Box<Record>, RandomState>,
    /// At these switches, the flows between these addresses cannot be told apart.
    veiled: HashSet<(NodeId, IpAddr, IpAddr)>,
    /// Some flow found no room.
    is_forgetful: bool,
}

#[derive(Debug, Default)]
pub(super) struct Record {
    pub last_seen: Nanos,
    /// The latest packet that was not CC traffic, and the latest that was.
    pub last_plain: Option<Nanos>,
    pub last_cc: Option<Origin>,
    /// Those that its packets came with, the latest last.
    pub indicators: Vec<Seen>,
    /// When the switch last sent an upstream AR for it.
    pub last_upstream: Option<Nanos>,
    pub path: Path,
    pub marked: Option<Marked>,
    pub incast: Incast,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Seen {
    pub indicator: ArIndicator,
    pub time: Nanos,
    pub origin: Origin,
}

impl Flows {
    pub fn get(&mut self, key: Key) -> Option<&mut Record> {
        let record = self.records.get_mut(&key)?;
        (!self.veiled.contains(&pair(key))).then_some(&mut **record)
    }

    /// Whether no packet that went into the switch can have been of this flow.
    pub fn never_came(&self, key: Key) -> bool {
        !(self.is_forgetful || self.records.contains_key(&key) || self.veiled.contains(&pair(key)))
    }

    /// A packet goes into a switch.
    pub fn arrive(&mut self, bench: &mut Bench<'_>, key: Key, input: &Crossing, tag: Option<CTag>) {
        if self.records.len() >= MOST_FLOWS && !self.records.contains_key(&key) {
            if !std::mem::replace(&mut self.is_forgetful, true) {
                let reason = "the switches have more flows than can be followed at once";
                bench.not_judged(&Rule::OF_CCM_FLOWS, reason);
            }
            return;
        }
        if tag.is_some() && has_hidden_ports(bench, input, key.1) && self.veiled.insert(pair(key)) {
            let reason = "INT that cannot be read hides the ports of some flows; mend that first";
            bench.not_judged(&Rule::OF_CCM_FLOWS, reason);
        }
        let record = self.records.entry(key).or_default();
        let (time, origin) = (input.arrives, input.frame.origin);
        record.last_seen = record.last_seen.max(time);
        match tag {
            Some(CTag { cc: true, .. }) => record.last_cc = Some(origin),
            _ => record.last_plain = record.last_plain.max(Some(time)),
        }
        let Some(CTag { indicator, cc }) = tag else { return };
        record.indicators.retain(|seen| seen.indicator != indicator);
        if record.indicators.len() == MOST_INDICATORS {
            record.indicators.remove(0);
        }
        record.indicators.reserve_exact(1);
        record.indicators.push(Seen { indicator, time, origin });
        if !input.has_sinc() {
            record.path.arrive(input, cc);
        }
    }

    /// Visits the records with an open question, in a fixed order, and forgets the idle ones.
    pub fn sweep(&mut self, now: Nanos, mut visit: impl FnMut(Key, &mut Record)) {
        for (_, record) in self.records.iter_mut().filter(|it| self.veiled.contains(&pair(*it.0))) {
            **record = Record { last_seen: record.last_seen, ..Record::default() };
        }
        let open = self.records.iter_mut().filter(|(_, record)| record.is_open());
        let mut open: Vec<_> = open.collect();
        open.sort_unstable_by_key(|(key, record)| (record.last_seen, **key));
        open.into_iter().for_each(|(&key, record)| visit(key, record));
        self.records.retain(|_, record| record.is_open() || now - record.last_seen < MEMORY);
        if !self.veiled.is_empty() {
            let kept = self.records.keys().map(|&key| pair(key));
            self.veiled = kept.filter(|pair| self.veiled.contains(pair)).collect();
        }
    }
}

fn pair((node, flow): Key) -> (NodeId, IpAddr, IpAddr) {
    (node, flow.src, flow.dst)
}

/// A switch needs only the shim to find the ports behind INT, so it may read more than the walk.
fn has_hidden_ports(bench: &Bench<'_>, input: &Crossing, flow: Flow) -> bool {
    flow.dst_port == bench.profile.int.udp_port || flow.dst_port == 0 && input.has_int()
}

impl Record {
    fn is_open(&self) -> bool {
        self.marked.is_some() || self.incast.is_open() || self.path.is_open()
    }
}
