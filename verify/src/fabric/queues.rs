//! What waits for each port, as far as the passages tell.

use super::{Crossing, End, Map};
use foldhash::HashMap;
use sinckit_wire::units::SECOND;
use sinckit_wire::{LayerKind, Nanos};
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// From this DSCP on, traffic is network control, which has a queue of its own.
const CONTROL: u8 = 48;
const MOST_DEPARTURES: usize = 8192;
const MOST_SPELLS: usize = 256;
const MOST_PORTS: usize = 1 << 17;
/// A quantum of a pause is the time of so many bits.
const QUANTUM: u64 = 512;
/// Stands for a rate that the setup does not give.
const SLOW_RATE: u64 = 1_000_000_000;

#[derive(Debug)]
pub(crate) struct Queues {
    ports: HashMap<End, Queue>,
    /// A queue with less than this is surely not congested.
    calm: u64,
    loads: Vec<Load>,
}

/// The worst that a node has been through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    pub deepest: u64,
    pub was_paused: bool,
    /// The longest that a packet took with nothing before it.
    pub latency: Nanos,
}

#[derive(Debug, Default)]
struct Queue {
    /// When each frame of data left, with the bytes that had left before it.
    departures: VecDeque<(Nanos, u64)>,
    sent: u64,
    /// The times in which it may have been congested, in order.
    spells: VecDeque<[Nanos; 2]>,
}

impl Queues {
    pub(super) fn new(nodes: usize, low: u64) -> Self {
        Self { ports: HashMap::default(), calm: low / 2, loads: vec![Load::default(); nodes] }
    }

    pub fn load(&self, node: usize) -> Load {
        self.loads[node]
    }

    /// Whether the port was surely not congested. It is known once what waited then has left.
    pub fn was_calm(&self, port: End, time: RangeInclusive<Nanos>) -> bool {
        let mut spells = self.ports.get(&port).into_iter().flat_map(|queue| &queue.spells);
        spells.all(|&[from, to]| to < *time.start() || from > *time.end())
    }

    /// The last moment at which the port may have been congested.
    pub fn calm_since(&self, port: End) -> Option<Nanos> {
        Some(self.ports.get(&port)?.spells.back()?[1])
    }

    /// Notes a frame that leaves a switch, and gives the bytes that it waited behind.
    pub(super) fn depart(&mut self, output: &Crossing, input: Option<&Crossing>) -> Option<u64> {
        let (port, now) = (output.from?, output.time());
        if output.class()?.0 >= CONTROL {
            return None;
        }
        let (calm, len) = (self.calm, u64::from(output.frame.wire_len));
        let queue = self.queue(port)?;
        // A switch may hold SINC for reasons of its own.
        let arrived = input.filter(|input| !input.has_sinc()).map(|input| input.arrives);
        let ahead = arrived.map(|arrived| {
            let gone = queue.departures.partition_point(|&(left, _)| left <= arrived);
            queue.departures.drain(..gone);
            queue.departures.front().map_or(0, |&(_, before)| queue.sent - before)
        });
        if queue.departures.len() == MOST_DEPARTURES {
            queue.departures.pop_front();
        }
        queue.departures.push_back((now, queue.sent));
        queue.sent += len;
        // Without its arrival, nothing says that it found the queue short.
        if ahead.is_none_or(|ahead| ahead + len >= calm) {
            queue.add_spell([arrived.unwrap_or(now).min(now), now]);
        }
        let load = &mut self.loads[port.node];
        load.deepest = load.deepest.max(ahead.unwrap_or(0) + len);
        if let (Some(0), Some(arrived), false) = (ahead, arrived, load.was_paused) {
            load.latency = load.latency.max(now - arrived);
        }
        ahead
    }

    /// Notes a frame that may be a pause.
    pub(super) fn pause(&mut self, map: &Map, crossing: &Crossing) -> Option<()> {
        let (header, port) = (crossing.layer(LayerKind::MacControl)?, crossing.to?);
        let header = header.header(crossing.bytes());
        let times = header.get(if header.len() > 4 { 4 } else { 2 }..)?.chunks_exact(2);
        let quanta = times.map(|time| u64::from(u16::from_be_bytes([time[0], time[1]]))).max()?;
        let rate = map.link_of(port).and_then(|link| link.rate).map_or(SLOW_RATE, |rate| rate.0);
        let lasts = (quanta * QUANTUM * SECOND as u64 / rate) as Nanos;
        self.loads[port.node].was_paused |= quanta > 0;
        self.queue(port)?.add_spell([crossing.time(), crossing.arrives + lasts]);
        Some(())
    }

    fn queue(&mut self, port: End) -> Option<&mut Queue> {
        let has_room = self.ports.len() < MOST_PORTS || self.ports.contains_key(&port);
        has_room.then(|| self.ports.entry(port).or_default())
    }
}

impl Queue {
    fn add_spell(&mut self, [mut from, mut to]: [Nanos; 2]) {
        while let Some(&[start, end]) = self.spells.back().filter(|last| last[1] >= from) {
            (from, to) = (from.min(start), to.max(end));
            self.spells.pop_back();
        }
        self.spells.push_back([from, to]);
        // Joining the oldest two errs towards congestion, which only excuses.
        if self.spells.len() > MOST_SPELLS
            && let Some([start, _]) = self.spells.pop_front()
        {
            self.spells[0][0] = start;
        }
    }
}
