//! What a switch remembers for `retain`, to answer repeats.

use super::Request;
use super::batch::BatchName;
use super::capacity::CAPACITY;
use super::cover::Cover;
use super::reduce::Results;
use super::relay::Partial;
use foldhash::HashMap;
use sinckit_wire::{Nanos, SincProfile};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

#[derive(Default)]
pub(super) struct SavedBatch {
    name: BatchName,
    time: Nanos,
    /// Of the contributions, ascending.
    digests: Vec<u64>,
    pub results: Results,
    /// Only below the root of a tree.
    pub partial: Option<Box<Partial>>,
    /// Only at the destination of a tree.
    pub cover: Option<Box<Cover>>,
}

impl SavedBatch {
    pub fn has(&self, digest: u64) -> bool {
        self.digests.binary_search(&digest).is_ok()
    }
}

#[derive(Default)]
pub(super) struct SavedBatches {
    /// Oldest first. An entry's serial is its index plus `retired`.
    queue: VecDeque<SavedBatch>,
    retired: u64,
    /// By Group ID, then SeqNum, so that `end` finds its group at once.
    serials: HashMap<u32, HashMap<u32, u64>>,
    spare: Vec<SavedBatch>,
    spare_groups: Vec<HashMap<u32, u64>>,
}

impl SavedBatches {
    pub fn get(&self, (group, seq): BatchName) -> Option<&SavedBatch> {
        let serial = self.serials.get(&group)?.get(&seq)?;
        self.queue.get((serial - self.retired) as usize)
    }

    pub fn get_mut(&mut self, (group, seq): BatchName) -> Option<&mut SavedBatch> {
        let serial = self.serials.get(&group)?.get(&seq)?;
        self.queue.get_mut((serial - self.retired) as usize)
    }

    /// The caller fills in the results.
    pub fn save(
        &mut self,
        name: BatchName,
        time: Nanos,
        digests: impl Iterator<Item = u64>,
    ) -> &mut SavedBatch {
        let mut saved = SavedBatch { name, time, ..self.spare.pop().unwrap_or_default() };
        saved.digests.clear();
        saved.digests.extend(digests);
        saved.digests.sort_unstable();
        let index = self.queue.len();
        let spare_group = || self.spare_groups.pop().unwrap_or_default();
        let group = self.serials.entry(name.0).or_insert_with(spare_group);
        group.insert(name.1, self.retired + index as u64);
        self.queue.push_back(saved);
        &mut self.queue[index]
    }

    /// Forgets what was saved at `horizon` or before, and gives how many more had to go.
    pub fn retire(&mut self, horizon: Nanos) -> u64 {
        let mut early = 0;
        while (self.queue.len() > CAPACITY
            || self.queue.front().is_some_and(|oldest| oldest.time <= horizon))
            && let Some(oldest) = self.queue.pop_front()
        {
            early += u64::from(oldest.time > horizon);
            let (group, seq) = oldest.name;
            if let Entry::Occupied(mut group) = self.serials.entry(group)
                && group.get().get(&seq) == Some(&self.retired)
            {
                group.get_mut().remove(&seq);
                if group.get().is_empty() {
                    self.spare_groups.push(group.remove());
                }
            }
            self.retired += 1;
            self.spare.push(SavedBatch { partial: None, ..oldest });
        }
        early
    }

    pub fn forget_group(&mut self, group: u32) {
        self.serials.remove(&group);
    }
}

struct LastRequest {
    time: Nanos,
    digest: u64,
    result: u64,
}

/// Each source's last individual request, by Group ID and Source ID.
pub(super) struct LastRequests {
    by_group: HashMap<u32, HashMap<u16, LastRequest>>,
    retain: Nanos,
    /// Longer than `retain`, since requests may be served out of the order of their times.
    lifetime: Nanos,
    /// How many more sources may appear before the stale ones are swept out.
    room: usize,
}

impl LastRequests {
    const LEAST_ROOM: usize = 1024;

    pub fn new(profile: &SincProfile) -> Self {
        let retain = profile.retain.0;
        let lifetime = retain + profile.slack.0;
        Self { by_group: HashMap::default(), retain, lifetime, room: Self::LEAST_ROOM }
    }

    /// The saved result, if the request is a repeat.
    #[inline]
    pub fn recall(&self, request: &Request<'_>, digest: u64) -> Option<u64> {
        let last = self.by_group.get(&request.header.group)?.get(&request.header.source)?;
        let age = request.frame.time.saturating_sub(last.time);
        (last.digest == digest && age < self.retain).then_some(last.result)
    }

    /// Gives how many were forgotten before their time.
    #[inline]
    pub fn save(&mut self, request: &Request<'_>, digest: u64, result: u64) -> u64 {
        let last = LastRequest { time: request.frame.time, digest, result };
        let group = self.by_group.entry(request.header.group).or_default();
        if group.insert(request.header.source, last).is_none() {
            self.room -= 1;
            if self.room == 0 {
                return self.sweep(request.frame.time.saturating_sub(self.lifetime));
            }
        }
        0
    }

    pub fn forget(&mut self, request: &Request<'_>) {
        if let Some(group) = self.by_group.get_mut(&request.header.group) {
            group.remove(&request.header.source);
        }
    }

    pub fn forget_group(&mut self, group: u32) {
        self.by_group.remove(&group);
    }

    fn sweep(&mut self, horizon: Nanos) -> u64 {
        let mut kept = 0;
        self.by_group.retain(|_, group| {
            group.retain(|_, last| last.time > horizon);
            kept += group.len();
            !group.is_empty()
        });
        if kept > CAPACITY {
            (self.by_group, self.room) = (HashMap::default(), Self::LEAST_ROOM);
            return kept as u64;
        }
        self.room = Self::LEAST_ROOM + kept;
        0
    }
}
