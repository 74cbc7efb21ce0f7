//! Matches what leaves a node with what went into it.

use super::{Crossing, NodeId};
use crate::slots::{Slot, Slots};
use foldhash::HashMap;
use sinckit_wire::cache::prefetch;
use sinckit_wire::{LayerKind, Nanos};
use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

/// What waits may take this much memory.
const MOST_BYTES: usize = 192 << 20;
/// A further copy is recognised among so many of the latest passages.
const MOST_RECENT: usize = 8192;
/// Of packets that look alike, so many at each end of their line are compared.
const MOST_COMPARED: usize = 16;
/// The oldest are asked for from memory so many at a time.
const WARMED: usize = 32;

/// One packet's way through one node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage<'p> {
    /// `None` between two sightings with no topology, where several nodes may lie.
    pub node: Option<NodeId>,
    /// `None` if the packet was born there.
    pub input: Option<&'p Rc<Crossing>>,
    /// `None` if it ended there.
    pub output: Option<&'p Rc<Crossing>>,
    /// The input has had an output before.
    pub is_copy: bool,
    /// Another input may be the true one.
    pub is_ambiguous: bool,
    /// The bytes of data that left its port while it waited.
    pub ahead: Option<u64>,
}

impl Passage<'_> {
    pub(super) fn at(node: Option<NodeId>) -> Self {
        Self { node, input: None, output: None, is_copy: false, is_ambiguous: false, ahead: None }
    }
}

type Key = (Option<NodeId>, u64);

#[derive(Clone, Debug)]
pub(super) struct Waiting {
    pub crossing: Rc<Crossing>,
    /// With no topology, a bit for each capture point that the packet has passed.
    pub visited: u64,
    /// It may have left in the place of one like it.
    pub is_rivalled: bool,
}

impl Waiting {
    pub fn new(crossing: &Rc<Crossing>, visited: u64) -> Self {
        Self { crossing: crossing.clone(), visited, is_rivalled: false }
    }
}

#[derive(Debug)]
pub(super) struct Match {
    pub input: Waiting,
    pub is_copy: bool,
    pub is_ambiguous: bool,
}

#[derive(Debug, Default)]
pub(super) struct Matcher {
    lines: Slots<Key, VecDeque<Waiting>>,
    by_serial: BTreeMap<u64, (Nanos, Slot)>,
    bytes: usize,
    expired: usize,
    recent: HashMap<Key, Waiting>,
    recent_order: VecDeque<(Key, u64)>,
}

impl Matcher {
    pub fn enter(&mut self, node: Option<NodeId>, waiting: Waiting) {
        let (crossing, key) = (&waiting.crossing, (node, waiting.crossing.identity));
        self.bytes += weight(crossing);
        let slot = self.lines.find_or_add(key);
        self.by_serial.insert(crossing.serial, (crossing.time(), slot));
        let line = &mut self.lines[slot];
        // Few packets have a twin, and a `VecDeque` would make room for four.
        line.reserve_exact(usize::from(line.is_empty()));
        line.push_back(waiting);
    }

    /// `may_differ` admits an input with another payload, since no input can have been missed.
    pub fn leave(
        &mut self,
        node: Option<NodeId>,
        output: &Crossing,
        may_differ: bool,
    ) -> Option<Match> {
        let key = (node, output.identity);
        let slot = self.lines.find(key);
        let best = slot.and_then(|slot| choose(&self.lines[slot], output, node.is_none()));
        if best.is_none_or(|(_, agrees, _)| !agrees)
            && let Some(input) = self.recent.get(&key).filter(|it| it.crossing.agrees_with(output))
        {
            return Some(Match { input: input.clone(), is_copy: true, is_ambiguous: false });
        }
        let (at, agrees, has_rival) = best.filter(|&(_, agrees, _)| agrees || may_differ)?;
        let slot = slot?;
        if has_rival {
            self.lines[slot]
                .iter_mut()
                .rev()
                .take_while(|it| !it.is_rivalled)
                .for_each(|it| it.is_rivalled = true);
        }
        let input = self.remove(slot, at)?;
        let is_ambiguous = input.is_rivalled || !agrees && node.is_none();
        if node.is_some() {
            self.remember(key, input.clone());
        }
        Some(Match { input, is_copy: false, is_ambiguous })
    }

    /// The oldest input, if it went in before `time`.
    pub fn expire(&mut self, time: Nanos) -> Option<(Option<NodeId>, Rc<Crossing>)> {
        let (_, &(_, slot)) = self.by_serial.first_key_value().filter(|(_, at)| at.0 < time)?;
        if self.expired.is_multiple_of(WARMED) {
            self.warm();
        }
        self.expired += 1;
        Some((self.lines.key(slot)?.0, self.remove(slot, 0)?.crossing))
    }

    /// The oldest have long left the cache, and in a tight loop many come back at once.
    fn warm(&self) {
        let oldest = self.by_serial.values().take(WARMED);
        for first in oldest.filter_map(|&(_, slot)| self.lines[slot].front()) {
            prefetch(Rc::as_ptr(&first.crossing));
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    fn remove(&mut self, slot: Slot, at: usize) -> Option<Waiting> {
        let line = &mut self.lines[slot];
        let waiting = line.remove(at)?;
        if line.is_empty() {
            line.shrink_to(1);
            self.lines.remove(slot);
        }
        self.by_serial.remove(&waiting.crossing.serial);
        self.bytes -= weight(&waiting.crossing);
        Some(waiting)
    }

    fn remember(&mut self, key: Key, input: Waiting) {
        self.recent_order.push_back((key, input.crossing.serial));
        self.recent.insert(key, input);
        if self.recent_order.len() > MOST_RECENT
            && let Some((key, serial)) = self.recent_order.pop_front()
            && self.recent.get(&key).is_some_and(|kept| kept.crossing.serial == serial)
        {
            self.recent.remove(&key);
        }
    }
}

fn weight(crossing: &Crossing) -> usize {
    crossing.frame.bytes.capacity() + size_of::<Crossing>() + 200
}

pub(super) fn point_bit(crossing: &Crossing) -> u64 {
    1 << (crossing.frame.port % 64)
}

/// The place of the likeliest input, whether its payload agrees, and whether another is as likely.
fn choose(
    line: &VecDeque<Waiting>,
    output: &Crossing,
    is_series: bool,
) -> Option<(usize, bool, bool)> {
    let newest = line.len().saturating_sub(MOST_COMPARED).max(MOST_COMPARED)..line.len();
    let places = (0..line.len().min(MOST_COMPARED)).chain(newest);
    let (mut best, mut has_rival) = (None, false);
    for at in places.filter(|&at| !is_series || may_follow(&line[at], output)) {
        let input = &line[at].crossing;
        let fit = (
            input.agrees_with(output),
            input.body.len() == output.body.len(),
            ip_id(input) == ip_id(output),
            input.tag.map(|tag| tag.cc) == output.tag.map(|tag| tag.cc),
            // A clone is its packet's twin but for the INT.
            input.has_int() == output.has_int(),
        );
        has_rival |= best.is_some_and(|(other, _)| other == fit);
        if best.is_some_and(|(other, _)| other < fit) {
            has_rival = false;
        }
        best = best.max(Some((fit, Reverse(at))));
    }
    best.map(|(fit, Reverse(at))| (at, fit.0, has_rival))
}

/// Whether a sighting can be of the same packet further on, and not of one that was sent again.
fn may_follow(earlier: &Waiting, later: &Crossing) -> bool {
    let hops_left = |crossing: &Crossing| {
        let ip = crossing.own_layers().iter().rfind(|layer| layer.kind.is_ip())?;
        Some(ip.header(crossing.bytes())[if ip.kind == LayerKind::Ipv4 { 8 } else { 7 }])
    };
    let (before, after) = (hops_left(&earlier.crossing), hops_left(later));
    after < before || after == before && earlier.visited & point_bit(later) == 0
}

fn ip_id(crossing: &Crossing) -> Option<&[u8]> {
    crossing.layer(LayerKind::Ipv4).map(|ip| &ip.header(crossing.bytes())[4..6])
}
