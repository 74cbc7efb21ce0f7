//! The batches and requests that are still waited for, oldest first.

use super::group::Slot;
use crate::{Sighting, words};
use foldhash::HashMap;
use sinckit_wire::Nanos;
use sinckit_wire::sinc::Header;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name(u64, u32);

impl Name {
    /// `source` is that of an individual request.
    #[inline]
    pub fn new(group: u32, seq: u32, source: Option<u16>) -> Self {
        Self(u64::from(group) << 32 | u64::from(seq), source.map_or(u32::MAX, u32::from))
    }

    pub fn group(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn seq(self) -> u32 {
        self.0 as u32
    }

    pub fn is_batch(self) -> bool {
        self.1 == u32::MAX
    }
}

/// One source's packet, however often it was seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub at: Sighting,
    /// The operation, source count, L and length, in which the parts of a batch must agree.
    pub shape: u64,
    /// When it was last seen where it was first seen.
    pub resent: Nanos,
    pub vantage: u32,
    pub slot: Slot,
    /// At other vantages too, before any repeat.
    pub sightings: u8,
    pub repeats: u8,
    pub is_damaged: bool,
    /// It was counted as a repeat, since its batch seemed closed.
    pub is_doubted: bool,
}

impl Part {
    #[inline]
    pub fn shape(header: &Header, len: usize) -> u64 {
        (len as u64) << 33
            | u64::from(header.loopback) << 32
            | u64::from(header.sources) << 16
            | u64::from(header.op)
    }

    /// Names the fields that these bits of a shape belong to.
    pub fn differences(bits: u64) -> String {
        let fields = [
            (0xFFFF, "its operation"),
            (0xFFFF << 16, "its source count"),
            (1 << 32, "its L flag"),
            (u64::MAX << 33, "its length"),
        ];
        words::list(fields.into_iter().filter(|field| bits & field.0 != 0).map(|field| field.1))
    }
}

/// A batch, or one request and its result.
#[derive(Debug)]
pub(super) struct Round {
    pub name: Name,
    pub life: u32,
    pub began: Sighting,
    pub parts: Vec<Part>,
    pub expected: u16,
    /// The sound parts of hosts.
    pub present: u16,
    pub loopback: bool,
    /// Its name was closed before, so its packets are repeats unless every source joins in.
    pub is_revisit: bool,
    /// It was a revisit until every source joined in.
    pub is_reuse: bool,
    /// It is so far out of order that its other packets may have been closed without it.
    pub is_belated: bool,
    /// A `start` or an `end`, which is not counted among the batches.
    pub is_control: bool,
    /// The switch need not answer it.
    pub is_declined: bool,
    /// A packet that had waited for the timeout was seen to move on.
    pub was_released: bool,
    /// Decided as its last part comes, since later batches may make a long wait the usual one.
    pub waited_long: Option<bool>,
    /// When its last sound part came.
    pub latest: Nanos,
    pub result: Option<Sighting>,
}

#[derive(Debug, Default)]
pub(super) struct Rounds {
    queue: VecDeque<Round>,
    /// Counts every round that was ever opened.
    index: HashMap<Name, u32>,
    closed: u32,
    spare: Vec<Vec<Part>>,
    /// In all open rounds.
    pub parts: usize,
    /// Rounds that began before this may have been closed.
    pub judged_until: Nanos,
}

impl Rounds {
    #[inline]
    pub fn find(&self, name: Name) -> Option<usize> {
        self.index.get(&name).map(|number| number.wrapping_sub(self.closed) as usize)
    }

    #[inline]
    pub fn at(&mut self, place: usize) -> &mut Round {
        &mut self.queue[place]
    }

    pub fn get(&self, name: Name) -> Option<&Round> {
        self.queue.get(self.find(name)?)
    }

    #[inline]
    pub fn open(&mut self, mut round: Round) -> usize {
        round.is_belated = round.began.time < self.judged_until;
        round.parts = self.spare.pop().unwrap_or_default();
        self.index.insert(round.name, self.closed.wrapping_add(self.queue.len() as u32));
        self.queue.push_back(round);
        self.queue.len() - 1
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.queue.len()
    }

    #[inline]
    pub fn close_if(&mut self, is_due: impl FnOnce(&Round) -> bool) -> Option<Round> {
        self.queue.front().filter(|&round| is_due(round))?;
        let round = self.queue.pop_front()?;
        self.index.remove(&round.name);
        self.closed = self.closed.wrapping_add(1);
        self.parts -= round.parts.len();
        Some(round)
    }

    /// Only so many are kept that rounds of many parts cannot leave every spare one large.
    #[inline]
    pub fn recycle(&mut self, mut round: Round) {
        const MOST_SPARE: usize = 1024;
        if self.spare.len() < MOST_SPARE && round.parts.capacity() <= 4 * round.parts.len().max(4) {
            round.parts.clear();
            self.spare.push(round.parts);
        }
    }
}
