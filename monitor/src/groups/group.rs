//! What is known of one group and its sources.

use crate::history::{Series, Spans};
use crate::scene::Seen;
use crate::{Batches, GroupKind, Sighting};
use foldhash::HashMap;
use sinckit_wire::{Nanos, Port};
use std::net::IpAddr;

/// A source's place in [`Group::sources`].
pub(super) type Slot = u16;

/// SeqNums wrap.
#[inline]
pub(super) fn is_after(seq: u32, other: u32) -> bool {
    seq.wrapping_sub(other) as i32 > 0
}

#[derive(Debug, Default)]
pub(super) struct Group {
    /// Tells it from an earlier group with its ID, which was evicted.
    pub life: u32,
    /// The `end`s that were executed, each of which clears the registers.
    pub ends: u32,
    pub kind: GroupKind,
    pub op: u16,
    /// It has had another operation before.
    pub is_mixed: bool,
    pub expected: u16,
    pub requests: u64,
    pub repeats: u64,
    pub series: Series,
    pub batches: Batches,
    pub latency: Spans,
    pub spread: Spans,
    /// By the L flag, whether the capture shows results.
    pub has_results: [bool; 2],
    pub last_seq: u32,
    pub last: Sighting,
    /// The SeqNums of the first batch that was closed, and of the furthest.
    pub closed: Option<[u32; 2]>,
    pub stalls: u64,
    /// The ID of the stall that has not ended.
    pub stall: Option<u64>,
    pub sources: Vec<Source>,
    /// The hosts among them that contribute to batches.
    pub contributors: u32,
    /// Some sources are not kept, so nothing can be said of who is missing.
    pub is_blind: bool,
    /// Only for a group of more than [`FEW`] sources.
    slots: HashMap<u16, Slot>,
}

const FEW: usize = 8;

impl Group {
    pub fn new(life: u32) -> Self {
        Self { life, ..Self::default() }
    }

    #[inline]
    pub fn slot(&self, id: u16) -> Option<Slot> {
        let guess = id.wrapping_sub(self.sources.first()?.id);
        if self.sources.get(usize::from(guess)).is_some_and(|source| source.id == id) {
            return Some(guess);
        }
        match self.sources.len() {
            0..=FEW => self.sources.iter().position(|source| source.id == id).map(|at| at as Slot),
            _ => self.slots.get(&id).copied(),
        }
    }

    pub fn admit(&mut self, source: Source) -> Slot {
        // Most groups of a crowd have one source, and a vector starts with room for four.
        self.sources.reserve_exact(usize::from(self.sources.is_empty()));
        self.sources.push(source);
        if self.sources.len() > FEW {
            let new = self.sources.iter().enumerate().skip(self.slots.len());
            self.slots.extend(new.map(|(slot, source)| (source.id, slot as Slot)));
        }
        (self.sources.len() - 1) as Slot
    }

    /// Whether a batch with this SeqNum has probably been closed.
    #[inline]
    pub fn has_closed(&self, seq: u32) -> bool {
        self.closed.is_some_and(|[first, furthest]| {
            seq.wrapping_sub(first) <= furthest.wrapping_sub(first)
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Source {
    pub id: u16,
    /// It is a switch in a tree, and what it sends are partials.
    pub is_node: bool,
    pub contributes: bool,
    pub is_answered: bool,
    pub address: Option<IpAddr>,
    pub src_port: u16,
    pub mac: u64,
    pub port: Port,
    pub requests: u64,
    pub missed: u64,
    pub lag: Nanos,
    pub last: Sighting,
    pub last_seq: u32,
    /// Of its contributions.
    pub furthest: Option<u32>,
    /// The SeqNum of its last individual request, which is the only one that it may repeat.
    pub last_request: Option<u32>,
    /// Its packet in the last round that was closed, and that SeqNum.
    pub settled: Option<(Sighting, u32)>,
    /// How often its packet was seen in the last round that was done.
    pub usual_sightings: u8,
    /// The stall in which it is a suspect and has not been heard since, and that SeqNum.
    pub owes: Option<(u64, u32)>,
    /// The same, once it has been heard in a later batch: the contribution may yet come.
    pub skipped: Option<(u64, u32)>,
    /// A batch that began at this time timed out without it.
    pub missed_at: Option<Nanos>,
    /// Scratch: it is in the batch that is being closed.
    pub is_present: bool,
}

impl Source {
    pub fn new(id: u16, seen: &Seen<'_>) -> Self {
        let (mac, port, last) = (seen.src_mac, seen.frame.port, seen.at);
        Self { id, mac, port, last, usual_sightings: 1, ..Self::default() }
    }
}
