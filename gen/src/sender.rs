//! The packets of one entry, in the order in which its sources send them.

use crate::clock::Clock;
use crate::entry::Entry;
use crate::overrides::Cursor;
use crate::random::{Random, Streams};
use crate::workload::{LockState, StripeStore, Work};
use sinckit_wire::Nanos;
use std::ops::Range;

/// What impairments know of a packet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sent {
    pub time: Nanos,
    pub number: u64,
    pub source: u16,
    /// `None` for a control message.
    pub round: Option<u64>,
    pub shape: usize,
}

/// An entry's packets, before any impairment.
#[derive(Debug)]
pub(crate) struct Sender<'a> {
    entry: &'a Entry,
    clock: Clock,
    sent: u64,
    packets: u64,
    turn: Turn,
    random: Random,
    locks: LockState,
    stripes: StripeStore,
    cursors: Vec<Cursor>,
}

impl<'a> Sender<'a> {
    pub fn new(entry: &'a Entry, streams: Streams<'_>) -> Self {
        Self {
            entry,
            clock: entry.clock,
            sent: 0,
            packets: entry.packets(),
            turn: Turn::first(entry),
            random: streams.open("data"),
            locks: LockState::new(if let Work::Lock(_) = entry.work {
                entry.senders.len()
            } else {
                0
            }),
            stripes: StripeStore::new(streams.seed),
            cursors: entry.overrides.cursors(streams),
        }
    }

    #[inline]
    pub fn next_time(&self) -> Option<Nanos> {
        (self.sent < self.packets).then(|| self.clock.now())
    }

    /// Writes the packet that [`Self::next_time`] announced.
    #[inline]
    pub fn send(&mut self, frame: &mut Vec<u8>) -> Sent {
        let entry = self.entry;
        let opening = entry.opening.filter(|_| self.sent == 0).map(|shape| (shape, 0));
        let closing = entry.closing.filter(|_| self.sent + 1 == self.packets);
        let (shape, source, round) =
            match opening.or(closing.map(|shape| (shape, entry.seqs() - 1))) {
                Some((shape, nth)) => {
                    let seq = entry.first_seq.wrapping_add(nth as u32);
                    entry.templates[shape].stamp(frame, entry.senders[0], seq);
                    (shape, entry.senders[0], None)
                }
                None => self.request(frame),
            };
        entry.overrides.apply(&mut self.cursors, &entry.templates, shape, frame);
        let sent = Sent { time: self.clock.now(), number: self.sent, source, round, shape };
        self.clock.pass(frame.len());
        self.sent += 1;
        sent
    }

    #[inline]
    fn request(&mut self, frame: &mut Vec<u8>) -> (usize, u16, Option<u64>) {
        let entry = self.entry;
        let (sender, nth) = self.turn.take(entry);
        let source = entry.senders[sender];
        let (round, piece) = match entry.seqs_per_round {
            1 => (nth, 0),
            pieces => (nth / pieces, nth % pieces),
        };
        let seq = entry.first_seq.wrapping_add(nth as u32 + u32::from(entry.opening.is_some()));
        let mut stamp = |shape: usize| {
            entry.templates[shape].stamp(frame, source, seq);
            (shape, entry.templates[shape].data.clone())
        };
        let shape = match &entry.work {
            Work::Fixed => stamp(0).0,
            Work::Noise(place) => {
                let (shape, _) = stamp(0);
                self.random.fill(&mut frame[place.clone()]);
                shape
            }
            Work::Tensor(tensor) => {
                let (shape, data) = stamp(tensor.split.shape(piece));
                tensor.fill(&mut frame[data], sender, [round, piece], &mut self.random);
                shape
            }
            Work::Lock(lock) => {
                let (key, atomic) = lock.request(&mut self.locks, sender, round, &mut self.random);
                let (shape, data) = stamp(lock.shape(atomic));
                lock.fill(&mut frame[data], key, atomic);
                shape
            }
            Work::Erasure(erasure) => {
                let (shape, data) = stamp(erasure.shape(sender, piece));
                erasure.fill(&mut frame[data], sender, [round, piece], &mut self.stripes);
                shape
            }
        };
        (shape, source, Some(round))
    }
}

/// In each step, each sender in turn sends the SeqNums of a window.
#[derive(Debug)]
struct Turn {
    step: u64,
    sender: usize,
    /// What is left of the sender's window, counted from the first request's SeqNum.
    window: Range<u64>,
    seqs: u64,
}

impl Turn {
    fn first(entry: &Entry) -> Self {
        Self { step: 0, sender: 0, window: 0..entry.window, seqs: entry.request_seqs() }
    }

    /// The next sender and its SeqNum. The entry must have a request left.
    #[inline]
    fn take(&mut self, entry: &Entry) -> (usize, u64) {
        loop {
            if let Some(nth) = self.window.next() {
                return (self.sender, nth);
            }
            self.sender += 1;
            if self.sender == entry.senders.len() {
                (self.sender, self.step) = (0, self.step + 1);
            }
            // In a pipeline, each hop is a step behind the one that feeds it.
            if let Some(step) = self.step.checked_sub(entry.work.hop(self.sender) as u64) {
                self.window = step * entry.window..((step + 1) * entry.window).min(self.seqs);
            }
        }
    }
}
