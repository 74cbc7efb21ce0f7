//! The queue of events.

use sinckit_wire::Nanos;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Nanoseconds. It covers a hop in a data centre, so only timers miss the wheel.
const SLOTS: usize = 1 << 14;
const WORDS: usize = SLOTS / 64;
const NONE: u32 = u32::MAX;

/// Gives events by time, and those of one time in the order that they were put in.
///
/// The near future is a wheel with a list for each nanosecond, so the cost of an event does not
/// grow with the fabric. The rest is a heap.
pub(super) struct Calendar<T> {
    now: Nanos,
    /// The first and last cell of each list.
    slots: Vec<[u32; 2]>,
    occupied: [u64; WORDS],
    on_wheel: usize,
    far: BinaryHeap<Reverse<(Nanos, u64, u32)>>,
    far_pushes: u64,
    cells: Vec<(T, u32)>,
    free: u32,
}

impl<T: Copy> Calendar<T> {
    pub fn new(now: Nanos) -> Self {
        Self {
            now,
            slots: vec![[NONE; 2]; SLOTS],
            occupied: [0; WORDS],
            on_wheel: 0,
            far: BinaryHeap::new(),
            far_pushes: 0,
            cells: Vec::new(),
            free: NONE,
        }
    }

    /// The time of the last event taken.
    #[inline]
    pub fn now(&self) -> Nanos {
        self.now
    }

    /// A time in the past means now.
    #[inline]
    pub fn push(&mut self, time: Nanos, event: T) {
        let time = time.max(self.now);
        let cell = self.store(event);
        if time - self.now >= SLOTS as Nanos {
            self.far_pushes += 1;
            return self.far.push(Reverse((time, self.far_pushes, cell)));
        }
        let slot = time as usize % SLOTS;
        match &mut self.slots[slot] {
            list @ [NONE, _] => *list = [cell; 2],
            [_, last] => self.cells[std::mem::replace(last, cell) as usize].1 = cell,
        }
        self.occupied[slot / 64] |= 1 << (slot % 64);
        self.on_wheel += 1;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let near = self.next_on_wheel();
        let cell = match self.far.peek() {
            // Of two at one time, the one in the heap was put in first.
            Some(&Reverse((time, _, cell))) if near.is_none_or(|near| time <= near) => {
                self.far.pop();
                self.now = time;
                cell
            }
            _ => {
                self.now = near?;
                self.unlink_first(self.now as usize % SLOTS)
            }
        };
        let (event, next) = &mut self.cells[cell as usize];
        *next = std::mem::replace(&mut self.free, cell);
        Some(*event)
    }

    #[inline]
    fn store(&mut self, event: T) -> u32 {
        let cell = self.free;
        if cell == NONE {
            self.cells.push((event, NONE));
            return self.cells.len() as u32 - 1;
        }
        self.free = std::mem::replace(&mut self.cells[cell as usize], (event, NONE)).1;
        cell
    }

    #[inline]
    fn unlink_first(&mut self, slot: usize) -> u32 {
        let cell = self.slots[slot][0];
        self.slots[slot][0] = self.cells[cell as usize].1;
        if self.slots[slot][0] == NONE {
            self.occupied[slot / 64] &= !(1 << (slot % 64));
        }
        self.on_wheel -= 1;
        cell
    }

    #[inline]
    fn next_on_wheel(&self) -> Option<Nanos> {
        if self.on_wheel == 0 {
            return None;
        }
        let mut time = self.now;
        loop {
            let slot = time as usize % SLOTS;
            match self.occupied[slot / 64] >> (slot % 64) {
                0 => time += 64 - (slot % 64) as Nanos,
                ahead => return Some(time + Nanos::from(ahead.trailing_zeros())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};
    use std::collections::BTreeSet;

    #[test]
    fn events_come_by_time_and_then_in_the_order_put_in() {
        let edge = SLOTS as Nanos;
        let waits = [0, 1, 63, 64, 1000, edge - 64, edge - 1, edge, edge + 1, 2 * edge, 1 << 30];
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let (mut calendar, mut sorted) = (Calendar::new(12_345), BTreeSet::new());
        for event in 0..200_000 {
            if random.next_u32() % 100 < 49 {
                let time = calendar.now() + waits[random.next_u32() as usize % waits.len()];
                calendar.push(time, event);
                sorted.insert((time, event));
            } else {
                let taken = calendar.pop().map(|event| (calendar.now(), event));
                assert_eq!(taken, sorted.pop_first());
            }
        }
    }
}
