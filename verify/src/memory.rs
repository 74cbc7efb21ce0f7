//! What is remembered of each request for `retain`, to tell a repeat from a reused name.
//!
//! A second of fast traffic is a million records, so they lie in one ring, chained by hash. The
//! oldest leave the ring without any chain being touched, and neighbouring SeqNums share a cache
//! line of chain heads. While SeqNums only rise, nothing is looked up and no chain is made.

use crate::episode::{Name, spread};
use sinckit_wire::Nanos;
use sinckit_wire::units::MILLISECOND;
use std::collections::VecDeque;

const STREAM_BITS: u32 = 41;
const CEILINGS: usize = 256;

/// What became of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    /// Forwarded, or dropped as it may be.
    Passed,
    /// The batch was never whole.
    TimedOut,
    /// Something that had to come out did not.
    Owed,
    /// `result` holds the result.
    Answered,
    /// Answered, but cut short, or differently at different times.
    AnsweredUnknown,
    /// Reused for other bytes, or judged in parts.
    Tainted,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    /// The name's stream in the low bits, and above them the millisecond in which it was recorded.
    stamped: u64,
    /// A register's old value, or the fingerprint of a batch's result.
    pub result: u64,
    seq: u32,
    /// How far back in the ring the chain goes on; 0 at its end.
    back: u32,
    /// The low half of the request's fingerprint.
    pub print: u32,
    pub source: u16,
    pub fate: Fate,
    /// The name had records before this one.
    pub is_renewed: bool,
}

impl Record {
    #[inline]
    fn stream(&self) -> u64 {
        self.stamped & ((1 << STREAM_BITS) - 1)
    }

    /// Up to a millisecond too low, and counted modulo two hours.
    pub fn age(&self, now: Nanos) -> Nanos {
        let stamp = ((now / MILLISECOND) as u64) << STREAM_BITS;
        let millis = stamp.wrapping_sub(self.stamped - self.stream()) >> STREAM_BITS;
        (millis as Nanos - 1).max(0) * MILLISECOND
    }

    pub fn is_of(&self, print: u64) -> bool {
        self.print == print as u32
    }
}

#[derive(Debug)]
pub(crate) struct Memory {
    retain: Nanos,
    ring: VecDeque<Record>,
    /// The position of the ring's front, counting from 1 since the start.
    front: u64,
    /// The low half of the position of each chain's newest record.
    heads: Vec<u32>,
    /// The position of the first record that is in no chain yet.
    unlinked: u64,
    /// By a hash of the stream, a number above every SeqNum that was ever recorded.
    ceilings: Box<[u64; CEILINGS]>,
    /// The records before a position can go after a time.
    expiry: VecDeque<(Nanos, u64)>,
}

impl Memory {
    pub fn new(retain: Nanos) -> Self {
        Self {
            retain,
            ring: VecDeque::new(),
            front: 1,
            heads: vec![0; 512],
            unlinked: 1,
            ceilings: Box::new([0; CEILINGS]),
            expiry: VecDeque::new(),
        }
    }

    /// Collects the records of a name: by source, and the newest first.
    #[inline]
    pub fn recall(&mut self, now: Nanos, name: Name, found: &mut Vec<Record>) {
        while let Some(&(time, position)) = self.expiry.front()
            && time < now
        {
            self.ring.drain(..(position - self.front) as usize);
            self.front = position;
            self.expiry.pop_front();
        }
        found.clear();
        if u64::from(name.seq) < *self.ceiling(name) {
            self.link_all();
            self.follow_chain(now, name, found);
        }
    }

    fn follow_chain(&self, now: Nanos, name: Name, found: &mut Vec<Record>) {
        let stream = name.stream();
        let mut index = self.index(self.heads[self.chain(stream, name.seq)]);
        while let Some(record) = self.ring.get(index) {
            if record.stream() == stream && record.seq == name.seq && record.age(now) <= self.retain
            {
                found.push(*record);
            }
            if record.back == 0 {
                break;
            }
            index = index.wrapping_sub(record.back as usize);
        }
        found.sort_by_key(|record| record.source);
    }

    #[inline]
    pub fn record(
        &mut self,
        now: Nanos,
        name: Name,
        of: (u16, u64),
        (fate, result): (Fate, u64),
        is_renewed: bool,
    ) {
        if self.ring.len() == self.ring.capacity() {
            self.ring.reserve_exact(self.ring.len() / 4 + 256);
        }
        let ceiling = self.ceiling(name);
        *ceiling = (*ceiling).max(u64::from(name.seq) + 1);
        let (source, print) = (of.0, of.1 as u32);
        let (stamped, seq) =
            (((now / MILLISECOND) as u64) << STREAM_BITS | name.stream(), name.seq);
        self.ring.push_back(Record {
            stamped,
            result,
            seq,
            back: 0,
            print,
            source,
            fate,
            is_renewed,
        });
        let (until, end) = (now + self.retain + MILLISECOND, self.front + self.ring.len() as u64);
        match self.expiry.back_mut() {
            Some((time, position)) if *time >= until => *position = end,
            _ => self.expiry.push_back((until + self.retain / 1024, end)),
        }
    }

    #[inline]
    fn ceiling(&mut self, name: Name) -> &mut u64 {
        &mut self.ceilings[spread(name.stream(), 0) as usize % CEILINGS]
    }

    fn link_all(&mut self) {
        while self.ring.len() > self.heads.len() {
            (self.heads, self.unlinked) = (vec![(self.front - 1) as u32; 4 * self.heads.len()], 0);
        }
        let first = self.unlinked.saturating_sub(self.front) as usize;
        (first..self.ring.len()).for_each(|index| self.link(index));
        self.unlinked = self.front + self.ring.len() as u64;
    }

    #[inline]
    fn link(&mut self, index: usize) {
        let chain = self.chain(self.ring[index].stream(), self.ring[index].seq);
        let position = (self.front + index as u64) as u32;
        let previous = std::mem::replace(&mut self.heads[chain], position);
        self.ring[index].back = index.saturating_sub(self.index(previous)) as u32;
    }

    /// Past the ring's end for a position that has left it.
    #[inline]
    fn index(&self, position: u32) -> usize {
        position.wrapping_sub(self.front as u32) as usize
    }

    #[inline]
    fn chain(&self, stream: u64, seq: u32) -> usize {
        spread(stream, seq) as usize & (self.heads.len() - 1)
    }
}
