//! One capture of a run: read ahead for its marks, and with the run's numbers for its ports.

use super::ports::Ports;
use crate::dialects::Dialects;
use crate::reel::{Reel, Set};
use sinckit_replay::{Error, Gauge, Marks};
use sinckit_verify::Evidence;
use sinckit_wire::{Direction, Frame, FrameBuf, Item, Nanos, Port, Source};
use std::cell::RefCell;
use std::collections::VecDeque;

/// A file tells its marks at its end, and one that ends within this is read ahead for them.
const MOST_PEEKED: usize = 32 << 20;

enum Held {
    Frame(FrameBuf),
    Drops(u64),
}

pub struct Tape<'p> {
    reel: Reel,
    ports: &'p RefCell<Ports>,
    lane: usize,
    /// By the port in the reader's file, its number in the run, once that has been asked for.
    numbers: Vec<Option<Port>>,
    /// That of the reader's frame.
    number: Port,
    ahead: VecDeque<Held>,
    current: Option<Held>,
    latest: Option<Nanos>,
    has_ended: bool,
}

impl<'p> Tape<'p> {
    /// Reads as far as the first frame, before which a pcapng names its interfaces.
    pub fn open(set: Set, ports: &'p RefCell<Ports>, dialects: &Dialects) -> Result<Self, Error> {
        let lane = ports.borrow_mut().add_lane(&set.files[0].0);
        let mut tape = Self {
            reel: Reel::open(set, dialects)?,
            ports,
            lane,
            numbers: Vec::new(),
            number: 0,
            ahead: VecDeque::new(),
            current: None,
            latest: None,
            has_ended: false,
        };
        while tape.first().is_none() && tape.read_ahead()?.is_some() {}
        tape.announce();
        Ok(tape)
    }

    pub fn set(&self) -> &Set {
        &self.reel.set
    }

    /// `None` for rotated files, whose size is not that of one.
    pub fn gauge(&self) -> Option<Gauge> {
        (self.set().files.len() == 1).then(|| self.reel.reader().gauge())
    }

    /// The time of the first frame, before any `advance`.
    pub fn first(&self) -> Option<Nanos> {
        self.frames_ahead().next().map(|frame| frame.time)
    }

    /// The time of the last frame, once `advance` has found the end.
    pub fn end(&self) -> Option<Nanos> {
        self.latest.filter(|_| self.has_ended)
    }

    /// None is set unless the file is small.
    pub fn peek_marks(&mut self) -> Result<Marks, Error> {
        let mut bytes = 0;
        // An excerpt may be large, but has directions.
        let is_directed = self.frames_ahead().all(|frame| frame.direction != Direction::Unknown);
        let is_small =
            self.reel.reader().gauge().total().is_none_or(|size| size <= MOST_PEEKED as u64);
        while self.set().files.len() == 1 && (is_small || is_directed) && bytes <= MOST_PEEKED {
            match self.read_ahead()? {
                Some(len) => bytes += len + size_of::<Held>(),
                None => break,
            }
        }
        self.announce();
        Ok(self.reel.marks())
    }

    pub fn peeked(&self) -> Vec<FrameBuf> {
        self.frames_ahead().cloned().collect()
    }

    fn frames_ahead(&self) -> impl Iterator<Item = &FrameBuf> {
        self.ahead
            .iter()
            .filter_map(|held| if let Held::Frame(frame) = held { Some(frame) } else { None })
    }

    fn announce(&self) {
        let (mut ports, names) =
            (self.ports.borrow_mut(), &self.reel.reader().summary().interfaces);
        (0..names.len().max(1)).for_each(|port| _ = ports.point(self.lane, port as Port, names));
    }

    /// Gives the length of what it read.
    fn read_ahead(&mut self) -> Result<Option<usize>, Error> {
        if !self.reel.advance()? {
            return Ok(None);
        }
        let (held, len) = match self.reel.item() {
            Item::Frame(frame) => (Held::Frame((&frame).into()), frame.bytes.len()),
            Item::Drops { count, .. } => (Held::Drops(count), 0),
        };
        self.ahead.push_back(held);
        Ok(Some(len))
    }

    #[cold]
    fn find_number(&mut self, port: Port) -> Port {
        let names = &self.reel.reader().summary().interfaces;
        let number = self.ports.borrow_mut().number(self.lane, port, names);
        self.numbers.resize(self.numbers.len().max(port as usize + 1), None);
        *self.numbers[port as usize].insert(number)
    }
}

impl Source for Tape<'_> {
    type Error = Error;

    #[inline]
    fn advance(&mut self) -> Result<bool, Error> {
        if self.current.is_some() || !self.ahead.is_empty() {
            self.current = self.ahead.pop_front();
        }
        if self.current.is_none() && !self.reel.advance()? {
            self.has_ended = true;
            return Ok(false);
        }
        if let Item::Frame(Frame { port, time, .. }) = self.unnumbered() {
            let known = self.numbers.get(port as usize).copied().flatten();
            self.number = known.unwrap_or_else(|| self.find_number(port));
            self.latest = Some(time);
        }
        Ok(true)
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        match self.unnumbered() {
            Item::Frame(frame) => Item::Frame(Frame { port: self.number, ..frame }),
            drops => drops,
        }
    }
}

impl Tape<'_> {
    #[inline(always)]
    fn unnumbered(&self) -> Item<'_> {
        match &self.current {
            None => self.reel.item(),
            Some(Held::Frame(frame)) => Item::Frame(frame.frame()),
            Some(Held::Drops(count)) => Item::Drops { port: 0, count: *count },
        }
    }
}

/// What the files say of themselves, once they are read.
pub fn evidence(inputs: &[Tape<'_>], outputs: &[Tape<'_>]) -> Evidence {
    let summaries = || inputs.iter().chain(outputs).flat_map(|tape| tape.reel.summaries());
    let is_whole = |side: &[Tape<'_>]| side.iter().all(|tape| tape.reel.marks().complete);
    let mut evidence = Evidence::default();
    (evidence.inputs_whole, evidence.outputs_whole) = (is_whole(inputs), is_whole(outputs));
    evidence.cut = summaries().filter_map(|summary| summary.cut.clone()).collect();
    evidence.untimed = summaries().map(|summary| summary.untimed).sum();
    evidence.used_registers = summaries().any(|summary| summary.used_registers);
    evidence
}
