//! A map for values that come and go in about the same order, as waiting packets do.
//!
//! Its table has only numbers, so that it stays in the processor's cache, and a value that goes
//! leaves its place and its memory to a later one.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use std::hash::{BuildHasher, Hash};
use std::ops::{Index, IndexMut};

/// So many keys leave the table at a time: in a tight loop, their waits for memory overlap.
const SWEPT: usize = 64;

/// The place of a value, until it is removed.
pub(crate) type Slot = u32;

#[derive(Debug)]
pub(crate) struct Slots<K, V> {
    /// With half of each key's hash, which is all that the table needs to grow.
    table: HashTable<(u32, Slot)>,
    hasher: RandomState,
    entries: Vec<(Option<K>, V)>,
    /// Removed, but still in the table.
    leaving: Vec<(u32, Slot)>,
    free: Vec<Slot>,
}

impl<K, V> Default for Slots<K, V> {
    fn default() -> Self {
        let (table, hasher, entries, leaving, free) = Default::default();
        Self { table, hasher, entries, leaving, free }
    }
}

/// A table takes the place from the low bits, and a tag from the high ones.
#[inline]
fn widen(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}

impl<K: Copy + Eq + Hash, V: Default> Slots<K, V> {
    #[inline]
    pub fn find(&self, key: K) -> Option<Slot> {
        let half = self.hasher.hash_one(key) as u32;
        let is_it = |it: &(u32, Slot)| it.0 == half && self.key(it.1) == Some(key);
        self.table.find(widen(half), is_it).map(|&(_, slot)| slot)
    }

    /// A new key gets a default value, or one as it was when it was removed.
    #[inline]
    pub fn find_or_add(&mut self, key: K) -> Slot {
        let Self { table, hasher, entries, free, .. } = self;
        let half = hasher.hash_one(key) as u32;
        let is_it = |it: &(u32, Slot)| it.0 == half && entries[it.1 as usize].0 == Some(key);
        let vacant = match table.entry(widen(half), is_it, |it| widen(it.0)) {
            Entry::Occupied(known) => return known.get().1,
            Entry::Vacant(vacant) => vacant,
        };
        let slot = free.pop().unwrap_or_else(|| {
            entries.push((None, V::default()));
            entries.len() as Slot - 1
        });
        entries[slot as usize].0 = Some(key);
        vacant.insert((half, slot));
        slot
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        let key = self.entries[slot as usize].0.take();
        self.leaving.extend(key.map(|key| (self.hasher.hash_one(key) as u32, slot)));
        if self.leaving.len() == SWEPT {
            self.sweep();
        }
    }

    #[inline(never)]
    fn sweep(&mut self) {
        for &(half, slot) in &self.leaving {
            if let Ok(entry) = self.table.find_entry(widen(half), |it| it.1 == slot) {
                entry.remove();
            }
        }
        self.free.extend(self.leaving.drain(..).rev().map(|(_, slot)| slot));
    }

    #[inline]
    pub fn key(&self, slot: Slot) -> Option<K> {
        self.entries[slot as usize].0
    }
}

impl<K, V> Index<Slot> for Slots<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, slot: Slot) -> &V {
        &self.entries[slot as usize].1
    }
}

impl<K, V> IndexMut<Slot> for Slots<K, V> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut V {
        &mut self.entries[slot as usize].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_keeps_its_slot_until_it_is_removed_and_then_leaves_it_to_another() {
        // So many keys have some halves of hashes in common.
        const KEYS: u32 = 300_000;
        let mut slots = Slots::<u32, u32>::default();
        for key in 0..KEYS {
            assert_eq!((slots.find(key), slots.find_or_add(key)), (None, key));
            slots[key] = key + 1;
        }
        assert!((0..KEYS).all(|key| slots.find(key) == Some(key) && slots.find_or_add(key) == key));
        (0..KEYS).step_by(2).for_each(|slot| slots.remove(slot));
        assert!((0..KEYS).all(|key| slots.find(key) == (key % 2 == 1).then_some(key)));
        let reused = slots.find_or_add(KEYS);
        assert!(reused < KEYS && reused % 2 == 0);
        assert_eq!((slots.key(reused), slots[reused]), (Some(KEYS), reused + 1));
        assert!(slots.table.len() <= KEYS as usize / 2 + SWEPT);
    }
}
