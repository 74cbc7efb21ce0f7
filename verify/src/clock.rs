//! Puts the outputs on the inputs' clock.

use crate::finding::about;
use foldhash::{HashMap, HashSet};
use sinckit_ops::Mode;
use sinckit_wire::sinc::Header;
use sinckit_wire::units::{MICROSECOND, MILLISECOND};
use sinckit_wire::{FrameBuf, Item, Nanos, Packet, Port, Profile, Source};
use std::collections::VecDeque;

/// How much of each side is read ahead to compare the clocks.
const PREVIEW_FRAMES: usize = 8192;
const PREVIEW_BYTES: usize = 8 << 20;
/// The least that an estimated offset is taken to be off by, for latency and drift.
const LEAST_UNCERTAINTY: Nanos = MILLISECOND;
/// An offset is not estimated from fewer outputs than this.
const FEWEST_PAIRS: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Clock {
    /// How far the outputs' clock is ahead, and how far that figure may be off.
    offset: Nanos,
    uncertainty: Nanos,
    /// Some output has a time finer than a microsecond.
    is_fine: bool,
}

impl Clock {
    /// One clock, unless the outputs as a rule precede their requests or come far too late.
    pub fn estimate<S>(inputs: &Preview<S>, outputs: &Preview<S>, profile: &Profile) -> Self {
        let delays = delays(inputs, outputs, profile);
        let percentile = |percent: usize| delays[(delays.len() - 1) * percent / 100];
        if delays.len() < FEWEST_PAIRS
            || percentile(50) > -MICROSECOND && percentile(10) <= profile.sinc.slack.0
        {
            return Self::default();
        }
        let offset = percentile(10);
        let uncertainty = (percentile(50) - offset)
            .clamp(LEAST_UNCERTAINTY, profile.sinc.slack.0.max(LEAST_UNCERTAINTY));
        Self { offset, uncertainty, is_fine: false }
    }

    /// The most by which [`Self::output_time`] is later than the truth.
    pub fn blur(&self) -> Nanos {
        MICROSECOND + 2 * self.uncertainty
    }

    /// The latest that an output can have left. A file in microseconds rounds down, which could
    /// otherwise put a result before its request.
    #[inline]
    pub fn output_time(&mut self, recorded: Nanos) -> Nanos {
        self.is_fine = self.is_fine || recorded % MICROSECOND != 0;
        let rounding = if self.is_fine { 0 } else { MICROSECOND - 1 };
        (recorded + self.uncertainty + rounding)
            .saturating_sub(self.offset)
            .clamp(0, sinckit_wire::Frame::LATEST)
    }

    pub fn warning(&self) -> Option<String> {
        (self.uncertainty > 0).then(|| {
            format!(
                "the output's clock seems to be {} {} the input's; its times were moved by that, and \
                 the time limits widened by {}. If both captures have one clock, say so with --one-clock",
                about(self.offset.abs()),
                if self.offset < 0 { "behind" } else { "ahead of" },
                about(2 * self.uncertainty)
            )
        })
    }
}

/// From the moment that each output could first have left to its recorded time, in rising order.
fn delays<S>(inputs: &Preview<S>, outputs: &Preview<S>, profile: &Profile) -> Vec<Nanos> {
    let name = |header: &Header| {
        let operation = profile.sinc.operations.get(header.op);
        let is_batch =
            operation.is_some_and(|operation| operation.operator().mode() == Mode::Batch);
        (header.group, header.seq, (!is_batch).then_some(header.source))
    };
    // A name that came more often than it takes says nothing: which copy was answered?
    let mut sent: HashMap<_, (Nanos, usize, usize)> = HashMap::default();
    for (time, header) in inputs.headers(profile) {
        let name = name(&header);
        let needed = if name.2.is_some() { 1 } else { header.sources.into() };
        let (last, count, _) = sent.entry(name).or_insert((time, 0, needed));
        (*last, *count) = (time.max(*last), *count + 1);
    }
    let (mut pairs, mut unasked) = (Vec::new(), Vec::new());
    let mut answered = HashSet::default();
    for (time, header) in outputs.headers(profile) {
        let name = name(&header);
        if (header.done || name.2.is_some()) && answered.insert(name) {
            match sent.remove(&name) {
                Some((last, count, needed)) => {
                    pairs.extend((count == needed).then_some([last, time]))
                }
                None => unasked.push(time),
            }
        }
    }
    let unanswered = sent.values().filter(|(_, count, needed)| count == needed);
    let unpaired = [unanswered.map(|&(time, ..)| time).collect(), unasked];
    // Pairs that are few among the packets between them are originals matched with repeats.
    let is_sparse = |side: usize| {
        let times = pairs.iter().map(|pair: &[Nanos; 2]| pair[side]);
        let span = times.clone().min()..=times.max();
        unpaired[side].iter().filter(|&&time| span.contains(&Some(time))).count() > pairs.len()
    };
    if is_sparse(0) || is_sparse(1) {
        return Vec::new();
    }
    let mut delays: Vec<Nanos> = pairs.into_iter().map(|[sent, came]| came - sent).collect();
    delays.sort_unstable();
    delays
}

#[derive(Debug)]
enum Held {
    Frame(FrameBuf),
    Drops(Port, u64),
}

/// A source whose first items have been read ahead, and are then given as if they had not.
#[derive(Debug)]
pub(crate) struct Preview<S> {
    held: VecDeque<Held>,
    current: Option<Held>,
    source: Option<S>,
}

impl<S: Source> Preview<S> {
    pub fn read(mut source: S, is_wanted: bool) -> Result<Self, S::Error> {
        let (mut held, mut bytes) = (VecDeque::new(), 0);
        while is_wanted && held.len() < PREVIEW_FRAMES && bytes < PREVIEW_BYTES {
            if !source.advance()? {
                return Ok(Self { held, current: None, source: None });
            }
            held.push_back(match source.item() {
                Item::Frame(frame) => {
                    bytes += frame.bytes.len();
                    Held::Frame((&frame).into())
                }
                Item::Drops { port, count } => Held::Drops(port, count),
            });
        }
        Ok(Self { held, current: None, source: Some(source) })
    }
}

impl<S> Preview<S> {
    fn headers<'a>(&'a self, profile: &'a Profile) -> impl Iterator<Item = (Nanos, Header)> + 'a {
        self.held.iter().filter_map(|held| {
            let Held::Frame(frame) = held else { return None };
            let message = Packet::walk_outer(&frame.frame(), profile).message(&frame.bytes)?;
            Some((frame.time, message.header()))
        })
    }
}

impl<S: Source> Source for Preview<S> {
    type Error = S::Error;

    #[inline]
    fn advance(&mut self) -> Result<bool, S::Error> {
        if self.current.is_some() || !self.held.is_empty() {
            self.current = self.held.pop_front();
        }
        match (&self.current, &mut self.source) {
            (None, Some(source)) => source.advance(),
            (current, _) => Ok(current.is_some()),
        }
    }

    #[inline]
    fn item(&self) -> Item<'_> {
        match (&self.current, &self.source) {
            (None, Some(source)) => source.item(),
            (Some(Held::Frame(frame)), _) => Item::Frame(frame.frame()),
            (Some(Held::Drops(port, count)), _) => Item::Drops { port: *port, count: *count },
            (None, None) => Item::Drops { port: 0, count: 0 },
        }
    }
}
