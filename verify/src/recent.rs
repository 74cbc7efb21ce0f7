//! A map that forgets what has not been used for long, so that its memory is bounded.

use foldhash::HashMap;
use std::hash::Hash;

/// It keeps between `MOST` and twice as many entries.
#[derive(Debug)]
pub(crate) struct Recent<K, V, const MOST: usize> {
    young: HashMap<K, V>,
    old: HashMap<K, V>,
}

impl<K, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        Self { young: HashMap::default(), old: HashMap::default() }
    }
}

impl<K: Hash + Eq, V, const MOST: usize> Recent<K, V, MOST> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.young.get(key).or_else(|| self.old.get(key))
    }

    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        if self.young.len() >= MOST && !self.young.contains_key(&key) {
            let kept = self.old.remove(&key);
            self.old = std::mem::take(&mut self.young);
            return self.young.entry(key).or_insert(kept.unwrap_or_else(new));
        }
        self.young.entry(key).or_insert_with_key(|key| self.old.remove(key).unwrap_or_else(new))
    }
}
