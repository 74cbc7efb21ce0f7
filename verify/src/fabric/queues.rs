//! What waits for each port, as far as the passages tell.

use super::{Crossing, End, Map, NodeId};
use crate::recent::Recent;
use foldhash::HashMap;
use sinckit_wire::units::SECOND;
use sinckit_wire::{BitRate, LayerKind, Nanos};
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// From this DSCP on, traffic is network control, which has a queue of its own.
const CONTROL: u8 = 48;
const MOST_DEPARTURES: usize = 8192;
const MOST_SPELLS: usize = 256;
const MOST_NAMES: usize = 1 << 16;
const MOST_PORTS: usize = 1 << 17;
/// A quantum of a pause is the time of so many bits.
const QUANTUM: u64 = 512;
/// Stands for a rate that the setup does not give.
const SLOW_RATE: BitRate = BitRate(1_000_000_000);

#[derive(Debug)]
pub(crate) struct Queues {
    ports: HashMap<End, Queue>,
    /// A queue with less than this is surely not congested.
    calm: u64,
    /// One with this much may have overflowed.
    full: u64,
    loads: Vec<Load>,
    /// When each SINC name first reached a node. Nothing of that name can have waited longer.
    opened: Recent<(NodeId, Name), Nanos, MOST_NAMES>,
}

/// The Group ID and the SeqNum.
type Name = (u32, u32);

/// The worst that a node has been through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    /// The first and the last time that a queue may have overflowed.
    pub full: Option<[Nanos; 2]>,
    pub was_paused: bool,
    /// The longest that a packet took with nothing before it.
    pub latency: Nanos,
}

#[derive(Debug, Default)]
struct Queue {
    /// When each frame of data left, with the bytes that had left before it.
    departures: VecDeque<(Nanos, u64)>,
    sent: u64,
    /// A frame that leaves by then may have waited for the one before.
    busy_until: Nanos,
    /// When the frames began to leave without a break.
    busy_since: Nanos,
    /// The times in which it may have been congested, in order.
    spells: VecDeque<[Nanos; 2]>,
}

impl Queues {
    pub(super) fn new(nodes: usize, low: u64, room: u64) -> Self {
        let (ports, opened) = Default::default();
        Self {
            ports,
            opened,
            calm: low / 2,
            full: room.div_ceil(2),
            loads: vec![Load::default(); nodes],
        }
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

    /// Notes a frame that goes into a switch.
    pub(super) fn arrive(&mut self, node: NodeId, input: &Crossing) {
        self.note_depth(node, input.frame.wire_len.into(), input.arrives);
        if let Some(name) = name_of(input) {
            let opened = self.opened.entry((node, name), || input.arrives);
            *opened = input.arrives.min(*opened);
        }
    }

    /// Notes a frame that leaves a switch, and gives the bytes that it waited behind.
    pub(super) fn depart(
        &mut self,
        map: &Map,
        output: &Crossing,
        input: Option<&Crossing>,
    ) -> Option<u64> {
        let (port, now) = (output.from?, output.time());
        if output.class()?.0 >= CONTROL {
            return None;
        }
        let (calm, len) = (self.calm, u64::from(output.frame.wire_len));
        let opened = name_of(output).and_then(|name| self.opened.get(&(port.node, name)).copied());
        let queue = self.queue(port)?;
        if now > queue.busy_until {
            queue.busy_since = now;
        }
        // Twice the frame's time allows for a capture's jitter.
        queue.busy_until = now.saturating_add(2 * rate_of(map, port).time_for(len as usize));
        // A switch may hold SINC for reasons of its own.
        let arrived = input.filter(|input| !input.has_sinc()).map(|input| input.arrives);
        let ahead = arrived.map(|arrived| {
            queue.departures.drain(..queue.gone_by(arrived));
            queue.sent_after(arrived)
        });
        // What the switch made or held joined the queue at a moment that no capture shows.
        let earliest = queue.busy_since.max(opened.unwrap_or(Nanos::MIN));
        let most_ahead = ahead.unwrap_or_else(|| queue.sent_after(earliest));
        if queue.departures.len() == MOST_DEPARTURES {
            queue.departures.pop_front();
        }
        queue.departures.push_back((now, queue.sent));
        queue.sent += len;
        // Without its arrival, nothing says that it found the queue short.
        if ahead.is_none_or(|ahead| ahead + len >= calm) {
            queue.add_spell([arrived.unwrap_or(now).min(now), now]);
        }
        self.note_depth(port.node, most_ahead + len, now);
        let load = &mut self.loads[port.node];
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
        let lasts = (quanta * QUANTUM * SECOND as u64 / rate_of(map, port).0.max(1)) as Nanos;
        self.loads[port.node].was_paused |= quanta > 0;
        self.queue(port)?.add_spell([crossing.time(), crossing.arrives + lasts]);
        Some(())
    }

    fn note_depth(&mut self, node: NodeId, bytes: u64, time: Nanos) {
        if bytes >= self.full {
            let [first, last] = self.loads[node].full.get_or_insert([time; 2]);
            (*first, *last) = (time.min(*first), time.max(*last));
        }
    }

    fn queue(&mut self, port: End) -> Option<&mut Queue> {
        let has_room = self.ports.len() < MOST_PORTS || self.ports.contains_key(&port);
        has_room.then(|| self.ports.entry(port).or_default())
    }
}

fn name_of(crossing: &Crossing) -> Option<Name> {
    let header =
        crossing.has_sinc().then(|| crossing.packet.leading_header(crossing.bytes()))??;
    Some((header.group, header.seq))
}

fn rate_of(map: &Map, port: End) -> BitRate {
    map.link_of(port).and_then(|link| link.rate).unwrap_or(SLOW_RATE)
}

impl Queue {
    fn gone_by(&self, time: Nanos) -> usize {
        self.departures.partition_point(|&(left, _)| left <= time)
    }

    fn sent_after(&self, time: Nanos) -> u64 {
        self.departures.get(self.gone_by(time)).map_or(0, |&(_, before)| self.sent - before)
    }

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
