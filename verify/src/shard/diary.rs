//! A shard's loose ends, left unpaired: the counterpart of one may have come out in another group.

use crate::ledger::{Ledger, Place};
use crate::loose_ends::{LooseEnd, LooseEnds};
use serde::{Deserialize, Serialize};
use sinckit_wire::Nanos;
use std::collections::VecDeque;

/// In frames named, with [`ENTRY_SIZE`] more for each loose end. It bounds a shard's report.
const ROOM: usize = 1 << 18;
const ENTRY_SIZE: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Entry {
    Debt(LooseEnd),
    Stray {
        end: LooseEnd,
        was_owed: bool,
    },
    /// The wait of an earlier one was over.
    Expiry,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Diary {
    entries: Vec<(Place, Nanos, Entry)>,
    /// Those that came once it was full, and were paired within their shard.
    pub overflow: u64,
    #[serde(skip)]
    size: usize,
    /// Until when the debts and the strays wait.
    #[serde(skip)]
    deadlines: [VecDeque<Nanos>; 2],
}

impl Diary {
    pub fn makes_room_for(&mut self, end: &LooseEnd) -> bool {
        self.size = self.size.saturating_add(ENTRY_SIZE + end.frames.len());
        self.overflow += u64::from(self.size > ROOM);
        self.size <= ROOM
    }

    pub fn note(&mut self, now: Nanos, until: Nanos, entry: Entry, ledger: &mut Ledger<'_>) {
        self.deadlines[usize::from(matches!(entry, Entry::Debt(_)))].push_back(until);
        self.entries.push((ledger.reserve_place(), now, entry));
    }

    pub fn expire(&mut self, now: Nanos, ledger: &mut Ledger<'_>) {
        let mut has_expired = false;
        for deadlines in &mut self.deadlines {
            while deadlines.front().is_some_and(|&until| until < now) {
                has_expired |= deadlines.pop_front().is_some();
            }
        }
        if has_expired {
            self.entries.push((ledger.reserve_place(), now, Entry::Expiry));
        }
    }

    pub fn add(&mut self, mut other: Self) {
        self.entries.append(&mut other.entries);
        self.overflow += other.overflow;
    }

    /// Pairs and charges them in the order in which one process would have met them.
    pub fn settle(mut self, mut loose_ends: LooseEnds, ledger: &mut Ledger<'_>) {
        self.entries.sort_by_key(|&(place, ..)| place);
        for (place, now, entry) in self.entries {
            ledger.place = place;
            loose_ends.expire(now, ledger);
            match entry {
                Entry::Debt(end) => loose_ends.add_debt(now, end, ledger),
                Entry::Stray { end, was_owed } => loose_ends.add_stray(now, end, was_owed, ledger),
                Entry::Expiry => {}
            }
        }
        loose_ends.expire(Nanos::MAX, ledger);
    }
}
