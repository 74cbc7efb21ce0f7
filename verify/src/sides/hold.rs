//! Holds frames back until all that could explain them have come, and lets them go in order.

use super::glimpse::{Glimpse, Key};
use super::reading::Member;
use crate::Side;
use crate::slots::{Slot, Slots};
use sinckit_wire::Nanos;
use sinckit_wire::cache::{prefetch, prefetch_all};
use std::collections::VecDeque;

/// A key that never falls quiet holds up all behind it, so it is read in parts of this many
/// horizons, or when so many frames wait.
const LONGEST_LIFE: Nanos = 16;
const MOST_FRAMES: usize = 1 << 20;
const MOST_BYTES: usize = 256 << 20;
/// Larger clusters do not leave their memory to the next.
const SPARE_MEMBERS: usize = 64;
/// So many frames before its release, one is asked for from memory.
pub(super) const WARMED_AHEAD: usize = 16;

#[derive(Debug)]
enum State {
    /// In the cluster of this slot.
    Open(Slot),
    /// `None` for a mirror's duplicate.
    Read(Option<(Side, Nanos)>),
}

#[derive(Debug, Default)]
struct Cluster {
    members: Vec<Member>,
    opened: Nanos,
    last: Nanos,
}

#[derive(Debug, Default)]
pub(super) struct Hold {
    horizon: Nanos,
    clusters: Slots<Key, Cluster>,
    /// With the length of each frame.
    queue: VecDeque<(State, usize)>,
    released: u64,
    bytes: usize,
}

impl Hold {
    pub fn new(horizon: Nanos) -> Self {
        Self { horizon, ..Self::default() }
    }

    /// Queues a frame whose side needs no other frame.
    pub fn pass(&mut self, side: Side, time: Nanos, len: usize) {
        self.bytes += len;
        self.queue.push_back((State::Read(Some((side, time))), len));
    }

    /// `now` never runs backwards, although the times of frames may.
    #[inline]
    pub fn add(&mut self, now: Nanos, glimpse: &Glimpse, len: usize) {
        let slot = match self.queue.back() {
            // A frame often shares the key of the one before.
            Some(&(State::Open(slot), _)) if self.clusters.key(slot) == Some(glimpse.key) => slot,
            _ => self.clusters.find_or_add(glimpse.key),
        };
        let cluster = &mut self.clusters[slot];
        if cluster.members.is_empty() {
            cluster.opened = now;
        }
        cluster.last = now;
        // Most clusters have two members, and a `Vec` would make room for four.
        if cluster.members.capacity() == 0 {
            cluster.members.reserve_exact(2);
        }
        cluster.members.push(Member::new(*glimpse, self.released + self.queue.len() as u64));
        self.bytes += len;
        self.queue.push_back((State::Open(slot), len));
    }

    /// The side and time of the oldest frame, if they are known by `now`. `read` gets each cluster
    /// as it closes, and whether it was cut off while its frames were still coming.
    #[inline]
    pub fn release(
        &mut self,
        now: Nanos,
        read: impl FnOnce(&mut [Member], bool),
    ) -> Option<Option<(Side, Nanos)>> {
        if let (State::Open(slot), _) = *self.queue.front()? {
            let is_full = self.queue.len() > MOST_FRAMES || self.bytes > MOST_BYTES;
            let cluster = &mut self.clusters[slot];
            let is_quiet = cluster.last + self.horizon < now;
            if !is_quiet && !is_full && now - cluster.opened < LONGEST_LIFE * self.horizon {
                return None;
            }
            read(&mut cluster.members, !is_quiet);
            for member in cluster.members.drain(..) {
                let outcome = member.part.side().map(|side| (side, member.glimpse.time));
                self.queue[(member.serial - self.released) as usize].0 = State::Read(outcome);
            }
            cluster.members.shrink_to(SPARE_MEMBERS);
            self.clusters.remove(slot);
            self.warm();
        }
        let (State::Read(outcome), len) = self.queue.pop_front()? else { return None };
        self.released += 1;
        self.bytes -= len;
        Some(outcome)
    }

    /// The clusters that are about to close have long left the cache.
    #[inline]
    fn warm(&self) {
        let ahead = |count| match self.queue.get(count)?.0 {
            State::Open(slot) => Some(&self.clusters[slot]),
            State::Read(_) => None,
        };
        ahead(2 * WARMED_AHEAD).inspect(|&cluster| prefetch(cluster));
        if let Some(Cluster { members, .. }) = ahead(WARMED_AHEAD) {
            prefetch_all(&members[..members.len().min(WARMED_AHEAD)]);
        }
    }
}
