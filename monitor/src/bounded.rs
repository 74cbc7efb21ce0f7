//! Collections that never outgrow their capacity.

use crate::Table;
use foldhash::HashMap;
use std::collections::VecDeque;
use std::hash::Hash;

/// A map that, once full, forgets an entry that has not been used of late (the CLOCK algorithm).
/// Nothing depends on the order of hashes, so the same input gives the same state.
#[derive(Debug)]
pub(crate) struct Cache<K, V> {
    index: HashMap<K, u32>,
    entries: Vec<(K, V, bool)>,
    hand: usize,
    capacity: usize,
    pub evicted: u64,
}

impl<K: Clone + Eq + Hash, V> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        let (index, entries) = Default::default();
        Self { index, entries, hand: 0, capacity: capacity.max(1), evicted: 0 }
    }

    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        Some(&self.entries[*self.index.get(key)? as usize].1)
    }

    #[inline]
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        Some(&mut self.entries[*self.index.get(key)? as usize].1)
    }

    #[inline]
    pub fn entry(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.entry_evicting(key, make, drop)
    }

    #[inline]
    pub fn entry_evicting(
        &mut self,
        key: K,
        make: impl FnOnce() -> V,
        forget: impl FnOnce(V),
    ) -> &mut V {
        let Some(&at) = self.index.get(&key) else { return self.insert(key, make(), forget) };
        let (_, value, is_used) = &mut self.entries[at as usize];
        *is_used = true;
        value
    }

    #[inline(never)]
    fn insert(&mut self, key: K, value: V, forget: impl FnOnce(V)) -> &mut V {
        let mut at = self.entries.len();
        if at < self.capacity {
            self.entries.push((key.clone(), value, false));
        } else {
            while std::mem::take(&mut self.entries[self.hand].2) {
                self.hand = (self.hand + 1) % self.capacity;
            }
            (at, self.hand) = (self.hand, (self.hand + 1) % self.capacity);
            let old = std::mem::replace(&mut self.entries[at], (key.clone(), value, false));
            self.index.remove(&old.0);
            self.evicted += 1;
            forget(old.1);
        }
        self.index.insert(key, at as u32);
        &mut self.entries[at].1
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, value, _)| (key, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.entries.iter_mut().map(|(key, value, _)| (&*key, value))
    }
}

/// The rows of the `most` items of the highest rank, by key.
pub(crate) fn table<K: Ord, V, R: Ord, Row>(
    items: impl Iterator<Item = (K, V)>,
    most: usize,
    rank: impl Fn(&V) -> R,
    mut row: impl FnMut(K, V) -> Row,
) -> Table<Row> {
    let mut items: Vec<(K, V)> = items.collect();
    let total = items.len() as u64;
    if items.len() > most {
        items.select_nth_unstable_by(most, |a, b| rank(&b.1).cmp(&rank(&a.1)).then(a.0.cmp(&b.0)));
        items.truncate(most);
    }
    items.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Table { rows: items.into_iter().map(|(key, value)| row(key, value)).collect(), total }
}

/// The first items and the latest. They are numbered from 1.
#[derive(Debug)]
pub(crate) struct Log<T> {
    first: Vec<T>,
    latest: VecDeque<T>,
    room: [usize; 2],
    total: u64,
}

impl<T> Log<T> {
    /// A quarter of `most` is for the first.
    pub fn new(most: usize) -> Self {
        let room = [most.div_ceil(4), (most - most.div_ceil(4)).max(1)];
        Self { first: Vec::new(), latest: VecDeque::new(), room, total: 0 }
    }

    pub fn next_id(&self) -> u64 {
        self.total + 1
    }

    pub fn push(&mut self, item: T) {
        self.total += 1;
        if self.first.len() < self.room[0] {
            return self.first.push(item);
        }
        push_within(&mut self.latest, self.room[1], item);
    }

    pub fn get_mut(&mut self, id: u64) -> Option<&mut T> {
        let index = id.checked_sub(1)?;
        match index.checked_sub(self.total - self.latest.len() as u64) {
            Some(index) => self.latest.get_mut(index as usize),
            None => self.first.get_mut(index as usize),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.first.iter().chain(&self.latest)
    }

    pub fn table<Row>(&self, row: impl FnMut(&T) -> Row) -> Table<Row> {
        Table { rows: self.iter().map(row).collect(), total: self.total }
    }
}

/// The oldest item makes way.
#[inline]
pub(crate) fn push_within<T>(queue: &mut VecDeque<T>, most: usize, item: T) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(item);
}
