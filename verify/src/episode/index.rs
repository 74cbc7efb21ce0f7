//! Which slot has the open episode of a name.

use super::name::{Name, Spread};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasherDefault;

const RUN: usize = 16;
const VACANT: u32 = u32::MAX;

/// Neighbouring SeqNums share an entry, so that few lookups miss the processor's cache.
#[derive(Debug, Default)]
pub(super) struct Index(HashMap<Name, [u32; RUN], BuildHasherDefault<Spread>>);

/// The first name of its run, and its place in that.
#[inline]
fn split(name: Name) -> (Name, usize) {
    let place = name.seq as usize % RUN;
    (Name { seq: name.seq - place as u32, ..name }, place)
}

impl Index {
    pub fn get(&self, name: Name) -> Option<u32> {
        let (first, place) = split(name);
        Some(self.0.get(&first)?[place]).filter(|&slot| slot != VACANT)
    }

    #[inline]
    pub fn get_or_insert_with(&mut self, name: Name, open: impl FnOnce() -> u32) -> u32 {
        let (first, place) = split(name);
        let slot = &mut self.0.entry(first).or_insert([VACANT; RUN])[place];
        if *slot == VACANT {
            *slot = open();
        }
        *slot
    }

    #[inline]
    pub fn remove(&mut self, name: Name) {
        let (first, place) = split(name);
        if let Entry::Occupied(mut run) = self.0.entry(first) {
            run.get_mut()[place] = VACANT;
            if run.get().iter().rev().all(|&slot| slot == VACANT) {
                run.remove();
            }
        }
    }
}
