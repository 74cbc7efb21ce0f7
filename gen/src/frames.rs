//! A scenario's frames, in order of time.

use crate::entry::Entry;
use crate::impair::Fate;
use crate::random::{Random, Streams};
use crate::sender::Sender;
use sinckit_wire::{Direction, Frame, Item, Merge, Nanos, Origin, Source};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::convert::Infallible;

/// The frames go into the port of their entry, and are numbered from 1.
#[derive(Debug)]
pub struct Frames<'a> {
    lanes: Merge<Lane<'a>>,
    number: u64,
}

impl<'a> Frames<'a> {
    pub(crate) fn new(entries: &'a [Entry], seed: u64) -> Self {
        let lanes = entries.iter().map(|entry| Lane::new(entry, seed));
        Self { lanes: Merge::new(lanes.collect()), number: 0 }
    }

    /// The frame that the last successful `advance` moved to.
    #[inline]
    pub fn frame(&self) -> Frame<'_> {
        let origin = Origin { file: 0, number: self.number };
        Frame { origin, ..self.lanes.lanes()[self.lanes.lane()].frame() }
    }
}

impl Source for Frames<'_> {
    type Error = Infallible;

    #[inline]
    fn advance(&mut self) -> Result<bool, Infallible> {
        self.number += 1;
        self.lanes.advance()
    }

    #[inline]
    fn item(&self) -> Item<'_> {
        Item::Frame(self.frame())
    }
}

/// One entry's packets, as they come out of the impairments.
#[derive(Debug)]
struct Lane<'a> {
    entry: &'a Entry,
    sender: Sender<'a>,
    /// One for each impairment.
    randoms: Vec<Random>,
    fate: Fate,
    /// By time, and then by how many were delayed before.
    delayed: BinaryHeap<Reverse<(Nanos, u64, Vec<u8>)>>,
    ever_delayed: u64,
    spare: Vec<Vec<u8>>,
    time: Nanos,
    bytes: Vec<u8>,
}

impl<'a> Lane<'a> {
    fn new(entry: &'a Entry, seed: u64) -> Self {
        let streams = Streams { seed, entry: &entry.identity };
        Self {
            entry,
            sender: Sender::new(entry, streams),
            randoms: entry.impairments.iter().map(|one| streams.open(&one.name)).collect(),
            fate: Fate::default(),
            delayed: BinaryHeap::new(),
            ever_delayed: 0,
            spare: Vec::new(),
            time: 0,
            bytes: Vec::new(),
        }
    }

    #[inline]
    fn frame(&self) -> Frame<'_> {
        Frame {
            direction: Direction::In,
            port: self.entry.port,
            ..Frame::ethernet(self.time, &self.bytes)
        }
    }

    /// Sends the next packet; true if it arrives at once.
    #[inline]
    fn send(&mut self) -> bool {
        let sent = self.sender.send(&mut self.bytes);
        self.time = sent.time;
        if self.randoms.is_empty() {
            return true;
        }
        let template = &self.entry.templates[sent.shape];
        for (impairment, random) in self.entry.impairments.iter().zip(&mut self.randoms) {
            impairment.apply(&sent, template, &mut self.bytes, random, &mut self.fate);
        }
        let is_lost = std::mem::take(&mut self.fate.is_lost);
        let delay = std::mem::take(&mut self.fate.delay);
        let late = (delay > 0).then_some(0).into_iter().chain(self.fate.copies.drain(..));
        for more in late.filter(|_| !is_lost) {
            let mut copy = self.spare.pop().unwrap_or_default();
            copy.clone_from(&self.bytes);
            self.delayed.push(Reverse((sent.time + delay + more, self.ever_delayed, copy)));
            self.ever_delayed += 1;
        }
        !is_lost && delay == 0
    }
}

impl Source for Lane<'_> {
    type Error = Infallible;

    #[inline]
    fn advance(&mut self) -> Result<bool, Infallible> {
        while let Some(next) = self.sender.next_time()
            && self.delayed.peek().is_none_or(|Reverse((due, ..))| next < *due)
        {
            if self.send() {
                return Ok(true);
            }
        }
        let Some(Reverse((time, _, bytes))) = self.delayed.pop() else { return Ok(false) };
        self.time = time;
        self.spare.push(std::mem::replace(&mut self.bytes, bytes));
        Ok(true)
    }

    #[inline]
    fn item(&self) -> Item<'_> {
        Item::Frame(self.frame())
    }
}
