//! Gathers the packets that share a name until nothing more can be waited for.

mod index;
mod name;
mod seen;

pub(crate) use name::{Name, fingerprint, spread};
pub(crate) use seen::{Follows, Seen};

use crate::memory::{Memory, Record};
use crate::placement::Wrap;
use crate::{Shard, Side};
use index::Index;
use sinckit_wire::Nanos;
use sinckit_wire::cache::{prefetch, prefetch_all};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};

/// A name that never falls quiet holds up memory. It is judged in parts once it is this many
/// horizons old and this many packets of any name have come since, or when it is full.
const LONGEST_LIFE: Nanos = 8;
const LONGEST_WAIT: u64 = 1 << 18;
const MOST_BYTES: usize = 256 << 20;
const MOST_PACKETS: usize = 1 << 18;
/// Buffers larger than this are not kept for the next episode.
const SPARE_BYTES: usize = 1 << 16;
const WARMED_BYTES: usize = 8 << 10;
/// So many episodes before its trial, one is asked for from memory.
const WARMED_AHEAD: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Episode {
    pub name: Name,
    pub inputs: Vec<Seen>,
    pub outputs: Vec<Seen>,
    pub bytes: Vec<u8>,
    pub wraps: Vec<Wrap>,
    /// What earlier episodes of the name left, by source, the newest first.
    pub past: Vec<Record>,
    /// It was closed while its packets were still coming.
    pub cut_off_at: Option<Nanos>,
    /// A batch that may be taking up a slot in the switch.
    is_held: bool,
    has_result: bool,
    /// Outputs on one port, so that flooded copies do not count.
    released: usize,
    opened: Nanos,
    /// How many packets came before its first.
    ordinal: u64,
    /// One horizon after its last input.
    due: Nanos,
}

#[derive(Debug)]
pub(crate) struct Episodes {
    /// Another shard's batches are kept in outline: when they open and close, and their result.
    pub shard: Shard,
    horizon: Nanos,
    memory: Memory,
    packets: u64,
    most_held: usize,
    held: usize,
    by_name: Index,
    slots: Vec<Episode>,
    free: Vec<u32>,
    /// When each was opened, in order. Most are due one horizon later, or very soon after.
    young: VecDeque<(Nanos, u32)>,
    /// The others, by when to look at them again.
    prolonged: BinaryHeap<Reverse<(Nanos, u32)>>,
    prolonged_since: BTreeSet<(Nanos, u32)>,
}

impl Episodes {
    pub fn new(horizon: Nanos, retain: Nanos, most_held: usize) -> Self {
        Self {
            shard: Shard::WHOLE,
            horizon,
            memory: Memory::new(retain.max(horizon)),
            packets: 0,
            most_held,
            held: 0,
            by_name: Index::default(),
            slots: Vec::new(),
            free: Vec::new(),
            young: VecDeque::new(),
            prolonged: BinaryHeap::new(),
            prolonged_since: BTreeSet::new(),
        }
    }

    /// `now` never runs backwards, although the times of packets may.
    #[inline]
    pub fn add(
        &mut self,
        now: Nanos,
        name: Name,
        side: Side,
        seen: &Seen,
        (bytes, wrap): (&[u8], Option<&Wrap>),
    ) {
        let slot = self.by_name.get_or_insert_with(name, || {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.slots.push(Episode::default());
                self.slots.len() as u32 - 1
            });
            let episode = &mut self.slots[slot as usize];
            (episode.name, episode.opened, episode.due) = (name, now, now + self.horizon);
            episode.ordinal = self.packets;
            self.memory.recall(now, name, &mut episode.past);
            self.young.push_back((now, slot));
            slot
        });
        let episode = &mut self.slots[slot as usize];
        self.packets += 1;
        if episode.inputs.len() + episode.outputs.len() >= MOST_PACKETS
            || episode.bytes.len() > MOST_BYTES
        {
            episode.cut_off_at.get_or_insert(now);
            return;
        }
        let packets = match side {
            Side::In => {
                episode.due = now + self.horizon;
                &mut episode.inputs
            }
            Side::Out => &mut episode.outputs,
        };
        let is_outline = name.source.is_none() && !self.shard.owns(name.group);
        let is_first_result = side == Side::Out && seen.header.done && !episode.has_result;
        let bytes = match is_outline && !is_first_result {
            true if self.most_held == usize::MAX => return,
            true => &[],
            false => bytes,
        };
        // Most episodes have one packet a side, and a `Vec` would make room for four.
        if packets.capacity() == 0 {
            packets.reserve_exact(1);
        }
        self.held -= usize::from(episode.is_held);
        packets.push(*seen);
        if let Some(kept) = packets.last_mut() {
            (kept.at, kept.table_full) = (episode.bytes.len() as u32, self.held >= self.most_held);
            if let Some(wrap) = wrap {
                kept.wrap_at = episode.wraps.len() as u32;
                episode.wraps.push(*wrap);
            }
        }
        if episode.bytes.is_empty() && !is_outline {
            // Growing by halves would leave a third of the memory unused.
            let sources = name.source.map_or(usize::from(seen.header.sources), |_| 1);
            let results = if seen.header.loopback { sources } else { 1 };
            episode.bytes.reserve_exact((bytes.len() * (sources + results)).min(SPARE_BYTES / 2));
        }
        episode.bytes.extend_from_slice(bytes);
        episode.has_result |= side == Side::Out && seen.header.done;
        if self.most_held < usize::MAX {
            let first = episode.outputs.first().filter(|_| side == Side::Out);
            episode.released +=
                usize::from(first.is_some_and(|first| first.place() == seen.place()));
            episode.is_held = name.source.is_none()
                && !episode.has_result
                && episode.inputs.len() > episode.released;
            self.held += usize::from(episode.is_held);
        }
    }

    /// Hands over each episode that was due before `now`, with the moment at which it closes.
    #[inline]
    pub fn close_due(
        &mut self,
        now: Nanos,
        mut judge: impl FnMut(&mut Episode, Nanos, &mut Memory),
    ) {
        loop {
            let young = self.young.front().map(|&(opened, slot)| (opened + self.horizon, slot));
            let prolonged = self.prolonged.peek().map(|entry| entry.0);
            let Some((time, slot)) = young.into_iter().chain(prolonged).min() else { return };
            if time >= now {
                return;
            }
            let episode = &mut self.slots[slot as usize];
            let is_young = young == Some((time, slot));
            // Waiting here for a moment is cheaper than a trip through the heap.
            if is_young && episode.due >= now && episode.due - time <= self.horizon / 64 {
                return;
            }
            if is_young {
                self.young.pop_front();
            } else {
                self.prolonged.pop();
                self.prolonged_since.remove(&(episode.opened, slot));
            }
            if episode.due >= now {
                if time - episode.opened < LONGEST_LIFE * self.horizon
                    || self.packets - episode.ordinal < LONGEST_WAIT
                {
                    self.prolonged.push(Reverse((episode.due, slot)));
                    self.prolonged_since.insert((episode.opened, slot));
                    continue;
                }
                episode.cut_off_at.get_or_insert(now);
            }
            self.by_name.remove(episode.name);
            self.held -= usize::from(episode.is_held);
            judge(episode, episode.due.min(now), &mut self.memory);
            episode.clear();
            self.free.push(slot);
            self.warm();
        }
    }

    /// The episodes that are about to close have long left the cache. Each comes back in two
    /// steps, since it holds the addresses of its packets.
    #[inline]
    fn warm(&self) {
        let ahead = |count| self.young.get(count).map(|&(_, slot)| &self.slots[slot as usize]);
        ahead(2 * WARMED_AHEAD).inspect(|&episode| prefetch(episode));
        if let Some(Episode { inputs, outputs, bytes, .. }) = ahead(WARMED_AHEAD) {
            prefetch_all(&inputs[..inputs.len().min(8)]);
            prefetch_all(&outputs[..outputs.len().min(8)]);
            prefetch_all(&bytes[..bytes.len().min(WARMED_BYTES)]);
        }
    }

    #[inline]
    pub fn open(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// The packets of the shard's groups that are still to be judged.
    pub fn unjudged(&self) -> usize {
        let own = self.slots.iter().filter(|episode| self.shard.owns(episode.name.group));
        own.map(|episode| episode.inputs.len() + episode.outputs.len()).sum()
    }

    pub fn has_inputs(&self, name: Name) -> bool {
        self.by_name.get(name).is_some_and(|slot| !self.slots[slot as usize].inputs.is_empty())
    }

    /// Every packet before this moment has been judged.
    pub fn oldest(&self) -> Option<Nanos> {
        let fronts = self.young.front().into_iter().chain(self.prolonged_since.first());
        fronts.map(|&(opened, _)| opened).min()
    }
}

impl Episode {
    /// The only packet whose bytes an outline keeps.
    pub fn first_result(&self) -> Option<&Seen> {
        self.outputs.iter().find(|seen| seen.header.done)
    }

    /// Once the inputs are sorted by source.
    pub fn inputs_of(&self, source: u16) -> &[Seen] {
        let from = self.inputs.partition_point(|input| input.header.source < source);
        &self.inputs[from..self.inputs.partition_point(|input| input.header.source <= source)]
    }

    fn clear(&mut self) {
        let packets = self.inputs.capacity() + self.outputs.capacity();
        if self.bytes.capacity() + packets * size_of::<Seen>() > SPARE_BYTES {
            *self = Self::default();
        }
        self.inputs.clear();
        self.outputs.clear();
        self.bytes.clear();
        self.wraps.clear();
        (self.cut_off_at, self.is_held, self.has_result, self.released) = (None, false, false, 0);
    }
}
