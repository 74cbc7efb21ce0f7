//! Where frames come from.

use crate::{Frame, FrameBuf, Nanos, Port};
use std::convert::Infallible;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item<'a> {
    Frame(Frame<'a>),
    /// The capture admits that it missed `count` more frames on a port.
    Drops {
        port: Port,
        count: u64,
    },
}

/// Lends frames one at a time.
pub trait Source {
    type Error;

    /// Moves to the next item; false at the end.
    fn advance(&mut self) -> Result<bool, Self::Error>;

    /// The item that the last successful `advance` moved to.
    fn item(&self) -> Item<'_>;
}

impl<S: Source> Source for &mut S {
    type Error = S::Error;

    #[inline]
    fn advance(&mut self) -> Result<bool, S::Error> {
        (**self).advance()
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        (**self).item()
    }
}

/// Frames that are already in memory.
#[derive(Clone, Debug)]
pub struct Recorded<'a> {
    frames: &'a [FrameBuf],
    taken: usize,
}

impl<'a> Recorded<'a> {
    pub fn new(frames: &'a [FrameBuf]) -> Self {
        Self { frames, taken: 0 }
    }
}

impl Source for Recorded<'_> {
    type Error = Infallible;

    fn advance(&mut self) -> Result<bool, Infallible> {
        self.taken += 1;
        Ok(self.taken <= self.frames.len())
    }

    fn item(&self) -> Item<'_> {
        Item::Frame(self.frames[self.taken - 1].frame())
    }
}

/// Several sources as one, in order of time. At equal times the earlier source goes first.
#[derive(Debug)]
pub struct Merge<S> {
    lanes: Vec<S>,
    /// The time of each lane's item; `None` once the lane has ended. Empty before the start.
    times: Vec<Option<Nanos>>,
    lane: usize,
}

impl<S: Source> Merge<S> {
    pub fn new(lanes: Vec<S>) -> Self {
        Self { lanes, times: Vec::new(), lane: 0 }
    }

    /// The index of the source that the current item is from.
    #[inline]
    pub fn lane(&self) -> usize {
        self.lane
    }

    pub fn lanes(&self) -> &[S] {
        &self.lanes
    }

    #[inline]
    fn step(lane: &mut S) -> Result<Option<Nanos>, S::Error> {
        Ok(lane.advance()?.then(|| match lane.item() {
            Item::Frame(frame) => frame.time,
            Item::Drops { .. } => Nanos::MIN,
        }))
    }
}

impl<S: Source> Source for Merge<S> {
    type Error = S::Error;

    #[inline]
    fn advance(&mut self) -> Result<bool, S::Error> {
        if let [only] = self.lanes.as_mut_slice() {
            return only.advance();
        }
        match self.times.get_mut(self.lane) {
            None => self.times = self.lanes.iter_mut().map(Self::step).collect::<Result<_, _>>()?,
            Some(None) => return Ok(false),
            Some(time) => *time = Self::step(&mut self.lanes[self.lane])?,
        }
        let waiting = self.times.iter().zip(0..).filter_map(|(time, lane)| Some(((*time)?, lane)));
        Ok(waiting.min().map(|(_, lane)| self.lane = lane).is_some())
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        self.lanes[self.lane].item()
    }
}
